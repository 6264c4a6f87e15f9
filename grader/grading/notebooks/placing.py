"""Finds each test's place among a submission's statements, and takes the learner's copy of it out."""

import ast
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from grader.course.notebooks.exercise import NotebookExercise
from grader.grading.notebooks.alignment import Alignment, Sighting
from grader.judge.cells.compiling import CompiledTest
from grader.judge.cells.substitutes import substitute_files
from grader.source.compiled import Statement, compile_cell
from grader.source.program import Program
from grader.source.reading import Submission

MAX_PLACES = 12
_shape = attrgetter("shape")


class NotebookProgram(Program):
    """A place is the position of the last statement that runs before a test."""

    def __init__(
        self,
        exercise: NotebookExercise,
        submission: Submission,
        alignment: Alignment,
        tests: Sequence[CompiledTest],
        is_document: bool = True,
    ) -> None:
        """Unless `is_document`, the cells are a kernel's history, in which the latest answer counts."""
        super().__init__(exercise, submission)
        self.assignment, self.alignment = exercise.assignment, alignment
        self.files = substitute_files(self.outline.modules) | self.files
        self.copied: set[int] = set()  # the tests that the submission has a copy of, by their cells
        self._written = self.statements
        self._starts = [(statement.cell or 0, statement.line) for statement in self._written]
        self._replaced: dict[int, list[Statement]] = {}  # what runs in place of a written statement
        self._cursor, self._is_document = 0, is_document
        if is_document:
            self._restore_locked_cells()
        self.unreachable: dict[str, Statement] = {}  # names that a `raise` above them keeps from being set
        self._end_cells_at_a_raise()
        found: dict[int, list[int]] = {}
        for test in tests:
            found[test.test.cell] = self._find(test, found.get(test.test.cell - 1))
        self.statements, before = [], []
        for index, statement in enumerate(self._written):
            before.append(len(self.statements) - 1)
            if not index or statement.cell != self._written[index - 1].cell:
                self.statements += self._seeding(statement.cell)
            self.statements += self._replaced.get(index, [statement])
        before.append(len(self.statements) - 1)
        # The likeliest comes first.
        self.places = {cell: list(dict.fromkeys(before[at] for at in own)) for cell, own in found.items()}
        for test in () if is_document else tests:
            later = (cell.given or "" for cell in self.assignment.cells[test.test.cell :] if not cell.is_test)
            reused = {name for text in later for s in compile_cell(None, text).statements for name in s.binds}
            own = self.places[test.test.cell] if test.reads & reused else []
            self.places[test.test.cell] = list(dict.fromkeys([before[-1], *own]))

    def _restore_locked_cells(self) -> None:
        for index, sighting in self.alignment.found.items():
            cell = self.assignment.cells[index]
            if cell.is_locked and cell.kind == "code" and sighting.has_id:
                given, own = compile_cell(sighting.cell, cell.given or "").statements, self._in_cell(sighting)
                if own and not set(map(_shape, given)) <= {_shape(self._written[at]) for at in own}:
                    self._take_out(own, given, is_edited=True)
                    self._replaced[own[0]] = [*given, *self._replaced.get(own[0], [self._written[own[0]]])]

    def _end_cells_at_a_raise(self) -> None:
        """As with a stub that is left above the answer."""
        raising = None
        for at, statement in enumerate(self._written):
            if raising and statement.cell == raising.cell:
                self._replaced[at] = []
                self.unreachable |= (
                    {} if self.is_given(statement) else dict.fromkeys(statement.binds, raising)
                )
            elif isinstance(statement.node, ast.Raise) and statement.cell is not None:
                raising = statement

    def _find(self, test: CompiledTest, previous: list[int] | None) -> list[int]:
        """Indexes of the written statements that the test may come before."""
        index, cells = test.test.cell, self.assignment.cells
        visible = compile_cell(None, test.test.visible).statements
        window = self._window(index)
        sighting = self.alignment.found.get(index)
        copy = self._around(sighting, visible) if sighting else self._exact_copy(window, visible)
        others = [self._around(other, visible).start for other in self.alignment.sightings.get(index, ())]
        if copy is None:
            is_part = cells[index].given is None or bool(cells[index].check_line)
            return previous if previous and is_part else [*others[-1:], *self._guesses(test, window)]
        shapes = {_shape(self._written[at]) for at in copy}
        if test.is_refused or not self._is_document:  # later code may need what the learner's copy binds
            place = copy.start
        elif shapes.isdisjoint(map(_shape, visible)) and (cells[index].check_line or not visible):
            place = copy.stop if not cells[index].check_line else max(copy.start, copy.stop - 1)
        else:
            self.copied.add(index)
            kept = self._take_out(copy, visible, is_edited=not shapes.issuperset(map(_shape, visible)))
            place = kept[-1] + 1 if kept else copy.start
            # The judge runs the test, but later code needs its functions in the learner's own process.
            mocks = set[str]().union(*(s.binds for s in visible if not _declares(s)))
            for at in copy:
                if _declares(self._written[at]) and not self._written[at].binds & mocks:
                    self._replaced.pop(at, None)
        self._cursor = max(self._cursor, copy.stop)
        # What the learner typed into the test's cell, or merged with it, may belong after the test.
        own = next((at for at in copy if _shape(self._written[at]) in map(_shape, visible)), copy.start)
        return [place, *[own] * (own < place), *(other for other in others if other != copy.start)]

    def _take_out(self, written: range, given: Sequence[Statement], is_edited: bool) -> list[int]:
        """Leaves what the learner added, as against changed, and returns where that is."""
        shapes, names = set(map(_shape, given)), set[str]().union(*(statement.binds for statement in given))
        for at in written:
            statement = self._written[at]
            if _shape(statement) in shapes or (is_edited and statement.binds <= names):
                self._replaced[at] = []
        return [at for at in written if at not in self._replaced]

    def _in_cell(self, sighting: Sighting) -> range:
        cell = sighting.cell or 0
        return range(bisect_left(self._starts, (cell, 0)), bisect_left(self._starts, (cell + 1, 0)))

    def _around(self, sighting: Sighting, visible: Sequence[Statement]) -> range:
        cell = self._in_cell(sighting)
        if sighting.has_id:
            return cell
        start = next((at for at in cell if self._written[at].last_line >= sighting.first), cell.stop)
        stop = bisect_left(self._starts, (sighting.cell or 0, sighting.last + 1))
        missing = set(map(_shape, visible)) - {_shape(self._written[at]) for at in range(start, stop)}
        while start > cell.start and _shape(self._written[start - 1]) in missing:
            start -= 1
        while stop < cell.stop and _shape(self._written[stop]) in missing:
            stop += 1
        return range(start, stop)

    def _window(self, index: int) -> range:
        """The statements from the nearest cell of the handout above to the nearest below."""
        before, after = self.alignment.before(index), self.alignment.after(index)
        start = max(self._cursor, bisect_left(self._starts, before.start) if before else 0)
        if after is None:
            return range(start, len(self._written))
        has_own_cell = after.cell is not None and not (before and before.cell == after.cell)
        stop = self._in_cell(after).start if has_own_cell else bisect_left(self._starts, after.start)
        return range(start, max(start, stop))

    def _exact_copy(self, window: range, visible: Sequence[Statement]) -> range | None:
        """For a test whose lines are all in other cells too."""
        shapes = list(map(_shape, visible))
        for start in window if shapes else ():
            if list(map(_shape, self._written[start : start + len(shapes)])) == shapes:
                return range(start, start + len(shapes))
        return None

    def _guesses(self, test: CompiledTest, window: range) -> list[int]:
        """The end of the window, and wherever in it a name is about to be used for something else."""
        guesses, bound = [], set[str]().union(*(each.binds for each in self._written[: window.start]))
        cell_start, unbound = window.start, test.reads - bound
        unbound = unbound.difference(*(self._written[at].binds for at in window))
        is_moved = any(unbound & each.binds for each in self._written[window.stop :])
        stop = len(self._written) if is_moved else window.stop
        for at in range(window.start, stop):
            statement = self._written[at]
            if statement.cell is None or statement.cell != self._written[at - 1].cell:
                cell_start = at
            if not statement.imports and test.reads & bound & (statement.binds | statement.names.changes):
                guesses += [cell_start] if cell_start > window.start else []
            bound |= statement.binds
        return [window.stop, *guesses[:MAX_PLACES], stop]

    def _seeding(self, cell: int | None) -> Sequence[Statement]:
        seed, variable = self.assignment.seed, self.assignment.seed_variable
        if seed is None:
            return ()
        generators = f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"
        return compile_cell(cell, f"{variable} = {seed}" if variable else generators).statements


def _declares(statement: Statement) -> bool:
    return statement.only_declares or statement.is_function
