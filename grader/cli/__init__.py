"""The `grader` command. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from importlib import import_module

import click

from grader.errors import GraderFault, UserError
from grader.text import printable

INTERRUPTED = 130
# In the order of `--help`. The learner's come first, so that they never wait for the others to load.
MODULES = ("learning", "demo", "teaching", "adjusting", "marking", "exporting", "authoring")


def _commands() -> Iterator[click.Command]:
    for module in MODULES:
        yield from import_module(f"grader.cli.{module}").app.commands.values()


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [command.name for command in _commands() if command.name]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for command in _commands():
            self.add_command(command)  # click suggests one of these for a misspelt name
            if command.name == cmd_name:
                return command
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


app = Commands(help="Grade Python notebooks, or learn gradient descent.")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    # Idle BLAS threads spin, and TensorFlow greets on standard error.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Most of a short run is imports, which leave no garbage to look for, then or at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="grader", max_content_width=110)
    except (UserError, GraderFault, OSError) as error:
        text = str(error)
        if isinstance(error, OSError) and error.filename:
            text = f"{error.filename}: {error.strerror}."
        print(f"grader: {printable(text)}", file=sys.stderr)
        sys.exit(2)
