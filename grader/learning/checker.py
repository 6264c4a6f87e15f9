"""Checks the learner's own work, with one judge that starts when it is first needed."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from grader.course import Course, Exercise
from grader.course.graded_with import version_notice
from grader.course.notebooks.exercise import NotebookExercise
from grader.errors import UserError
from grader.learning.answers import AnswerFile
from grader.results import Note, Result, TaskResult, TaskStatus
from grader.source.outline import Outline
from grader.source.reading import Ungradable

if TYPE_CHECKING:
    from grader.grading.grader import Grader


def with_notes(result: Result, *texts: str | None) -> Result:
    return replace(result, notes=(*(Note(text) for text in texts if text), *result.notes))


def _without_empty_passes(result: Result, exercise: Exercise) -> Result:
    """A handout cannot say whether a task passes if it has none of its tests."""
    if exercise.has_solutions or not isinstance(exercise, NotebookExercise):
        return result
    hidden = {
        question.name
        for question in exercise.assignment.questions
        if question.tests and not any(Outline.of(test.visible).code for test in question.tests)
    }
    tasks = (
        TaskResult(task.name, TaskStatus.UNCHECKED, None, task.max_score) if task.name in hidden else task
        for task in result.tasks
    )
    return replace(result, tasks=tuple(tasks))


class Checker:
    def __init__(self, course: Course) -> None:
        self.course = course

    @cached_property
    def judge(self) -> "Grader":
        from grader.grading.grader import Grader
        from grader.sandbox.host.confinement import confinement_for_own_work

        return Grader(confinement_for_own_work(self.course))

    def check(self, answer: AnswerFile) -> Result:
        exercise, content = answer.exercise, answer.content
        if exercise.unavailable:
            raise UserError(exercise.unavailable)
        if isinstance(content, Ungradable):
            return exercise.ungraded(content.status, content.message)
        return self.for_learner(self.judge.grade(exercise, content), exercise)

    def for_learner(self, result: Result, exercise: Exercise) -> Result:
        """Says what a handout's check cannot tell about the grade."""
        return with_notes(_without_empty_passes(result, exercise), version_notice(self.course, exercise))

    def close(self) -> None:
        if judge := vars(self).pop("judge", None):
            judge.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
