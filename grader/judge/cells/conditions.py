"""Makes a test keep the values that it compares, so that a failure can say what differs."""

import ast
from dataclasses import dataclass, replace
from typing import Any

from grader.source.names import called_name

KEEP = "__keep__"
_WRAPPERS = ("bool", "all", "assert_true", "assertTrue", "ok_")
_EQUALITY = ("equal", "close", "eq_")


@dataclass(frozen=True, eq=False)
class Condition:
    text: str
    lines: range
    operands: tuple[ast.expr, ...]
    is_equality: bool
    tolerance: tuple[float, float]  # relative and absolute, as far as the test's words tell


class Kept:
    """The operands of the condition that was looked at last."""

    def __init__(self, conditions: list[Condition]) -> None:
        self._conditions = conditions
        self.condition: Condition | None = None
        self.values: dict[int, Any] = {}

    def __call__(self, number: int, slot: int, value: Any) -> Any:
        if self.condition is not self._conditions[number] or slot in self.values:
            self.condition, self.values = self._conditions[number], {}
        self.values[slot] = value
        return value


class Keeper(ast.NodeTransformer):
    """Wraps each operand of an assertion in a call of `KEEP`, which returns it unchanged."""

    def __init__(self, conditions: list[Condition]) -> None:
        self.conditions = conditions

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        node.test = self.condition(node.test)
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.Expr:
        if isinstance(node.value, ast.Call) and called_name(node.value).startswith(("assert", "eq_", "ok_")):
            node.value = self.condition(node.value)
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        match node.test, node.body[-1]:
            case ast.Compare(left, [ast.NotEq()], [right]) as compared, ast.Raise():
                compared.left, *compared.comparators = self._keep(compared, [left, right], True)
                lines = range(node.lineno, (node.body[-1].end_lineno or node.lineno) + 1)
                text = f"{ast.unparse(left)} == {ast.unparse(right)}"
                self.conditions[-1] = replace(self.conditions[-1], text=text, lines=lines)
        return self.generic_visit(node)

    def condition(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.BoolOp(ast.And(), parts):
                node.values = [self.condition(part) for part in parts]
            case ast.Call(_, [inner]) if called_name(node) in _WRAPPERS and not isinstance(
                inner, ast.Starred
            ):
                node.args = [self.condition(inner)]
            case ast.Call(ast.Attribute(inner, "all") as method, []):
                method.value = self.condition(inner)
            case ast.Compare(left, [ast.Lt() | ast.LtE()], [ast.Constant(float(bound))]) if gap := _gap(left):
                gap.left, gap.right = self._keep(node, [gap.left, gap.right], True, (0, bound))
            case ast.Compare(left, [operator, *more], others):
                is_equality = isinstance(operator, ast.Eq) and not more
                node.left, *node.comparators = self._keep(node, [left, *others], is_equality)
            case ast.Call(ast.Attribute(left, "equals") as method, [right]):
                method.value, *node.args = self._keep(node, [left, right], True)
            case ast.Call(_, arguments) if arguments and _is_assertion(name := called_name(node).lower()):
                is_equality = (
                    any(word in name for word in _EQUALITY) and "not" not in name and len(arguments) > 1
                )
                node.args[:2] = self._keep(node, arguments[:2], is_equality, _tolerance(node))
            case _:
                return self._keep(node, [node], False)[0]
        return node

    def _keep(
        self,
        whole: ast.expr,
        operands: list[ast.expr],
        is_equality: bool,
        tolerance: tuple[float, float] = (0, 0),
    ) -> list[ast.expr]:
        if any(isinstance(operand, ast.Starred) for operand in operands):
            return operands
        lines = range(whole.lineno, (whole.end_lineno or whole.lineno) + 1)
        self.conditions.append(Condition(ast.unparse(whole), lines, tuple(operands), is_equality, tolerance))
        number = ast.Constant(len(self.conditions) - 1)
        calls = (
            ast.copy_location(
                ast.Call(ast.Name(KEEP, ast.Load()), [number, ast.Constant(slot), operand], []), operand
            )
            for slot, operand in enumerate(operands)
        )
        return [ast.fix_missing_locations(call) for call in calls]


def compare_types_by_value(tree: ast.AST) -> None:
    """The class of a handle equals the class that it stands for, but is another object."""
    for node in (node for node in ast.walk(tree) if isinstance(node, ast.Compare)):
        if any(
            isinstance(side, ast.Call) and called_name(side) == "type"
            for side in (node.left, *node.comparators)
        ):
            node.ops = [{ast.Is: ast.Eq, ast.IsNot: ast.NotEq}.get(type(op), type(op))() for op in node.ops]


def _gap(node: ast.expr, is_size: bool = False) -> ast.BinOp | None:
    """The subtraction in `abs(a - b)`, `np.abs(a - b).max()` or `norm(a - b)`."""
    if isinstance(node, ast.Call) and called_name(node) in ("abs", "norm", "max", "sum", "mean"):
        inner = node.args[0] if node.args else getattr(node.func, "value", node.func)
        return _gap(inner, is_size or called_name(node) in ("abs", "norm"))
    return node if is_size and isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub) else None


def _tolerance(call: ast.Call) -> tuple[float, float]:
    if not any(word in called_name(call).lower() for word in ("close", "almost", "approx")):
        return 0, 0
    numbers = ((each.arg, getattr(each.value, "value", None)) for each in call.keywords)
    given = {name: number for name, number in numbers if isinstance(number, int | float)}
    return given.get("rtol", given.get("rel_tol", 1e-5)), given.get("atol", given.get("abs_tol", 1e-8))


def _is_assertion(name: str) -> bool:
    return name.startswith("assert") or name in ("isinstance", "isclose", "allclose", "array_equal", "eq_")
