"""Edits that change several tokens of one line together."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from grader.diagnosis.edit_sites import LOOPS, Change, Code, called_name


def _substituted(code: Code, nodes: list[ast.expr], names: Mapping[str, str]) -> Iterator[Change]:
    chosen = sorted((node for node in nodes if code.text(node) in names), key=code.start)
    if len(chosen) > 1:
        gaps = [code.source[code.end(first) : code.start(second)] for first, second in pairwise(chosen)]
        text = "".join(names[code.text(node)] + gap for node, gap in zip(chosen, [*gaps, ""], strict=True))
        yield Change(code.start(chosen[0]), code.end(chosen[-1]), text, "substitution")


def substitutions(code: Code) -> Iterator[Change]:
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


def repetitions(code: Code) -> Iterator[Change]:
    for node in code.each(ast.If):
        if not node.orelse and code.text(node).startswith("if"):
            yield Change(code.start(node), code.start(node) + len("if"), "while", "statement")


def leftovers(code: Code) -> Iterator[Change]:
    """Rounding down loses the last, smaller piece."""
    for node in code.nodes:
        match node:
            case ast.BinOp(a, ast.FloorDiv(), b) | ast.Call(
                ast.Name("int" | "round"), [ast.BinOp(a, ast.Div(), b)]
            ):
                yield code.regroup(node, f"-(-{code.atom(a)} // {code.atom(b)})", "rounding")
            case ast.Call(ast.Name("range"), [_, ast.BinOp() as stop, stride]):
                for size in (inner for inner in ast.walk(stop) if isinstance(inner, ast.Call | ast.Name)):
                    yield code.replace(stop, code.text(size), "rounding")
                    yield code.replace(stop, f"{code.text(size)} + {code.atom(stride)}", "rounding")


def derivatives(code: Code) -> Iterator[Change]:
    """A piece that was not differentiated, or a minus sign that went inside a call."""
    for node in code.nodes:
        match node:
            case ast.BinOp(base, ast.Pow(), ast.Constant(int(n))) | ast.Call(
                ast.Name("pow"), [base, ast.Constant(int(n))]
            ):
                yield code.regroup(node, f"{n} * {code.atom(base)} ** {n - 1}", "function")
            case ast.Call(function, [inner]) if called_name(node) in ("sin", "cos"):
                for name in ("sin", "cos"):
                    yield code.regroup(node, f"-np.{name}({code.text(inner)})", "function")
            case ast.Call(function, [ast.UnaryOp(ast.USub(), inner)]):
                yield code.regroup(node, f"-{code.text(function)}({code.text(inner)})", "function")


def fixed_scales(code: Code) -> Iterator[Change]:
    """A division by a number, where an unused parameter should multiply."""
    for node in code.each(ast.BinOp):
        if isinstance(node.op, ast.Div) and isinstance(node.right, ast.Constant):
            for name in (name for name in code.visible(node) if name in code.unused):
                yield code.replace(node, f"{code.factor(node.left)} * {name}", "scale")


def containers(code: Code) -> Iterator[Change]:
    for node in code.each(ast.Assign):
        if code.text(node.value) in ("[]", "list()"):
            yield from (code.replace(node.value, f"[{name}]", "entry") for name in code.visible(node))
        elif isinstance(node.value, ast.Call) and not any(isinstance(o, LOOPS) for o in code.ancestors(node)):
            yield code.replace(node.value, f"1.0 * {code.text(node.value)}", "copy")
            unused = [name for name in code.visible(node) if name in code.unused]
            if unused:
                yield code.replace(node.value, f"1.0 * np.squeeze([{', '.join(unused)}])", "value")
    for call in code.each(ast.Call):
        if called_name(call) == "pop" and not call.args:
            yield Change(code.end(call) - 1, code.end(call) - 1, "0", "argument")
    for returned in (node.value for node in code.each(ast.Return) if node.value):
        yield from (
            code.replace(returned, f"np.{name}({code.text(returned)})", "wrap") for name in ("mean", "sum")
        )


def weights(code: Code) -> Iterator[Change]:
    """A share where its complement was meant, or a slope that should be taken some way ahead."""
    factors = [node for node in code.reads if node.id in code.parameters and _is_factor(code, node)]
    for node in factors:
        yield code.replace(node, f"(1 - {node.id})", "wrap")
    products = dict.fromkeys(
        code.text(parent) for node in factors if isinstance(parent := code.parents[node], ast.BinOp)
    )
    for call in code.each(ast.Call):
        if called_name(call) in code.parameters and len(call.args) == 1:
            points = [name for name in code.visible(call) if name in code.parameters][:1]
            locals_ = [name for name in code.visible(call) if name not in code.parameters][:2]
            scaled = (f"{factor} * {local}" for factor in code.parameters[3:4] for local in locals_)
            for shift in dict.fromkeys([*(product for product in products if "(" not in product), *scaled]):
                for point in dict.fromkeys([code.text(call.args[0]), *points]):
                    yield from (
                        code.replace(call.args[0], f"{point} {sign} {shift}", "term") for sign in "+-"
                    )


def inner_slopes(code: Code) -> Iterator[Change]:
    """The chain rule's factor for an inner square, in a formula without loops."""
    if not any(isinstance(node, LOOPS) for node in code.nodes):
        squared = dict.fromkeys(
            code.text(node.left) for node in code.each(ast.BinOp) if isinstance(node.op, ast.Pow)
        )
        for term in (term for term in code.terms if isinstance(code.parents[term], ast.BinOp)):
            for factor in (
                f"{number} * {base}" for base in squared if base.isidentifier() for number in (2, -2, 4)
            ):
                yield code.replace(term, f"{code.factor(term)} * {factor}", "scale")


def _is_factor(code: Code, node: ast.expr) -> bool:
    parent = code.parents[node]
    return isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mult)
