"""One run of one test case: the objects behind its fixtures, and a record of the calls it made."""

import copy
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Protocol

import msgspec
import pytest

from grader.course import Exercise
from grader.course.private import load_solution
from grader.errors import GraderFault
from grader.judge.budget import Budget
from grader.judge.lending import is_plain
from grader.judge.observations import CallFailed, Observation, outcome_of, with_extras
from grader.judge.remote import Remote, Subject
from grader.judge.trusted import Trusted
from grader.protocol.calls import Extras, Outcome
from grader.protocol.recorded import Recorded
from grader.values import randomness
from grader.values.comparison import ABSOLUTE, RELATIVE, Mismatch, difference
from grader.values.kinds import kind_of
from grader.values.packing import pack, unpack
from grader.values.sharing import digest

FROM_SOLUTION: Any = object()
CHANGED_ARGUMENT = "changed an argument that belongs to its caller"
WITHHELD = Outcome()  # in a handout, the reference of a fixed answer
# What NumPy says from 2.4 on, where it used to take the number out of an array of one entry.
_NOT_A_NUMBER = ("only 0-dimensional arrays can be converted", "setting an array element with a sequence")
_USUAL = frozenset({float, int, bool, str, Recorded})


class Unchecked(BaseException):
    """The rest of the test needs an answer that is withheld, so it has passed as far as it can go."""


class Reference(Protocol):
    def outcome(self, key: str, task: str, arguments: tuple[Any, ...]) -> Outcome: ...


class SolutionRaised(AssertionError):
    pass


