"""One statement's text and syntax tree, and the places in it where an edit can be made."""

import ast
import builtins
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

from grader.source.names import called_name

Node = TypeVar("Node", bound=ast.AST)
Located = ast.expr | ast.stmt | ast.keyword
ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript, ast.List, ast.ListComp)
LOOPS = (ast.For, ast.While)
EXITS = (ast.Return, ast.Break, ast.Continue, ast.Raise)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# An edit to any of these cannot change what a function returns.
INERT_FIELDS = {"annotation", "returns", "decorator_list", "type_params"}
INERT_NODES = (ast.JoinedStr, ast.Raise, ast.Assert, ast.pattern)
OPERATOR = re.compile(r"#.*|(is\s+not|not\s+in|[a-z]+|[-+*/%@&|^<>=!]+)")


class Replacement(NamedTuple):
    """Replaces `start:end` of the source with `text`."""

    start: int
    end: int
    text: str
    kind: str
    lines: tuple[int, ...] = ()  # the lines at fault, if not just the one on which it starts


class Gap(NamedTuple):
    """A place in a block at which a statement could be put."""

    owner: ast.stmt
    block: list[ast.stmt]
    position: int

    @property
    def is_last(self) -> bool:
        return self.position == len(self.block)

    @property
    def neighbour(self) -> ast.stmt:
        return self.block[self.position - self.is_last]


def is_inert(node: ast.AST) -> bool:
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) or called_name(node.value) == "print"
    return isinstance(node, INERT_NODES)


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def can_finish(block: list[ast.stmt]) -> bool:
    """Whether some way through these statements reaches their end."""
    for node in block:
        match node:
            case ast.If(body=body, orelse=orelse) if not (can_finish(body) or can_finish(orelse)):
                return False
            case ast.With(body=body) if not can_finish(body):
                return False
            case ast.Try() if not any(
                map(can_finish, [node.body + node.orelse, *(h.body for h in node.handlers)])
            ):
                return False
            case ast.While(ast.Constant(True | 1)) | ast.For(orelse=[*_, ast.Return()]):
                if not any(isinstance(inner, ast.Break) for inner in ast.walk(node)):
                    return False
            case _ if isinstance(node, EXITS):
                return False
    return True


