"""Opens the files of one attempt."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from grader.course import Course, Exercise
from grader.intake.files import MAX_DEPTH, Entry
from grader.intake.recognition import defines_all_of, fitting_exercises
from grader.intake.records import RECEIPT, SentFiles
from grader.results import SubmissionStatus
from grader.source.outline import Outline
from grader.source.reading import Cell, Ungradable, read_submission

MAX_ATTEMPT_BYTES = 250 * 2**20
MAX_ATTEMPT_FILES = 2_000
CODE_SUFFIX = re.compile(r"(\.(py|ipynb))+(\.(txt|json))?\Z", re.IGNORECASE)
_MAY_HIDE_CODE = re.compile(r"(\.txt|\.json|^[^.]*)\Z", re.IGNORECASE)
_COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))+(?=\.py\Z)")


@dataclass(eq=False)
class SentFile:
    """One file of an attempt. It has cells if it holds code, and a problem if it could not be read."""

    path: tuple[str, ...]  # as the student arranged it, with a zip as a folder
    origin: str
    content: bytes = b""
    problem: tuple[SubmissionStatus, str] | None = None
    cells: tuple[Cell, ...] | None = None
    exercises: list[Exercise] = field(default_factory=list)

    @cached_property
    def outline(self) -> Outline | None:
        return None if self.cells is None else Outline(self.cells)

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def label(self) -> str:
        return "/".join(self.path)

    @property
    def original_name(self) -> str:
        """Canvas and browsers number a repeated name, which would break `import utils`."""
        return _COPY_NUMBER.sub("", self.name)

    @property
    def module(self) -> str | None:
        if self.name == "__init__.py" and len(self.path) > 1:
            return self.path[-2]
        return self.original_name[:-3] if self.name.endswith(".py") else None

    @property
    def stem(self) -> str | None:
        """What `import` or `%run` would call it."""
        return self.name.removesuffix(".ipynb") if self.name.endswith(".ipynb") else self.module

    @property
    def named_as_code(self) -> bool:
        return bool(CODE_SUFFIX.search(self.name))

    @property
    def bound(self) -> set[str]:
        return self.outline.bound if self.outline else set()

    def imports(self, other: "SentFile") -> bool:
        if self.outline is None or self.stem == other.stem:
            return False
        return other.module in self.outline.modules or other.stem in self.outline.starred


def stem_of(filename: str) -> str:
    """The name without its suffixes: `hw` for `hw.ipynb.txt`, but `a.b` for `a.b.py`."""
    stem = CODE_SUFFIX.sub("", filename)
    if stem == filename:
        stem = CODE_SUFFIX.sub("", os.path.splitext(stem)[0]).removesuffix(".tar")
    return stem or filename


def open_attempt(attempt: SentFiles, course: Course, expected: Exercise | None = None) -> list[SentFile]:
    """Every file, read and recognised. An attempt that is empty or past a limit gives one that says so."""
    name, first = attempt.files[0]
    files = [(name, entry) for name, entry in attempt.files if name != RECEIPT or len(attempt.files) == 1]
    walk = _Walk()
    try:
        leaves = [leaf for name, entry in files for leaf in walk(entry, (name,) if name else (), entry.name)]
        if not leaves:
            raise first.refuse("holds no files", SubmissionStatus.EMPTY)
    except Ungradable as error:
        return [SentFile((name or first.name,), first.name, problem=(error.status, error.message))]
    uploads = [upload if upload.problem else _read(upload, entry) for upload, entry in leaves]
    code = [upload for upload in uploads if upload.cells is not None]
    if expected and len(code) == 1 and defines_all_of(expected, code[0].cells or ()):
        code[0].exercises = [expected]  # most of a class, whose code then need not be compiled here
    else:
        _recognise(uploads, course)
    return uploads


def _recognise(uploads: list[SentFile], course: Course) -> None:
    scripts = {upload.stem: upload for upload in uploads if upload.stem}
    for upload in uploads:
        if upload.outline:
            for module in upload.outline.starred & scripts.keys():
                upload.outline.bound |= scripts[module].bound
            upload.exercises = fitting_exercises(upload.outline, upload.label, course)


class _Walk:
    """Lists one attempt's files within its limits, before any but the zips are read."""

    def __init__(self) -> None:
        self.bytes = 0
        self.files = 0

    def __call__(self, entry: Entry, path: tuple[str, ...], origin: str) -> Iterator[tuple[SentFile, Entry]]:
        self.bytes += entry.size
        self.files += 1
        if self.bytes > MAX_ATTEMPT_BYTES:
            raise entry.refuse(
                f"takes this submission past the limit of {MAX_ATTEMPT_BYTES // 2**20} MB unpacked"
            )
        if self.files > MAX_ATTEMPT_FILES:
            raise entry.refuse(f"takes this submission past the limit of {MAX_ATTEMPT_FILES:,} files")
        if len(path) > MAX_DEPTH:
            raise entry.refuse(f"is nested deeper than the limit of {MAX_DEPTH} folders and zips")
        upload = SentFile(path or (entry.name,), origin)
        if entry.is_container:
            try:
                children = entry.children()
            except Ungradable as error:
                upload.problem = (error.status, error.message)
            else:
                for child in children:
                    yield from self(child, (*path, child.name), f"{origin}/{child.name}")
                return
        yield upload, entry


def _read(upload: SentFile, entry: Entry) -> SentFile:
    try:
        upload.content = entry.read()
        if upload.named_as_code and (upload.name != "__init__.py" or upload.content.strip()):
            upload.cells = read_submission(upload.name, upload.content).cells
    except Ungradable as error:
        upload.problem = (error.status, error.message)
    if not upload.problem and upload.cells is None and _MAY_HIDE_CODE.search(upload.name):
        with suppress(Ungradable):  # then it is data
            upload.cells = read_submission(upload.name, upload.content).cells
    return upload
