"""Runs one test cell after another against one learner process."""

import copy
import io
import traceback
import warnings
from contextlib import nullcontext, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from grader.course.notebooks.assignment import Style
from grader.errors import GraderFault
from grader.judge.budget import Budget
from grader.judge.cells.compiling import FILENAME, CompiledTest, TestStep
from grader.judge.cells.conditions import KEEP, Condition, Kept
from grader.judge.cells.folder import TestFolder
from grader.judge.cells.guard import ceiling_for, memory_limit
from grader.judge.cells.outputs import is_literal, same_output
from grader.judge.cells.patching import LEARNERS, learners, patching
from grader.judge.cells.scope import Scope
from grader.judge.cells.surroundings import Surroundings
from grader.judge.observations import CallFailed, Observation, outcome_of
from grader.judge.remote import Remote
from grader.limits import Stop
from grader.protocol.calls import Raised
from grader.protocol.loading import Loaded
from grader.sandbox.child.raised import describe
from grader.sandbox.host.session import Session
from grader.values.handles import is_handle

CALLS_PER_TEST = 3  # a whole test may take as long as this many calls


@dataclass
class Expectation:
    """What the solution showed about a test."""

    output: str | None  # None if anything but False will do
    permitted: frozenset[str] | None = None  # what the test may ask of a handle


class WrongOutput(AssertionError):
    def __init__(self, shown: str, expected: str) -> None:
        self.shown, self.expected = shown, expected


@dataclass
class CellVerdict:
    test: CompiledTest
    points: float = 0
    error: BaseException | None = None
    stop: Stop | None = None
    raised: Raised | None = None  # `error`, described
    is_learners_error: bool = False
    step: TestStep | None = None  # the last that was begun
    line: int = 0
    condition: Condition | None = None
    values: dict[int, Any] = field(default_factory=dict)  # its operands
    observations: list[Observation] = field(default_factory=list)
    taken: frozenset[str] = frozenset()  # the learner's names that it read
    is_public: bool = True  # nothing hidden can have found its way into this
    shown: str = ""
    used: frozenset[str] = frozenset()

    @property
    def passed(self) -> bool:
        return self.error is None and self.points >= self.test.test.points


