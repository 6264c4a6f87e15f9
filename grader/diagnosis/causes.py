"""Common causes of a wrong answer that show in its code. Each needs its symptom too."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from grader.diagnosis.drafts import Answer, Draft
from grader.diagnosis.edits.statements import IN_PLACE, mutable_defaults
from grader.diagnosis.naming import Named
from grader.limits import Stop
from grader.mistakes import MISCONCEPTION, SLIP
from grader.protocol.calls import Outcome
from grader.source.compiled import Statement
from grader.source.names import called_name
from grader.source.sites import Code, can_finish

Finding = tuple[int, Named]  # with the line within the statement


def causes_in(answer: Answer, failures: list[Outcome], repair: Draft | None) -> Iterator[Named]:
    """The most telling first."""
    if not failures:
        return
    suspects = [
        _Suspect(answer, statement, code, failures, repair.code(statement) if repair else None)
        for statement, code in answer.codes.items()
    ]
    if not suspects and all(outcome.returned and outcome.value is None for outcome in failures):
        yield Named("returns-nothing", "Your function gives its caller `None`. It has to return its answer.")
    for find in (_in_place_result, _no_return, _endless, _shared_default, _global_for_argument):
        for suspect in suspects:
            for line, named in find(suspect):
                statement = suspect.statement
                yield named._replace(place=answer.program.place(statement.cell, statement.line + line - 1))


@dataclass(frozen=True)
class _Suspect:
    answer: Answer
    statement: Statement
    code: Code
    failures: list[Outcome]
    repaired: Code | None

    @property
    def gives_none(self) -> bool:
        return all(outcome.returned and outcome.value is None for outcome in self.failures)

    @property
    def trips_over_none(self) -> bool:
        return any(outcome.raised and "NoneType" in outcome.raised.message for outcome in self.failures)

    def lines_in(self, outcome: Outcome) -> list[int]:
        """Those of this statement in the traceback."""
        statement, frames = self.statement, outcome.raised.frames if outcome.raised else ()
        places = (self.answer.program.locate(*frame) for frame in frames)
        inside = (at for at in places if at and self.answer.program.statement_at(at) is statement)
        return [at.line - statement.line + 1 for at in inside]


def _in_place_result(suspect: _Suspect) -> Iterator[Finding]:
    code = suspect.code
    for call in code.each(ast.Call) if suspect.gives_none or suspect.trips_over_none else ():
        match call.func:
            case ast.Attribute(ast.Name(owner), method) if method in IN_PLACE and owner in code.variables:
                if isinstance(code.parents[call], ast.Return | ast.Assign):
                    text = (
                        f"`{owner}.{method}(…)` changes `{owner}` itself, and its result is `None`. "
                        f"Call it on a line of its own, and then use `{owner}`."
                    )
                    yield call.lineno, Named("in-place-result", text, SLIP)


def _no_return(suspect: _Suspect) -> Iterator[Finding]:
    code, function = suspect.code, suspect.code.function
    if not (function and (suspect.gives_none or suspect.trips_over_none)):
        return
    returns = code.each(ast.Return)
    bare = [node for node in returns if code.text(node) in ("return", "return None")]
    # A helper that returns nothing may never have been meant to.
    is_used = function.name in suspect.answer.results_used
    is_asked = suspect.gives_none and suspect.statement is suspect.answer.editable[0]
    is_mended = suspect.repaired is None or suspect.repaired.source != code.source
    if (
        (bare or can_finish(function.body))
        and is_mended
        and (is_asked or is_used and len(returns) == len(bare))
    ):
        is_partly = len(returns) > len(bare)
        text = f"`{function.name}` {'can end' if is_partly else 'ends'} without returning a value, "
        text += "so its caller gets `None`. "
        if any(called_name(node) == "print" for node in ast.walk(function)):
            text += "Printing a value does not return it. "
        text += "Every way through a function needs a `return` with the answer."
        line = bare[0].lineno if bare else function.end_lineno or 1
        yield line, Named("returns-nothing", text, SLIP)


def _endless(suspect: _Suspect) -> Iterator[Finding]:
    code = suspect.code
    for outcome in suspect.failures:
        for line in suspect.lines_in(outcome)[-1:]:
            loops = [loop for loop in code.each(ast.While) if loop.lineno <= line <= (loop.end_lineno or 0)]
            # A search that diverges does not end either, and there the loop is not at fault.
            is_mended = suspect.repaired is None or suspect.repaired.source != code.source
            if outcome.stop in (Stop.FUEL, Stop.CALLS) and loops and is_mended:
                text = "A `while` loop does not end. Check that every round brings it closer to stopping."
                yield loops[0].lineno, Named("endless-loop", text, MISCONCEPTION)
            elif outcome.stop is Stop.CALLS or outcome.raised and outcome.raised.kind == "RecursionError":
                text = (
                    "Your function calls itself without end. It needs a case that returns at once, "
                    "and every call must come closer to that case."
                )
                if code.function and code.function.name in code.callees:
                    yield line, Named("endless-recursion", text, MISCONCEPTION)


def _shared_default(suspect: _Suspect) -> Iterator[Finding]:
    """A default may be shared on purpose, so it takes a repair that gives it a fresh value."""
    function, repaired = suspect.code.function, suspect.repaired
    for name in mutable_defaults(function) if function and repaired else ():
        assert function and repaired
        if len(repaired.variables.get(name, ())) > len(suspect.code.variables[name]):
            text = (
                f"The default value of `{name}` is made once, when the function is defined, so each call "
                "finds what the last one left in it. Make a new value inside the function instead."
            )
            yield function.lineno, Named("mutable-default", text, SLIP)


def _global_for_argument(suspect: _Suspect) -> Iterator[Finding]:
    code, repaired, program = suspect.code, suspect.repaired, suspect.answer.program
    unused = [name for name in code.parameters if name in code.unused] if code.function else []
    for read in (read for read in code.reads if read.id in code.outside_names and code.function):
        definition = program.definition(read.id)
        if definition is None or definition.is_function or definition.only_declares:
            continue
        if repaired is None and unused and not read.id.isupper():
            text = (
                f"You never use the parameter `{unused[0]}`, and read `{read.id}` from outside the function."
            )
        elif repaired and read.id not in repaired.outside_names and _reads(repaired) > _reads(code):
            text = f"You read `{read.id}` from outside the function, in place of a parameter."
        else:
            continue
        yield read.lineno, Named("global-for-argument", f"{text} Work with what the caller passes in.", SLIP)


def _reads(code: Code) -> int:
    return sum(name.id in code.parameters for name in code.reads)
