"""Commands for people who write a course and hand it out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from grader.cli.options import CourseOption, JobsOption
from grader.errors import UserError

if TYPE_CHECKING:
    from grader.course import Course

app = typer.Typer()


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


@app.command()
def verify(
    exercise: Annotated[str | None, Argument(metavar="[ID]", help="One exercise. Default: all.")] = None,
    seeds: Annotated[
        int, Option(min=0, max=10_000, help="Also try the correct answers on this many other seeds.")
    ] = 0,
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Prove that a course's tests pass right answers and fail wrong ones."""
    from grader.authoring import verdicts, verify

    loaded = _full_course(course)
    chosen = [loaded.exercise(exercise)] if exercise else loaded.exercises
    if not verdicts.print_verdicts(verify.verify(loaded, chosen, seeds, jobs)):
        raise typer.Exit(1)
