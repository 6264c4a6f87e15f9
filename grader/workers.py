"""Long-lived worker processes that may die.

`ProcessPoolExecutor` cannot say which item a dead worker held, and ends the other workers with it.
"""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, ExitStack, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, NoReturn, TypeVar

from grader.errors import UserError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
# Entered once in each worker. It gives the function that handles an item.
Setup = Callable[[], AbstractContextManager[Callable[[Item], Outcome]]]

TRIES = 3
SECONDS_TO_CLEAN_UP = 10


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Worker(Generic[Item, Outcome]):
    """Handles one item at a time, in a process that is started when needed and replaced when it dies."""

    def __init__(self, setup: Setup[Item, Outcome], *, fork: bool, idle_seconds: float | None = None) -> None:
        self._arguments = setup, idle_seconds
        self._context: Any = multiprocessing.get_context("fork" if fork else "spawn")
        self._process: multiprocessing.Process | None = None
        self.connection: Connection

    def give(self, item: Item, tries: int = TRIES) -> None:
        self.item, self._tries = item, tries
        if self._process is None:
            self.connection, theirs = self._context.Pipe()
            with theirs:
                process = self._context.Process(target=_serve, args=(theirs, *self._arguments))
                process.start()
                self._process = process
        with suppress(ConnectionError):  # `collect` notices the death
            self.connection.send(item)

    def collect(self) -> Outcome | None:
        """None if the item outlived every try."""
        while True:
            try:
                outcome: Outcome | Exception = self.connection.recv()
            except (EOFError, OSError):
                self.close()
                if self._tries == 1:
                    return None
                self.give(self.item, self._tries - 1)
                continue
            if isinstance(outcome, Exception):
                raise outcome
            return outcome

    def stop(self) -> None:
        if self._process is not None:
            self._process.terminate()

    def dismiss(self) -> None:
        """Ends the process for good. Another thread may be waiting in `collect`, which then gives up."""
        self._tries = 1
        self.stop()
        if (process := self._process) is not None:
            with suppress(ValueError):  # that thread has closed it already
                process.join(SECONDS_TO_CLEAN_UP)

    def close(self) -> None:
        if self._process is not None:
            self.stop()
            self._process.join(SECONDS_TO_CLEAN_UP)
            self._process.kill()
            self._process.join()
            self._process.close()
            self.connection.close()
            self._process = None


def run_on_workers(
    setup: Setup[Item, Outcome],
    items: Iterable[Item],
    count: int,
    meanwhile: Callable[[], None] = lambda: None,
) -> Generator[tuple[Item, Outcome | None], None, None]:
    """Yields outcomes as they finish, holding only about `count` items at a time.

    `meanwhile` is called while the workers start.
    """
    workers = [Worker(setup, fork=sys.platform == "linux") for _ in range(count)]
    waiting = iter(items)
    try:
        busy = []
        for worker, item in zip(workers, waiting, strict=False):
            worker.give(item)
            busy.append(worker)
        meanwhile()
        upcoming = next(waiting, None)
        while busy:
            ready = wait([worker.connection for worker in busy])
            for worker in [worker for worker in busy if worker.connection in ready]:
                finished = worker.item, worker.collect()
                # The worker gets its next item first, so it never waits for the caller.
                if upcoming is None:
                    busy.remove(worker)
                    worker.stop()
                else:
                    worker.give(upcoming)
                yield finished
                upcoming = next(waiting, None)
    finally:
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.close()


def _serve(connection: Connection, setup: Setup[Item, Outcome], idle_seconds: float | None) -> None:
    resources = ExitStack()

    # Raising from the handler would not do: pytest catches whatever is raised inside a test.
    def leave(*_: object) -> NoReturn:
        on_stop(signal.SIG_IGN)
        try:
            resources.close()
        finally:
            os._exit(0)

    def on_stop(handler: Any) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, handler)

    if hasattr(os, "nice"):
        os.nice(5)  # people who are marking come first
    on_stop(leave)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    os.dup2(2, 1)  # what a suite prints must not end up among the lines of --json
    try:
        item = connection.recv()  # first, because the parent waits while a large item fills the pipe
        handle = resources.enter_context(setup())
        connection.send(handle(item))
        while connection.poll(idle_seconds):
            connection.send(handle(connection.recv()))
    except (EOFError, ConnectionError):
        pass  # the parent has gone
    except (UserError, OSError) as error:
        connection.send(error)
    except Exception:
        traceback.print_exc()
    finally:
        leave()


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
