"""Decisions about one student's work: scores, comments, lateness and which file counts."""

from collections.abc import Sequence

from msgspec import Struct

from grader.errors import UserError
from grader.gradebook.adjusting import Adjuster, Fields, find_file, find_task, task_called
from grader.gradebook.groups import group_of
from grader.gradebook.records import (
    Adjustment,
    Assignment,
    Choice,
    Comment,
    DaysLate,
    Mark,
    Person,
    Points,
    Seen,
    Ticks,
    storable,
)
from grader.gradebook.replacing import seen_in
from grader.gradebook.task_marks import counts_down, rubric_of, seen_for
from grader.text import points


class Amendment(Struct, frozen=True, kw_only=True):
    """To one student's adjustment. None leaves a part as it is."""

    task: str | None = None  # with it, the score, the comment and the clearing are that task's
    score: float | None = None
    comment: str | None = None
    extension: str | None = None
    days_late: int | None = None
    submitted: str | None = None
    choose: str | None = None
    clear: bool = False


def amend(adjuster: Adjuster, person: Person, assignment: Assignment, amendment: Amendment) -> None:
    mark = adjuster.mark(person, assignment.id)
    before, seen = (mark.adjustment, seen_in(mark.attempts)) if mark else (Adjustment(), ())
    if amendment.task is None:
        fields = _cleared(before) if amendment.clear else {}
        if amendment.score is not None:
            fields["override", ""] = _points(amendment.score, assignment.blank.max_score, seen)
        if amendment.comment is not None:
            fields["comment", ""] = _comment(amendment.comment, seen)
    else:
        fields = _task_fields(mark, assignment, amendment.task, amendment)
    if amendment.choose is not None:
        fields["choice", ""] = Choice(find_file(amendment.choose, mark).digest, seen)
    late = Adjustment() if amendment.clear and amendment.task is None else before
    adjuster.decide(person, assignment, mark, fields | _lateness(adjuster, amendment, late.days_late))


def tick(adjuster: Adjuster, person: Person, assignment: Assignment, task: str, items: Sequence[str]) -> None:
    """Marks a task with these items of its rubric. No items at all take the mark away."""
    mark = adjuster.mark(person, assignment.id)
    tested, ticks = find_task(mark, assignment, task), None
    if items:
        _refuse_if_overridden(mark)
        rubric = rubric_of(assignment, tested)
        if not rubric.keys() >= set(items):
            raise UserError("That item is no longer in the rubric.")
        seen = seen_for(tested, mark.counted if mark else None)
        ticks = Ticks({key: rubric[key] for key in items}, counts_down(rubric), tested.max_score, seen)
    adjuster.decide(person, assignment, mark, {("task_items", task): ticks, ("task_points", task): None})


def lift_override(adjuster: Adjuster, person: Person, assignment: Assignment) -> None:
    adjuster.decide(person, assignment, adjuster.mark(person, assignment.id), {("override", ""): None})


def take_out(adjuster: Adjuster, person: Person, assignment: Assignment, task: str, out: bool) -> None:
    """Of the group that the task's answer is in, so that the group's decision does not apply."""
    mark = adjuster.mark(person, assignment.id)
    group = group_of(find_task(mark, assignment, task), assignment, mark.adjustment) if mark and out else None
    adjuster.decide(person, assignment, mark, {("taken_out", task): group})


def read_score(text: str) -> float:
    try:
        score = float(text)
    except ValueError as error:
        raise UserError(f"The score {text!r} is not a number. Write it as 7.5.") from error
    refuse_a_sign(text)
    return score


def refuse_a_sign(score: str) -> None:
    if score.strip().startswith(("+", "-", "\N{MINUS SIGN}")):
        raise UserError(f"The score {score} has a sign. Give the new score itself, not the change to it.")


def _lateness(adjuster: Adjuster, amendment: Amendment, given: DaysLate | None) -> Fields:
    fields: Fields = {}
    if amendment.extension is not None:
        fields["extension", ""] = adjuster.time(amendment.extension)
        if given and given.since:
            fields["days_late", ""] = DaysLate(given.days)
    if amendment.submitted is not None:
        if amendment.days_late is not None:
            raise UserError("Give the time of the hand-in or the days late, but not both.")
        fields["submitted", ""] = adjuster.time(amendment.submitted)
        if given:
            fields["days_late", ""] = None
    if amendment.days_late is not None:
        fields["days_late", ""] = DaysLate(amendment.days_late)
    return fields


def _refuse_if_overridden(mark: Mark | None) -> None:
    if mark and mark.override is not None:
        raise UserError("An override is this student's final score, so a task's would not count. Clear it.")


def _task_fields(mark: Mark | None, assignment: Assignment, name: str, amendment: Amendment) -> Fields:
    decided = _cleared(mark.adjustment) if mark and amendment.clear else {}
    own: Fields = {key: None for key in decided if key[1] == (task_called(name, assignment) or name)}
    if own and (amendment.score, amendment.comment) == (None, None):
        return own  # it may no longer be a task
    task = find_task(mark, assignment, name)
    seen = seen_for(task, mark.counted if mark else None)
    if amendment.score is not None:
        _refuse_if_overridden(mark)
        own["task_points", task.name] = _points(amendment.score, task.max_score, seen)
        if mark and task.name in mark.adjustment.task_items:
            own["task_items", task.name] = None
    if amendment.comment is not None:
        own["task_comment", task.name] = _comment(amendment.comment, seen)
    return own


def _cleared(adjustment: Adjustment) -> Fields:
    fields: Fields = {}
    for field in adjustment.__struct_fields__:
        if (value := getattr(adjustment, field)) and field != "moved":
            fields |= {(field, item): None for item in (value if isinstance(value, dict) else [""])}
    return fields


def _points(score: float, most: float, seen: Seen) -> Points:
    if not 0 <= score <= most:
        raise UserError(f"The score {score:g} is not between 0 and {points(most)}.")
    return Points(score, most, seen)


def _comment(text: str, seen: Seen) -> Comment | None:
    return Comment(storable(text), seen) if text else None
