"""Runs changed versions of an answer: many at once on single calls, and the best through the tests."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import msgspec

from grader.diagnosis.behaviour import plain
from grader.diagnosis.closeness import distance
from grader.diagnosis.drafts import Draft
from grader.judge.budget import Budget
from grader.judge.scoring import COSTLY
from grader.limits import Stop
from grader.protocol.calls import Call, Outcome
from grader.protocol.screening import Screen
from grader.sandbox.host.session import Session
from grader.values.packing import unpack

GENEROUS = Budget(calls=3_000, factor=20, fuel=30_000)
ATTEMPT = Budget(calls=30, factor=3, fuel=200)
MAX_PROBES = 10
STAGES = (1, 4, MAX_PROBES)  # how many probes a draft has met by the end of each
MAX_LOOKALIKES = 3
# Mending one of two mistakes may bring the output no closer, but it leaves that of the other.
ONE_KNOWN_MISTAKE = 0.01
# Work is counted in attempts: one small function compiled, and called once.
LINES_PER_ATTEMPT = 600
CALLS_PER_ATTEMPT = 5
NEW_PROCESS = 30
SPARE = 20  # so that a search of very few attempts can finish the one that it is in
COSTLY_SHARE = 1 / 3  # of all the work allowed


class Tested(NamedTuple):
    passed: bool
    outcomes: list[Outcome]


Test = Callable[[Session, Draft], Tested]
Screened = tuple[Draft, tuple[float, ...]]  # with its distance on each probe


@dataclass(frozen=True, eq=False)
class Probe:
    """One call that a test makes, and that can be made on its own."""

    name: str
    arguments: tuple[Any, ...]
    right: Outcome
    rel: float = 1e-6
    abs: float = 1e-9
    known: frozenset[object] = frozenset()  # what the listed mistakes return, made `plain`


class Harness(NamedTuple):
    """What the drafts of one answer are tried on."""

    tests: list[Test]  # one that the answer fails comes first
    probes: dict[Probe, bool]  # the cheapest first, and whether the answer fails there
    attempts: float
    # The last word on a draft, from a new process: one that has seen drafts has seen pieces of the solution.
    verify: Callable[[Draft], bool] | None = None
    verifying_cost: float = NEW_PROCESS
    may_have_two: bool = False  # mistakes, since it acts like no single one
    only_for_a_line: bool = False  # its name and credit are known already


class Trials:
    """Without probes, each draft goes through the test that failed last."""

    def __init__(self, session: Session, harness: Harness, start: Draft) -> None:
        self.session, self.harness = session, harness
        self.allowed = self.work_left = harness.attempts
        self._distances: dict[tuple[int, bytes], float] = {}
        self._suspects = harness.tests[:1]
        self._lookalikes: Counter[tuple[float, ...]] = Counter()
        # Two that fail, then one of each in turn. The first is the one that tells the most mistakes apart.
        telling = max(
            (p for p in harness.probes if harness.probes[p]), key=lambda p: len(p.known), default=None
        )
        probes = sorted(harness.probes, key=lambda probe: probe is not telling or not harness.may_have_two)
        turns = {True: count(-2, 2), False: count(1, 2)}
        probes = sorted(probes, key=lambda probe: next(turns[harness.probes[probe]]))[:MAX_PROBES]
        [outcomes] = self._screen([start], [self._call(probe, GENEROUS) for probe in probes])
        # Where a test accepts another value than the solution's, its probe tells nothing.
        results = zip(probes, outcomes, strict=True)
        chosen = [
            (p, outcome) for p, outcome in results if harness.probes[p] or not self._distance(p, outcome)
        ]
        self.probes = [probe for probe, _ in chosen]
        self.calls = [self._call(probe, ATTEMPT, outcome) for probe, outcome in chosen]
        self.start = tuple(self._distance(probe, outcome) for probe, outcome in chosen)
        self.work_left = self.allowed * (self.work_left > 0)

    def _call(self, probe: Probe, budget: Budget, own: Outcome | None = None) -> Call:
        """The learner's way may take more lines than the solution's."""
        lines = max(probe.right.lines, own.lines // 3 if own and own.returned else 0)
        effort = msgspec.structs.replace(probe.right, lines=lines)
        return budget.call(probe.name, probe.arguments, effort, self.session.limits)

    def _distance(self, probe: Probe, outcome: Outcome) -> float:
        key = id(probe), msgspec.msgpack.encode(outcome.value if outcome.returned else outcome)
        if key not in self._distances:
            self._distances[key] = distance(outcome, probe.right, probe.rel, probe.abs)
            if self.harness.may_have_two and probe.known and plain(unpack(outcome.value)) in probe.known:
                self._distances[key] = min(self._distances[key], ONE_KNOWN_MISTAKE)
        return self._distances[key]

    def screen(self, drafts: list[Draft], before: tuple[float, ...]) -> Iterator[Screened]:
        """Those that are right on every probe, or closer than `before` in a way that few others have been."""
        self.work_left -= len(drafts)
        # What is still wrong comes first, since that is where most drafts change nothing.
        lead = next((at for at, gap in enumerate(before) if gap), 0)
        order = sorted(range(len(self.probes)), key=lambda at: at != lead)

        def go_on(alive: list[Screened], done: int) -> Iterator[Screened]:
            if done >= len(order):
                for draft, gaps in alive:
                    yield draft, tuple(gap for _, gap in sorted(zip(order, gaps, strict=True)))
                return
            last = next(stage for stage in STAGES if stage > done)
            probes = [self.probes[at] for at in order[done:last]]
            calls = [self.calls[at] for at in order[done:last]]
            rows = zip(alive, self._screen([draft for draft, _ in alive], calls), strict=True)
            alive = [(draft, (*gaps, *map(self._distance, probes, row))) for (draft, gaps), row in rows]
            # The search may end with the first that is right so far, and then need none of the others.
            right = [each for each in alive if not any(each[1])]
            bar = sum(before[at] for at in order[:last])
            closer = [each for each in alive if any(each[1]) and self._is_promising(each[1], bar)]
            for group in filter(None, (right[:1], right[1:], closer)):
                yield from go_on(group, last)

        return go_on([(draft, ()) for draft in drafts], 0)

    def _is_promising(self, gaps: tuple[float, ...], bar: float) -> bool:
        if not bar or sum(gaps) >= bar and not gaps[0] == ONE_KNOWN_MISTAKE < self.start[0]:
            return False
        self._lookalikes[gaps] += len(gaps) > 1
        return self._lookalikes[gaps] <= MAX_LOOKALIKES * (1 + 2 * (len(gaps) < len(self.probes)))

    def _screen(self, drafts: list[Draft], calls: list[Call]) -> list[list[Outcome]]:
        if not calls or self.work_left < -self.allowed / 10 - SPARE:
            return [[Outcome(stop=Stop.FUEL)] * len(calls) for _ in drafts]
        reply = self.session.call(Screen(calls, [draft.patch for draft in drafts]))
        tried = reply.tried
        if len(tried) != len(drafts) * len(calls):
            # Singly, each gets what it would have got on any machine, however slow.
            if len(drafts) > 1:
                return [self._screen([draft], calls)[0] for draft in drafts]
            if len(calls) > 1:
                return [[self._screen(drafts, [call])[0][0] for call in calls]]
            tried = [Outcome(stop=reply.stop or Stop.CRASH)]
        for outcome in tried:
            self._charge(outcome)
        return [tried[at : at + len(calls)] for at in range(0, len(tried), len(calls))]

    def _charge(self, outcome: Outcome) -> None:
        self.work_left -= 1 / CALLS_PER_ATTEMPT + max(outcome.lines, 0) / LINES_PER_ATTEMPT
        if outcome.stop in COSTLY:
            self.work_left -= self.allowed * COSTLY_SHARE

    def _passes(self, test: Test, draft: Draft) -> bool:
        passed, outcomes = test(self.session, draft)
        self.work_left -= 1
        for outcome in outcomes:
            self._charge(outcome)
        return passed

    def passes(self, draft: Draft) -> bool:
        """Every test, public and hidden."""
        if not all(self._passes(test, draft) for test in self._suspects):
            return False
        if verify := self.harness.verify:
            self.work_left -= self.harness.verifying_cost
            if verify(draft):
                return True
        others = (test for test in self.harness.tests if test not in self._suspects)
        if refuted := next((test for test in others if not self._passes(test, draft)), None):
            self._suspects.insert(0, refuted)  # what refuted this draft is likeliest to refute the next
        return not (verify or refuted)

    def may_pass(self, draft: Draft) -> bool:
        if not self.probes:
            return all(self._passes(test, draft) for test in self._suspects)
        return any(self.screen([draft], (0,) * len(self.probes)))
