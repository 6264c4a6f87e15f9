"""Compares an answer in stages: type, shape, labels, then values. Nothing is broadcast."""

import cmath
import math
import re
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from grader.values.handles import as_data, describe, is_handle
from grader.values.kinds import kind_of
from grader.values.packing import CannotCross, Opaque, as_array

RELATIVE = 1e-9
ABSOLUTE = 1e-12
SEQUENCES = (list, tuple, np.ndarray)
NUMBERS = (int, float, Fraction, Decimal)
LABELLED = {"pandas.frame": "DataFrame", "pandas.series": "Series"}
MAX_SHOWN_ITEMS = 12


class Mismatch(AssertionError):
    def __init__(self, problem: str, *expected: Any) -> None:
        super().__init__(problem)
        self.expected = expected  # empty if there is no value to show


def difference(got: Any, expected: Any, rel: float, abs: float, where: str = "") -> str | None:
    """Says how `got` differs from `expected`, in words that follow "It", or returns None."""
    if type(got) is float is type(expected) and math.isclose(got, expected, rel_tol=rel, abs_tol=abs):
        return None
    got, expected = _copied(got), _copied(expected)
    if _labelled(expected):
        if _labelled(got) != _labelled(expected):
            return contrast(_kind(got), _kind(expected), where)
        return _table_difference(got, expected, rel, abs, where)
    given, got, expected = got, _bare(as_array(got)), _bare(as_array(expected))
    if isinstance(expected, bool):
        if isinstance(got, int) and got in (0, 1):
            return None if got == expected else contrast(repr(got), repr(expected), where)
    elif isinstance(expected, (*NUMBERS, complex)):
        is_number = isinstance(got, NUMBERS) or isinstance(got, complex) and isinstance(expected, complex)
        if is_number and not isinstance(got, bool):
            return None if _is_close(got, expected, rel, abs) else contrast(show(got), show(expected), where)
    elif isinstance(expected, SEQUENCES):
        if isinstance(got, SEQUENCES) and len(got) == len(expected) and _same_shape(got, expected):
            return _first(_doubtful(got, expected, rel, abs), rel, abs, where)
    elif isinstance(expected, dict):
        if isinstance(got, dict) and got.keys() == expected.keys():
            return _first(((key, got[key], expected[key]) for key in expected), rel, abs, where)
    elif _is_same_type(got, expected):
        return None if got is expected or got == expected else contrast(show(got), show(expected), where)
    return contrast(_kind(given), _kind(expected), where)


def _copied(value: Any) -> Any:
    try:
        return as_data(value)
    except CannotCross:
        return Opaque(describe(value))


def _is_same_type(got: Any, expected: Any) -> bool:
    is_same = type(got) is type(expected) or {type(got), type(expected)} == {set, frozenset}
    return is_same and not isinstance(got, Opaque)


def _is_close(got: Any, expected: Any, rel: float, abs: float) -> bool:
    try:
        return got == expected or cmath.isclose(got, expected, rel_tol=rel, abs_tol=abs)
    except (ArithmeticError, ValueError):
        return False


def _doubtful(got: Any, expected: Any, rel: float, abs: float) -> Any:
    """The positions and items that may differ. Of two arrays of numbers, NumPy rules out the rest."""
    if isinstance(got, np.ndarray) and isinstance(expected, np.ndarray):
        if _can_be_screened(got, expected):
            close = _are_close(got, expected, rel, abs).all(axis=tuple(range(1, got.ndim)))
            return ((int(at), got[at], expected[at]) for at in np.flatnonzero(~close))
        if got.dtype.kind in "mM" or got.ndim > 1:
            return zip(range(len(got)), got, expected, strict=True)
    return zip(range(len(got)), _listed(got), _listed(expected), strict=True)


def _can_be_screened(got: Any, expected: Any) -> bool:
    kinds = {got.dtype.kind, expected.dtype.kind}
    return kinds <= set("iuf") or len(kinds) == 1 and kinds <= set("bUSmM")


def _are_close(got: Any, expected: Any, rel: float, abs: float) -> Any:
    equal = got == expected
    if got.dtype.kind not in "iuf" or equal.all():
        return equal
    got, expected = got.astype(float), expected.astype(float)
    with np.errstate(all="ignore"):
        gap = np.abs(got - expected)
        allowed = np.maximum(rel * np.maximum(np.abs(got), np.abs(expected)), abs)
    return equal | np.isfinite(gap) & (gap <= allowed)


def _first(triples: Any, rel: float, abs: float, where: str) -> str | None:
    for key, got, expected in triples:
        if type(got) is type(expected) and type(got) in (float, int, str) and got == expected:
            continue
        if problem := difference(got, expected, rel, abs, f"{where}[{key!r}]"):
            return problem
    return None


def _labelled(value: Any) -> str:
    kind = kind_of(type(value))
    return LABELLED.get(kind.name, "") if kind else ""


