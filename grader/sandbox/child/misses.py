"""Notes what the learner's code goes on without: a file that it looks for, or an exception that it catches.

At home the file or the library may have been there, so what the code does next is not yet a wrong answer.
"""

import builtins
import contextlib
import errno
import functools
import glob
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable, Collection, Container
from pathlib import Path
from types import FrameType
from typing import Any

from msgspec.structs import replace

from grader.protocol.calls import MAX_MISSES, Raised
from grader.protocol.loading import CAUGHT, Failure
from grader.sandbox.child.raised import MAX_MESSAGE, describe, places
from grader.values.packing import clean_text

MAY_BE_THE_MACHINES = OSError | ImportError | EOFError | AttributeError | TypeError
_isfile, _isdir, _iglob = os.path.isfile, os.path.isdir, glob.iglob


def _file(path: Any) -> Raised:
    name = clean_text(str(path), MAX_MESSAGE)
    return Raised("FileNotFoundError", name, filename=name, errno=errno.ENOENT)


def _checked(found: Any, path: Any, *more: Any, **options: Any) -> Raised | None:
    return None if found or os.path.lexists(path) else _file(path)


def _matched(found: Any, *parts: Any, **options: Any) -> Raised | None:
    pattern = os.path.join(options.get("root_dir") or "", *parts)
    return None if any(_iglob(pattern, recursive=True)) else _file(pattern)


def _listed(found: Any, folder: Any = ".", *more: Any, **options: Any) -> Raised | None:
    """At home, the working folder has more in it than was handed in."""
    return _file("*") if os.path.abspath(folder) == os.getcwd() else _matched(found, folder, "*")


def _sought(found: Any, name: str, *more: Any, **options: Any) -> Raised | None:
    return None if found else Raised("ModuleNotFoundError", "", attribute=clean_text(name, MAX_MESSAGE))


LOOKS: list[tuple[Any, str, Callable[..., Raised | None]]] = [
    (os.path, "exists isfile isdir", _checked),
    (os, "access", _checked),
    (Path, "exists is_file is_dir", _checked),
    (glob, "glob iglob", _matched),
    (Path, "glob", _matched),
    (Path, "rglob", lambda found, folder, pattern, **options: _matched(found, folder, "**", pattern)),
    (os, "listdir scandir walk", _listed),
    (Path, "iterdir", _listed),
    (importlib.util, "find_spec", _sought),
]


