"""Names each limit, in words that follow "it" or a function's name."""

from grader.course import Limits
from grader.sandbox.messages import Stop
from grader.sandbox.process import MAX_THREADS
from grader.sandbox.scratch import MAX_ENTRIES, MAX_TOTAL_BYTES


def explain_stop(stop: Stop, limits: Limits) -> str:
    return {
        Stop.CALLS: "kept calling the function it was given, far past the limit: its loop does not end",
        Stop.FUEL: "ran far more steps than a correct answer needs, past the limit: its loop does not end",
        Stop.CPU: f"was still running at the limit of {limits.cpu_seconds:g} s of CPU time",
        Stop.WAITING: "was still waiting for something at the time limit",
        Stop.MEMORY: f"needed more than the limit of {limits.memory_mb:g} MB of memory",
        Stop.THREADS: f"started more than the limit of {MAX_THREADS} threads",
        Stop.DISK: f"wrote more than the limit of {MAX_TOTAL_BYTES // 2**20} MB or {MAX_ENTRIES:,} files",
        Stop.CRASH: "crashed Python, or ended the process",
    }[stop]
