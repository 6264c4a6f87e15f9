"""Tells what a person typed into a copy of grades.csv from what the row said when it was written.

Each row's `revision` names the cells as they were written, so an old copy undoes nothing.
"""

from msgspec import json

from grader.errors import UserError
from grader.gradebook.adjusting import Adjuster
from grader.gradebook.records import Assignment, Mark, digest_of
from grader.tables import Table, safe_cell
from grader.text import points

Cells = dict[str, str]  # a row's filled cells. A task's key is its heading after a slash
DERIVED = (
    *("max_score", "status", "auto_score", "late_penalty", "marked_late", "attempts", "file"),
    *("mistakes", "attention", "report", "group"),
)
_TEXT = ("comment", "submitted", "extension")


def editable_cells(mark: Mark | None) -> Cells:
    if mark is None:
        return {}
    numbers = {"score": mark.score, "override": mark.override, "days_late": mark.days_late}
    numbers |= {f"/{mark.exercise}/{task.name}": task.score for task in mark.result.tasks}
    texts = {"comment": _tidy(mark.comment), "submitted": mark.handed_in}
    cells = {key: points(number) for key, number in numbers.items() if number is not None}
    return cells | {key: text for key, text in texts.items() if text}


def revision_of(cells: Cells) -> tuple[str, bytes]:
    """Its name starts with a letter, so that a spreadsheet never takes it for a number."""
    record = json.encode(cells)
    return f"r{digest_of([record])[:12]}", record


def unescaped(cell: str) -> str:
    """Undoes `safe_cell`."""
    return (cell[1:] if safe_cell(cell[1:]) == cell else cell).strip()


def edits_in(cells: Cells, table: Table, adjuster: Adjuster, exercise: str | None) -> Cells:
    """The row as an instructor's own file would have it, with only what was typed."""
    subject = {key: cells[key] for key in ("student", "exercise", "task") if key in cells}
    values = {key: _value(key, cells[key], table) for key in cells.keys() - {*subject, "revision"}}
    record = adjuster.book.storage.revision(cells.get("revision", ""))
    written: Cells | None = json.decode(record) if record else None
    if not values or (written is not None and values.items() <= written.items()):
        return {}
    assignment = adjuster.assignment(cells.get("exercise", exercise))
    person = adjuster.directory.find(cells.get("student", ""))
    mark = adjuster.mark(person, assignment.id)
    now = editable_cells(mark)
    typed = {
        key: text for key, text in values.items() if text not in (now.get(key), (written or {}).get(key))
    }
    if written is None:
        typed = _typed_without_a_revision(typed, mark, assignment, adjuster)
    if "score" in typed and typed.keys() <= {"score", "comment"}:
        raise UserError("Put a new score in the column `override`, and leave `score` as it is in grades.csv.")
    typed.pop("score", None)
    for key in typed:
        if written is not None and written.get(key) != now.get(key):
            raise UserError(
                f"The {key.lstrip('/')} has become {now.get(key, 'blank')!r} since this copy was made. "
                "Make your change in a new copy of grades.csv."
            )
    return subject | {"score" if key == "override" else key: cells[key] for key in typed}


def _typed_without_a_revision(
    typed: Cells, mark: Mark | None, assignment: Assignment, adjuster: Adjuster
) -> Cells:
    """Such a row may be of any age, so only cells that no grading fills in are taken."""
    earlier = set()
    for one in adjuster.book.storage.decisions_about(mark.student.key, undone_too=True) if mark else ():
        if one.exercise == assignment.id and one.field in ("override", "comment") and one.value != b"null":
            value = json.decode(one.value)
            earlier.add((one.field, points(value["points"]) if "points" in value else _tidy(value["text"])))
    for key, text in earlier & typed.items():
        raise UserError(f"The {key} {text!r} has been replaced since. Use a new copy of grades.csv.")
    by_hand = {f"/{assignment.id}/{task.name}" for task in mark.tested.tasks if task.written} if mark else ()
    taken = ("score", "override", "comment", "extension", *by_hand)
    is_timed = mark is not None and mark.submitted is not None
    return {key: text for key, text in typed.items() if key in taken or (key == "submitted" and not is_timed)}


def _value(key: str, text: str, table: Table) -> str:
    """The same for a cell however a spreadsheet saves it."""
    number = None if key in _TEXT or text.startswith("+") else table.number(text)
    return _tidy(text) if number is None else points(number)


def _tidy(text: str) -> str:
    return " ".join(text.split())
