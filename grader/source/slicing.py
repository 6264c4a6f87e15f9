"""Which statements have to run, for tests that read names at places of their own."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import Enum, auto
from functools import cached_property

from grader.source.compiled import REFLECTION, Statement
from grader.source.dependencies import Dependencies
from grader.source.effects import DRAWS, FILES, OPENS, RANDOM, SETTINGS, Effects, has_word

# What they set holds for the whole process.
_SETTINGS = ("seed", "manual_seed", "chdir", "setrecursionlimit", "getcontext", "setcontext", "setlocale")
# With these, a statement can matter to a name that it has no link to.
_UNSEEN = re.compile(r"Thread|Timer|ThreadPool\w*|create_task|getcontext|cache_info|__annotations__")
Wanted = tuple[int, Collection[str]]  # names that are read after the statement at this position


class Extent(Enum):
    LEAN = auto()  # what the names plainly depend on
    WARY = auto()  # and every statement that is not known to leave them alone
    WHOLE = auto()


class Slicer:
    def __init__(self, dependencies: Dependencies) -> None:
        self.statements, self.effects = dependencies.statements, Effects(dependencies)
        self._setting_up = [at for at, statement in enumerate(self.statements) if _sets_up(statement)]
        self.failed: set[int] = set()  # such a statement leaves its names as they were
        self._slices: dict[object, set[int]] = {}

    def needed(self, wanted: Iterable[Wanted], extent: Extent) -> set[int]:
        # Test after test reads the same names at the same place.
        key = frozenset((position, frozenset(names)) for position, names in wanted), extent, len(self.failed)
        if key not in self._slices:
            self._slices[key] = self._slice(key[0], extent)
        return set(self._slices[key])

    def _slice(self, wanted: Iterable[Wanted], extent: Extent) -> set[int]:
        read_at = defaultdict[int, set[str]](set)
        for position, names in wanted:
            read_at[position].update(names)
        end = max(read_at, default=-1)
        if extent is Extent.WHOLE or (extent is Extent.WARY and self._acts_unseen):
            return set(range(end + 1))
        kept = {at for at in self._setting_up if at <= end}
        # A function reads its names whenever it is called, so each pass may make more of them matter.
        while (more := self._pass(read_at, end, kept, extent is Extent.WARY)) != kept:
            kept = more
        return kept

    def _pass(self, read_at: dict[int, set[str]], end: int, kept: set[int], warily: bool) -> set[int]:
        known = [self.statements[position] for position in kept]
        if any(statement.names.reads & REFLECTION or "dir()" in statement.source for statement in known):
            return set(range(end + 1))
        always = set[str]().union(*(self._reads(s) for s in known if _has_function(s)))
        # So does an instance, with the attributes of its class.
        always.update(*(s.binds for s in known if isinstance(s.node, ast.ClassDef)))
        # Until its cell ends, a figure is changed by statements that never name it.
        drawing = {s.cell for s in known if not s.only_declares and self.effects.uses(s, DRAWS)}
        # What a statement draws depends on the draws before it. At first, only its own cell's are made.
        drawn = [s for s in known if self._is_seeded and self.effects.uses(s, RANDOM)]
        random_cells = {s.cell for s in drawn if not (s.only_declares or _sets_up(s))}
        live, kept = {*always, SETTINGS}, set(kept)
        for position in range(end, -1, -1):
            live |= read_at.get(position, set())
            statement = self.statements[position]
            is_random = statement.cell in random_cells or (warily and bool(drawn))
            if (
                position in kept
                or (statement.cell in drawing and not statement.magic)
                or not live.isdisjoint(self.effects.touched_by(statement))
                or (warily and not live.isdisjoint(self.effects.within_reach.get(statement, ())))
                or (is_random and self.effects.uses(statement, RANDOM))
            ):
                kept.add(position)
                if position not in self.failed and _surely_binds(statement):
                    live -= statement.binds - always
                live |= self._reads(statement)
        return kept

    def _reads(self, statement: Statement) -> frozenset[str]:
        return statement.free_reads | ({FILES} if has_word(statement, OPENS) else set())

    @cached_property
    def _acts_unseen(self) -> bool:
        return any(has_word(statement, _UNSEEN) for statement in self.statements)

    @cached_property
    def _is_seeded(self) -> bool:
        return any("seed" in name for statement in self.statements for name in statement.mentions)


def _sets_up(statement: Statement) -> bool:
    """It may supply any name or module, or it changes a setting."""
    if statement.is_function:
        return False
    writes = statement.magic is not None and statement.magic.body is not None
    enables = any("experimental" in module for module in statement.names.modules)
    sets = not statement.binds and not statement.mentions.isdisjoint(_SETTINGS)
    return statement.is_dynamic or writes or enables or sets or {"sys", "path"} <= statement.mentions


def _has_function(statement: Statement) -> bool:
    return any(hasattr(constant, "co_code") for constant in statement.code.co_consts)


def _surely_binds(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Assign | ast.FunctionDef | ast.ClassDef)
