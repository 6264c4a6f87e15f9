"""Reads nbgrader's `submitted/STUDENT/ASSIGNMENT/`, taking only the assignments that the course has."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime
from pathlib import Path

from grader.course import Course
from grader.errors import UserError
from grader.intake.downloads import order_of
from grader.intake.files import MAX_DEPTH, DiskEntry, Entry
from grader.intake.recognition import named_in
from grader.intake.records import RECEIPT, SentFiles, Student
from grader.intake.sent_files import open_attempt
from grader.source.reading import Ungradable

TIMESTAMP = "timestamp.txt"
_COURSE_ROOT = {"source", "release", "autograded", "feedback", "nbgrader_config.py", "gradebook.db"}
_SAMPLE = 7  # hand-ins that are opened to learn what an assignment is


def read_collected(entries: list[Entry], parent: Entry, course: Course) -> list[SentFiles] | None:
    """None unless `parent` is an nbgrader course, its `submitted` folder, or one hand-in from there."""
    if isinstance(parent, DiskEntry) and parent.is_folder:
        path = Path(os.path.abspath(parent.path))
        if path.parent.parent.name == "submitted" and not all(entry.is_folder for entry in entries):
            return [_attempt(path.parent.name, parent)]
    students = collected_students(entries, parent)
    if students is None:
        return None
    assignments: dict[str, list[SentFiles]] = defaultdict(list)
    strays = []
    for student in students:
        # Work that was put there by hand may lie outside any assignment's folder.
        loose = [] if _inside(student) else [("", student)]
        for entry in _inside(student):
            if entry.is_folder:
                assignments[entry.name].append(_attempt(student.name, entry))
            else:
                loose.append((entry.name, _under(student.name, entry)))
        if loose and student.is_folder:
            strays.append(SentFiles(_student(student.name), loose))
        elif loose:
            stem = os.path.splitext(student.name)[0]
            strays.append(SentFiles(Student(stem, stem), [(student.name, student)]))
    return [attempt for name in _ours(assignments, course) for attempt in assignments[name]] + strays


def collected_students(entries: list[Entry], parent: Entry) -> list[Entry] | None:
    for _ in range(MAX_DEPTH):
        names = {entry.name: entry for entry in entries}
        if submitted := names.get("submitted"):
            students = _inside(submitted)
            return students if names.keys() & _COURSE_ROOT or _are_students(students, submitted) else None
        if _are_students(entries, parent):
            return entries
        if len(entries) != 1 or not entries[0].is_folder:
            break
        parent, entries = entries[0], _inside(entries[0])
    return None


def _are_students(entries: list[Entry], parent: Entry) -> bool:
    """Whether these hold a folder for each assignment. Hand-ins copied there by hand have no timestamp."""
    handins = [handin for entry in entries[:50] for handin in _inside(entry)]
    if parent.name == "submitted" and handins and all(handin.is_folder for handin in handins):
        return True
    return any(entry.name == TIMESTAMP for handin in handins for entry in _inside(handin))


def _ours(assignments: dict[str, list[SentFiles]], course: Course) -> list[str]:
    """Assignments reuse names such as `q1`, so grading another one's notebook would give a wrong mark."""
    if len(assignments) < 2:
        return list(assignments)
    ours = []
    for exercise_id, names in _by_exercise(assignments, course).items():
        # nbgrader keeps the instructor's notebook as source/ASSIGNMENT/NAME.ipynb.
        names = [name for name in names if name in (exercise_id, *course.root.resolve().parts[-2:])] or names
        if len(names) > 1:
            advice = f"Name one assignment's folders, as in submitted/*/{names[0]}."
            raise UserError(f"{' and '.join(names)} could each be {exercise_id}. {advice}")
        ours += names
    if not ours:
        raise UserError(
            f"None of the assignments {', '.join(assignments)} is in this course. Check --course."
        )
    return list(dict.fromkeys(ours))


def _by_exercise(assignments: dict[str, list[SentFiles]], course: Course) -> dict[str, list[str]]:
    """The assignments that are named after each exercise, or else those whose code mostly answers it."""
    named, answering = defaultdict(list), defaultdict(list)
    for name, attempts in assignments.items():
        sample = attempts[:_SAMPLE]
        labels = {name, *(label for attempt in sample for label, _ in attempt.files)}
        exercises = {one.id for label in labels for one in named_in(label, course.exercises)}
        for exercise in exercises:
            named[exercise].append(name)
        opened = (open_attempt(attempt, course) for attempt in sample if not exercises)
        votes = Counter(id for files in opened for id in {one.id for file in files for one in file.exercises})
        for exercise in (one for one in votes if 2 * votes[one] >= len(sample)):
            answering[exercise].append(name)
    return answering | named


def _attempt(student: str, folder: Entry) -> SentFiles:
    attempt = SentFiles(_student(student), [], download=folder.name)
    place = f"{student}/{folder.name}"
    for entry in _inside(folder):
        name, entry = entry.name, _under(place, entry)
        attempt.files.append((RECEIPT if name == TIMESTAMP else name, entry))
        if name == TIMESTAMP:
            attempt.submitted = _time(entry)
            attempt.order = order_of(attempt.submitted)
    attempt.files = attempt.files or [("", _under(student, folder))]
    return attempt


def _time(entry: Entry) -> datetime | None:
    """nbgrader writes `2026-03-01 21:14:05.123456 UTC`, and takes a time without a zone as UTC."""
    from dateutil import parser, tz

    try:
        text = entry.read().decode("utf-8-sig").strip()
        if not text:
            return None
        time = parser.parse(text, tzinfos=lambda name, offset: offset or tz.gettz(name or "UTC"))
    except (Ungradable, ValueError, OverflowError) as error:
        raise UserError(f"{entry.name} holds no time. Write one as 2026-03-01 21:14:05 UTC.") from error
    # A zone such as PST is not in the database. Such a time is left to the gradebook's --zone.
    return time.astimezone(UTC) if time.tzinfo else time


def _student(name: str) -> Student:
    return Student(name, name, "nbgrader", {"username": name})


def _under(place: str, entry: Entry) -> Entry:
    """Everyone's notebook has the same name, so it is known by its path."""
    entry = copy(entry)
    entry.name = f"{place}/{entry.name}"
    return entry


def _inside(entry: Entry) -> list[Entry]:
    with suppress(Ungradable):  # then it is reported when it is opened
        return entry.children() if entry.is_folder else []
    return []
