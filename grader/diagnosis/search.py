"""Searches for a repair: the likeliest edits first, then more after those that bring the output closer."""

import ast
import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice

from grader.diagnosis.borrowing.grafts import Graft
from grader.diagnosis.credit import KEPT_PER_ADDED
from grader.diagnosis.drafts import MAX_LINES, Draft
from grader.diagnosis.edits import replacements
from grader.diagnosis.trials import ONE_KNOWN_MISTAKE, Trials
from grader.protocol.patches import Patch
from grader.source.compiled import Statement
from grader.source.sites import Code, Replacement

MAX_EDITS = 4
FIRST_BATCH, LARGEST_BATCH = 6, 30
SINGLES_FIRST = 4  # batches
MAX_COST = 1.2
ALIGN_AFTER = 2  # batches
MAX_ALIGNED = 3  # donors
FOR_FEWER_LINES = 250  # attempts


@dataclass(order=True)
class Branch:
    """A draft, and the edits of it that have not been tried yet."""

    turn: float
    number: int
    draft: Draft = field(compare=False)
    gaps: tuple[float, ...] = field(compare=False)
    promise: float = field(compare=False)
    untried: Iterator[Draft] = field(compare=False)


def find_repair(start: Draft, trials: Trials) -> Draft | None:
    """Half of the work goes to single edits. Of the rest, each branch gets more the greater its promise."""
    if start.answer.settled and trials.may_pass(start) and trials.passes(start):
        return start
    numbers, seen = count(1), {start.patch}
    trunk = [Branch(0, 0, start, trials.start, 1, _edits_of(start, seen))]
    branches: list[Branch] = []
    best = None
    largest = max(1, min(LARGEST_BATCH, int(trials.allowed) // 40))
    for turn in count():
        aligned = _aligned(start, trials) if turn == ALIGN_AFTER else ()
        for draft in sorted((draft for draft in aligned if draft.is_small), key=lambda d: d.size)[:1]:
            if trials.passes(draft):
                best = draft
                if trials.harness.only_for_a_line or draft.is_mostly_own(KEPT_PER_ADDED):
                    # A right answer may need several lines changed where the learner's way needs one.
                    trials.work_left = min(trials.work_left, FOR_FEWER_LINES * (len(draft.places()) - 1))
        if not (trunk or branches) or trials.work_left <= 0:
            break
        queue = branches if not trunk or branches and turn % 2 and turn > SINGLES_FIRST else trunk
        branch = heapq.heappop(queue)
        if not (batch := list(islice(branch.untried, min(FIRST_BATCH * (turn + 1), largest)))):
            continue
        for draft, gaps in trials.screen(batch, branch.gaps):
            if not any(gaps):
                if draft.is_small and trials.work_left > 0 and trials.passes(draft):
                    return _trimmed(draft, trials)
            elif len(list(draft.edits())) < MAX_EDITS:
                promise = _promise(trials.start, gaps, draft)
                heapq.heappush(
                    branches, Branch(1 / promise, next(numbers), draft, gaps, promise, _edits_of(draft, seen))
                )
        branch.turn += 1 / branch.promise
        heapq.heappush(queue, branch)
    return best


def _aligned(start: Draft, trials: Trials) -> Iterator[Draft]:
    """Takes every line from a right answer, and then puts back each of the learner's that does as well.

    That takes few attempts, however many mistakes there are and however they hide each other.
    """
    statement, code = next(iter(start.answer.codes.items()))
    if len(start.answer.codes) > 1 or len(code.each(ast.FunctionDef)) > 1:
        return  # a right answer's line would go round a helper that is at fault

    def least(changes: list[Replacement]) -> Draft | None:
        together = next(code.combined(changes, "borrowed"), None) if trials.work_left > 0 else None
        if not (together and trials.may_pass(draft := start.edited(statement, code, together))):
            return None
        return with_fewer(changes) or draft

    def with_fewer(changes: list[Replacement]) -> Draft | None:
        return next(
            filter(None, (least(changes[:at] + changes[at + 1 :]) for at in range(len(changes)))), None
        )

    for differences, _ in start.answer.grafter(code).alignments[:MAX_ALIGNED]:
        changes = [change for _, change in differences]
        draft = least(changes) or with_fewer(changes)
        # If a variable is no longer read, the fault was gone round, and may be where that is set.
        if draft and (edited := draft.code(statement)) and edited.unused <= code.unused:
            yield draft
            if draft.size == 1:
                return


def _trimmed(repair: Draft, trials: Trials) -> Draft:
    """A line that was changed on the way, and need not have been, is not at fault."""
    for hunks in repair.hunks_by_line if len(repair.places()) > 1 else ():
        smaller = repair.without(hunks)
        if smaller.sources and smaller.is_small and trials.may_pass(smaller) and trials.passes(smaller):
            return _trimmed(smaller, trials)
    return repair


def _promise(start: tuple[float, ...], gaps: tuple[float, ...], draft: Draft) -> float:
    closer = max(0, 1 - sum(gaps) / (sum(start) or 1))
    broken = sum(gap > 0 and not before for before, gap in zip(start, gaps, strict=True))
    if gaps[0] == ONE_KNOWN_MISTAKE < start[0] and len(list(draft.edits())) == 1:
        return 0.5 + closer * 0.5**broken
    return (0.08 + closer) * 0.5**broken * 0.6 ** (draft.size - 1 + len(list(draft.edits())) - 1)


def _edits_of(draft: Draft, seen: set[Patch]) -> Iterator[Draft]:
    def costed(
        statement: Statement, code: Code
    ) -> Iterator[tuple[float, Statement, Code, Replacement | None]]:
        grafter = draft.answer.grafter(code)
        own = ((number / (number + 250), change) for number, change in enumerate(replacements(code)))
        streams = (
            _sorted(grafter.statements, 0.12),
            _sorted(grafter.keywords, 0.15),
            _sorted(grafter.expressions, 0.25),
            _sorted(grafter.several, 0.3),
        )
        for cost, change in heapq.merge(own, *streams, key=lambda graft: graft[0]):
            yield cost, statement, code, change

    if draft.sources and not draft.is_small:
        return
    codes = ((statement, draft.code(statement)) for statement in draft.answer.editable)
    streams = [costed(statement, code) for statement, code in codes if code]
    room = MAX_LINES - draft.size
    for _, statement, code, change in heapq.merge(*streams, key=lambda edit: edit[0]):
        if change:
            edited = draft.edited(statement, code, change)
            if edited.patch not in seen and (room > 0 or edited.size <= MAX_LINES):
                seen.add(edited.patch)
                yield edited


def _sorted(
    grafts: Callable[[], Iterable[Graft]], floor: float
) -> Iterator[tuple[float, Replacement | None]]:
    """They are worked out only if the search gets as far as `floor`."""
    yield floor, None
    for cost, make in sorted(
        (graft for graft in grafts() if graft[0] < MAX_COST), key=lambda graft: graft[0]
    ):
        yield cost, make()
