"""Works out a student's attempts from every run that found work of theirs."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.gradebook.records import Adjustment, Attempt, Filing, Seen

MAY_BE_A_NAMESAKE = (
    "This replaced work of the same name from another folder. If they are two people, "
    "grade both folders in one command. If they are one, add a --comment to settle it."
)
MAY_BE_OLDER = (
    "Two downloads hold different work, and nothing shows that this is the later. "
    "`grader show` lists both. Settle it with --choose."
)


def sort_out(found: Sequence[Attempt], adjustment: Adjustment) -> tuple[list[Attempt], list[Attempt]]:
    """The attempts, earliest first, and the other files that could be chosen in their place."""
    found = [one for one in found if one.digest not in adjustment.moved]
    if len(found) == 1 and found[0].filing is not Filing.REPLACED:
        return found, []
    if any(one.filing is Filing.PLACED for one in found):
        found = [replace(one, filing=Filing.SPARE) if one.filing is Filing.EXTRA else one for one in found]
    kept: list[Attempt] = []
    earlier: list[Attempt] = []
    for new in found:
        if new.filing is not Filing.SPARE:
            kept = _admit(_with_known_facts(new, earlier), kept, earlier)
            earlier += [new] if new.filing is not Filing.REPLACED else []
    attempts = [one for one in kept if one.filing is not Filing.REPLACED]
    timed = all(one.submitted for one in attempts)
    attempts.sort(key=lambda one: (one.time if timed else 0, one.order, one.run, one.origin, one.digest))
    usable = {one.digest for one in attempts if not one.problem or one.filing is Filing.MISFILED}
    others = {one.digest: one for one in found if one.digest not in usable and not one.problem}
    return attempts, [_with_known_facts(one, found) for one in others.values()]


def seen_in(attempts: Sequence[Attempt]) -> Seen:
    return tuple(sorted({attempt.content for attempt in attempts}))


def _with_known_facts(new: Attempt, earlier: Sequence[Attempt]) -> Attempt:
    """A download that is graded again without its worksheet keeps the times that the worksheet gave."""
    for old in reversed(earlier if new.submitted is None and not new.draft else ()):
        if old.digest == new.digest and (old.submitted or old.draft):
            facts = ("submitted", "minutes_late", "marked_late", "draft")
            return replace(new, **{fact: getattr(old, fact) for fact in facts})
    return new


def _admit(new: Attempt, kept: list[Attempt], earlier: Sequence[Attempt]) -> list[Attempt]:
    """A changed or renamed file takes the place of the earlier one, unless it is from an older download."""
    rivals = [old for old in kept if old.run < new.run and _same_slot(old, new)]
    for old in (old for old in rivals if old.filing is not Filing.REPLACED):
        if old.content == new.content:
            if (new.time or 0) < (old.time or 0):
                return kept
            # Work is as old as its first date, whatever a later download or a copy says.
            first = min if new.sender.lms == "moodle" and old.order else max
            new = replace(new, order=first(old.order, new.order), doubt=new.doubt or old.doubt)
        elif new.order < old.order or _may_be_older(new, old, earlier):
            doubt = (new.doubt or old.doubt) if new.order < old.order else MAY_BE_OLDER
            return [replace(one, doubt=doubt) if one is old else one for one in kept]
        elif new.order == old.order and new.source != old.source and new.sender.lms != "plain":
            new = replace(new, doubt=MAY_BE_OLDER)
    return [*(old for old in kept if old not in rivals), new]


def _may_be_older(new: Attempt, old: Attempt, earlier: Sequence[Attempt]) -> bool:
    """Where nothing orders the two: it was replaced before, or its download has fewer hand-ins."""
    is_back = any(one.content == new.content for one in earlier)
    if new.sender.lms == "plain":  # in one folder, a file may simply have been put back
        return is_back and new.download != old.download and new.source != old.source
    return new.order == old.order and (is_back or new.senders < old.senders)


def _same_slot(old: Attempt, new: Attempt) -> bool:
    if new.is_unsure and not old.is_unsure:
        return False
    if old.submitted and new.submitted and old.time != new.time and old.content != new.content:
        return False  # two attempts, each with its own time
    return old.origin == new.origin or old.order == new.order
