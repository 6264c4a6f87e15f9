"""What a learner process gets of the things that a test passes to it, and what it may do with them.

A library's object is copied. The test's own code stays in the judge, where it can be called but not read.
"""

import copy
import io
import pickle
import sys
import sysconfig
import types
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from grader.protocol.calls import Parcel
from grader.protocol.link import Link
from grader.values.handles import SPECIAL, Handle, Ticket, is_handle
from grader.values.kinds import kind_of
from grader.values.packing import Linked, Opaque, Packed, Packer, Pickled

_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]))
_set_class = vars(object)["__class__"].__set__
_BLANK = {"__dict__": dict[str, Any](), "__doc__": None}
_METHODS = (types.MethodType, types.BuiltinMethodType, types.MethodWrapperType)


@cache
def is_library(file: str) -> bool:
    folders = Path(file).parts
    is_installed = file.startswith(_LIBRARY_FOLDERS) or bool(
        {"site-packages", "dist-packages"} & set(folders)
    )
    return is_installed and "bundled" not in folders


def _is_own(definition: Any) -> bool:
    """Whether a function or a class is one that a learner process could not import."""
    if isinstance(definition, type) and not definition.__flags__ & 1 << 9:
        return False  # written in C
    found = module = sys.modules.get(definition.__module__)
    for name in definition.__qualname__.split("."):
        found = getattr(found, name, None)
    file = getattr(module, "__file__", None)
    is_installed = is_library(file) if file else definition.__module__ in sys.builtin_module_names
    return found is not definition or not is_installed


def _stays(item: Any) -> bool:
    cls = type(item)
    if cls is types.FunctionType or issubclass(cls, type):
        return is_handle(item) or _is_own(item)
    if cls in _METHODS:
        return not isinstance(item.__self__, types.ModuleType | None)
    # An iterator has a position, which the test may look at afterwards.
    return is_handle(item) or cls is partial or _is_own(cls) or issubclass(cls, Iterator | BaseException)


class _Pickler(pickle.Pickler):
    def __init__(self, whole: Any) -> None:
        self.file = io.BytesIO()
        super().__init__(self.file, pickle.HIGHEST_PROTOCOL)
        self.parts: list[Any] = []
        self.dump(whole)

    def persistent_id(self, item: Any) -> int | None:
        kind = None if isinstance(item, type) else kind_of(type(item))
        # A module's parameters are shared, so that training it in one process trains it in both.
        if kind.name.startswith("torch") and kind.refill if kind else _stays(item):
            self.parts.append(item)
            return len(self.parts) - 1
        return None


def _pickled(item: Any) -> _Pickler | None:
    try:
        return _Pickler(item)
    except Exception:
        return None


def is_plain(arguments: tuple[Any, ...]) -> bool:
    """Whether they can be copied whole, and so be used again without the test."""
    pickled = _pickled(arguments)
    return pickled is not None and all(kind_of(type(part)) and not callable(part) for part in pickled.parts)


def _can_become_a_handle(item: Any) -> bool:
    is_ours = type(item).__module__.startswith("grader.")
    return type(item).__basicsize__ == Handle.__basicsize__ and hasattr(item, "__dict__") and not is_ours


class Lender(Link):
    def __init__(self) -> None:
        super().__init__(step=1)
        self._given: set[int] = set()  # not the classes that were only described, nor exceptions
        self._copied: dict[int, Any] = {}
        self._classes_before: list[tuple[Any, type]] = []

    def lend(self, item: Any, packer: Packer, depth: int) -> Packed:
        if not _stays(item) and (pickled := _pickled(item)):
            packer.spend(depth, size=pickled.file.tell())
            sent = Pickled(pickled.file.getvalue(), [packer.pack(part, depth + 1) for part in pickled.parts])
            if _can_become_a_handle(item):
                sent.number = self.new_number()
                self._copied[sent.number] = item
            return sent
        lent = super().lend(item, packer, depth)
        if isinstance(lent, Linked) and not isinstance(item, BaseException):
            self._given.add(id(item))
        return lent

    def read_news(self, parcel: Parcel) -> None:
        """An object whose copy has been changed, as a model is by `fit`, becomes a handle to that copy."""
        for number, lent in parcel.taken_over.items():
            item, cls = self._copied.pop(number), self.borrowed[lent.cls]
            if not is_handle(item) and issubclass(cls, Handle):
                own = type(item)
                _set_class(item, cls)
                self._classes_before.append((item, own))
                object.__getattribute__(item, "__dict__")["__handle__"] = Ticket(self, lent.number)
                self.borrowed[lent.number] = item

    def undo(self) -> None:
        """The test's values are as they were before the learner's code changed them."""
        for item, own in self._classes_before:
            _set_class(item, own)
            del vars(item)["__handle__"]
        self._classes_before = []
        self.twins.undo()

    def resolve(self, lent: Linked, content: Any) -> Any:
        item = self.lent.get(lent.number)
        if isinstance(item, type) and id(item) not in self._given and not _is_own(item):
            return Opaque("a class")  # or a test's lambda could be handed one that opens files
        return super().resolve(lent, content)

    def about_error(self, error: Exception, packer: Packer, depth: int) -> Packed:
        """A failed assertion may say what was expected."""
        told = AssertionError() if isinstance(error, AssertionError) else error
        return super().about_error(told, packer, depth)

    def perform(self, operation: str, target: Any, /, *operands: Any, **keywords: Any) -> Any:
        is_given = id(target) in self._given
        if operation == "getattr" and operands[0] in _BLANK:  # `functools.wraps` insists on them
            return copy.copy(_BLANK[operands[0]])
        if operation in ("getattr", "setattr"):
            if not (is_given and _is_open(target, operands[0], operation)):
                raise AttributeError(f"{operands[0]!r} of a test's {type(target).__name__} is not available")
        elif not is_given or operation not in ("call", "data", "signature", "copy", "deepcopy", *SPECIAL):
            raise TypeError(f"that cannot be done with a test's {type(target).__name__}")
        if operation in ("__repr__", "__str__", "__format__") and not _is_own(type(target)):
            return f"<a test's {type(target).__name__}>"  # a partial would list its arguments
        result = super().perform(operation, target, *operands, **keywords)
        if operation == "signature":  # a default is a common way to keep a value in a lambda
            return [(name, kind, (...,) * len(default)) for name, kind, default in result]
        return result


def _is_open(target: Any, name: object, operation: str) -> bool:
    """The public attributes of the test's own classes are. A generator's would lead to all of the test."""
    if type(name) is not str or name.startswith("_"):
        return operation == "getattr" and type(name) is str and name in ("__name__", "__qualname__")
    if type(target) is types.FunctionType:
        return True  # only what was put there, such as a count of calls
    if isinstance(target, io.IOBase):
        return operation == "getattr" and name in ("read", "readline", "readlines", "write", "flush", "seek")
    return _is_own(target if isinstance(target, type) else type(target))
