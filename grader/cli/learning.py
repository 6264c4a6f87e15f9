"""Commands for people who learn."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from grader.cli.options import CourseOption, ExerciseOption, JsonOption

app = typer.Typer()
FileArgument = Annotated[
    Path | None, Argument(metavar="[FILE]", help="A notebook or script. Default: the current exercise.")
]


class Format(StrEnum):
    IPYNB = "ipynb"
    PY = "py"


@app.command()
def start(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where the workspace goes.")],
    format: Annotated[
        Format | None, Option(help="Notebooks or scripts. Default: what DIR has already, else notebooks.")
    ] = None,
    course: CourseOption = None,
) -> None:
    """Lay out the course in a folder. Never overwrites work."""
    from grader.learning.commands import start_workspace

    start_workspace(folder, format, course)


@app.command()
def check(
    file: FileArgument = None,
    exercise: ExerciseOption = None,
    as_json: JsonOption = False,
    in_browser: Annotated[bool, Option("--open", help="Open the report in the browser.")] = False,
    course: CourseOption = None,
) -> None:
    """Check your own work. Exits 0 only if all of it passes."""
    from grader.learning import commands

    with commands.studying(course, file) as progress:
        passed = commands.check(
            progress, commands.named_answer(progress, file, exercise), as_json, in_browser
        )
    raise typer.Exit(0 if passed else 1)


@app.command()
def watch(exercise: ExerciseOption = None, course: CourseOption = None) -> None:
    """Check again each time you save."""
    from grader.learning import commands, watching

    with commands.studying(course, None) as progress:
        named = commands.named_answer(progress, None, exercise)
        watching.watch(progress, named or commands.current_answer(progress))


@app.command()
def hint(file: FileArgument = None, exercise: ExerciseOption = None, course: CourseOption = None) -> None:
    """Show one more hint for the first task to fix."""
    from grader.learning import commands

    with commands.studying(course, file) as progress:
        commands.hint(progress, commands.named_answer(progress, file, exercise))


@app.command("list")
def list_exercises(course: CourseOption = None) -> None:
    """List the exercises, with your progress."""
    from grader.learning import commands

    commands.list_exercises(course)


@app.command()
def solution(file: FileArgument = None, exercise: ExerciseOption = None, course: CourseOption = None) -> None:
    """Show the model solution of an exercise you have passed."""
    from grader.learning import commands

    with commands.studying(course, file) as progress:
        commands.solution(progress, commands.named_answer(progress, file, exercise))
