"""The judge: one for each worker, kept for as long as there is work."""

import io
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any, Self

from grader.course import Exercise
from grader.course.notebooks.exercise import NotebookExercise
from grader.errors import GraderFault
from grader.protocol.confinement import Confinement
from grader.results import Result, TaskResult
from grader.sandbox.host.launcher import Launcher
from grader.source.reading import Submission

if TYPE_CHECKING:
    from grader.grading.notebooks.key import NotebookKey
    from grader.judge.answer_key import AnswerKey
    from grader.source.program import Live

# pytest and NumPy are imported by the methods that need them, so that they load
# while the warm parent that `warm` started is loading its own.


class Grader:
    def __init__(self, confinement: Confinement) -> None:
        self._launcher = Launcher(confinement)
        self._stand_in_launcher = Launcher(confinement)
        self._answer_keys: dict[tuple[Exercise, str], AnswerKey] = {}
        self._notebook_keys: dict[tuple[Exercise, str], NotebookKey] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._launcher.close()
        self._stand_in_launcher.close()
        while self._notebook_keys:
            self._notebook_keys.popitem()[1].close()

    def warm(self, exercise: Exercise) -> None:
        # What a notebook's tests need of its libraries is known only once they have been read.
        if not (exercise.unavailable or isinstance(exercise, NotebookExercise)):
            self._launcher.warm(exercise.libraries)

    def grade(
        self, exercise: Exercise, submission: Submission, only: str | None = None, live: "Live | None" = None
    ) -> Result:
        """Scores a submission and says what is wrong. A fault of ours gives a result without a score."""
        self.warm(exercise)
        from grader.grading.statuses import faulty

        if exercise.unavailable:
            return faulty(exercise, exercise.unavailable, public_message=exercise.unavailable)
        try:
            with _quietly():
                return self._result(exercise, submission, only, live)
        except GraderFault as fault:
            return faulty(exercise, str(fault))
        except Exception as error:
            return faulty(exercise, "".join(traceback.format_exception(error)))

    def _result(
        self, exercise: Exercise, submission: Submission, only: str | None, live: "Live | None"
    ) -> Result:
        if isinstance(exercise, NotebookExercise):
            from grader.grading.notebooks.results import NotebookGrading

            return NotebookGrading(self.notebook_key(exercise), submission, bool(live)).result(only)
        from grader.grading.folders.results import FolderGrading
        from grader.grading.folders.tested import TestedSubmission
        from grader.source.program import Program

        key, program = self._answer_key(exercise), Program(exercise, submission, live)
        tested = TestedSubmission(key, program, self._launcher, self._stand_in_launcher)
        return FolderGrading(tested).result(only)

    def scores(self, exercise: Exercise, submission: Submission) -> dict[str, float]:
        """Each task's points from the hidden suite alone."""
        from grader.grading.folders import spot_checks

        with _quietly():
            if isinstance(exercise, NotebookExercise):
                key = self.notebook_key(exercise)
                return {
                    name: each.points for name, each in key.tested(submission).judge(key.automatic).items()
                }
            return spot_checks.scores(self._answer_key(exercise), self._launcher, submission)

    def passes(
        self, exercise: Exercise, submission: Submission, tasks: Iterable[str], public: bool = False
    ) -> bool:
        """Stops at the first failure, and ends endless loops at once: for trying many changed solutions."""
        from grader.grading.folders import spot_checks

        with _quietly():
            if isinstance(exercise, NotebookExercise):
                key = self.notebook_key(exercise)
                asked = set(tasks).intersection(key.automatic)
                scores = key.tested(submission).judge(asked, not public, key.brief_seconds)
                return all(score.passed for score in scores.values())
            return spot_checks.passes(
                self._answer_key(exercise), self._launcher, submission, set(tasks), public
            )

    def judge_function(self, exercise: Exercise, task: str, function: Callable[..., Any]) -> TaskResult:
        """Judges one of the course's own functions, in this process."""
        from grader.grading.folders import spot_checks

        with _quietly():
            return spot_checks.judge_function(self._answer_key(exercise), task, function)

    def hidden_answers(self, exercise: Exercise, task: str) -> list[Any]:
        from grader.grading.folders import spot_checks

        with _quietly():
            return spot_checks.hidden_answers(self._answer_key(exercise), task)

    def notebook_key(self, exercise: NotebookExercise) -> "NotebookKey":
        from grader.grading.notebooks.key import NotebookKey

        key = (exercise, exercise.version)
        if key not in self._notebook_keys:
            with _quietly():
                self._notebook_keys[key] = NotebookKey(exercise, self._launcher)
        return self._notebook_keys[key]

    def _answer_key(self, exercise: Exercise) -> "AnswerKey":
        from grader.judge.answer_key import AnswerKey

        key = (exercise, exercise.version)
        if key not in self._answer_keys:
            self._answer_keys[key] = AnswerKey(exercise)
        return self._answer_keys[key]


@contextmanager
def _quietly() -> Iterator[None]:
    """What a test or solution prints or warns of could hold hidden values, and would break `--json`."""
    from grader.values.randomness import undisturbed  # tests seed the generators of a learner's own kernel

    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"), undisturbed():
        yield