class CellRunner:
    def __init__(self, session: Session, folder: TestFolder, surroundings: dict[int, Surroundings]) -> None:
        self.session, self.folder, self.surroundings = session, folder, surroundings
        self.process = session.loader.ready(session.patient)
        self.remote = Remote(session)
        session.loader.call_back = self.remote.call_back
        self.scope = Scope(self.remote, session.program)
        self.is_clean = True  # no hidden test has bound a name, or told the process anything
        self.public: Loaded | None = None  # the last report from while that was so
        self._cell, self._ceiling = -1, ceiling_for(session.limits.memory_mb)

    def run(self, test: CompiledTest, expected: Expectation, budget: Budget, is_copied: bool) -> CellVerdict:
        verdict, kept, cell = CellVerdict(test), Kept(test.conditions), test.test.cell
        between = [each.renewed for at, each in self.surroundings.items() if self._cell < at <= cell]
        self._cell, files = cell, self.folder.named_by(test)
        self.scope.begin(test, self.surroundings[cell], set[str]().union(*between), is_copied)
        self.scope.update({KEEP: kept, LEARNERS: partial(learners, self.remote)})
        self.remote.seconds = CALLS_PER_TEST * self.session.cpu_seconds
        try:
            self._close_figures(test, budget)
            with (
                memory_limit(self._ceiling),
                patching(self.remote) if test.may_patch else nullcontext(),
                self.remote.test(budget, expected.permitted, seed=False),
            ):
                try:
                    self._steps(verdict, expected, files)
                except Exception:
                    self.scope.share()
                    raise
        except (KeyboardInterrupt, GraderFault):
            raise
        except BaseException as error:
            self._fail(verdict, error, kept)
        verdict.observations, verdict.used = list(self.remote.observations), self.remote.used
        verdict.taken, verdict.is_public = frozenset(self.scope.taken), self.is_clean
        self.scope.end()
        for name in files:
            self.folder.remove(name)
        return verdict

    def _close_figures(self, test: CompiledTest, budget: Budget) -> None:
        """As Jupyter does between cells. A test that only looks at the current figure still finds it."""
        calls = not test.reads.isdisjoint(self.session.program.dependencies.functions)
        if calls and "matplotlib.pyplot" in self.session.loader.schedule.libraries:
            with self.remote.test(budget, None, seed=False):
                self.remote.module("matplotlib.pyplot").close("all")

    def _steps(self, verdict: CellVerdict, expected: Expectation, files: list[str]) -> None:
        value, printed, complaints = None, io.StringIO(), io.StringIO()
        agreed: dict[str, bytes | None] = {}
        options = self.surroundings[verdict.test.test.cell].print_options
        # What a test sets for its own process must not last until the next submission.
        with (
            redirect_stdout(printed),
            redirect_stderr(complaints),
            warnings.catch_warnings(),
            np.printoptions(**options),
            np.errstate(**np.geterr()),
        ):
            for step in verdict.test.steps:
                verdict.step = step
                value = self._step(step, files, agreed)
            self.scope.share()
            self._conclude(verdict, expected, value, printed.getvalue(), complaints.getvalue())

    def _step(self, step: TestStep, files: list[str], agreed: dict[str, bytes | None]) -> Any:
        self.scope.set_hidden(step.is_hidden)
        statement, requests = step.statement, self.remote.requests
        try:
            for name in files:
                self.folder.exchange(name, self.remote, agreed)
            self.folder.hand_over(statement, self.surroundings[self._cell], self.remote)
            return eval(step.code, self.scope)
        finally:
            leaves = statement.names.changes or (statement.binds and not statement.imports)
            self.is_clean &= not (step.is_hidden and (leaves or self.remote.requests != requests))

    def _conclude(
        self, verdict: CellVerdict, expected: Expectation, value: Any, printed: str, complaints: str
    ) -> None:
        test = verdict.test.test
        is_false = not is_handle(value) and isinstance(value, bool | np.bool_) and not value
        points = test.points
        if test.style is Style.DOCTEST and verdict.test.is_whole:
            shown = "" if value is None else repr(value)
            verdict.shown = printed + shown
            if expected.output is None:
                if is_false:
                    raise WrongOutput(shown, "True")
            elif (is_handle(value) and is_literal(expected.output)) or not (
                same_output(shown, expected.output) or same_output(verdict.shown, expected.output)
            ):
                raise WrongOutput(verdict.shown, expected.output)
        elif test.style is Style.PLAIN and is_false:
            raise WrongOutput("False", "True")
        elif test.style is Style.NBGRADER:
            if complaints.strip() and verdict.test.may_complain:
                raise AssertionError(complaints.strip())
            is_number = not is_handle(value) and isinstance(value, Real) and not isinstance(value, bool)
            if is_number and verdict.test.is_whole and 0 <= value < points:
                points = float(value)
        verdict.points = points

    def _fail(self, verdict: CellVerdict, error: BaseException, kept: Kept) -> None:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == FILENAME]
        verdict.points, verdict.error = 0, error.with_traceback(None)
        verdict.line = lines[-1] if lines else verdict.step.statement.line if verdict.step else 0
        outcome = error.outcome if isinstance(error, CallFailed) else outcome_of(error)
        if outcome:
            verdict.stop, verdict.raised, verdict.is_learners_error = outcome.stop, outcome.raised, True
        elif isinstance(error, MemoryError):
            verdict.stop = Stop.MEMORY
        else:
            with suppress(BaseException):
                verdict.raised = describe(error, ())
        if verdict.stop:
            self.session.close()  # it may be in the middle of a reply
        if kept.condition and verdict.line in kept.condition.lines:
            verdict.condition, verdict.values = kept.condition, dict(kept.values)
            # By the time they are described, what the learner's code did to them in place has been undone.
            for slot, value in kept.values.items():
                if self.remote.as_given(value) is not value:
                    verdict.values[slot] = copy.copy(value)
