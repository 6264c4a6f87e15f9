"""A submission's statements, and the way from running code back to its source."""

import ast
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath, PureWindowsPath

from grader.course import Exercise
from grader.results import Listing, Place
from grader.source.compiled import Statement, filename_of
from grader.source.dependencies import Dependencies
from grader.source.outline import Outline, lesson_statements
from grader.source.reading import Submission, decoded
from grader.source.slicing import Slicer

MAX_SHOWN_LINE = 300


@dataclass(frozen=True)
class Live:
    """Functions as a running notebook has them now. Cells are then only read, never run."""

    pickled: bytes
    filenames: dict[str, int | None]  # a code object's filename, and the cell it came from


class Program:
    def __init__(self, exercise: Exercise, submission: Submission, live: Live | None = None) -> None:
        self.exercise, self.limits, self.live = exercise, exercise.limits, live
        self.submission = submission
        self.files = _files(exercise, submission)
        self.code_cells = {cell.number: cell.source for cell in submission.cells}
        self.text_cells = {cell.number or 0: cell.source for cell in submission.text_cells}
        self._cells = {filename_of(number): number for number in self.code_cells}
        self._cells |= live.filenames if live else {}
        self.outline = Outline(submission.cells)
        self.stubs: set[str] = set()
        self.statements: list[Statement] = []
        for statement in self.outline.statements:
            # A stub is never run, so one that is left below an answer does not replace it.
            is_class = (
                isinstance(statement.node, ast.ClassDef) and statement.node.name in exercise.valued_tasks
            )
            is_task = (
                is_class or statement.is_function and not statement.binds.isdisjoint(exercise.task_names)
            )
            if is_task and (statement.is_stub or self.is_given(statement)):
                self.stubs |= statement.binds
            else:
                self.statements.append(statement)

    def is_given(self, statement: Statement) -> bool:
        """Unchanged from the lesson."""
        return statement.source in lesson_statements(self.exercise)

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.statements, self.exercise.task_names, lesson_statements(self.exercise))

    @cached_property
    def slicer(self) -> Slicer:
        return Slicer(self.dependencies)

    @cached_property
    def scripts(self) -> dict[str, str]:
        """The code in its other files, by path: those that came with it, and those that it writes."""
        beside = {name: decoded(content) for name, content in self.files.items() if name.endswith(".py")}
        return beside | {name: text for name, text in self.outline.written.items() if name.endswith(".py")}

    @cached_property
    def sources(self) -> dict[str, str]:
        """By the filename of their code objects."""
        return {filename: self.code_cells.get(number, "") for filename, number in self._cells.items()}

    def place(self, cell: int | None, line: int) -> Place:
        return Place(line, cell, source=_line_of(self.code_cells.get(cell, ""), line))

    def place_of(self, position: int | None) -> Place | None:
        """Where a statement begins. The position may come from a learner process, so it may be nonsense."""
        if position is None or not 0 <= position < len(self.statements):
            return None
        return self.place(self.statements[position].cell, self.statements[position].line)

    def locate(self, filename: str, line: int) -> Place | None:
        """Where a frame of a traceback is. The source comes from the submission, never from its process."""
        if filename in self._cells:
            return self.place(self._cells[filename], line)
        for name in sorted(self.scripts, key=len, reverse=True):
            if f"/{filename}".replace("\\", "/").endswith(f"/{name}"):
                return Place(line, file=name, source=_line_of(self.scripts[name], line))
        return None

    def syntax_error_in(self, task: str) -> tuple[str, Place, Listing] | None:
        for cell, broken in reversed(self.outline.broken):
            if task in broken.binds:
                listing = Listing(self.place(cell, broken.first_line), broken.source.rstrip())
                return broken.message, self.place(cell, broken.line), listing
        return None

    def statement_at(self, place: Place | None) -> Statement | None:
        if place is None or place.file:
            return None
        return next(
            (s for s in self.statements if s.cell == place.cell and s.line <= place.line <= s.last_line), None
        )

    def definition(self, name: str) -> Statement | None:
        """The last statement that binds a name."""
        return self._latest.get(name)

    def reached_from(self, *starts: Statement, stop_at: Container[str] = ()) -> list[Statement]:
        """`starts`, and the definitions of the names they use, directly or through others."""
        reached, seen = list(starts), set(starts)
        for statement in reached:
            for name in sorted(statement.mentions - statement.binds):
                definition = self.definition(name)
                if definition and name not in stop_at and definition not in seen:
                    reached.append(definition)
                    seen.add(definition)
        return reached

    @cached_property
    def _latest(self) -> dict[str, Statement]:
        return {name: self.statements[at[-1]] for name, at in self.dependencies.binders.items() if at}


def _line_of(source: str, line: int) -> str:
    lines = source.split("\n")
    return lines[line - 1].rstrip()[:MAX_SHOWN_LINE] if 1 <= line <= len(lines) else ""


def _files(exercise: Exercise, submission: Submission) -> dict[str, bytes]:
    """What the scratch folder starts with. The exercise's data wins over a file of the same name."""
    files = {
        name: content
        for name, content in submission.helpers.items()
        if not PureWindowsPath(name).anchor and ".." not in PureWindowsPath(name).parts
    }
    files |= {name: (exercise.folder / name).read_bytes() for name in exercise.data}
    return {str(PurePosixPath(name)): content for name, content in files.items()}
