"""grades.csv: one row for each student and exercise."""

import csv
import io
from collections.abc import Callable

from grader.reports.overview import Overview, Row
from grader.tables import safe_cell
from grader.text import points

Cell = str | float | None
COLUMNS: dict[str, Callable[[Row], Cell]] = {
    "student": lambda row: row.student.key,
    "name": lambda row: row.student.name,
    "exercise": lambda row: row.exercise,
    "score": lambda row: row.score,
    "max_score": lambda row: row.max_score,
    "status": lambda row: row.status,
    "auto_score": lambda row: row.auto_score,
    "override": lambda row: row.override,
    "days_late": lambda row: row.days_late,
    "late_penalty": lambda row: row.penalty,
    "marked_late": lambda row: "yes" if row.marked_late else "",
    "submitted": lambda row: row.submitted,
    "attempts": lambda row: row.attempts,
    "file": lambda row: row.origin,
    "mistakes": lambda row: " ".join(row.mistakes),
    "comment": lambda row: row.comment,
    "attention": lambda row: " ".join(row.attention),
    "report": lambda row: row.report,
}


def grades_csv(overview: Overview) -> str:
    parts = overview.exercises.items()
    tasks = [(exercise, task.name) for exercise, part in parts for task in part.assignment.blank.tasks]
    text = io.StringIO()
    text.write("\ufeff")  # without it, Excel garbles accented names
    table = csv.writer(text)
    table.writerow([*COLUMNS, *(f"{exercise}/{task}" for exercise, task in tasks)])
    for row in overview.rows:
        scores = [row.task_scores.get(task) if exercise == row.exercise else None for exercise, task in tasks]
        table.writerow(map(_cell, [*(column(row) for column in COLUMNS.values()), *scores]))
    return text.getvalue()


def _cell(value: Cell) -> str:
    return "" if value is None else safe_cell(value) if isinstance(value, str) else points(value)
