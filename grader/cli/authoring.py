"""Commands for people who write a course and hand it out."""

import typer

app = typer.Typer()
