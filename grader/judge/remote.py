"""A submission's names as a test sees them: data as copies, and anything else as handles."""

import inspect
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, Protocol

from grader.errors import GraderFault
from grader.judge.budget import Budget
from grader.judge.cpu_limit import cpu_limit
from grader.judge.lending import Lender
from grader.judge.observations import CallFailed, Observation, glimpse, label_of, with_extras
from grader.limits import LIBRARY_SECONDS, OUTPUT_CAP, Limits, Stop
from grader.protocol.calls import Ask, Call, Outcome, Parcel
from grader.protocol.link import Stale, grad_mode
from grader.sandbox.child.raised import describe
from grader.values import handles, randomness
from grader.values.handles import Ticket
from grader.values.packing import CannotCross, Opaque, pack, unpack
from grader.values.sharing import WATCHED_BYTES
from grader.values.states import Snapshot, Unknowable, snapshot

REQUESTS_FACTOR = 5  # one test may make this many times `Limits.calls` requests
SECONDS_FACTOR = 10  # and take this many times `Limits.cpu_seconds`, on top of `LIBRARY_SECONDS`
MAX_OBSERVATIONS = 200
MANY_CALLS = 1_000_000
READING = ("get", "getattr", "__getitem__", "__len__", "__next__")
_getsource = inspect.getsource


class Running(Protocol):
    cpu_seen: float
    requests: int
    waiting_on: tuple[int, ...]


class Subject(Protocol):
    """What is being judged: a submission in its sandbox, or the course's own code."""

    limits: Limits
    cpu_seconds: float

    def process(self) -> Running: ...

    def call(self, call: Call, call_back: Callable[[Ask], Outcome] | None = None) -> Outcome: ...


