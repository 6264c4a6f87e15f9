"""All that the judge prepares once for an exercise."""

from functools import cached_property

from grader.course import Exercise
from grader.errors import GraderFault
from grader.figures import Figure
from grader.judge.budget import Budget
from grader.judge.case_run import Reference
from grader.judge.fingerprints import Fingerprints, fingerprints_of
from grader.judge.suite import Suite
from grader.judge.trusted import SolutionReference
from grader.protocol.calls import Outcome
from grader.source.outline import Outline
from grader.source.program import Program
from grader.source.reading import Cell, Submission


class AnswerKey:
    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.budget = Budget(exercise.limits.calls)
        self.faults: dict[str, str] | None = None  # tasks whose tests the solution itself fails
        self.absent: set[str] = set()  # files that the solution misses in its tests
        self.stand_in_answers: dict[bytes, Outcome] = {}
        self.showcases: dict[str, Figure | None] = {}

    @cached_property
    def public(self) -> Suite:
        return Suite(self.exercise, self.exercise.folder / "test_public.py")

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return fingerprints_of(self.exercise, self.public)

    @cached_property
    def scoring(self) -> Suite:
        """The hidden suite, or the public one in a handout."""
        exercise = self.exercise
        suite = (
            Suite(exercise, exercise.private_folder / "test_hidden.py")
            if exercise.has_solutions
            else self.public
        )
        for task, checks in suite.checks.items():
            if not checks:
                raise GraderFault(f'{suite.path} has no test for {task}. Add one, with @task("{task}").')
        return suite

    @cached_property
    def reference(self) -> Reference:
        return SolutionReference(self.exercise) if self.exercise.has_solutions else self.fingerprints

    @cached_property
    def solution(self) -> Program:
        return Program(self.exercise, as_submission(self.exercise, self.exercise.solution_code))


def as_submission(exercise: Exercise, source: str) -> Submission:
    """An answer of the course's own, with the modules that it imports from beside the solution."""
    folders, modules = (exercise.private_folder.parent, exercise.private_folder), Outline.of(source).modules
    paths = (folder / f"{name}.py" for folder in folders for name in sorted(modules))
    helpers = {path.name: path.read_bytes() for path in paths if path.is_file()}
    return Submission(exercise.solution.name, (Cell(None, source),), helpers)
