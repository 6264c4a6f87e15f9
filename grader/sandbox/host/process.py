"""One learner process as the judge sees it: messages in and out, under limits enforced from outside."""

import math
import sys
from dataclasses import dataclass
from time import monotonic

import msgspec
import psutil

from grader.limits import LIBRARY_SECONDS, MAX_THREADS, Stop
from grader.protocol.loading import Endless, InLibrary
from grader.protocol.wire import HEADER_BYTES, MAX_REPLY_BYTES, Reply, Request, decode_reply, request_bytes
from grader.sandbox.child.scratch import is_overfull
from grader.sandbox.host.interpreter import Child

LOOK_SECONDS = 0.025
WALL_SECONDS = 120  # beyond twenty times the CPU limit
IDLE_FACTOR = 3  # a process may sleep for this many times its CPU limit


class Stopped(Exception):
    def __init__(self, reason: Stop) -> None:
        self.reason = reason


@dataclass
class Allowance:
    """The time that one call or statement may take. The clocks start at the first look."""

    cpu_seconds: float
    library_seconds: float = LIBRARY_SECONDS  # on top, for imports and large libraries that it chose itself
    cpu_ceiling: float = math.inf  # for the process's whole life
    started: float = 0
    cpu_last_seen: float | None = None
    used: float = 0
    used_in_libraries: float = 0
    idle_looks: int = 0


class Process:
    def __init__(self, child: Child, memory: int) -> None:
        self.child = child
        self.memory = memory
        self._incoming = bytearray()
        self._outgoing = bytearray()
        self._next_look = monotonic() + LOOK_SECONDS
        # The process's own word, which can gain it some time and nothing else.
        self._in_library = False
        self.cpu_seen, self.requests = 0.0, 0
        self.waiting_on: tuple[int, ...] = ()  # the test's functions that alone could end its loop
        self._resident_at_start: int | None = None

    def send(self, request: Request) -> None:
        self.requests += 1
        self._outgoing += request_bytes(request)

    def receive(self, allowance: Allowance | None) -> Reply:
        """Raises `Stopped` if the process passes a limit, dies or talks nonsense."""
        while isinstance(reply := self._take_reply(), InLibrary | Endless | None):
            if isinstance(reply, Endless):
                if not reply.lent:
                    raise Stopped(Stop.CPU)
                self.waiting_on = reply.lent
                continue
            if reply:
                self._in_library = reply.inside
                continue
            chunk = self.child.exchange(self._outgoing, LOOK_SECONDS)
            if chunk == b"":
                raise Stopped(Stop.CRASH)
            self._incoming += chunk or b""
            if allowance and monotonic() >= self._next_look:
                self._look(allowance, silent=chunk is None)
                self._next_look = monotonic() + LOOK_SECONDS * 0.9
        return reply

    def _take_reply(self) -> Reply | None:
        if len(self._incoming) < HEADER_BYTES:
            return None
        end = HEADER_BYTES + int.from_bytes(self._incoming[:HEADER_BYTES], "big")
        if end > MAX_REPLY_BYTES:
            raise Stopped(Stop.CRASH)
        if len(self._incoming) < end:
            return None
        body, self._incoming = memoryview(self._incoming)[HEADER_BYTES:end], self._incoming[end:]
        try:
            reply: Reply = decode_reply(body)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise Stopped(Stop.CRASH) from error
        return reply

    def _look(self, allowance: Allowance, silent: bool) -> None:
        try:
            process = psutil.Process(self.child.pid)
            if sys.platform == "win32":  # a virtual environment's python.exe only launches the real one
                process = next(iter(process.children()), process)
            with process.oneshot():
                cpu = sum(process.cpu_times()[:2])
                asleep = process.status() == psutil.STATUS_SLEEPING
                threads, resident = process.num_threads(), process.memory_info().rss
        except psutil.Error:
            return  # it has just died, which the pipe will show
        if allowance.cpu_last_seen is None:
            allowance.cpu_last_seen, allowance.started = cpu, monotonic()
        if self._in_library:
            allowance.used_in_libraries += cpu - allowance.cpu_last_seen
        else:
            allowance.used += cpu - allowance.cpu_last_seen
        self._resident_at_start = self._resident_at_start or resident
        # On a busy machine a process waits for a core, which is not sleeping, and costs it nothing.
        allowance.idle_looks += silent and asleep and cpu == allowance.cpu_last_seen
        allowance.cpu_last_seen = self.cpu_seen = cpu
        breaches = {
            Stop.THREADS: threads > MAX_THREADS,
            Stop.MEMORY: resident - self._resident_at_start > self.memory,
            Stop.DISK: is_overfull(self.child.scratch),
            Stop.CPU: allowance.used > allowance.cpu_seconds or cpu > allowance.cpu_ceiling,
            Stop.LIBRARY: allowance.used_in_libraries > allowance.library_seconds,
            Stop.WAITING: allowance.idle_looks * LOOK_SECONDS > IDLE_FACTOR * allowance.cpu_seconds
            or monotonic() - allowance.started
            > WALL_SECONDS + 20 * (allowance.cpu_seconds + allowance.used_in_libraries),
        }
        for reason, breached in breaches.items():
            if breached:
                raise Stopped(reason)
