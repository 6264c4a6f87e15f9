"""Keeps the course's named groups in step with the names that the instructor gives in the gradebook."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.bundle import BUNDLED
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.records import Assignment, GroupDecision
from grader.service.courses import remembered_courses


def can_be_taught(assignment: Assignment) -> bool:
    """The bundled course, and the demo's notebook, are part of the installed package."""
    course = assignment.tests.course
    return bool(course and not Path(course).is_relative_to(BUNDLED.resolve() / "solutions"))


@contextmanager
def teaching(book: Gradebook, may_change_course: bool) -> Iterator[None]:
    """Around decisions, or their undoing. If the course cannot be written, none of them is saved."""
    with book.storage.transaction():
        before = _named(book)
        yield
        after = _named(book)
        for exercise, key in before.keys() | after.keys():
            old, new = before.get((exercise, key)), after.get((exercise, key))
            # Undoing an exercise's first run takes the exercise away, but nothing that it taught.
            if may_change_course and old != new and (assignment := book.assignments().get(exercise)):
                _save(book, assignment, key, new)
            elif not may_change_course and (old and old.name) != (new and new.name):
                raise UserError("Only the instructor can give a group its name, or take it away.")


def _named(book: Gradebook) -> dict[tuple[str, str], GroupDecision]:
    groups = (
        (one.id, key, group) for one in book.assignments().values() for key, group in one.groups.items()
    )
    return {(exercise, key): group for exercise, key, group in groups if group.name}


def _save(book: Gradebook, assignment: Assignment, key: str, decision: GroupDecision | None) -> None:
    from grader.diagnosis import taught  # which loads the judge

    if not can_be_taught(assignment):
        return
    exercise = remembered_courses(book, assignment.id)[0].exercise(assignment.id)
    kinds = [key, *(later for later, earlier in assignment.regrouped.items() if earlier == key)]
    keys = [re.sub(r"\+[^/]*\Z", "", kind) for kind in kinds]  # without the names of mistakes
    saved = [group for group in taught.groups_of(exercise) if f"{group.task}/{group.behaviour}" in keys]
    task, _, behaviour = keys[-1].rpartition("/")
    if decision:
        taught.teach(exercise, task, behaviour, decision.name, decision.comment, decision.share)
    for group in saved:
        if not decision or group.behaviour != behaviour:
            taught.forget(exercise, group.id)