def _table_difference(got: Any, expected: Any, rel: float, abs: float, where: str) -> str | None:
    """A missing value matches a missing value: in a table it is an answer, not an accident."""
    table = f"a {_labelled(got)}"
    if got.ndim == 2 and not got.columns.equals(expected.columns):
        return contrast(f"{table} with the columns {show(got.columns)}", show(expected.columns), where)
    if len(got) != len(expected):
        return contrast(_kind(got), _kind(expected), where)
    if not got.index.equals(expected.index):
        pairs = enumerate(zip(got.index, expected.index, strict=True))
        at, labels = next(((at, pair) for at, pair in pairs if difference(*pair, rel, abs)), (0, None))
        if labels:
            return contrast(f"{table} whose row {at} has the label {show(labels[0])}", show(labels[1]), where)
    columns = (
        zip(got.items(), expected.items(), strict=True) if got.ndim == 2 else [(("", got), ("", expected))]
    )
    for (label, mine), (_, right) in columns:
        if mine.equals(right):
            continue
        rows = np.flatnonzero(~(mine.isna().to_numpy() & right.isna().to_numpy()))
        for at, *cells in _doubtful(_cells(mine)[rows], _cells(right)[rows], rel, abs):
            if difference(cells[0], cells[1], rel, abs):
                place = f"row {show(got.index[rows[at]])}" + f", column {show(label)}" * (got.ndim == 2)
                return contrast(show(cells[0]), show(cells[1]), f"{where} {place}".strip())
    return None


def _cells(column: Any) -> Any:
    return column.to_numpy(None if isinstance(column.dtype, np.dtype) else object)


def _bare(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        return np.asarray(value)[()] if value.dtype.kind in "mM" else value.item()
    return value


def _listed(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value


def _same_shape(got: Any, expected: Any) -> bool:
    return (
        not (isinstance(got, np.ndarray) and isinstance(expected, np.ndarray)) or got.shape == expected.shape
    )


def contrast(got: str, expected: str, where: str = "") -> str:
    return f"returned {got}{f' at {where}' if where else ''}, where {expected} was expected"


def _kind(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.description[:100]
    if _labelled(value):
        return f"a {_labelled(value)} of shape {value.shape}"
    value = _bare(as_array(value))
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple | set):
        return f"a {type(value).__name__} of {len(value)} value{'s' * (len(value) != 1)}"
    if isinstance(value, dict):
        return f"a dict with the keys {show(list(islice(value, 1_000)))}"
    if isinstance(value, str):
        return f"the string {show(value)}"
    if isinstance(value, complex):
        return "a complex number"
    return (
        f"the number {show(value)}" if isinstance(value, NUMBERS) and type(value) is not bool else show(value)
    )


def show(value: Any) -> str:
    """Like `repr`, but bounded. Numbers keep every digit, so that a difference never disappears."""
    text = _show(value, 0)
    return text if len(text) <= 600 else f"{text[:600]}…"


def _show(value: Any, depth: int) -> str:
    if is_handle(value):
        return f"<{describe(value)}>"
    if _labelled(value):
        labels = f" with the columns {_show(value.columns, 1)}" if value.ndim == 2 else ""
        return f"<{_kind(value)}{labels or f': {_items(_cells(value), 1)}'}>"
    entries = _bare(as_array(value))
    if isinstance(entries, np.ndarray):
        library = type(value).__module__.partition(".")[0]
        listed = f"[{_items(entries, depth)}]"
        return listed if library == "pandas" else f"{'tensor' if library == 'torch' else 'array'}({listed})"
    if isinstance(value, list):
        return f"[{_items(value, depth)}]"
    if isinstance(value, tuple):
        return f"({_items(value, depth)}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        pairs = islice(value.items(), MAX_SHOWN_ITEMS if depth < 3 else 0)
        shown = [f"{_show(key, depth + 1)}: {_show(item, depth + 1)}" for key, item in pairs]
        return f"{{{_joined(shown, len(value))}}}"
    if isinstance(entries, int) and entries.bit_length() > 600:
        return f"<a whole number of {entries.bit_length():,} bits>"
    if isinstance(value, set | frozenset) and value:  # the order of a set differs between runs
        shown = sorted(_show(item, depth + 1) for item in value) if depth < 3 else []
        return f"{{{_joined(shown[:MAX_SHOWN_ITEMS], len(value))}}}"
    if isinstance(entries, str | bytes):
        return repr(entries[:200])[:200]
    return without_addresses(repr(entries))[:200]


def without_addresses(text: str) -> str:
    """They differ between runs."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def _items(items: Any, depth: int) -> str:
    rows = isinstance(items, np.ndarray) and items.ndim > 1
    first = items[: MAX_SHOWN_ITEMS if depth < 3 else 0]
    return _joined(
        [f"[{_items(each, depth + 1)}]" if rows else _show(each, depth + 1) for each in first], len(items)
    )


def _joined(shown: list[str], count: int) -> str:
    return ", ".join(shown + [f"… {count} in all"] * (len(shown) < count))
