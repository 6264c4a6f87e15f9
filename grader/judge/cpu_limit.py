"""A limit on the judge itself, where a test works on values that the learner's code chose."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

_stops: list[Callable[[], None]] = []


@contextmanager
def cpu_limit(seconds: float, stop: Callable[[], None]) -> Iterator[None]:
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    _listen()
    _stops.append(stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        _stops.pop()


@cache
def _listen() -> None:
    """Once, because changing a handler takes as long as the rest of a short test."""
    signal.signal(signal.SIGPROF, lambda number, frame: _stops[-1]() if _stops else None)
