"""What an answer does on the tests, apart from how it is written."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from grader.judge.fingerprints import behaviour_of
from grader.judge.observations import Observation
from grader.protocol.calls import Extras
from grader.values.handles import is_handle
from grader.values.packing import as_array

DIGITS = 6  # fewer than reordered arithmetic agrees on
NOISE = 1e-12
MAX_LISTED = 100_000  # entries of an array


class Signature(NamedTuple):
    """Digests of what an answer does on the public cases, of the hidden cases, and of what it does there."""

    public: str
    cases: str = ""
    hidden: str = ""

    def __str__(self) -> str:
        return "-".join(self)


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:10]


def conduct(seen: Observation) -> object:
    """An error counts by its kind, since its message holds names that the learner chose."""
    behaviour = behaviour_of(seen)
    if behaviour.lost or behaviour.raised:
        return behaviour.lost, behaviour.raised.partition(":")[0]
    return plain(seen.value)


def plain(value: Any) -> object:
    """The same for values that differ only in their last digits, or in the kind of sequence."""
    if type(value) in (float, int, str):  # first, since a table has thousands
        return _rounded(value)
    if is_handle(value):
        return type(value).__name__
    if isinstance(value, Extras):
        return plain(value.keywords)
    if isinstance(entries := as_array(value), np.ndarray | np.generic):
        labels = getattr(value, "axes", None)
        listed = entries.tolist() if entries.size <= MAX_LISTED else _hashed(entries)
        value = [*labels, listed] if labels else listed
    if isinstance(value, list | tuple):
        return tuple(map(plain, value))
    if isinstance(value, dict | set | frozenset):
        return tuple(
            sorted(repr(plain(item)) for item in (value.items() if isinstance(value, dict) else value))
        )
    return _rounded(value)


def _hashed(entries: Any) -> str:
    if entries.dtype.hasobject:
        return digest(entries.ravel().tolist())
    rounded = entries.astype(np.float32) if entries.dtype.kind == "f" else entries
    return hashlib.sha256(rounded.tobytes()).hexdigest()


def _rounded(value: Any) -> object:
    if isinstance(value, float) or type(value) is int and abs(value) < 10**DIGITS:
        return f"{0 if abs(value) < NOISE else value:.{DIGITS}g}"
    return value if isinstance(value, str | bytes | int | None) else type(value).__name__


def shows_work(seen: list[Observation]) -> bool:
    """False if it only breaks, or only returns constants and its own arguments, as an empty answer does."""

    def blanked(value: object, arguments: tuple[object, ...]) -> object:
        if value in arguments:
            return ...
        return frozenset(blanked(part, arguments) for part in value) if isinstance(value, tuple) else value

    returned = [call for call in seen if call.outcome.returned and not behaviour_of(call).lost]
    values = [plain(call.value) for call in returned]
    own = (
        blanked(value, tuple(map(plain, call.arguments)))
        for value, call in zip(values, returned, strict=True)
    )
    return len(set(values)) > 1 and len(set(own) - {frozenset()}) > 1
