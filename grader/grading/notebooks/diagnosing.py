"""Names, lines, repairs and credit for a wrong answer in a notebook, whose tests are cells."""

import ast
import pickle
from functools import lru_cache, partial
from itertools import compress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from grader.diagnosis import universal
from grader.diagnosis.behaviour import Signature, conduct, digest, plain, shows_work
from grader.diagnosis.borrowing.donors import Lenders, donors_in
from grader.diagnosis.closeness import distance
from grader.diagnosis.drafts import Answer, Draft
from grader.diagnosis.findings import Findings
from grader.diagnosis.naming import Named
from grader.diagnosis.syntax import with_syntax_repaired
from grader.diagnosis.taught import recall
from grader.diagnosis.trials import GENEROUS, LINES_PER_ATTEMPT, Harness, Probe, Tested
from grader.grading.notebooks.key import NotebookKey
from grader.grading.notebooks.tested import CellScore, TestedNotebook, TestRun
from grader.judge.budget import Budget
from grader.judge.cells.compiling import CompiledTest
from grader.judge.cells.running import CellRunner, CellVerdict
from grader.judge.lending import is_plain
from grader.judge.observations import Observation
from grader.judge.scoring import COSTLY
from grader.limits import Stop
from grader.protocol.calls import Outcome
from grader.protocol.patches import Patch
from grader.protocol.screening import Screen
from grader.results import TaskResult
from grader.sandbox.host.schedule import Schedule
from grader.sandbox.host.session import Session
from grader.source.compiled import Statement
from grader.source.reading import Submission
from grader.source.slicing import Extent
from grader.values.comparison import without_addresses
from grader.values.handles import is_handle
from grader.values.packing import Opaque, unpack

MAX_CALLS = 30
RELATIVE, ABSOLUTE = 1e-5, 1e-8
BRIEF_SECONDS = 2
# Attempts are counted, not timed, so that a result is the same on every run. These libraries make each slow.
SLOWNESS = {"torch": 100, "tensorflow": 100, "sklearn": 100, "matplotlib": 40, "scipy": 20, "pandas": 20}
CELL_LINES = 3 * LINES_PER_ATTEMPT  # what it costs to run a test's cell, if it has no call to make on its own
SPARE_CALL_BACKS = 100
MAX_VERIFIED = 4
# Against fewer checks, some edit gives the right yes, no or small number by chance.
ENOUGH_CHECKS = 3


class Model(NamedTuple):
    """How the solution answers a task."""

    lenders: Lenders
    probes: list[Probe]
    values: list[Any]  # from each call that its tests make, and each variable that they read
    call_backs: int = 0  # of a test's own functions, at most, in one call
    statements: frozenset[str] = frozenset()  # all that the task depends on, by their shapes


