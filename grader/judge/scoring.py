"""Turns the hidden suite's verdicts on one task into points."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

from grader.course import Task
from grader.judge.budget import Budget
from grader.judge.case_run import Reference
from grader.judge.remote import Subject
from grader.judge.suite import Case, Check, Suite, Verdict
from grader.limits import Stop
from grader.protocol.calls import Outcome
from grader.results import TaskStatus

# These cost seconds or a new process, so they are not paid for again in the search for feedback.
COSTLY = (Stop.CPU, Stop.LIBRARY, Stop.WAITING, Stop.MEMORY, Stop.THREADS, Stop.DISK, Stop.CRASH)
CONFIRMING_ROUNDS = 3


@dataclass
class Score:
    points: float = 0
    failures: list[tuple[Check, Verdict]] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)  # the last of each case that failed
    verdicts: dict[Case, Verdict] = field(default_factory=dict)
    most_calls: int = 0
    uses: dict[str, frozenset[str]] = field(default_factory=dict)  # of handles, in each case
    stand_ins: tuple[str, ...] = ()

    @property
    def stop(self) -> Stop | None:
        return next((outcome.stop for outcome in reversed(self.outcomes) if outcome.stop), None)

    @property
    def status(self) -> TaskStatus:
        if not self.failures:
            return TaskStatus.PASSED
        if self.stop:
            return TaskStatus.ERROR if self.stop is Stop.CRASH else TaskStatus.LIMIT
        return (
            TaskStatus.ERROR
            if any(outcome.is_broken_code for outcome in self.outcomes)
            else TaskStatus.FAILED
        )


def score_task(
    suite: Suite,
    task: Task,
    subject: Subject,
    reference: Reference,
    budget: Budget,
    thorough: bool = True,
    shuffle: Random | None = None,
) -> Score:
    """Unless `thorough`, it ends at the first failure. With `shuffle`, a check's cases come in any order."""
    score = Score()
    checks = suite.checks[task.name]
    for check in checks:
        verdicts: list[Verdict] = []
        for case in _in_turn(check.cases, verdicts, shuffle):
            verdicts.append(verdict := suite.run(case, subject, reference, budget))
            # A wrong value does not end the check, or the process could tell what was expected.
            if verdict.stop or (verdict.error and not thorough):
                break
        score.verdicts |= {verdict.case: verdict for verdict in verdicts}
        calls = (seen.outcome.calls for verdict in verdicts for seen in verdict.observations)
        score.most_calls = max([score.most_calls, *calls])
        score.uses |= {verdict.case.name: verdict.uses for verdict in verdicts}
        if failed := [verdict for verdict in verdicts if verdict.error]:
            score.failures.append((check, min(failed, key=lambda verdict: check.cases.index(verdict.case))))
            score.outcomes += [verdict.last.outcome for verdict in failed if verdict.last]
            if not thorough:
                return score
    passed = len(checks) - len(score.failures)
    score.points = task.points if passed == len(checks) else round(task.points * passed / len(checks), 4)
    return score


def _in_turn(cases: list[Case], so_far: list[Verdict], shuffle: Random | None) -> Iterator[Case]:
    if shuffle is None:
        yield from cases
        return
    yield from shuffle.sample(cases, len(cases))
    # A list of yeses and noes that is merely replayed fits one order by luck, but not several.
    if all(verdict.last and isinstance(verdict.last.outcome.value, int) for verdict in so_far):
        for _ in range(CONFIRMING_ROUNDS if len(cases) > 1 else 0):
            yield from shuffle.sample(cases, len(cases))
