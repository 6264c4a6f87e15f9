"""Top-level `await`, where there may be no sockets."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any


class _Clockwork(asyncio.BaseEventLoop):
    """An event loop without I/O: the usual one opens a socket pair. Sleeping takes no time in it."""

    def __init__(self) -> None:
        self._now, self._woken = 0.0, threading.Event()
        super().__init__()
        self._selector = self

    def time(self) -> float:
        return self._now

    def select(self, timeout: float | None) -> list[Any]:
        # Only a thread can have anything to say. It gets a real second, before time jumps.
        if timeout != 0 and vars(self)["_default_executor"] and self._woken.wait(min(timeout or 1, 1)):
            self._woken.clear()
        else:
            self._now += timeout or 0
        return []

    def _process_events(self, events: list[Any]) -> None:
        pass

    def _write_to_self(self) -> None:
        self._woken.set()


def run_to_end(coroutine: Coroutine[Any, Any, Any]) -> None:
    _Clockwork().run_until_complete(coroutine)
