"""A figure's steps in words and numbers."""

import math
from typing import NamedTuple

from grader.descent.charts import short
from grader.figures import Figure, Step

FIRST_ROWS = 4


class StepRow(NamedTuple):
    number: int
    cells: tuple[str, ...]
    is_key: bool  # shown before the reader asks for every step


def describe(step: Step, figure: Figure) -> str:
    slope = "" if step.slope is None else f", slope = {short(step.slope, 3)}"
    where = f"{figure.axes[0]} =" if len(step.point) == 1 else "at"
    return (
        f"{figure.unit.capitalize()} {step.number}: {where} {_position(step)}, f = {short(step.value)}{slope}"
    )


def step_rows(figure: Figure) -> list[StepRow]:
    """Position, then reference and distance if there are two paths, then f, then slope in one variable."""
    expected = {step.number: step for step in figure.reference}
    taken = {step.number: step for step in figure.learner} or expected
    lost = dict(figure.lost)
    key = {*range(FIRST_ROWS), max(expected), max(taken), *list(lost)[:1]}
    if figure.parts_at is not None:
        key.update(range(figure.parts_at - 1, figure.parts_at + 3))
    on_curve = len(figure.reference[0].point) == 1
    rows = []
    for number in sorted(expected.keys() | taken.keys() | lost.keys()):
        step, other = taken.get(number), expected.get(number)
        cells = [lost.get(number) or _position(step)]
        if figure.learner:
            # Six digits can hide a small difference, so the distance has a column of its own.
            cells += [
                _position(other),
                short(math.dist(step.point, other.point), 3) if step and other else "–",
            ]
        cells.append(short(step.value) if step else "–")
        if on_curve:
            cells.append(short(step.slope, 3) if step else "–")
        rows.append(StepRow(number, tuple(cells), number in key))
    return rows


def _position(step: Step | None) -> str:
    return position(step.point) if step else "–"


def position(point: tuple[float, ...]) -> str:
    return short(point[0]) if len(point) == 1 else f"({', '.join(map(short, point))})"
