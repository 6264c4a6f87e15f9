"""Records the instructor's decisions: overrides, comments, extensions and the late policy."""

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.book import Gradebook
from grader.gradebook.deadlines import parse_time
from grader.gradebook.marking import digests
from grader.gradebook.people import Directory
from grader.gradebook.records import Adjustment, Assignment
from grader.text import points


class Change(Struct, frozen=True):
    """To one student's adjustment. None leaves a part as it is."""

    student: str
    exercise: str | None = None
    score: float | None = None
    comment: str | None = None
    extension: str | None = None
    days_late: int | None = None
    clear: bool = False


def choose_assignment(book: Gradebook, exercise: str | None) -> Assignment:
    assignments = book.assignments()
    if exercise in assignments:
        return assignments[exercise]
    if exercise is None and len(assignments) == 1:
        return next(iter(assignments.values()))
    problem = f"There is no exercise {exercise!r} here" if exercise else "Name an exercise with --exercise"
    raise UserError(f"{problem}. This gradebook has: {', '.join(assignments) or 'none yet'}.")


def set_policy(
    book: Gradebook, exercise: str | None, due: str | None, percent_per_day: float | None, grace: int | None
) -> None:
    assignment = choose_assignment(book, exercise)
    if due is not None:
        assignment = replace(assignment, due=None if due.lower() == "none" else parse_time(due, book.zone()))
    if percent_per_day is not None:
        if not 0 <= percent_per_day <= 100:
            raise UserError("--late-penalty is a percentage, from 0 to 100.")
        assignment = replace(assignment, percent_per_day=percent_per_day)
    if grace is not None:
        assignment = replace(assignment, grace_minutes=grace)
    book.save_assignment(assignment)


def apply_change(book: Gradebook, directory: Directory, change: Change) -> None:
    student, assignment = directory.find(change.student), choose_assignment(book, change.exercise)
    adjustment = Adjustment() if change.clear else book.adjustments(student).get(assignment.id, Adjustment())
    # Only a new decision on the score vouches for an override, so a comment alone leaves its flag up.
    if change.score is not None or (change.comment and adjustment.score is None):
        marks = [mark for mark in book.marks(student) if mark.exercise == assignment.id]
        adjustment = replace(adjustment, seen=digests(marks[0].attempts) if marks else ())
    if change.score is not None:
        most = assignment.blank.max_score
        if not 0 <= change.score <= most:
            raise UserError(f"The score {change.score:g} is not between 0 and {points(most)}.")
        adjustment = replace(adjustment, score=change.score)
    if change.comment is not None:
        adjustment = replace(adjustment, comment=change.comment.encode(errors="replace").decode())
    if change.extension is not None:
        adjustment = replace(adjustment, extension=parse_time(change.extension, book.zone()))
    if change.days_late is not None:
        adjustment = replace(adjustment, days_late=change.days_late)
    book.save_adjustment(student, assignment.id, adjustment)