@lru_cache(maxsize=256)
def code_of(source: str) -> "Code | None":
    try:
        with warnings.catch_warnings(action="ignore"):
            return Code(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class Code:
    def __init__(self, source: str) -> None:
        self.source = source
        self.lines = source.split("\n")
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.parents: dict[ast.AST, ast.AST] = {}
        self.nodes: list[ast.AST] = []
        self._by_kind: dict[type, list[Any]] = {}
        pending: list[ast.AST] = [ast.parse(source)]
        while pending:
            self.nodes.append(node := pending.pop())
            for field in reversed(node._fields):
                value = None if field in INERT_FIELDS else getattr(node, field)
                for child in reversed(value) if isinstance(value, list) else [value]:
                    if isinstance(child, ast.AST) and not is_inert(child):
                        self.parents[child] = node
                        pending.append(child)

    @property
    def function(self) -> ast.FunctionDef | None:
        """The statement, if it is a `def`."""
        return next((node for node in self.nodes[1:2] if isinstance(node, ast.FunctionDef)), None)

    def each(self, kind: type[Node]) -> list[Node]:
        if kind not in self._by_kind:
            self._by_kind[kind] = [node for node in self.nodes if isinstance(node, kind)]
        return self._by_kind[kind]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def _offset(self, number: int, column: int) -> int:
        line = self.lines[number - 1]
        # The tree counts columns in UTF-8 bytes.
        characters = column if line.isascii() else len(line.encode()[:column].decode())
        return self.line_starts[number - 1] + characters

    def start(self, node: Located) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Located) -> int:
        return self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def text(self, node: Located) -> str:
        return self.source[self.start(node) : self.end(node)]

    def atom(self, node: ast.expr) -> str:
        """The node's text, safe to use as an operand."""
        return self.text(node) if isinstance(node, ATOMS) else f"({self.text(node)})"

    def factor(self, node: ast.expr) -> str:
        """The node's text, safe to follow with `*` or `/`."""
        product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div | ast.Pow)
        return self.text(node) if product else self.atom(node)

    def replace(self, node: Located, text: str, kind: str) -> Replacement:
        return Replacement(self.start(node), self.end(node), text, kind)

    def regroup(self, node: ast.expr, text: str, kind: str) -> Replacement:
        """Replaces a node with an expression that may bind more loosely than it did."""
        tight = isinstance(
            self.parents[node], ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Subscript | ast.Compare
        )
        return self.replace(node, f"({text})" if tight else text, kind)

    def between(self, left: ast.expr, right: ast.expr, text: str, kind: str) -> Iterator[Replacement]:
        """Replaces the operator between two nodes, which has no position of its own in the tree."""
        for match in OPERATOR.finditer(self.source, self.end(left), self.start(right)):
            if match[1]:
                yield Replacement(match.start(), match.end(), text, kind)
                return

    def combined(self, changes: Iterable[Replacement], kind: str, *lines: int) -> Iterator[Replacement]:
        """Several changes as one, unless they overlap."""
        ordered = sorted(changes, key=lambda change: change[:2])
        pairs = list(pairwise(ordered))
        if ordered and all(first.end <= second.start for first, second in pairs):
            text = "".join(first.text + self.source[first.end : second.start] for first, second in pairs)
            lines = lines or tuple(sorted({line for change in ordered for line in self.lines_of(change)}))
            yield Replacement(ordered[0].start, ordered[-1].end, text + ordered[-1].text, kind, lines)

    def edited(self, change: Replacement) -> str:
        return self.source[: change.start] + change.text + self.source[change.end :]

    def lines_of(self, change: Replacement) -> tuple[int, ...]:
        return change.lines or (bisect_right(self.line_starts, change.start),)

    def indent(self, node: ast.stmt) -> str:
        return self.source[self.line_starts[node.lineno - 1] : self.start(node)]

    def insert(self, gap: Gap, text: str, kind: str) -> Replacement:
        """Adds lines. `text` is indented as if it stood at the top level."""
        beside = gap.neighbour
        line = (beside.end_lineno or 0) if gap.is_last else beside.lineno
        at = self.line_starts[line if gap.is_last else line - 1] - 1
        return Replacement(at, at, f"\n{text}".replace("\n", f"\n{self.indent(beside)}"), kind, (line,))

    def remove(self, owner: ast.stmt, block: list[ast.stmt], nodes: list[ast.stmt]) -> Replacement:
        """Takes neighbouring statements out of a block, which stays valid Python."""
        first, last = nodes[0].lineno, nodes[-1].end_lineno or 0
        if len(nodes) == len(block):
            if block is getattr(owner, "body", None) or self.lines[first - 2].strip() != "else:":
                return Replacement(self.start(nodes[0]), self.end(nodes[-1]), "pass", "delete")
            first -= 1
        return Replacement(
            self.line_starts[first - 1] - 1, self.line_starts[last] - 1, "", "delete", (nodes[0].lineno,)
        )

    def unindented(self, nodes: list[ast.stmt]) -> str:
        text = self.source[self.start(nodes[0]) : self.end(nodes[-1])]
        return text.replace(f"\n{self.indent(nodes[0])}", "\n")

    @cached_property
    def blocks(self) -> list[tuple[ast.stmt, list[ast.stmt]]]:
        """Each body whose statements start their own lines, with its compound statement. No `elif` is one."""
        bodies = (
            (node, getattr(node, field, [])) for node in self.each(ast.stmt) for field in ("body", "orelse")
        )
        return [
            (owner, block)
            for owner, block in bodies
            if block
            and all(self.indent(node).isspace() for node in block)
            and not self.source.startswith("elif ", self.start(block[0]))
        ]

    @cached_property
    def gaps(self) -> list[Gap]:
        """Those that can be reached, and are not above a docstring."""
        return [
            Gap(owner, block, position)
            for owner, block in self.blocks
            if not isinstance(owner, ast.ClassDef)
            for position in range(_is_docstring(block[0]), len(block) + 1)
            if can_finish(block[:position])
        ]

    def depth(self, node: ast.AST) -> int:
        """The number of loops around it."""
        return sum(isinstance(outer, LOOPS) for outer in self.ancestors(node))

    def is_called(self, node: ast.AST) -> bool:
        parent = self.parents[node]
        return isinstance(parent, ast.Call) and parent.func is node

    @cached_property
    def reads(self) -> list[ast.Name]:
        return [name for name in self.each(ast.Name) if isinstance(name.ctx, ast.Load)]

    @cached_property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(parameter.arg for parameter in self.each(ast.arg)))

    @cached_property
    def callees(self) -> set[str]:
        return {name.id for name in self.reads if self.is_called(name)}

    @cached_property
    def variables(self) -> dict[str, list[tuple[int, int]]]:
        """Each parameter and local, with the stretches of source in which it may have a value."""
        found: dict[str, list[tuple[int, int]]] = {}
        for node in self.nodes:
            if isinstance(node, ast.arg):
                name = node.arg
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id != "_":
                name = node.id
            else:
                continue
            start = None
            for outer in self.ancestors(node):
                if isinstance(outer, (ast.FunctionDef, ast.Lambda, *COMPREHENSIONS)):
                    begins = self.start(outer) if start is None else start
                    found.setdefault(name, []).append((begins, self.end(outer)))
                    break
                if isinstance(outer, LOOPS):
                    start = self.start(outer.body[0])
                elif isinstance(outer, ast.stmt) and start is None:
                    start = self.start(outer) if isinstance(outer, ast.With) else self.end(outer)
        return found

    @cached_property
    def counters(self) -> set[str]:
        return {loop.target.id for loop in self.each(ast.For) if isinstance(loop.target, ast.Name)}

    @cached_property
    def unused(self) -> set[str]:
        """A variable that is never read is the strongest clue to what a wrong line should have said."""
        return set(self.variables) - {name.id for name in self.reads} - self.counters

    @cached_property
    def outside_names(self) -> list[str]:
        """What it reads that neither it nor Python defines: modules, global names, and slips."""
        known = {*self.variables, *vars(builtins), *(node.name for node in self.each(ast.FunctionDef))}
        return list(dict.fromkeys(name.id for name in self.reads if name.id not in known))

    def in_scope(self, at: int) -> list[str]:
        """The variables that can be read at this offset."""
        return [name for name, stretches in self.variables.items() if any(a <= at <= b for a, b in stretches)]

    def visible(self, node: Located) -> list[str]:
        """The variables that can be read at this node, without those that hold functions."""
        return [name for name in self.in_scope(self.start(node)) if name not in self.callees]

    @cached_property
    def values(self) -> list[ast.expr]:
        """The expressions that may stand for a number or an array."""
        kinds = (ast.Name, ast.Call, ast.BinOp, ast.UnaryOp, ast.Subscript, ast.Attribute)
        return [
            node
            for node in self.nodes
            if isinstance(node, kinds)
            and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            and not self.is_called(node)
            and not isinstance(self.parents[node], ast.Attribute | ast.Expr | ast.For | ast.withitem)
        ]

    @cached_property
    def terms(self) -> list[ast.expr]:
        """Whole products and sums: scaling one of a product's factors would repeat the same edit."""

        def is_term(node: ast.expr) -> bool:
            parent = self.parents[node]
            if isinstance(parent, ast.BinOp):
                return isinstance(parent.op, ast.Add | ast.Sub)
            if isinstance(parent, ast.Call) and isinstance(node, ast.Name):
                return called_name(parent) not in {"range", "len", *self.parameters}
            return not isinstance(parent, ast.UnaryOp | ast.Subscript | ast.Slice | ast.comprehension)

        # A factor or sign that could go in several lines belongs most often to the last of them.
        return sorted(filter(is_term, self.values), key=lambda node: -node.lineno)
