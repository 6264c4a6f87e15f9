"""Builds the zip that Gradescope turns into an autograder."""

import json
import sys
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from grader.authoring.folders import refuse_inside_course
from grader.authoring.model_solution import ModelSolution
from grader.authoring.notebook_checks import check_solution
from grader.authoring.readiness import make_ready
from grader.authoring.soundness import check_right_answers
from grader.authoring.wheel import WHEEL_NAME, extra_requirements, learner_wheel, own_requirements, zipped
from grader.course import Course, Exercise, Task
from grader.course.graded_with import installed_versions
from grader.course.notebooks.exercise import NotebookExercise
from grader.errors import UserError
from grader.gradescope.autograder import SETTINGS, UNFINISHED, Settings
from grader.grading.grader import Grader
from grader.sandbox.host.confinement import confinement_for_own_work
from grader.templating import render

SCRIPTS = ("setup.sh", "run_autograder")


def build_autograder(
    course: Course, exercises: Sequence[Exercise], out: Path, fair_credit: bool
) -> list[Task]:
    """Returns the tasks that a person must mark."""
    refuse_inside_course(course, out)
    if out.exists() and not _is_autograder(out):
        raise UserError(f"{out} exists, and is not an autograder. Give another file with --out.")
    for exercise in exercises:
        if exercise.unavailable:
            raise UserError(exercise.unavailable)
    with Grader(confinement_for_own_work(course)) as judge:
        make_ready(judge, exercises)
        for exercise in exercises:
            _refuse_if_solution_fails(judge, exercise)
        by_hand = {exercise.id: _by_hand(judge, exercise) for exercise in exercises}
    context = {
        "wheel": WHEEL_NAME,
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "unfinished": json.dumps(UNFINISHED),
    }
    files = {name: render(f"gradescope/{name}.jinja", **context).encode() for name in SCRIPTS}
    files["requirements.txt"] = "".join(_pinned(exercises)).encode()
    # Students' code can read the installed package, so the course stays in source/, which it cannot.
    files[WHEEL_NAME] = learner_wheel({})
    withheld = {each.id: _withheld(each, by_hand[each.id]) for each in exercises}
    files[SETTINGS] = msgspec.json.encode(Settings(fair_credit, by_hand, withheld))
    for exercise in exercises:
        files |= {f"course/{name}": content for name, content in exercise.course_files().items()}
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(zipped(files, executable=SCRIPTS))
    return [
        task for each in exercises for task in each.tasks if task.points and task.name in by_hand[each.id]
    ]


def _refuse_if_solution_fails(judge: Grader, exercise: Exercise) -> None:
    if isinstance(exercise, NotebookExercise):
        findings = check_solution(judge, exercise)
    else:
        findings = check_right_answers(judge, exercise)
    if failure := next((each for each in findings if each.broken), None):
        raise UserError("\n".join((str(failure), *failure.details)))


def _by_hand(judge: Grader, exercise: Exercise) -> list[str]:
    if not isinstance(exercise, NotebookExercise):
        return []
    untested = [question.name for question in exercise.assignment.questions if not question.tests]
    return [*untested, *judge.notebook_key(exercise).by_hand]


def _withheld(exercise: Exercise, by_hand: list[str]) -> list[str]:
    """Students may submit again and again, and so could try every choice."""
    tasks = ModelSolution(exercise).fixed_tasks.difference(by_hand)
    if isinstance(exercise, NotebookExercise):
        questions = exercise.assignment.questions
        tasks &= {each.name for each in questions if any(test.has_hidden_part for test in each.tests)}
    return [task for task in exercise.task_names if task in tasks]


def _is_autograder(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, WHEEL_NAME).exists()


def _pinned(exercises: Sequence[Exercise]) -> Iterator[str]:
    """The versions that the course was verified with, so that a later build gives the same grades."""
    extras = (name for exercise in exercises for name in extra_requirements(exercise))
    # One that is not installed is needed only on Linux, and the wheel asks for it there.
    for name, version in installed_versions([*own_requirements(), *extras]).items():
        yield f"{name}=={version}\n"
