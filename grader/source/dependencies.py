"""Which top-level statements bind, read and change each name, wherever in the file they are.

This is quick, and errs towards more. `slicing` follows the order of the statements, and what their calls do.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from grader.source.compiled import Statement

ANY_NAME = "*"


class Dependencies:
    def __init__(
        self, statements: Sequence[Statement], tasks: Collection[str], given: Collection[str]
    ) -> None:
        """`given` holds the source of the lesson's own statements."""
        self.statements, self.tasks = statements, frozenset(tasks)
        self.binders: defaultdict[str, list[int]] = defaultdict(list)
        self._readers: defaultdict[str, list[int]] = defaultdict(list)
        self._changers: defaultdict[str, list[int]] = defaultdict(list)
        self._dynamic = [position for position, statement in enumerate(statements) if statement.is_dynamic]
        own_functions = {
            name for s in statements if s.is_function and s.source not in given for name in s.binds
        }
        self.functions = {name for s in statements if s.is_function for name in s.binds} | self.tasks
        # Whoever reads a list or a model may change it.
        mutable = {name for s in statements if _may_bind_mutable(s) for name in s.binds} - self.tasks
        self.modules = {name for s in statements if s.imports for name in s.binds & s.names.declares}
        self._changers[ANY_NAME] = self._dynamic
        for position, statement in enumerate(statements):
            names = statement.names
            # The lesson's `slope = ...` is not what a learner who wrote a helper called `slope` means.
            for name in names.binds - own_functions if statement.source in given else names.binds:
                self.binders[name].append(position)
            for name in names.reads:
                self._readers[name].append(position)
            for name in names.changes | (names.reads & mutable):
                self._changers[name].append(position)

    def finished_at(self, names: Iterable[str]) -> int:
        """The last statement that may bind one of these."""
        dynamic = (position for position in self._dynamic if not self.statements[position].is_function)
        return max([-1, *dynamic, *(position for name in names for position in self.binders[name])])

    def needed(self, wanted: Iterable[str], end: int | None = None) -> set[int]:
        """What `wanted` depend on. Of the statements after `end`, only those that supply a name."""
        end = len(self.statements) if end is None else end
        kept, changing, seen = set[int](), set[int](), set[str]()
        names = [*wanted, ANY_NAME]
        while names:
            if (name := names.pop()) in seen:
                continue
            seen.add(name)
            found = [position for position in self.binders[name] if position <= end] or self.binders[name][:1]
            suspects = [position for position in self._changers[name] if position <= end]
            while suspects:
                if (position := suspects.pop()) in changing:
                    continue
                changing.add(position)
                statement = self.statements[position]
                if not statement.is_function:
                    found.append(position)
                else:  # It changes nothing until it is called. Trying an answer out sets nothing up.
                    callers = (at for own in statement.binds - self.tasks for at in self._readers[own])
                    suspects += [at for at in callers if at <= end]
            for position in set(found) - kept:
                kept.add(position)
                names += self.statements[position].names.reads
        return kept

    def reach(self, names: Iterable[str]) -> set[str]:
        """`names`, and all that the functions among them read, directly or through others."""
        reached = set(names)
        pending = list(reached)
        while pending:
            for statement in map(self.statements.__getitem__, self.binders[pending.pop()]):
                if statement.is_function or statement.binds & (statement.names.declares | self.tasks):
                    pending += statement.names.reads - reached
                    reached |= statement.names.reads
        return reached

    def variables_changed_by(self, statement: Statement) -> frozenset[str]:
        """By itself, or by the functions that it calls, other than the tasks."""
        called = (
            at
            for name in self.reach(statement.names.reads - self.tasks) - self.tasks
            for at in self.binders[name]
        )
        functions = (self.statements[at] for at in called if self.statements[at].is_function)
        changed = statement.names.changes.union(*(function.names.changes for function in functions))
        return frozenset(name for name in changed - self.modules if self.binders[name])


def _may_bind_mutable(statement: Statement) -> bool:
    if statement.only_declares or statement.is_function:
        return False
    value = statement.node.value if isinstance(statement.node, ast.Assign | ast.AnnAssign) else None
    return not isinstance(value.operand if isinstance(value, ast.UnaryOp) else value, ast.Constant)
