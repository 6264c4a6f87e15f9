"""A gradebook: its history, and the assignments and marks that follow from it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

from msgspec import convert, json
from msgspec.structs import replace

from grader.gradebook.locks import GRADING, turn
from grader.gradebook.marking import Derivation
from grader.gradebook.people import sort_people
from grader.gradebook.records import (
    UPGRADE,
    Adjustment,
    Assignment,
    Attempt,
    Decision,
    Filing,
    Mark,
    Person,
    Upload,
    storable,
)
from grader.gradebook.replacing import sort_out
from grader.gradebook.storage import FILENAME, FORMAT, Storage, no_gradebook
from grader.intake.records import Student, Unplaced
from grader.results import Result, SubmissionStatus, TaskStatus

_UNADJUSTED = Adjustment()


class Gradebook:
    def __init__(self, folder: Path, storage: Storage) -> None:
        self.folder = folder
        self.storage = storage

    @classmethod
    @contextmanager
    def open(cls, folder: Path, *, write: bool = False, create: bool = False) -> Iterator[Self]:
        """Brings an older format up to date. Without `write`, it shows one moment throughout."""
        if not create and not (folder / FILENAME).is_file():
            raise no_gradebook(folder)
        with Storage.open(folder) as storage:
            book, found = cls(folder, storage), storage.format()
            if not found and not create:
                raise no_gradebook(folder)
            if found < FORMAT:
                with turn(folder, GRADING):
                    storage.migrate()
            if storage.has_unsorted_accounts():
                with book.change(UPGRADE, "Worked out who is who") as change:
                    sort_people(storage, change, book.roster())
            with nullcontext() if write else storage.transaction(write=False):
                yield book

    @contextmanager
    def change(
        self, author: str, summary: str, *, source: str | None = None, target: int | None = None
    ) -> Iterator[int]:
        """One transaction, and one entry in the history."""
        with self.storage.transaction():
            yield self.storage.add_change(author, storable(summary), source, target)

    def decide(
        self, change: int, field: str, value: object, exercise: str = "", account: str = "", item: str = ""
    ) -> None:
        self.storage.add_decision(Decision(change, account, exercise, field, item, json.encode(value)))

    def marks(self, student: Student | None = None, exercise: str | None = None) -> Iterator[Mark]:
        """Everyone's marks, or one student's. Those of a student come together."""
        return self.marks_of(self.storage.people(student.key if student else None), exercise)

    def marks_of(self, people: Iterable[Person], only: str | None = None) -> Iterator[Mark]:
        assignments, zone = self.assignments(), self.zone()
        for person in people:
            yield from self.marks_under(assignments, zone, person, only)

    def marks_under(
        self,
        assignments: Mapping[str, Assignment],
        zone: ZoneInfo | None,
        person: Person,
        only: str | None = None,
    ) -> Iterator[Mark]:
        """For a caller that asks often, and has read the class's settings once."""
        for exercise, attempts, others, adjustment in self._work(person.student.key, only):
            if assignment := assignments.get(exercise):
                attempts = [self._with_result(one, assignment, adjustment) for one in attempts]
                others = [self._with_result(one, assignment, adjustment) for one in others]
                yield Derivation(assignment, attempts, others, adjustment, zone).mark(person)

    def ungraded(self, exercise: str, version: str, retry: bool = True) -> list[str]:
        """The uploads that may count, and lack a result. With `retry`, a fault or a hold is none."""
        digests = {
            attempt.digest: None
            for person in self.storage.people()
            for _, attempts, others, adjustment in self._work(person.student.key, exercise)
            for attempt in (
                *attempts,
                *(one for one in others if one.filing is Filing.SPARE or _is_chosen(one, adjustment)),
            )
            if not _problem(attempt, adjustment)
        }
        return [one for one in digests if not self.storage.has_result(one, exercise, version, lasting=retry)]

    def save_result(self, digest: str, version: str, result: Result) -> None:
        retry = any(
            task.score is None and task.status is not TaskStatus.AWAITING_MARKING for task in result.tasks
        )
        with self.storage.transaction():
            self.storage.save_result(digest, version, result, retry)

    def assignments(self) -> dict[str, Assignment]:
        fields = sorted(_fields(self.storage.class_decisions()).items())
        return {exercise: convert(own, Assignment) for exercise, own in fields if "tests" in own}

    def upload(self, digest: str) -> Upload:
        return self.storage.upload(digest)

    def unplaced(self) -> list[Unplaced]:
        return self.storage.unplaced()

    def zone(self) -> ZoneInfo | None:
        name = json.decode(self.storage.setting("zone"))
        return ZoneInfo(name) if name else None

    def roster(self) -> list[Student]:
        return json.decode(self.storage.setting("roster"), type=list[Student] | None) or []

    def _work(
        self, student: str, only: str | None
    ) -> Iterator[tuple[str, list[Attempt], list[Attempt], Adjustment]]:
        found: dict[str, list[Attempt]] = {}
        for attempt in self.storage.handins(student, only):
            found.setdefault(attempt.exercise, []).append(attempt)
        decided = _fields(self.storage.decisions_about(student))
        for exercise in [only] if only else sorted((found.keys() | decided.keys()) - {""}):
            own = decided.get(exercise)
            adjustment = convert(own, Adjustment) if own else _UNADJUSTED
            attempts, others = sort_out(found.get(exercise, ()), adjustment)
            if attempts or replace(adjustment, moved={}) != _UNADJUSTED:
                yield exercise, attempts, others, adjustment

    def _with_result(self, attempt: Attempt, assignment: Assignment, adjustment: Adjustment) -> Attempt:
        if problem := _problem(attempt, adjustment):
            return replace(attempt, result=assignment.ungraded(problem[1], problem[0]))
        result = self.storage.result(attempt.digest, assignment.id, assignment.version)
        return replace(attempt, problem=None, result=result)


def _is_chosen(attempt: Attempt, adjustment: Adjustment) -> bool:
    return adjustment.choice is not None and adjustment.choice.digest == attempt.digest


def _problem(attempt: Attempt, adjustment: Adjustment) -> tuple[SubmissionStatus, str] | None:
    """To choose a file that answers another exercise is to have it graded as this one."""
    return None if attempt.filing is Filing.MISFILED and _is_chosen(attempt, adjustment) else attempt.problem


def _fields(decisions: Iterable[Decision]) -> dict[str, dict[str, Any]]:
    """By exercise, the value that each field was last given."""
    exercises: dict[str, dict[str, Any]] = {}
    for decision in decisions:
        fields, name = exercises.setdefault(decision.exercise, {}), decision.field
        if decision.item:
            fields, name = fields.setdefault(name, {}), decision.item
        fields[name] = json.decode(decision.value)
        if fields[name] is None:
            del fields[name]
    return exercises
