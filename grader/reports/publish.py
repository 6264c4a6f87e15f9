"""Brings the output folder up to date with the gradebook. Every file appears whole or not at all.

The rows are kept as they were published, so that one change costs little more than writing the class's files.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from functools import cache, partial
from itertools import islice
from pathlib import Path

from msgspec import Struct, msgpack

from grader.bundle import TEMPLATES
from grader.course.model import digest
from grader.errors import GraderFault
from grader.gradebook import Gradebook, Mark
from grader.gradebook.deadlines import describe_policy
from grader.gradebook.editions import editable_cells, revision_of
from grader.gradebook.page_names import folded
from grader.gradebook.records import NO_SUBMISSION, Person, Upload, digest_of
from grader.gradebook.storage import StoredRow
from grader.grading.versions import engine_version
from grader.intake.roster import absentees
from grader.reports.class_page import class_page, code_of, student_code_page, table_row
from grader.reports.grades_csv import csv_cells, grades_csv
from grader.reports.listings import lexer
from grader.reports.overview import ExerciseOverview, Overview, Row, code_page, row_of, section_of, sum_up
from grader.reports.student import Section, student_report
from grader.results import TaskResult
from grader.templating import environment
from grader.workers import run_on_workers

DRAFTS, GRADES, CLASS_PAGE = ".drafts", "grades.csv", "class.html"
TEMPLATE_FAMILIES = ("class", "figure", "report", "steps", "style")
WORTH_A_PROCESS = 20  # pages
BATCH = 200  # rows that are saved together; markers wait for no longer than that takes
_ROW = msgpack.Decoder(Row)


class Pages(Struct, frozen=True):
    """All that one student's report and code page are made from."""

    name: str
    report: str
    sections: list[Section]
    uploads: list[tuple[str, str, Upload, str]]  # exercise, origin, files, and what is wrong with them
    stamp: str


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


def warm_up() -> None:
    """Compiling the templates and the highlighter takes as long as writing a hundred reports."""
    for name in environment().list_templates(filter_func=lambda name: name.startswith(TEMPLATE_FAMILIES)):
        environment().get_template(name)
    lexer()


def publish(book: Gradebook, workers: int) -> Overview:
    """The caller keeps other publishers away. A grades.csv that somebody has edited is left as it is."""
    out = book.folder
    for folder in ("reports", "code", DRAFTS):
        (out / folder).mkdir(exist_ok=True)
    try:
        edition = _Edition(book)
        _write_all(out, edition.stale_pages(), workers)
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
        self.is_afresh = last.look != self.look or not _ends_with(self.out / CLASS_PAGE, last.stamp)
        self.is_afresh |= not last.exercises <= self.assignments.keys()
        self.stale: dict[str, set[str]] = defaultdict(set)  # exercises by student; "" is everyone
        for _, student, exercise in [(0, "", "")] if self.is_afresh else touched:
            self.stale[student].update(self.assignments.keys() & {exercise} if exercise else self.assignments)
        self.changed: dict[str, dict[str, Row]] = defaultdict(dict)  # by exercise, then student
        self.absent = cache(self._absent)
        self.unsaved: list[StoredRow] = []
        self.revisions: dict[str, bytes] = {}

    def stale_pages(self) -> Iterator[Pages]:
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
                yield from self._pages(person, marks if exercises and not only else self._marks(person))
            if len(self.unsaved) >= BATCH:
                self._save()
        self._save()
        for key, page in self.storage.pages().items():
            if key not in self.people and (key in self.stale or self.is_afresh):
                self._remove_pages(f"reports/{page}")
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
        stamp = _stamp([self.look, self.up_to, os.urandom(8)])
        _write(self.out, CLASS_PAGE, class_page(overview, (html for *_, html in lines)) + stamp.encode())
        if may_write := not has_edited_grades(self.book):
            _write(self.out, GRADES, grades_csv(overview, lines))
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
        row.absent, row.stamp = is_absent, _stamp(_shown_of(mark)) if mark else ""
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

    def _pages(self, person: Person, marks: dict[str, Mark]) -> Iterator[Pages]:
        name, report = person.student.name, person.report
        # The stamp is in the page itself, so no record of it can disagree with the page after a kill.
        stamp = _stamp([self.look, name, [_shown_of(mark) for mark in marks.values()]])
        if not marks:
            self._remove_pages(report)
        elif not all(_ends_with(self.out / page, stamp) for page in (report, code_page(report))):
            uploads = [
                (
                    one.exercise,
                    one.origin,
                    self.book.upload(one.digest),
                    one.problem[1] if one.problem else "",
                )
                for one in (mark.counted for mark in marks.values())
                if one
            ]
            yield Pages(name, report, [section_of(mark) for mark in marks.values()], uploads, stamp)

    def _remove_pages(self, report: str) -> None:
        for page in (report, code_page(report)):
            (self.out / page).unlink(missing_ok=True)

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


def _stamp(inputs: object) -> str:
    return f"<!-- {digest_of([msgpack.encode(inputs)])[:20]} -->\n"


def _write_all(out: Path, stale: Iterator[Pages], workers: int) -> None:
    # Writing the first few here also compiles the templates once, for every worker to inherit.
    for pages in stale if workers == 1 else islice(stale, WORTH_A_PROCESS):
        _write_pages(out, pages)
    with closing(run_on_workers(partial(_writing, out), stale, workers)) as finished:
        for pages, written in finished:
            if not written:
                raise GraderFault(f"{pages.report} could not be written. The grades are saved: run again.")


def _writing(out: Path) -> AbstractContextManager[Callable[[Pages], bool]]:
    return nullcontext(partial(_write_pages, out))


def _write_pages(out: Path, pages: Pages) -> bool:
    code = [code_of(*upload) for upload in pages.uploads]
    texts = student_code_page(pages.name, code), student_report(pages.name, pages.sections)
    for name, text in zip((code_page(pages.report), pages.report), texts, strict=True):
        _write(out, name, (text + pages.stamp).encode(errors="replace"))
    return True


def _write(out: Path, name: str, content: bytes) -> None:
    draft = out / DRAFTS / str(os.getpid())
    try:
        draft.write_bytes(content)
        draft.replace(out / name)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(out / name)) from error


def _ends_with(path: Path, stamp: str) -> bool:
    try:
        with path.open("rb") as page:
            page.seek(-len(stamp), os.SEEK_END)
            return page.read() == stamp.encode()
    except OSError:
        return False
