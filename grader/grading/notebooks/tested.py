"""Runs an exercise's tests against one submission, each at its place."""

import ast
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import psutil

from grader.grading.losses import Losses
from grader.grading.notebooks.placing import NotebookProgram
from grader.grading.obstacles import MORE_ROOM, Obstacle
from grader.judge.budget import Budget
from grader.judge.cells.compiling import CompiledTest
from grader.judge.cells.running import CellRunner, CellVerdict
from grader.limits import Stop
from grader.protocol.loading import Loaded
from grader.results import Note
from grader.sandbox.host.schedule import Schedule
from grader.sandbox.host.session import Session
from grader.source.compiled import Statement
from grader.source.effects import FILES, SAVES
from grader.source.reading import Submission
from grader.source.slicing import Extent, Wanted

if TYPE_CHECKING:
    from grader.grading.notebooks.key import NotebookKey

SLOW_FACTOR = 3  # code without a `while` loop is slow rather than endless, and gets this many times the limit
JUDGE_FACTOR = 6  # the judge has this many times the limit for its own part of a test
MORE_LIMITS = MORE_ROOM._replace(
    remedy="add a line such as `# LIMITS cpu_seconds=300 memory_mb=8000` to the notebook and run again"
)


class PlacedTest(NamedTuple):
    place: int
    test: CompiledTest
    counts: bool = True  # else it is run only for what it leaves behind


@dataclass
class TestRun:
    """One run of one test."""

    verdict: CellVerdict
    place: int
    schedule: Schedule
    loaded: Loaded
    public: Loaded | None  # as much of that as no hidden test can have had a part in
    seconds: float  # of the test, or of the statements before it if that is more


@dataclass
class CellScore:
    points: float
    runs: list[TestRun]

    @property
    def failures(self) -> list[TestRun]:
        return [run for run in self.runs if not run.verdict.passed]

    @property
    def passed(self) -> bool:
        return not self.failures


