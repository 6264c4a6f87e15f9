"""What the solution and each known mistake do on the public cases, recorded as data.

A handout carries this file in place of the solution and of `mistakes.py`. So it has nothing on a
fixed answer: neither its value, nor the wrong ones that would leave only that.
"""

import inspect
import io
import json
import math
import warnings
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct

from grader.course import Exercise
from grader.course.model import FINGERPRINTS, digest
from grader.course.private import load_mistakes, load_solution
from grader.errors import GraderFault
from grader.judge.budget import Budget
from grader.judge.case_run import WITHHELD, Reference
from grader.judge.observations import Observation
from grader.judge.remote import Subject
from grader.judge.shorter_runs import ShorterRuns, shorter_runs
from grader.judge.suite import Suite, Verdict
from grader.judge.trusted import SolutionReference, Trusted
from grader.mistakes import Function, Mistake
from grader.protocol.calls import Outcome
from grader.source.outline import Outline
from grader.values.packing import Packed, numbers, pack

FORMAT = 3  # raise it whenever the same course would be recorded differently
PROBING = Budget(calls=3_000, factor=10, observe=True)
FIT_NUMBERS = (0.021, 0.29, 0.83)
LOST_BEYOND = 1e60


class Behaviour(Struct, omit_defaults=True):
    """What a function did in one call, without what depends on how it is spelled."""

    value: Packed = None
    raised: str = ""
    lost: bool = False  # it overflowed, left the domain or never ended
    start: tuple[float, ...] = ()  # the first point at which it evaluated a function it was given


class Known(Struct, omit_defaults=True):
    task: str
    id: str
    explanation: str
    shared: bool = False
    pattern: str = ""
    asides: dict[str, str] = {}
    behaviours: dict[str, Behaviour] = {}
    # For a family: the outputs that are `base + slope * number`, as (position, base, slope).
    lines: dict[str, list[tuple[int, float, float]]] = {}


class Fingerprints(Struct, omit_defaults=True):
    digest: str
    parameters: dict[str, list[str]]
    references: dict[str, Outcome]
    mistakes: list[Known]
    shorter_runs: dict[str, ShorterRuns] = {}
    withheld: tuple[str, ...] = ()  # the tasks whose answer is fixed

    def outcome(self, key: str, task: str, arguments: tuple[Any, ...]) -> Outcome:
        if task in self.withheld:
            return WITHHELD
        if key not in self.references:
            raise AssertionError("this call has no recorded reference")
        return self.references[key]


def probe(public: Suite, task: str, subject: Subject, reference: Reference) -> list[Verdict]:
    return [public.run(case, subject, reference, PROBING) for case in public.cases(task)]


def observations(verdicts: list[Verdict]) -> dict[str, Observation]:
    return {seen.key: seen for verdict in verdicts for seen in verdict.observations}


def behaviour_of(seen: Observation) -> Behaviour:
    behaviour = _ending_of(seen)
    behaviour.start = next(iter(seen.outcome.path), ())
    return behaviour


def _ending_of(seen: Observation) -> Behaviour:
    raised = seen.outcome.raised
    if seen.outcome.stop or raised and (raised.is_numerical or raised.kind == "ZeroDivisionError"):
        return Behaviour(lost=True)
    if raised and raised.kind == "UnboundLocalError":
        return Behaviour(raised=raised.kind)  # its message holds a name that the learner chose
    if raised:
        message = raised.message.replace("only length-1 arrays", "only 0-dimensional arrays")  # NumPy 2.4
        return Behaviour(raised=f"{raised.kind}: {message}")
    if not all(abs(number) < LOST_BEYOND for number in numbers(seen.value)):
        return Behaviour(lost=True)
    return Behaviour(pack(seen.value))


def fingerprints_of(exercise: Exercise, public: Suite) -> Fingerprints:
    stored = _stored(exercise)
    if exercise.has_solutions:
        is_whole = stored and stored.digest == _digest(exercise) and not stored.withheld
        return stored if stored and is_whole else _compute(exercise, public)
    if stored is None:
        raise GraderFault(f"{exercise.folder / FINGERPRINTS} is missing or damaged. Get the handout again.")
    return stored


def is_current(exercise: Exercise) -> bool:
    stored = _stored(exercise)
    return stored is not None and stored.digest == _digest(exercise)


