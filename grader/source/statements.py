"""Splits a cell into top-level statements, so that one that is broken costs no other."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import cached_property

from grader.source import magics

# Looking for the end of a bracket or string parses lines again. This keeps the cost in proportion.
REREADS = 200
MAX_LINES_REREAD = 500_000
_CONTINUES = re.compile(r"$|[\s#)\]}]|(else|elif|except|finally)\b")
_DEFINES = re.compile(r"^[ \t]*+(?:async +)?(?:def|class)\s+(\w+)|^(?:type +)?(\w+)[ \t]*=(?!=)", re.M)
_DECLARES = re.compile(r"(async|def|class)\b")
_UNFINISHED = ("never closed", "unterminated triple-quoted", "unexpected EOF")


@dataclass(frozen=True)
class Broken:
    """Text that is not Python."""

    line: int
    message: str
    first_line: int
    source: str

    @cached_property
    def binds(self) -> frozenset[str]:
        return seems_to_define(self.source)


def seems_to_define(source: str) -> frozenset[str]:
    """For text that has no tree to ask."""
    return frozenset(function or variable for function, variable in _DEFINES.findall(source))


@dataclass(frozen=True)
class Parsed:
    lines: list[str]  # the cell as it is run: with magics rewritten, line for line
    nodes: list[ast.stmt]
    broken: list[Broken]


def parse(source: str) -> Parsed:
    lines = magics.prepared(source).split("\n")
    whole = _try(lines, 0)
    parsed = Parsed(lines, whole, []) if isinstance(whole, list) else _recover(magics.cell_as_python(lines))
    parsed.nodes[:] = [inner for node in parsed.nodes for inner in _unwrapped(node)]
    return parsed


def _unwrapped(node: ast.stmt) -> list[ast.stmt]:
    """The code that a magic such as `%time` is given is a string, so all of it is placed on that line."""
    magic = magics.magic_in(node)
    if magic and magic.name in magics.SETTING_UP:
        magics.leave_colab(node)
    if magic is None or magic.name not in magics.WRAPPERS:
        return [node]
    inner = parse(magic.arguments if magic.body is None else magic.body)
    if not inner.nodes or (inner.broken and magic.body is None):
        return [node]  # it has options, which IPython will read
    for part in (part for statement in inner.nodes for part in ast.walk(statement)):
        ast.copy_location(part, node)
    if isinstance(node, ast.Assign) and isinstance(last := inner.nodes[-1], ast.Expr):
        node.value, inner.nodes[-1] = last.value, node
    return inner.nodes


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
        if index and not _CONTINUES.match(line) and previous[-1:] != "\\":
            starts.append(index)
        previous = line if line.strip() else previous
    starts.append(len(lines))
    parsed = Parsed(lines, [], [])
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
        if isinstance(attempt, SyntaxError) and (rewritten := magics.statement_as_python(chunk)) != chunk:
            attempt = _try(rewritten, start)
            if isinstance(attempt, list):
                parsed.lines[start : starts[following]] = rewritten
        if isinstance(attempt, list):
            parsed.nodes.extend(attempt)
            return following, spare
        errors.append(attempt)
        only_decorates = chunk[0].startswith("@") and not any(map(_DECLARES.match, chunk))
        is_unfinished = only_decorates or any(words in attempt.msg for words in _UNFINISHED)
        spare -= len(chunk) + sum(map(len, chunk)) // 80
        if not is_unfinished or spare < 0:
            break
    # Decorators go with the function that follows them.
    last = len(errors) - 1 if chunk[0].startswith("@") and not is_unfinished else 0
    own = parsed.lines[start : starts[position + last + 1]]
    line = min(errors[last].lineno or 1, len(own))
    message = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + start), errors[last].msg)
    # A stray space before a `def` breaks that function, and not the one above it.
    is_stray_def = "unindent" in message and own[line - 1].lstrip().startswith("def ")
    above = _try(own[: line - 1], start) if is_stray_def else None
    first = line - 1 if isinstance(above, list) else 0
    parsed.nodes.extend(above if isinstance(above, list) else ())
    parsed.broken.append(Broken(start + line, message, start + first + 1, "\n".join(own[first:])))
    return position + last + 1, spare
