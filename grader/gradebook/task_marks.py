"""Each task's mark: a marker's points, or else the higher of the tests' points and the credit."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from grader.gradebook.groups import credit_of, decisions_on, is_taken_out, keys_of
from grader.gradebook.records import Adjustment, Assignment, Attempt, Mark, RubricLine, Seen, Ticks, digest_of
from grader.results import Result, SubmissionStatus, TaskResult, TaskStatus


def with_credit(tested: Result, assignment: Assignment, adjustment: Adjustment) -> Result:
    """And with markers' comments. A task keeps its `credit` only where that counts."""
    tasks: Iterable[TaskResult] = tested.tasks
    if assignment.groups or adjustment.task_items or adjustment.task_comment:
        tasks = (_commented(task, assignment, adjustment) for task in tasks)
    return replace(tested, tasks=tuple(_credited(task, assignment, adjustment) for task in tasks))


def with_task_marks(result: Result, assignment: Assignment, adjustment: Adjustment) -> Result:
    if not adjustment.task_points and not adjustment.task_items:
        return result
    result = replace(result, tasks=tuple(_marked(task, assignment, adjustment) for task in result.tasks))
    unscored = [task for task in result.tasks if task.score is None]
    if not unscored:
        return replace(result, status=SubmissionStatus.GRADED, message="")
    if all(task.status is TaskStatus.AWAITING_MARKING for task in unscored):
        message = result.message if result.status is SubmissionStatus.AWAITING_MARKING else ""
        return replace(result, status=SubmissionStatus.AWAITING_MARKING, message=message)
    return result


def auto_score(result: Result) -> float | None:
    """The points so far, whether or not some tasks are left to a person."""
    return replace(result, tasks=result.automatic).score


def rubric_of(assignment: Assignment, task: TaskResult) -> dict[str, RubricLine]:
    """By id. The source's items are known by their text, so that reordering them moves no mark."""
    source = task.private.rubric if task.private else ()
    lines = {
        f"{task.name}/{digest_of([item.text.encode()])[:8]}": RubricLine(task.name, item.text, item.points)
        for item in source
    }
    lines |= {key: line for key, line in assignment.rubric.items() if line.task == task.name}
    return {key: line for key, line in lines.items() if not line.removed}


def counts_down(rubric: dict[str, RubricLine]) -> bool:
    """From full marks, as a rubric of deductions alone does."""
    worth = [line.points for line in rubric.values()] or [0]
    return min(worth) < 0 >= max(worth)


def seen_for(task: TaskResult, attempt: Attempt | None) -> Seen:
    """A task's mark holds while the files are the same, or else the answer's words are."""
    written = task.written.text if task.written and task.written.is_words_alone else None
    answer = [] if written is None else [digest_of([written.encode(errors="replace")])]
    return (attempt.content, *answer) if attempt else ("",)


def has_changed(mark: Mark, name: str) -> bool:
    """Whether a marker gave the task its points, or else its comment, for other work than there is now."""
    return any(
        _is_outdated(task, mark.counted, mark.adjustment) for task in mark.tested.tasks if task.name == name
    )


def task_flags(
    tested: Result, attempt: Attempt | None, assignment: Assignment, adjustment: Adjustment
) -> Iterator[str]:
    tasks, marked = (
        {task.name: task for task in tested.tasks},
        (*adjustment.task_points, *adjustment.task_items),
    )
    for name in marked:
        if name not in tasks:
            yield f"Your mark for `{name}` does not count, since that is no longer a task. Clear it."
        elif _is_outdated(tasks[name], attempt, adjustment):
            yield f"The work changed after your mark for `{name}`, which still stands. Repeat it or clear it."
        elif name in adjustment.task_items and tasks[name].private:
            yield from _rubric_flags(tasks[name], adjustment.task_items[name], assignment)
    for name in (name for name in adjustment.task_comment if name in tasks and name not in marked):
        if _is_outdated(tasks[name], attempt, adjustment):
            yield f"The work changed after your comment on `{name}`. Repeat it or clear it."
    for name in (name for name in adjustment.taken_out if name in tasks and name not in marked):
        groups = map(assignment.groups.get, keys_of(tasks[name], assignment, adjustment))
        is_taught = tasks[name].mistake and any(group and group.name for group in groups)
        if is_taught and is_taken_out(tasks[name], assignment, adjustment):
            yield f"`{name}` was taken out of a group whose credit the course now gives it. Mark it by hand."


def _rubric_flags(task: TaskResult, ticks: Ticks, assignment: Assignment) -> Iterator[str]:
    now = assignment.rubric | rubric_of(assignment, task)
    if ticks.items.keys() - now.keys():
        yield f"An item applied to `{task.name}` has left the rubric, and still counts. Mark it again."
    elif ticks.out_of != task.max_score and ticks.items.items() <= now.items():
        yield f"The maximum of `{task.name}` changed, but not its items. Change them, or mark it again."


def _is_outdated(task: TaskResult, attempt: Attempt | None, adjustment: Adjustment) -> bool:
    marked = adjustment.task_points.get(task.name) or adjustment.task_items.get(task.name)
    given = marked or adjustment.task_comment.get(task.name)
    return given is not None and not set(given.seen) & set(seen_for(task, attempt))


def _credited(task: TaskResult, assignment: Assignment, adjustment: Adjustment) -> TaskResult:
    credit = credit_of(task, assignment, adjustment)
    earned = replace(task, credit=credit).fair_score if credit else task.score
    if earned == task.score:
        return replace(task, credit=None) if task.credit else task
    return replace(task, score=earned, test_score=task.score, credit=credit)


def _commented(task: TaskResult, assignment: Assignment, adjustment: Adjustment) -> TaskResult:
    lines = [f"{line.text} ({line.points:+g})" for line in _ticked(task, assignment, adjustment)]
    # A comment that was saved with the course has become the task's message.
    lines += [
        one.comment for one in decisions_on(task, assignment, adjustment) if one.comment != task.message
    ]
    return replace(task, comment="\n".join(filter(None, (*lines, adjustment.comment_on(task.name)))))


def _marked(task: TaskResult, assignment: Assignment, adjustment: Adjustment) -> TaskResult:
    given = _points_given(task, assignment, adjustment)
    if given is None:
        return task
    marked = replace(task, score=given, test_score=task.tested, credit=None)
    return replace(marked, status=TaskStatus.MARKED, message="") if task.score is None else marked


def _points_given(task: TaskResult, assignment: Assignment, adjustment: Adjustment) -> float | None:
    if given := adjustment.task_points.get(task.name):
        return given.scaled(task.max_score)
    if task.name not in adjustment.task_items:
        return None
    start = task.max_score if adjustment.task_items[task.name].counts_down else 0
    total = start + sum(line.points for line in _ticked(task, assignment, adjustment))
    return round(min(max(total, 0.0), task.max_score), 6)


def _ticked(task: TaskResult, assignment: Assignment, adjustment: Adjustment) -> list[RubricLine]:
    if (ticks := adjustment.task_items.get(task.name)) is None:
        return []
    now = assignment.rubric | rubric_of(assignment, task)
    return [line for key, then in ticks.items.items() if not (line := now.get(key, then)).removed]
