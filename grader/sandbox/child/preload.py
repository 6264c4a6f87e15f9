"""Loads libraries before any submission's clock starts."""

import importlib
import io
import operator
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from grader.protocol.calls import Call
from grader.protocol.recorded import Recorded
from grader.protocol.wire import read_request, reply_bytes, request_bytes
from grader.sandbox.child.environment import set_up_environment
from grader.sandbox.child.invoke import invoke
from grader.values import randomness

REHEARSALS = 10


def preload(libraries: Iterable[str]) -> None:
    for library in ("numpy.random", "numpy.linalg", "grader.plots", *libraries):
        if library in sys.modules:
            continue
        # If it is not installed, the submission's own import fails, and its report says so.
        with suppress(ImportError):
            module = importlib.import_module(library)
            if library == "matplotlib.pyplot":
                # The first figure loads the backend and the fonts.
                module.plot([0, 1], label="a")
                module.legend()
                module.tight_layout()
                module.close("all")
            elif library == "pandas":
                table = module.read_csv(io.StringIO("a,b\nx,1.5\ny,2"))
                table[table.b > 0].sort_values("b").groupby("a").b.sum()
    set_up_environment()
    randomness.seed_new_generators()
    _rehearse()


def _rehearse() -> None:
    """Python fills caches and rewrites code as it first runs. Each child would copy those pages to do so."""
    slope = Recorded("lambda x: np.exp(x)", {}, point_arguments=1)
    request = request_bytes(Call("", (slope, 1.0), max_calls=1, fuel=10, observe=True))
    for _ in range(REHEARSALS):
        call: Any = read_request(io.BytesIO(request))
        reply_bytes(invoke(operator.call, call.arguments, call, ()))
