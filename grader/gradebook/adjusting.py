"""Opens one change to people's decisions, and finds the students, exercises and tasks that they name."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from grader.errors import UserError
from grader.gradebook.book import Gradebook
from grader.gradebook.deadlines import parse_time
from grader.gradebook.directory import Directory
from grader.gradebook.records import (
    Assignment,
    Attempt,
    Mark,
    Person,
)
from grader.results import TaskResult
from grader.tables import plain_heading

Fields = dict[tuple[str, str], object]  # new values, by field and item


@dataclass
class Adjuster:
    """Makes the decisions of one change."""

    book: Gradebook
    change: int

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.book)

    @cached_property
    def zone(self) -> ZoneInfo | None:
        return self.book.zone()

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        return self.book.assignments()

    def assignment(self, exercise: str | None) -> Assignment:
        if name := _among(self.assignments, exercise):
            return self.assignments[name]
        problem = (
            f"There is no exercise {exercise!r} here" if exercise else "Name an exercise with --exercise"
        )
        raise UserError(f"{problem}. This gradebook has: {', '.join(self.assignments) or 'none yet'}.")

    def mark(self, person: Person, exercise: str) -> Mark | None:
        return next(self.book.marks_under(self.assignments, self.zone, person, exercise), None)

    def time(self, text: str) -> datetime | None:
        return None if text.lower() == "none" else parse_time(text, self.zone)

    def decide_for_all(self, assignment: Assignment, field: str, value: object, item: str = "") -> None:
        self.book.decide(self.change, field, value, assignment.id, item=item)
        self.__dict__.pop("assignments", None)

    def decide(self, person: Person, assignment: Assignment, mark: Mark | None, fields: Fields) -> None:
        # Kept with the account that did the work, so that it stays with the work if two people are parted.
        account = mark.counted.sender.key if mark and mark.counted else person.account
        for (field, item), value in fields.items():
            self.book.decide(self.change, field, value, assignment.id, account, item)


def task_called(name: str, assignment: Assignment) -> str | None:
    return _among([task.name for task in assignment.blank.tasks], name)


def find_task(mark: Mark | None, assignment: Assignment, name: str) -> TaskResult:
    tasks = {task.name: task for task in (mark.tested if mark else assignment.blank).tasks}
    if task := tasks.get(task_called(name, assignment) or name):
        return task
    raise UserError(f"{assignment.id} has no task {name!r}. It has: {', '.join(tasks)}.")


def find_file(name: str, mark: Mark | None) -> Attempt:
    """By its id in `grader show`, or the end of its name."""
    attempts, others = (mark.attempts, mark.others) if mark else ((), ())
    files = {one.digest: one for one in (*attempts, *others)}
    fitting = [one for one in files.values() if name in (one.label, one.origin)] or [
        one for one in files.values() if one.origin.endswith((f"/{name}", f"_{name}", f" - {name}"))
    ]
    if len(fitting) != 1:
        choices = ", ".join(f"{one.label} ({one.origin})" for one in fitting or files.values())
        raise UserError(f"{name!r} does not name one file. Give the id of one of: {choices or 'none yet'}.")
    return fitting[0]


def _among(names: Collection[str], text: str | None) -> str | None:
    """The one name that fits, whatever its case and punctuation. Without a text, the only name."""
    if text in names:
        return text
    fitting = [name for name in names if text is None or plain_heading(name) == plain_heading(text)]
    return fitting[0] if len(fitting) == 1 else None
