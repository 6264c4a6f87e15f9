"""Reads many adjustments from a CSV file: one of the instructor's own, or an edited grades.csv."""

import difflib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from grader.errors import UserError
from grader.gradebook.adjusting import Adjuster, task_called
from grader.gradebook.amending import Amendment, amend, refuse_a_sign
from grader.gradebook.editions import DERIVED, Cells, edits_in, unescaped
from grader.gradebook.records import Assignment, Person
from grader.tables import Table, plain_heading, read_table

DECISIONS = ("score", "comment", "extension", "days_late", "submitted")
# Each key's headings. Of those that name the student, the first that the table has is used.
HEADINGS = {
    "student": ("student", "id", "username", "email", "email address", "student id", "name", "group", "team"),
    "exercise": ("exercise", "assignment"),
    "task": ("task", "question"),
    "score": ("score", "grade"),
    "override": ("override",),
    "comment": ("comment", "comments"),
    "extension": ("extension",),
    "days_late": ("days_late",),
    "submitted": ("submitted",),
    "revision": ("revision",),
}
_ABOUT_THE_STUDENT = ("first name", "last name", "full name", "section")


def read_adjustments(path: Path) -> Table:
    return read_table(path, [name for names in HEADINGS.values() for name in names])


def apply_table(adjuster: Adjuster, table: Table, exercise: str | None) -> None:
    reader = _RowReader(adjuster, table, exercise)
    if not table.rows and not reader.is_copy:
        raise UserError(f"{table.path} has headings, but no rows.")
    for line, row in zip(table.lines, table.rows, strict=True):
        try:
            reader.apply(row, line)
        except UserError as error:
            problem = str(error).removeprefix(f"{table.path}: ")
            raise UserError(f"{table.path}, line {line}: {problem} Nothing was changed.") from error


class _RowReader:
    def __init__(self, adjuster: Adjuster, table: Table, exercise: str | None) -> None:
        self.adjuster, self.table, self.exercise = adjuster, table, exercise
        self.is_copy = table.column("auto_score", "revision") is not None  # of grades.csv
        self.columns = _columns(table, adjuster, self.is_copy)
        names = () if self.is_copy else map(table.column, ("name", "full name", "email", "username"))
        self.other_names = [at for at in names if at is not None and at != self.columns["student"]]
        self.senders = cache(adjuster.book.storage.senders)
        self.given: dict[tuple[str, ...], tuple[int, str]] = {}  # the line and the value of each decision

    def apply(self, row: list[str], line: int) -> None:
        cells = self._typed(row)
        decided = [key for key in cells if key in DECISIONS or key.startswith("/")]
        if not decided:
            return
        assignment = self.adjuster.assignment(cells.get("exercise", self.exercise))
        if self.exercise and not self.is_copy and assignment is not self.adjuster.assignment(self.exercise):
            raise UserError(f"This row is for {assignment.id}, but --exercise says {self.exercise}.")
        for person in self._people(row, cells.get("student", ""), assignment.id):
            for key in decided:
                subject = person.student.key, assignment.id, cells.get("task", ""), key
                earlier, value = self.given.setdefault(subject, (line, cells[key]))
                if value != cells[key]:
                    raise UserError(f"Line {earlier} gives this student another {key.lstrip('/')}.")
            for amendment in _amendments(self.table, assignment, cells):
                amend(self.adjuster, person, assignment, amendment)

    def _typed(self, row: list[str]) -> Cells:
        cells = {key: text for key, at in self.columns.items() if (text := unescaped(row[at]))}
        if not self.is_copy and "override" in cells:
            cells["score"] = cells.pop("override")
        elif self.is_copy or ("override" in self.columns and "score" in cells):  # it may have lost columns
            return edits_in(cells, self.table, self.adjuster, self.exercise)
        return cells

    def _people(self, row: list[str], student: str, exercise: str) -> list[Person]:
        """A sheet that was sorted by one column alone pairs each name with somebody else's id."""
        directory = self.adjuster.directory
        people = directory.find_all(student, exercise)
        for at in self.other_names:
            if others := directory.others_called(row[at], people) & self.senders(exercise):
                raise UserError(f"It names two students: {student} and {min(others)}.")
        return people


def _columns(table: Table, adjuster: Adjuster, is_copy: bool) -> dict[str, int]:
    """A task's column has its heading for a key, after a slash. No filled column is passed over."""
    columns = {key: at for key, names in HEADINGS.items() if (at := table.column(*names)) is not None}
    harmless = {*map(plain_heading, (*HEADINGS["student"], *_ABOUT_THE_STUDENT, *DERIVED))}
    for at, cell in enumerate(table.header):
        heading = unescaped(cell)
        if at in columns.values() or plain_heading(heading) in harmless or heading.startswith("#"):
            continue
        if any(_task_in(heading, one) for one in adjuster.assignments.values()):
            if columns.setdefault(f"/{heading}", at) != at:
                raise UserError(f"{table.path} has more than one column called {heading!r}. Keep one.")
        elif any(row[at].strip() for row in table.rows) and not (is_copy and "/" in heading):
            close = difflib.get_close_matches(heading.casefold(), DECISIONS, 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(DECISIONS)}."
            raise UserError(
                f"{table.path}: the column {heading or at + 1!r} would be ignored. {advice} "
                "To keep a column of your own, start its heading with #. Nothing was changed."
            )
    if "student" not in columns or not any(key in (*DECISIONS, "override") or "/" in key for key in columns):
        raise UserError(f"{table.path} needs a column `student`, and one of: {', '.join(DECISIONS)}.")
    return columns


def _task_in(heading: str, assignment: Assignment) -> str | None:
    return task_called(heading.removeprefix(f"{assignment.id}/"), assignment)


def _amendments(table: Table, assignment: Assignment, cells: Cells) -> Iterator[Amendment]:
    for key in (key for key in cells if key.startswith("/")):
        yield Amendment(task=_task_in(key[1:], assignment) or key[1:], score=_score(table, cells[key]))
    yield Amendment(
        task=cells.get("task"),
        score=_score(table, cells["score"]) if "score" in cells else None,
        comment=cells.get("comment"),
        extension=cells.get("extension"),
        days_late=_days(table, cells["days_late"]) if "days_late" in cells else None,
        submitted=cells.get("submitted"),
    )


def _days(table: Table, text: str) -> int:
    days = table.number(text)
    if days is None or not (0 <= days <= 10_000 and days == int(days)):
        raise UserError(f"{text!r} is not a whole number of days.")
    return int(days)


def _score(table: Table, text: str) -> float:
    if (value := table.number(text)) is None:
        raise UserError(f"{text!r} is not a number.")
    refuse_a_sign(text)
    return value
