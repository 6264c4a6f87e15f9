"""Moves a hand-in to another exercise or student, and joins two students who are one person."""

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.adjusting import Adjuster, find_file
from grader.gradebook.book import Gradebook
from grader.gradebook.people import sort_people
from grader.gradebook.records import (
    Assignment,
    Attempt,
    Choice,
    Filing,
    Person,
)
from grader.gradebook.replacing import seen_in


def move(
    adjuster: Adjuster, person: Person, source: Assignment, to: Person, target: Assignment, file: str | None
) -> None:
    """The hand-in counts there from now on. Grading its download again does not bring it back."""
    book, change, mark = adjuster.book, adjuster.change, adjuster.mark(person, source.id)
    if mark is None or mark.counted is None:
        raise UserError(f"{person.student.name} has handed in nothing for {source.id}.")
    if (person, source) == (to, target):
        raise UserError("The hand-in is there already.")
    if to == person:
        _refuse_beside_a_namesake(book, person, target.id)
    moving = find_file(file, mark) if file else mark.counted
    sender = moving.sender if to == person else replace(to.student, key=to.account)
    book.decide(
        change, "moved", f"{to.student.key}, {target.id}", source.id, moving.sender.key, moving.digest
    )
    is_sound = moving.filing is not Filing.PLACED or not moving.problem
    rivals = [one for one in mark.others if one.filing is Filing.SPARE and one.run == moving.run]
    copies = [replace(moving, problem=None, filing=Filing.PLACED)] if is_sound else [moving, *rivals]
    copies = [replace(one, sender=sender, exercise=target.id, result=None, doubt="") for one in copies]
    book.storage.add_handins(change, copies)
    for exercise in (source.id, target.id):  # someone else may now be absent
        book.storage.make_stale("", exercise)
    _make_it_count(adjuster, to, copies[0], is_sound)


def join(adjuster: Adjuster, person: Person, other: Person) -> None:
    if person == other:
        raise UserError(f"Those are one student already: {person.student.key}.")
    adjuster.book.decide(adjuster.change, "link", True, account=other.account, item=person.account)
    sort_people(adjuster.book.storage, adjuster.change, adjuster.book.roster())


def _refuse_beside_a_namesake(book: Gradebook, person: Person, exercise: str) -> None:
    senders = book.storage.senders(exercise)
    if person.listed or person.student.key in senders:
        return
    for other in (one.student for one in book.storage.people()):
        if other.name == person.student.name and other.key in senders:
            raise UserError(
                f"{exercise} has work from {other.key}, who has the same name. If they are one "
                "person, join them first with --same-as. If not, grade with a --roster that has both."
            )


def _make_it_count(adjuster: Adjuster, to: Person, copy: Attempt, is_sound: bool) -> None:
    """Even if it had been moved away from there, or other work is there."""
    book, exercise, digest = adjuster.book, copy.exercise, copy.digest
    earlier = book.storage.decisions_about(to.student.key)
    if any((one.field, one.exercise, one.item) == ("moved", exercise, digest) for one in earlier):
        book.decide(adjuster.change, "moved", None, exercise, copy.sender.key, digest)
    there = adjuster.mark(to, exercise)
    if (
        is_sound
        and there
        and (len(there.attempts) > 1 or not there.counted or there.counted.digest != digest)
    ):
        book.decide(
            adjuster.change, "choice", Choice(digest, seen_in(there.attempts)), exercise, copy.sender.key
        )
