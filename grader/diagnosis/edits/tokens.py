"""Edits that change one token: an operator, a number or a name."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from grader.source.names import called_name
from grader.source.sites import Code, Replacement

Swaps = Mapping[type[ast.AST], str]
OPPOSITES: Swaps = {ast.Add: "-", ast.Sub: "+", ast.BitXor: "**", ast.FloorDiv: "/"}
OTHER_OPERATORS: Swaps = {
    ast.Add: "*",
    ast.Sub: "*",
    ast.Mult: "/ + - **",
    ast.Div: "* -",
    ast.Pow: "*",
    ast.Mod: "//",
    ast.MatMult: "*",
    ast.BitAnd: "|",
    ast.BitOr: "&",
}
COMPARISONS: Swaps = {
    ast.Lt: "<=,>,>=",
    ast.LtE: "<,>=,>",
    ast.Gt: ">=,<,<=",
    ast.GtE: ">,<=,<",
    ast.Eq: "!=,>=,<=",
    ast.NotEq: "==,<,>",
    ast.Is: "is not",
    ast.IsNot: "is",
    ast.In: "not in",
    ast.NotIn: "in",
}
FAMILIES = (
    "sin cos tan",
    "log log10 log2 exp",
    "sum mean",
    "min max",
    "argmin argmax",
    "minimum maximum",
    "any all",
    "zeros ones",
    "zeros_like ones_like",
    "floor ceil",
    "sqrt square",
    "int float",
)
SIMILAR = {name: family.split() for family in FAMILIES for name in family.split()}
BUILT_IN = {"sum", "min", "max", "any", "all", "int", "float"}


def operators(code: Code, swaps: Swaps) -> Iterator[Replacement]:
    # Where either of two signs could be flipped, the one in the update or the result is the natural one.
    for node in sorted(code.nodes, key=lambda node: -getattr(node, "lineno", 0)):
        if isinstance(node, ast.BinOp):
            for symbol in swaps.get(type(node.op), "").split():
                yield from code.between(node.left, node.right, symbol, "operator")
        elif isinstance(node, ast.AugAssign):
            for symbol in swaps.get(type(node.op), "").split():
                yield from code.between(node.target, node.value, f"{symbol}=", "operator")


def carets(code: Code) -> Iterator[Replacement]:
    """Someone who writes `^` for a power writes it every time, so all of them change together."""
    powers = (node for node in code.each(ast.BinOp) if isinstance(node.op, ast.BitXor))
    found = [change for node in powers for change in code.between(node.left, node.right, "**", "")]
    return code.combined(found, "operator")


def signs(code: Code) -> Iterator[Replacement]:
    for node in code.each(ast.UnaryOp):
        if isinstance(node.op, ast.USub | ast.Not):
            operand = code.text(node).removeprefix("-" if isinstance(node.op, ast.USub) else "not")
            yield code.replace(node, operand.lstrip(), "operator")


def assignments(code: Code) -> Iterator[Replacement]:
    for node in code.nodes:
        match node:
            case ast.Assign(targets=[ast.Name() | ast.Subscript() as target], value=value):
                if code.text(value).startswith(("-", "+")):
                    sign, rest = code.text(value)[0], code.text(value)[1:].lstrip()
                    yield code.replace(node, f"{code.text(target)} {sign}= {rest}", "assignment")
                if isinstance(target, ast.Subscript) or target.id in code.visible(node):
                    for symbol in ("-=", "+=", "*="):
                        yield from code.between(target, value, symbol, "assignment")
            case ast.AugAssign(target=target, value=value):
                yield from code.between(target, value, "=", "assignment")
            case ast.Expr(value=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])):
                yield from code.between(left, right, "=", "assignment")
            case ast.Expr(value=ast.BinOp(left=ast.Name(id=name))):
                yield code.replace(node, f"{name} = {code.text(node)}", "assignment")


def comparisons(code: Code) -> Iterator[Replacement]:
    for node in code.nodes:
        if isinstance(node, ast.Compare):
            for (left, right), op in zip(pairwise([node.left, *node.comparators]), node.ops, strict=True):
                for symbol in COMPARISONS[type(op)].split(","):
                    yield from code.between(left, right, symbol, "comparison")
                if isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                    yield from code.between(left, right, "==", "equality")
        elif isinstance(node, ast.BoolOp):
            for left, right in pairwise(node.values):
                word = "or" if isinstance(node.op, ast.And) else "and"
                yield from code.between(left, right, word, "operator")


def loop_bounds(code: Code) -> Iterator[Replacement]:
    for call in code.each(ast.Call):
        if called_name(call) != "range" or not call.args:
            continue
        for bound in call.args[:2]:
            match bound:
                case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=ast.Constant()):
                    yield code.replace(bound, code.text(left), "loop bound")
                case ast.Constant(value=int(value)):
                    yield from (code.replace(bound, str(value + by), "loop bound") for by in (-1, 1))
                case _:
                    yield from (
                        code.replace(bound, f"{code.factor(bound)} {by} 1", "loop bound") for by in "+-"
                    )
        if len(call.args) == 1:
            stop = code.factor(call.args[0])
            yield code.replace(call.args[0], f"1, {stop} + 1", "counter")
        elif len(call.args) == 2:
            first, stop = map(code.factor, call.args)
            yield from (code.replace(call, f"range({first} {by} 1, {stop} {by} 1)", "counter") for by in "+-")


def _numbers(code: Code) -> Iterator[tuple[ast.Constant, float]]:
    for node in code.each(ast.Constant):
        if isinstance(node.value, int | float) and not isinstance(node.value, bool) and node.value < 1e300:
            yield node, node.value


def _number(code: Code, node: ast.Constant, value: float, kind: str) -> Replacement:
    return (code.regroup if value < 0 else code.replace)(node, repr(value), kind)


def nearby_constants(code: Code) -> Iterator[Replacement]:
    for node, value in _numbers(code):
        yield from (_number(code, node, round(value + by, 12), "constant") for by in (-1, 1))
    for node in code.each(ast.Constant):
        if isinstance(node.value, bool):
            yield code.replace(node, str(not node.value), "constant")


def other_constants(code: Code) -> Iterator[Replacement]:
    for node, value in _numbers(code):
        for other in (value * 2, value / 2, 0, 1, 2, 0.5, 3, 4, 10, -value, value * 10, value / 10):
            if other != value:
                yield _number(code, node, other, "value")
        if isinstance(value, int) and isinstance(code.parents[node], ast.List | ast.Assign):
            yield code.replace(node, f"{value}.0", "value")


def constants_to_variables(code: Code) -> Iterator[Replacement]:
    for node in (node for node in code.each(ast.Constant) if isinstance(node.value, int | float)):
        is_count = called_name(code.parents[node]) == "range"
        for name in code.visible(node):
            if name in code.unused or is_count and name in code.parameters:
                yield code.replace(node, name, "value")


def _alike(one: str, other: str) -> bool:
    """Such as x and x_new, or beta1 and beta2."""
    return (
        one in other.split("_") or other in one.split("_") or one[:-1] == other[:-1] or one[:2] == other[:2]
    )


def names(code: Code, likely: bool) -> Iterator[Replacement]:
    for node in code.reads:
        if node.id in code.variables and not code.is_called(node):
            for name in code.visible(node):
                if (name in code.unused or _alike(name, node.id)) == likely:
                    yield code.replace(node, name, "name")


def global_names(code: Code) -> Iterator[Replacement]:
    """A name from outside the function, or a misspelt one, where a variable was meant."""
    for call in code.each(ast.Call):
        if isinstance(call.func, ast.Attribute):
            yield from (
                code.replace(call.func, name, "global") for name in code.parameters if name in code.unused
            )
    for outside in code.outside_names:
        reads = [node for node in code.reads if node.id == outside]
        if not any(code.is_called(node) or _is_module(code, node) for node in reads):
            constants = [outside.title()] if outside in ("true", "false", "none") else []
            for name in constants or sorted(code.visible(reads[0]), key=lambda name: name not in code.unused):
                yield from code.combined((code.replace(node, name, "") for node in reads), "global")


def _is_module(code: Code, node: ast.Name) -> bool:
    parent = code.parents[node]
    return isinstance(parent, ast.Attribute) and (node.id == "np" or not hasattr(list, parent.attr))


def targets(code: Code) -> Iterator[Replacement]:
    for node in code.each(ast.Name):
        assigned = isinstance(node.ctx, ast.Store) and isinstance(
            code.parents[node], ast.Assign | ast.AugAssign
        )
        # Renaming a variable's only assignment would leave its readers without a value.
        if assigned and (node.id in code.unused or len(code.variables.get(node.id, ())) > 1):
            yield from (code.replace(node, name, "target") for name in code.visible(node))


def functions(code: Code) -> Iterator[Replacement]:
    for node in code.nodes:
        if isinstance(node, ast.Attribute):
            end = code.end(node)
            yield from (
                Replacement(end - len(node.attr), end, name, "name") for name in SIMILAR.get(node.attr, ())
            )
        elif isinstance(node, ast.Name) and node.id in SIMILAR and node.id not in code.variables:
            for name in SIMILAR[node.id]:
                yield code.replace(node, name, "name")
                if name not in BUILT_IN and name != node.id:
                    yield code.replace(node, f"np.{name}", "function")
        elif isinstance(node, ast.Name) and code.is_called(node) and node.id not in ("range", "len", "abs"):
            kind = "name" if node.id in code.variables else "global"
            for name in code.parameters:
                if name in code.callees or name in code.unused:
                    yield code.replace(node, name, kind)


def _substituted(code: Code, nodes: list[ast.expr], names: Mapping[str, str]) -> Iterator[Replacement]:
    changes = [code.replace(node, names[code.text(node)], "") for node in nodes if code.text(node) in names]
    return code.combined(changes if len(changes) > 1 else [], "substitution")


def substitutions(code: Code) -> Iterator[Replacement]:
    """The same wrong name or index all along a line, where a variable made for the purpose goes unused."""
    by_line: defaultdict[int, list[ast.expr]] = defaultdict(list)
    for node in (*code.reads, *code.each(ast.Constant)):
        by_line[node.lineno].append(node)
    for nodes in by_line.values():
        written = dict.fromkeys(map(code.text, nodes))
        unused = [name for name in code.visible(nodes[0]) if name in code.unused]
        made_from = {old: new for new in unused for old in written if old != new and new.startswith(old)}
        yield from _substituted(code, nodes, made_from)
        for new in (*unused, *sorted(code.counters)):
            for old in (old for old in written if old.isdigit() or new in unused):
                yield from _substituted(code, nodes, {old: new})
