"""Decisions for the whole class: the late policy, credit for a kind of answer, and rubrics."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.adjusting import Adjuster, find_task
from grader.gradebook.deadlines import parse_zone
from grader.gradebook.groups import confirmed_mistakes, mistakes_of
from grader.gradebook.records import (
    Assignment,
    GroupDecision,
    RubricLine,
    storable,
)
from grader.text import points


def set_zone(adjuster: Adjuster, name: str) -> None:
    adjuster.zone = parse_zone(name)
    adjuster.book.decide(adjuster.change, "zone", adjuster.zone.key)


def set_policy(adjuster: Adjuster, assignment: Assignment, fields: Mapping[str, Any]) -> None:
    """By their names in `Assignment`. The due date is as it was typed."""
    if not 0 <= fields.get("percent_per_day", 0) <= 100:
        raise UserError("--late-penalty is a percentage, from 0 to 100.")
    for field, value in fields.items():
        adjuster.decide_for_all(assignment, field, adjuster.time(value) if field == "due" else value)


def decide_group(
    adjuster: Adjuster, assignment: Assignment, key: str, decision: GroupDecision | None
) -> None:
    if decision and decision.share is not None and not 0 <= decision.share <= 1:
        raise UserError("Credit is a percentage, from 0 to 100.")
    if decision and decision.share and decision.share < 0.01:
        raise UserError("That is less than 1%. Credit is a percentage, so give 50 for half.")
    adjuster.decide_for_all(assignment, "groups", decision, key)


def decide_mistake(
    adjuster: Adjuster,
    exercise: str | None,
    mistake: str,
    percent: float | None,
    comment: str | None,
    clear: bool,
) -> list[str]:
    """Returns those who are left out, because the hidden tests do not confirm their mistake."""
    only = adjuster.assignment(exercise).id if exercise else None
    wrong = [
        (mark, task)
        for mark in adjuster.book.marks(exercise=only)
        for task in mark.tested.tasks
        if task.mistake
    ]
    made = {name: set(one.groups) for name, one in adjuster.assignments.items() if only in (None, name)}
    for mark, task in wrong:
        made[mark.exercise].update(mistakes_of(task))
    assignment = adjuster.assignments[_exercise_with(mistake, made)]
    decision = GroupDecision() if clear else assignment.groups.get(mistake, GroupDecision())
    if percent is not None:
        decision = replace(decision, share=percent / 100)
    if comment is not None:
        decision = replace(decision, comment=storable(comment))
    decide_group(adjuster, assignment, mistake, None if decision == GroupDecision() else decision)
    left_out = (mark for mark, task in wrong if mistake in mistakes_of(task) and not confirmed_mistakes(task))
    return [] if clear else list(dict.fromkeys(mark.student.key for mark in left_out))


def _exercise_with(mistake: str, made: dict[str, set[str]]) -> str:
    having = [name for name in made if mistake in made[name]]
    if len(having) > 1:
        raise UserError(f"{mistake} is a mistake in {', '.join(having)}. Name one with --exercise.")
    if not having:
        known = ", ".join(sorted({name for own in made.values() for name in own if "/" not in name}))
        raise UserError(f"Nobody has made the mistake {mistake!r}. The class has made: {known or 'none'}.")
    return having[0]


def set_rubric_item(adjuster: Adjuster, assignment: Assignment, key: str, line: RubricLine) -> None:
    most = find_task(None, assignment, line.task).max_score
    if not abs(line.points) <= most:
        raise UserError(f"An item can add or take off at most {points(most)}.")
    adjuster.decide_for_all(assignment, "rubric", line, key)
