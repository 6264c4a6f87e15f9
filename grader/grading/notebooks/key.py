"""What is worked out once for an exercise: its tests, and how its own solution fares with them here."""

from dataclasses import replace
from functools import cached_property

from msgspec.structs import replace as with_fields

from grader.course.notebooks.assignment import Style
from grader.course.notebooks.data_files import written_names
from grader.course.notebooks.exercise import NotebookExercise
from grader.grading.fallbacks import files_missed
from grader.grading.notebooks.alignment import Landmarks
from grader.grading.notebooks.examples import example_of
from grader.grading.notebooks.tested import TestedNotebook, TestRun
from grader.grading.obstacles import BY_HAND
from grader.judge.cells.compiling import CompiledTest
from grader.judge.cells.folder import TestFolder
from grader.judge.cells.outputs import is_literal, plainly
from grader.judge.cells.refusals import refusal
from grader.judge.cells.running import Expectation, WrongOutput
from grader.judge.cells.surroundings import surroundings_of
from grader.results import Hold
from grader.sandbox.host.launcher import Launcher
from grader.source.reading import Submission, read_submission
from grader.source.slicing import Extent
from grader.values.packing import CannotCross

HEADROOM = 10
# A kept limit may date from other libraries, another machine or a busy one.
LEAST_HEADROOM, MOST_HEADROOM = 3, 20
# Few and far apart, so that most machines give an exercise the same limit.
SECONDS = (10, 30, 100, 300, 1_000, 3_000)
SOLUTION_SECONDS = 600
BRIEF_SECONDS = 0.5
HANDOUT_SECONDS = 60  # it has no solution to time


class NotebookKey:
    def __init__(self, exercise: NotebookExercise, launcher: Launcher) -> None:
        self.exercise, self.launcher, self.assignment = exercise, launcher, exercise.assignment
        self.landmarks = Landmarks(self.assignment)
        self.surroundings = surroundings_of(self.assignment)
        self.folder = TestFolder(exercise)
        self.saved = written_names(exercise.solution_code)
        self.questions = {question.name: question for question in self.assignment.questions}
        written = ((q.name, test) for q in self.assignment.questions for test in q.tests)
        self.tests = sorted((CompiledTest(*each) for each in written), key=lambda test: test.test.cell)
        self.tests_of = {name: [each for each in self.tests if each.task == name] for name in self.questions}
        self.visible = {
            test: CompiledTest(test.task, test.test, hidden=False) if test.test.has_hidden_part else test
            for test in self.tests
        }
        self.expected = {
            test.test.cell: Expectation(test.test.output or ("" if exercise.has_solutions else None))
            for test in self.tests
        }
        self.by_hand: dict[str, str] = {}  # why a task's tests cannot be used
        self.failing: set[str] = set()  # those of them that the solution fails
        self.holds: dict[str, Hold] = {}  # and of those, what this machine lacks
        self.absent: set[str] = set()  # files that the solution misses in tests that it passes
        self.is_quick = True  # so is each try in the search for a repair
        self.brief_seconds: float = HANDOUT_SECONDS  # enough for trying changed solutions
        self.needs_whole: set[int] = set()  # cells of tests that the solution passes only when all is run
        for test in self.tests:
            if reason := refusal(test, self.surroundings[test.test.cell]):
                test.is_refused = True
                self.by_hand.setdefault(test.task, f"Its test in cell {self._number(test)} {reason}.")
        self._allow(SOLUTION_SECONDS if exercise.has_solutions else HANDOUT_SECONDS)
        if exercise.has_solutions:
            try:
                self._try_solution()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self.folder.close()

    @cached_property
    def solution(self) -> Submission:
        return read_submission(*self.exercise.solution_file())

    @property
    def automatic(self) -> list[str]:
        return [
            name for name, question in self.questions.items() if question.tests and name not in self.by_hand
        ]

    def read_by(self, task: str) -> set[str]:
        return {name for test in self.tests_of[task] for name in test.reads}

    def tested(self, submission: Submission) -> TestedNotebook:
        return TestedNotebook(self, submission)

    def _allow(self, seconds: float) -> None:
        chosen = self.assignment.cpu_seconds or seconds
        self.limits = with_fields(self.exercise.limits, cpu_seconds=chosen)
        # A task is named after its test, so a function of the same name is nothing special.
        self.limited = replace(self.exercise, limits=self.limits, tasks=())

    def _try_solution(self) -> None:
        tested = self.tested(self.solution)
        tested.is_timed = True
        tests = [test for test in self.tests if test.task not in self.by_hand]
        runs = tested.run(tests, Extent.LEAN)
        if unclear := [test for test in tests if not runs[test].verdict.passed]:
            for test, run in tested.run(unclear, Extent.WHOLE).items():
                if _outcome(run) != _outcome(runs[test]):
                    self.needs_whole.add(test.test.cell)
                runs[test] = run
        for test, run in runs.items():
            expected = self.expected[test.test.cell]
            expected.permitted = run.verdict.used
            if _is_only_out_of_date(run):
                expected.output = run.verdict.shown
            elif not run.verdict.passed:
                self._give_up(test, run, tested)
                continue
            self.absent |= files_missed(each.outcome for each in run.verdict.observations)
        slowest = max((t.seconds for test, t in runs.items() if test.task not in self.by_hand), default=0)
        self.brief_seconds = max(BRIEF_SECONDS, 3 * slowest)
        enough = _limit_above(HEADROOM * slowest)
        # A solution that lacks a library here has not shown how long it takes.
        kept = enough if self.holds else self.exercise.settled_seconds(enough)
        limit = min(max(kept, _limit_above(LEAST_HEADROOM * slowest)), _limit_above(MOST_HEADROOM * slowest))
        self.is_quick = limit == SECONDS[0]
        self._allow(limit)

    def _give_up(self, test: CompiledTest, run: TestRun, tested: TestedNotebook) -> None:
        if test.task in self.by_hand:
            return
        where, error = f"cell {self._number(test)}", run.verdict.error
        if isinstance(error, CannotCross):
            self.by_hand[test.task] = f"Its test in {where} cannot reach a student's process: {error}."
            return
        self.failing.add(test.task)
        problem = example_of(run.verdict, tested.program).problem
        self.by_hand[test.task] = f"The solution fails its test in {where}. {problem}"
        if note := next((note for note in tested.losses(run).notes(False) if note.place), None):
            number = self.assignment.cells[(note.place and note.place.cell or 1) - 1].number
            self.by_hand[test.task] += f" Before that, in cell {number}: {note.text}"
        if (obstacle := tested.obstacle(run)) and BY_HAND not in obstacle.remedy:
            self.holds[test.task] = obstacle.hold
            self.by_hand[test.task] += f" It needs {obstacle.need.format(obstacle.subject)}."

    def _number(self, test: CompiledTest) -> int:
        return self.assignment.cells[test.test.cell].number


def _limit_above(needed: float) -> int:
    return next((seconds for seconds in SECONDS if seconds >= needed), SECONDS[-1])


def _outcome(run: TestRun) -> tuple[bool, str]:
    return run.verdict.passed, run.verdict.shown


def _is_only_out_of_date(run: TestRun) -> bool:
    """The saved output was cleared, or is how another version of a library showed the value."""
    error = run.verdict.error
    if not isinstance(error, WrongOutput) or run.verdict.test.test.style is not Style.DOCTEST:
        return False
    shown = plainly(error.shown)
    if shown.endswith("False") or " at 0x" in shown or not shown:
        return False
    return not is_literal(error.expected)
