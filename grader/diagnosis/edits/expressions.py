"""Edits that add, drop or rearrange part of an expression."""

import ast
from collections.abc import Iterator
from itertools import combinations

from grader.source.names import called_name
from grader.source.sites import Code, Replacement


def drops(code: Code) -> Iterator[Replacement]:
    for node in code.nodes:
        match node:
            case ast.Call(args=[first, *rest]) if not isinstance(code.parents[node], ast.Expr | ast.For):
                if not rest or called_name(node) in ("round", "around", "min", "max", "clip"):
                    yield code.replace(node, code.atom(first), "drop")
            case ast.BinOp(left=left, right=right) | ast.BoolOp(values=[left, right]):
                yield from (code.replace(node, code.atom(kept), "drop") for kept in (left, right))
            case (
                ast.Subscript(value=kept, ctx=ast.Load()) | ast.Call(func=ast.Attribute(value=kept), args=[])
            ):
                yield code.replace(node, code.atom(kept), "drop")
        match node:
            case ast.Call(func=ast.Attribute(value=kept, attr="round" | "reshape" | "astype")):
                yield code.replace(node, code.atom(kept), "drop")


def swaps(code: Code) -> Iterator[Replacement]:
    for node in code.nodes:
        match node:
            case ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.Call(args=parts) if len(parts) <= 6:
                pairs = list(combinations(parts, 2))
            case ast.BinOp(left=left, op=ast.Sub() | ast.Div() | ast.Pow() | ast.MatMult(), right=right):
                symbol = {ast.Sub: "-", ast.Div: "/", ast.Pow: "**", ast.MatMult: "@"}[type(node.op)]
                yield code.replace(node, f"{code.atom(right)} {symbol} {code.atom(left)}", "swap")
                continue
            case ast.BinOp(ast.BinOp(a, ast.Mult(), x), ast.Add(), ast.BinOp(b, ast.Mult(), y)):
                yield code.replace(node, "{} * {} + {} * {}".format(*map(code.atom, (b, x, a, y))), "swap")
                continue
            case ast.IfExp(body=first, orelse=second):
                pairs = [(first, second)]
            case _:
                continue
        for first, second in pairs:
            text = code.text(second) + code.source[code.end(first) : code.start(second)] + code.text(first)
            yield Replacement(code.start(first), code.end(second), text, "swap")


def magnitudes(code: Code) -> Iterator[Replacement]:
    """A signed difference where its size was meant."""
    for node in code.each(ast.Assign):
        if isinstance(node.value, ast.BinOp) and isinstance(node.value.op, ast.Sub):
            yield code.replace(node.value, f"abs({code.text(node.value)})", "wrap")
    for value in code.values:
        if isinstance(code.parents[value], ast.Compare):
            yield code.replace(value, f"abs({code.text(value)})", "wrap")


def copies(code: Code) -> Iterator[Replacement]:
    """An array that is shared, or holds integers, where a fresh one of floats was meant."""
    for read in code.reads:
        parent = code.parents[read]
        kept = isinstance(parent, ast.Assign | ast.List) or called_name(parent) == "append"
        if kept and read.id in code.variables:
            yield code.replace(read, f"np.array({read.id}, dtype=float)", "copy")
    for node in code.nodes:
        match node:
            case ast.AugAssign(target=ast.Name(id=name), op=ast.Add() | ast.Sub(), value=value):
                sign = "+" if isinstance(node.op, ast.Add) else "-"
                yield code.replace(node, f"{name} = {name} {sign} {code.factor(value)}", "copy")
            case ast.Call(args=[first]) if called_name(node) in ("array", "asarray", "copy", "list"):
                yield code.replace(node, f"np.array({code.text(first)}, dtype=float)", "copy")
            case ast.Call(args=[first], keywords=[]) if called_name(node).endswith("_like"):
                yield code.replace(first, f"{code.text(first)}, dtype=float", "copy")
            case ast.Call(func=ast.Attribute(value=original, attr="copy"), args=[]):
                yield code.replace(node, f"np.array({code.text(original)}, dtype=float)", "copy")


def negations(code: Code) -> Iterator[Replacement]:
    for node in code.nodes:
        if isinstance(node, ast.If | ast.While | ast.IfExp) and not isinstance(node.test, ast.Constant):
            yield code.replace(node.test, f"not {code.atom(node.test)}", "wrap")
        elif isinstance(node, ast.Return) and isinstance(node.value, ast.BoolOp | ast.Compare):
            yield code.replace(node.value, f"not {code.atom(node.value)}", "wrap")
    for term in code.terms:
        if not isinstance(code.parents[term], ast.BinOp):
            yield code.replace(term, f"-{code.atom(term)}", "wrap")