class Remote:
    def __init__(self, subject: Subject, name: str = "", observes_reading: bool = False) -> None:
        self.subject, self.name, self._observes_reading = subject, name, observes_reading
        self.seconds: float | None = None  # for one test as a whole, if not the usual
        self.requests = 0  # times that the learner's code may have run, or was told something
        self.observations: list[Observation] = []
        self.used: frozenset[str] = frozenset()
        # Asked before each call, with its key, what is called and the arguments.
        self.find_reference: Callable[[str, str, tuple[Any, ...]], Outcome | None] = lambda *call: None
        self._link: _End | None = None
        self._generators: randomness.GeneratorWatch | None  # from the start of a test to its first request
        self._begin(Budget(subject.limits.calls), frozenset(), seed=False)

    def get(self, name: str) -> Any:
        return self._current().operate("get", name)

    def set(self, name: str, value: Any, until_closed: bool = False) -> None:
        link = self._current()
        link.has_replaced |= until_closed
        link.operate("replace" if until_closed else "set", name, value)

    def delete(self, name: str) -> None:
        self._current().operate("delete", name)

    def names(self) -> list[str]:
        return list(self._current().operate("names"))

    def module(self, name: str) -> Any:
        """A handle to a module as the learner process has it."""
        return self._current().operate("module", name)

    def as_given(self, value: Any) -> Any:
        """A test's value, without the changes that the learner's code made to it."""
        return self._link.twins.as_given(value) if self._link else value

    def has_drawn(self) -> bool:
        """Whether the test has used or seeded a random generator since the learner's code last ran."""
        return self._link is None or bool(self._link.generators.changes())

    def close(self) -> None:
        """Undoes those changes, since the next submission gets the same values."""
        link, self._link = self._link, None
        if link:
            if link.has_replaced and link.process is self.subject.process():
                self.subject.call(Call("put back", Parcel(pack(((), None))), 0), lambda ask: Outcome())
            link.undo()
            link.end()

    @contextmanager
    def test(self, budget: Budget, permitted: frozenset[str] | None, seed: bool = True) -> Iterator[None]:
        """One test. `permitted` is what `used` was after the solution's run of it, or None in that run.

        Without `seed`, the random generators go on from where the learner process has them.
        """
        self._begin(budget, permitted, seed)
        vars(inspect)["getsource"] = _source
        try:
            with cpu_limit(2 * self._seconds, lambda: self.stop(Stop.CPU)):
                if seed:
                    randomness.seed()
                    self._generators = randomness.GeneratorWatch()
                else:
                    self._catch_up()
                yield
                if not (seed or self._failure) and self._link:
                    self._link.operate("changes")  # those that the test made after its last call
        finally:
            vars(inspect)["getsource"] = _getsource
        if self._failure:
            raise self._failure

    def _catch_up(self) -> None:
        """With what the submission's statements have drawn or changed since the last test."""
        link = self._current()
        has_moved_on = link.is_new or link.process.requests != link.last_request
        self.requests += has_moved_on or self.budget.patch is not None
        if link.is_new or link.generators.changes():
            randomness.seed()
            link.generators = randomness.GeneratorWatch()
            link.operate("generators")
        elif has_moved_on:
            link.operate("nothing")

    def _begin(self, budget: Budget, permitted: frozenset[str] | None, seed: bool) -> None:
        self.budget, self._permitted, self._reseeds = budget, permitted, seed
        self.observations, self.used = [], frozenset()
        self._failure: CallFailed | None = None
        self._generators = None
        self.calls = self._crossings = self._printed = self._callbacks = 0
        self._cpu_at_start: float | None = None
        if self._link:
            self._link.twins.allowance = WATCHED_BYTES

    @property
    def _seconds(self) -> float:
        return self.seconds or SECONDS_FACTOR * self.subject.cpu_seconds + LIBRARY_SECONDS

    def next_key(self) -> str:
        self.calls += 1
        return f"{self.name} {self.calls}"

    def observe(self, observation: Observation) -> Observation:
        del self.observations[MAX_OBSERVATIONS:]
        self.observations.append(observation)
        return observation

    def stop(self, reason: Stop) -> NoReturn:
        label = self.observations[-1].task if self.observations else self.name
        self._fail(Observation(self.next_key(), label, (), Outcome(stop=reason), None, None))

    def _fail(self, seen: Observation) -> NoReturn:
        self._failure = self._failure or CallFailed(self.observe(seen).outcome)
        raise self._failure

    def allows(self, use: str) -> bool:
        if self._callbacks:  # here the learner's code chose the values, and no answer is being compared
            return True
        self.used |= {use}
        return self._permitted is None or use in self._permitted

    def _current(self) -> "_End":
        process = self.subject.process()
        if self._link is None or self._link.process is not process:
            self.close()
            self._link = _End(self, process)
        return self._link

    def request(
        self, link: "_End", operation: str, operands: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        if self._failure:
            raise self._failure
        if link is not self._link or link is not self._current():
            raise Stale("an object from a process that has ended")
        self._count(link)
        self.requests += operation not in ("get", "names", "generators", "nothing", "changes")
        seen = Observation(
            "", label_of(operation, operands), (), Outcome(), None, None, is_call=operation == "call"
        )
        if is_call := operation == "call" and not self._callbacks:
            seen.key, seen.arguments = self.next_key(), with_extras(operands[1:], keywords)
            seen.reference = self.find_reference(seen.key, seen.task, seen.arguments)
        call = self.budget.call(operation, (), seen.reference, self.subject.limits)
        call.arguments = parcel = self._parcel(link, (operands, keywords or None))
        if operation == "changes" and not (parcel.changed or parcel.generators):
            link.unsent = parcel.dropped
            return None
        asked, calls = self._crossings, call.max_calls
        outcome = seen.outcome = self.subject.call(
            call, lambda ask: self._call_back(link, ask, asked + calls)
        )
        outcome.calls += self._crossings - asked
        link.last_request = link.process.requests
        reply, outcome.parcel = outcome.parcel, None
        if outcome.refusal:
            if outcome.is_confused:
                self.close()
            raise CannotCross(outcome.refusal)
        value = self._open(link, reply, seen)
        if outcome.raised:
            self.observe(seen)
            vars(value)["__outcome__"] = outcome
            raise value
        if (ticket := handles.ticket_of(value)) and (operation == "get" or not ticket.label):
            ticket.label = f"{seen.task}()" if operation == "call" else seen.task
        is_read = self._observes_reading and operation in READING and not (ticket or self._callbacks)
        if is_call or is_read:
            seen.key, seen.value = (
                seen.key or self.next_key(),
                Opaque(handles.describe(value)) if ticket else value,
            )
            outcome.value = glimpse(value)
            self.observe(seen)
        return value

    def _count(self, link: "_End") -> None:
        """Each call has its limits, but a generator that never ends would stay within them."""
        self._crossings += 1
        self._cpu_at_start = self._cpu_at_start or link.process.cpu_seen
        if self._crossings > REQUESTS_FACTOR * max(self.budget.calls, self.subject.limits.calls):
            self.stop(Stop.FUEL)
        if link.process.cpu_seen - self._cpu_at_start > self._seconds:
            self.stop(Stop.CPU)

    def _parcel(self, link: "_End", value: Any) -> Parcel:
        if self._generators:  # the first of this test
            link.generators, self._generators = self._generators, None
        parcel = link.wrap(value)
        parcel.is_first, parcel.reseeds, link.is_new, self._reseeds = link.is_new, self._reseeds, False, False
        # `pytest.warns` records warnings by putting a list's `append` here.
        parcel.wants_warnings = isinstance(getattr(vars(warnings)["_showwarnmsg_impl"], "__self__", 0), list)
        return parcel

    def _open(self, link: "_End", parcel: Parcel | None, seen: Observation) -> Any:
        if parcel is None or seen.outcome.stop:
            seen.outcome.stop = seen.outcome.stop or (None if seen.outcome.raised else Stop.CRASH)
            self._fail(seen)
        try:
            value = link.unwrap(parcel)
            if seen.outcome.raised and not issubclass(type(value), Exception):
                raise TypeError("this is no exception")
            told = [
                (cls, str(text)) for cls, text in unpack(parcel.warnings) or () if issubclass(cls, Warning)
            ]
        except Exception as error:
            self.close()  # the two ends may no longer agree
            raise CannotCross(f"a value that could not be rebuilt ({type(error).__name__})") from error
        for stream, text in ((sys.stdout, parcel.stdout), (sys.stderr, parcel.stderr)):
            if text and self._printed < OUTPUT_CAP and stream not in (sys.__stdout__, sys.__stderr__):
                self._printed += stream.write(text[:OUTPUT_CAP])
        for category, text in told:
            warnings.warn(text, category, stacklevel=4)
        return value

    def call_back(self, ask: Ask) -> Outcome:
        """Between tests, for a statement that uses what one of them lent."""
        link = self._link
        if link and link.process is self.subject.process() and isinstance(ask.arguments, Parcel):
            with suppress(CallFailed, CannotCross):
                return self._call_back(link, ask, self.subject.limits.calls)
        return Outcome(stop=Stop.CRASH)

    def _call_back(self, link: "_End", ask: Ask, last_crossing: int) -> Outcome:
        """Runs something that the test lent, such as a lambda."""
        assert isinstance(ask.arguments, Parcel)
        self._crossings += 1
        if self._crossings > last_crossing:
            return Outcome(stop=Stop.CALLS)
        # Where the count of calls would soon end a loop, that is what its result must always say.
        if link.process.waiting_on and last_crossing - self._crossings > MANY_CALLS and link.is_endless():
            return Outcome(stop=Stop.CPU)
        outcome = Outcome()
        self._callbacks += 1
        try:
            operands, keywords = self._open(link, ask.arguments, Observation("", "", (), outcome, None, None))
            try:
                with grad_mode(ask.arguments):
                    value = link.perform(ask.name, *operands, **keywords or {})
            except GraderFault:
                raise
            except Exception as error:
                value, outcome.raised = error, describe(Exception(), ())
            del operands, keywords
            outcome.parcel = link.wrap(value)
        except (ValueError, TypeError):
            outcome.stop = Stop.CRASH
        finally:
            self._callbacks -= 1
        return outcome


class _End(Lender):
    """The judge's end of the link to one process."""

    def __init__(self, remote: Remote, process: Running) -> None:
        super().__init__()
        self.remote, self.process, self.is_new, self._is_open = remote, process, True, True
        self.has_replaced, self.last_request = False, 0
        self._methods: dict[tuple[int, str], Any] = {}
        self._lent_before: Snapshot | None = None

    def end(self) -> None:
        self._is_open = False

    def is_endless(self) -> bool:
        """Whether the functions that a loop is waiting on are just as they were the last time it said so."""
        numbers, self.process.waiting_on = self.process.waiting_on, ()
        before, self._lent_before = self._lent_before, None
        with suppress(Unknowable):
            self._lent_before = now = snapshot([numbers, *map(self.lent.get, numbers)])
            return now == before and not now.handles
        return False

    def operate(self, operation: str, /, *operands: Any, **keywords: Any) -> Any:
        if not self._is_open:
            raise Stale("an object from a process that has ended")
        if operation in ("setattr", "delattr"):
            self._methods = {}
        ticket = handles.ticket_of(operands[0]) if operation == "getattr" else None
        if ticket is None or ticket.method:
            return self.remote.request(self, operation, operands, keywords)
        # Once a name has turned out to be a method, it is looked up in the same request that calls it.
        key = ticket.number, operands[1]
        if key not in self._methods:
            value = self.remote.request(self, operation, operands, keywords)
            found = handles.ticket_of(value)
            if found is None or type(value).__name__ != "method":
                return value
            self._methods[key] = handles.instance_of(
                type(value), Ticket(self, key[0], found.label, method=key[1])
            )
        return self._methods[key]

    def allows(self, use: str) -> bool:
        return self.remote.allows(use)


def _source(value: Any) -> str:
    """`inspect.getsource`, which would otherwise look for a file in the judge."""
    return str(handles.operate("source", value)) if handles.is_handle(value) else _getsource(value)
