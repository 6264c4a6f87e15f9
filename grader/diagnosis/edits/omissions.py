"""Edits that supply something left out. Each needs a clue, such as an unused parameter, so there are few."""

import ast
import math
from collections.abc import Iterator

from grader.source.names import called_name
from grader.source.sites import LOOPS, Code, Replacement


def _unused_parameters(code: Code) -> list[str]:
    return [name for name in code.parameters if name in code.unused]


def returned_counts(code: Code) -> Iterator[Replacement]:
    """A loop's index returned as the number of rounds."""
    for node in code.reads:
        returned = any(isinstance(outer, ast.Return) for outer in code.ancestors(node))
        if node.id in code.counters and returned and isinstance(code.parents[node], ast.Tuple | ast.Return):
            yield code.replace(node, f"{node.id} + 1", "term")


def returned_values(code: Code) -> Iterator[Replacement]:
    for node in code.each(ast.Return):
        if isinstance(node.value, ast.Name):
            for name in code.visible(node):
                if name not in code.parameters and name != node.value.id:
                    yield code.replace(node.value, f"{node.value.id}, {name}", "return")


def calls(code: Code) -> Iterator[Replacement]:
    """A formula written out, where the function that was passed in should have been called."""
    for node in code.each(ast.Assign):
        if isinstance(node.value, ast.BinOp):
            read = (name.id for name in ast.walk(node.value) if isinstance(name, ast.Name))
            for variable in dict.fromkeys(name for name in read if name in code.variables):
                for function in _unused_parameters(code):
                    yield code.replace(node.value, f"{function}({variable})", "call")


def conditions(code: Code) -> Iterator[Replacement]:
    """A limit that nothing is compared with."""
    for limit in _unused_parameters(code):
        for node in code.nodes:
            if not isinstance(node, ast.If | ast.While):
                continue
            test = code.atom(node.test) if isinstance(node.test, ast.BoolOp) else code.text(node.test)
            for name in code.visible(node.test):
                if name not in code.parameters:
                    stop = (f"or {name} >= {limit}", f"or len({name}) > {limit}")
                    go_on = (f"and {name} < {limit}", f"and len({name}) <= {limit}")
                    for clause in go_on if isinstance(node, ast.While) else stop:
                        yield code.replace(node.test, f"{test} {clause}", "condition")


def means(code: Code) -> Iterator[Replacement]:
    """A total that was added up in a loop and never divided."""
    totals = {code.text(node.target) for node in code.each(ast.AugAssign) if isinstance(node.op, ast.Add)}
    for node in code.each(ast.Return):
        if isinstance(node.value, ast.Name) and node.value.id in totals:
            for name in code.parameters:
                yield code.replace(node.value, f"{node.value.id} / len({name})", "scale")


def digits(code: Code) -> Iterator[Replacement]:
    for node in code.each(ast.Constant):
        for exact in (math.pi, math.e, math.tau):
            if isinstance(node.value, float) and abs(node.value - exact) < 0.02:
                yield code.replace(node, repr(exact), "value")
    for call in code.each(ast.Call):
        match call.args:
            case [ast.JoinedStr(values=[ast.FormattedValue(value=ast.Name(id=name))])]:
                yield code.replace(call, name, "drop")


def containers(code: Code) -> Iterator[Replacement]:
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
            yield Replacement(code.end(call) - 1, code.end(call) - 1, "0", "argument")
    for returned in (node.value for node in code.each(ast.Return) if node.value):
        yield from (
            code.replace(returned, f"np.{name}({code.text(returned)})", "wrap") for name in ("mean", "sum")
        )
