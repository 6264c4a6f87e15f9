"""Puts Moodle's downloads in order where only their files' dates can, though a copy gets new ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grader.gradebook.assigning import Past
from grader.gradebook.records import Adjustment, Attempt
from grader.gradebook.replacing import MAY_BE_OLDER, sort_out
from grader.intake.records import Dating


def in_order(found: Sequence[Attempt], past: Past, exercise: str) -> Iterator[Attempt]:
    """One download's work on the exercise, with what is in doubt marked."""
    history: dict[str | None, list[Attempt]] = defaultdict(list)
    for one in past.placed[exercise]:
        if _number(one) and not one.doubt:
            history[_number(one)].append(one)
    owns = [history.get(_number(one), []) for one in found]
    firsts = zip(found, map(_first_seen, found, owns), strict=True)
    kept = [one.order == first.order for one, first in firsts if first]  # of unchanged files' dates
    here, are_kept = set(map(_number, found)), bool(kept) and all(kept)
    # A class's hand-ins only grow in number. A download of a few chosen students has no unchanged file.
    growth = (here > history.keys()) - (bool(kept) and here < history.keys())
    for one, own in zip(found, owns, strict=True):
        attempts, _ = sort_out(own, Adjustment())
        if not attempts or not _is_ordered_by_date(one, attempts[-1]):
            yield one
        elif past.was_unsure(one):
            yield _unsure(one, attempts[-1])
        else:
            yield one if are_kept else _judged(one, own, attempts[-1], growth, have_moved=bool(kept))


def _judged(new: Attempt, history: Sequence[Attempt], old: Attempt, growth: int, have_moved: bool) -> Attempt:
    """`old` is the student's latest work."""
    direction, early, late = (1, old, new) if new.order > old.order else (-1, new, old)
    if _first_seen(new, history):
        return new if new is early else replace(new, order=old.order - 1, doubt=MAY_BE_OLDER)
    if growth == direction:
        return new
    if growth or (late.dating > early.dating and (have_moved or late.dating is Dating.COPY)):
        return _unsure(new, old)
    return replace(new, doubt=MAY_BE_OLDER) if new is early else new


def _unsure(new: Attempt, old: Attempt) -> Attempt:
    """The worksheet that comes with it settles the matter."""
    return replace(new, order=max(new.order, old.order + 1), is_unsure=new.is_unsure or not new.submitted)


def _is_ordered_by_date(new: Attempt, old: Attempt) -> bool:
    is_timed = new.time and old.time and new.time != old.time
    return not is_timed and new.content != old.content and old.order not in (0, new.order)


def _first_seen(attempt: Attempt, history: Sequence[Attempt]) -> Attempt | None:
    return next((one for one in history if one.content == attempt.content), None)


def _number(attempt: Attempt) -> str | None:
    """Moodle's, for a student or a team in one assignment."""
    return attempt.sender.ids.get("moodle") if attempt.sender.lms == "moodle" else None
