"""Fits a donor's pieces into a learner's code. Each graft has a cost: the lower, the likelier a repair."""

import ast
import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations, product
from typing import NamedTuple

from grader.diagnosis.borrowing.donors import HOLE, Donor, Line, Part, Piece, lines_in, spelled
from grader.diagnosis.borrowing.likeness import Bag, bag_of, matches, target_of, terms_of, unlikeness
from grader.source.names import called_name
from grader.source.sites import EXITS, LOOPS, Code, Gap, Replacement

Graft = tuple[float, Callable[[], Replacement | None]]  # most are never tried, so never made
Difference = tuple[float, Replacement]
MAX_SPELLINGS = 6
MAX_DIFFERENCES = 7
NEW_VARIABLE = 0.25  # the fit of a variable that the learner does not have


class Spelling(NamedTuple):
    """A piece in the learner's own variables."""

    piece: Piece
    text: str
    bag: Bag
    reads: frozenset[str]
    doubt: float  # how much worse its variables fit than the best would
    operand: Bag


class Loan:
    """One donor, as one of the learner's definitions can use it."""

    def __init__(self, donor: Donor, code: Code, available: Container[str]) -> None:
        self.donor, self.code = donor, code
        self.fits = matches(donor.code, code)
        self.lacking = [n for n in donor.code.outside_names if n not in available and n not in donor.imports]

    @cached_property
    def names(self) -> dict[str, str]:
        """The best match for each variable, with none of the learner's used twice."""
        pairs = [(fit, theirs, mine) for theirs, fits in self.fits.items() for mine, fit in fits.items()]
        names: dict[str, str] = {}
        for fit, theirs, mine in sorted(pairs, key=lambda pair: -pair[0]):
            if fit > NEW_VARIABLE and theirs not in names and mine not in names.values():
                names[theirs] = mine
        return {name: self._fresh(name) for name in self.fits} | names

    def _fresh(self, name: str) -> str:
        return f"{name}_" if name in self.code.variables else name

    def spell(self, piece: Piece, names: dict[str, str], doubt: float = 0) -> Spelling:
        text = spelled(piece.template, names)
        reads = frozenset(names[name] for name in piece.variables if name not in piece.sets)
        operand = bag_of(spelled(piece.operand, self.names | names)) if piece.operand else frozenset()
        return Spelling(piece, text, bag_of(text), reads, doubt + 0.05 * (not piece.is_verbatim), operand)

    def outline(self) -> list[Spelling]:
        """The donor's lines. If the learner names the result before returning it, so do they."""
        lacking = frozenset(name for name, mine in self.names.items() if mine not in self.code.variables)
        pieces = list(self.donor.outline(lacking))
        match self.code.function and self.code.function.body[-2:], pieces[-1:]:
            case [ast.Assign([ast.Name(name)]) as setting, ast.Return(ast.Name(result))], [last] if (
                name == result
                and len(self.code.variables.get(name, ())) == 1
                and last.template.startswith("return ")
                and spelled(last.template, self.names) != f"return {name}"
            ):
                pieces[-1:] = [
                    replace(last, node=setting, template=last.template.replace("return", f"{name} =", 1)),
                    replace(last, template=f"return {name}"),
                ]
        return [self.spell(piece, self.names) for piece in pieces]

    def spellings(self, *parts: Part) -> Iterator[Spelling]:
        for piece in self.donor.pieces:
            if piece.part in parts and not any(re.search(rf"\b{n}\b", piece.template) for n in self.lacking):
                for doubt, names in self._namings(piece):
                    yield self.spell(piece, dict(zip(piece.variables, names, strict=True)), doubt)

    def _namings(self, piece: Piece) -> list[tuple[float, tuple[str, ...]]]:
        namings: list[tuple[float, tuple[str, ...]]] = [(0, ())]
        for name in piece.variables:
            fits = dict(list(self.fits[name].items())[:3])
            best = max([NEW_VARIABLE, *fits.values()])
            doubts = {
                mine: 0.3 * (best - fit) + 0.03 * (mine != self.names[name]) for mine, fit in fits.items()
            }
            if name in piece.sets and piece.part is not Part.STATEMENT:
                doubts.setdefault(self._fresh(name), 0.1)
            options = product(namings, doubts.items())
            grown = (
                (so_far + doubt, (*names, mine))
                for (so_far, names), (mine, doubt) in options
                if mine not in names
            )
            namings = sorted(grown)[:MAX_SPELLINGS]
        return namings


