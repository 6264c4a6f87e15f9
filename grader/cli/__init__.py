"""The `grader` command. Commands import what they need when they run, so that `--help` is quick."""

import sys

import typer

from grader.cli import authoring, exporting, learning, teaching
from grader.errors import GraderFault, UserError
from grader.text import printable

app = typer.Typer(
    help="Learn gradient descent, or grade a class that is learning it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (learning.app, teaching.app, exporting.app, authoring.app):
    app.add_typer(commands)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="grader")
    except (UserError, GraderFault, OSError) as error:
        about_file = isinstance(error, OSError) and error.filename
        text = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and about_file else error
        print(f"grader: {printable(str(text))}", file=sys.stderr)
        sys.exit(2)