class TestedNotebook:
    def __init__(self, key: "NotebookKey", submission: Submission, is_history: bool = False) -> None:
        """With `is_history`, the cells are those that a kernel has run so far."""
        self.key, self.submission, self.is_history = key, submission, is_history
        self.before_call: Callable[[str, str, tuple[Any, ...]], None] = lambda key, called, arguments: None
        self.alignment = key.landmarks.align(submission)
        self.program = NotebookProgram(key.limited, submission, self.alignment, key.tests, not is_history)
        self.slicer = self.program.slicer
        self.is_timed = False
        self.ran: set[int] = set()
        self.cut: dict[int, int] = {}  # statements that are not reached, and the one that raised above each
        self._public: tuple[Schedule, Loaded, bool] | None = None

    def judge(
        self, tasks: Iterable[str], hidden: bool = True, seconds: float | None = None
    ) -> dict[str, CellScore]:
        """With `seconds`, that is the limit, and slow code gets no second chance."""
        names = set(tasks)
        tests = [test if hidden else self.key.visible[test] for test in self.key.tests if test.task in names]
        runs = self.run(tests, Extent.LEAN, seconds)
        doubtful = [test for test, run in runs.items() if self._is_doubtful(run, seconds is None)]
        for test, run in self.run(doubtful, Extent.WARY, seconds).items():
            if run.verdict.points >= runs[test].verdict.points:
                runs[test] = run
        runs |= self._with_cells_cut_short(runs, seconds)
        return {name: self._score(name, [runs[t] for t in tests if t.task == name]) for name in names}

    def run(
        self, tests: Sequence[CompiledTest], extent: Extent, seconds: float | None = None
    ) -> dict[CompiledTest, TestRun]:
        """In one process, unless it has to be stopped. A test with several places keeps its best result."""
        if not tests:
            return {}
        placed_tests = self._placed_tests(tests, every_place=extent is Extent.WARY)
        needed = self._needed(placed_tests, extent)
        self.ran |= needed
        needed -= self.cut.keys()
        is_patient = extent is Extent.WARY and seconds is None
        patient = {
            at for at in needed if is_patient and not self._may_be_endless([self.program.statements[at]])
        }
        schedule = Schedule(self.program, needed, patient, seconds)
        runs: dict[CompiledTest, TestRun] = {}
        pending, done = deque(placed_tests), list[PlacedTest]()
        with (
            Session(self.key.launcher, self.program, schedule=schedule) as session,
            self.key.folder.entered(),
            ExitStack() as remotes,
        ):
            runner: CellRunner | None = None
            while pending:
                placed = pending[0]
                if done and runner and session.loader.process is not runner.process:
                    session.close()  # what earlier tests left behind has gone with the process
                    pending.extendleft(each._replace(counts=False) for each in reversed(done))
                    done = []
                    continue
                started = self._clock(session)
                session.loader.run_to(placed.place)
                process = session.loader.ready(session.patient)
                if runner is None or process is not runner.process:
                    if done:
                        continue
                    runner, started = CellRunner(session, self.key.folder, self.key.surroundings), 0
                    runner.remote.find_reference = self.before_call
                    remotes.callback(runner.remote.close)  # else a handle could start another process
                is_slow = is_patient and not self._may_be_endless(self.statements(placed.test, placed.place))
                session.cpu_seconds = seconds or self.key.limits.cpu_seconds * (SLOW_FACTOR if is_slow else 1)
                run = self._run_one(pending.popleft(), runner, schedule, started)
                best = runs.get(placed.test)
                if placed.counts and (best is None or _is_better(run, best, self._places(placed.test)[0])):
                    runs[placed.test] = run
                if placed.test.touches and not run.verdict.stop:
                    done.append(placed)
        return runs

    def statements_for(self, task: str, given_too: bool = False) -> list[Statement]:
        """Those that the task's tests depend on."""
        tests = self.key.tests_of[task]
        found = {each for test in tests for each in self.statements(test, self._places(test)[0])}
        return [
            s for s in self.program.statements if s in found and (given_too or not self.program.is_given(s))
        ]

    def losses(self, run: TestRun) -> Losses:
        return Losses(run.schedule, run.loaded, self.key.launcher.confinement.protected, run.place)

    def obstacle(self, run: TestRun) -> Obstacle | None:
        """What could not be run here, if that is why the test failed."""
        verdict = run.verdict
        if verdict.stop is Stop.LIBRARY:
            return MORE_LIMITS
        losses, names = self.losses(run), set(verdict.taken)
        if self.key.folder.named_by(verdict.test):
            savers = (
                s for s in self.statements(verdict.test, run.place) if self.slicer.effects.uses(s, SAVES)
            )
            names.update(*(statement.names.reads for statement in savers))
        raised = [each for each in (verdict.raised,) if each and each.filename not in self.key.saved]
        calls = (each.outcome for each in verdict.observations)
        obstacle = losses.obstacle_to_passing(names, raised, bool(verdict.stop), calls, self.key.absent)
        if verdict.stop:
            return None if obstacle is MORE_ROOM else obstacle
        if obstacle is None and verdict.taken.isdisjoint(self.program.outline.bound):
            obstacle = next(filter(None, map(losses.obstacle_to_defining, sorted(verdict.taken))), None)
        if obstacle and obstacle.subject in self.key.saved:
            return None  # saving that file is the task
        if obstacle is not MORE_ROOM:
            return obstacle
        return None if self.endless_statement(run) else MORE_LIMITS

    def endless_statement(self, run: TestRun) -> Statement | None:
        """One with a `while` loop that the test needs, and that was stopped."""
        stopped = {self.program.statements[at] for at in run.schedule.stopped}
        needed = self.statements(run.verdict.test, run.place) if stopped else []
        return next((each for each in needed if each in stopped and self._may_be_endless([each])), None)

    def notes(self) -> tuple[Note, ...]:
        """From the process that got furthest before a hidden test told it anything."""
        if self._public is None:
            return ()
        schedule, loaded, flooded = self._public
        return Losses(schedule, loaded, self.key.launcher.confinement.protected).notes(flooded)

    def _with_cells_cut_short(
        self, runs: dict[CompiledTest, TestRun], seconds: float | None
    ) -> dict[CompiledTest, TestRun]:
        """A test must not pass on the strength of what follows a crash in the answer's own cell."""
        earning = {test: run for test, run in runs.items() if run.verdict.error is None}
        suspects = {test: self._after_crashes(run) for test, run in earning.items()}
        tests = [test for test in suspects if suspects[test]]
        # Leaving something out may have caused the crash.
        for test, run in self.run(tests, Extent.WARY, seconds).items():
            self.cut |= self._after_crashes(run).items() & suspects[test].items()
        self.slicer.failed |= self.cut.keys()
        return self.run([test for test in tests if suspects[test].keys() & self.cut], Extent.WARY, seconds)

    def _after_crashes(self, run: TestRun) -> dict[int, int]:
        """Of the statements that the test needs."""
        statements, found = self.program.statements, dict[int, int]()
        crashes = [(each.position, each.raised) for each in run.loaded.failures if not each.helper]
        needed = self._needed([PlacedTest(run.place, run.verdict.test)], Extent.LEAN) if crashes else set()
        for position, raised in crashes:
            if position in needed and raised and raised.kind != "EOFError":
                crashed = statements[position]
                rest = [at for at in needed if at > position and statements[at].cell == crashed.cell]
                if rest and crashed.cell is not None and not crashed.magic:
                    is_own = not self.losses(run).obstacle_to_passing(set(crashed.names.reads), [raised])
                    found = dict.fromkeys(rest if is_own else (), position) | found
        return found

    def _run_one(self, placed: PlacedTest, runner: CellRunner, schedule: Schedule, started: float) -> TestRun:
        session, cell = runner.session, placed.test.test.cell
        loaded, arrived = session.loader.latest, self._clock(session)
        assert loaded
        self.slicer.failed.update((failure.position for failure in loaded.failures), schedule.stopped)
        if runner.is_clean and (not self._public or len(loaded.failures) >= len(self._public[1].failures)):
            self._public = schedule, loaded, session.flooded
        runner.public = loaded if runner.is_clean else runner.public
        judge_started, budget = time.process_time(), Budget(self.key.limits.calls, factor=0)
        verdict = runner.run(placed.test, self.key.expected[cell], budget, cell in self.program.copied)
        seconds = self._clock(session) - arrived + (time.process_time() - judge_started) / JUDGE_FACTOR
        return TestRun(
            verdict, placed.place, schedule, loaded, runner.public, max(seconds, arrived - started)
        )

    def _clock(self, session: Session) -> float:
        with suppress(psutil.Error):
            if self.is_timed and (process := session.loader.process):
                return sum(psutil.Process(process.child.pid).cpu_times()[:2])
        return 0

    def _places(self, test: CompiledTest) -> list[int]:
        return self.program.places[test.test.cell]

    def _placed_tests(self, tests: Sequence[CompiledTest], every_place: bool) -> list[PlacedTest]:
        """With the earlier tests whose names, or whose changes to an object, they may need."""
        asked = {test.test.cell: test for test in tests}
        has_hidden = any(step.is_hidden for test in tests for step in test.steps)
        placed_tests: list[PlacedTest] = []
        for earlier in reversed(self.key.tests):
            if test := asked.get(earlier.test.cell):
                placed_tests += [
                    PlacedTest(at, test) for at in self._places(test)[: None if every_place else 1]
                ]
            elif placed_tests and earlier.touches and not earlier.is_refused:
                test = earlier if has_hidden else self.key.visible[earlier]
                if not self._read_by(placed_tests).isdisjoint(test.touches):
                    placed_tests.append(PlacedTest(self._places(test)[0], test, counts=False))
        return sorted(placed_tests, key=lambda placed: (placed.place, placed.test.test.cell))

    def _read_by(self, placed_tests: list[PlacedTest]) -> set[str]:
        needed = (self.program.statements[at] for at in self._needed(placed_tests, Extent.LEAN))
        return set[str]().union(
            *(placed.test.reads for placed in placed_tests), *(s.names.reads for s in needed)
        )

    def _needed(self, placed_tests: Collection[PlacedTest], extent: Extent) -> set[int]:
        needed = self.slicer.needed(
            [self._wanted(placed.test, placed.place) for placed in placed_tests], extent
        )
        whole = (placed.place for placed in placed_tests if placed.test.test.cell in self.key.needs_whole)
        return needed | set(range(max(whole, default=-1) + 1))

    def _wanted(self, test: CompiledTest, place: int) -> Wanted:
        names = self.key.surroundings[test.test.cell].of_learner(test.reads)
        return place, names | {FILES} if self.key.folder.named_by(test) else names

    def statements(self, test: CompiledTest, place: int) -> list[Statement]:
        needed = self.slicer.needed([self._wanted(test, place)], Extent.LEAN)
        return [self.program.statements[position] for position in sorted(needed)]

    def _may_be_endless(self, statements: list[Statement]) -> bool:
        called = self.program.reached_from(*statements)
        reached = [*statements, *(statement for statement in called if statement.is_function)]
        return any(isinstance(node, ast.While) for each in reached for node in ast.walk(each.node))

    def _is_doubtful(self, run: TestRun, is_patient: bool) -> bool:
        """Whether running more, for longer, or at another place, might make it pass."""
        verdict, schedule = run.verdict, run.schedule
        if verdict.passed:
            return False
        if verdict.stop:
            is_slow = verdict.stop is Stop.CPU and is_patient
            return is_slow and not self._may_be_endless(self.statements(verdict.test, run.place))
        needed = self._needed([PlacedTest(run.place, verdict.test)], Extent.WARY)
        was_stopped = (
            is_patient and bool(needed & schedule.stopped.keys()) and not self.endless_statement(run)
        )
        return was_stopped or not needed <= schedule.needed or len(self._places(verdict.test)) > 1

    def _score(self, task: str, runs: list[TestRun]) -> CellScore:
        question, score = self.key.questions[task], CellScore(0, runs)
        if score.passed:
            score.points = question.points
        elif not question.all_or_nothing:
            score.points = round(sum(run.verdict.points for run in runs), 4)
        return score


def _is_better(run: TestRun, best: TestRun, likeliest: int) -> bool:
    def rank(each: TestRun) -> tuple[bool, float, bool]:
        return each.verdict.passed, each.verdict.points, each.place == likeliest

    return rank(run) > rank(best)
