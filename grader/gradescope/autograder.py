"""Grades one submission inside Gradescope: python -m grader.gradescope.autograder /autograder

With `--self-test SOURCE`, it grades the model solutions instead, while the image is built.
"""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.authoring.findings import failed_calls
from grader.authoring.model_solution import ModelSolution
from grader.course import Course, Exercise, load_course
from grader.grading.grader import Grader
from grader.intake.handins import find_handins
from grader.intake.records import Handin, Unplaced
from grader.reports.terminal import plain_text
from grader.reports.wording import lead_in, tasks_to_show
from grader.results import Result, SubmissionStatus, TaskResult, TaskStatus
from grader.sandbox.host.confinement import confinement_for_class
from grader.source.reading import read_submission
from grader.text import printable

# Gradescope has no way to say "no score", so the number comes with a notice that cannot be missed.
NOT_GRADED = "NOT GRADED: the score shown is not your grade. Tell your instructor, who needs to look at this."
SETTINGS = "settings.json"
EXPORT_INDEX = "submission:\n  :submitters:\n  - :name: Student\n  :created_at: 2000-01-01 00:00:00 Z\n"
UNFINISHED = {
    "score": 0,
    "output": f"{NOT_GRADED}\nThe autograder stopped before it had a result.",
    "output_format": "text",
    "tests": [{"name": "NOT GRADED", "status": "failed", "output": NOT_GRADED}],
    "extra_data": {"needs_review": True},
}


class Settings(Struct):
    fair_credit: bool
    by_hand: dict[str, list[str]]  # for each exercise, the tasks that the instructor was told to mark
    withheld: dict[str, list[str]]  # those whose result would tell a student which fixed answer to try next


def _load(source: Path) -> tuple[Course, Settings]:
    settings = msgspec.json.decode((source / SETTINGS).read_bytes(), type=Settings)
    return load_course(source / "course"), settings


def self_test(source: Path) -> None:
    course, settings = _load(source)
    with confinement_for_class(protect=[source]) as confinement, Grader(confinement) as judge:
        for exercise in course.exercises:
            result = _marked(judge.grade(exercise, ModelSolution(exercise).submission), settings)
            if any(task.status is not TaskStatus.PASSED for task in result.tasks):
                _tell_instructor(result)
                sys.exit(f"The solution of {exercise.id} does not pass in this image.")


def main(root: Path) -> None:
    # The metadata holds names, and the results of earlier submissions.
    private = [path for name in ("source", "results", "submission") if (path := root / name).exists()]
    private += root.glob("submission_metadata.json")
    course, settings = _load(root / "source")
    found = _find_work(root / "submission", course)
    unplaced = [one for one in found if isinstance(one, Unplaced)]
    handins = {one.exercise: one for one in found if isinstance(one, Handin)}
    with confinement_for_class(protect=private) as confinement, Grader(confinement) as judge:
        results = [_grade(judge, each, handins.get(each.id), unplaced) for each in course.exercises]
    results = [_marked(result, settings) for result in results]
    for result in results:
        _tell_instructor(result)
    draft = root / "results" / "results.json.part"
    draft.write_text(
        json.dumps(as_gradescope(results, unplaced, settings), indent=1, allow_nan=False), encoding="utf-8"
    )
    draft.replace(root / "results" / "results.json")


def _find_work(submission: Path, course: Course) -> list[Handin | Unplaced]:
    """Read as an export of one student, so that `grade` would choose the same file among several."""
    with TemporaryDirectory() as folder:
        shutil.copytree(submission, Path(folder, "submission"), symlinks=True)
        Path(folder, "submission_metadata.yml").write_text(EXPORT_INDEX, encoding="utf-8")
        only = course.exercises[0] if len(course.exercises) == 1 else None
        return list(find_handins([Path(folder)], course, only))


def _grade(judge: Grader, exercise: Exercise, handin: Handin | None, unplaced: Sequence[Unplaced]) -> Result:
    if handin is None and any(one.blocking for one in unplaced):
        return exercise.ungraded(
            SubmissionStatus.NEEDS_REVIEW, "A file that may hold this answer could not be placed."
        )
    if handin is None:
        return exercise.ungraded(
            SubmissionStatus.EMPTY, "No notebook or Python file for this exercise was handed in."
        )
    if handin.problem:
        return exercise.ungraded(*handin.problem)
    return judge.grade(exercise, read_submission(handin.filename, handin.content, handin.helpers))


def _marked(result: Result, settings: Settings) -> Result:
    """The autograder's part of it, with its credit. Gradescope adds the questions that are marked by hand."""

    def with_credit(task: TaskResult) -> TaskResult:
        if settings.fair_credit:
            return replace(task, score=task.fair_score, test_score=task.score)
        return replace(task, credit=None)

    own = (task for task in result.tasks if task.name not in settings.by_hand[result.exercise])
    is_waiting = result.status is SubmissionStatus.AWAITING_MARKING
    return replace(result, tasks=tuple(map(with_credit, own)), message="" if is_waiting else result.message)


def _tell_instructor(result: Result) -> None:
    """Gradescope shows standard output to instructors only."""
    for task in result.tasks:
        if task.private:
            repair = task.private.edit and f"This edit passes the public checks: {task.private.edit}"
            lines = (*failed_calls(task), repair or "", *(task.private.fault or "").splitlines())
            print(f"{result.exercise}, {task.name}:", *map(printable, filter(None, lines)), sep="\n  ")


def as_gradescope(
    results: Sequence[Result], unplaced: Sequence[Unplaced], settings: Settings
) -> dict[str, Any]:
    needs_review = any(result.score is None for result in results)
    remarks = [NOT_GRADED] if needs_review else []
    remarks += [remark for result in results for remark in _remarks(result, settings)]
    remarks += [f"Not used: {one.origin.removeprefix('submission/')}. {one.reason}" for one in unplaced]
    return {
        "score": round(sum(task.score or 0 for result in results for task in result.tasks), 6),
        "output": "\n".join(map(printable, remarks)),
        "output_format": "text",  # the default would render a student's text as HTML
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": [test for result in results for test in _tests(result, settings, named=len(results) > 1)],
        "extra_data": {"needs_review": needs_review},
    }


def _remarks(result: Result, settings: Settings) -> Iterator[str]:
    withheld, by_hand = settings.withheld[result.exercise], settings.by_hand[result.exercise]
    shown = replace(result, tasks=tuple(task for task in result.tasks if task.name not in withheld))
    if result.message:
        yield f"{result.title}: {result.message}"
    elif task := shown.first_to_fix:
        yield f"{result.title}. {lead_in(task)}: {task.name}."
    if withheld:
        yield f"Shown when the grades are published: {', '.join(withheld)}."
    if by_hand:
        yield f"Marked by hand, and not part of this score: {', '.join(by_hand)}."
    yield from (str(note) for note in result.notes)


def _tests(result: Result, settings: Settings, named: bool) -> Iterator[dict[str, Any]]:
    for task in tasks_to_show(result):
        name = f"{result.exercise}: {task.name}" if named else task.name
        score = {} if task.score is None else {"score": task.score, "max_score": task.max_score}
        yield score | {
            "name": name if score else f"{name} (NOT GRADED)",
            "status": "passed" if task.status is TaskStatus.PASSED else "failed",
            "output": plain_text(task),
            "visibility": "after_published" if task.name in settings.withheld[result.exercise] else "visible",
            "extra_data": {"status": task.status.value, "mistake": task.mistake},
        }


if __name__ == "__main__":
    (self_test if sys.argv[1] == "--self-test" else main)(Path(sys.argv[-1]))