def record(exercise: Exercise) -> None:
    solved = Outline.of(exercise.solution_code).definitions
    fixed = tuple(name for name in exercise.task_names if name in solved and solved[name].is_fixed)
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        fingerprints = _compute(exercise, Suite(exercise, exercise.folder / "test_public.py"), fixed)
    text = json.dumps(msgspec.to_builtins(fingerprints), ensure_ascii=False, separators=(",", ":"))
    (exercise.folder / FINGERPRINTS).write_text(text + "\n", encoding="utf-8")


def _stored(exercise: Exercise) -> Fingerprints | None:
    try:
        return msgspec.convert(json.loads((exercise.folder / FINGERPRINTS).read_bytes()), Fingerprints)
    except (OSError, ValueError, msgspec.ValidationError):
        return None


def _digest(exercise: Exercise) -> str:
    without_effect = (
        "groups.json",
        "lesson.py",
        "test_hidden.py",
        "exercise.toml",
        "equivalent.toml",
        "course.toml",
    )
    return digest((path for path in exercise.source_files() if path.name not in without_effect), str(FORMAT))


class _Recorder:
    def __init__(self, exercise: Exercise, withheld: tuple[str, ...]) -> None:
        self.solution, self.withheld = SolutionReference(exercise), withheld
        self.outcomes: dict[str, Outcome] = {}
        self.shorter_runs: dict[str, ShorterRuns] = {}

    def outcome(self, key: str, task: str, arguments: tuple[Any, ...]) -> Outcome:
        if task in self.withheld:
            return WITHHELD
        if key not in self.outcomes and (
            runs := shorter_runs(arguments, partial(self.solution.outcome, key, task))
        ):
            self.shorter_runs[key] = runs
        return self.outcomes.setdefault(key, self.solution.outcome(key, task, arguments))


def _compute(exercise: Exercise, public: Suite, withheld: tuple[str, ...] = ()) -> Fingerprints:
    recorder = _Recorder(exercise, withheld)
    for task in exercise.task_names:
        for case in public.cases(task):
            public.run(case, None, recorder, PROBING)
    solution = load_solution(exercise)
    functions = {
        task: getattr(solution, task)
        for task in exercise.task_names
        if callable(getattr(solution, task, None))
    }
    parameters = {task: list(inspect.signature(function).parameters) for task, function in functions.items()}
    fingerprints = Fingerprints(
        _digest(exercise), parameters, recorder.outcomes, [], recorder.shorter_runs, withheld
    )
    fingerprints.mistakes = [
        _fingerprint(mistake, public, fingerprints)
        for mistake in load_mistakes(exercise)
        if mistake.task not in withheld
    ]
    return fingerprints


def _fingerprint(mistake: Mistake, public: Suite, reference: Reference) -> Known:
    def observe(function: Function) -> dict[str, Observation]:
        subject = Trusted(public.exercise, {mistake.task: function})
        return observations(probe(public, mistake.task, subject, reference))

    known = Known(mistake.task, mistake.id, mistake.explanation, mistake.shared, mistake.pattern)
    known.asides = dict(mistake.asides)
    if not mistake.is_family:
        known.behaviours = {key: behaviour_of(seen) for key, seen in observe(mistake.function).items()}
        return known
    runs = [observe(mistake.function(number)) for number in FIT_NUMBERS]
    for key in (key for key in runs[0] if all(key in run for run in runs)):
        if lines := _straight_lines([list(numbers(run[key].value)) for run in runs], runs[0][key].rel):
            known.lines[key] = lines
    return known


def _straight_lines(outputs: list[list[float]], rel: float) -> list[tuple[int, float, float]]:
    low, middle, high = FIT_NUMBERS
    lines = []
    for position, (first, second, third) in enumerate(zip(*outputs, strict=False)):
        slope = (third - first) / (high - low)
        base = first - slope * low
        is_straight = math.isclose(base + slope * middle, second, rel_tol=min(rel, 1e-6), abs_tol=1e-12)
        is_telling = abs(slope) > 1e-4 * abs(base) or first == second == third
        if is_straight and is_telling and math.isfinite(slope):
            lines.append((position, base, slope))
    # Outputs that ignore the number still have to agree, but cannot be fitted on.
    return lines if any(slope for _, _, slope in lines) else []
