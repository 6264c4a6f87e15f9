"""Finds where marks go in an LMS's own gradebook or worksheet, and writes it back."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from grader.errors import UserError
from grader.intake.worksheet import worksheet_in
from grader.tables import Table, encoding_of, plain_heading

_CANVAS_ITEM = re.compile(r"(?P<title>.*) \(\d+\)", re.DOTALL)
_HEADING_WITH_MAXIMUM = {
    # Calculated columns say "up to 100", and those that are not in points name their kind.
    "blackboard": re.compile(
        r"(?P<title>.*)\[[^\[\]]*: *(?P<maximum>\d[\d.,]*)"
        r"(?: (?!Percent|Letter|Text|Complete)[^\[\]]*)?\] *\| *\d+",
        re.IGNORECASE,
    ),
    "brightspace": re.compile(
        r"(?P<title>.*) Points Grade *<\w+ MaxPoints: *(?P<maximum>\d[\d.,]*).*", re.IGNORECASE
    ),
}
_PROTECTED = {"ex": "excused", "excused": "excused", "exempt": "excused", "n/a": "not assigned"}
_EXPECTED = {
    "canvas": 'its columns in order, and an assignment with "Points Possible"',
    "moodle": '"Grade" beside "Maximum Grade"',
    "blackboard": 'a heading such as "Homework [Total Pts: 10 Score] |123"',
    "brightspace": 'a heading such as "Homework Points Grade <Numeric MaxPoints:10>"',
}


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    maximum: float  # 0 if it takes no points
    decimal_comma: bool

    def cell(self, share: float) -> str:
        # Full marks must not be rounded past a maximum such as 7.125, or Moodle skips them.
        decimals = max(2, len(f"{self.maximum:.5f}".rstrip("0").partition(".")[2]))
        text = f"{share * self.maximum:.{decimals}f}"
        return text.replace(".", ",") if self.decimal_comma else text


def grade_columns(table: Table, lms: str) -> list[Column]:
    found = _canvas(table) if lms == "canvas" else _moodle(table) if lms == "moodle" else _headed(table, lms)
    columns = []
    for index, title, written in found:
        maximum = _ungrouped(written, lms, table.delimiter)
        value = table.number(maximum.replace(",", ".") if lms == "moodle" else maximum)
        columns.append(Column(index, title.strip(), max(value or 0, 0), "," in maximum))
    if not any(column.maximum for column in columns):
        raise UserError(f"{table.path} has no column for points. Download it again with {_EXPECTED[lms]}.")
    return columns


def protection(cell: str) -> str | None:
    """Why this cell must stay as it is."""
    return _PROTECTED.get(cell.strip().casefold())


def upload_file(table: Table, lms: str, rows: list[list[str]]) -> tuple[str, bytes]:
    """The suffix and content. A spreadsheet's own separator is undone, unless the LMS reads it too."""
    is_xls = encoding_of(table.path) == "utf-16"
    delimiter = "\t" if is_xls else ";" if (lms, table.delimiter) == ("canvas", ";") else ","
    quoting: Literal[0, 1] = csv.QUOTE_ALL if lms == "blackboard" else csv.QUOTE_MINIMAL
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([table.header, *rows])
    return ".xls" if is_xls else ".csv", text.getvalue().encode(encoding_of(table.path))


def _ungrouped(number: str, lms: str, delimiter: str) -> str:
    """A maximum without its thousands separators. What `10,000` means depends on who wrote it."""
    number = re.sub(r"[\s'’]|,(?=[\d,]+\.)|\.(?=[\d.]+,)", "", number)
    if lms == "moodle":  # it writes up to five decimals, and never groups
        return number
    # Canvas writes two decimals, and the others write no zero at the end of theirs.
    mark, last = r"\." if delimiter == ";" else ",", r"\d" if lms == "canvas" else "0"
    return re.sub(rf"(?<=\d){mark}(?=\d\d{last}\Z)", "", number)


def _canvas(table: Table) -> Iterator[tuple[int, str, str]]:
    for row in table.rows:
        if "pointspossible" in map(plain_heading, row):
            for index, heading in enumerate(table.header):
                if item := _CANVAS_ITEM.fullmatch(heading.strip()):
                    yield index, item["title"], row[index]


def _moodle(table: Table) -> Iterator[tuple[int, str, str]]:
    sheet = worksheet_in(table)
    if sheet and sheet.grade is not None and sheet.maximum is not None:
        maxima = {row[sheet.maximum].strip() for row in table.rows if sheet.participant(row)}
        if len(maxima) > 1:
            found = ", ".join(map(repr, sorted(maxima)[:3]))
            raise UserError(f"{table.path} has several maximum grades ({found}). Download it again.")
        yield sheet.grade, table.header[sheet.grade], maxima.pop()


def _headed(table: Table, lms: str) -> Iterator[tuple[int, str, str]]:
    for index, heading in enumerate(table.header):
        if item := _HEADING_WITH_MAXIMUM[lms].fullmatch(heading.strip()):
            yield index, item["title"], item["maximum"]
