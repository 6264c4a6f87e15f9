"""Finds out where a descent goes, from what it answers when asked for 0, 1, 2, … steps.

The points at which it takes the slope would not do: Nesterov's method takes it ahead of its position,
and a wrong loop may take it once, or twice in one place.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.judge.observations import Observation
from grader.judge.shorter_runs import MOST_ROUNDS, ShorterRuns, with_count
from grader.protocol.calls import Outcome
from grader.protocol.recorded import as_point
from grader.values.packing import Packed, numbers, unpack

Point = tuple[float, ...]
Run = Callable[[tuple[Any, ...]], Outcome]


@dataclass(frozen=True)
class Path:
    points: list[Point]  # after 0, 1, 2, … steps, until they stop changing
    asked: int  # the most steps for which the position is known
    raised: str = ""  # what one more step raises


def reference_path(seen: Observation, runs: ShorterRuns) -> Path | None:
    """None if the solution's answers are not its positions, as when it returns the lowest value."""
    assert seen.reference
    evaluated, read = seen.reference.path, _reader(seen)
    start, *rest = map(read, runs.answers)
    later = [point for point in rest if point]
    if len(later) < len(rest):
        return None
    if not (start and set(start) <= set(numbers(seen.arguments))):
        # With no answer of its own for 0 steps, the solution has to be seen at each of its positions.
        if start not in (None, later[0]) or evaluated[1:] != later[: len(evaluated) - 1]:
            return None
        start = evaluated[0]
    return Path(_until_still([start, *later]), seen.arguments[runs.position])


def learner_path(seen: Observation, runs: ShorterRuns, start: Point, run: Run) -> Path | None:
    """None if its answers are not points, or if the same call gives another answer the second time."""
    read, count = _reader(seen), seen.arguments[runs.position]
    ran_away = seen.outcome.raised is not None and not (seen.outcome.stop or seen.outcome.is_broken_code)
    if not (ran_away or read(seen.outcome.value)):
        return None

    points = [start]
    # Some tasks promise at least one step, and many wrong loops have no answer for none.
    if read(runs.answers[0]) == start:
        outcome = run(with_count(seen.arguments, runs.position, 0))
        if outcome.stop:
            return None
        points = [read(outcome.value) or start]
    for steps in range(1, min(count, MOST_ROUNDS) + 1):
        outcome = run(with_count(seen.arguments, runs.position, steps))
        if ran_away and outcome.raised and not (outcome.stop or outcome.is_broken_code):
            return Path(points, len(points) - 1, outcome.raised.kind)
        if (point := read(outcome.value)) is None:
            return None
        points.append(point)
    # As text, NaN equals NaN.
    if count <= MOST_ROUNDS and repr(points[-1]) != repr(read(seen.outcome.value)):
        return None
    return Path(_until_still(points), len(points) - 1)


def is_near(one: Point, other: Point, tolerance: float) -> bool:
    return all(math.isclose(a, b, rel_tol=tolerance, abs_tol=1e-12) for a, b in zip(one, other, strict=True))


def _reader(seen: Observation) -> Callable[[Packed], Point | None]:
    """The position is where the solution's answer has it: alone, first in a pair, or last in a history."""
    assert seen.reference
    size, model = len(seen.reference.path[0]), unpack(seen.reference.value)
    is_alone = len(as_point((model,)) or ()) == size and not (size == 1 and isinstance(model, list))

    def read(packed: Packed) -> Point | None:
        answer = unpack(packed)
        try:
            point = as_point((answer if is_alone else answer[0 if isinstance(model, tuple) else -1],))
        except (TypeError, IndexError, KeyError):
            return None
        return point if point and len(point) == size else None

    return read


def _until_still(points: list[Point]) -> list[Point]:
    while len(points) > 1 and points[-1] == points[-2]:
        points = points[:-1]
    return points
