"""Reads the history, and takes changes back."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec import json
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.book import Gradebook
from grader.gradebook.deadlines import show_time
from grader.gradebook.groups import keys_of, mistakes_of
from grader.gradebook.people import sort_people
from grader.gradebook.records import Change, Decision, Mark
from grader.text import points

ABOUT = "; student: "  # in the summary of a marker's decision, before the student's key
_COMMAND = re.compile(r"(?:(?:Undid|Restored) \d+: )?([a-z]+)")  # any other summary starts with a capital
_NAMING = {"moved": "moved a hand-in", "link": "joined two students"}


def history_of(book: Gradebook, mark: Mark) -> Iterator[Change]:
    """The runs and decisions that bear on one mark, and their undoing."""
    assignment, tasks = book.assignments()[mark.exercise], mark.tested.tasks
    # A third key is the class's group, which the student's own has displaced.
    groups = [key for t in tasks for key in (*keys_of(t, assignment, mark.adjustment)[:2], *mistakes_of(t))]
    own = book.storage.changes_about(mark.student.key, mark.exercise, groups)
    details = defaultdict(list)
    for one in book.storage.decisions_about(mark.student.key, undone_too=True):
        if one.exercise == mark.exercise:
            details[one.change].append(_described(one))
    for change in book.storage.changes():
        if change.id in details:
            yield replace(change, summary=f"{change.summary} ({'; '.join(details[change.id])})")
        elif change.id in own or change.target in own:
            yield change


def change_line(change: Change, zone: ZoneInfo | None) -> str:
    time = show_time(datetime.fromisoformat(change.time), zone)
    return f"{change.id}, {time}, {change.author}: {change.summary}{' [undone]' if change.undone else ''}"


def nameless(book: Gradebook, change: Change, student: str = "") -> str:
    """Its summary, naming no student. A command is told by what it decided: about `student`, if given."""
    command = _COMMAND.match(change.summary)
    if not command:
        return change.summary.partition(ABOUT)[0]
    decisions = book.storage.decisions_of(change.target or change.id) if command[1] == "adjust" else []
    own = (one for one in decisions if not student or book.storage.owner(one.account) == student)
    details = list(dict.fromkeys(_NAMING.get(one.field) or _described(one) for one in own))
    details = details if len(details) <= 5 else [f"{len(decisions):,} decisions"]
    return f"{command[0]} ({'; '.join(details)})" if details else command[0]


def _described(decision: Decision) -> str:
    item = decision.item[:6] if decision.field == "moved" else decision.item
    name = f"{decision.field.replace('_', ' ')} {item}".strip()
    match json.decode(decision.value):
        case None:
            return f"no {name}"
        case {"points": given, "out_of": most}:
            return f"{name}: {points(given)} of {points(most)}"
        case {"items": items}:
            return f"{name}: {', '.join(item['text'] for item in items.values()) or 'none'}"
        case {"digest": digest}:
            return f"{name}: {digest[:6]}"
        case {"text": value} | {"days": value} | value:
            return f"{name}: {value}"


def latest_change(book: Gradebook) -> int:
    """Of those that still stand."""
    for change in reversed(book.storage.changes()):
        if not (change.undone or change.target or change.is_upgrade):
            return change.id
    raise UserError("There is nothing to undo.")


def original_of(book: Gradebook, change: Change) -> Change:
    """The change itself, or the one that it takes back or restores."""
    return book.storage.changes(change.target)[0] if change.target else change


def undo(book: Gradebook, number: int, author: str) -> Change:
    """What was decided later still stands. To undo an undoing is to restore. Returns the undoing."""
    storage = book.storage
    with storage.transaction():
        if not (found := storage.changes(number)):
            raise UserError(f"There is no change {number}. `grader history` lists them.")
        original, *undoings = storage.changes(found[0].target) if found[0].target else found
        if found[0].undone or (found[0].target and undoings[-1].id != number):
            state = "undone" if original.undone else "restored"
            advice = f"To reverse that, undo {undoings[-1].id}."
            raise UserError(f"Change {original.id} is {state} already. {advice}")
        decisions = storage.decisions_of(original.id)
        fields = {one.field for one in decisions}
        if original.is_upgrade and "tests" in fields:
            raise UserError(f"Change {number} holds the exercises themselves, so it cannot be undone.")
        summary = f"{'Restored' if original.undone else 'Undid'} {original.id}: {original.summary}"
        with book.change(author, summary, target=original.id) as undoing:
            if original.source is not None or fields & {"link", "roster", "moved"}:
                sort_people(storage, undoing, book.roster())
                storage.make_stale("", "")
            for decision in decisions:
                storage.make_stale(decision.account, decision.exercise)
        return storage.changes(undoing)[0]
