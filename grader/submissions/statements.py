"""Splits a cell into top-level statements, so that one that is broken costs no other."""

import ast
import re
import textwrap
import warnings
from dataclasses import dataclass

# Looking for the end of a bracket or string parses lines again. This keeps the cost in proportion.
REREADS = 200
MAX_LINES_REREAD = 500_000
_CONTINUES = re.compile(r"$|[\s#)\]}]|(else|elif|except|finally)\b")
_UNFINISHED = ("never closed", "unterminated triple-quoted", "unexpected EOF")
_PYTHON_CELL_MAGIC = re.compile(r"%%(time|timeit|capture|prun|python3?|px|memit|debug)\b")
_TIMED = re.compile(r"(\s*)%(?:time|timeit|prun|memit)\s+(?:-\w+\s*\d*\s+)*(\S.*)")
_RUN = re.compile(r"(\s*)%run\s+(?:-\w\s+)*(?:\./)?(\w+)(?:\.py)?\s*$")
_MAGIC = re.compile(r"(\s*)(?:[\w, ]+=\s*)?(?:%%?[A-Za-z]|!(?!=))|(\s*)(?:\?\??[\w.]+|[\w.]+\?\??)\s*$")


@dataclass(frozen=True)
class Broken:
    """Text that is not Python."""

    line: int
    message: str
    first_line: int
    source: str


@dataclass(frozen=True)
class Parsed:
    lines: list[str]  # the cell as it is run: with magics rewritten, line for line
    nodes: list[ast.stmt]
    broken: list[Broken]
    skipped: list[int]  # shell lines, and cells in another language


def parse(source: str) -> Parsed:
    lines = source.split("\n")
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if lines[first].startswith("%%") and not _PYTHON_CELL_MAGIC.match(lines[first]):
        return Parsed(lines, [], [], [first + 1])
    if lines[first][:1] in (" ", "\t"):
        lines = textwrap.dedent(source).split("\n")  # as IPython does
    whole = _try(lines, 0)
    return Parsed(lines, whole, [], []) if isinstance(whole, list) else _recover(lines)


def _try(lines: list[str], offset: int) -> list[ast.stmt] | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("\n".join(lines) + "\n")
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError("this cannot be read as Python: it is too deeply nested, or is not text")
    return (ast.increment_lineno(tree, offset) if offset else tree).body


def _recover(lines: list[str]) -> Parsed:
    """Tries each unindented line as the start of a statement."""
    starts = [0]
    previous = ""
    for index, line in enumerate(lines):
        if index and not _CONTINUES.match(line) and not previous.startswith("@") and previous[-1:] != "\\":
            starts.append(index)
        previous = line if line.strip() else previous
    starts.append(len(lines))
    parsed = Parsed(lines, [], [], [])
    position, spare = 0, min(REREADS * len(lines), MAX_LINES_REREAD)
    while position < len(starts) - 1:
        position, spare = _take_statement(parsed, starts, position, spare)
    return parsed


def _take_statement(parsed: Parsed, starts: list[int], position: int, spare: int) -> tuple[int, int]:
    """Adds the statement that begins at `starts[position]`. Returns the next position, and `spare`."""
    start = starts[position]
    errors: list[SyntaxError] = []
    for following in range(position + 1, len(starts)):
        chunk = parsed.lines[start : starts[following]]
        attempt = _try(chunk, start)
        if isinstance(attempt, SyntaxError) and (rewritten := _without_magics(chunk)) != chunk:
            attempt = _try(rewritten, start)
            if isinstance(attempt, list):
                shell = (number for number, line in enumerate(chunk, start + 1) if line.lstrip()[:1] == "!")
                parsed.skipped.extend(shell)
                parsed.lines[start : starts[following]] = rewritten
        if isinstance(attempt, list):
            parsed.nodes.extend(attempt)
            return following, spare
        errors.append(attempt)
        is_unfinished = any(words in attempt.msg for words in _UNFINISHED)
        spare -= len(chunk) + sum(map(len, chunk)) // 80
        if not is_unfinished or spare < 0:
            break
    own = parsed.lines[start : starts[position + 1]]
    message = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + start), errors[0].msg)
    parsed.broken.append(
        Broken(start + min(errors[0].lineno or 1, len(own)), message, start + 1, "\n".join(own))
    )
    return position + 1, spare


def _without_magics(lines: list[str]) -> list[str]:
    """Keeps the Python that a magic wraps and drops the rest. IPython's transformer would move lines."""
    rewritten: list[str] = []
    continued = False
    for line in lines:
        if continued:
            rewritten.append("")
        elif timed := _TIMED.match(line):
            rewritten.append(timed[1] + timed[2])
        elif run := _RUN.match(line):
            rewritten.append(f"{run[1]}from {run[2]} import *")
        elif line.startswith("%pylab"):
            rewritten.append("import numpy as np; from pylab import *")
        elif magic := _MAGIC.match(line):
            rewritten.append((magic[1] or magic[2] or "") + "pass")
        else:
            rewritten.append(line)
        continued = line.endswith("\\") and rewritten[-1].strip() in ("", "pass")
    return rewritten
