"""Commands for people who learn."""

import typer

app = typer.Typer()
