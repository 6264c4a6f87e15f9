"""Says where the learner's path leaves the reference, and what it does from there."""

import math
from collections.abc import Callable
from itertools import pairwise

from grader.descent.positions import Path, Point, is_near

FAR = 1e3  # times the size of the reference path
Height = Callable[[Point], float]


def about_steps(
    learner: Path, reference: Path, step: int, height: Height, unit: str, tolerance: float
) -> str:
    """`step` is the first count of steps for which the two give different points."""
    mine, theirs = learner.points, reference.points

    def count(steps: int) -> str:
        return f"{steps} {unit}{'s' * (steps != 1)}"

    if step > learner.asked:
        return f"Run for {count(step)}, your code raises {learner.raised}."
    here, there = _apart(mine[min(step, len(mine) - 1)], theirs[min(step, len(theirs) - 1)])
    if len(mine) == 1 and learner.asked:
        what = "stays at the start," if step else "gives"
        return f"Run for {count(learner.asked)} or fewer, your code always {what} {here}."
    if step >= len(mine):
        return (
            f"Your path follows the reference for {count(step - 1)}, but goes no further: "
            f"run for {count(learner.asked)}, your code still gives {here}."
        )
    if step >= len(theirs):
        return (
            f"Your path follows the reference for its {count(step - 1)}, but does not stop there: "
            f"run for {count(step)}, your code gives {here}, and the reference stays at {there}."
        )
    if len(mine) == len(theirs) > 2:
        last = len(mine) - 1
        for lag, behind, ahead in (("behind", mine, theirs), ("ahead of", theirs, mine)):
            if all(is_near(*pair, tolerance) for pair in zip(behind[1:], ahead, strict=False)):
                here, there = _apart(mine[last], theirs[last])
                return f"Your path is one {unit} {lag} the reference. {_contrast(count(last), here, there)}"
    way = _way(mine[step - 1], mine[step], theirs[step], height) if step else ""
    sentences = [
        f"The paths part at {unit} {step}{way}.",
        _contrast(count(step), here, there),
        _trend(mine[max(step - 1, 0) :], theirs, height),
    ]
    if odd := next((n for n in range(step + 1, len(mine)) if _is_first_nan(mine, n)), None):
        sentences.append(f"Run for {count(odd)}, your code gives {shown(mine[odd])}.")
    if learner.raised:
        sentences.append(f"Run for {count(learner.asked + 1)}, your code raises {learner.raised}.")
    return " ".join(filter(None, sentences))


def about_evaluations(mine: list[Point], theirs: list[Point], first: int | None, function: str) -> str:
    """For when positions are unknown. `first` is where the two lists first differ, if they do."""
    if first is None:
        return ""
    if first < min(len(mine), len(theirs)):
        here, there = _apart(mine[first], theirs[first])
        when = f"After {shown(mine[first - 1])}, you next" if first else "You first"
        return f"{when} evaluate `{function}` at {here}, and the reference at {there}."
    if len(mine) > len(theirs):
        return (
            f"After {shown(mine[first - 1])}, you go on to evaluate `{function}` at {shown(mine[first])}. "
            "The reference needs no further point."
        )
    return f"After {shown(mine[-1])}, the reference evaluates `{function}` at new points, and you do not."


def same_evaluations(function: str) -> str:
    return (
        f"You evaluate `{function}` at the same points as the reference, "
        "so look at your last step and at what you return."
    )


def _contrast(steps: str, mine: str, theirs: str) -> str:
    return f"Run for {steps}, your code gives {mine}, and the reference {theirs}."


def _way(before: Point, mine: Point, theirs: Point, height: Height) -> str:
    if mine == before:
        return ", where yours stands still"
    if height(mine) > height(before) > height(theirs):
        return ", where yours goes uphill"
    return ", where yours goes downhill" if height(mine) < height(before) < height(theirs) else ""


def _is_first_nan(points: list[Point], index: int) -> bool:
    return any(map(math.isnan, points[index])) and not any(map(math.isnan, points[index - 1]))


def _trend(rest: list[Point], reference: list[Point], height: Height) -> str:
    """`rest` begins just before the parting. NaN is no position, so it is no sign of any trend."""
    known = [point for point in rest if not any(map(math.isnan, point))]
    if len(known) < 3:
        return ""
    if math.hypot(*known[-1]) > FAR * (1 + max(math.hypot(*point) for point in reference)):
        return "Your path then diverges."
    if outside := next((point for point in known if math.isnan(height(point))), None):
        return f"The function has no value at {shown(outside)}, on your path."
    return _ending(known, reference, height) if len(known) == len(rest) > 3 else ""


def _ending(known: list[Point], reference: list[Point], height: Height) -> str:
    """What the last few moves show."""
    moves = [tuple(b - a for a, b in zip(*pair, strict=True)) for pair in pairwise(known[-7:])]
    sizes = [math.hypot(*move) for move in moves]
    grows = all(b > a * 1.001 for a, b in pairwise(sizes)) and height(known[-1]) > height(known[0])
    if all(sum(a * b for a, b in zip(*pair, strict=True)) < 0 for pair in pairwise(moves)):
        return "Your path then oscillates" + (", further out each time." if grows else " from side to side.")
    if grows:
        return "Your path then diverges: its last steps grow longer and longer."
    first, last = height(reference[0]), height(reference[-1])
    falls_short = (height(known[-1]) - last) * (first - last) > 0
    if falls_short and sizes[-1] < 1e-3 * math.dist(known[-1], reference[-1]):
        return f"Your path then stalls near {shown(known[-1])}."
    return ""


def shown(point: Point, digits: int = 4) -> str:
    text = ", ".join(f"{coordinate:.{digits}g}".replace("nan", "NaN") for coordinate in point)
    return text if len(point) == 1 else f"({text})"


def _apart(one: Point, other: Point) -> tuple[str, str]:
    """Both points, with enough digits to tell them apart."""
    digits = next((digits for digits in range(4, 17) if shown(one, digits) != shown(other, digits)), 17)
    return shown(one, digits), shown(other, digits)
