"""Whose each name is when a test runs: the instructor's, an earlier test's, or the learner's.

It is read from the source notebook alone, so nothing that a learner writes can change it.
"""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from grader.course.notebooks.assignment import SourceNotebook
from grader.source.compiled import Statement, compile_cell
from grader.source.names import names_within


class Supply(NamedTuple):
    """An import, or a function that only tests use. The judge runs it for itself."""

    node: ast.stmt
    is_answer: bool = False  # the learner has to have written it too


@dataclass
class Surroundings:
    supplied: dict[str, list[Supply]] = field(default_factory=dict)
    starred: list[ast.stmt] = field(default_factory=list)
    learners: set[str] = field(default_factory=set)  # bound by the notebook before the test
    renewed: set[str] = field(default_factory=set)  # bound or changed since the test before it
    read_later: set[str] = field(default_factory=set)  # as the test leaves them
    read_by_functions: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)  # that the notebook has imported
    print_options: dict[str, Any] = field(default_factory=dict)  # NumPy's, as the notebook has set them

    def of_learner(self, names: Iterable[str]) -> set[str]:
        """Those that a test which reads `names` takes from the learner."""
        judges = {name for name, own in self.supplied.items() if not any(each.is_answer for each in own)}
        return self.reached_from(names) - (judges - {"plt", "pyplot", "pylab"})

    def reached_from(self, names: Iterable[str]) -> set[str]:
        """With the names in the supplied functions among them."""
        seen, pending = set[str](), list(names)
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                pending += [
                    each for supply in self.supplied.get(name, ()) for each in names_within(supply.node)
                ]
        return seen


def surroundings_of(assignment: SourceNotebook) -> dict[int, Surroundings]:
    """By the index of each test's cell."""
    cells = assignment.cells
    code = [
        ()
        if cell.is_test or cell.kind != "code"
        else compile_cell(at + 1, cell.solved or cell.given or "").statements
        for at, cell in enumerate(cells)
    ]
    everything = [statement for statements in code for statement in statements]
    given = {
        s for cell, statements in zip(cells, code, strict=True) if not cell.is_answer for s in statements
    }
    helpers = _only_for_tests(everything, given)
    by_functions = {name for s in everything if s.is_function and s not in helpers for name in s.names.reads}
    found, now = {}, Surroundings()
    for index, cell in enumerate(cells):
        for statement in code[index]:
            now.renewed |= statement.binds | statement.names.changes
            now.learners |= statement.binds | statement.names.changes - now.supplied.keys()
            now.modules = now.modules | set(_modules(statement))
            now.print_options = now.print_options | _print_options(statement)
            imports = list(imports_in(statement))
            for name in statement.binds - {name for name, _ in imports}:
                now.supplied.pop(name, None)
            if statement in helpers:
                now.supplied |= {name: [Supply(statement.node)] for name in statement.binds}
            for name, node in imports:
                if name == "*":
                    now.starred.append(node)
                else:
                    supply = Supply(node, node.lineno in cell.answer_lines)
                    now.supplied[name] = [*now.supplied.get(name, ()), supply]
        if cell.is_test:
            now.read_later, now.read_by_functions = _read_first(code[index:]), by_functions
            found[index] = now
            now = replace(
                now,
                supplied={**now.supplied},
                starred=[*now.starred],
                learners={*now.learners},
                renewed=set(),
            )
    return found


def imports_in(statement: Statement) -> Iterator[tuple[str, ast.stmt]]:
    """One for each name, so that a test pays only for what it uses."""
    for node in ast.walk(statement.node) if statement.imports and not statement.is_function else ():
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            module = getattr(node, "module", None)
            one = ast.ImportFrom(module, [alias], 0) if module else ast.Import([alias])
            yield alias.asname or alias.name.partition(".")[0], ast.copy_location(one, node)


def imported_by(node: ast.stmt) -> str:
    """The dotted name, for one of `imports_in`."""
    assert isinstance(node, ast.Import | ast.ImportFrom)
    return ".".join(filter(None, [getattr(node, "module", None), node.names[0].name]))


def _modules(statement: Statement) -> Iterator[str]:
    for _, node in imports_in(statement):
        yield getattr(node, "module", None) or imported_by(node)


def _print_options(statement: Statement) -> dict[str, Any]:
    match statement.node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("np" | "numpy"), "set_printoptions"), [], keywords)):
            with suppress(ValueError):
                return {str(each.arg): ast.literal_eval(each.value) for each in keywords}
    return {}


def _only_for_tests(statements: list[Statement], given: set[Statement]) -> set[Statement]:
    helpers = {s for s in given if isinstance(s.node, ast.FunctionDef) and not s.node.decorator_list}
    helpers -= {s for s in helpers if any(isinstance(node, ast.Global) for node in ast.walk(s.node))}
    while True:
        used = set[str]().union(*(s.names.reads for s in statements if s not in helpers))
        if not (others := {helper for helper in helpers if helper.binds & used}):
            return helpers
        helpers -= others


def _read_first(cells: list[tuple[Statement, ...]]) -> set[str]:
    read, bound = set[str](), set[str]()
    for statement in (statement for cell in cells for statement in cell if not statement.is_function):
        read |= statement.free_reads - bound
        bound |= statement.binds
    return read
