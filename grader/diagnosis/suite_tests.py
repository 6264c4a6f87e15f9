"""An exercise folder's suites, in the form in which drafts are tried on them."""

from collections.abc import Iterable
from dataclasses import replace as with_fields
from functools import lru_cache, partial
from typing import NamedTuple

from grader.diagnosis.behaviour import digest, plain
from grader.diagnosis.drafts import Draft
from grader.diagnosis.trials import GENEROUS, Probe, Test, Tested
from grader.judge.answer_key import AnswerKey
from grader.judge.case_run import Reference
from grader.judge.fingerprints import PROBING, Known
from grader.judge.observations import Observation
from grader.judge.suite import Case, Suite
from grader.protocol.calls import Outcome
from grader.sandbox.host.session import Session
from grader.values.packing import unpack


class SuiteTests(NamedTuple):
    by_case: dict[Case, Test]
    probes: list[tuple[Probe, Case]]
    digest: str  # of what the hidden cases ask


@lru_cache(maxsize=256)
def tests_of(answer_key: AnswerKey, task: str) -> SuiteTests:
    suites = {answer_key.public: answer_key.fingerprints, answer_key.scoring: answer_key.reference}
    tests: dict[Case, Test] = {}
    probes, asked = [], []
    for suite, reference in suites.items():
        mistakes = answer_key.fingerprints.mistakes if suite is answer_key.public else ()
        for case in suite.cases(task):
            tests[case] = partial(_run, suite, case, reference)
            calls = suite.run(case, None, reference, PROBING).observations
            for seen in (seen for seen in calls if seen.is_plain):
                if seen.reference:
                    probes.append((_probe_of(seen, seen.reference, mistakes), case))
            asked += [(case.name, plain(seen.arguments)) for seen in calls if suite is answer_key.scoring]
    return SuiteTests(tests, sorted(probes, key=lambda pair: pair[0].right.lines), digest(asked))


def _probe_of(seen: Observation, right: Outcome, mistakes: Iterable[Known]) -> Probe:
    values = (mistake.behaviours[seen.key].value for mistake in mistakes if seen.key in mistake.behaviours)
    # Any edit that breaks an answer can make it return nothing, or an argument.
    known = frozenset(plain(unpack(value)) for value in values) - {None, *map(plain, seen.arguments)}
    probe = Probe(seen.task, seen.arguments, right, known=known)
    return with_fields(probe, rel=seen.rel, abs=seen.abs) if seen.expected else probe


def _run(suite: Suite, case: Case, reference: Reference, session: Session, draft: Draft) -> Tested:
    verdict = suite.run(case, session, reference, with_fields(GENEROUS, patch=draft.patch))
    return Tested(not verdict.error, [seen.outcome for seen in verdict.observations])
