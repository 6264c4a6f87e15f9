"""A submission that can be called. It starts a new process whenever the last one had to be stopped."""

from collections.abc import Callable
from types import TracebackType
from typing import Self

from grader.errors import GraderFault
from grader.sandbox.messages import Ask, Call, Load, Loaded, Outcome, Screen, Started, Stop
from grader.sandbox.nursery import Nursery
from grader.sandbox.process import Allowance, Process, Stopped
from grader.sandbox.schedule import IMPORT_SECONDS, Schedule
from grader.submissions.program import Program

LOADING_FACTOR = 10  # all statements together may take this many times the limit of one, plus imports
MAX_RELOADS = 12
MAX_NESTED_CALLS = 20
Answer = Callable[[Ask, "Session"], Outcome]


class Session:
    def __init__(
        self,
        nursery: Nursery,
        program: Program,
        *,
        schedule: Schedule | None = None,
        stand_ins: dict[str, list[str]] | None = None,
        answer: Answer | None = None,
    ) -> None:
        self.nursery = nursery
        self.program = program
        self.limits = program.limits
        self.schedule = schedule or Schedule(program)
        self.stand_ins = stand_ins or {}
        self.answer = answer
        self.flooded = False
        self.patient = True  # gives a wall-clock stop a second chance
        self.cpu_seconds = self.limits.cpu_seconds
        self._process: Process | None = None
        self._loaded: Loaded | None = None
        self._depth = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.child.end()

    @property
    def loaded(self) -> Loaded:
        """What the first process reported, before it had seen any test's input."""
        if self._loaded is None:
            self._start()
        assert self._loaded
        return self._loaded

    def call(self, call: Call | Screen) -> Outcome:
        outcome = self._call_once(call)
        if outcome.stop is Stop.WAITING and self.patient and not self._depth:
            outcome = self._call_once(call)
        self.flooded |= outcome.flooded
        return outcome

    def _call_once(self, call: Call | Screen) -> Outcome:
        if self._depth > MAX_NESTED_CALLS:
            return Outcome(stop=Stop.FUEL)
        process = self._process or self._start()
        allowance = Allowance(self.cpu_seconds)
        self._depth += 1
        try:
            process.send(call)
            while isinstance(reply := process.receive(allowance), Ask) and self.answer:
                answer = self.answer(reply, self)
                # What stops a stand-in stops its caller, or a loop of such calls would never end.
                if answer.stop or process is not self._process:
                    raise Stopped(answer.stop or Stop.CRASH)
                process.send(answer)
            if not isinstance(reply, Outcome):
                raise Stopped(Stop.CRASH)
        except Stopped as stopped:
            self.close()
            return Outcome(stop=stopped.reason)
        finally:
            self._depth -= 1
        if reply.stop is Stop.MEMORY:
            self.close()  # whatever filled the memory may still be there
        return reply

    def _start(self) -> Process:
        waited: set[int] = set()
        for attempt in range(MAX_RELOADS + 1):
            pending = [] if attempt == MAX_RELOADS else self.schedule.positions()
            process = self._process = self.nursery.start(
                self.program.libraries, int(self.limits.memory_mb * 2**20)
            )
            position, stop = self._load(process, pending, restore=attempt < 2)
            if stop is None:
                return process
            self.close()
            if stop is Stop.WAITING and self.patient and position not in waited:
                waited.add(position)
            elif position >= 0:
                self.schedule.give_up_on(position, stop)
        raise GraderFault("A learner process stopped although it had nothing to run.")

    def _load(self, process: Process, positions: list[int], restore: bool) -> tuple[int, Stop | None]:
        """Returns the statement that was running, if the process had to be stopped."""
        program = self.program
        statements = [(position, program.statements[position].marshalled) for position in positions]
        pickled = program.live.pickled if program.live and restore else None
        tasks, stubs = program.exercise.task_names, tuple(program.stubs)
        process.send(
            Load(statements, program.files, tasks, stubs, self.stand_ins, pickled, program.filenames)
        )
        running, seconds = -1, IMPORT_SECONDS
        ceiling = IMPORT_SECONDS + LOADING_FACTOR * program.exercise.limits.cpu_seconds
        try:
            for position in [-1] if pickled else positions:
                if process.receive(Allowance(seconds, ceiling)) != Started(position):
                    raise Stopped(Stop.CRASH)
                running = position
                seconds = IMPORT_SECONDS if pickled else self.schedule.seconds_for(position)
            loaded = process.receive(Allowance(seconds, ceiling))
            if not isinstance(loaded, Loaded):
                raise Stopped(Stop.CRASH)
        except Stopped as stopped:
            return running, stopped.reason
        # A statement that failed for lack of memory may have left it full, so it is not run again.
        for position, raised in loaded.failures:
            if raised.kind == "MemoryError" and position in positions:
                return position, Stop.MEMORY
        self._loaded = self._loaded or loaded
        return running, None
