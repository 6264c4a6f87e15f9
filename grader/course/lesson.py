"""Makes a lesson's notebook from its script."""

from typing import TYPE_CHECKING

from grader.course.model import Exercise

if TYPE_CHECKING:
    from nbformat import NotebookNode

METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def lesson_text(exercise: Exercise) -> str:
    return exercise.lesson.read_text(encoding="utf-8-sig")


def lesson_notebook(exercise: Exercise) -> "NotebookNode":
    """A notebook in format 4.5 without outputs, the same on every call."""
    import jupytext
    import nbformat

    cells = jupytext.reads(lesson_text(exercise), fmt="py:percent").cells
    for number, cell in enumerate(cells, start=1):
        cell.id = f"cell-{number}"
        cell.metadata.pop("lines_to_next_cell", None)
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": METADATA, "cells": cells}
    node: NotebookNode = nbformat.from_dict(notebook)  # type: ignore[no-untyped-call]
    return node
