"""Compiles a test cell, and finds what it reads and binds."""

import ast
import copy
import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

from grader.course.notebooks.assignment import CellTest, Style
from grader.judge.cells.conditions import Condition, Keeper, compare_types_by_value
from grader.judge.cells.patching import redirect_replacements
from grader.source.compiled import Statement
from grader.source.magics import magic_in
from grader.source.statements import parse

FILENAME = "<test>"
WITHOUT_EFFECT = ("matplotlib", "config", "load_ext", "reload_ext", "autoreload", "precision")
_COMPLAINS = {"stderr", "logging", "TextTestRunner", "main", "print_exc"}
_IGNORED = re.compile(r"(?m)^.*# IGNORE[ \t]*$")


@dataclass(frozen=True)
class TestStep:
    statement: Statement
    code: CodeType  # keeps what it compares; for the cell's last expression, it has a value
    is_hidden: bool


class CompiledTest:
    def __init__(self, task: str, test: CellTest, hidden: bool = True) -> None:
        """Without `hidden`, only its visible part."""
        self.task, self.test = task, test
        self.is_whole = hidden or not test.has_hidden_part
        self.is_isolated = test.style in (Style.DOCTEST, Style.FUNCTION)  # what it binds does not last
        source = test.source if hidden else test.visible
        if test.style is Style.FUNCTION:
            source = _IGNORED.sub("", source) + _call_of(source)
        parsed = parse(source)
        self.lines = parsed.lines
        self.syntax_error = parsed.broken[0].message if parsed.broken else ""
        self.is_refused = False  # it is never run
        self.conditions: list[Condition] = []
        self.steps: list[TestStep] = []
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = [n for n in parsed.nodes if not ((m := magic_in(n)) and m.name in WITHOUT_EFFECT)]
                redirect_replacements(copies := copy.deepcopy(nodes))
                self.steps = [self._step(n, c, n is nodes[-1]) for n, c in zip(nodes, copies, strict=True)]
        except SyntaxError as error:
            self.syntax_error = error.msg

    def _step(self, node: ast.stmt, changed: ast.stmt, is_last: bool) -> TestStep:
        """`changed` is a copy of `node`, to be rewritten."""
        own = slice(node.lineno - 1, node.end_lineno)
        text, code = "\n".join(self.lines[own]), compile(ast.Module([node], []), FILENAME, "exec")
        keeper = Keeper(self.conditions)
        compare_types_by_value(changed)
        if is_last and isinstance(changed, ast.Expr) and not text.rstrip().endswith(";"):
            kept = compile(ast.Expression(keeper.condition(changed.value)), FILENAME, "eval")
        else:
            kept = compile(ast.Module([keeper.visit(changed)], []), FILENAME, "exec")
        written, visible = self.test.source.split("\n")[own], self.test.visible.split("\n")[own]
        is_hidden = "".join(written).split() != "".join(visible).split() or not self.test.visible.strip()
        return TestStep(Statement(None, node.lineno, text, node, code), kept, is_hidden and self.is_whole)

    @cached_property
    def statements(self) -> list[Statement]:
        return [step.statement for step in self.steps]

    @cached_property
    def binds(self) -> frozenset[str]:
        return frozenset[str]().union(*(statement.binds for statement in self.statements))

    @cached_property
    def reads(self) -> frozenset[str]:
        """The names that it may take from outside."""
        reads, bound = set[str](), set[str]()
        for statement in self.statements:
            reads |= statement.free_reads - bound
            if statement.only_declares or isinstance(statement.node, ast.Assign):
                bound |= statement.binds
        if reads & {"globals", "locals", "vars", "dir"}:
            reads |= {text for text in self.texts if text.isidentifier()}
        reads |= set(re.findall(r"@(\w+)", " ".join(self.texts)))  # as in a query of pandas
        return frozenset(reads)

    @cached_property
    def touches(self) -> frozenset[str]:
        """The names that it binds, or whose objects it may change."""
        changed = frozenset[str]().union(
            *(s.names.changes for s in self.statements if "assert" not in s.source)
        )
        return changed if self.is_isolated else changed | self.binds

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for statement in self.statements for node in ast.walk(statement.node)]

    @cached_property
    def texts(self) -> frozenset[str]:
        constants = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        return frozenset(value for value in constants if isinstance(value, str))

    @cached_property
    def may_patch(self) -> bool:
        return any("patch" in statement.mentions for statement in self.statements)

    @cached_property
    def may_complain(self) -> bool:
        """Whether it writes to stderr itself. A learner's warning or progress bar is no failure."""
        return any(statement.mentions & _COMPLAINS for statement in self.statements)


def _call_of(source: str) -> str:
    """otter calls the function with the learner's variables of the same names, and `env` for them all."""
    function = next((node for node in parse(source).nodes if isinstance(node, ast.FunctionDef)), None)
    if function is None:
        return ""
    names = ("globals()" if each.arg == "env" else each.arg for each in function.args.args)
    return f"\n{function.name}({', '.join(names)});"
