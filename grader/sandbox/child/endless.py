"""Notices a `while` loop that can never end, so that nobody waits for its time limit.

A loop cannot end once all the values that decide its course have come round again. Where that cannot be
shown, nothing is said, however long the loop has run.
"""

import ast
import linecache
import re
import signal
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Container, Iterator
from functools import cache
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from grader.source.names import names_within
from grader.values.randomness import GeneratorWatch
from grader.values.states import Unknowable, look_up, snapshot

TICK_SECONDS = 0.02  # of CPU time
TICKS_APART = 5  # loops are traced during one tick in so many
MAX_ROUNDS = 200  # that are looked at during that tick
REPEATS = 5
_HARMLESS = (ast.Add, ast.Sub, ast.Mult, ast.Tuple, ast.List, ast.JoinedStr, ast.FormattedValue)
_TALLIES = (type(None), int, float, complex, str, list, tuple, np.ndarray, np.float64, np.int64, bool)


class Loop(NamedTuple):
    lines: range
    deciding: list[str]  # the names on which its course depends
    tallies: list[str]  # its other names, which are only added to, collected or printed
    is_empty: bool  # `while True: pass` is one instruction, and cannot be traced


class LoopWatch:
    def __init__(self, own: Container[str], tell: Callable[[tuple[int, ...]], None]) -> None:
        """`tell` gets the numbers of the test's functions that could still end the loop."""
        self._own, self._tell, self._ticks = own, tell, 0
        if sys.platform != "win32":
            signal.signal(signal.SIGVTALRM, self._tick)
            signal.setitimer(signal.ITIMER_VIRTUAL, TICK_SECONDS, TICK_SECONDS)

    def _tick(self, number: int, innermost: FrameType | None) -> None:
        self._ticks += 1
        if sys.gettrace() is _no_new_frames:
            sys.settrace(None)
        # Another thread could end a loop, and another tracer is counting its lines.
        if self._ticks % TICKS_APART or sys.gettrace() or threading.active_count() > 1:
            return
        for frame, line in traceback.walk_stack(innermost):
            loops = _loops_in(frame.f_code.co_filename) if frame.f_code.co_filename in self._own else ()
            if around := [loop for loop in loops if line in loop.lines]:
                if any(loop.is_empty for loop in around):
                    self._tell(())
                frame.f_trace = self._tracer(around)
                sys.settrace(_no_new_frames)

    def _tracer(self, loops: list[Loop]) -> Any:
        tick, generators, rounds = self._ticks, GeneratorWatch(), Counter[object]()

        def trace(frame: FrameType, event: str, argument: Any) -> Any:
            is_on = event == "line" and tick == self._ticks and rounds.total() < MAX_ROUNDS
            loops[:] = [loop for loop in loops if is_on and frame.f_lineno in loop.lines]
            for loop in [loop for loop in loops if frame.f_lineno == loop.lines.start]:
                scopes = frame.f_locals, frame.f_globals
                try:
                    state = snapshot([look_up(name, *scopes) for name in loop.deciding])
                    if any(type(look_up(name, *scopes)) not in _TALLIES for name in loop.tallies):
                        raise Unknowable
                except Unknowable:
                    loops.remove(loop)
                    continue
                rounds[key := (frame.f_lasti, hash(state))] += 1
                if rounds[key] >= REPEATS and not generators.changes():
                    loops.clear()
                    self._tell(state.handles)
            frame.f_trace = trace if loops else None
            return frame.f_trace

        return trace


def _no_new_frames(frame: FrameType, event: str, argument: Any) -> None:
    return None


@cache
def _loops_in(filename: str) -> list[Loop]:
    try:
        tree = ast.parse(re.sub(r"(?m)^[%!].*", "", "".join(linecache.getlines(filename))))
    except (SyntaxError, ValueError, RecursionError):
        return []
    nodes = list(ast.walk(tree))
    # Such a loop may be meant to end in an overflow or an alarm.
    guarded = {inner for node in nodes if isinstance(node, ast.Try) for inner in ast.walk(node)}
    return [
        _loop(node) for node in nodes if type(node) is ast.While and node not in guarded and _is_plain(node)
    ]


def _is_plain(loop: ast.While) -> bool:
    """It imports nothing, and its first line is not also that of a comprehension, which has a position."""
    return not any(
        isinstance(node, ast.Import | ast.ImportFrom)
        or (hasattr(node, "generators") and getattr(node, "lineno", 0) == loop.lineno)
        for node in ast.walk(loop)
    )


def _loop(node: ast.While) -> Loop:
    flows = list(_flows(node))
    deciding, before = names_within(node.test), None
    while deciding != before:
        before = set(deciding)
        for targets, value in flows:
            deciding |= names_within(value) if targets is None or targets & deciding else _could_raise(value)
    lines = range(node.lineno, (node.body[-1].end_lineno or 0) + 1)
    tallies = set[str]().union(*((targets or set()) | names_within(value) for targets, value in flows))
    is_empty = ast.unparse(node).split() in (["while", "True:", "pass"], ["while", "1:", "pass"])
    return Loop(lines, sorted(deciding), sorted(tallies - deciding), is_empty)


def _flows(node: ast.AST) -> Iterator[tuple[set[str] | None, ast.AST]]:
    """Each part of a statement, and the names that its value goes to. None is the loop's own course."""
    match node:
        case ast.While(test, body, otherwise) | ast.If(test, body, otherwise):
            yield None, test
            yield from (flow for inner in (*body, *otherwise) for flow in _flows(inner))
        case ast.Assign([ast.Name(name)], value):
            yield {name}, value
        case ast.AugAssign(ast.Name(name), ast.Add() | ast.Sub() | ast.Mult(), value):
            yield {name}, value
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [value], [])):
            yield {name}, value
        case ast.Expr(ast.Call(ast.Name("print") as function, values, [])):
            yield from [(None, function), *((set(), value) for value in values)]
        case _:
            yield None, node


def _could_raise(node: ast.AST) -> set[str]:
    """An exception ends a loop too, so names decide unless they are only added, multiplied or written."""
    if isinstance(getattr(node, "op", node), _HARMLESS):
        return set[str]().union(*map(_could_raise, ast.iter_child_nodes(node)))
    return set() if isinstance(node, ast.Name) else names_within(node)
