"""Tells what could not be run on this machine from what would go wrong in the student's own Python too."""

import errno
import re
from collections.abc import Sequence
from difflib import get_close_matches
from posixpath import basename
from typing import NamedTuple

from grader.errors import GraderFault
from grader.grading.other_versions import accepted_elsewhere
from grader.protocol.calls import Raised
from grader.results import Hold
from grader.source.compiled import Statement
from grader.source.libraries import POPULAR
from grader.source.newer_syntax import python_needed
from grader.source.program import Program

BY_HAND = "mark the work by hand, with `grader adjust`"
MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EROFS)
PLAIN_ERRORS = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENOTEMPTY)  # on any machine
ASKING = frozenset({"argv", "parse_args", "environ", "getenv", "stdin", "getpass"})


class Obstacle(NamedTuple):
    need: str  # with {} for the subject
    remedy: str
    subject: str = ""

    @property
    def hold(self) -> Hold:
        return Hold(f"need {self.need.format(self.subject)}", self.remedy)

    def for_student(self, task: str, program: Program) -> str:
        """An exception's text may come from a hidden input, so only what they wrote themselves is quoted."""
        texts = (*program.code_cells.values(), *program.scripts.values())
        is_theirs = any(self.subject in text for text in texts)
        need = f"{self.need.format(self.subject)}, which" if is_theirs else "something that"
        return f"`{task}` could not be judged: it needs {need} it does not get on this machine."


MORE_ROOM = Obstacle("more time or memory", "raise the exercise's `[limits]` and run again")
LIBRARY = Obstacle("`{}`", "install it and run again")
UNLOADED = LIBRARY._replace(need="a library that does not load ({})")
FILE = Obstacle("the file `{}`", "add it to the exercise's data, or to the work, and run again")
LISTED = FILE._replace(need="a file from the folder that it was written in")
INPUT = Obstacle("`input()`, a command line or an environment variable", BY_HAND)
WINDOWS = Obstacle("Windows, or its encoding of text", BY_HAND)
HISTORY = Obstacle("an earlier cell's output", BY_HAND)
COMMAND = Obstacle("a shell command or a magic", BY_HAND)
OUTSIDE = Obstacle("the network, another process or a file elsewhere", BY_HAND)


def later_python(source: str) -> Obstacle | None:
    version = python_needed(source)
    return Obstacle(f"Python {version}", "grade with that version") if version else None


def in_statement(statement: Statement, raised: Raised) -> Obstacle | None:
    """Why a top-level statement may work at home, where somebody runs it."""
    if statement.mentions & ASKING:
        return INPUT
    if raised.kind == "NameError" and re.match(r"name '(Out|In|_+\d*)'", raised.message):
        return HISTORY
    # IPython has no classes of its own for a file or a magic that it cannot find.
    return COMMAND if statement.magic and raised.kind in ("Exception", "UsageError") else None


def other_format(program: Program) -> Obstacle | None:
    """Why a task that was not found may be there all the same."""
    outline = program.outline
    if "marimo" in outline.modules:
        return Obstacle("marimo", "ask for it exported as a Jupyter notebook")
    if program.code_cells.get(None, "").startswith("# Databricks notebook source"):
        return Obstacle("Databricks", "ask for it exported as a Jupyter notebook")
    if outline.broken and outline.bound.isdisjoint(program.exercise.answer_names):
        return Obstacle("to be read as something other than Python", "look at what was handed in")
    return None


def obstacle_behind(raised: Raised, program: Program, protected: Sequence[str]) -> Obstacle | None:
    """Raises `GraderFault` if the machine itself failed."""
    if raised.errno in MACHINE_ERRORS:
        raise GraderFault(f"The folder in which submissions run cannot be written to: {raised.message}")
    if raised.attribute == "colab":
        return Obstacle("Colab", BY_HAND)
    if library := accepted_elsewhere(raised, program):
        return _version_of(library, raised.attribute, program)
    if _is_for_windows(raised):
        return WINDOWS
    if raised.kind == "EOFError":
        return INPUT
    if raised.errno == errno.ENOENT:
        return (LISTED if raised.filename == "*" else FILE)._replace(subject=raised.filename)
    if raised.errno and raised.errno not in PLAIN_ERRORS:
        # The course and the class are out of reach on the student's own machine too.
        return None if any(path in raised.message for path in protected) else OUTSIDE
    if raised.kind in ("ImportError", "ModuleNotFoundError") and not raised.module:
        return _library(raised.attribute) if raised.attribute else UNLOADED._replace(subject=raised.message)
    if raised.kind == "SyntaxError":  # in a file that it imports
        named = (text for name, text in program.scripts.items() if f"({basename(name)}," in raised.message)
        return next(filter(None, map(later_python, named)), None)
    return None


def _version_of(library: str, attribute: str, program: Program) -> Obstacle:
    """The learner process chose the library's name, and may have seen a hidden input."""
    named = f"`{library}`" if library in ("numpy", *POPULAR, *program.outline.modules) else "a library"
    need = f"a version of {named} that has `{{}}`" if attribute else f"another version of {named}"
    return Obstacle(need, f"grade with that version, or {BY_HAND}", attribute)


def _is_for_windows(raised: Raised) -> bool:
    """There, `open` does not read text as UTF-8 unless it is told to."""
    return (
        (raised.kind == "UnicodeDecodeError" and raised.called == "IncrementalDecoder.decode")
        or raised.message.lower() in ("unknown encoding: ansi", "unknown encoding: mbcs")
        or raised.attribute in ("startfile", "windll", "winsound", "msvcrt", "winreg")
    )


def _library(name: str) -> Obstacle:
    """`simpy` is a library and `maths` may be the student's own file, so even a near miss is held."""
    if meant := get_close_matches(name, {"numpy", "math", "random", *POPULAR} - {name}, 1, cutoff=0.8):
        # Strangers publish packages under such names, so nobody is told to install one unseen.
        return LIBRARY._replace(subject=name, remedy=f"if it is a misspelt `{meant[0]}`, use `grader adjust`")
    return LIBRARY._replace(subject=name)
