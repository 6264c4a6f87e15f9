"""Describes an exception: where it was raised, and what it says is missing or refused."""

import ast
import errno
import linecache
import re
import traceback
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from types import FrameType, ModuleType, TracebackType
from typing import Any

import numpy as np

from grader.protocol.calls import MAX_FRAMES, MAX_PRINTED, Raised
from grader.values.packing import clean_text

MAX_MESSAGE = 300
NO_FILE = re.compile(
    r"File not found: filepath=(\S+)\. |(\S+); No such file or directory"
)  # Keras, TensorFlow
PURE = {"len", "float", "int", "norm", "inv", "solve", *np.__all__} - {"random", "put", "save", "load"}
NOT_A_NUMBER = {
    "only 0-dimensional arrays can be converted": "numpy",
    "setting an array element with a sequence": "numpy",
    "real number, not 'Series'": "pandas",
    "real number, not Series": "pandas",
}


def describe(error: BaseException, filenames: Container[str]) -> Raised:
    """With the learner's own frames alone."""
    try:
        message = clean_text(str(error), MAX_MESSAGE)
    except Exception:
        message = ""
    own = [entry for entry in _entries(error.__traceback__) if entry.tb_frame.f_code.co_filename in filenames]
    facts: dict[str, Any] = {}
    with suppress(Exception):  # the learner's objects may answer anything
        texts = _lacking(error, message)
        if own:
            texts |= {"called": _called(own[-1]), "outdated": _outdated(error, message, own[-1])}
        facts = {field: clean_text(text, MAX_MESSAGE) for field, text in texts.items()}
        facts["errno"] = _errno(error, message)
    frames = places((entry.tb_frame, entry.tb_lineno) for entry in own)
    return Raised(clean_text(type(error).__name__, 80), message, frames, **facts)


def _entries(entry: TracebackType | None) -> Iterator[TracebackType]:
    while entry:
        yield entry
        entry = entry.tb_next


def places(frames: Iterable[tuple[FrameType, int]]) -> list[tuple[str, int]]:
    found = ((frame.f_code.co_filename[:MAX_PRINTED], line or 0) for frame, line in frames)
    return list(dict.fromkeys(found))[-MAX_FRAMES:]


def _lacking(error: BaseException, message: str) -> dict[str, str]:
    if named := NO_FILE.search(message):
        return {"filename": named[1] or named[2]}
    if isinstance(error, OSError):
        name = error.filename or message.removesuffix(" not found.")  # as NumPy puts it
        return {"filename": str(name)} if error.filename or isinstance(error, FileNotFoundError) else {}
    if isinstance(error, ModuleNotFoundError) and error.name:
        module, _, attribute = error.name.rpartition(".")
        return {"module": module, "attribute": attribute}
    if isinstance(error, ImportError) and (named := re.match(r"cannot import name '(\w+)'", message)):
        return {"module": error.name or "", "attribute": named[1]}
    if isinstance(error, AttributeError) and (named := re.search(r"`np\.(\w+)` was", message)):
        return {"module": "numpy", "attribute": named[1]}
    if isinstance(error, AttributeError) and error.name:
        if isinstance(error.obj, ModuleType):
            return {"module": error.obj.__name__, "attribute": error.name}
        kind = error.obj if isinstance(error.obj, type) else type(error.obj)
        return {"module": kind.__module__.partition(".")[0], "cls": kind.__name__, "attribute": error.name}
    return {}


def _errno(error: BaseException | None, message: str) -> int:
    """Libraries wrap what the system refuses in exceptions of their own, or only quote it."""
    if isinstance(error, FileNotFoundError) or NO_FILE.search(message):
        return errno.ENOENT
    for _ in range(MAX_FRAMES):
        if isinstance(error, OSError) and type(error.errno) is int and error.errno != errno.ENOENT:
            return error.errno if abs(error.errno) < 2**31 else 0
        if isinstance(error, PermissionError) or "permission denied" in message:
            return errno.EACCES
        error = error and (error.__cause__ or error.__context__)
    return 0


def _called(last_own: TracebackType) -> str:
    for frame, _ in traceback.walk_tb(last_own.tb_next):
        if "<locals>" not in frame.f_code.co_qualname:  # a decorator's wrapper
            name, owner = frame.f_code.co_name, frame.f_locals.get("self")
            return name if owner is None else f"{type(owner).__name__}.{name}"
    return ""


def _outdated(error: BaseException, message: str, last_own: TracebackType) -> str:
    """The library, if it used to accept this. These messages are also those of plain mistakes."""
    if library := next((library for words, library in NOT_A_NUMBER.items() if words in message), None):
        return library if "The requested array" not in message and _may_have_one_element(last_own) else ""
    for frame, _ in traceback.walk_tb(error.__traceback__) if isinstance(error, KeyError) else ():
        called, owner, key = frame.f_code.co_qualname, frame.f_locals.get("self", error), error.args[0]
        if called == "Series.__getitem__" and isinstance(key, int | np.integer):  # by position
            return "pandas" if owner.index.dtype.kind not in "iuf" and -len(owner) <= key < len(owner) else ""
        if called == "GroupBy._python_apply_general" and key in owner.exclusions:  # a column of the keys
            return "pandas"
    return ""


def _may_have_one_element(entry: TracebackType) -> bool:
    """Works out again what could not be made a number, unless that would call the learner's functions."""
    frame = entry.tb_frame
    _, line, _, column = next(islice(frame.f_code.co_positions(), entry.tb_lasti // 2, None))
    with suppress(Exception):
        operands = _operands("".join(linecache.getlines(frame.f_code.co_filename)), (line, column))
        calls = (node.func for each in operands for node in ast.walk(each) if isinstance(node, ast.Call))
        if operands and all(getattr(call, "attr", getattr(call, "id", "")) in PURE for call in calls):
            values = (eval(ast.unparse(each), frame.f_globals | dict(frame.f_locals)) for each in operands)
            return {getattr(each, "size", 0) for each in values if np.ndim(each)} == {1}
    return True


def _operands(source: str, end: tuple[int | None, int | None]) -> list[ast.expr]:
    """Of the call, the `%` or the assignment to an item that ends there."""
    for node in ast.walk(ast.parse(re.sub(r"(?m)^(\s*)[%!]", r"\1pass #", source))):
        match node:
            case ast.Assign([failed], value) | ast.AugAssign(failed, _, value):
                operands = [value]
            case ast.BinOp(_, ast.Mod(), value):
                failed, operands = node, getattr(value, "elts", [value])
            case ast.Call(_, operands):
                failed = node
            case _:
                continue
        if (failed.end_lineno, failed.end_col_offset) == end:
            return operands
    return []
