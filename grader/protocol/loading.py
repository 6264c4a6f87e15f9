"""The messages that load a submission into a learner process."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import Struct

from grader.protocol.calls import Raised, Text

CAUGHT = "__caught__"  # a built-in function of the learner process


@contextmanager
def telling_what_is_caught(statement: ast.stmt) -> Iterator[None]:
    """If it is compiled inside, each of its `except` blocks begins by calling `CAUGHT`."""
    handlers = [node for node in ast.walk(statement) if isinstance(node, ast.ExceptHandler)]
    for handler in handlers:
        call = ast.Expr(ast.Call(ast.Name(CAUGHT, ast.Load()), [], []))
        handler.body.insert(0, ast.fix_missing_locations(ast.copy_location(call, handler.body[0])))
    try:
        yield
    finally:
        for handler in handlers:
            del handler.body[0]


class Timed(NamedTuple):
    """A top-level statement, and the CPU time after which it is interrupted."""

    position: int
    marshalled: bytes
    seconds: float
    library_seconds: float


class Run(Struct):
    """Answered by a `Started` for each statement, then `Loaded`. An interrupted statement is the last."""

    statements: list[Timed]


class Load(Struct):
    """The first request. It is answered as its `run` is."""

    run: Run
    files: dict[str, bytes]
    sources: dict[str, str]  # the learner's cells, by the filename of their code objects
    tasks: tuple[str, ...]
    valued: frozenset[str]  # the tasks that need not be functions
    stubs: tuple[str, ...]
    chosen_libraries: frozenset[str]  # large ones that the exercise does not ask for
    is_notebook: bool  # it uses IPython, so it gets a shell
    stand_ins: dict[str, list[str]]  # with the names of their parameters
    pickled: bytes | None  # functions from a running notebook


class InLibrary(Struct, tag=True):
    """Sent at any moment, when the learner's code enters or leaves an import or a large library."""

    inside: bool


class Endless(Struct, tag=True):
    """Sent during a call that is in a loop which cannot end, unless one of the test's functions changes."""

    lent: tuple[int, ...]  # their numbers


class Started(Struct, tag=True):
    """Sent again, to renew the time, when a helper file goes on after a statement was interrupted."""

    position: int


class Failure(Struct, frozen=True):
    """A top-level statement that did not finish. With no exception, it was interrupted."""

    position: int
    raised: Raised | None
    helper: tuple[Text, int] | None = None  # the file and line, if it is in a file that `position` imports


class Loaded(Struct, tag=True):
    """All that has happened so far."""

    defined: dict[str, tuple[Text, int]]  # each task that has an answer, and where it begins
    failures: list[Failure]
    missed: list[Failure]  # what a statement looked for or caught, and went on without
    opened: list[tuple[int, Text]]  # since the first miss: a statement, and a file that was there for it
    shadowed: dict[str, int]  # a module or function's name, and the statement that made it something else
    finished: dict[str, int]  # the statement that gave each task its answer
    flooded_at: int | None
    interrupted: int | None
    unwritten: Text  # why the submission's files could not be put in its folder


class Ready(Struct, tag=True):
    """Sent before any of the learner's code runs, so a process that fails earlier is the grader's fault."""