class Misses:
    def __init__(self) -> None:
        self.in_calls: list[Raised] = []
        self.opened: dict[tuple[int, str], None] = {}
        self.opened_in_call: set[str] = set()
        self._in_statements: list[Failure] = []
        self._settled = 0  # how many of `in_calls` are from earlier calls
        self._seen: set[object] = set()
        self._sought: dict[str, Raised] = {}  # by the file's own name
        self._is_hooked = False
        self.watch((), (), lambda: None)

    def install(self) -> None:
        """Before any submission is loaded. Each function still does just what it did."""
        if errors := sys.modules.get("pandas.errors"):  # made even where warnings are ignored
            errors.ChainedAssignmentError.__init__ = lambda *arguments: self._chained(sys._getframe(1))
        if hasattr(builtins, CAUGHT):
            return
        setattr(builtins, CAUGHT, lambda: self._caught(sys.exception(), sys._getframe(1)))
        for owner, names, miss in LOOKS:
            for name in names.split():
                watched = self._watched(getattr(owner, name), miss)
                watched.__module__ = getattr(owner, "__module__", owner.__name__)  # where pickle looks for it
                setattr(owner, name, watched)
        leave = self._watched(contextlib.suppress.__exit__, self._suppressed)
        contextlib.suppress.__exit__ = leave  # type: ignore[method-assign]

    def watch(self, own: Container[str], files: Collection[str], position: Callable[[], int | None]) -> None:
        """`position` gives the statement that is running, or None during a call."""
        self._own, self._files, self._position = own, files, position

    def in_statements(self) -> list[Failure]:
        """A folder that the code has made since was only for its output."""
        return [each for each in self._in_statements if each.raised and not _isdir(each.raised.filename)]

    def after_call(self) -> list[Raised]:
        self.in_calls[self._settled :] = [
            each for each in self.in_calls[self._settled :] if not _isdir(each.filename)
        ]
        self._settled = len(self.in_calls)
        return list(self.in_calls)

    def _watched(self, function: Callable[..., Any], miss: Callable[..., Raised | None]) -> Any:
        @functools.wraps(function)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            found, caller = function(*arguments, **keywords), sys._getframe(1)
            if caller.f_code.co_filename in self._own:
                try:
                    raised = miss(found, *arguments, **keywords)
                except (TypeError, ValueError, OSError):  # a descriptor, a keyword or a lost folder
                    return found
                if raised and self._is_new(caller, raised.filename):
                    self._note(raised, caller)
            return found

        for able in (able for name, able in vars(os).items() if name.startswith("supports_")):
            if isinstance(able, set) and function in able:  # libraries ask
                able.add(watched)
        return watched

    def _suppressed(self, was_suppressed: bool, manager: Any, kind: Any, error: Any, entry: Any) -> None:
        if was_suppressed:
            self._caught(error, entry.tb_frame)

    def _caught(self, error: BaseException | None, frame: FrameType) -> None:
        if error and self._is_new(frame, type(error), isinstance(error, OSError) and str(error.filename)):
            raised = describe(error, self._own)
            if isinstance(error, MAY_BE_THE_MACHINES) or raised.errno or raised.called:
                self._note(raised, frame)

    def _chained(self, frame: FrameType) -> None:
        """Before pandas 3, a change to a column reached its table. One to a choice of rows never did."""
        changed = frame.f_locals.get("self")
        is_column = (
            type(changed).__name__ == "Series" or type(getattr(changed, "obj", None)).__name__ == "Series"
        )
        if is_column and frame.f_back and self._is_new(frame.f_back):
            self._note(Raised("ChainedAssignmentError", "", outdated="pandas"), frame)

    def _is_new(self, frame: FrameType, *details: object) -> bool:
        key = frame.f_code, frame.f_lasti, self._position(), details
        is_new = key not in self._seen and len(self._in_statements) + len(self.in_calls) < MAX_MISSES
        if is_new:
            self._seen.add(key)
        return is_new

    def _note(self, raised: Raised, frame: FrameType) -> None:
        stack = [each for each in traceback.walk_stack(frame) if each[0].f_code.co_filename in self._own]
        raised = replace(raised, frames=places(reversed(stack)))
        if (position := self._position()) is None:
            self.in_calls.append(raised)
        else:
            self._in_statements.append(Failure(position, raised))
        if raised.filename:
            self._sought.setdefault(os.path.basename(raised.filename), raised)
        if not self._is_hooked and (raised.filename or raised.is_colabs):
            self._is_hooked = True
            sys.addaudithook(self._audit)

    def _audit(self, event: str, details: tuple[Any, ...]) -> None:
        """Follows the search: it may end at the same file in another place, or at one that is made up."""
        if (
            event != "open"
            or type(details[0]) is not str
            or details[2] & os.O_WRONLY
            or not _isfile(details[0])
        ):
            return
        name, position = os.path.basename(details[0]), self._position()
        if name not in map(os.path.basename, self._files):
            if name in self._sought and self._is_new(sys._getframe(1), name):
                self._note(self._sought[name], sys._getframe(1))
        elif position is None:
            self.opened_in_call.add(name)
            self.in_calls[self._settled :] = [
                each for each in self.in_calls[self._settled :] if not each.is_met_by(name)
            ]
        elif not name.endswith(".py"):
            self.opened[position, name] = None


MISSES = Misses()
