"""Brings the output folder up to date with the gradebook.

The rows are kept as they were published, so that one change costs little more than writing the class's files.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from msgspec import Struct, msgpack

from grader.bundle import TEMPLATES
from grader.course.model import digest
from grader.gradebook import Gradebook, Mark
from grader.gradebook.deadlines import describe_policy
from grader.gradebook.editions import editable_cells, revision_of
from grader.gradebook.page_names import folded
from grader.gradebook.records import NO_SUBMISSION, Person
from grader.gradebook.storage import StoredRow
from grader.grading.versions import engine_version
from grader.intake.roster import absentees
from grader.reports.class_page import class_page, table_row
from grader.reports.grades_csv import csv_cells, grades_csv
from grader.reports.overview import ExerciseOverview, Overview, Row, row_of, section_of, sum_up
from grader.reports.student_pages import (
    DRAFTS,
    StudentPage,
    ends_with,
    remove_pages,
    stale_pages_of,
    stamp_of,
    write_pages,
    write_whole,
)
from grader.results import TaskResult

GRADES, CLASS_PAGE = "grades.csv", "class.html"
BATCH = 200  # rows that are saved together; markers wait for no longer than that takes
_ROW = msgpack.Decoder(Row)


class Published(Struct, frozen=True):
    """What the folder showed when it was last brought up to date."""

    look: str = ""
    up_to: int = 0  # as `Storage.touched` counts
    stamp: str = ""  # of the class page
    exercises: frozenset[str] = frozenset()


def has_edited_grades(book: Gradebook) -> bool:
    return grades_signature(book.folder) not in (b"", book.storage.memo(GRADES))


def grades_signature(folder: Path) -> bytes:
    try:
        status = (folder / GRADES).stat()
    except FileNotFoundError:
        return b""
    return f"{status.st_size} {status.st_mtime_ns}".encode()


def publish(book: Gradebook, workers: int) -> Overview:
    """The caller keeps other publishers away. A grades.csv that somebody has edited is left as it is."""
    out = book.folder
    for folder in ("reports", "code", DRAFTS):
        (out / folder).mkdir(exist_ok=True)
    try:
        edition = _Edition(book)
        write_pages(out, edition.stale_pages(), workers)
        return edition.finish()
    finally:
        shutil.rmtree(out / DRAFTS, ignore_errors=True)


class _Edition:
    def __init__(self, book: Gradebook) -> None:
        self.book, self.storage, self.out = book, book.storage, book.folder
        with self.storage.transaction(write=False):
            memo = self.storage.memo(CLASS_PAGE)
            last = msgpack.decode(memo, type=Published) if memo else Published()
            touched = self.storage.touched(last.up_to)
            self.zone, self.unplaced, self.assignments = book.zone(), book.unplaced(), book.assignments()
            self.people = {person.student.key: person for person in self.storage.people()}
        self.up_to = touched[-1][0] if touched else last.up_to
        self.look = digest((path for path in sorted(TEMPLATES.iterdir()) if path.is_file()), engine_version())
        # The folder may have been left half written, or the gradebook restored from a copy.
        self.is_afresh = last.look != self.look or not ends_with(self.out, CLASS_PAGE, last.stamp)
        self.is_afresh |= not last.exercises <= self.assignments.keys()
        self.stale: dict[str, set[str]] = defaultdict(set)  # exercises by student; "" is everyone
        for _, student, exercise in [(0, "", "")] if self.is_afresh else touched:
            self.stale[student].update(self.assignments.keys() & {exercise} if exercise else self.assignments)
        self.changed: dict[str, dict[str, Row]] = defaultdict(dict)  # by exercise, then student
        self.absent = cache(self._absent)
        self.unsaved: list[StoredRow] = []
        self.revisions: dict[str, bytes] = {}

    def stale_pages(self) -> Iterator[StudentPage]:
        """Renews the rows on the way."""
        with self.storage.transaction():
            self.storage.save_memo(CLASS_PAGE, b"")
            if self.is_afresh:
                self.storage.clear_rows()
        for_all = self.stale.pop("", set())
        there = set(os.listdir(self.out / "reports")).intersection(os.listdir(self.out / "code"))
        for key, person in self.people.items():
            exercises = for_all | self.stale.get(key, set())
            only = next(iter(exercises)) if len(exercises) == 1 < len(self.assignments) else None
            marks = self._marks(person, only) if exercises else {}
            renewed = [self._renew(person, exercise, marks.get(exercise)) for exercise in exercises]
            if any(renewed) or self.is_afresh or person.page not in there:
                marks = marks if exercises and not only else self._marks(person)
                if marks:
                    yield from stale_pages_of(self.book, person, list(marks.values()), self.look)
                else:
                    remove_pages(self.out, person.report)
            if len(self.unsaved) >= BATCH:
                self._save()
        self._save()
        for key, page in self.storage.pages().items():
            if key not in self.people and (key in self.stale or self.is_afresh):
                remove_pages(self.out, f"reports/{page}")
                for exercise in self.assignments:
                    self._drop(key, exercise)

    def finish(self) -> Overview:
        storage = self.storage
        parts = {name: self._summed_up(name) for name in self.assignments}
        moved, scores = [], []
        for exercise, rows in sorted(self.changed.items()):
            earlier = storage.announced(exercise)
            for key, row in rows.items():
                if earlier.get(key, row.score) != row.score:
                    moved.append((row, earlier[key]))
                if earlier.get(key, -1) != row.score and (
                    key in earlier or row.score is not None or row.attempts
                ):
                    scores.append((key, exercise, row.score))
        shown = {name: part for name, part in parts.items() if part.handed_in or part.scores or part.flagged}
        overview = Overview(shown, self.unplaced, moved, set(self.changed))
        lines = [line for line in storage.lines() if line[0] in shown]
        stamp = stamp_of([self.look, self.up_to, os.urandom(8)])
        write_whole(self.out, CLASS_PAGE, class_page(overview, (html for *_, html in lines)) + stamp.encode())
        if may_write := not has_edited_grades(self.book):
            write_whole(self.out, GRADES, grades_csv(overview, lines))
        with storage.transaction():
            if may_write:
                storage.save_memo(GRADES, grades_signature(self.out))
            storage.announce(scores)
            storage.save_memo(
                CLASS_PAGE, msgpack.encode(Published(self.look, self.up_to, stamp, frozenset(parts)))
            )
        return overview

    def _marks(self, person: Person, only: str | None = None) -> dict[str, Mark]:
        with self.storage.transaction(write=False):
            return {
                one.exercise: one for one in self.book.marks_under(self.assignments, self.zone, person, only)
            }

    def _renew(self, person: Person, exercise: str, mark: Mark | None) -> bool:
        """Returns whether the row has changed."""
        key, blank = person.student.key, self.assignments[exercise].blank
        is_absent = person.listed and not (mark and mark.attempts) and key in self.absent(exercise)
        if mark is None and not is_absent:
            return self._drop(key, exercise)
        row = (
            row_of(mark, self.zone) if mark else Row(person.student, exercise, NO_SUBMISSION, blank.max_score)
        )
        row.task_scores = {task.name: row.task_scores.get(task.name) for task in blank.tasks}
        row.absent, row.stamp = is_absent, stamp_of(_shown_of(mark)) if mark else ""
        row.revision, cells = revision_of(editable_cells(mark))
        record = msgpack.encode(row)
        if not self.is_afresh and self.storage.rows(exercise, key).get(key) == record:
            return False
        self.changed[exercise][key], self.revisions[row.revision] = row, cells
        self.unsaved.append((key, exercise, folded(person.page), record, *csv_cells(row), table_row(row)))
        return True

    def _drop(self, key: str, exercise: str) -> bool:
        if has_row := bool(self.storage.rows(exercise, key)):
            self.storage.drop_row(exercise, key)
            self.changed.setdefault(exercise, {})
        return has_row

    def _save(self) -> None:
        with self.storage.transaction():
            self.storage.save_rows(self.unsaved)
            self.storage.save_revisions(self.revisions)
        self.unsaved, self.revisions = [], {}

    def _absent(self, exercise: str) -> set[str]:
        """Those on the roster who cannot be shown to have handed it in."""
        keys = self.storage.senders(exercise)
        senders = [one.student for key, one in self.people.items() if key in keys and not one.listed]
        tried = [item.student for item in self.unplaced if item.student and item.blocking]
        idle = [one.student for key, one in self.people.items() if one.listed and key not in keys]
        return {student.key for student in absentees(idle, senders + tried)}

    def _summed_up(self, exercise: str) -> ExerciseOverview:
        name, assignment = f"overview of {exercise}", self.assignments[exercise]
        if not self.is_afresh and exercise not in self.changed and (memo := self.storage.memo(name)):
            part = msgpack.decode(memo, type=ExerciseOverview)
            if (part.assignment, part.policy) == (assignment, describe_policy(assignment, self.zone)):
                return part
        self.changed.setdefault(exercise, {})
        rows = [_ROW.decode(record) for record in self.storage.rows(exercise).values()]
        part = sum_up(assignment, rows, self.zone, self._task)
        self.storage.save_memo(name, msgpack.encode(part))
        return part

    def _task(self, row: Row, name: str) -> TaskResult:
        mark = self._marks(self.people[row.student.key], row.exercise).get(row.exercise)
        tasks = (*(mark.result.tasks if mark else ()), *self.assignments[row.exercise].blank.tasks)
        return next(task for task in tasks if task.name == name)


def _shown_of(mark: Mark) -> object:
    return section_of(mark), mark.origin, mark.counted and mark.counted.digest
