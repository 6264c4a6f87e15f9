"""Edits that add, move, merge or delete whole statements."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.source.names import called_name
from grader.source.sites import EXITS, LOOPS, Code, Gap, Replacement

SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, *EXITS)
# These change their object and give None.
IN_PLACE = frozenset({"sort", "reverse", "append", "extend", "insert", "remove", "clear", "add", "update"})
MAX_MOVED = 3


def _ends(code: Code) -> list[Gap]:
    """Where a function runs out of statements."""
    return [gap for gap in code.gaps if gap.is_last and isinstance(gap.owner, ast.FunctionDef)]


def _starts(code: Code) -> list[Gap]:
    return list(
        {gap.owner: gap for gap in reversed(code.gaps) if isinstance(gap.owner, ast.FunctionDef)}.values()
    )


def _returned(code: Code) -> list[str]:
    return [code.text(node.value) for node in reversed(code.each(ast.Return)) if node.value]


def returns(code: Code) -> Iterator[Replacement]:
    for node in code.each(ast.stmt):
        match node:
            case ast.Return(value=None | ast.Constant(None)) | ast.Pass() if not code.depth(node):
                yield from (
                    code.replace(node, f"return {name}", "return") for name in code.visible(node)[::-1]
                )
    for _, block in code.blocks:
        match block[-1]:
            case ast.Expr(ast.Call(ast.Name("print"), shown)):
                values = [
                    code.text(each) for each in shown if not isinstance(each, ast.Constant | ast.JoinedStr)
                ]
                for returned in dict.fromkeys([", ".join(values), *values] if values else ()):
                    yield code.replace(block[-1], f"return {returned}", "return")
            case ast.Expr(last) if called_name(last) not in IN_PLACE and not isinstance(last, ast.Constant):
                yield code.replace(block[-1], f"return {code.text(last)}", "return")
    stored = [name.id for name in code.each(ast.Name) if isinstance(name.ctx, ast.Store)]
    names = list(dict.fromkeys([*reversed(stored), *code.parameters]))[:6]
    pairs = [] if _returned(code) else [f"{a}, {b}" for a in names[:4] for b in names[:4] if a != b]
    for gap in _ends(code):
        for value in [*_returned(code), *names, "False", "True", "0", *pairs]:
            yield code.insert(gap, f"return {value}", "return")


def lost_results(code: Code) -> Iterator[Replacement]:
    """A result that is thrown away, a method that is never called, or one that is taken to have a result."""
    for node in code.each(ast.stmt):
        match node:
            case ast.Expr(ast.Attribute()):
                yield code.replace(node, f"{code.text(node)}()", "call")
            case ast.Expr(ast.Call() | ast.BinOp() as value) if called_name(value) not in IN_PLACE:
                read = (name.id for name in ast.walk(value) if isinstance(name, ast.Name))
                names = [name for name in dict.fromkeys(read) if name in code.visible(node)]
                for target in [*names, *([", ".join(names[:2])] if names else [])]:
                    yield code.replace(node, f"{target} = {code.text(node)}", "unused result")
            case ast.Return(ast.Call(ast.Attribute(owner, method)) as call) if method in IN_PLACE:
                text = f"{code.text(call)}\n{code.indent(node)}return {code.text(owner)}"
                yield code.replace(node, text, "in place")
            case ast.Assign([target], ast.Call(ast.Attribute(owner, method)) as call) if method in IN_PLACE:
                kept = f"\n{code.indent(node)}{code.text(target)} = {code.text(owner)}"
                yield code.replace(
                    node, code.text(call) + kept * (code.text(target) != code.text(owner)), "in place"
                )


def missing_starts(code: Code) -> Iterator[Replacement]:
    """A variable that is added to, and was never set."""
    stores = [name for name in code.each(ast.Name) if isinstance(name.ctx, ast.Store)]
    started = {name.id for name in stores if not isinstance(code.parents[name], ast.AugAssign)}
    grown = [name.id for name in stores if name.id not in started and name.id not in code.parameters]
    for name in code.reads:
        if name.id in code.outside_names and getattr(code.parents[name], "attr", "") in IN_PLACE:
            grown.append(name.id)
    for gap in _starts(code):
        for variable in dict.fromkeys(grown):
            yield from (code.insert(gap, f"{variable} = {start}", "start") for start in ("0", "[]", "()"))


def mutable_defaults(function: ast.FunctionDef) -> list[str]:
    parameters = function.args.args[::-1]
    return [
        parameter.arg
        for parameter, default in zip(parameters, function.args.defaults[::-1], strict=False)
        if isinstance(default, ast.List | ast.Dict | ast.Set)
        or called_name(default) in ("list", "dict", "set")
    ]


def shared_defaults(code: Code) -> Iterator[Replacement]:
    for gap in _starts(code):
        assert isinstance(gap.owner, ast.FunctionDef)
        for name in mutable_defaults(gap.owner):
            yield code.insert(gap, f"{name} = {name}.copy()", "default")._replace(lines=(gap.owner.lineno,))


def empty_inputs(code: Code) -> Iterator[Replacement]:
    """A sequence that is taken to have items, or whose test for none fits only lists or only tuples."""
    holders = (
        node.value if isinstance(node, ast.Subscript) else node.iter
        for node in code.nodes
        if isinstance(node, ast.Subscript | ast.For)
    )
    used = {name.id for holder in holders for name in ast.walk(holder) if isinstance(name, ast.Name)}
    for node in code.each(ast.Compare):
        if code.text(node.comparators[0]) in ("[]", "()", "list()", "tuple()", "None"):
            parent = code.parents[node]
            for test in (node, parent) if isinstance(parent, ast.BoolOp) else (node,):
                yield code.replace(test, f"len({code.text(node.left)}) == 0", "empty")
    for gap in _starts(code):
        for name in (name for name in code.parameters if name in used and name not in code.callees):
            for value in ("0", name, "False"):
                yield code.insert(gap, f"if len({name}) == 0:\n    return {value}", "empty")


def _move(
    code: Code, owner: ast.stmt, block: list[ast.stmt], nodes: list[ast.stmt], to: Gap
) -> Iterator[Replacement]:
    changes = code.remove(owner, block, nodes), code.insert(to, code.unindented(nodes), "")
    if (nodes[-1].end_lineno or 0) - nodes[0].lineno < 2 * MAX_MOVED:
        yield from code.combined(changes, "move", *(node.lineno for node in nodes))


def _after(code: Code, node: ast.AST) -> list[Gap]:
    return [Gap(owner, block, block.index(node) + 1) for owner, block in code.blocks if node in block]


def dedents(code: Code) -> Iterator[Replacement]:
    """A `return` that ends a loop in its first round."""
    for owner, block in code.blocks:
        if isinstance(block[-1], ast.Return):
            loops = [outer for outer in code.ancestors(block[-1]) if isinstance(outer, LOOPS)]
            if loops and loops[0].end_lineno == block[-1].end_lineno:
                for gap in (gap for loop in loops for gap in _after(code, loop)):
                    yield from _move(code, owner, block, block[-1:], gap)


def loop_moves(code: Code) -> Iterator[Replacement]:
    """Statements on the wrong side of a loop's start or end."""
    for owner, block in code.blocks:
        for index, loop in enumerate(block):
            if not (isinstance(loop, LOOPS) and (loop, loop.body) in code.blocks):
                continue
            for earlier in reversed(block[:index]):
                if isinstance(earlier, ast.Assign):
                    yield from _move(code, owner, block, [earlier], Gap(loop, loop.body, 0))
            for inner in loop.body:
                if isinstance(inner, ast.Assign):
                    yield from _move(code, loop, loop.body, [inner], Gap(owner, block, index))
            yield from _across_the_end(code, owner, block, loop, loop.body)


