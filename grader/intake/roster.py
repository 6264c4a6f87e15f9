"""Reads who is in the class, from a list of one's own or an LMS's file."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from grader.errors import UserError
from grader.intake.matching import match
from grader.intake.records import Student
from grader.intake.worksheet import GROUP_HEADINGS, Worksheet, worksheet_in
from grader.tables import Table, plain_heading, read_table

_ID_HEADINGS = {
    "username": ("username", "SIS login ID", "login", "login ID", "NetID"),
    "email": ("email", "email address"),
    "sid": ("SIS user ID", "OrgDefinedId", "student ID", "SID", "ID number", "student number"),
    "id": ("ID", "user ID"),
    "canvas": ("canvas user ID", "canvas ID"),
}
_FIRST_NAME = ("first name", "given name")
_LAST_NAME = ("last name", "surname", "family name")
_NAME = ("name", "full name", "student", "student name")
_GROUP = ("group name", "team name", "team", "groups", *GROUP_HEADINGS, "group ID", "group number")
_SUMMARIES = ("total", "totals", "sum", "average", "mean", "count")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
# What people type for "none", and a long number whose digits a spreadsheet has rounded away.
_NOTHING = re.compile(r"\W*|#?n/a|none|null|\d[.,]\d+e\+\d+", re.IGNORECASE)


def read_class_table(path: Path) -> Table:
    return read_table(path, chain(*_ID_HEADINGS.values(), _FIRST_NAME, _LAST_NAME, _NAME, _GROUP))


def read_roster(path: Path) -> list[Student]:
    return list(members_of(read_class_table(path)).values())


def members_of(table: Table) -> dict[int, Student]:
    """Each person once, under their first row. Somebody in two sections may be listed twice."""
    first: dict[object, tuple[int, Student]] = {}
    for index, person in people_in(table).items():
        _, known = first.setdefault(tuple(person.ids.items()) or index, (index, person))
        if known.group != person.group:
            where = f"{table.path}, line {table.lines[index]}"
            raise UserError(f"{where}: {person.name} is in two groups. Keep the one for this assignment.")
    if not first:
        raise UserError(f"{table.path} lists nobody. It needs a column headed name, email, username or ID.")
    return dict(first.values())


def absentees(roster: Sequence[Student], students: Iterable[Student]) -> list[Student]:
    """Those on the roster who cannot be shown to have handed something in."""
    options = Counter(map(frozenset, match(list(students), roster).options.values()))
    # Namesakes cannot be told apart, but if as many handed in as are listed, none is absent.
    present = {index for people, count in options.items() if count >= len(people) for index in people}
    return [person for index, person in enumerate(roster) if index not in present]


def lms_of(table: Table) -> str | None:
    """The LMS whose gradebook or worksheet this is."""
    if table.column("End-of-Line Indicator", "OrgDefinedId") is not None:
        return "brightspace"
    if any(re.search(r"\|\s*\d+\s*$", heading) for heading in table.header):
        return "blackboard"
    if None not in (table.column("Student", "LastName"), table.column("ID"), table.column("Section")) and (
        table.column("SIS login ID") is not None
        or any("points possible" in " ".join(row).casefold() for row in table.rows[:3])
    ):
        return "canvas"
    return "moodle" if worksheet_in(table) else None


def people_in(table: Table) -> dict[int, Student]:
    """The person on each row that has one."""
    rows = dict(_rows(table))
    _drop_shared_ids(rows.values())
    people = {}
    uses: Counter[str] = Counter()
    for index, person in rows.items():
        key = next(iter(person.ids.values()), person.name)
        uses[key] += 1
        people[index] = replace(
            person, key=key if uses[key] == 1 else f"{key} ({uses[key]})", name=person.name or key
        )
    return people


def _rows(table: Table) -> Iterator[tuple[int, Student]]:
    """They have no keys yet."""
    lms = lms_of(table)
    sheet = worksheet_in(table) if lms == "moodle" else None
    columns, names = _id_columns(table, lms), _name_columns(table, sheet)
    group = sheet.group if sheet else table.column(*_GROUP)
    for index, row in enumerate(table.rows):
        ids = {kind: text for kind, column in columns.items() if (text := _label(row[column]).lstrip("#"))}
        name = " ".join(word for column in names for word in row[column].split())
        if sheet and (number := sheet.participant(row)):
            ids["moodle"] = number
            name = name or row[sheet.identifier].strip()  # blind marking hides names, in the download too
        elif sheet or _is_summary(row):
            continue
        # Canvas puts rows about the columns, such as "Points Possible", among the students.
        if ids or (_label(name) and lms != "canvas"):
            yield index, Student("", name, lms or "plain", ids, "" if group is None else _label(row[group]))


def _name_columns(table: Table, sheet: Worksheet | None) -> list[int]:
    first, last = table.column(*_FIRST_NAME), table.column(*_LAST_NAME)
    if first is not None and last is not None:
        return [first, last]
    whole = sheet.name if sheet and sheet.name is not None else table.column(*_NAME)
    return [] if whole is None else [whole]


def _id_columns(table: Table, lms: str | None) -> dict[str, int]:
    columns = {kind: table.column(*headings) for kind, headings in _ID_HEADINGS.items()}
    if lms == "canvas":
        columns["canvas"] = columns.pop("id")
    elif lms == "moodle":
        del columns["id"]
        if columns["email"] is None:  # under a translated heading
            cells = (cell for row in table.rows[:5] for cell in enumerate(row))
            columns["email"] = next((index for index, text in cells if _EMAIL.fullmatch(text.strip())), None)
    elif columns["canvas"] is not None and columns["sid"] is None:
        columns["sid"], columns["id"] = table.column("user ID"), None  # as Canvas's group export has it
    return {kind: column for kind, column in columns.items() if column is not None}


def _is_summary(row: list[str]) -> bool:
    first, *rest = [cell.strip() for cell in row if cell.strip()]
    return plain_heading(first) in _SUMMARIES and not any(re.search(r"[^\W\d]", cell) for cell in rest)


def _label(cell: str) -> str:
    """An id or a group's name, less what a spreadsheet does to one that looks like a number."""
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    if _NOTHING.fullmatch(text):
        return ""
    number = re.fullmatch(r"""(?:="|')?(\d+)(?:"|[.,]0{1,2})?""", text)
    return number[1] if number else text


def _drop_shared_ids(people: Collection[Student]) -> None:
    """An id that two different rows have, such as `0` or an office's email, would join two people."""
    holders = defaultdict(set)
    for person in people:
        for kind, text in person.ids.items():
            holders[kind, text.casefold()].add((person.name, *person.ids.values()))
    for person in people:
        for kind, text in list(person.ids.items()):
            if len(holders[kind, text.casefold()]) > 1 and kind != "moodle":
                del person.ids[kind]
