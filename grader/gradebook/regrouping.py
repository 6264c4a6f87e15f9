"""Keeps decisions on groups with their members when the tests change, and with them every behaviour."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from grader.gradebook.book import Gradebook
from grader.gradebook.groups import group_of, is_taken_out, keys_of, kind_of
from grader.gradebook.records import Assignment, Mark
from grader.results import TaskResult


def carry_groups_over(book: Gradebook, run: int, assignment: Assignment, version: str) -> None:
    """Before the results of `version` take effect."""
    if version == assignment.version:
        return
    earlier, undecided = _earlier_groups(book, assignment, version)
    for kind, members in earlier.items():
        # Other tests may merge two decided groups. Later hand-ins then join the larger.
        for_all = assignment.regrouped.get(kind)
        sizes = Counter(old for _, old in members if old in assignment.groups)
        if sizes and not for_all and kind not in undecided:
            [(for_all, _)] = sizes.most_common(1)
            book.decide(run, "regrouped", for_all, assignment.id, item=kind)
        for account, old in members:
            if old != for_all:
                book.decide(run, "regrouped", old, assignment.id, account, kind)


def _earlier_groups(
    book: Gradebook, assignment: Assignment, version: str
) -> tuple[dict[str, list[tuple[str, str]]], set[str]]:
    """By new kind of answer, each account and its old group. Then the kinds that no decision covers whole."""
    earlier, undecided = defaultdict(list), set()
    for mark in book.marks(exercise=assignment.id):
        adjustment = mark.adjustment
        for account, task, new in _regraded(book, mark, version):
            is_out, kind = is_taken_out(task, assignment, adjustment), kind_of(new)
            old = adjustment.taken_out[task.name] if is_out else group_of(task, assignment, adjustment)
            if not (old and kind):
                continue
            if not is_out and old not in assignment.groups:
                undecided.add(kind)
            elif old not in keys_of(new, assignment, adjustment):
                earlier[kind].append((account, old))
    return earlier, undecided


def _regraded(book: Gradebook, mark: Mark, version: str) -> Iterator[tuple[str, TaskResult, TaskResult]]:
    """Each answer under the old tests and the new, also if it came again in a new hand-in."""
    files = (*mark.attempts, *mark.others)
    for attempt in files:
        result = book.storage.result(attempt.digest, mark.exercise, version)
        regraded = {task.name: task for task in result.tasks} if result else {}
        for before in [attempt] if attempt.result else files:
            for task in before.result.tasks if before.result else ():
                new = regraded.get(task.name)
                if new and (before is attempt or _is_unchanged(task, new)):
                    yield attempt.sender.key, task, new


def _is_unchanged(old: TaskResult, new: TaskResult) -> bool:
    """The same code, which goes wrong in the same way."""
    return bool(old.listing and new.listing and old.listing.source == new.listing.source) and (
        old.example == new.example
    )
