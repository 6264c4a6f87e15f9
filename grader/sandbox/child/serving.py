"""A learner process's end of a link: it does what a test asks of the submission's names and objects."""

import importlib
import inspect
import io
import pickle
import sys
import threading
import warnings
from collections.abc import Callable, Container
from contextlib import nullcontext
from functools import cache, partial
from typing import Any

from grader.limits import OUTPUT_CAP
from grader.protocol.calls import MAX_PRINTED, Ask, Call, Outcome, Parcel
from grader.protocol.link import Link, grad_mode
from grader.sandbox.child.environment import Output, resume_printing
from grader.sandbox.child.invoke import StoppedElsewhere, attempt
from grader.values import randomness
from grader.values.handles import is_handle
from grader.values.packing import CannotCross, Linked, Packed, Packer, Pickled, Unpacker, clean_text
from grader.values.sharing import BYTES_FOR_A_LOOK

MAX_WARNINGS = 100
MAX_WATCHED_OBJECTS = 8


class _Printed(Output):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def write(self, text: str) -> int:
        if not self.flooded:
            self.parts.append(text)
        return super().write(text)

    def take(self) -> str:
        parts, self.parts = self.parts, []
        return clean_text("".join(parts), OUTPUT_CAP) if parts else ""


@cache
def _streams() -> tuple[_Printed, _Printed]:
    return _Printed(), _Printed()


class Server(Link):
    def __init__(
        self,
        names: dict[str, Any],
        answers: dict[str, Any],
        filenames: Container[str],
        ask: Callable[[Ask], Outcome],
    ) -> None:
        super().__init__(step=-1)
        self.names, self.answers, self.filenames, self.ask = names, answers, filenames, ask
        self._printed: tuple[_Printed, _Printed] | None = None
        self._copies: dict[int, tuple[Any, bytes]] = {}  # of library objects, and how each was at first
        self._replaced: dict[str, Any] = {}  # the old values, where this object stands for none
        self._turn = threading.RLock()  # a pool of threads may be calling a test's lambda
        self.last_error: BaseException | None = None

    def answer_quietly(self, call: Call, parcel: Parcel) -> Outcome:
        """What is printed or warned of goes to the test."""
        streams = sys.stdout, sys.stderr
        sys.stdout, sys.stderr = stdout, stderr = self._printed = _streams()
        stdout.written = stderr.written = 0
        resume_printing()
        catching = warnings.catch_warnings(record=True, action="always") if parcel.wants_warnings else None
        try:
            with catching or nullcontext([]) as caught:
                outcome = self.answer(call, parcel)
        finally:
            sys.stdout, sys.stderr = streams
        outcome.flooded = stdout.flooded
        if outcome.parcel:
            outcome.printed = outcome.parcel.stdout[:MAX_PRINTED] if call.observe else ""
            outcome.parcel.warnings = (
                Packer().pack(list(map(_told, caught[:MAX_WARNINGS]))) if caught else None
            )
        return outcome

    def answer(self, call: Call, parcel: Parcel) -> Outcome:
        if parcel.reseeds:
            randomness.seed()
            self.generators = randomness.GeneratorWatch()
        outcome, results = Outcome(), list[Any]()
        try:
            operands, keywords = self.unwrap(parcel)
        except Exception as error:
            refusal = f"an argument that could not be rebuilt ({clean_text(repr(error), 200)})"
            return Outcome(refusal=refusal, is_confused=True)
        work = partial(self.perform, call.name, *operands[:1])
        work = operands[0] if call.name == "call" else work
        with grad_mode(parcel):
            raised = attempt(
                work, operands[1:], keywords or {}, call, self.filenames, outcome, results.append
            )
        self.last_error = raised
        if raised is None or isinstance(raised, Exception) and not outcome.stop:
            del operands, keywords, work  # so that what only they held counts as unheld
            try:
                outcome.parcel = self.wrap(results[0] if raised is None else raised)
            except CannotCross as error:
                outcome.refusal = str(error)
        return outcome

    def wrap(self, value: Any) -> Parcel:
        parcel = super().wrap(value)
        if self._printed:
            parcel.stdout, parcel.stderr = self._printed[0].take(), self._printed[1].take()
        return parcel

    def add_news(self, parcel: Parcel) -> None:
        for at, (number, (item, before)) in enumerate(reversed(list(self._copies.items()))):
            self.twins.allowance -= len(before) + BYTES_FOR_A_LOOK * 10
            if _state(item) != before:
                parcel.taken_over[number] = Linked(self.number_of(item), self.number_of_class(type(item)))
            if number in parcel.taken_over or at >= MAX_WATCHED_OBJECTS or self.twins.allowance < 0:
                del self._copies[number]

    def perform(self, operation: str, target: Any = None, /, *operands: Any, **keywords: Any) -> Any:
        match operation:
            case "get" if target in self.answers and target not in self.names:
                return self.answers[target]
            case "get" | "delete" if target not in self.names:
                raise NameError(f"name {target!r} is not defined")
            case "get":
                return self.names[target]
            case "set":
                self.names[target] = operands[0]
            case "replace":
                self._replaced.setdefault(target, self.names.get(target, self))
                self.names[target] = operands[0]
            case "put back":
                self.names.update(self._replaced)
                for name in [name for name, old in self._replaced.items() if old is self]:
                    del self.names[name]
            case "delete":
                del self.names[target]
            case "names":
                return tuple(self.names)
            case "module":
                return importlib.import_module(target)
            case "source":
                return inspect.getsource(target)
            case "generators":
                self.generators.since_seeding()
            case "nothing" | "changes":
                pass
            case _:
                return super().perform(operation, target, *operands, **keywords)
        return None

    def operate(self, operation: str, /, *operands: Any, **keywords: Any) -> Any:
        with self._turn:
            outcome = self.ask(Ask(operation, self.wrap((operands, keywords or None))))
            if outcome.stop or outcome.parcel is None:
                raise StoppedElsewhere
            value = self.unwrap(outcome.parcel)
        if outcome.raised:
            raise value
        return value

    def foreign(self, packed: Packed, unpacker: Unpacker) -> Any:
        if not isinstance(packed, Pickled):
            return super().foreign(packed, unpacker)
        unpickler = _Unpickler(io.BytesIO(packed.data))
        unpickler.parts = [unpacker.unpack(part) for part in packed.parts]
        item = unpickler.load()
        if packed.number:
            self._copies[packed.number] = item, _state(item)
        return item


class _Pickler(pickle.Pickler):
    def persistent_id(self, item: Any) -> int | None:
        return id(item) if is_handle(item) else None


def _state(item: Any) -> bytes:
    try:
        _Pickler(file := io.BytesIO()).dump(item)
    except Exception:  # it could be pickled when it came, so it has changed
        return b""
    return file.getvalue()


class _Unpickler(pickle.Unpickler):
    parts: list[Any]

    def persistent_load(self, position: int) -> Any:
        return self.parts[position]


def _told(warning: warnings.WarningMessage) -> tuple[type, str]:
    builtin = next(cls for cls in warning.category.__mro__ if cls.__module__ == "builtins")
    return builtin, clean_text(str(warning.message))
