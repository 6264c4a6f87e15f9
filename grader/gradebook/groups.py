"""Which group a wrong answer is in, and what has been decided about it."""

import math

from grader.gradebook.records import Adjustment, Assignment, GroupDecision
from grader.policy import CreditRule
from grader.results import Credit, TaskResult, TaskStatus
from grader.text import points

WRONG = (TaskStatus.FAILED, TaskStatus.ERROR, TaskStatus.LIMIT)


def mistakes_of(task: TaskResult) -> tuple[str, ...]:
    return (task.mistake, *task.more_mistakes) if task.mistake else ()


def kind_of(task: TaskResult) -> str | None:
    """How a wrong answer behaves, and its mistakes: one that only forgot to return behaves like a stub."""
    behaviour = task.private.behaviour if task.private and task.status in WRONG else ""
    return "+".join((f"{task.name}/{behaviour}", *confirmed_mistakes(task))) if behaviour else None


def keys_of(task: TaskResult, assignment: Assignment, adjustment: Adjustment) -> tuple[str, ...]:
    """The groups that a task may be in: by its mistakes or else its behaviour, and before a regrade."""
    kind = kind_of(task) or ""
    earlier = adjustment.regrouped.get(kind), assignment.regrouped.get(kind)
    return tuple(filter(None, ("+".join(confirmed_mistakes(task)) or kind, *earlier)))


def group_among(keys: tuple[str, ...], assignment: Assignment) -> str | None:
    """A decision keeps its members, even once the course has a name for what they did."""
    return next((key for key in keys if key in assignment.groups), keys[0] if keys else None)


def group_of(task: TaskResult, assignment: Assignment, adjustment: Adjustment) -> str | None:
    return group_among(keys_of(task, assignment, adjustment), assignment)


def is_taken_out(task: TaskResult, assignment: Assignment, adjustment: Adjustment) -> bool:
    left = adjustment.taken_out.get(task.name)
    return left is not None and left in keys_of(task, assignment, adjustment)


def decisions_on(task: TaskResult, assignment: Assignment, adjustment: Adjustment) -> list[GroupDecision]:
    """The decision on the task's group and, if it has several mistakes, that on each."""
    key = group_of(task, assignment, adjustment) if assignment.groups else None
    if key is None or is_taken_out(task, assignment, adjustment):
        return [GroupDecision()]
    several = mistakes_of(task) if len(confirmed_mistakes(task)) > 1 else ()
    return [assignment.groups.get(one, GroupDecision()) for one in (key, *several)]


def credit_of(task: TaskResult, assignment: Assignment, adjustment: Adjustment) -> Credit | None:
    """With several mistakes, to forgive one is not to forgive the others."""
    automatic = task.credit if assignment.credit is CreditRule.FAIR else None
    share, *each = (one.share for one in decisions_on(task, assignment, adjustment))
    if share is None:
        if all(own is None for own in each):
            return automatic
        parts = automatic.parts if automatic else [0.0] * len(each)
        share = math.prod(part if own is None else own for own, part in zip(each, parts, strict=True))
    return Credit(share, f"Your instructor gives this kind of answer {points(100 * share)}% of the points.")


def confirmed_mistakes(task: TaskResult) -> list[str]:
    """On the hidden cases, since a handout publishes a mistake's public answers."""
    return sorted(mistakes_of(task)) if task.status in WRONG and task.credit and task.credit.parts else []
