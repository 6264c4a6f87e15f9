"""Divides what the instructor gave into attempts, by an LMS's names or else one student to a stem."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from grader.course import Course
from grader.errors import UserError
from grader.lms.downloads import read_download
from grader.submissions.files import MAX_DEPTH, DiskEntry, Entry
from grader.submissions.reading import Ungradable
from grader.submissions.records import Attempt, Student
from grader.submissions.uploads import CODE_SUFFIX, open_attempt


def find_attempts(paths: Sequence[Path], course: Course, ignore: Sequence[Path]) -> list[Attempt]:
    found = [
        (place, attempt)
        for place, entries, given in _inputs(paths, {str(path.resolve()) for path in ignore})
        for attempt in _attempts(entries, given, course)
    ]
    _separate_namesakes(found)
    return [attempt for _, attempt in found]


def _inputs(paths: Sequence[Path], ignored: set[str]) -> Iterator[tuple[Path, list[Entry], Entry | None]]:
    """Each folder or zip is a class. So are the single files that come from one folder."""
    loose: dict[Path, list[Entry]] = defaultdict(list)
    for path in dict.fromkeys(Path(os.path.realpath(path)) for path in paths):
        try:
            entry = DiskEntry(str(path), ignored)
            if entry.is_container:
                yield path, entry.children(), entry
            else:
                loose[path.parent].append(entry)
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}.") from error
        except Ungradable as error:
            raise UserError(error.message) from error
    yield from ((folder, entries, None) for folder, entries in loose.items())


def _attempts(
    entries: list[Entry], parent: Entry | None, course: Course, depth: int = 0
) -> Iterator[Attempt]:
    attempts, entries = read_download(entries)
    yield from attempts
    work = [entry for entry in entries if entry.is_container or CODE_SUFFIX.search(entry.name)]
    alone = len(work) == 1 and not attempts
    others = []
    for entry in entries:
        inside = _class_inside(entry, parent, alone, course) if depth < MAX_DEPTH else None
        if inside is None:
            others.append(entry)
        else:
            yield from _attempts(inside, entry, course, depth + 1)
    yield from _by_stem(others)


def _class_inside(entry: Entry, parent: Entry | None, alone: bool, course: Course) -> list[Entry] | None:
    """The contents of a folder or zip that holds a class, and None for anything else."""
    if not entry.is_container or parent is None:
        return None
    with suppress(Ungradable, UserError):  # it is then one student's, and reported when they are read
        children = entry.children()
        if _holds_download(children, students=1 if alone else 2):
            return children
        if alone and (_stem(entry) == _stem(parent) or _holds_class(children, not parent.is_folder, course)):
            return children
    return None


def _holds_download(entries: list[Entry], students: int) -> bool:
    for _ in range(MAX_DEPTH):
        if len(entries) != 1 or not entries[0].is_folder or read_download(entries)[0]:
            break
        entries = entries[0].children()
    if len(entries) < students:
        return False
    return len({attempt.student.key for attempt in read_download(entries)[0]}) >= students


def _holds_class(entries: list[Entry], zipped: bool, course: Course) -> bool:
    """Zipping a class usually adds a folder round it. On disk, a lone folder is more often one student."""
    answers: Counter[str] = Counter()
    for attempt in _by_stem(entries):
        uploads = open_attempt(attempt, course)
        answers.update({upload.exercises[0].id for upload in uploads if upload.exercises})
        if answers and (answers.total() >= 2 if zipped else max(answers.values()) >= 3):
            return True
    return len(entries) == 1 and entries[0].is_folder and _holds_class(entries[0].children(), zipped, course)


def _by_stem(entries: list[Entry]) -> list[Attempt]:
    attempts: dict[str, Attempt] = {}
    for entry in entries:
        stem = _stem(entry)
        attempt = attempts.setdefault(stem, Attempt(Student(stem, stem), []))
        attempt.files.append(("" if entry.is_folder else entry.name, entry))
    return list(attempts.values())


def _stem(entry: Entry) -> str:
    if entry.is_folder:
        return entry.name
    stem = CODE_SUFFIX.sub("", entry.name)
    if stem == entry.name:
        stem = CODE_SUFFIX.sub("", os.path.splitext(stem)[0]).removesuffix(".tar")
    return stem or entry.name


def _separate_namesakes(found: list[tuple[Path, Attempt]]) -> None:
    """Nothing says that `monday/ada.py` and `friday/ada.py` are one person, so each key gains its folder."""
    uses = Counter(attempt.student.key for _, attempt in found)
    taken = set(uses)
    for place, attempt in found:
        student = attempt.student
        if student.lms == "plain" and uses[student.key] > 1:
            folder = DiskEntry(str(place), ()).name
            keys = (f"{folder}{f' ({n})' if n > 1 else ''}/{student.key}" for n in count(1))
            attempt.student = Student(next(key for key in keys if key not in taken), student.name)
            taken.add(attempt.student.key)
