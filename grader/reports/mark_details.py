"""Everything behind one mark, for the instructor's terminal. This includes hidden calls."""

from collections.abc import Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

from grader.gradebook import Gradebook, Mark
from grader.gradebook.deadlines import describe_policy, show_time
from grader.gradebook.history import change_line, history_of
from grader.gradebook.records import Assignment
from grader.gradebook.task_marks import rubric_of
from grader.reports.class_page import code_of
from grader.reports.mark_steps import mark_steps
from grader.results import Example, TaskResult
from grader.text import points, printable


def mark_details(book: Gradebook, mark: Mark) -> Iterator[str]:
    for text in _parts(book, mark):
        first, *rest = text.split("\n")
        indent = " " * (len(first) - len(first.lstrip()) + 2)
        yield from (printable(line) for line in (first, *(indent + line for line in rest)))


def _parts(book: Gradebook, mark: Mark) -> Iterator[str]:
    assignment, zone, result = book.assignments()[mark.exercise], book.zone(), mark.result
    yield f"{mark.student.name}, {mark.exercise}: {points(mark.score)} of {points(mark.max_score)}"
    yield from _fields(
        1,
        student=", ".join([mark.student.key, *(f"{k} {v}" for k, v in mark.student.ids.items())]),
        status=mark.status,
        message=result.message,
        mark="\n".join(f"{step.amount} {step.what}" for step in mark_steps(mark, zone) if step.amount),
        suite=assignment.version,
        policy=f"The {assignment.attempt} attempt counts. {describe_policy(assignment, zone)}",
        credit=assignment.credit,
        remarks="\n".join(mark.remarks),
        attention="\n".join(mark.attention),
        notes="\n".join(str(note) for note in result.notes),
        not_run="\n".join(f"{place}: {place.source.strip()}" for place in result.not_run),
        report=book.folder / mark.report,
    )
    yield from _attempts(mark, zone)
    yield from (f"  change {change_line(change, zone)}" for change in history_of(book, mark))
    for task in result.tasks:
        yield from _task(task, assignment)
    if mark.counted:
        for heading, source in code_of(mark.exercise, mark.origin, book.upload(mark.counted.digest)).blocks:
            yield from ("", heading)
            yield from (f"{number:4}  {line}" for number, line in enumerate(source.split("\n"), start=1))


def _attempts(mark: Mark, zone: ZoneInfo | None) -> Iterator[str]:
    for number, attempt in enumerate((*mark.attempts, *mark.others), start=1):
        facts = [
            attempt.origin + (f" in {Path(attempt.download).name}" if attempt.download else ""),
            f"id {attempt.label}",
            "draft" if attempt.draft else "",
            show_time(attempt.submitted, zone) if attempt.submitted else "no time in the download",
            "marked late" if attempt.marked_late else "",
            points(attempt.result.score) if attempt.result else "not graded yet",
            "counts" if attempt is mark.counted else "",
        ]
        kind = f"attempt {number}" if number <= len(mark.attempts) else "other file"
        yield f"  {kind}: {', '.join(filter(None, facts))}"


def _task(task: TaskResult, assignment: Assignment) -> Iterator[str]:
    yield from ("", f"{task.name}: {task.status}, {points(task.score)} of {points(task.max_score)}")
    yield from _fields(
        1,
        mistake=task.mistake,
        tests=task.test_score is not None and points(task.test_score),
        credit=task.credit and task.credit.reason,
        comment=task.comment,
        written_answer=task.written and task.written.text,
        rubric="\n".join(
            f"{points(line.points)}: {line.text}" for line in rubric_of(assignment, task).values()
        ),
        message=task.message,
        observation=task.observation,
        at=task.place and f"{task.place}: {task.place.source.strip()}",
        stand_ins=", ".join(task.stand_ins),
        failed_hidden_tests="\n".join(check.title for check in task.failed_checks),
        edit_that_passes=task.private and task.private.edit,
        grader_fault=task.private and task.private.fault,
    )
    if task.example:
        yield from _call("public call", task.example)
    for call in task.private.hidden_calls if task.private else ():
        yield from _call("hidden call", call)


def _call(kind: str, example: Example) -> Iterator[str]:
    yield f"  {kind}: {example.call}"
    yield from _fields(
        2,
        test=example.title,
        given="\n".join(example.given),
        returned=example.returned,
        expected=example.expected,
        problem=example.problem,
        traceback="\n".join(f"{place}: {place.source.strip()}" for place in example.traceback),
        printed=example.printed,
    )


def _fields(depth: int, **values: object) -> Iterator[str]:
    return (f"{'  ' * depth}{name.replace('_', ' ')}: {value}" for name, value in values.items() if value)
