"""What a report shows of an answer: its code, a call with what came back and was expected, and a path."""

from grader.descent.feedback import correct_run
from grader.figures import Figure
from grader.judge.answer_key import AnswerKey
from grader.judge.fingerprints import PROBING, Fingerprints
from grader.judge.observations import Observation
from grader.judge.suite import Verdict
from grader.limits import Limits, explain_stop
from grader.protocol.calls import Query
from grader.protocol.recorded import Recorded
from grader.results import Example, Listing
from grader.source.compiled import Statement
from grader.source.program import Program
from grader.values.comparison import Mismatch, contrast, show

MAX_LISTING_CHARACTERS = 8_000


def call_of(seen: Observation, fingerprints: Fingerprints) -> tuple[str, tuple[str, ...]]:
    """The call as source text, and what its function arguments are. Their source could be an answer."""
    if seen.arguments and isinstance(asked := seen.arguments[0], Query):
        call, explanation = asked.written(seen.task)
        return call, (explanation,)
    if not seen.is_call:
        return seen.task, ()
    parameters = fingerprints.parameters.get(seen.task, [])
    shown, given = [], []
    for position, argument in enumerate(seen.arguments):
        if callable(argument) and not isinstance(argument, type):
            name = parameters[position] if position < len(parameters) else "function"
            shown.append(name)
            given += (
                [f"`{name}` is {argument.about}"] if isinstance(argument, Recorded) and argument.about else []
            )
        else:
            shown.append(show(argument))
    return f"{seen.task}({', '.join(shown)})", tuple(given)


def problem_of(verdict: Verdict, limits: Limits) -> str:
    """What went wrong, in words that follow "it" or a function's name."""
    outcome = verdict.last.outcome if verdict.last else None
    if outcome and outcome.stop:
        return explain_stop(outcome.stop, limits)
    if outcome and outcome.raised:
        return f"raised {outcome.raised.kind}: {outcome.raised.message}".rstrip(":. ")
    return verdict.problem.rstrip(".")


def example_of(verdict: Verdict, fingerprints: Fingerprints, program: Program) -> Example:
    seen = verdict.last
    if seen is None:
        return Example(verdict.title, verdict.case.task, f"It {problem_of(verdict, program.limits)}.")
    outcome = seen.outcome
    call, given = call_of(seen, fingerprints)
    expected = verdict.error.expected if isinstance(verdict.error, Mismatch) else seen.expected
    problem = problem_of(verdict, program.limits)
    returned = show(seen.value) if outcome.returned else None
    wanted = show(expected[0]) if expected else None
    places = (program.locate(*frame) for frame in outcome.raised.frames) if outcome.raised else ()
    return Example(
        title=verdict.title,
        call=call,
        given=given,
        problem=f"It {problem}.",
        returned=returned,
        expected=wanted,
        traceback=tuple(filter(None, places)),
        printed=outcome.printed,
        is_told=problem == contrast(str(returned), str(wanted)),
    )


def listing_of(statement: Statement, program: Program) -> Listing:
    return Listing(program.place(statement.cell, statement.line), statement.source[:MAX_LISTING_CHARACTERS])


def showcase(answer_key: AnswerKey, task: str) -> Figure | None:
    """The reference path of the first public case that has one."""
    if task not in answer_key.showcases:
        answer_key.showcases[task] = _first_reference_path(answer_key, task)
    return answer_key.showcases[task]


def _first_reference_path(answer_key: AnswerKey, task: str) -> Figure | None:
    for case in answer_key.public.cases(task):
        seen = answer_key.public.run(case, None, answer_key.fingerprints, PROBING).last
        if seen and (
            figure := correct_run(seen, answer_key.fingerprints, *call_of(seen, answer_key.fingerprints))
        ):
            return figure
    return None
