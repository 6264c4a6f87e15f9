"""Finds the handout's cells in a submission.

Metadata gets lost or copied, cells get added, moved and deleted, and an exported script has no cells at all.
So a cell is known by all that only it has: its ids, and its lines.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from grader.course.notebooks.assignment import SourceCell, SourceNotebook
from grader.course.notebooks.exercise import cell_id
from grader.source.reading import Cell, Submission

ENOUGH = 0.5  # of a cell's lines. An id counts for as much.
MAX_COPIES = 20
_LAYOUT = re.compile(r"""^[\s#]+|[\s"']+""")


@dataclass
class Sighting:
    """Lines of the submission that look like one of the handout's cells."""

    index: int  # in `SourceNotebook.cells`
    cell: int | None
    first: int
    last: int
    signs: dict[str, float] = field(default_factory=dict)

    @property
    def weight(self) -> float:
        return sum(self.signs.values())

    @property
    def has_id(self) -> bool:
        return any(" " in sign for sign in self.signs)  # no line has a space left in it

    @property
    def start(self) -> tuple[int, int]:
        return self.cell or 0, self.first


@dataclass(frozen=True)
class Alignment:
    found: dict[int, Sighting]  # the likeliest of each cell, in the handout's order
    sightings: dict[int, list[Sighting]]  # with copies, and cells that were moved

    def before(self, index: int) -> Sighting | None:
        return next((self.found[at] for at in reversed(self.found) if at < index), None)

    def after(self, index: int) -> Sighting | None:
        return next((self.found[at] for at in self.found if at > index), None)


class Landmarks:
    """The signs that belong to one cell of the handout alone, with their weights."""

    def __init__(self, assignment: SourceNotebook) -> None:
        self.cells = assignment.cells
        owners = defaultdict(list)
        for index, cell in enumerate(self.cells):
            for sign in _ids(cell_id(cell, index), cell.grade_id) | essentials(cell.given or ""):
                owners[sign].append(index)
        self.signs = {sign: (own[0], ENOUGH) for sign, own in owners.items() if len(own) == 1}
        for index, cell in reversed(list(enumerate(self.cells))):
            lines = self.signs.keys() & essentials(cell.given or "")
            self.signs |= dict.fromkeys(lines, (index, 1 / max(1, len(lines))))
            self.signs |= dict.fromkeys(essentials(cell.check_line), (index, 1))

    def align(self, submission: Submission) -> Alignment:
        sightings = defaultdict(list)
        for cell in all_cells(submission):
            for sighting in self._sightings(cell):
                if sighting.weight >= ENOUGH - 1e-9:
                    sightings[sighting.index].append(sighting)
        kept = {index: copies[-MAX_COPIES:] for index, copies in sightings.items()}
        chain = _best_chain([sighting for copies in kept.values() for sighting in copies])
        return Alignment({sighting.index: sighting for sighting in chain}, kept)

    def _sightings(self, cell: Cell) -> Iterator[Sighting]:
        lines = cell.source.split("\n")
        signs = [(number, _essential(line)) for number, line in enumerate(lines, start=1)]
        latest: dict[int, Sighting] = {}
        for line, sign in (*signs, *((0, sign) for sign in _ids(cell.id, cell.grade_id))):
            if sign not in self.signs:
                continue
            index, weight = self.signs[sign]
            if (
                index in latest
                and cell.number is None
                and _is_apart(latest[index], line, sign, self.cells[index])
            ):
                yield latest.pop(index)
            sighting = latest.setdefault(index, Sighting(index, cell.number, line or 1, line or len(lines)))
            sighting.signs[sign] = weight
            sighting.last = max(sighting.last, line)
        yield from latest.values()


def all_cells(submission: Submission) -> list[Cell]:
    return sorted((*submission.cells, *submission.text_cells), key=lambda cell: cell.number or 0)


def essentials(text: str) -> set[str]:
    return set(map(_essential, text.split("\n"))) - {""}


@lru_cache(maxsize=8_192)  # a class shares most of its lines
def _essential(line: str) -> str:
    """What is left of a line after it has been reformatted, or exported as a comment."""
    bare = _LAYOUT.sub("", line)
    return bare if any(map(str.isalnum, bare)) else ""


def _ids(jupyter: str, nbgrader: str) -> set[str]:
    return {f"{tool} {name}" for tool, name in (("jupyter", jupyter), ("nbgrader", nbgrader)) if name}


def _is_apart(sighting: Sighting, line: int, sign: str, cell: SourceCell) -> bool:
    """Whether a line of a script begins another copy."""
    return (
        sign in sighting.signs or not cell.is_answer and line - sighting.last > (cell.given or "").count("\n")
    )


def _best_chain(sightings: list[Sighting]) -> list[Sighting]:
    """The weightiest selection that is in the same order in the handout and in the submission."""
    weights, chains = {-1: 0.0}, {-1: list[Sighting]()}  # the best that ends with each cell
    for sighting in sorted(sightings, key=lambda each: (each.start, each.index)):
        last = max(filter(sighting.index.__gt__, weights), key=weights.__getitem__)
        if (weight := weights[last] + sighting.weight) >= weights.get(sighting.index, 0):
            weights[sighting.index], chains[sighting.index] = weight, [*chains[last], sighting]
    return chains[max(weights, key=weights.__getitem__)]
