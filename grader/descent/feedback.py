"""What feedback says and draws about the path of a descent. Diagnosis needs nothing else from here."""

import ast
from typing import Any

from msgspec.structs import replace

from grader.descent import narration
from grader.descent.drawing import make_figure
from grader.descent.positions import Path, Point, Run, is_near, learner_path, reference_path
from grader.figures import EVALUATIONS, Figure
from grader.judge.fingerprints import PROBING, Fingerprints
from grader.judge.observations import Observation
from grader.judge.remote import Subject
from grader.limits import Limits
from grader.protocol.calls import Outcome
from grader.protocol.recorded import Recorded
from grader.results import TaskResult
from grader.values.comparison import difference


def with_path(
    result: TaskResult, seen: Observation | None, fingerprints: Fingerprints, subject: Subject, limits: Limits
) -> TaskResult:
    """Adds the path of the example's call, if it has one. That takes a further call for each step."""
    descent = seen and _descent_in(seen, fingerprints)
    if not (seen and descent and result.example):
        return result

    def run(arguments: tuple[Any, ...]) -> Outcome:
        return subject.call(PROBING.call(seen.task, arguments, seen.reference, limits))

    observation, figure = descent.by_steps(run) or descent.by_evaluations()
    figure = figure and replace(figure, call=result.example.call, given=result.example.given)
    return replace(result, observation=observation, figure=figure)


def correct_run(
    seen: Observation, fingerprints: Fingerprints, call: str, given: tuple[str, ...]
) -> Figure | None:
    descent = _descent_in(seen, fingerprints)
    if descent is None:
        return None
    path = descent.reference
    figure = descent.figure(path.points, descent.unit) if path else descent.figure(descent.expected)
    return figure and replace(figure, call=call, given=given)


def _descent_in(seen: Observation, fingerprints: Fingerprints) -> "_Descent | None":
    for position, argument in enumerate(seen.arguments):
        if isinstance(argument, Recorded) and argument.curve and seen.reference and seen.reference.path:
            return _Descent(seen, fingerprints, argument, position)
    return None


class _Descent:
    """A call with a function argument that has a curve to draw on."""

    def __init__(self, seen: Observation, fingerprints: Fingerprints, drawn: Recorded, position: int) -> None:
        assert seen.reference
        parameters = dict(enumerate(fingerprints.parameters.get(seen.task, ())))
        self.seen, self.drawn, self.function = seen, drawn, parameters.get(position, "function")
        self.tolerance = max(seen.rel, 1e-9)
        self.expected = seen.reference.path
        self.evaluated = [point for point in seen.outcome.path if len(point) == len(self.expected[0])]
        self.runs = fingerprints.shorter_runs.get(seen.key)
        self.reference = reference_path(seen, self.runs) if self.runs else None
        self.unit = "step"
        if self.runs and self.runs.points_per_round > 1:
            self.unit = "epoch" if "epoch" in parameters.get(self.runs.position, "") else "round"

    def by_steps(self, run: Run) -> tuple[str, Figure | None] | None:
        # An answer that is wrong after all the right slopes may not be a position at all.
        if not (self.runs and self.reference) or self._evaluates_alike():
            return None
        learner = learner_path(self.seen, self.runs, self.reference.points[0], run)
        if learner is None:
            return None
        step = self._parting(learner, self.reference)
        figure = self.figure(self.reference.points, self.unit, learner.points, step)
        if step is None:
            return "", figure
        words = narration.about_steps(
            learner, self.reference, step, self.drawn.height, self.unit, self.tolerance
        )
        return words, figure

    def by_evaluations(self) -> tuple[str, Figure | None]:
        seen, mine, theirs = self.seen, self.evaluated, self.expected
        if not mine or seen.outcome.is_broken_code:
            return "", None
        first = self._first_difference()
        words = narration.about_evaluations(mine, theirs, first, self.function)
        is_wrong = any(difference(seen.value, right, seen.rel, seen.abs) for right in seen.expected)
        if is_wrong and self._evaluates_alike():
            words = narration.same_evaluations(self.function)
        return words, self.figure(theirs, EVALUATIONS, mine, first) if len(mine + theirs) > 2 else None

    def figure(
        self,
        reference: list[Point],
        unit: str = EVALUATIONS,
        learner: list[Point] | None = None,
        parts_at: int | None = None,
    ) -> Figure | None:
        figure = make_figure("", (), self.drawn.height, reference, learner or (), parts_at)
        return figure and replace(figure, unit=unit, variables=self._variables())

    def _evaluates_alike(self) -> bool:
        return self.seen.outcome.returned and len(self.expected) > 1 and self._first_difference() is None

    def _first_difference(self) -> int | None:
        pairs = enumerate(zip(self.evaluated, self.expected, strict=False))
        shorter, longer = sorted(map(len, (self.evaluated, self.expected)))
        otherwise = shorter if shorter < longer else None
        return next((index for index, pair in pairs if not is_near(*pair, self.tolerance)), otherwise)

    def _parting(self, learner: Path, reference: Path) -> int | None:
        for step in range(learner.asked + 1):
            mine, theirs = (path.points[min(step, len(path.points) - 1)] for path in (learner, reference))
            if not is_near(mine, theirs, self.tolerance):
                return step
        return learner.asked + 1 if learner.raised else None

    def _variables(self) -> tuple[str, ...]:
        """As the curve names them. One name for a pair of coordinates names neither."""
        curve = ast.parse((self.drawn.curve or "").strip(), mode="eval").body
        names = tuple(each.arg for each in curve.args.args) if isinstance(curve, ast.Lambda) else ()
        return names if len(names) == len(self.expected[0]) else ()
