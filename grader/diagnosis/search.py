"""Finds the wrong line by trying small edits to the learner's own code, in the sandbox."""

import ast
import marshal
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from grader.diagnosis.edits import Edit, edits
from grader.judge.scoring import COSTLY
from grader.judge.suite import Suite, Verdict
from grader.judge.trial import Budget, Reference
from grader.results import Place
from grader.sandbox.session import Session
from grader.submissions.compiled import FLAGS, Statement

MAX_STATEMENT_LINES = 120
MAX_COSTLY_ATTEMPTS = 2


@dataclass(frozen=True)
class Repair:
    place: Place
    edit: str


def find_repair(
    statements: list[Statement],
    verdicts: list[Verdict],
    public: Suite,
    reference: Reference,
    session: Session,
) -> Repair | None:
    """The first edit with which every public case passes."""
    cases = [verdict.case for verdict in sorted(verdicts, key=_failing_and_cheap_first)]
    costly = 0
    for statement, edit in islice(_candidates(statements), public.exercise.limits.attempts):
        try:
            code = compile(edit.source, statement.code.co_filename, "exec", FLAGS, dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError):
            continue
        [name] = statement.binds
        budget = Budget(calls=30, factor=4, fuel=400, patch=(name, marshal.dumps(code)))
        runs = (public.run(case, session, reference, budget) for case in cases)
        failure = next((verdict for verdict in runs if verdict.error), None)
        if failure is None:
            place = session.program.place(statement.cell, statement.line + edit.line - 1)
            return Repair(place, f"{edit.before}  →  {edit.after or '(removed)'}")
        # The case that refuted this edit is the likeliest to refute the next.
        if _cost(failure) < 200:
            cases.insert(0, cases.pop(cases.index(failure.case)))
        costly += bool(failure.last and failure.last.outcome.stop in COSTLY)
        if costly >= MAX_COSTLY_ATTEMPTS:
            break
    return None


def _cost(verdict: Verdict) -> int:
    return sum(seen.usual.lines for seen in verdict.observations if seen.usual)


def _failing_and_cheap_first(verdict: Verdict) -> tuple[bool, int]:
    return verdict.error is None, _cost(verdict)


def _candidates(statements: list[Statement]) -> Iterator[tuple[Statement, Edit]]:
    """Takes turns, so that a long function does not use up the attempts before its helper has any."""
    streams = (_edits_of(statement) for statement in statements if _is_editable(statement))
    return (candidate for turn in zip_longest(*streams) for candidate in turn if candidate)


def _edits_of(statement: Statement) -> Iterator[tuple[Statement, Edit]]:
    return ((statement, edit) for edit in edits(statement.source))


def _is_editable(statement: Statement) -> bool:
    is_definition = isinstance(statement.node, ast.FunctionDef | ast.Assign) and len(statement.binds) == 1
    return is_definition and statement.last_line - statement.line < MAX_STATEMENT_LINES
