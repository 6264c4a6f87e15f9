"""A kernel knows the order in which cells ran, not where they stand. So a cell is named by what is in it."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.figures import Figure
from grader.results import Place, Result
from grader.source.reading import Cell

DEFINITION = re.compile(r"(?:async def|def|class)\s+(\w+)|(\w+)\s*=(?!=)")
LONGEST_LANDMARK = 40


def without_cell_numbers(
    result: Result, cells: Sequence[Cell], lines_dropped: Callable[[int | None], int]
) -> Result:
    sources = {cell.number: cell.source for cell in cells}

    def renamed(value: Any, home: int | None) -> Any:
        """Lines in the cell of the task itself, `home`, need no name."""
        if isinstance(value, Place) and value.cell:
            function = "" if value.cell == home else _landmark(sources.get(value.cell, ""), value.line)
            return replace(value, cell=None, line=value.line + lines_dropped(value.cell), function=function)
        if isinstance(value, msgspec.Struct) and not isinstance(value, Figure):
            return type(value)(*renamed(msgspec.structs.astuple(value), home))
        if isinstance(value, tuple):
            return tuple(renamed(item, home) for item in value)
        return value

    # Nor does a kernel have the text cells, where written answers are.
    tasks = (replace(task, written=None) for task in result.tasks)
    return replace(
        result,
        tasks=tuple(renamed(task, task.listing.start.cell if task.listing else None) for task in tasks),
        notes=renamed(result.notes, None),
    )


def _landmark(source: str, line: int) -> str:
    """The definition that the line is in or follows, or else how the cell begins."""
    names = [found[1] or found[2] for text in source.split("\n")[:line] if (found := DEFINITION.match(text))]
    return names[-1] if names else source.strip().partition("\n")[0][:LONGEST_LANDMARK]
