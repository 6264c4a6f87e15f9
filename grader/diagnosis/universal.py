"""Mistakes that any task of any course can have, recognised without an entry in `mistakes.py`."""

import math

from grader.judge.case_run import CHANGED_ARGUMENT
from grader.judge.observations import Observation
from grader.judge.suite import Verdict
from grader.mistakes import MISCONCEPTION, SLIP
from grader.protocol.calls import Query
from grader.values.comparison import difference
from grader.values.packing import numbers

# The explanation, and the share of the task's points.
MISTAKES: dict[str, tuple[str, float | None]] = {
    "caret-power": (
        "In Python `^` is not a power: it is bitwise exclusive or. A power is written `**`.",
        SLIP,
    ),
    "mutates-input": (
        "Your answer is right, but you changed an argument that belongs to the caller. Work on a copy.",
        SLIP,
    ),
    "swapped-return": ("You return the right two values in the wrong order.", SLIP),
    "returns-path": (
        "You return a whole sequence. Its last entry is the answer, so return that alone.",
        SLIP,
    ),
    "rounds-result": (
        "You round the result, which throws away digits that the caller needs. "
        "Return it in full, and round only when you print.",
        SLIP,
    ),
    "hard-coded-answer": (
        "Your function returns the same answer whatever it is given. "
        "It has to work the answer out from its arguments.",
        None,
    ),
    "ignores-dfdx": (
        "You never call the function you were given. "
        "Use the parameter, not a particular function or formula: your code has to work for any of them.",
        MISCONCEPTION,
    ),
}
ASIDES = {
    "mutates-input": {r"[-+*/]=": "An operator such as `-=` or `+=` changes an array or a list in place."}
}
# What an answer with one of these returns shows that the rest of it is right.
OTHERWISE_RIGHT = frozenset({"mutates-input", "swapped-return", "returns-path", "rounds-result"})


def recognise(verdicts: list[Verdict], parameters: list[str]) -> str | None:
    failed = [verdict for verdict in verdicts if verdict.error]
    if failed and all(verdict.problem == CHANGED_ARGUMENT for verdict in failed):
        return "mutates-input"
    seen = [observation for verdict in verdicts for observation in verdict.observations]
    return recognise_calls(seen, [verdict.last for verdict in failed if verdict.last], parameters)


def recognise_calls(seen: list[Observation], failed: list[Observation], parameters: list[str]) -> str | None:
    if all(observation.outcome.returned and observation.value is None for observation in failed):
        return None
    if any(_raised_on_caret(observation) for observation in failed):
        return "caret-power"
    # A slope is not what the function returned, so it is neither rounded nor the same constant.
    seen = [call for call in seen if not any(isinstance(argument, Query) for argument in call.arguments)]
    valued = [call for call in seen if call.expected or any(call is other for other in failed)]
    if valued and all(call.outcome.returned and call.expected for call in valued):
        if all(map(_is_swapped, valued)):
            return "swapped-return"
        if all(map(_ends_with_answer, valued)):
            return "returns-path"
        if _is_constant(valued):
            return "hard-coded-answer"
        if _is_rounded(valued):
            return "rounds-result"
    return "ignores-dfdx" if _ignores_given_function(seen, parameters) else None


def _raised_on_caret(seen: Observation) -> bool:
    raised = seen.outcome.raised
    signs = ("for ^", "bitwise_xor", "LogicalXor", "BitwiseXor")
    return raised is not None and any(sign in raised.message for sign in signs)


def _is_swapped(seen: Observation) -> bool:
    is_pair = isinstance(seen.value, list | tuple) and len(seen.value) == 2
    return is_pair and difference(seen.value[::-1], seen.expected[0], seen.rel, seen.abs) is None


def _ends_with_answer(seen: Observation) -> bool:
    is_sequence = isinstance(seen.value, list) or getattr(seen.value, "ndim", 0) > 0
    ending = seen.value[-1:] if is_sequence else ()
    return any(difference(last, seen.expected[0], seen.rel, seen.abs) is None for last in ending)


def _is_constant(seen: list[Observation]) -> bool:
    """With few right answers to choose from, as for a yes or no, many real slips give a constant."""
    answers = {tuple(numbers(observation.value)) for observation in seen}
    expected = {tuple(numbers(observation.expected)) for observation in seen}
    return len(answers) == 1 and len(expected) > 3 and any(map(math.isfinite, answers.pop()))


def _is_rounded(seen: list[Observation]) -> bool:
    got = [number for observation in seen for number in numbers(observation.value)]
    right = [number for observation in seen for number in numbers(observation.expected)]
    if len(got) != len(right) or all(map(math.isclose, got, right)):
        return False
    pairs = list(zip(got, right, strict=True))
    return any(
        all(
            mine == round(mine, digits)
            and abs(mine - exact) <= 0.5001 * 10**-digits
            or math.isclose(mine, exact)
            for mine, exact in pairs
        )
        for digits in range(13)
    )


def _ignores_given_function(seen: list[Observation], parameters: list[str]) -> bool:
    if any(observation.outcome.is_broken_code for observation in seen):
        return False
    needed = {
        position
        for observation in seen
        for position, argument in enumerate(observation.arguments)
        if callable(argument) and observation.reference and position not in observation.reference.unused
    }
    ignored = needed.intersection(*(observation.outcome.unused for observation in seen))
    is_derivative = any(
        name.startswith(("d", "grad")) for position, name in enumerate(parameters) if position in ignored
    )
    # A loop that never starts calls nothing either, but it returns only what it was given.
    moved = any(
        number % 1 and number not in set(numbers(observation.arguments))
        for observation in seen
        for number in numbers(observation.value)
    )
    return bool(ignored) and (ignored == needed or is_derivative) and moved
