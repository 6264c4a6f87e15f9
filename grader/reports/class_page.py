"""The instructor's pages: the class as a whole, and each student's code."""

from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import Markup
from msgspec import Struct

from grader.gradebook.records import Upload
from grader.reports.attention import needs_a_human
from grader.reports.listings import listing_lines
from grader.reports.overview import UNNAMED, Overview, Row
from grader.reports.student import asset
from grader.source.reading import MAX_CODE_CHARACTERS, Cell, Ungradable, read_submission
from grader.templating import environment, render

_ROWS = Markup("<!-- rows -->")


class ReadableAttempt(Struct, frozen=True):
    """The readable part of one attempt."""

    exercise: str
    origin: str
    blocks: tuple[tuple[str, str], ...]  # heading and source
    problem: str = ""


def class_page(overview: Overview, rows: Iterable[bytes]) -> bytes:
    """`rows` come from `table_row`. They are most of the page, so they are never decoded."""
    mistakes = sorted({name for part in overview.exercises.values() for name in part.groups})
    page = render(
        "class.html",
        overview=overview,
        attention=needs_a_human(overview),
        mistakes=mistakes,
        unnamed=UNNAMED,
        listing_lines=listing_lines,
        rows=_ROWS,
    )
    before, after = page.encode(errors="replace").split(_ROWS.encode())
    return b"".join([before, *rows, after])


def table_row(row: Row) -> bytes:
    macros: Any = environment().get_template("class_row.html").module
    return str(macros.table_row(row)).encode(errors="replace")


def code_of(exercise: str, origin: str, upload: Upload, problem: str = "") -> ReadableAttempt:
    try:
        cells: Sequence[Cell] = read_submission(upload.filename, upload.content).cells
    except Ungradable as error:
        cells, problem = (), problem or error.message
    blocks = [(f"Cell {cell.number}" if cell.number else upload.filename, cell.source) for cell in cells]
    for name, content in upload.helpers.items():
        if name.endswith(".py"):
            blocks.append((name, content[:MAX_CODE_CHARACTERS].decode("utf-8-sig", errors="replace")))
    return ReadableAttempt(exercise, origin, tuple(blocks), problem)


def student_code_page(name: str, attempts: Sequence[ReadableAttempt]) -> str:
    return render("class_code.html", name=name, attempts=attempts, style=asset("style.css"))
