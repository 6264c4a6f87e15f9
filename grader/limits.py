"""The limits on a learner's code, and what is said when one is passed."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

OUTPUT_CAP = 200_000
LIBRARY_SECONDS = 20  # a figure for every step of a descent is slow, and correct
MAX_THREADS = 64
MAX_TOTAL_BYTES = 256 * 2**20
MAX_ENTRIES = 5_000

Positive = Annotated[float, Meta(gt=0, le=1e9)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """Those that an exercise can set."""

    cpu_seconds: Positive = 1  # for one call, or one top-level statement
    memory_mb: Positive = 512  # on top of the loaded libraries
    calls: Annotated[int, Meta(gt=0)] = 20_000  # of the functions passed to one call
    attempts: Annotated[int, Meta(ge=0)] = 2_000  # changed versions tried in the search for a repair


class Stop(StrEnum):
    """Why code was stopped before it finished."""

    CALLS = "calls"
    FUEL = "fuel"
    CPU = "cpu"
    LIBRARY = "library"
    WAITING = "waiting"
    MEMORY = "memory"
    THREADS = "threads"
    DISK = "disk"
    CRASH = "crash"


def explain_stop(stop: Stop, limits: Limits) -> str:
    """In words that follow "it" or a function's name."""
    return {
        Stop.CALLS: "kept calling the function it was given, far past the limit: its loop does not end",
        Stop.FUEL: "ran far more steps than a correct answer needs, past the limit: its loop does not end",
        Stop.CPU: f"could not finish within the limit of {limits.cpu_seconds:g} s of CPU time",
        Stop.LIBRARY: f"spent more than the limit of {LIBRARY_SECONDS} s of CPU time in a library",
        Stop.WAITING: "was still waiting for something at the time limit",
        Stop.MEMORY: f"needed more than the limit of {limits.memory_mb:g} MB of memory",
        Stop.THREADS: f"started more than the limit of {MAX_THREADS} threads",
        Stop.DISK: f"wrote more than the limit of {MAX_TOTAL_BYTES // 2**20} MB or {MAX_ENTRIES:,} files",
        Stop.CRASH: "crashed Python, or ended the process",
    }[stop]
