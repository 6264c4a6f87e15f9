"""Commands for people who learn."""

import sys
from pathlib import Path

import click

from grader.cli.options import PATH, course_option, exercise_option, json_option

app = click.Group()
file_argument = click.argument("file", type=PATH, required=False)


@app.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option(
    "--format",
    type=click.Choice(["ipynb", "py"]),
    help="Notebooks or scripts. Default: what DIR has already, else notebooks.",
)
@course_option
def start(folder: Path, format: str | None, course: Path | None) -> None:
    """Lay out the course in a folder. Never overwrites work."""
    from grader.learning.commands import start_workspace

    start_workspace(folder, format, course)


@app.command()
@file_argument
@exercise_option
@json_option
@click.option("--open", "in_browser", is_flag=True, help="Open the report in the browser.")
@course_option
def check(
    file: Path | None, exercise: str | None, as_json: bool, in_browser: bool, course: Path | None
) -> None:
    """Check your own work. Exits 0 only if all of it passes.

    FILE is a notebook or script. Without it, the current exercise is checked.
    """
    from grader.learning import commands

    with commands.studying(course, file) as progress:
        passed = commands.check(
            progress, commands.named_answer(progress, file, exercise), as_json, in_browser
        )
    sys.exit(0 if passed else 1)


@app.command()
@exercise_option
@course_option
def watch(exercise: str | None, course: Path | None) -> None:
    """Check again each time you save."""
    from grader.learning import commands, watching

    with commands.studying(course, None) as progress:
        named = commands.named_answer(progress, None, exercise)
        watching.watch(progress, named or commands.current_answer(progress))


@app.command()
@file_argument
@exercise_option
@course_option
def hint(file: Path | None, exercise: str | None, course: Path | None) -> None:
    """Show one more hint for the first task to fix."""
    from grader.learning import commands

    with commands.studying(course, file) as progress:
        commands.hint(progress, commands.named_answer(progress, file, exercise))


@app.command("list")
@course_option
def list_exercises(course: Path | None) -> None:
    """List the exercises, with your progress."""
    from grader.learning import commands

    commands.list_exercises(course)


@app.command()
@file_argument
@exercise_option
@course_option
def solution(file: Path | None, exercise: str | None, course: Path | None) -> None:
    """Show the model solution of an exercise you have passed."""
    from grader.learning import commands

    with commands.studying(course, file) as progress:
        commands.solution(progress, commands.named_answer(progress, file, exercise))