class NotebookDiagnoser:
    def __init__(self, tested: TestedNotebook, scores: dict[str, CellScore]) -> None:
        self.tested, self.key, self.program, self.scores = tested, tested.key, tested.program, scores
        self.repairs: dict[str, Draft] = {}

    def explain(self, result: TaskResult, public: TestRun | None) -> TaskResult:
        """Nothing that the process says from here on is shown: it sees hidden calls, and borrowed code."""
        task, key = result.name, self.key
        read = sorted(key.read_by(task))
        if any(map(self.program.syntax_error_in, read)) and "SyntaxError" in result.message:
            return with_syntax_repaired(result, read, self.program, partial(self._passes, task))
        failures = [run.verdict for run in self.scores[task].failures]
        is_quick = key.is_quick and not any(run.schedule.stopped for run in self.scores[task].failures)
        model = (
            _model(key, task) if is_quick and key.exercise.has_solutions else Model(Lenders([], []), [], [])
        )
        found = Findings(self._answer(task, model), _endings([public.verdict] if public else []))
        found.unshown, found.may_earn = _endings(failures), key.exercise.has_solutions
        with _session(self.tested, task) as session, found.whatever_happens(session):
            seen = _observe(session, model.probes, found.answer.patch({}))
            probes = {probe: _is_wrong(call) for probe, call in zip(model.probes, seen, strict=True)}
            wrong = list(compress(seen, probes.values()))
            self._name(task, found, seen, wrong, public)
            is_telling = _is_telling(model, key.tests_of[task])
            stops = [call.outcome.stop for call in seen] or [verdict.stop for verdict in failures]
            if is_quick and is_telling and not any(stop in COSTLY for stop in stops):
                harness = self._harness(task, session, probes, failures[0], model.call_backs)
                if repair := found.search(session, harness):
                    self.repairs[task] = repair
        return found.told_in(result)

    def _answer(self, task: str, model: Model) -> Answer:
        """What belongs to an earlier task stays as it is if that passed, or else as it was repaired."""
        done = [name for name, score in self.scores.items() if score.passed or name in self.repairs]
        context, own = _statements(self.tested, task, done)
        repaired = (pair for repair in self.repairs.values() for pair in repair.sources.items())
        settled = {
            statement: text for statement, text in repaired if statement in context and statement not in own
        }
        # The solution's own lines are not at fault, even if an edit there makes up for an earlier one.
        differing = [s for s in self.tested.statements_for(task) if s.shape not in model.statements]
        if own and differing and not settled and set(differing).isdisjoint(own):
            own = differing[::-1]
        return Answer(self.program, own, model.lenders, settled, context)

    def _name(
        self,
        task: str,
        found: Findings,
        seen: list[Observation],
        wrong: list[Observation],
        public: TestRun | None,
    ) -> None:
        failures = [run.verdict for run in self.scores[task].failures]
        signature = Signature(_public_digest(public.verdict) if public else "")
        if found.may_earn:
            cases = digest(test.test.source for test in self.key.tests_of[task])
            signature = Signature(
                signature.public, cases, digest([*map(_ending, failures), *map(conduct, wrong)])
            )
        calls = [call for call in seen if call.arguments]
        found.behaviour = str(signature)
        found.shows_work = shows_work(calls) if len(calls) > 1 else found.answer.uses_data and not calls
        found.unshown = [call.outcome for call in wrong] or found.unshown
        found.taught = recall(self.key.exercise, task, signature)
        if not found.answer.settled and (id := universal.recognise_calls(calls, wrong, [])):
            is_confirmed = id in universal.OTHERWISE_RIGHT and len(calls) >= ENOUGH_CHECKS
            found.names = [Named(id, *universal.MISTAKES[id], is_confirmed)]

    def _passes(self, task: str, submission: Submission) -> bool:
        repaired = TestedNotebook(self.key, submission, self.tested.is_history)
        return repaired.judge([task], seconds=min(BRIEF_SECONDS, self.key.limits.cpu_seconds))[task].passed

    def _harness(
        self, task: str, session: Session, probes: dict[Probe, bool], failure: CellVerdict, call_backs: int
    ) -> Harness:
        key, test = self.key, failure.test
        runners: list[CellRunner] = []

        def run_cell(session: Session, draft: Draft) -> Tested:
            if not runners or runners[0].process is not session.loader.process:
                runners[:] = [CellRunner(session, key.folder, key.surroundings)]
                runners[0].remote.find_reference = lambda *call: Outcome(calls=call_backs)
            budget = Budget(SPARE_CALL_BACKS, factor=3, fuel=GENEROUS.fuel, patch=draft.patch)
            with key.folder.entered():
                verdict = runners[0].run(test, key.expected[test.test.cell], budget, is_copied=False)
            outcomes = [call.outcome for call in verdict.observations]
            # Each call of a test's lambda crosses between the processes, and costs as much as an attempt.
            charged = [Outcome(lines=each.lines + each.calls * LINES_PER_ATTEMPT // 2) for each in outcomes]
            return Tested(verdict.passed, [*charged, Outcome(stop=verdict.stop, lines=CELL_LINES)])

        def verify(draft: Draft) -> bool:
            session.close()  # a launcher has one process at a time
            submission = self.tested.submission
            cells = tuple(replace(cell, source=draft.applied_to(cell)) for cell in submission.cells)
            return self._passes(task, replace(submission, cells=cells))

        is_probed = any(probes.values())
        used = {name for statement in self.tested.statements_for(task, True) for name in statement.imports}
        slowness = max([1 if is_probed else 2, *(SLOWNESS.get(name, 1) for name in used)])
        attempts = key.limits.attempts / slowness
        return Harness([] if is_probed else [run_cell], probes, attempts, verify, attempts / MAX_VERIFIED)


def _statements(
    tested: TestedNotebook, task: str, done: list[str]
) -> tuple[list[Statement], list[Statement]]:
    """All that the task needs, and the part of it that is its own: first what its tests read."""
    order = [test.task for test in tested.key.tests]
    earlier = (name for name in done if order.index(name) < order.index(task))
    theirs = {statement for name in earlier for statement in tested.statements_for(name)}
    read = tested.key.read_by(task)
    own = [s for s in tested.statements_for(task) if s not in theirs or s.is_function and s.binds & read]
    return tested.statements_for(task, given_too=True), sorted(own, key=lambda s: s.binds.isdisjoint(read))


def _session(tested: TestedNotebook, task: str) -> Session:
    """At the place of the task's last test."""
    key, program, context = tested.key, tested.program, set(tested.statements_for(task, given_too=True))
    needed = {position for position, statement in enumerate(program.statements) if statement in context}
    seconds = min(BRIEF_SECONDS, key.limits.cpu_seconds)
    session = Session(key.launcher, program, schedule=Schedule(program, needed, seconds=seconds))
    session.loader.run_to(max(program.places[test.test.cell][0] for test in key.tests_of[task]))
    session.patient, session.cpu_seconds = False, seconds
    return session


@lru_cache(maxsize=512)
def _model(key: NotebookKey, task: str) -> Model:
    tested = key.tested(key.solution)
    _, own = _statements(tested, task, key.automatic)
    tests, read = key.tests_of[task], key.read_by(task)
    functions = {n for s in own if s.is_function and not isinstance(s.node, ast.ClassDef) for n in s.binds}
    variables = {
        name for s in own if not s.is_function and not s.imports for name in s.binds | s.names.changes
    }
    asked = {(name, pickle.dumps(())): None for name in sorted(variables & read)}

    def note(key: str, name: str, arguments: tuple[Any, ...]) -> None:
        if name in functions and len(asked) < MAX_CALLS and is_plain(arguments):
            asked[name, pickle.dumps(arguments)] = None  # as they are before the call can change them

    tested.before_call = note
    runs = tested.run(tests, Extent.LEAN).values() if any(s.is_function for s in own) else ()
    calls = [call for run in runs for call in run.verdict.observations]
    values, call_backs = (
        [call.value for call in calls],
        max((call.outcome.calls for call in calls), default=0),
    )
    blanks = [Probe(name, pickle.loads(arguments), Outcome(lines=1_000_000)) for name, arguments in asked]
    with _session(tested, task) as session:
        answered = _observe(session, blanks, Patch((), ()))
    probes = [
        Probe(call.task, call.arguments, call.outcome, RELATIVE, ABSOLUTE)
        for call in answered
        if call.outcome.returned and not isinstance(call.value, Opaque | None)
    ]
    values += [unpack(probe.right.value) for probe in probes if not probe.arguments]
    return Model(
        Lenders.of([donors_in(tested.program, own)]),
        sorted(probes, key=lambda p: p.right.lines),
        values,
        call_backs,
        frozenset(statement.shape for statement in tested.statements_for(task)),
    )


def _observe(session: Session, probes: list[Probe], patch: Patch) -> list[Observation]:
    calls = [GENEROUS.call(probe.name, probe.arguments, probe.right, session.limits) for probe in probes]
    reply = session.call(Screen(calls, [patch])) if calls else Outcome()
    outcomes = (
        reply.tried
        if len(reply.tried) == len(calls)
        else [Outcome(stop=reply.stop or Stop.CRASH)] * len(calls)
    )
    return [
        Observation(
            "", p.name, p.arguments, own, p.right, unpack(own.value), (unpack(p.right.value),), p.rel, p.abs
        )
        for p, own in zip(probes, outcomes, strict=True)
    ]


def _is_wrong(call: Observation) -> bool:
    assert call.reference
    return distance(call.outcome, call.reference, call.rel, call.abs) > 0


def _is_telling(model: Model, tests: list[CompiledTest]) -> bool:
    """Whether an edit is unlikely to pass by chance."""
    values = [value for value in model.values if not isinstance(value, Opaque | None)]
    is_rare = any(not (isinstance(value, Real | np.bool_) and value in range(-9, 10)) for value in values)
    return is_rare or max(len(values), sum(len(test.conditions) for test in tests)) >= ENOUGH_CHECKS


def _endings(verdicts: list[CellVerdict]) -> list[Outcome]:
    """The last call of each, if that raised."""
    last = (call.outcome for verdict in verdicts for call in verdict.observations[-1:])
    return [outcome for outcome in last if outcome.raised]


def _ending(verdict: CellVerdict) -> tuple[object, ...]:
    """Where a test failed, and on what."""
    kind = verdict.raised.kind if verdict.raised else ""
    values = (plain(value) for value in verdict.values.values() if not is_handle(value))
    shown = without_addresses(verdict.shown)
    return verdict.test.test.cell, verdict.line, verdict.stop and "stopped", kind, shown, *values


def _public_digest(verdict: CellVerdict) -> str:
    """A test ends at its first failure. A crash, or a wrong yes or no, has too many causes to go by."""
    is_telling = verdict.shown not in ("", "True", "False") or any(
        type(v) is not bool for v in verdict.values.values()
    )
    return digest(_ending(verdict)) if is_telling and not verdict.is_learners_error else ""
