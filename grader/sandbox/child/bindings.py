"""Follows a submission's names as they change: which function answers each task, and what it uses."""

import builtins
import opcode
from collections.abc import Callable, Container
from types import CodeType, FunctionType
from typing import Any

from grader.protocol.loading import Load

Function = Callable[..., Any]
IMPORT_NAME, FOR_ITER = opcode.opmap["IMPORT_NAME"], opcode.opmap["FOR_ITER"]


class Bindings:
    def __init__(self, names: dict[str, Any], request: Load, own: Container[str]) -> None:
        self.names, self._tasks, self._valued, self._own = names, request.tasks, request.valued, own
        self.answers: dict[str, Any] = {}
        self.shadowed: dict[str, int] = {}
        self.finished: dict[str, int] = {}
        self._seen: dict[str, Any] = {}
        self._stubs = {name: _stub(name) for name in request.stubs}
        self._useful: set[str] = set()
        self._imported: dict[str, Any] = {}
        self._set_aside: dict[str, Any] = {}
        names.update(self._stubs)

    def follow(self, code: CodeType, position: int) -> None:
        """Called after each statement."""
        self._note_answers(code, position)
        self._note_shadowed(code, position, IMPORT_NAME in code.co_code[::2])

    def settle(self) -> None:
        """`direction = -1` in a later experiment must not break the tasks that call `direction`."""
        self._set_aside = {name: self.names[name] for name in self.answers if name in self.names}
        self.names.update(self.answers)

    def unsettle(self) -> None:
        self.names.update(self._set_aside)

    def is_answer(self, name: str, value: Any) -> bool:
        is_function = callable(value) and not isinstance(value, type)
        is_value = name in self._valued and value is not None and value is not ...
        return name in self._tasks and (is_function or is_value) and value is not self._stubs.get(name)

    def _note_answers(self, code: CodeType, position: int) -> None:
        for name in self._tasks:
            value, earlier = self.names.get(name), self.answers.get(name)
            if value is None and any(getattr(part, "co_name", "") == name for part in code.co_consts):
                self.answers.pop(name, None)  # defined again, under a decorator that returns nothing
            if value is self._seen.get(name) or not self.is_answer(name, value):
                continue
            self._seen[name] = value
            is_own = origin(value)[0] in self._own or getattr(value, "__globals__", None) is self.names
            if not is_own and name not in code.co_names and getattr(value, "__name__", "") == name:
                continue  # a library's function of the same name, which came with `import *`
            is_instance = isinstance(earlier, type) and not isinstance(value, type)
            is_in_passing = not is_own and not {IMPORT_NAME, FOR_ITER}.isdisjoint(code.co_code[::2])
            if earlier is None or not (is_instance or is_in_passing):
                self.finished[name] = position
            self.answers[name] = value

    def _note_shadowed(self, code: CodeType, position: int, imports: bool) -> None:
        for name in code.co_names:
            if name not in self.names:
                continue
            value = self.names[name]
            if imports or callable(value) and name not in self._imported:
                self._useful.add(name)
                self.shadowed.pop(name, None)
                self._imported |= {name: value} if imports else {}
            elif self._was_useful(name) and value is not self._imported.get(name, self):
                self.shadowed.setdefault(name, position)

    def _was_useful(self, name: str) -> bool:
        return name in self._useful or callable(vars(builtins).get(name))


def _stub(name: str) -> Function:
    def stub(*arguments: Any, **keywords: Any) -> None:
        raise NotImplementedError(f"{name} has not been written yet")

    return stub


def origin(function: Any) -> tuple[str, int]:
    """The file and line at which it begins."""
    if isinstance(function, type):  # a line of its first method finds the same statement
        function = next(
            (each for each in vars(function).values() if isinstance(each, FunctionType)), function
        )
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if isinstance(code, CodeType) else ("", 0)
