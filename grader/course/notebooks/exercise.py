"""An exercise that is one notebook."""

import json
import os
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import msgspec

from grader.bundle import cache_folder
from grader.course.model import Exercise, Task, digest
from grader.course.notebooks.assignment import SourceCell, SourceNotebook
from grader.limits import Limits
from grader.text import top_level_names

PACKED, TIMING = "assignment.grader.json", "seconds.grader.txt"
# The least that a notebook allows. Grading raises the time to a multiple of what the solution needs.
LIMITS = Limits(cpu_seconds=10, memory_mb=2048, calls=10_000_000)
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


class Packed(msgspec.Struct, frozen=True):
    """A notebook that has been read, for a handout or another machine."""

    id: str
    assignment: SourceNotebook
    data: tuple[str, ...]
    test_data: tuple[str, ...]  # files that only hidden tests read
    name: str = ""  # of the learners' file, if it is not the id


@dataclass(frozen=True)
class NotebookExercise(Exercise):
    path: Path
    content: bytes = field(repr=False)  # `packed`, encoded: unlike that, it is quick to hash
    packed: Packed = field(compare=False, repr=False)

    @classmethod
    def of(cls, packed: Packed, path: Path) -> "NotebookExercise":
        assignment = packed.assignment
        texts = "\n".join(cell.given or "" for cell in assignment.cells if cell.kind == "markdown")
        heading = re.search(r"(?m)^#{1,2} +(.*\w.*)", texts)
        title = re.sub(r"<[^>]*>|[*`]", "", heading[1]).strip() if heading else ""
        tasks = tuple(Task(each.name, each.points, each.hints) for each in assignment.questions)
        content = msgspec.json.encode(packed)
        return cls(
            packed.id,
            title or packed.id,
            tasks,
            msgspec.structs.replace(LIMITS, memory_mb=assignment.memory_mb or LIMITS.memory_mb),
            (),
            "",
            packed.data,
            path.parent,
            0,
            path,
            content,
            packed,
        )

    def called(self, id: str) -> "NotebookExercise":
        """With another id, and the same file for learners."""
        return self.of(msgspec.structs.replace(self.packed, id=id, name=self.name), self.path)

    @property
    def valued_tasks(self) -> frozenset[str]:
        return frozenset()  # its tasks are questions, not names

    @property
    def assignment(self) -> SourceNotebook:
        return self.packed.assignment

    @property
    def name(self) -> str:
        return self.packed.name or self.id

    @property
    def has_solutions(self) -> bool:
        return self.assignment.has_solutions

    @property
    def named_groups(self) -> Path:
        return self.folder / f"{self.name}.groups.json"

    def _beside(self, packed: Packed) -> tuple[str, ...]:
        return *packed.data, *packed.test_data, *[self.named_groups.name] * self.named_groups.exists()

    @cached_property
    def version(self) -> str:
        files = (self.folder / name for name in self._beside(self.packed))
        return digest(files, self.content.decode())

    def settled_seconds(self, measured: int) -> int:
        """The first limit that was measured stays, or a busy machine would give other results."""
        if not self._timing.exists():
            with suppress(OSError):
                self._timing.parent.mkdir(parents=True, exist_ok=True)
                with NamedTemporaryFile("w", dir=self._timing.parent) as draft:
                    print(measured, file=draft, flush=True)
                    os.link(draft.name, self._timing)  # fails if another worker was first
        with suppress(OSError, ValueError):
            return int(self._timing.read_text())
        return measured

    @property
    def _timing(self) -> Path:
        packed = self.folder / TIMING
        return packed if packed.exists() else cache_folder() / "limits" / self.version

    @cached_property
    def answer_names(self) -> tuple[str, ...]:
        answers = (cell for cell in self.assignment.cells if cell.is_answer and cell.kind == "code")
        names = (name for cell in answers for name in top_level_names(cell.solved or cell.given or ""))
        tests = (test.source for question in self.assignment.questions for test in question.tests)
        tested = set(re.findall(r"\w+", "\n".join(tests)))
        return tuple(dict.fromkeys(name for name in names if name in tested))

    @cached_property
    def starter_code(self) -> str:
        return "\n\n".join(cell.given for cell in self.assignment.cells if cell.kind == "code" and cell.given)

    @property
    def solution_code(self) -> str:
        return "\n\n".join(cell.solved for cell in self.assignment.cells if cell.answer_lines)

    def starter_file(self) -> tuple[str, bytes]:
        cells = enumerate(self.assignment.cells)
        return self._file([_cell(cell, at, cell.given) for at, cell in cells if cell.given is not None])

    def solution_file(self) -> tuple[str, bytes]:
        """Cell `n` of it is `assignment.cells[n - 1]`."""
        cells = enumerate(self.assignment.cells)
        return self._file([_cell(cell, at, cell.solved or cell.given or "") for at, cell in cells])

    def _file(self, cells: list[dict[str, Any]]) -> tuple[str, bytes]:
        notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": METADATA, "cells": cells}
        return f"{self.name}.ipynb", (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()

    def course_files(self) -> dict[str, bytes]:
        return self._files(self.packed)

    def handout_files(self) -> dict[str, bytes]:
        """A course folder without solutions, hidden tests, rubrics or saved outputs."""
        return self.as_handed_out().course_files()

    def as_handed_out(self) -> "NotebookExercise":
        return self.of(Packed(self.id, self.assignment.public(), self.data, (), self.packed.name), self.path)

    def _files(self, packed: Packed) -> dict[str, bytes]:
        files = {name: (self.folder / name).read_bytes() for name in self._beside(packed)}
        files[PACKED] = msgspec.json.encode(packed)
        files |= {TIMING: self._timing.read_bytes()} if self.has_solutions and self._timing.exists() else {}
        return {posixpath.normpath(f"{self.id}/{name}"): content for name, content in files.items()}


def cell_id(cell: SourceCell, index: int) -> str:
    """The id that a cell has in a handout."""
    return cell.id or f"grader-cell-{index + 1}"


def _cell(cell: SourceCell, index: int, source: str) -> dict[str, Any]:
    written = {"cell_type": cell.kind, "id": cell_id(cell, index), "metadata": {}, "source": source}
    written |= {"attachments": cell.attachments} if cell.attachments else {}
    return written | ({"execution_count": None, "outputs": []} if cell.kind == "code" else {})
