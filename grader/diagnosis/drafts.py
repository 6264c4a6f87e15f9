"""The learner's code behind one task, and changed versions of it."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, cached_property, partial
from itertools import groupby
from typing import NamedTuple

from grader.diagnosis.borrowing.donors import Lenders, lines_in, work_in
from grader.diagnosis.borrowing.grafts import Grafter
from grader.diagnosis.borrowing.likeness import anonymous, tokens_in
from grader.protocol.patches import Patch
from grader.results import Place
from grader.source.compiled import Statement
from grader.source.names import called_name
from grader.source.outline import lesson_outline
from grader.source.program import Program
from grader.source.reading import Cell
from grader.source.sites import Code, Replacement, code_of

MAX_LINES = 3
MIN_KEPT = 3  # tokens of the learner's own, for a repair to earn credit
MAX_STATEMENT_LINES = 120
MAX_BORROWED_SHARE = 2 / 3  # of one right answer
WORD = re.compile(r"\s*(?:#.*|\w+|\S)")
Sources = Mapping[Statement, str]


class Answer:
    """A task's definition and its helpers. `settled` holds the repairs of other tasks that it calls."""

    def __init__(
        self,
        program: Program,
        own: list[Statement],
        lenders: Lenders,
        settled: Sources,
        context: Collection[Statement] = (),
    ) -> None:
        """`context` are other statements that its values come from."""
        self.program, self.settled, (self.donors, self.wholes) = program, settled, lenders
        self.source = "\n".join(statement.source for statement in own)
        codes = ((s, code_of(s.source)) for s in own if _is_editable(s) and not program.is_given(s))
        self.codes = {statement: code for statement, code in codes if code}
        self.editable = list(self.codes)
        mentioned = {name for statement in (*own, *context) for name in statement.mentions}
        available = {*program.exercise.answer_names, *mentioned}
        self.grafter = cache(partial(Grafter, donors=self.donors, available=available))
        imports = {"np": "import numpy as np"} | {
            n: line for donor in self.donors for n, line in donor.imports.items()
        }
        self.imports = {name: line for name, line in imports.items() if name not in mentioned}
        self._needs_import = re.compile(rf"(?<![.\w])({'|'.join(self.imports) or '(?!)'})[.(]")
        involved = {*own, *settled, *context}
        self._order = [
            statement
            for statement in program.statements
            if statement in involved and (statement.is_function or not statement.imports)
        ]
        self._run_again: dict[frozenset[Statement], list[Statement]] = {}

    @cached_property
    def uses_data(self) -> bool:
        """False if it has nothing but constants, and functions of a library."""
        imported = {
            name for s in self.program.statements if s.imports and not s.is_function for name in s.binds
        }
        read = {name.id for code in self.codes.values() for name in code.reads}
        for code in self.codes.values():
            if code.function and not code.each(ast.Return):  # all of its work may be inside a `print`
                read |= {node.id for node in ast.walk(code.function) if isinstance(node, ast.Name)}
        own = {name for code in self.codes.values() for name in code.variables}
        return bool(read & own or read - imported - vars(builtins).keys())

    @cached_property
    def looked_for(self) -> set[object]:
        """The constants that it tests for equality, and that no right answer has."""
        tests = (node for code in self.codes.values() for node in code.each(ast.Compare))
        parts = {
            part for test in tests if isinstance(test.ops[0], ast.Eq | ast.In) for part in ast.walk(test)
        }
        # `if step % 10 == 0` does something now and then. It does not look for 10.
        parts -= {p.right for p in parts if isinstance(p, ast.BinOp) and isinstance(p.op, ast.Mod)}
        usual = {
            0,
            1,
            2,
            "",
            *(node.value for donor in self.donors for node in donor.code.each(ast.Constant)),
        }
        found = {part.value for part in parts if isinstance(part, ast.Constant)} - usual
        return {*found, *(-value for value in found if isinstance(value, int | float))}

    @cached_property
    def scaffold(self) -> Counter[str]:
        """The tokens that the starter had there already."""
        names = {name for statement in self.editable for name in statement.binds}
        given = (
            s for s in lesson_outline(self.program.exercise).statements if s.binds & names and s.is_function
        )
        return tokens_in("\n".join(work_in(code) for s in given if (code := code_of(s.source))))

    @cached_property
    def results_used(self) -> set[str]:
        """The functions that it calls for their value."""
        calls = ((code, call) for code in self.codes.values() for call in code.each(ast.Call))
        return {called_name(call) for code, call in calls if not isinstance(code.parents[call], ast.Expr)}

    def with_imports(self, source: str) -> str:
        needed = dict.fromkeys(self._needs_import.findall(source))
        return "".join(f"{self.imports[name]}\n" for name in needed) + source

    def patch(self, sources: Sources) -> Patch:
        sources = {**self.settled, **sources}
        if (changed := frozenset(sources)) not in self._run_again:
            self._run_again[changed] = self._affected_by(changed)
        statements = self._run_again[changed]
        return Patch(
            tuple((self.with_imports(sources.get(s, s.source)), s.code.co_filename) for s in statements),
            tuple(sorted({name for statement in statements for name in statement.binds})),
        )

    def _affected_by(self, changed: frozenset[Statement]) -> list[Statement]:
        """An alias, a decorated function or a variable has to be made again from what has changed.

        So has a variable that is built up in several statements, since only its last value is at hand.
        """
        writes = {s: s.binds if _is_plain(s) else s.binds | s.names.changes for s in self._order}
        writers = Counter(name for s, names in writes.items() for name in names if not _is_plain(s))
        found = set(changed)
        while True:
            stale = {name for s in found if not _is_plain(s) for name in s.mentions if writers[name] > 1}
            stale |= {name for s in found for name in writes[s]}
            more = {s for s in self._order if not _is_plain(s) and s.mentions & stale} - found
            if not more:
                return [statement for statement in self._order if statement in found]
            found |= more