def _across_the_end(
    code: Code, owner: ast.stmt, block: list[ast.stmt], compound: ast.stmt, body: list[ast.stmt]
) -> Iterator[Replacement]:
    index = block.index(compound)
    for count in range(1, MAX_MOVED + 1):
        if count < len(body):
            yield from _move(code, compound, body, body[-count:], Gap(owner, block, index + 1))
        later = block[index + 1 : index + 1 + count]
        if later and not isinstance(later[-1], ast.Return):
            yield from _move(code, owner, block, later, Gap(compound, body, len(body)))


def reorderings(code: Code) -> Iterator[Replacement]:
    for owner, block in code.blocks:
        working = [node for node in block if node in code.parents]
        for first, second in pairwise(working):
            if not isinstance(second, ast.Return):
                yield from _move(code, owner, block, [first], Gap(owner, block, block.index(second) + 1))
        if isinstance(owner, LOOPS):
            for statement in working[:-2]:
                yield from _move(code, owner, block, [statement], Gap(owner, block, len(block)))
            for statement in working[2:]:
                yield from _move(code, owner, block, [statement], Gap(owner, block, 0))
        elif isinstance(owner, ast.If | ast.With):
            for gap in _after(code, owner):
                yield from _across_the_end(code, gap.owner, gap.block, owner, block)


def merges(code: Code) -> Iterator[Replacement]:
    """Two updates made one after the other, where both should read the old values."""
    for _, block in code.blocks:
        for first, second in pairwise(node for node in block if node in code.parents):
            if (one := _update(code, first)) and (two := _update(code, second)) and one[0] in two[1]:
                text = f"{one[0]}, {two[0]} = {one[1]}, {two[1]}"
                yield Replacement(code.start(first), code.end(second), text, "merge", (second.lineno,))


def _update(code: Code, node: ast.stmt) -> tuple[str, str] | None:
    match node:
        case ast.Assign(targets=[target], value=value):
            return code.text(target), code.text(value)
        case ast.AugAssign(target=target, value=value):
            sign = code.source[code.end(target) : code.start(value)].partition("=")[0].strip()
            return code.text(target), f"{code.text(target)} {sign} {code.atom(value)}"
    return None


def forks(code: Code) -> Iterator[Replacement]:
    """A value for this round alone, stored in a variable that the next round builds on."""
    for owner, block in code.blocks:
        for node in block if isinstance(owner, LOOPS) else ():
            if (update := _update(code, node)) and update[0] in code.variables and update[0] in update[1]:
                name, below = update[0], range(code.end(node), code.end(owner))
                later = [
                    code.replace(n, f"{name}_", "")
                    for n in code.reads
                    if n.id == name and code.start(n) in below
                ]
                for renamed in (later, later[:1]) if later else ():
                    yield from code.combined(
                        [code.replace(node, f"{name}_ = {update[1]}", ""), *renamed], "fork", node.lineno
                    )


def deletions(code: Code) -> Iterator[Replacement]:
    for owner, block in code.blocks:
        for node in block:
            if node in code.parents and isinstance(node, (*SIMPLE, ast.If)):
                yield code.remove(owner, block, [node])
            if isinstance(node, ast.Continue | ast.Break):
                yield code.replace(
                    node, "break" if isinstance(node, ast.Continue) else "continue", "statement"
                )


def repetitions(code: Code) -> Iterator[Replacement]:
    for node in code.each(ast.If):
        if not node.orelse and code.text(node).startswith("if"):
            yield Replacement(code.start(node), code.start(node) + len("if"), "while", "statement")
