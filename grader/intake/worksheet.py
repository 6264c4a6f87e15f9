"""Reads a Moodle grading worksheet. Moodle translates its headings, but keeps the order of its columns."""

import re
from dataclasses import dataclass
from datetime import datetime

from grader.errors import UserError
from grader.intake.languages import read_minutes, read_time
from grader.tables import Table

_PARTICIPANT = re.compile(r"\s*\D+?(\d+)\s*")
GROUP_HEADINGS = (
    *("group", "groupe", "gruppe", "grupo", "gruppo", "groep", "grup", "grupp", "grupa", "skupina"),
    *("ryhmä", "csoport", "группа", "група", "グループ", "群组", "小组", "群組"),
)
_STATUS_HEADINGS = (
    *("status", "statut", "estado", "stato", "estat", "stav", "tila", "durum", "állapot", "статус"),
    *("ステータス", "状态", "狀態"),
)

_DASH = re.compile(r"\s[-–—]\s")
_BRACKET = re.compile(r"[(（]")
_NO = ("no", "non", "nein", "nee", "nej", "nei", "não", "nie", "ne", "нет", "いいえ", "否")


@dataclass(frozen=True)
class Delivery:
    """What Moodle says about one person's hand-in."""

    time: datetime | None
    draft: bool
    late: bool
    minutes_late: int | None


@dataclass(frozen=True)
class Worksheet:
    """Where each thing is. A blind worksheet has no names, and only a team assignment has groups."""

    table: Table
    identifier: int
    name: int | None
    status: int | None
    group: int | None
    grade: int | None
    maximum: int | None
    time: int | None

    def participant(self, row: list[str]) -> str | None:
        found = _PARTICIPANT.fullmatch(row[self.identifier])
        return found[1] if found else None

    def has_work(self, row: list[str]) -> bool:
        return self.time is not None and _is_dated(row[self.time])

    def is_draft(self, row: list[str]) -> bool:
        """Translations of "Draft (not submitted)" keep the brackets, and no other state has any."""
        state = self._status(row)[0]
        return bool(_BRACKET.search(state)) or state.casefold().startswith("draft")

    def delay(self, row: list[str]) -> str | None:
        """The words that say how late the work is. Where there is no work, they say how overdue it is."""
        if self.time is not None and not self.has_work(row):
            return None
        # The other remark with digits is an extension, which holds a date.
        remarks = (text for text in self._status(row)[1:] if not re.search(r"\d{4}|\d:\d", text))
        return next((text for text in remarks if re.search(r"\d", text)), None)

    def is_locked(self, row: list[str]) -> bool:
        changeable = self.table.column("Grade can be changed") or (self.time and self.time - 1)
        return changeable is not None and row[changeable].strip().casefold() in _NO

    def delivery(self, index: int) -> Delivery:
        row = self.table.rows[index]
        written = row[self.time] if self.time is not None else ""
        time = read_time(written)
        if time is None and _is_dated(written):
            where = f"{self.table.path}, line {self.table.lines[index]}"
            advice = "Give the worksheet as Moodle wrote it, or write the time as 2026-03-01 23:59."
            raise UserError(f"{where}: {written!r} is not a time with one meaning. {advice}")
        if delay := self.delay(row):
            return Delivery(time, self.is_draft(row), True, read_minutes(delay))
        return Delivery(time, self.is_draft(row), False, 0 if time and self.status is not None else None)

    def _status(self, row: list[str]) -> list[str]:
        return [""] if self.status is None else _DASH.split(row[self.status].strip())


def worksheet_in(table: Table) -> Worksheet | None:
    headed = table.column("Identifier")
    identifier = headed or 0
    # Somebody may have added a row of totals or notes.
    rows = [row for row in table.rows if _PARTICIPANT.fullmatch(row[identifier])]
    labels = {row[identifier].strip().rstrip("0123456789 ").casefold() for row in rows}
    if len(labels) != 1 or 2 * len(rows) < len(table.rows):
        return None
    columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=True)]
    grade, maximum = table.column("Grade"), table.column("Maximum Grade")
    if grade is None or (headed is None and maximum is None):
        grade, maximum = _grade_and_maximum(columns)
    if headed is None and (grade is None or len(columns) < 6):
        return None
    name, status, group = (
        table.column("Full name"),
        table.column(*_STATUS_HEADINGS),
        table.column(*GROUP_HEADINGS),
    )
    if headed is None and grade is not None:  # it is translated
        status = status or _status_among(columns[:grade])
        # Between the status and the grade come any dates, and then the group.
        after = range((status or grade) + 1, grade)
        group = group or next((index for index in after if not _is_times(columns[index])), None)
        name = name or (None if status == 1 else 1)
    return Worksheet(table, identifier, name, status, group, grade, maximum, _time(table, columns, maximum))


def _time(table: Table, columns: list[list[str]], maximum: int | None) -> int | None:
    headed = table.column("Last modified (submission)")
    if headed is not None or maximum is None or table.column("Last modified (grade)") is not None:
        return headed
    dated = [index for index in range(maximum + 1, len(columns)) if _is_times(columns[index])]
    return dated[0] if len(dated) > 1 else None  # the last is the time of grading


def _grade_and_maximum(columns: list[list[str]]) -> tuple[int, int] | tuple[None, None]:
    """The grade comes just before a column that repeats one number."""
    numeric = [all(re.fullmatch(r"[\d.,\s]*", cell) for cell in column) for column in columns]
    for index in reversed(range(2, len(columns))):
        if numeric[index - 1] and numeric[index] and columns[index][0] and len(set(columns[index])) == 1:
            return index - 1, index
    return None, None


def _status_among(columns: list[list[str]]) -> int | None:
    """Every cell starts with one of four states, and some go on after a dash."""
    states = [{_DASH.split(cell)[0] for cell in column} for column in columns]
    fitting = [
        index
        for index, found in enumerate(states)
        if len(found) < 5 and all(re.fullmatch(r"[^\d@]+", text) for text in found)
    ]

    def unlikeliness(index: int) -> tuple[bool, ...]:
        """In a small class the names fit too. They come second, and never repeat."""
        cells, is_varied = columns[index], len(states[index]) == len(columns[index])
        has_dash = any(map(_DASH.search, cells))
        has_draft = len({bool(_BRACKET.search(cell)) for cell in cells}) > 1
        return not has_dash, not has_draft, is_varied and index == 1, is_varied

    return min(fitting, key=unlikeliness, default=1 if len(columns) == 2 else None)


def _is_times(column: list[str]) -> bool:
    return all(cell in ("-", "") or _is_dated(cell) for cell in column) and any(column)


def _is_dated(cell: str) -> bool:
    return len(re.findall(r"\d+", cell)) >= 3