class Grafter:
    def __init__(self, code: Code, donors: list[Donor], available: Container[str]) -> None:
        self.code, self.donors, self.available = code, donors, available
        self.lines = {line: bag_of(code.source[line.start : line.end]) for line in lines_in(code)}

    @cached_property
    def loans(self) -> list[Loan]:
        return [Loan(donor, self.code, self.available) for donor in self.donors]

    @cached_property
    def alignments(self) -> list[tuple[list[Difference], float]]:
        """How the code differs from each donor, and by how much. The likest comes first."""
        return sorted(map(self._differences, self.loans), key=lambda alignment: alignment[1])

    def _spellings(self, *parts: Part) -> list[Spelling]:
        """What several donors agree on is the likelier."""
        found: dict[tuple[Part, str], Spelling] = {}
        for spelling in (spelling for loan in self.loans for spelling in loan.spellings(*parts)):
            key = spelling.piece.part, spelling.text
            if other := found.get(key):
                spelling = other._replace(doubt=max(min(spelling.doubt, other.doubt) - 0.02, -0.08))
            found[key] = spelling
        return list(found.values())

    def _scope(self, at: int) -> set[str]:
        return {*self.code.in_scope(at), *self.code.outside_names}

    def _text(self, line: Line) -> str:
        return self.code.source[line.start : line.end]

    def _replacing(self, line: Line, new: Spelling) -> Replacement | None:
        """A loop keeps its counter where the donor has no use for one."""
        text = new.text
        if isinstance(line.node, ast.For):
            text = text.replace("for _ in", f"for {self.code.text(line.node.target)} in", 1)
        is_same = text.replace(" ", "") == self._text(line).replace(" ", "")
        return None if is_same else Replacement(line.start, line.end, text, "borrowed")

    def _unlikeness(self, line: Line, new: Spelling) -> float:
        """Lines that set the same variable, or both return, do the same job."""
        target = target_of(self._text(line))
        job = 0.3 if target != target_of(new.text) else -0.1 * bool(target)
        job += 0.3 * (isinstance(new.piece.node, ast.Return) != isinstance(line.node, ast.Return))
        return max(0, unlikeness(self.lines[line], new.bag) + job)

    def _orphans(self, old: Bag, new: Bag) -> bool:
        """A line that no longer reads a variable may pass by bypassing the real fault."""
        return not self._read_once & old <= new

    @cached_property
    def _read_once(self) -> Bag:
        reads = [name.id for name in self.code.reads if name.id not in self.code.parameters]
        return frozenset((name, 0) for name in self.code.variables if reads.count(name) == 1)

    def statements(self) -> Iterator[Graft]:
        """Lines that take the place of a line, or are added."""
        code, spellings = self.code, self._spellings(Part.STATEMENT, Part.TEST, Part.HEADER, Part.BLOCK)
        # A line that some right answer has too is seldom the wrong one.
        written = {spelling.bag for spelling in spellings if spelling.doubt < 0.1} & {*self.lines.values()}
        for line, bag in self.lines.items():
            scope, depth = self._scope(line.start), code.depth(line.node)
            for new in (s for s in spellings if s.piece.part is line.part and s.reads <= scope):
                cost = self._unlikeness(line, new) + new.doubt + 0.1 * (new.piece.depth != depth)
                cost += 0.2 * (bag in written) + 0.2 * self._orphans(bag, new.bag)
                yield 0.8 * cost, partial(self._replacing, line, new)
        additions = [
            (new, 0.25 * (1 - min((unlikeness(bag, new.bag) for bag in self.lines.values()), default=1)))
            for new in spellings
            if new.piece.part in (Part.STATEMENT, Part.BLOCK)
        ]
        for gap in code.gaps:
            scope = self._scope(code.end(gap.neighbour) if gap.is_last else code.start(gap.neighbour))
            depth = self._depth(gap)
            progress = (gap.neighbour.lineno + gap.is_last) / len(code.lines)
            for new, sameness in additions:
                leaves = isinstance(new.piece.node, EXITS)
                if new.reads <= scope and (gap.is_last or not leaves):
                    cost = (
                        0.35 + 0.3 * abs(new.piece.depth - depth) + 0.4 * abs(new.piece.progress - progress)
                    )
                    if leaves and isinstance(gap.owner, ast.FunctionDef):
                        cost, sameness = 0.05 + 0.1 * new.piece.depth, 0
                    yield cost + sameness + new.doubt, partial(code.insert, gap, new.text, "borrowed")

    def expressions(self) -> Iterator[Graft]:
        """Values that take the place of a value, or are wrapped around one."""
        code, spellings = self.code, self._spellings(Part.VALUE, Part.WRAPPER)
        for node in code.each(ast.expr):
            parent = code.parents[node]
            is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not code.is_called(node)
            if not is_read or isinstance(node, ast.Slice | ast.Starred) or isinstance(parent, ast.arguments):
                continue
            scope, bag = self._scope(code.start(node)), bag_of(code.text(node))
            line, is_whole = bag_of(code.lines[node.lineno - 1]), isinstance(parent, ast.stmt)
            for new in spellings if bag else ():
                if not new.reads <= scope:
                    continue
                if new.piece.part is Part.VALUE:
                    cost = unlikeness(bag, new.bag)
                    if 0 < cost < 0.5 + 0.5 * is_whole:
                        cost += 0.1 * (not is_whole) + 0.2 * self._orphans(bag, new.bag)
                        yield 0.2 + 0.8 * cost + new.doubt, partial(code.regroup, node, new.text, "borrowed")
                elif not isinstance(node, ast.Constant):
                    cost = 0.25 + 0.35 * unlikeness(bag, new.operand) + 0.25 * (new.bag <= line) + new.doubt
                    cost += 0.02 * len(new.bag)
                    yield cost, partial(self._wrap, new.text, node)
                    # What one side of a comparison lacks, the other often lacks too.
                    if isinstance(parent, ast.Compare) and node is parent.left:
                        yield cost - 0.1, partial(self._wrap, new.text, node, parent.comparators[0])

    def _wrap(self, wrapper: str, *nodes: ast.expr) -> Replacement | None:
        written = self.code.text if f"({HOLE})" in wrapper else self.code.atom
        return self._together([self.code.regroup(n, wrapper.replace(HOLE, written(n)), "") for n in nodes])

    def _together(self, changes: Iterable[Replacement]) -> Replacement | None:
        return next(self.code.combined(changes, "borrowed"), None)

    def keywords(self) -> Iterator[Graft]:
        """Keyword arguments that are added to a call, or take the place of its last argument."""
        code = self.code
        for new in self._spellings(Part.KEYWORD):
            for call in (call for call in code.each(ast.Call) if new.reads <= self._scope(code.start(call))):
                cost = 0.1 + 0.5 * (called_name(call) != new.piece.operand) + new.doubt
                same = [k for k in call.keywords if new.text.startswith(f"{k.arg}=")]
                for old in same or call.args[-1:]:
                    yield (
                        cost + 0.05,
                        partial(Replacement, code.start(old), code.end(old), new.text, "borrowed"),
                    )
                if not same:
                    at, comma = code.end(call) - 1, ", " * bool(call.args or call.keywords)
                    yield cost, partial(Replacement, at, at, comma + new.text, "borrowed")

    def several(self) -> Iterator[Graft]:
        """Up to three of the ways in which the code differs from one donor. Alone, none may help at all."""
        for differences, distance in self.alignments:
            for count in (1, 2, 3):
                for chosen in combinations(differences[:MAX_DIFFERENCES], count):
                    cost = 0.1 * count + 0.6 * distance + 0.3 * sum(cost for cost, _ in chosen) / count
                    yield cost, partial(self._together, [change for _, change in chosen])

    def _differences(self, loan: Loan) -> tuple[list[Difference], float]:
        """Pairs each line with the donor's likest, and gives what would make the two the same."""
        code, outline = self.code, loan.outline()
        pairs = (
            (self._unlikeness(line, new) + 0.1 * abs(new.piece.depth - code.depth(line.node)), line, at)
            for line in self.lines
            for at, new in enumerate(outline)
            if new.piece.part is line.part
            and isinstance(new.piece.node, ast.Return) == isinstance(line.node, ast.Return)
        )
        partners: dict[int, Line] = {}
        found: list[Difference] = []
        for cost, line, at in sorted(pairs, key=lambda pair: pair[0]):
            if (
                at not in partners
                and line not in partners.values()
                and (cost < 0.8 or line.part is not Part.STATEMENT)
            ):
                partners[at] = line
                is_other = self.lines[line] != outline[at].bag
                is_other = is_other or terms_of(self._text(line)) != terms_of(outline[at].text)
                if is_other and (change := self._replacing(line, outline[at])):
                    found.append((cost, change))
        for at, new in enumerate(outline):
            if at not in partners and new.piece.part is Part.STATEMENT:
                above = max((line.node.lineno for before, line in partners.items() if before < at), default=0)
                found += [(0.6, change) for change in self._insertions(new, above)[:1]]
        spare = {
            line.node for line in self.lines if line not in partners.values() and line.part is Part.STATEMENT
        }
        for owner, block in code.blocks:
            found += [(0.7, code.remove(owner, block, [node])) for node in block if node in spare]
        distance = (sum(cost for cost, _ in found) + len(outline) - len(partners)) / (len(self.lines) or 1)
        return sorted(found, key=lambda graft: graft[0]), min(distance, 1)

    def _insertions(self, new: Spelling, below: int) -> list[Replacement]:
        """At its own depth of loops and below that line, the highest first."""
        code = self.code
        gaps = (gap for gap in code.gaps if self._depth(gap) == new.piece.depth)
        changes = ((gap, code.insert(gap, new.text, "borrowed")) for gap in gaps)
        lower = (change for gap, change in changes if code.lines_of(change)[0] + gap.is_last > below)
        return sorted(lower, key=lambda change: change.start)

    def _depth(self, gap: Gap) -> int:
        return self.code.depth(gap.owner) + isinstance(gap.owner, LOOPS)