class CaseRun:
    def __init__(
        self,
        case: str,
        task: str,
        subject: Subject | None,
        reference: Reference,
        budget: Budget,
        exercise: Exercise,
        item: pytest.Function,
    ) -> None:
        self.case, self.task = case, task
        self.subject = subject  # None replays the reference
        self.reference, self.budget, self.exercise = reference, budget, exercise
        self.remote = Remote(subject or Trusted(exercise, fuel=None), case, observes_reading=True)
        self.remote.find_reference = self._before_call
        self._is_public = item.path.name == "test_public.py"
        self._listens = not {"capsys", "capfd"}.isdisjoint(item.fixturenames)
        self._references_asked = 0
        self._seeded: randomness.GeneratorWatch
        self._last_draws: randomness.State | None = None  # the generators before the learner's last call

    @property
    def observations(self) -> list[Observation]:
        return self.remote.observations

    @contextmanager
    def running(self, permitted: frozenset[str] | None) -> Iterator[None]:
        try:
            with self.remote.test(self.budget, permitted):
                self._seeded = randomness.GeneratorWatch()
                yield
        except BaseException as error:
            # An exception that the test expected is not why it failed.
            seen = self.observations
            while seen and seen[-1].outcome.raised and seen[-1].outcome is not outcome_of(error):
                seen.pop()
            raise
        finally:
            self.remote.close()
            del self.remote.find_reference  # a cycle would keep all that was observed until a collection

    def fixture(self, name: str) -> object:
        if name == "compare":
            return self.compare
        return (
            _Names(self._learners, partial(self.remote.set, until_closed=True))
            if name == "learner"
            else _Names(self._solutions, None)
        )

    def compare(
        self,
        *arguments: Any,
        rel: float = RELATIVE,
        abs: float = ABSOLUTE,
        expected: Any = FROM_SOLUTION,
        tidy: Callable[[Any], Any] | None = None,
        untouched: bool = False,
        any_numpy: bool = False,
        **keywords: Any,
    ) -> Any:
        """Calls the task's function and compares its answer with the solution's, or with `expected`."""
        seen = self._observe(arguments, keywords, needs_reference=expected is FROM_SOLUTION)
        if any_numpy and seen.outcome.raised and seen.outcome.raised.message.startswith(_NOT_A_NUMBER):
            self._try_without_axes(seen)
        if seen.reference is WITHHELD and expected is FROM_SOLUTION and seen.outcome.returned:
            raise Mismatch("returned nothing") if seen.value is None else Unchecked
        if seen.reference and expected is FROM_SOLUTION:
            expected = unpack(seen.reference.value)
        if tidy:
            expected = tidy(expected)
            seen.value = _tidied(seen.value, tidy)
        seen.expected, seen.rel, seen.abs = (expected,), rel, abs
        if not seen.outcome.returned:
            raise CallFailed(seen.outcome)
        if problem := difference(seen.value, expected, rel, abs):
            raise Mismatch(problem, expected)
        if untouched and seen.outcome.changed_arguments:
            raise Mismatch(CHANGED_ARGUMENT)
        return seen.value

    def _try_without_axes(self, seen: Observation) -> None:
        """Every version of NumPy turns an array with no axes into a float."""
        assert self.subject
        arguments = tuple(a.squeeze() if getattr(a, "shape", ()) == (1,) else a for a in seen.arguments)
        outcome = self.subject.call(
            self.budget.call(self.task, arguments, seen.reference, self.exercise.limits)
        )
        if outcome.returned:
            seen.arguments, seen.outcome, seen.value = arguments, outcome, unpack(outcome.value)

    def _observe(
        self, given: tuple[Any, ...], keywords: dict[str, Any], needs_reference: bool
    ) -> Observation:
        key, arguments = self.remote.next_key(), with_extras(given, keywords)
        sent = _sent(given, keywords, self._seeded.changes())
        wanted = needs_reference or self.subject is None or self.budget.observe or self.budget.patch
        reference = self._reference_outcome(key, self.task, sent) if wanted else None
        if self.subject is None:
            outcome = reference
        elif not self._listens and (_USUAL.issuperset(map(type, arguments)) or is_plain(arguments)):
            outcome = self.subject.call(self.budget.call(self.task, sent, reference, self.exercise.limits))
        else:
            outcome = self._call_over_link(given, keywords)
        assert outcome
        return self.remote.observe(
            Observation(key, self.task, arguments, outcome, reference, unpack(outcome.value))
        )

    def _call_over_link(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Outcome:
        """As `compare` calls with plain data: the test's own values stay as they are."""
        copies, named = _copied(arguments), _copied(keywords)
        before = digest((copies, named))
        calls = self.remote.calls
        try:
            value = pack(self.remote.get(self.task)(*copies, **named))
        except (Exception, CallFailed) as error:
            if outcome_of(error) is None:
                raise
            value = None
        self.remote.calls = calls  # it has its key already
        outcome = self.observations.pop().outcome
        outcome.value, outcome.changed_arguments = value, digest((copies, named)) != before
        return outcome

    def _learners(self, name: str) -> Any:
        if self.subject is None and not self.exercise.has_solutions:
            return partial(self._replay, name)
        try:
            return self.remote.get(name)
        except NameError as error:
            vars(missing := AttributeError(str(error))).update(vars(error))
            raise missing from None

    def _replay(self, task: str, /, *given: Any, **keywords: Any) -> Any:
        key, arguments = self.remote.next_key(), with_extras(given, keywords)
        outcome = self._reference_outcome(key, task, arguments)
        return self.remote.observe(
            Observation(key, task, arguments, outcome, outcome, unpack(outcome.value))
        ).value

    def _before_call(self, key: str, called: str, arguments: tuple[Any, ...]) -> Outcome | None:
        self._last_draws = self._seeded.changes()
        wanted = self.subject is None or self.budget.observe or self.budget.patch
        is_function = called in self.exercise.task_names and called not in self.exercise.valued_tasks
        if wanted and is_function and is_plain(arguments):
            with suppress(AssertionError):
                return self._reference_outcome(key, called, arguments)
        return None

    def _solutions(self, name: str) -> Any:
        if self._is_public:  # a handout has only what was recorded
            return partial(self._call_reference, name)
        value = getattr(load_solution(self.exercise), name)
        return partial(self._call_reference, name) if inspect.isfunction(value) else _copied(value)

    def _call_reference(self, task: str, /, *arguments: Any, **keywords: Any) -> Any:
        """It gets the arguments and the random state as the test left them, not as the learner did."""
        self._references_asked += 1
        arguments, keywords = self.remote.as_given((arguments, keywords))
        is_untouched = self._last_draws is not None and not self.remote.has_drawn()
        generators = self._last_draws if is_untouched else self._seeded.changes()
        key = f"{self.case} reference {self._references_asked}"
        outcome = self._reference_outcome(key, task, _sent(arguments, keywords, generators or {}))
        if outcome is WITHHELD:
            raise Unchecked
        if self._is_public or b"\xa2is\xa6opaque" not in msgspec.msgpack.encode(outcome.value):
            return unpack(outcome.value)
        return getattr(load_solution(self.exercise), task)(*_copied(arguments), **_copied(keywords))

    def _reference_outcome(self, key: str, task: str, arguments: tuple[Any, ...]) -> Outcome:
        outcome = self.reference.outcome(key, task, arguments)
        if outcome.raised:
            # The arguments may have come from the learner, so this alone does not put the suite at fault.
            raise SolutionRaised(f"the solution raised {outcome.raised.kind}: {outcome.raised.message}")
        return outcome


class _Names:
    """`learner.name` and `reference.name`."""

    __slots__ = ("_get", "_set")  # `monkeypatch` would look for the old value in a `__dict__`

    def __init__(self, get: Callable[[str], Any], set: Callable[[str, Any], None] | None) -> None:
        object.__setattr__(self, "_get", get)
        object.__setattr__(self, "_set", set)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._set is None:
            raise GraderFault(f"A test cannot change reference.{name}.")
        self._set(name, value)


def _sent(
    arguments: tuple[Any, ...], keywords: dict[str, Any], generators: randomness.State
) -> tuple[Any, ...]:
    return (*arguments, Extras(keywords, generators)) if keywords or generators else arguments


def _copied(value: Any) -> Any:
    """Of data alone: a test may count the calls of an object of its own."""
    if type(value) is dict:
        return {key: _copied(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_copied, value))
    return copy.deepcopy(value) if kind_of(type(value)) else value


def _tidied(value: Any, tidy: Callable[[Any], Any]) -> Any:
    try:
        return value if value is None or isinstance(value, str) else tidy(value)
    except Exception:  # not even the right kind of thing, as the comparison will say
        return value
