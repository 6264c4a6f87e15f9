"""The results of work that has no score yet, for either kind of exercise."""

from msgspec.structs import replace

from grader.course import Exercise
from grader.grading.obstacles import Obstacle
from grader.results import Private, Result, SubmissionStatus, TaskResult, TaskStatus
from grader.source.program import Program

HELD = "Part of this cannot be run here, so it has no score yet. That is not a zero."
FAULT = "The grader could not judge this. That is not your mistake and not a zero: tell your instructor."
BY_A_PERSON = "Part of this is marked by hand, so it has no total yet."


def faulty(exercise: Exercise, reason: str, public_message: str = FAULT) -> Result:
    """The reason may quote a hidden test, so only the instructor sees it."""
    result = exercise.ungraded(SubmissionStatus.GRADER_FAULT, public_message)
    return replace(result, tasks=tuple(replace(task, private=Private(fault=reason)) for task in result.tasks))


def faulted(task: str, points: float, reason: str) -> TaskResult:
    return TaskResult(task, TaskStatus.GRADER_FAULT, None, points, FAULT, private=Private(fault=reason))


def held(task: str, points: float, obstacle: Obstacle, program: Program) -> TaskResult:
    message, private = obstacle.for_student(task, program), Private(hold=obstacle.hold)
    return TaskResult(task, TaskStatus.NEEDS_REVIEW, None, points, message, private=private)


def unscored_status(tasks: tuple[TaskResult, ...]) -> tuple[SubmissionStatus, str] | None:
    """With what the student is told. None if every task has a score."""
    statuses = {task.status for task in tasks}
    if TaskStatus.GRADER_FAULT in statuses:
        return SubmissionStatus.GRADER_FAULT, FAULT
    if TaskStatus.NEEDS_REVIEW in statuses:
        return SubmissionStatus.NEEDS_REVIEW, HELD
    if any(task.score is None for task in tasks):
        return SubmissionStatus.AWAITING_MARKING, BY_A_PERSON
    return None
