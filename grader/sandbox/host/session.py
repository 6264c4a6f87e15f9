"""A submission that can be called. It starts a new process whenever the last one had to be stopped."""

from collections.abc import Callable
from types import TracebackType
from typing import Self

from grader.limits import Stop
from grader.protocol.calls import Ask, Call, Outcome, Parcel
from grader.protocol.loading import Loaded
from grader.protocol.screening import Screen
from grader.sandbox.host.launcher import Launcher
from grader.sandbox.host.loader import Loader
from grader.sandbox.host.process import Allowance, Process, Stopped
from grader.sandbox.host.schedule import Schedule, TaskSchedule
from grader.source.program import Program

MAX_NESTED_CALLS = 40
SECONDS_TO_CROSS = 0.0005  # what a call of the other process costs is not the learner's time
Answer = Callable[[Ask, "Session"], Outcome]


class Session:
    def __init__(
        self,
        launcher: Launcher,
        program: Program,
        *,
        schedule: Schedule | None = None,
        stand_ins: dict[str, list[str]] | None = None,
        answer: Answer | None = None,
    ) -> None:
        self.program = program
        self.limits = program.exercise.limits
        self.loader = Loader(launcher, program, schedule or TaskSchedule(program), stand_ins or {})
        self.answer = answer
        self.flooded = False
        self.patient = True  # gives a wall-clock stop a second chance
        self.cpu_seconds = self.limits.cpu_seconds
        self._depth = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self.loader.close()

    @property
    def loaded(self) -> Loaded:
        """What the first process reported, before it had seen any test's input."""
        if self.loader.loaded is None:
            self.loader.ready(self.patient)
        assert self.loader.loaded
        return self.loader.loaded

    def process(self) -> Process:
        return self.loader.ready(self.patient)

    def call(self, call: Call | Screen, call_back: Callable[[Ask], Outcome] | None = None) -> Outcome:
        """`call_back` is the judge's end of a link, which no other process could carry on with."""
        outcome = self._call_once(call, call_back)
        if outcome.stop is Stop.WAITING and self.patient and not (self._depth or call_back):
            outcome = self._call_once(call, None)
        self.flooded |= outcome.flooded
        return outcome

    def _call_once(self, call: Call | Screen, call_back: Callable[[Ask], Outcome] | None) -> Outcome:
        if self._depth > MAX_NESTED_CALLS:
            return Outcome(stop=Stop.FUEL)
        process = self.process()
        allowance = Allowance(self.cpu_seconds)
        self._depth += 1
        try:
            process.send(call)
            while isinstance(reply := process.receive(allowance), Ask):
                if call_back and isinstance(reply.arguments, Parcel):
                    answer = call_back(reply)
                    allowance.cpu_seconds += SECONDS_TO_CROSS
                elif self.answer and not isinstance(reply.arguments, Parcel):
                    answer = self.answer(reply, self)
                else:
                    break
                # What stops a stand-in stops its caller, or a loop of such calls would never end.
                if answer.stop or process is not self.loader.process:
                    raise Stopped(answer.stop or Stop.CRASH)
                process.send(answer)
            if not isinstance(reply, Outcome):
                raise Stopped(Stop.CRASH)
        except Stopped as stopped:
            self.close()
            return Outcome(stop=stopped.reason)
        except BaseException:
            self.close()  # it is in the middle of a call
            raise
        finally:
            self._depth -= 1
        if reply.stop is Stop.MEMORY:
            self.close()  # whatever filled the memory may still be there
        return reply
