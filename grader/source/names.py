"""What one top-level statement does with global names."""

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.comprehension)


class Names(NamedTuple):
    """All but `binds` count the bodies of its functions too."""

    binds: frozenset[str]
    reads: frozenset[str]
    changes: frozenset[str]  # through `global`, by setting an item or attribute, or by a bare method call
    stores: frozenset[str]  # its local names too, and by `+=`, but not by a call
    declares: frozenset[str]  # with `def`, `class` or `import`, at any depth
    modules: frozenset[str]  # dotted, with each name that is imported from one, since that may be a module
    starred: frozenset[str]  # the modules of `import *`


def names_in(statement: ast.stmt, not_local: frozenset[str]) -> Names:
    """The compiler knows which names are local, and has left those out of `not_local`."""
    binds, reads, quoted, changes, stores, declares, modules, starred = (set[str]() for _ in range(8))
    pending: list[tuple[Any, bool]] = [(statement, True)]
    while pending:
        node, at_top = pending.pop()
        kind, declared = type(node), []
        if kind is ast.Name:
            if type(node.ctx) is ast.Load:
                reads.add(node.id)
            elif at_top:
                binds.add(node.id)
            continue
        if kind is ast.Attribute or kind is ast.Subscript:
            if type(node.ctx) is not ast.Load:
                changes.add(root_of(node))
                stores.add(root_of(node))
        elif kind is ast.Call:
            if called_name(node) in ("query", "eval") and node.args:  # pandas reads `@limit` for itself
                quoted.update(re.findall(r"@(\w+)", ast.unparse(node.args[0])))
        elif kind is ast.Expr and type(node.value) is ast.Call:
            if type(node.value.func) is ast.Attribute:
                changes.add(root_of(node.value))
            elif root_of(node.value) == "setattr":
                changes.update(map(root_of, node.value.args[:1]))
        elif kind is ast.AugAssign:
            reads.add(root_of(node.target))
            stores.add(root_of(node.target))
        elif kind is ast.Global:
            changes.update(node.names)
            stores.update(node.names)
        elif kind in _DEFINITIONS:
            declared = [node.name]
        elif kind in (ast.MatchAs, ast.MatchStar, ast.MatchMapping) and at_top:
            binds.update(filter(None, [node.rest if kind is ast.MatchMapping else node.name]))
        elif kind is ast.Import or kind is ast.ImportFrom:
            declared = [alias.asname or alias.name.partition(".")[0] for alias in node.names]
            package = getattr(node, "module", None)
            modules.update(f"{package}.{alias.name}" if package else alias.name for alias in node.names)
            if declared == ["*"]:
                starred.add(package or "")
                continue
        if declared:
            declares.update(declared)
            binds.update(declared if at_top else ())
        at_top = at_top and kind not in _SCOPES
        pending += [(child, at_top) for child in ast.iter_child_nodes(node) if child._fields]
    return Names(
        frozenset(binds),
        not_local & reads | quoted,
        not_local & changes,
        *map(frozenset, (stores, declares, modules, starred)),
    )


def read_before_set(block: list[ast.stmt], bound: set[str]) -> Iterator[str]:
    for node in block:
        is_block = isinstance(node, ast.For | ast.With)
        body = [*getattr(node, "body", ())] if is_block else []
        parts = (
            part for child in ast.iter_child_nodes(node) if child not in body for part in ast.walk(child)
        )
        names = [part for part in parts if isinstance(part, ast.Name)]
        binds = is_block or isinstance(node, ast.Assign)
        stored = {name.id for name in names if binds and isinstance(name.ctx, ast.Store)}
        yield from (n.id for n in names if n.id not in bound and not (binds and isinstance(n.ctx, ast.Store)))
        yield from read_before_set(body, bound | stored)
        bound |= set() if is_block else stored


def root_of(node: ast.AST) -> str:
    """`np` in `np.random.rand(3)[0]`."""
    while isinstance(node, (ast.Call, ast.Attribute, ast.Subscript, ast.Starred)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def called_name(node: ast.AST) -> str:
    """`sqrt` for both `sqrt(x)` and `np.sqrt(x)`; empty if this is no call of a name."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def names_within(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
