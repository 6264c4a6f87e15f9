"""What must hold before a course leaves its author. `verify` proves much more, and takes longer."""

from collections.abc import Iterable, Sequence

from grader.authoring.findings import Finding
from grader.authoring.leaks import check_leaks
from grader.authoring.notebook_checks import check_blank
from grader.authoring.soundness import check_stubs, refresh_fingerprints
from grader.authoring.structure import unusable_files
from grader.course import Exercise
from grader.course.notebooks.exercise import NotebookExercise
from grader.errors import UserError
from grader.grading.grader import Grader
from grader.judge.fingerprints import is_current
from grader.source.outline import lesson_outline


def make_ready(judge: Grader, exercises: Sequence[Exercise]) -> None:
    """Brings fingerprints up to date, and refuses an exercise that leaks or has a task solved already."""
    for exercise in exercises:
        if isinstance(exercise, NotebookExercise):
            _refuse(check_blank(judge, exercise))
        else:
            _make_folder_ready(judge, exercise)
        _refuse(check_leaks(exercise))


def _make_folder_ready(judge: Grader, exercise: Exercise) -> None:
    _refuse(unusable_files(exercise))
    if exercise.unavailable:
        if not is_current(exercise):
            raise UserError(f"Its fingerprints must be recorded again. {exercise.unavailable}")
        return
    refresh_fingerprints(exercise)
    # A bare stub gives nothing away, and running it may mean loading TensorFlow.
    given = lesson_outline(exercise).definitions
    if not all(name in given and given[name].is_stub for name in exercise.task_names):
        _refuse(check_stubs(judge, exercise))


def _refuse(findings: Iterable[Finding]) -> None:
    if broken := [str(finding) for finding in findings if finding.broken]:
        raise UserError("\n".join(broken))
