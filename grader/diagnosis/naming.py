"""Names a mistake by what the function does. A wrong name is worse than none, so doubt gives none."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from grader.course.private import load_mistakes
from grader.diagnosis import universal
from grader.judge.answer_key import AnswerKey
from grader.judge.fingerprints import PROBING, Behaviour, Fingerprints, Known, behaviour_of, observations
from grader.judge.observations import Observation
from grader.judge.remote import Subject
from grader.judge.scoring import COSTLY
from grader.judge.suite import Verdict
from grader.judge.trusted import Trusted
from grader.mistakes import Function, Mistake
from grader.results import Place
from grader.values.comparison import difference
from grader.values.packing import numbers, unpack

# A wrong path can be unstable, and magnify the last digits of reordered arithmetic.
MATCH_TOLERANCE = 1e-7
MIN_CASES_FOR_A_FIT = 2


CONFIRMING = replace(PROBING, fuel=30_000)


class Named(NamedTuple):
    id: str
    explanation: str
    share: float | None = None  # of the task's points
    is_confirmed: bool = False  # on the hidden cases too, the answer acts like this mistake
    number: float | None = None  # that of a family
    place: Place | None = None


def name_mistake(
    task: str, verdicts: list[Verdict], fingerprints: Fingerprints, source: str | None = None
) -> Named | None:
    """`verdicts` are those of the public cases. Given the answer's `source`, what is said fits it."""
    seen = observations(verdicts)
    behaviours = {key: behaviour_of(observation) for key, observation in seen.items()}
    known = [
        m
        for m in fingerprints.mistakes
        if m.task == task and (source is None or re.search(m.pattern, source))
    ]
    if exact := [(mistake, None) for mistake in known if _matches(mistake, seen, behaviours)]:
        return _most_specific(exact, source)
    if id := universal.recognise(verdicts, fingerprints.parameters.get(task, [])):
        explanation, share = universal.MISTAKES[id]
        return Named(id, _fitting(explanation, universal.ASIDES.get(id, {}), source), share)
    if all(map(_is_nearly_right, seen.values())):
        return None
    return _most_specific([(family, n) for family in known if (n := _fitted(family, seen))], source)


def on_hidden_cases(answer_key: AnswerKey, task: str, subject: Subject) -> list[Verdict]:
    """In one order for everyone."""
    verdicts = []
    for case in answer_key.scoring.cases(task):
        verdicts.append(answer_key.scoring.run(case, subject, answer_key.reference, CONFIRMING))
        if verdicts[-1].stop in COSTLY:
            break
    return verdicts


def confirmed(named: Named, answer_key: AnswerKey, task: str, hidden: list[Verdict]) -> Named:
    """With its share. A handout shows what each mistake does on the public cases, so those prove nothing."""
    listed = [mistake for mistake in _catalogue(answer_key) if (mistake.task, mistake.id) == (task, named.id)]
    seen = observations(hidden)
    behaviours = {key: behaviour_of(observation) for key, observation in seen.items()}
    for mistake in (m for m in listed if m.is_family == (named.number is not None)):
        function = mistake.function if named.number is None else mistake.function(named.number)
        if _matches(_as_known(answer_key, task, function), seen, behaviours):
            return named._replace(share=mistake.credit, is_confirmed=True)
    if listed:
        return named._replace(share=listed[0].credit)
    is_alike = named.id in universal.OTHERWISE_RIGHT and universal.recognise(hidden, []) == named.id
    return named._replace(is_confirmed=is_alike)


@lru_cache(maxsize=32)
def _catalogue(answer_key: AnswerKey) -> list[Mistake]:
    return load_mistakes(answer_key.exercise)


@lru_cache(maxsize=1024)
def _as_known(answer_key: AnswerKey, task: str, function: Function) -> Known:
    seen = observations(on_hidden_cases(answer_key, task, Trusted(answer_key.exercise, {task: function})))
    return Known(task, "", "", behaviours={key: behaviour_of(call) for key, call in seen.items()})


def _is_nearly_right(seen: Observation) -> bool:
    """Such as a numerical derivative, which would otherwise fit a wrong factor of 1.00000001."""
    return any(difference(seen.value, right, 10 * MATCH_TOLERANCE, 1e-10) is None for right in seen.expected)


def _most_specific(candidates: Sequence[tuple[Known, float | None]], source: str | None) -> Named | None:
    best = [pair for pair in candidates if not pair[0].shared] or candidates
    if len({mistake.id for mistake, _ in best}) != 1:
        return None
    mistake, number = best[0]
    return Named(mistake.id, _fitting(mistake.explanation, mistake.asides, source), number=number)


def _fitting(explanation: str, asides: Mapping[str, str], source: str | None) -> str:
    return " ".join(
        [explanation, *(text for pattern, text in asides.items() if re.search(pattern, source or ""))]
    )


def _matches(mistake: Known, seen: dict[str, Observation], behaviours: dict[str, Behaviour]) -> bool:
    # Every runaway looks the same, so running away everywhere identifies nothing.
    if mistake.behaviours.keys() != seen.keys() or all(known.lost for known in mistake.behaviours.values()):
        return False
    return all(_same(behaviours[key], known, seen[key]) for key, known in mistake.behaviours.items())


def _same(got: Behaviour, known: Behaviour, seen: Observation) -> bool:
    if got.start and not _starts_alike(got, known, seen):
        return False
    if got.lost or got.raised or known.lost or known.raised:
        return (got.lost, got.raised) == (known.lost, known.raised)
    rel = max(seen.rel, MATCH_TOLERANCE)
    return (
        got.value == known.value
        or difference(seen.value, unpack(known.value), rel, max(seen.abs, 1e-10)) is None
    )


def _starts_alike(got: Behaviour, known: Behaviour, seen: Observation) -> bool:
    """Going nowhere has many causes. Asking for the slope in the wrong place is one that is not listed."""
    reference = seen.reference.path[:1] if seen.reference else []
    starts = [start for start in (known.start, *reference) if start]
    return not starts or any(difference(got.start, start, 1e-3, 1e-3) is None for start in starts)


def _fitted(family: Known, seen: dict[str, Observation]) -> float | None:
    """Fits the family's number on one case, and confirms it on the others."""
    if len(family.lines) < MIN_CASES_FOR_A_FIT or not family.lines.keys() <= seen.keys():
        return None
    points = []
    for key, lines in family.lines.items():
        outputs = list(numbers(seen[key].value))
        if lines[-1][0] >= len(outputs):
            return None
        points += [(outputs[position], base, slope, seen[key].rel) for position, base, slope in lines]
    output, base, slope, rel = max(points, key=lambda point: abs(point[2]) / (abs(point[1]) + 1e-9))
    number = (output - base) / slope
    fits = number * abs(slope) > max(rel, MATCH_TOLERANCE) * abs(base) + 1e-12 and all(
        math.isclose(output, base + slope * number, rel_tol=max(rel, MATCH_TOLERANCE), abs_tol=1e-10)
        for output, base, slope, rel in points
    )
    return number if fits else None
