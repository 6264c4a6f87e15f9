"""The judge: one for each worker, kept for as long as there is work."""

import io
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any, Self

from grader.course import Exercise
from grader.errors import GraderFault
from grader.results import Result, TaskResult
from grader.sandbox import Confinement
from grader.sandbox.nursery import Nursery
from grader.submissions.reading import Submission

if TYPE_CHECKING:
    from grader.judge.bench import Bench
    from grader.submissions.program import Live

# pytest and NumPy are imported by the methods that need them, so that they load
# while the warm parent that `warm` started is loading its own.


class Judge:
    def __init__(self, confinement: Confinement) -> None:
        self._nursery = Nursery(confinement)
        self._stand_in_nursery = Nursery(confinement)
        self._benches: dict[tuple[Exercise, str], Bench] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._nursery.close()
        self._stand_in_nursery.close()

    def warm(self, exercise: Exercise) -> None:
        if not exercise.unavailable:
            self._nursery.warm(exercise.libraries)

    def grade(
        self, exercise: Exercise, submission: Submission, only: str | None = None, live: "Live | None" = None
    ) -> Result:
        """Scores a submission and says what is wrong. A fault of ours gives a result without a score."""
        self.warm(exercise)
        from grader.judge.hearing import Hearing, faulty
        from grader.submissions.program import Program

        if exercise.unavailable:
            return faulty(exercise, exercise.unavailable, public_message=exercise.unavailable)
        try:
            with _quietly():
                program = Program(exercise, submission, live)
                return Hearing(self._bench(exercise), program, self._nursery, self._stand_in_nursery).result(
                    only
                )
        except GraderFault as fault:
            return faulty(exercise, str(fault))
        except Exception as error:
            return faulty(exercise, "".join(traceback.format_exception(error)))

    def scores(self, exercise: Exercise, submission: Submission) -> dict[str, float]:
        """Each task's points from the hidden suite alone."""
        from grader.judge import rehearsal

        with _quietly():
            return rehearsal.scores(self._bench(exercise), self._nursery, submission)

    def passes(
        self, exercise: Exercise, submission: Submission, tasks: Iterable[str], public: bool = False
    ) -> bool:
        """Stops at the first failure, and ends endless loops at once: for trying many changed solutions."""
        from grader.judge import rehearsal

        with _quietly():
            return rehearsal.passes(self._bench(exercise), self._nursery, submission, set(tasks), public)

    def rehearse(self, exercise: Exercise, task: str, function: Callable[..., Any]) -> TaskResult:
        """Judges one of the course's own functions, in this process."""
        from grader.judge import rehearsal

        with _quietly():
            return rehearsal.rehearse(self._bench(exercise), task, function)

    def hidden_answers(self, exercise: Exercise, task: str) -> list[Any]:
        from grader.judge import rehearsal

        with _quietly():
            return rehearsal.hidden_answers(self._bench(exercise), task)

    def _bench(self, exercise: Exercise) -> "Bench":
        from grader.judge.bench import Bench

        key = (exercise, exercise.version)
        if key not in self._benches:
            self._benches[key] = Bench(exercise)
        return self._benches[key]


@contextmanager
def _quietly() -> Iterator[None]:
    """What a test or solution prints or warns of could hold hidden values, and would break `--json`."""
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield
