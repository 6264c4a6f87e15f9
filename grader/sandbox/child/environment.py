"""Makes what people do in notebooks harmless where there is no screen and nobody at the keyboard."""

import builtins
import io
import multiprocessing.context
import os
import pdb
import sys
import threading
import time
import warnings
from typing import Any

from grader.limits import OUTPUT_CAP
from grader.protocol.calls import MAX_PRINTED
from grader.sandbox.child.misses import MISSES
from grader.sandbox.child.shell import display, get_ipython
from grader.values.packing import clean_text

RECURSION_LIMIT = 10_000  # a recursive descent is a correct one
MAX_REAL_SLEEP = 1.0  # seconds in all, well inside the limit on waiting


def ignore(*arguments: Any, **keywords: Any) -> None:
    pass


class Output(io.TextIOBase):
    """Keeps the start of what is printed. Past the cap, `print` stops doing even the formatting."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.written = 0
        self.kept = ""
        self.buffer = open(os.devnull, "wb")  # noqa: SIM115 - open until the process ends
        self.fileno = self.buffer.fileno  # type: ignore[method-assign]

    @property
    def flooded(self) -> bool:
        return self.written > OUTPUT_CAP

    def write(self, text: str) -> int:
        self.written += len(text)
        if len(self.kept) < MAX_PRINTED:
            self.kept += text[:MAX_PRINTED]
        if self.written > OUTPUT_CAP:
            builtins.print = _print_to_files_only
        return len(text)

    def reconfigure(self, **settings: object) -> None:
        pass

    def take(self) -> str:
        kept, self.kept = self.kept, ""
        return clean_text(kept, MAX_PRINTED)


_print = print
_sleep = time.sleep
_CLOCKS = {name: getattr(time, name) for name in ("time", "perf_counter", "monotonic")}


def _print_to_files_only(*values: Any, file: Any = None, **keywords: Any) -> None:
    if file is not None:
        _print(*values, file=file, **keywords)


def resume_printing() -> None:
    if builtins.print is _print_to_files_only:
        builtins.print = _print


def _skip_sleeping() -> None:
    """The clocks are put forward instead. Only a wait for another thread has to be real, up to a point."""
    skipped = waited = 0.0

    def sleep(seconds: float) -> None:
        nonlocal skipped, waited
        has_company = sum(not thread.daemon for thread in threading.enumerate()) > 1
        real = min(seconds, max(0, MAX_REAL_SLEEP - waited) if has_company else 0)
        waited += real
        _sleep(real)  # it refuses what the real one does
        skipped += seconds - real

    clocks = {name: lambda real=real: real() + skipped for name, real in _CLOCKS.items()}
    vars(time).update(clocks, sleep=sleep)


def _close_figures(*arguments: Any, **keywords: Any) -> None:
    sys.modules["matplotlib.pyplot"].close("all")


def set_up_environment() -> None:
    """Done once, after the libraries are loaded."""
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(RECURSION_LIMIT)
    sys.breakpointhook = pdb.set_trace = ignore
    sys.argv = ["submission"]
    _skip_sleeping()
    MISSES.install()
    vars(builtins).update(display=display, get_ipython=get_ipython, exit=sys.exit, quit=sys.exit)
    # A thread pool takes a lock that is shared between processes, and there can be no other process.
    multiprocessing.context.BaseContext.Lock = lambda self: threading.Lock()  # type: ignore[assignment, method-assign, return-value]
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        vars(pyplot).update(
            show=_close_figures, pause=lambda interval: None, ginput=ignore, waitforbuttonpress=ignore
        )
