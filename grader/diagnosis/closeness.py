"""How far what a call did is from what it should have done. It only guides a search: the tests decide."""

import math
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.protocol.calls import Outcome
from grader.values.comparison import difference
from grader.values.packing import unpack

# In rising order of how much is still wrong.
WRONG_VALUES, WRONG_SHAPE, NOTHING, ENDLESS, BROKEN = 0.6, 0.7, 0.85, 0.9, 1.0
MAX_LEAVES = 100_000  # of a larger array, a sample is enough to steer by


def distance(outcome: Outcome, right: Outcome, rel: float, abs: float) -> float:
    """0 if it may be right, and at most 1."""
    if outcome.stop or outcome.raised and outcome.raised.is_numerical:
        return ENDLESS
    if outcome.raised:
        # Code that gets further before it breaks has got past something.
        return 0 if right.raised else BROKEN - 0.1 * outcome.lines / (outcome.lines + 10)
    value, expected = unpack(outcome.value), unpack(right.value)
    if isinstance(value, float) and isinstance(expected, float) and math.isfinite(expected):
        return WRONG_VALUES * _gap(value, expected, rel, abs)  # most are, and this words no message
    if difference(value, expected, rel, abs) is None:
        return 0
    if value is None:
        return NOTHING
    mine, theirs = list(leaves(value)), list(leaves(expected))
    if len(mine) != len(theirs) or not mine:
        return WRONG_SHAPE + 0.1 * _gap(len(mine), len(theirs), 0, 0)
    # A test may tidy a value before it compares it, so the shape alone does not count.
    return WRONG_VALUES * sum(_gap(a, b, rel, abs) for a, b in zip(mine, theirs, strict=True)) / len(mine)


def leaves(value: Any) -> Iterator[Any]:
    if hasattr(value, "__array__"):
        entries = np.asarray(value).ravel()
        yield from entries[:: entries.size // MAX_LEAVES * 2 + 1].tolist()  # odd, so as to meet each column
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def _gap(got: Any, expected: Any, rel: float, tolerance: float) -> float:
    if type(got) is type(expected) and (type(got) is str or type(got) in (int, float) and got == expected):
        return bool(got != expected)  # as for most cells of a table
    if not (isinstance(got, int | float) and isinstance(expected, int | float)):
        return difference(got, expected, rel, tolerance) is not None
    if max(abs(got), abs(expected)) > sys.float_info.max:
        return got != expected
    if math.isclose(got, expected, rel_tol=rel, abs_tol=tolerance):
        return 0
    share = abs(got - expected) / (abs(got) + abs(expected))
    # By orders of magnitude, since a second mistake often leaves only a small error.
    return max(0.3, 1 + math.log10(share) / 8) if share > 0 else 1
