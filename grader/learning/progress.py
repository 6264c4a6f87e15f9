"""How far a learner is, derived from their files."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from grader.course import Exercise
from grader.learning.answers import AnswerFile, read_own_file
from grader.learning.checker import Checker
from grader.learning.memory import keep, recall
from grader.learning.workspace import Workspace
from grader.results import Result, TaskStatus


class FileStatus(Struct, frozen=True):
    """What is remembered of the last check."""

    key: str
    passed: int
    automatic: int  # the other tasks are for a person, or for hidden tests


@dataclass(frozen=True)
class Progress:
    workspace: Workspace
    checker: Checker

    def answer(self, exercise: Exercise) -> AnswerFile | None:
        """Where there is both a notebook and a script: of those with work in them, the one saved last."""
        files = sorted(self.workspace.files(exercise), key=_saved_at, reverse=True)
        answers = [AnswerFile(path, exercise, read_own_file(path)) for path in files]
        return next(
            (each for each in answers if each.begun), min(answers, key=lambda a: a.path, default=None)
        )

    def latest(self) -> AnswerFile | None:
        """The work that was saved last."""
        files = {each: self.workspace.files(each) for each in self._available()}
        saved = {each: max(map(_saved_at, paths)) for each, paths in files.items() if paths}
        answers = map(self.answer, sorted(saved, key=saved.__getitem__, reverse=True))
        return next((answer for answer in answers if answer and answer.begun), None)

    def current(self) -> AnswerFile | None:
        """The work saved last, unless it passes; then the next that does not. None when all pass."""
        latest = self.latest()
        if latest and not self.passes(latest):
            return latest
        return self.after(latest.exercise if latest else None)

    def after(self, exercise: Exercise | None) -> AnswerFile | None:
        """The next exercise that does not pass, going round to any that were skipped."""
        exercises = self._available()
        split = exercises.index(exercise) + 1 if exercise in exercises else 0
        others = (each for each in exercises[split:] + exercises[:split] if each != exercise)
        return next((each for each in map(self.answer, others) if each and not self.passes(each)), None)

    def passes(self, answer: AnswerFile) -> bool:
        if not answer.begun or answer.exercise.unavailable:
            return False
        status = self.status(answer)
        return status.passed == status.automatic

    def status(self, answer: AnswerFile) -> FileStatus:
        last = recall(self._cache(answer), FileStatus)
        return last if last and last.key == answer.key else _status(answer, self.check(answer))

    def check(self, answer: AnswerFile) -> Result:
        result = self.checker.check(answer)
        # A hold or a grader fault says nothing about the file, and a copy elsewhere is not the course work.
        is_judged = all(task.score is not None for task in result.automatic)
        if is_judged and self.workspace.exercise_in(answer.path):
            keep(self._cache(answer), _status(answer, result))
        return result

    def _cache(self, answer: AnswerFile) -> Path:
        return self.workspace.state / "verdicts" / f"{answer.exercise.id}.json"

    def _available(self) -> list[Exercise]:
        return [exercise for exercise in self.workspace.course.exercises if not exercise.unavailable]


def _status(answer: AnswerFile, result: Result) -> FileStatus:
    passed = sum(task.status is TaskStatus.PASSED for task in result.automatic)
    return FileStatus(answer.key, passed, len(result.automatic))


def _saved_at(path: Path) -> int:
    return path.stat().st_mtime_ns
