"""The global names of a notebook's tests. Those that are the learner's are fetched as they are read."""

import ast
import builtins
import importlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

from grader.judge.cells.compiling import FILENAME, CompiledTest
from grader.judge.cells.surroundings import Surroundings, imported_by, imports_in
from grader.judge.remote import Remote
from grader.source.program import Program
from grader.values.handles import is_handle
from grader.values.packing import CannotCross

# They tell about the process that they are in, so a test gets the learner's.
LEARNERS_MODULES = ("matplotlib.pyplot", "pylab", "inspect")


class _Builtins(dict[str, Any]):
    """The body of a class looks here without asking its globals."""

    scope: "Scope"

    def __missing__(self, name: str) -> Any:
        return self.scope[name]


class Scope(dict[str, Any]):
    """As a dictionary, it holds what tests have bound. It lasts as long as one learner process."""

    def __init__(self, remote: Remote, program: Program) -> None:
        self.remote, self.program = remote, program
        self.taken: set[str] = set()  # from the learner, by this test
        self._builtins = _Builtins(vars(builtins), display=lambda *values, **options: None, dir=self._dir)
        self._builtins.scope = self
        super().__init__(__builtins__=self._builtins, __name__="__main__")
        statements = program.statements
        self._read_by_functions = {name for s in statements if s.is_function for name in s.names.reads}
        self._rebound = {name for s in statements if s.is_function for name in s.names.changes}
        self._may_patch, self._reads = False, frozenset[str]()
        self._read_by_learner = set[str]().union(*(statement.names.reads for statement in statements))
        self._around = Surroundings()
        self._fetched: dict[str, tuple[int, Any]] = {}
        self._unshared: set[str] = set()
        self._before: dict[str, Any] | None = None
        self._is_hidden = self._is_copied = False

    def begin(self, test: CompiledTest, around: Surroundings, renewed: set[str], is_copied: bool) -> None:
        """With `is_copied`, the submission has the test's cell, so its code may use what that binds."""
        for name in renewed:
            if type(super().get(name)) is not ModuleType or name in around.supplied:
                self.pop(name, None)
        self._around, self._is_copied, self._is_hidden = around, is_copied, False
        self._before = dict(self.items()) if test.is_isolated else None
        self._fetched = {name: each for name, each in self._fetched.items() if name in test.reads}
        self.taken, self._reads = set(), test.reads
        self._may_patch = test.may_patch or any("__main__" in each.imports for each in test.statements)

    def set_hidden(self, is_hidden: bool) -> None:
        if is_hidden != self._is_hidden:
            self.share()
            self._is_hidden = is_hidden

    def share(self) -> None:
        """Names that only later statements read can wait until now."""
        while self._unshared:
            self._give(self._unshared.pop())

    def end(self) -> None:
        self._unshared.clear()
        if self._before is not None:
            self.clear()
            self.update(self._before)

    def __missing__(self, name: str) -> Any:
        if name.startswith("__"):  # libraries look for these in their callers' globals, at any moment
            raise KeyError(name)
        around = self._around
        nodes = self._supplying(name)
        if not nodes and any(isinstance(each.node, ast.Import) for each in around.supplied.get(name, ())):
            raise KeyError(name)  # or the learner's word would be taken for `np.isclose`
        found = self._supply(nodes or ([] if name in around.learners else around.starred))
        if name in found:
            super().__setitem__(name, value := self._own_or_learners(found[name]))
            return value
        if name not in self._builtins or name in around.learners:
            with suppress(NameError):
                return self._fetch(name)
        if name not in self._builtins:
            self.taken.add(name)
        raise KeyError(name)

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, self._own_or_learners(value))
        if self._may_share(name):
            if name in self._read_by_functions:
                self._give(name)
            else:
                self._unshared.add(name)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self.pop(name, None)
        self._fetched.pop(name, None)
        self._unshared.discard(name)
        if self._may_share(name):
            with suppress(NameError):
                self.remote.delete(name)

    def __contains__(self, name: object) -> bool:
        if (is_own := super().__contains__(name)) or str(name).startswith("__"):
            return is_own
        return bool(self._supplying(str(name))) or name in self.remote.names()

    def __iter__(self) -> Iterator[str]:
        yield from self.keys()

    def keys(self) -> Any:
        """Libraries such as pandas copy their caller's globals, which must not fetch every name."""
        is_asked = not self._reads.isdisjoint(("globals", "locals", "vars"))
        theirs = (name for name in self._dir() if name in self._reads or (is_asked and name[0] != "_"))
        return list(dict.fromkeys([*super().keys(), *theirs]))

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def _dir(self, *subject: object) -> list[str]:
        if subject:
            return dir(*subject)
        return sorted(
            {*super().keys(), *filter(self._supplying, self._around.supplied), *self.remote.names()}
        )

    def _supplying(self, name: str) -> list[ast.stmt]:
        """An import that is part of an answer counts only if the learner has written it too."""
        supplies = self._around.supplied.get(name, ())
        return [each.node for each in supplies if not each.is_answer or self._has_imported(name, each.node)]

    def _has_imported(self, name: str, node: ast.stmt) -> bool:
        own = (pair for statement in self.program.outline.statements for pair in imports_in(statement))
        if isinstance(node, ast.Import) and self.program.outline.starred:
            return True  # as `from pylab import *` brings `np`
        return any(bound == name and imported_by(theirs) == imported_by(node) for bound, theirs in own)

    def _may_share(self, name: str) -> bool:
        """What the learner's own notebook does not bind goes across only if the solution needs it."""
        around, is_isolated = self._around, self._before is not None
        is_needed = not is_isolated and (name in around.read_later or name in around.read_by_functions)
        return (is_needed or (self._is_copied and not self._is_hidden)) and name in self._read_by_learner

    def _give(self, name: str) -> None:
        value = self[name]
        self._fetched.pop(name, None)
        with suppress(CannotCross, ImportError):
            is_module = type(value) is ModuleType
            self.remote.set(name, self.remote.module(value.__name__) if is_module else value)
            if name in self._around.read_by_functions and not (is_module or callable(value)):
                self.pop(name, None)  # a function may change it from now on

    def _fetch(self, name: str) -> Any:
        when, value = self._fetched.get(name, (None, None))
        # Only a function that names it can give it another value. A shared copy follows other changes.
        may_change = name in self._rebound or (name in self._read_by_functions and not is_handle(value))
        is_settled = name in self.taken and not (may_change or self._may_patch)
        if when is None or (when != self.remote.requests and not is_settled):
            self._fetched.pop(name, None)
            value = self.remote.get(name)
            self._fetched[name] = self.remote.requests, value
        self.taken.add(name)
        return value

    def _supply(self, nodes: list[ast.stmt]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for node in nodes:
            with suppress(ImportError):
                exec(compile(ast.Module([node], []), f"{FILENAME} supplied", "exec"), self, found)
        return found

    def _own_or_learners(self, value: Any) -> Any:
        for module in self._around.modules if type(value) is ModuleType else ():
            # `matplotlib.patches` is there only because the notebook has imported pyplot.
            if module.startswith(f"{value.__name__}.") and module not in sys.modules:
                with suppress(ImportError):
                    importlib.import_module(module)
        if type(value) is ModuleType and value.__name__ in (*LEARNERS_MODULES, "__main__"):
            return self.remote.module(value.__name__)
        if type(value) is FunctionType and value.__module__ in LEARNERS_MODULES:
            return getattr(self.remote.module(value.__module__), value.__name__)
        return value