def parentheses(code: Code) -> Iterator[Replacement]:
    for node in code.each(ast.BinOp):
        left, right = node.left, node.right
        # a / b * c as a / (b * c), and a * b + c as a * (b + c)
        tail = left
        while isinstance(tail, ast.BinOp):
            tail = tail.right
            yield _bracketed(code, code.start(tail), code.end(node))
        # a + b / c as (a + b) / c
        while isinstance(right, ast.BinOp):
            right = right.left
            yield _bracketed(code, code.start(node), code.end(right))
        # a * (b + c) as a * b + c
        for part in (left, node.right):
            start, end = code.start(part) - 1, code.end(part) + 1
            if isinstance(part, ast.BinOp) and code.source[start:end] == f"({code.text(part)})":
                yield Replacement(start, end, code.text(part), "parentheses")
        # sqrt(a + b) as sqrt(a) + b, and the reverse
        call = code.parents[node]
        if isinstance(call, ast.Call) and call.args == [node] and not call.keywords:
            rest = code.source[code.end(left) : code.end(node)]
            yield code.regroup(call, f"{code.text(call.func)}({code.text(left)}){rest}", "parentheses")
        if isinstance(left, ast.Call) and len(left.args) == 1 and code.start(left) == code.start(node):
            rest = code.source[code.end(left) : code.end(node)]
            yield code.replace(
                node, f"{code.text(left.func)}({code.atom(left.args[0])}{rest})", "parentheses"
            )


def _bracketed(code: Code, start: int, end: int) -> Replacement:
    return Replacement(start, end, f"({code.source[start:end]})", "parentheses")


def _scaled(code: Code, term: ast.expr, by: str) -> Iterator[Replacement]:
    yield code.replace(term, f"{code.factor(term)} * {by}", "scale")
    yield code.replace(term, f"{code.factor(term)} / {by}", "scale")


def _terms_from_the_inside(code: Code) -> list[ast.expr]:
    """In `x - g` after `g = dfdx(x)`, a missing rate belongs to the update, so operands come first."""
    return sorted(code.terms, key=lambda term: not isinstance(code.parents[term], ast.BinOp | ast.AugAssign))


def missing_factors(code: Code, likely: bool) -> Iterator[Replacement]:
    for term in _terms_from_the_inside(code):
        for name in code.visible(term):
            if (name in code.unused) == likely:
                yield from _scaled(code, term, name)


def missing_terms(code: Code) -> Iterator[Replacement]:
    for node in code.values:
        for name in (name for name in code.visible(node) if name in code.unused):
            yield from (code.regroup(node, f"{code.factor(node)} {sign} {name}", "term") for sign in "+-")
            yield code.regroup(node, f"{code.atom(node)} ** {name}", "wrap")
            yield code.replace(node, f"{name}({code.text(node)})", "wrap")


def missing_numbers(code: Code) -> Iterator[Replacement]:
    formulas = [
        t for t in code.terms if not isinstance(t, ast.Name) or isinstance(code.parents[t], ast.Return)
    ]
    for term in formulas:
        yield from _scaled(code, term, "2")
    for term in formulas:
        if any(
            called_name(node) in ("sum", "dot") or isinstance(node, ast.MatMult) for node in ast.walk(term)
        ):
            yield from (
                code.replace(term, f"{code.factor(term)} / len({n})", "scale") for n in code.parameters
            )
    for node in code.values:
        parent = code.parents[node]
        exponent = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow) and parent.right is node
        if exponent or isinstance(parent, ast.Return | ast.Tuple | ast.Compare | ast.Slice):
            yield from (code.regroup(node, f"{code.factor(node)} {sign} 1", "term") for sign in "+-")


def powers(code: Code) -> Iterator[Replacement]:
    # A root or a square goes missing where a variable is used more often than where it is set.
    for node in sorted(
        code.values,
        key=lambda node: (isinstance(code.parents[node], ast.Compare), not isinstance(node, ast.Name)),
    ):
        parent = code.parents[node]
        if isinstance(parent, ast.BinOp | ast.AugAssign | ast.Compare) or not isinstance(node, ast.Name):
            yield code.regroup(node, f"{code.atom(node)} ** 0.5", "wrap")
            yield code.regroup(node, f"{code.atom(node)} ** 2", "wrap")


def chain_factors(code: Code) -> Iterator[Replacement]:
    """The `2 * pi` of `sin(2 * pi * x)`, which belongs in front of its derivative too."""
    for node in code.each(ast.BinOp):
        if isinstance(node.op, ast.Mult) and code.text(node.right) in code.parameters:
            for call in (term for term in code.terms if isinstance(term, ast.Call)):
                yield code.replace(call, f"{code.factor(node.left)} * {code.text(call)}", "scale")


def complements(code: Code) -> Iterator[Replacement]:
    """The weight of the old value, given to the new one."""
    for node in code.reads:
        if node.id in code.parameters and isinstance(getattr(code.parents[node], "op", None), ast.Mult):
            yield code.replace(node, f"(1 - {node.id})", "term")
