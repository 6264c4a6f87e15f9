"""What `grade` and `adjust` print when they are done."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from grader.gradebook import Mark
from grader.intake.records import Student
from grader.reports.attention import by_hold, counted
from grader.reports.overview import UNNAMED, ExerciseOverview, Overview, Row
from grader.text import points, printable

LISTED = 50  # of each kind that class.html lists in full


class TerminalWatcher:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json

    def waiting(self, reason: str) -> None:
        print(printable(f"Waiting for {reason}."), file=sys.stderr)

    @contextmanager
    def grading(self, count: int) -> Iterator[Callable[[], None]]:
        with click.progressbar(length=count, label=f"Grading {count:,}", file=sys.stderr) as bar:
            yield lambda: bar.update(1)

    def marked(self, mark: Mark) -> None:
        if self.as_json:
            print(json.dumps(_as_json(mark)))


def _as_json(mark: Mark) -> dict[str, object]:
    line = mark.result.as_json(mark.student.key)
    for fields, task in zip(line["tasks"], mark.result.tasks, strict=True):
        fields["repair"] = dict(task.private.repair) if task.private and task.private.repair else None
    return line | {
        "score": mark.score,
        "name": mark.student.name,
        "group": mark.group,
        "auto_score": mark.auto_score,
        "override": mark.override,
        "days_late": mark.days_late,
        "late_penalty": mark.penalty,
        "comment": mark.comment,
        "attention": mark.attention,
        "file": mark.origin,
        "report": mark.report,
    }


def print_summary(overview: Overview, headline: str, out: Path, stream: TextIO) -> None:
    for line in (headline, *_findings(overview), "", *_outputs(out)):
        print(printable(line), file=stream)


def _findings(overview: Overview) -> Iterator[str]:
    parts = {name: part for name, part in overview.exercises.items() if name in overview.touched}
    for part in parts.values():
        yield from _exercise(part)
    moved = [f"{_label(row)}: {points(before)} -> {points(row.score)}" for row, before in overview.moved]
    yield from _section("Scores that moved", moved, len(moved))
    yield from _section("Held, with no score", list(_holds(overview.flagged)))
    flagged = [f"{_label(row)}: {' '.join(row.flags)}" for row in overview.flagged if row.flags]
    yield from _section("Needs a human", flagged)
    yield from _section("Not placed", [f"{item.origin}: {item.reason}" for item in overview.unplaced])
    for exercise, part in parts.items():
        yield from _section(f"Handed in nothing for {exercise}", list(map(_who, part.absent)))


def _holds(rows: list[Row]) -> Iterator[str]:
    for hold, held in by_hold(rows):
        names = list({row.student.key: row.student.name for row in held}.values())
        listed = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
        yield f"{counted(len(names), 'student', hold)}: {hold.remedy} ({listed})"


def _exercise(part: ExerciseOverview) -> Iterator[str]:
    assignment = part.assignment
    mean = f", mean {points(part.mean)} of {points(assignment.blank.max_score)}" if part.scores else ""
    yield ""
    yield f"{assignment.id}: {part.handed_in:,} handed in{mean}. The {assignment.attempt} attempt counts."
    if common := [f"{group.name} ({group.students})" for group in part.mistakes if group.name != UNNAMED]:
        yield f"  Most common mistakes: {', '.join(common[:3])}"
    if part.awaiting:
        waiting = ", ".join(f"{task} ({count:,})" for task, count in part.awaiting.items())
        yield f"  Awaiting marking, with `grader mark` or `grader adjust --task`: {waiting}"
    if assignment.due:
        yield f"  {part.policy}"
    if part.caveat:
        yield f"  {part.caveat}"


def _section(title: str, entries: list[str], limit: int = LISTED) -> Iterator[str]:
    if entries:
        yield from ("", f"{title} ({len(entries):,}):")
        yield from (f"  {entry}" for entry in entries[:limit])
        if len(entries) > limit:
            yield f"  and {len(entries) - limit:,} more, in class.html"


def _outputs(out: Path) -> Iterator[str]:
    yield f"Class page: {out / 'class.html'}"
    yield f"Grades:     {out / 'grades.csv'}"
    yield f"Reports:    {out / 'reports'}"


def _who(student: Student) -> str:
    return student.key if student.name == student.key else f"{student.name} ({student.key})"


def _label(row: Row) -> str:
    return f"{_who(row.student)}, {row.exercise}"