def _is_plain(statement: Statement) -> bool:
    """It looks its names up only when it is called."""
    return isinstance(statement.node, ast.FunctionDef) and not statement.node.decorator_list


def _is_editable(statement: Statement) -> bool:
    is_work = not (isinstance(statement.node, ast.Import | ast.ImportFrom) or statement.magic)
    return is_work and statement.last_line - statement.line < MAX_STATEMENT_LINES


class Hunk(NamedTuple):
    """A run of words that differs between the learner's statement and a draft's."""

    statement: Statement
    line: int
    start: int  # in the draft's text
    end: int
    original: str


@dataclass(frozen=True, eq=False)
class Draft:
    """The answer after some edits."""

    answer: Answer
    sources: Sources  # of the statements that have changed
    last_edit: "tuple[Draft, Statement, Replacement] | None" = None

    def code(self, statement: Statement) -> Code | None:
        return code_of(self.sources.get(statement, statement.source))

    def edited(self, statement: Statement, code: Code, change: Replacement) -> "Draft":
        return Draft(self.answer, {**self.sources, statement: code.edited(change)}, (self, statement, change))

    @cached_property
    def patch(self) -> Patch:
        return self.answer.patch(self.sources)

    @cached_property
    def changes(self) -> list[tuple[list[str], list[str]]]:
        """Each run of lines that differs, before and after."""
        return [
            (old[a:b], new[c:d])
            for old, new in ((_lines(s.source), _lines(source)) for s, source in self.sources.items())
            for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            if kind != "equal"
        ]

    @property
    def size(self) -> int:
        """In lines."""
        return sum(max(map(len, change)) for change in self.changes)

    @cached_property
    def _added(self) -> Counter[str]:
        old, new = (
            tokens_in("\n".join(line for change in self.changes for line in change[side])) for side in (0, 1)
        )
        return new - old

    @cached_property
    def _codes(self) -> list[Code]:
        return list(filter(None, map(self.code, self.answer.editable)))

    @cached_property
    def _kept(self) -> Counter[str]:
        return tokens_in("\n".join(map(work_in, self._codes))) - self._added - self.answer.scaffold

    @cached_property
    def _variables(self) -> set[str]:
        return {name for code in self._codes for name in code.variables}

    @cached_property
    def is_small(self) -> bool:
        """It has few changed lines, and has not just put a right answer in the place of the learner's.

        That would find fault with any line at all, except in an answer that has only one.
        """
        if self.size > MAX_LINES or len(self._codes) < len(self.answer.editable) or not self._kept:
            return False
        if sum(len(list(lines_in(code))) for code in self._codes) == 1:
            return True
        added = anonymous(self._added, self._variables)
        return not any(_is_most_of(added, whole) for whole in self.answer.wholes)

    def is_mostly_own(self, kept_per_added: float) -> bool:
        """Code that does nothing can pad an answer, so the solution's length is a measure too.

        Naming the parameters is no work, and one of them may be forgotten, but not two.
        """
        added, codes = self._added.total(), self.answer.codes.values()
        ignored = {name for code in codes for name in code.parameters if name in code.unused}
        removed = tokens_in("\n".join(line for old, _ in self.changes for line in old))
        stand_ins = {token for token in removed - self._kept if token[0].isalnum()} - self._variables
        return (
            self._kept.total() >= max(MIN_KEPT, kept_per_added * added)
            and all(2 * added <= each.total() for each in self.answer.wholes[:1])
            and bool(self._kept.keys() - self._variables)
            and len(ignored & self._added.keys()) - len(stand_ins) < 2
        )

    @cached_property
    def hunks(self) -> list[Hunk]:
        found = []
        for statement, source in self.sources.items():
            old, new = WORD.findall(statement.source), WORD.findall(source)
            one, other = ([word if "\n" in word else word.strip() for word in words] for words in (old, new))
            for kind, a, b, c, d in SequenceMatcher(None, one, other, autojunk=False).get_opcodes():
                if kind != "equal":
                    line, start = "".join(old[: a + 1]).count("\n") + 1, len("".join(new[:c]))
                    found.append(Hunk(statement, line, start, len("".join(new[:d])), "".join(old[a:b])))
        return found

    @property
    def hunks_by_line(self) -> list[list[Hunk]]:
        return [list(run) for _, run in groupby(self.hunks, key=lambda hunk: hunk[:2])]

    def without(self, hunks: Collection[Hunk]) -> "Draft":
        """With the learner's own words put back there."""
        sources = dict(self.sources)
        for statement, _, start, end, original in sorted(hunks, key=lambda hunk: -hunk.start):
            sources[statement] = sources[statement][:start] + original + sources[statement][end:]
        return Draft(self.answer, {s: source for s, source in sources.items() if source != s.source})

    def edits(self) -> Iterator["tuple[Draft, Statement, Replacement]"]:
        if self.last_edit:
            yield from self.last_edit[0].edits()
            yield self.last_edit

    def places(self) -> list[Place]:
        """The lines that its edits found fault with, as the learner numbers them."""
        found = {
            (hunk.statement.cell, hunk.statement.line + hunk.line - 1)
            for hunk in self.hunks
            if not self.last_edit
        }
        for earlier, statement, change in self.edits():
            code = earlier.code(statement)
            assert code
            hunks = SequenceMatcher(
                None, statement.source.split("\n"), code.lines, autojunk=False
            ).get_opcodes()
            for line in code.lines_of(change):
                _, a, b, c, _ = next(hunk for hunk in hunks if hunk[3] < line <= hunk[4])
                found.add((statement.cell, statement.line + max(0, min(a + line - 1 - c, b - 1))))
        return [self.answer.program.place(*at) for at in sorted(found, key=lambda at: (at[0] or 0, at[1]))]

    def applied_to(self, cell: Cell) -> str:
        lines = cell.source.split("\n")
        for statement, source in sorted(self.changed.items(), key=lambda pair: -pair[0].line):
            if statement.cell == cell.number:
                lines[statement.line - 1 : statement.last_line] = [self.answer.with_imports(source)]
        return "\n".join(lines)

    @property
    def changed(self) -> Sources:
        """With the repairs of other tasks that it builds on."""
        return {**self.answer.settled, **self.sources}

    def definitions(self) -> tuple[tuple[str, str], ...]:
        """Each one that has changed, by name."""
        changed = self.changed.items()
        return tuple((min(s.binds, default=""), self.answer.with_imports(source)) for s, source in changed)

    def summary(self) -> str:
        shown = (
            ["; ".join(line.strip() for line in side) or "(nothing)" for side in change]
            for change in self.changes
        )
        return ", and ".join(f"{old}  →  {new}" for old, new in shown)


def _is_most_of(part: Counter[str], whole: Counter[str]) -> bool:
    """Of its tokens, and of those alone that are not variables."""
    operations = Counter({token: count for token, count in whole.items() if token})
    return all((part & each).total() > MAX_BORROWED_SHARE * each.total() for each in (whole, operations))


def _lines(source: str) -> list[str]:
    return [
        line.rstrip() for line in source.split("\n") if line.strip() and not line.lstrip().startswith("#")
    ]
