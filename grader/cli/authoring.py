"""Commands for people who write a course and hand it out."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from grader.cli.options import CourseOption, JobsOption
from grader.errors import UserError
from grader.text import points, printable

if TYPE_CHECKING:
    from grader.course import Course, Exercise

app = typer.Typer()
ExercisesOption = Annotated[
    list[str] | None, Option("--exercise", metavar="ID", help="An exercise to include. May be repeated.")
]


def _full_course(folder: Path | None) -> "Course":
    """An author who stands in a course means that one, and would be misled by a pass of the bundled one."""
    from grader.course import load_course

    above = (
        place for place in (Path.cwd(), *Path.cwd().parents) if any(place.glob("exercises/*/exercise.toml"))
    )
    course = load_course(folder or next(above, None))
    if not course.exercises[0].has_solutions:
        raise UserError(f"{course.root} has no solutions/ folder. Name the full course with --course DIR.")
    return course


def _chosen(course: "Course", names: list[str] | None) -> "list[Exercise]":
    wanted = [course.exercise(name) for name in names or ()]
    return [exercise for exercise in course.exercises if exercise in wanted or not wanted]


@app.command()
def verify(
    exercise: Annotated[str | None, Argument(metavar="[ID]", help="One exercise. Default: all.")] = None,
    seeds: Annotated[
        int, Option(min=0, max=1000, help="Also try the correct answers on this many other seeds.")
    ] = 0,
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Prove that a course's tests pass right answers and fail wrong ones."""
    from grader.authoring import verdicts, verify

    loaded = _full_course(course)
    chosen = _chosen(loaded, [exercise] if exercise else None)
    if not verdicts.print_verdicts(verify.verify(loaded, chosen, seeds, jobs)):
        raise typer.Exit(1)


@app.command()
def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="The course. It is created if need be.")],
    exercise: Annotated[str | None, Option(metavar="ID", help="The id of the new exercise.")] = None,
    copy_of: Annotated[
        str | None,
        Option("--from", metavar="ID", help="Copy this bundled exercise instead of a small example."),
    ] = None,
) -> None:
    """Start a course of your own, or add an exercise to one."""
    from grader.authoring.scaffold import add_exercise

    added = add_exercise(folder, exercise, copy_of)
    for side in ("exercises", "solutions"):
        print(printable(f"Wrote {folder / side / added.folder.name}"))
    print(printable(f"Edit them, then run: grader verify {added.id} --course {shlex.quote(str(folder))}"))


@app.command()
def release(
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder for the handout.")],
    exercises: ExercisesOption = None,
    course: CourseOption = None,
) -> None:
    """Make a handout for students, without solutions or hidden tests."""
    from grader.authoring import release

    loaded = _full_course(course)
    chosen = _chosen(loaded, exercises)
    release.release(loaded, chosen, out)
    for exercise in chosen:
        if exercise.unavailable:
            print(printable(f"The page of {exercise.id} has no figures. {exercise.unavailable}"))
    print(printable(f"Wrote the handout to {out}. Give students the whole folder; they start at README.md."))


@app.command()
def gradescope(
    exercises: ExercisesOption = None,
    out: Annotated[Path, Option(metavar="FILE", help="Where the zip goes.")] = Path("autograder.zip"),
    course: CourseOption = None,
) -> None:
    """Build an autograder.zip for a Gradescope assignment."""
    from grader.authoring.gradescope import build_autograder

    loaded = _full_course(course)
    if not exercises and len(loaded.exercises) > 1:
        known = ", ".join(exercise.id for exercise in loaded.exercises)
        raise UserError(f"Name the assignment's exercises with --exercise. This course has: {known}.")
    chosen = _chosen(loaded, exercises)
    build_autograder(loaded, chosen, out)
    total = points(sum(exercise.max_score for exercise in chosen))
    print(printable(f"Wrote {out}, worth {total} points. It holds the solutions, so keep it from students."))
