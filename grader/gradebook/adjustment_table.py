"""Reads many adjustments from a CSV file: one of the instructor's own, or an edited grades.csv."""

from pathlib import Path

from grader.errors import UserError
from grader.gradebook.adjusting import Change, apply_change, choose_assignment
from grader.gradebook.book import Gradebook
from grader.gradebook.people import Directory
from grader.gradebook.records import Adjustment
from grader.tables import Table, read_table, safe_cell
from grader.text import points

DECISIONS = ("score", "comment", "extension", "days_late")
HEADINGS = {
    "student": ("student", "id", "name"),
    "exercise": ("exercise",),
    "score": ("override", "score", "grade"),
    "comment": ("comment", "comments"),
    "extension": ("extension",),
    "days_late": ("days_late",),
}
# In grades.csv, `score` and `days_late` are derived, and must not harden into overrides.
GRADES_HEADINGS = {
    **HEADINGS,
    "score": ("override",),
    "days_late": (),
    "final": ("score",),
    "auto": ("auto_score",),
    "penalty": ("late_penalty",),
}
Cells = dict[str, str]  # a row's filled cells, by their key in the headings


def apply_table(book: Gradebook, path: Path, exercise: str | None) -> None:
    table, directory = read_table(path), Directory(book)
    is_grades = table.column("auto_score") is not None
    columns = {
        key: table.column(*names) for key, names in (GRADES_HEADINGS if is_grades else HEADINGS).items()
    }
    if columns["student"] is None or all(columns[key] is None for key in DECISIONS):
        raise UserError(f"{path} needs a column `student`, and one of: {', '.join(DECISIONS)}.")
    if not table.rows:
        raise UserError(f"{path} has headings, but no rows.")
    given: dict[tuple[str, str, str], tuple[int, str]] = {}
    for index, row in enumerate(table.rows):
        cells = {key: text for key, at in columns.items() if at is not None and (text := _text(row[at]))}
        line = table.line_of(index)
        try:
            if not any(key in cells for key in (*DECISIONS, "final")):
                continue
            student = directory.find(cells.get("student", ""))
            assignment = choose_assignment(book, cells.get("exercise", exercise)).id
            if is_grades:
                _keep_edits(table, cells, book.adjustments(student).get(assignment, Adjustment()))
            for key in filter(cells.get, DECISIONS):
                earlier, value = given.setdefault((student.key, assignment, key), (line, cells[key]))
                if value != cells[key]:
                    raise UserError(f"Line {earlier} gives this student another {key}.")
            apply_change(book, directory, _change(table, cells, student.key, assignment))
        except UserError as error:
            problem = str(error).removeprefix(f"{path}: ")
            raise UserError(f"{path}, line {line}: {problem} Nothing was changed.") from error


def _keep_edits(table: Table, cells: Cells, saved: Adjustment) -> None:
    """What grades.csv already said is no new decision, so it must not clear an override's flag."""
    override, final, auto, penalty = (
        _number(table, cells, key) for key in ("score", "final", "auto", "penalty")
    )
    if override is not None and points(override) == points(saved.score):
        del cells["score"]
    if cells.get("comment") == saved.comment.strip():
        del cells["comment"]
    if final is not None and "score" not in cells:
        derived = override if override is not None else None if auto is None else auto - (penalty or 0)
        if derived is None or abs(final - derived) > 0.011:  # each cell is rounded to 0.01
            raise UserError("Put a new score in the column `override`. Leave `score` as it was.")


def _change(table: Table, cells: Cells, student: str, exercise: str) -> Change:
    days = _number(table, cells, "days_late")
    if days is not None and not (0 <= days <= 10_000 and days == int(days)):
        raise UserError(f"{cells['days_late']!r} is not a whole number of days.")
    score, whole_days = _number(table, cells, "score"), None if days is None else int(days)
    return Change(student, exercise, score, cells.get("comment"), cells.get("extension"), whole_days)


def _number(table: Table, cells: Cells, key: str) -> float | None:
    if key not in cells:
        return None
    if (value := table.number(cells[key])) is None:
        raise UserError(f"{cells[key]!r} is not a number.")
    return value


def _text(cell: str) -> str:
    """Undoes `safe_cell`."""
    return (cell[1:] if safe_cell(cell[1:]) == cell else cell).strip()
