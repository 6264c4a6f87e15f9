"""Reads the learner's own file, with the files beside it that it needs."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from grader.course import Exercise
from grader.course.notebooks.exercise import NotebookExercise
from grader.errors import UserError
from grader.grading.versions import grading_version
from grader.learning.model_answers import is_own_text, text_of
from grader.source.outline import Outline, is_untouched
from grader.source.reading import MAX_FILE_BYTES, Cell, Submission, Ungradable, decoded, read_submission

QUOTED_FILE = re.compile(r"""["'](?:\./)?(\w[\w ./-]{0,200})["']""")


@dataclass(frozen=True)
class AnswerFile:
    """One file's attempt at one exercise, as it was when it was read."""

    path: Path
    exercise: Exercise
    content: Submission | Ungradable

    @cached_property
    def key(self) -> str:
        """The same for as long as the result must be. A notebook's outputs do not count."""
        content = self.content if isinstance(self.content, Submission) else self.content.message
        return hashlib.sha256(msgspec.msgpack.encode((grading_version(self.exercise), content))).hexdigest()

    @cached_property
    def begun(self) -> bool:
        """Whether there is work in it, which can be told without running it."""
        if isinstance(self.content, Ungradable):
            return True
        # Most lessons have not been opened, and need not be compiled to see that.
        is_as_given = _lines(cell.source for cell in self.content.cells) == _lines(
            [self.exercise.starter_code]
        )
        if not (is_as_given or is_untouched(Outline(self.content.cells), self.exercise)):
            return True
        # Only a notebook exercise has questions that are answered in words.
        return isinstance(self.exercise, NotebookExercise) and is_own_text(
            text_of(self.content), self.exercise
        )


def _lines(sources: Iterable[str]) -> list[str]:
    return [line for source in sources for line in source.split("\n") if line[:1] not in ("", "#")]


def read_own_file(path: Path) -> Submission | Ungradable:
    if not path.is_file():
        raise UserError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    with path.open("rb") as file:
        content = file.read(min(path.stat().st_size, MAX_FILE_BYTES) + 1)
    try:
        submission = read_submission(path.name, content)
    except Ungradable as problem:
        return problem
    helpers = helpers_beside(path.parent, submission.cells)
    helpers.pop(path.name, None)
    return msgspec.structs.replace(submission, helpers=helpers)


def helpers_beside(folder: Path, cells: Sequence[Cell]) -> dict[str, bytes]:
    """The modules in `folder` that the code imports and the files it names, and theirs in turn."""
    helpers: dict[str, bytes] = {}
    room = MAX_FILE_BYTES
    unread = [cells]
    while unread:
        for path in _files_needed(folder, unread.pop()):
            name = path.relative_to(folder).as_posix()
            if name in helpers or not path.is_file() or path.stat().st_size > room:
                continue
            helpers[name] = path.read_bytes()
            room -= len(helpers[name])
            if path.suffix == ".py":
                unread.append([Cell(None, decoded(helpers[name]))])
    return helpers


def _files_needed(folder: Path, cells: Sequence[Cell]) -> Iterator[Path]:
    code, beside = "\n".join(cell.source for cell in cells), set(os.listdir(folder))
    names = {name for name in QUOTED_FILE.findall(code) if ".." not in name and len(name.encode()) < 255}
    yield from (folder / name for name in sorted(names))
    # Most files mention nothing that lies beside them, and need not be compiled to find that out.
    if mentioned := {name.removesuffix(".py") for name in beside}.intersection(re.findall(r"\w+", code)):
        for module in sorted(mentioned & Outline(cells).modules):
            yield folder / f"{module}.py"
            yield from sorted((folder / module).glob("**/*.py"))
