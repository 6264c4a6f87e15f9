"""Reads CSV files as spreadsheets save them, and keeps text written to one from becoming a formula."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

from grader.errors import UserError

MAX_TABLE_BYTES = 50 * 2**20
_NUMBER = re.compile(r"[+-]?(\d{1,15}([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Table:
    """Cells are as they were typed. No row is empty, or shorter than the header."""

    path: Path
    header: list[str]
    rows: list[list[str]]
    lines: list[int]  # of the file, on which each row starts
    delimiter: str

    @cached_property
    def _plain_header(self) -> list[str]:
        return [plain_heading(heading) for heading in self.header]

    def column(self, *names: str) -> int | None:
        """The first of these headings that the table has, whatever its case, spaces and punctuation."""
        headings = self._plain_header
        for name in names:
            if headings.count(plain_heading(name)) > 1:
                raise UserError(f"{self.path} has more than one column called {name!r}. Keep one.")
            if plain_heading(name) in headings:
                return headings.index(plain_heading(name))
        return None

    def number(self, text: str) -> float | None:
        """Reads a number with a decimal point or comma. None if the text is no number."""
        tidy = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(tidy):
            return None
        if _THOUSANDS_OR_DECIMALS.fullmatch(tidy):
            readings = f"{tidy.replace(',', '')} or {tidy.replace(',', '.')}"
            raise UserError(f"{self.path}: {text!r} could be {readings}. Write one of those.")
        return float(tidy.replace(",", "."))


def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading)).casefold()


def encoding_of(path: Path) -> str:
    """What Blackboard calls .xls is tab-separated UTF-16."""
    return "utf-16" if path.suffix.lower() == ".xls" else "utf-8-sig"


def read_table(path: Path, headings: Iterable[str] = ()) -> Table:
    """`headings` are those that the caller knows. They tell the header from a title above it."""
    text = _text(path)
    try:
        delimiter = max(",;\t|", key=lambda candidate: _regularity(text, candidate))
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        rows, lines, line = [], [], 1
        for row in reader:
            if _filled(row) and not (line == 1 and row[0].startswith("sep=")):
                rows.append(row)
                lines.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path} is not valid CSV ({error}). Look for a stray quotation mark.") from error
    if not rows:
        raise UserError(f"{path} is empty.")
    start = _header_index(rows[:50], set(map(plain_heading, headings)))
    header = rows[start]
    # Lists that were pasted one below another repeat their header.
    kept = [index for index in range(start + 1, len(rows)) if rows[index] != header]
    rows, lines = [rows[index] for index in kept], [lines[index] for index in kept]
    for row, line in zip(rows, lines, strict=True):
        if _filled(row[len(header) :]):
            problem = f"has more cells than the header. Put quotation marks round text with {delimiter!r}"
            raise UserError(f"{path}, line {line} {problem}.")
        row[:] = (row + [""] * len(header))[: len(header)]
    return Table(path, header, rows, lines, delimiter)


def safe_cell(text: str) -> str:
    """Text that a spreadsheet shows and does not calculate."""
    return (
        f"'{text}"
        if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
        else text
    )


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TABLE_BYTES + 1)
        if len(content) > MAX_TABLE_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_TABLE_BYTES // 2**20} MB for a table.")
        text = content.decode(encoding_of(path))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from error
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(f'{path} is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".')
    return text


def _header_index(rows: list[list[str]], known: set[str]) -> int:
    widest = max(map(_filled, rows))
    wide = [index for index, row in enumerate(rows) if _filled(row) > widest / 2][:10]
    hits = {index: len(known.intersection(map(plain_heading, rows[index]))) for index in wide}
    if any(hits.values()):
        return max(wide, key=lambda index: (hits[index], _filled(rows[index])))
    # A title is narrower than the row of words below it. A row of data that spills over has numbers.
    for index, below in pairwise(wide):
        row = rows[below]
        if _filled(rows[index]) >= _filled(row) or any(_NUMBER.fullmatch(cell.strip()) for cell in row):
            return index
    return wide[-1]


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _regularity(text: str, delimiter: str) -> tuple[int, int, int]:
    """How well a delimiter splits the first rows. `csv.Sniffer` is misled by titles and decimal commas."""
    rows = islice(csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter), 50)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return widths.total(), count, width
