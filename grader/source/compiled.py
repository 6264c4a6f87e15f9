"""Compiles cells statement by statement. Results are cached, since a class shares most of its cells."""

import __future__

import ast
import marshal
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import CodeType

from grader.protocol.loading import telling_what_is_caught
from grader.source.magics import SETTING_UP, Magic, magic_in
from grader.source.names import Function, Names, names_in, read_before_set
from grader.source.statements import Broken, parse, seems_to_define

MAX_CACHED_CHARACTERS = 4_000
POSTPONED = __future__.annotations.compiler_flag
REFLECTION = frozenset({"exec", "eval", "globals", "locals", "vars", "__import__"})


@dataclass(frozen=True, eq=False)
class Statement:
    cell: int | None
    line: int
    source: str
    node: ast.stmt
    code: CodeType

    @cached_property
    def marshalled(self) -> bytes:
        if "except" not in self.source:
            return marshal.dumps(self.code)
        with telling_what_is_caught(self.node), warnings.catch_warnings(action="ignore"):
            return marshal.dumps(_code(self.node, self.cell, self.code.co_flags & POSTPONED))

    @cached_property
    def shape(self) -> str:
        """The same for statements that differ only in layout and comments."""
        return ast.dump(self.node)

    @cached_property
    def mentions(self) -> frozenset[str]:
        """Every global name it binds or reads, in nested functions too. Attribute names come along."""
        return frozenset(_names(self.code))

    @cached_property
    def names(self) -> Names:
        return names_in(self.node, self.mentions)

    @cached_property
    def free_reads(self) -> frozenset[str]:
        """Without those that a loop or a `with` block sets before it reads them."""
        if not isinstance(self.node, ast.For | ast.With) or "@" in self.source:
            return self.names.reads
        return self.names.reads.intersection(read_before_set([self.node], set()))

    @property
    def binds(self) -> frozenset[str]:
        return self.names.binds

    @cached_property
    def imports(self) -> frozenset[str]:
        """The top-level packages it imports."""
        return frozenset(module.partition(".")[0] for module in self.names.modules)

    @cached_property
    def magic(self) -> Magic | None:
        return magic_in(self.node)

    @cached_property
    def is_dynamic(self) -> bool:
        """It may bind any name."""
        sets_up = self.magic is not None and self.magic.name in SETTING_UP
        return sets_up or bool(self.names.reads & REFLECTION or self.names.starred)

    @cached_property
    def binds_if_run(self) -> frozenset[str]:
        """What the body of a cell magic that is not run, such as `%%cython`, seems to define."""
        return seems_to_define(self.magic.body or "") if self.magic and self.magic.is_command else frozenset()

    @cached_property
    def only_declares(self) -> bool:
        return isinstance(self.node, Function | ast.ClassDef | ast.Import | ast.ImportFrom)

    @cached_property
    def is_function(self) -> bool:
        """It defines code that runs only when it is called."""
        is_lambda = isinstance(self.node, ast.Assign) and isinstance(self.node.value, ast.Lambda)
        return is_lambda or isinstance(self.node, Function | ast.ClassDef)

    @cached_property
    def is_fixed(self) -> bool:
        """It gives one value: it is no class, and no function that uses an argument."""
        nodes = list(ast.walk(self.node)) if self.is_function else []
        parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
        is_general = any(isinstance(node, ast.Name) and node.id in parameters for node in nodes)
        return not (is_general or isinstance(self.node, ast.ClassDef))

    @cached_property
    def is_stub(self) -> bool:
        """A function with nothing in it but a docstring and a placeholder."""
        return isinstance(self.node, Function) and all(map(_is_placeholder, self.node.body))

    @property
    def last_line(self) -> int:
        return self.node.end_lineno or self.line


@dataclass(frozen=True)
class CompiledCell:
    statements: tuple[Statement, ...]
    broken: tuple[Broken, ...]
    flags: int  # for the next cell: `from __future__ import annotations` lasts


def filename_of(cell: int | None) -> str:
    return "<submission>" if cell is None else f"<cell {cell}>"


def compile_cell(number: int | None, source: str, flags: int = 0) -> CompiledCell:
    return (_compile_cached if len(source) <= MAX_CACHED_CHARACTERS else _compile_long)(number, source, flags)


def _code(node: ast.stmt, cell: int | None, flags: int) -> CodeType:
    allowed = flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code: CodeType = compile(ast.Module([node], []), filename_of(cell), "exec", allowed, dont_inherit=True)
    return code


def _compile(number: int | None, source: str, flags: int) -> CompiledCell:
    parsed = parse(source)
    statements, broken = [], list(parsed.broken)
    with warnings.catch_warnings(action="ignore"):
        for node in (node for node in parsed.nodes if not _does_nothing(node)):
            line = min([node.lineno, *(item.lineno for item in getattr(node, "decorator_list", ()))])
            text = "\n".join(parsed.lines[line - 1 : node.end_lineno])
            try:
                code = _code(node, number, flags)
            except (SyntaxError, RecursionError, MemoryError, ValueError) as error:
                message = getattr(error, "msg", "this is too deeply nested")
                broken.append(Broken(getattr(error, "lineno", None) or line, message, line, text))
            else:
                statements.append(Statement(number, line, text, node, code))
                flags |= code.co_flags & POSTPONED
    return CompiledCell(tuple(statements), tuple(broken), flags)


_compile_cached = lru_cache(maxsize=512)(_compile)
_compile_long = lru_cache(maxsize=2)(_compile)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _does_nothing(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_placeholder(node: ast.stmt) -> bool:
    if isinstance(node, ast.Raise):
        return getattr(getattr(node.exc, "func", node.exc), "id", None) == "NotImplementedError"
    return _does_nothing(node)
