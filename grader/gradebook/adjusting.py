"""Records the instructor's decisions: overrides, comments, extensions and the late policy."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.book import Gradebook
from grader.gradebook.deadlines import parse_time
from grader.gradebook.marking import digests
from grader.gradebook.people import Directory
from grader.gradebook.records import Adjustment, Assignment
from grader.tables import Table, read_table, safe_cell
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


def apply_change(book: Gradebook, directory: Directory, change: Change) -> tuple[str, str]:
    """Returns the student and the exercise that it was applied to."""
    student, assignment = directory.find(change.student), choose_assignment(book, change.exercise)
    adjustment = Adjustment() if change.clear else book.adjustments(student).get(assignment.id, Adjustment())
    # Only a new decision on the score vouches for an override, so a comment alone leaves its flag up.
    if change.score is not None or (change.comment and adjustment.score is None):
        marks = [mark for mark in book.marks(student) if mark.exercise == assignment.id]
        adjustment = replace(adjustment, seen=digests(marks[0].attempts) if marks else ())
    if change.score is not None:
        if not 0 <= change.score <= (most := assignment.blank.max_score):
            raise UserError(f"The score {change.score:g} is not between 0 and {points(most)}.")
        adjustment = replace(adjustment, score=change.score)
    if change.comment is not None:
        adjustment = replace(adjustment, comment=change.comment.encode(errors="replace").decode())
    if change.extension is not None:
        adjustment = replace(adjustment, extension=parse_time(change.extension, book.zone()))
    if change.days_late is not None:
        adjustment = replace(adjustment, days_late=change.days_late)
    book.save_adjustment(student, assignment.id, adjustment)
    return student.key, assignment.id


def apply_table(book: Gradebook, directory: Directory, path: Path, exercise: str | None) -> None:
    table = read_table(path)
    columns = {field: table.column(*headings) for field, headings in _HEADINGS.items()}
    if table.column("auto_score") is not None:
        # An edited grades.csv. Its `score` is what the grader derived, and must not become an override.
        columns |= {"score": table.column("override"), "days_late": None}
    if columns["student"] is None or all(columns[field] is None for field in _DECISIONS):
        raise UserError(f"{path} needs a column `student`, and one of: {', '.join(_DECISIONS)}.")
    lines: dict[tuple[str, str, str], tuple[int, str]] = {}
    for index, row in enumerate(table.rows):
        cells = {field: row[at].strip() for field, at in columns.items() if at is not None}
        decisions = [field for field in _DECISIONS if cells.get(field)]
        if not decisions:
            continue
        line = table.line_of(index)
        try:
            target = apply_change(book, directory, _read_change(table, cells, exercise))
            for field in decisions:
                earlier, value = lines.setdefault((*target, field), (line, cells[field]))
                if value != cells[field]:
                    raise UserError(f"line {earlier} gives this student another {field}.")
        except UserError as error:
            raise UserError(f"{path}, line {line}: {error} Nothing was changed.") from error


_DECISIONS = ("score", "comment", "extension", "days_late")
_HEADINGS = {
    "student": ("student", "id", "name"),
    "exercise": ("exercise",),
    "score": ("override", "score", "grade"),
    "comment": ("comment", "comments"),
    "extension": ("extension",),
    "days_late": ("days_late",),
}


def _read_change(table: Table, cells: dict[str, str], exercise: str | None) -> Change:
    def number(field: str) -> float | None:
        try:
            return table.number(cells[field]) if cells.get(field) else None
        except UserError as error:
            raise UserError(str(error).removeprefix(f"{table.path}: ")) from error

    days = number("days_late")
    if days is not None and not (0 <= days <= 10_000 and days == int(days)):
        raise UserError(f"days_late {cells['days_late']!r} is not a whole number of days.")
    return Change(
        student=cells.get("student", ""),
        exercise=cells.get("exercise") or exercise,
        score=number("score"),
        comment=_unescaped(cells.get("comment", "")) or None,
        extension=cells.get("extension") or None,
        days_late=None if days is None else int(days),
    )


def _unescaped(cell: str) -> str:
    return cell[1:] if cell and safe_cell(cell[1:]) == cell else cell
