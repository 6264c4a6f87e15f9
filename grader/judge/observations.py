"""The record of one call that a test made, and of how it ended."""

from dataclasses import dataclass
from typing import Any

from grader.judge.lending import is_plain
from grader.protocol.calls import Extras, Outcome
from grader.values import handles
from grader.values.comparison import ABSOLUTE, RELATIVE, show
from grader.values.packing import CannotCross, Opaque, Packed, Packer


@dataclass
class Observation:
    key: str  # the same in every run of the same suite
    task: str  # or else what was called, such as `model.predict`
    arguments: tuple[Any, ...]
    outcome: Outcome
    reference: Outcome | None  # the solution's, where it was asked for
    value: Any
    expected: tuple[Any, ...] = ()  # one value, or none
    rel: float = RELATIVE
    abs: float = ABSOLUTE
    is_call: bool = True  # or else a variable or an attribute that was read

    @property
    def is_plain(self) -> bool:
        """Whether the call can be made again without its test."""
        return self.is_call and self.task.isidentifier() and is_plain(self.arguments)


class CallFailed(BaseException):
    """The learner's code was stopped, or raised where no test may catch it. Not an `Exception`."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def outcome_of(error: BaseException) -> Outcome | None:
    """If the learner's code raised it, or was stopped."""
    return error.outcome if isinstance(error, CallFailed) else vars(error).get("__outcome__")


def with_extras(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    return (*arguments, Extras(keywords)) if keywords else arguments


def glimpse(value: Any) -> Packed:
    """A small value as it was when it arrived, for a diagnosis to look at."""
    packer = Packer()
    packer.bytes, packer.items, packer.containers = 200_000, 20_000, 500
    try:
        return packer.pack(value)
    except CannotCross:
        return Opaque("a large value")


def label_of(operation: str, operands: tuple[Any, ...]) -> str:
    """As a test would write it, such as `model.predict`."""
    ticket = handles.ticket_of(operands[0]) if operands else None
    if ticket is None:
        return str(operands[0]) if operands else operation
    own = ticket.label[-100:] or type(operands[0]).__name__
    if operation in ("getattr", "__getitem__"):
        return f"{own}.{operands[1]}" if operation == "getattr" else f"{own}[{show(operands[1])[:40]}]"
    return own if operation == "call" else f"{operation.strip('_')}({own})"
