"""One run of `grader export`: the files to upload, from the gradebook and the LMS's own file."""

import csv
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UserError
from grader.export.feedback import feedback_zip
from grader.export.filling import Filler, Filling
from grader.export.placing import Placement
from grader.export.planning import plan
from grader.export.sheets import grade_columns, upload_file
from grader.gradebook import Gradebook, Mark
from grader.intake.roster import lms_of, read_class_table


@dataclass
class Export:
    lms: str
    fillings: list[Filling]
    left_out: list[str]  # exercises with marks and no column
    uploads: list[Path]  # in the order of upload
    lists: list[Path]  # of marks to be entered by hand


def export(
    download: Path, out: Path, exercises: Sequence[str], heading: str | None, missing_zero: bool = False
) -> Export:
    table = read_class_table(download)
    lms = lms_of(table)
    if lms is None:
        kinds = "a gradebook from Canvas, Blackboard or Brightspace, or a grading worksheet from Moodle"
        raise UserError(f"{download} does not have the columns of {kinds}.")
    with Gradebook.open(out) as book:
        marks = _marks(book, exercises)
        graded = [
            name for name in book.assignments() if name in marks or (exercises and name not in exercises)
        ]
        filler = Filler(table, lms, book, missing_zero)
    placements = {name: Placement(own, filler.people) for name, own in marks.items()}
    # A Moodle worksheet belongs to one assignment, and its participant numbers say which.
    numbered = [name for name in marks if placements[name].is_this_worksheets]
    chosen = tuple(dict.fromkeys(exercises or (numbered if len(numbered) == 1 else ())))
    fillings = [
        filler.fill(column, {name: placements[name] for name in names})
        for column, names in plan(table, grade_columns(table, lms), graded, chosen, heading)
    ]
    used = [exercise for filling in fillings for exercise in filling.exercises]
    uploads, lists = {}, {}
    if any(placements[name].rows for name in used):
        suffix, content = upload_file(table, lms, filler.rows)
        uploads[_name(lms, used) + suffix] = content
    for filling in fillings:
        name = _name(lms, filling.exercises)
        if filling.feedback:
            uploads[f"{name}-feedback.zip"] = feedback_zip(filling.feedback)
        if filling.anonymous:
            lists[f"{name}-anonymous.csv"] = _anonymous_list(filling)
    paths = _save(uploads | lists, out / "upload", download)
    left_out = [] if exercises else [exercise for exercise in marks if exercise not in used]
    return Export(lms, fillings, left_out, paths[: len(uploads)], paths[len(uploads) :])


def _marks(book: Gradebook, exercises: Sequence[str]) -> dict[str, list[Mark]]:
    """Of these exercises, or else of all."""
    marks: dict[str, list[Mark]] = {}
    for only in set(exercises) or [None]:
        for mark in book.marks(exercise=only):
            marks.setdefault(mark.exercise, []).append(mark)
    return marks


def _anonymous_list(filling: Filling) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([("anonymous_id", "mark"), *filling.anonymous.items()])
    return text.getvalue().encode()


def _name(lms: str, exercises: Sequence[str]) -> str:
    return f"{lms}-{'+'.join(exercises)}"[:200]


def _save(files: dict[str, bytes], folder: Path, download: Path) -> list[Path]:
    paths = [folder / name for name in files]
    if any(path.exists() and path.samefile(download) for path in paths):
        raise UserError(f"The export would overwrite {download}. Give the file from your LMS instead.")
    folder.mkdir(exist_ok=True)
    for path in paths:
        # A file cut short by a full disk must never look ready to upload.
        partial = folder / f".{os.getpid()}.partial"
        try:
            partial.write_bytes(files[path.name])
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return paths
