"""Writes down how a test cell failed: the call, what came back, and what was expected."""

import ast
from contextlib import suppress
from operator import attrgetter
from types import FunctionType
from typing import Any

from grader.judge.cells.conditions import Condition
from grader.judge.cells.running import CellVerdict, WrongOutput
from grader.judge.observations import Observation
from grader.limits import explain_stop
from grader.protocol.calls import Extras
from grader.results import Example
from grader.source.names import called_name, names_within
from grader.source.program import Program
from grader.values.comparison import difference, show, without_addresses

MAX_TEXT = 300
MAX_CALL = 160


def example_of(verdict: CellVerdict, program: Program) -> Example:
    test, error, raised = verdict.test, verdict.error, verdict.raised
    written = test.lines[verdict.line - 1].strip() if 0 < verdict.line <= len(test.lines) else ""
    statement = verdict.step.statement if verdict.step else None
    if statement and not hasattr(statement.node, "body"):
        written = " ".join(statement.source.split())
    call, returned, expected = verdict.condition.text if verdict.condition else written, None, None
    last = verdict.observations[-1] if verdict.observations else None
    node, given = _last_call(verdict), tuple[str, ...]()
    made = ast.unparse(node) if node else ""
    if error is None:
        problem = f"The test gave {verdict.points:g} of its {test.test.points:g} points."
    elif verdict.stop:
        problem = f"It {explain_stop(verdict.stop, program.limits)}."
        call = made or call
    elif verdict.is_learners_error and raised:
        problem = f"It raised {raised.kind}: {raised.message}".rstrip(":. ") + "."
        call = made or call
    elif compared := _compared(verdict, made):
        call, problem, returned, expected = compared
    elif isinstance(error, WrongOutput):
        returned, expected = (_shortened(text.strip()) or "nothing" for text in (error.shown, error.expected))
        problem = f"It gave {returned}, where {expected} was expected."
        given = _operands(verdict)
    elif isinstance(error, AssertionError) or isinstance(statement and statement.node, ast.If | ast.Raise):
        problem, given = "" if _message(verdict) else "This does not hold.", _operands(verdict)
    else:
        kind = raised.kind if raised else "an error"
        problem = f"The test raised {kind}: {raised.message if raised else ''}".rstrip(":. ") + "."
        given = _operands(verdict)
    given = tuple(dict.fromkeys(given or (_about_call(node, last, call) if node and last else ())))
    frames = raised.frames if raised and verdict.is_learners_error else ()
    return Example(
        title=test.test.title or test.task,
        call=_shortened(call),
        problem=without_addresses(" ".join(filter(None, [problem, _message(verdict)]))),
        given=given,
        returned=returned,
        expected=expected,
        traceback=tuple(filter(None, (program.locate(*frame) for frame in frames))),
        printed=last.outcome.printed if last else "",
    )


def _message(verdict: CellVerdict) -> str:
    """What the instructor wrote for this failure, as against what a library says."""
    for node in verdict.test.nodes if verdict.raised and not verdict.is_learners_error else ():
        is_own = isinstance(node, ast.Raise) or (
            isinstance(node, ast.Assert) and node.msg and isinstance(verdict.error, AssertionError)
        )
        if is_own and isinstance(node, ast.stmt) and node.lineno <= verdict.line <= (node.end_lineno or 0):
            return verdict.raised.message if verdict.raised else ""
    return ""


def _compared(verdict: CellVerdict, last_call: str) -> tuple[str, str, str, str] | None:
    condition, values = verdict.condition, verdict.values
    if not (condition and condition.is_equality and len(values) == 2):
        return None
    own = _learners_side(condition, verdict)
    got, expected = values[own], values[1 - own]
    with suppress(Exception):  # the values may be of any kind
        tolerances = condition.tolerance, (0, 0)
        if problem := next(filter(None, (difference(got, expected, *each) for each in tolerances)), None):
            operand = ast.unparse(condition.operands[own])
            problem = problem if operand == last_call else problem.replace("returned", "is", 1)
            return operand, f"It {problem}.", show(got), show(expected)
    return None


def _learners_side(condition: Condition, verdict: CellVerdict) -> int:
    """The first, unless only the second has to do with the learner's names."""
    theirs = set(verdict.taken)
    for statement in verdict.test.statements:
        theirs |= statement.binds if statement.names.reads & theirs else set()
    first, second = (theirs & names_within(operand) for operand in condition.operands[:2])
    return int(bool(second) and not first)


def _operands(verdict: CellVerdict) -> tuple[str, ...]:
    operands = verdict.condition.operands if verdict.condition else ()
    shown = ((operands[slot], value) for slot, value in verdict.values.items() if _is_telling(value))
    return tuple(f"`{ast.unparse(node)}` is {show(value)}" for node, value in shown if names_within(node))


def _is_telling(value: Any) -> bool:
    return not isinstance(value, type) and type(value).__name__ != "bool"


def _last_call(verdict: CellVerdict) -> ast.Call | None:
    """The last call of the learner's code, as the test has it."""
    name = verdict.observations[-1].task.rpartition(".")[2] if verdict.observations else None
    calls = (node for node in verdict.test.nodes if isinstance(node, ast.Call) and called_name(node) == name)
    return max(
        (call for call in calls if call.lineno <= verdict.line), key=attrgetter("lineno"), default=None
    )


def _about_call(node: ast.Call, seen: Observation, shown: str) -> tuple[str, ...]:
    """What the test's own words do not show of it: its result, or the values of its arguments."""
    call = ast.unparse(node)
    parts = []
    for argument in seen.arguments:
        if type(argument) is Extras:
            parts += [f"{name}={_argument(value)}" for name, value in argument.keywords.items()]
        else:
            parts.append(_argument(argument))
    spelt = f"{ast.unparse(node.func)}({', '.join(parts)})"
    spelt = spelt if len(spelt) < MAX_CALL and "lambda" not in spelt else call
    if call != shown and seen.outcome.returned:
        return (f"`{_shortened(spelt)}` returned {_shortened(show(seen.value))}",)
    return () if spelt == call else (f"the call was `{spelt}`",)


def _argument(value: Any) -> str:
    return value.__name__.strip("<>") if type(value) is FunctionType else show(value)


def _shortened(text: str) -> str:
    text = without_addresses(text)
    return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}…"
