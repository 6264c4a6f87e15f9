"""Commands for people who grade a class."""

import typer

app = typer.Typer()
