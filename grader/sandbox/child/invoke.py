"""Calls one function and describes what happened. The judge uses it too, on the course's own code."""

import os
import sys
from collections.abc import Callable, Container
from types import FrameType
from typing import Any

from grader.limits import Stop
from grader.protocol.calls import Call, Extras, Outcome, Query
from grader.protocol.recorded import Recorded, Tally, TooManyCalls
from grader.sandbox.child.misses import MISSES
from grader.sandbox.child.raised import describe
from grader.values import randomness
from grader.values.kinds import kind_of
from grader.values.packing import ByName, pack
from grader.values.sharing import digest


class OutOfFuel(BaseException):
    pass


class StoppedElsewhere(BaseException):
    """A stand-in was stopped, so its caller is too."""


class Fuel:
    """Counts lines instead of seconds, so an endless loop ends at once, and the same way on every run."""

    def __init__(self, limit: int, filenames: Container[str]) -> None:
        self.limit = limit
        self.filenames = filenames
        self.used = 0

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        return self.on_line if frame.f_code.co_filename in self.filenames else None

    def on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.used += 1
        if self.used > self.limit:
            raise OutOfFuel
        return self.on_line


def invoke(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    call: Call,
    filenames: Container[str],
    lend: Callable[[Any], ByName] | None = None,
) -> Outcome:
    """A call that stands alone: it has its own copies, and starts from the same random state every time."""
    extras = Extras({})
    if arguments and isinstance(arguments[-1], Extras):
        arguments, extras = arguments[:-1], arguments[-1]
    if not lend:  # a stand-in's caller is in the middle of its own call
        randomness.seed()
        randomness.restore(extras.generators)
    given = (*arguments, *extras.keywords.values())
    mutable = [item for item in given if type(item) is not float and _can_change(item)]
    before = digest(mutable) if mutable else None
    outcome = Outcome()

    def finish(value: Any) -> None:
        outcome.value = pack(value, lend)
        outcome.changed_arguments = bool(mutable) and digest(mutable) != before

    attempt(function, arguments, extras.keywords, call, filenames, outcome, finish)
    return outcome


def _can_change(item: object) -> bool:
    kind = kind_of(type(item))
    return bool(kind and kind.refill)


def attempt(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    keywords: dict[str, Any],
    call: Call,
    filenames: Container[str],
    outcome: Outcome,
    finish: Callable[[Any], None],
) -> BaseException | None:
    """Calls it within the call's limits, and fills in the outcome. Returns what was raised."""
    tally = Tally(call.max_calls, call.observe)

    def counted(position: int, item: Any) -> Any:
        return tally.counted(item, position) if type(item) is Recorded else item

    passed = [counted(*each) for each in enumerate(arguments)]
    named = {name: counted(at, item) for at, (name, item) in enumerate(keywords.items(), len(passed))}
    fuel = Fuel(call.fuel, filenames) if call.fuel else None
    tracer = sys.gettrace()
    try:
        try:
            if fuel:
                sys.settrace(fuel.on_call)
            is_query = passed and issubclass(type(passed[0]), Query)
            value = passed[0].of(function) if is_query else function(*passed, **named)
        finally:
            if fuel:
                sys.settrace(tracer)
        finish(value)
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) and "GRADER_GRADING" not in os.environ:
            raise  # in the judge, this is the user's Ctrl-C
        outcome.raised = describe(error, filenames)
        if isinstance(error, MemoryError):
            outcome.stop = Stop.MEMORY
        elif isinstance(error, OutOfFuel | StoppedElsewhere):
            outcome.stop = Stop.FUEL
        elif isinstance(error, TooManyCalls):
            outcome.stop = Stop.CALLS
        return error
    finally:
        outcome.calls, outcome.path, outcome.lines = tally.calls, tally.path, fuel.used if fuel else 0
        outcome.unused = sorted(tally.unused)
        if MISSES.opened_in_call:
            outcome.opened, MISSES.opened_in_call = sorted(MISSES.opened_in_call), set()
        if MISSES.in_calls:
            outcome.missed = MISSES.after_call()
    return None
