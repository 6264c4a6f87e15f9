"""All that values hold and that functions can see, to tell whether anything about them has changed."""

import builtins
import cmath
import dis
import io
import math
import pickle
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from grader.values.handles import ticket_of

MAX_STATE_BYTES = 2**20
# Their functions give the same result each time, unless they draw from a global random generator.
_LIBRARIES, _NAMES = (builtins, math, cmath, np, np.linalg), ("math", "cmath", "numpy")
_UNFORESEEABLE = ("input", "open", "id", "eval", "exec", "globals", "locals", "vars")
# By identity, since a wrapper with a counter of its own can have a library function's name and module.
_FORESEEABLE = {
    id(item): item
    for library in _LIBRARIES
    for name, item in vars(library).items()
    if callable(item) and name not in _UNFORESEEABLE and name[0] != "_"
}


class Unknowable(Exception):
    """A value may hold something that cannot be looked at, as an iterator, a clock or any object may."""


class Snapshot(NamedTuple):
    data: bytes
    handles: tuple[int, ...]  # their state is in the other process


def snapshot(values: Any) -> Snapshot:
    """Raises `Unknowable`. None of the values' own code is run."""
    pickler = _Pickler()
    try:
        pickler.dump(values)
    except (RecursionError, MemoryError, ValueError) as error:
        raise Unknowable from error
    return Snapshot(pickler.file.getvalue(), tuple(pickler.handles))


def look_up(name: str, *scopes: Any) -> Any:
    for scope in (*scopes, vars(builtins)):
        with suppress(KeyError):
            return scope[name]
    return None


class _Pickler(pickle.Pickler):
    def __init__(self) -> None:
        self.file, self.handles, self._functions = io.BytesIO(), list[int](), set[int]()
        super().__init__(self)
        self.fast = True

    def write(self, data: Any) -> None:
        if self.file.tell() + len(data) > MAX_STATE_BYTES:
            raise Unknowable
        self.file.write(data)

    def reducer_override(self, item: Any) -> Any:
        return NotImplemented if item is tuple else (tuple, (self._parts(item),))

    def _parts(self, item: Any) -> list[Any]:
        cls = type(item)
        if ticket := ticket_of(item):
            self.handles.append(ticket.number)
            return [ticket.number, ticket.method]
        if cls in (complex, range):
            return [repr(item)]
        if cls is np.ndarray or issubclass(cls, np.generic):
            if not item.dtype.hasobject and item.nbytes < MAX_STATE_BYTES:
                return [item.dtype.str, item.shape, item.tobytes()]
        elif id(item) in _FORESEEABLE or (cls is ModuleType and item.__name__.partition(".")[0] in _NAMES):
            return [id(item)]
        elif cls is FunctionType:
            is_new = id(item) not in self._functions  # it may call itself
            self._functions.add(id(item))
            return [id(item.__code__), *(_seen_by(item) if is_new else ())]
        raise Unknowable


def _seen_by(function: FunctionType) -> Iterator[Any]:
    yield from (function.__defaults__, function.__kwdefaults__, vars(function))
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    yield from (look_up(name, function.__globals__) for name in _global_names(function.__code__))


@lru_cache(maxsize=256)
def _global_names(code: CodeType) -> list[str]:
    steps = list(dis.get_instructions(code))
    if any(step.opname == "IMPORT_NAME" for step in steps):
        raise Unknowable
    inner = (name for each in code.co_consts if type(each) is CodeType for name in _global_names(each))
    return [*(step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")), *inner]
