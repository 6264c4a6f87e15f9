"""Writes a failing call down: the call, what came back, and what was expected."""

from grader.diagnosis.fingerprints import Fingerprints
from grader.judge.closeness import Mismatch, show
from grader.judge.suite import Verdict
from grader.judge.trial import Observation
from grader.results import Example
from grader.sandbox.recorded import Recorded
from grader.sandbox.slopes import SlopeBy
from grader.sandbox.stops import explain_stop
from grader.submissions.program import Program


def call_of(seen: Observation, fingerprints: Fingerprints) -> tuple[str, tuple[str, ...]]:
    """The call as source text, and what its function arguments are. Their source could be an answer."""
    if seen.arguments and isinstance(asked := seen.arguments[0], SlopeBy):
        return f"grad({seen.task})({show(asked.point)})", (f"`grad` asks {asked.library} for the slope",)
    parameters = fingerprints.parameters.get(seen.task, [])
    shown, given = [], []
    for position, argument in enumerate(seen.arguments):
        if isinstance(argument, Recorded):
            name = parameters[position] if position < len(parameters) else "function"
            shown.append(name)
            given += [f"`{name}` is {argument.about}"] if argument.about else []
        else:
            shown.append(show(argument))
    return f"{seen.task}({', '.join(shown)})", tuple(given)


def example_of(verdict: Verdict, fingerprints: Fingerprints, program: Program) -> Example:
    seen = verdict.last
    if seen is None:
        return Example(verdict.title, verdict.case.task, verdict.problem)
    outcome = seen.outcome
    call, given = call_of(seen, fingerprints)
    expected = verdict.error.expected if isinstance(verdict.error, Mismatch) else seen.expected
    returned = None
    if outcome.stop:
        problem = explain_stop(outcome.stop, program.limits)
    elif outcome.raised:
        problem = f"raised {outcome.raised.kind}: {outcome.raised.message}".rstrip(": ")
    else:
        problem, returned = verdict.problem, show(seen.value)
    places = (program.locate(*frame) for frame in outcome.raised.frames) if outcome.raised else ()
    return Example(
        title=verdict.title,
        call=call,
        given=given,
        problem=f"It {problem.rstrip('.')}.",
        returned=returned,
        expected=show(expected[0]) if expected else None,
        traceback=tuple(filter(None, places)),
        printed=outcome.printed,
    )
