"""A suite runs in the judge, unconfined. So text that it evaluates, which may be a student's, is checked."""

import ast
import math
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import numpy as np

from grader.course import Exercise
from grader.judge.lending import is_library

_EVALUATES = re.compile(rb"\b(eval|exec|sympy)\b")
_SYMPY = "Integer Float Rational Symbol Abs Max Min Add Mul Pow Eq Matrix ln sec csc cot diff"
_FUNCTIONS = {name for name, value in vars(np).items() if isinstance(value, np.ufunc)}
_FUNCTIONS |= {name for name in vars(math) if name[0] != "_"}
_FUNCTIONS |= {"abs", "min", "max", "sum", "round", "len", "int", "float", "array", *_SYMPY.split()}
_PARTS = (
    *(ast.Module, ast.Expression, ast.Expr, ast.Constant, ast.Name, ast.Load, ast.Tuple, ast.List, ast.Dict),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.operator, ast.unaryop, ast.boolop, ast.cmpop),
    *(ast.IfExp, ast.Subscript, ast.Slice, ast.Lambda, ast.arguments),
)
_is_on = ContextVar("only_formulas", default=False)


class NotAFormula(BaseException):
    """No test may catch it."""


def evaluates_text(exercise: Exercise) -> bool:
    code = (path.read_bytes() for path in exercise.source_files() if path.suffix == ".py")
    return any(map(_EVALUATES.search, code))


@contextmanager
def only_formulas(is_needed: bool) -> Iterator[None]:
    """Meanwhile, `eval`, `exec` and SymPy run arithmetic and mathematical functions, and nothing else."""
    if is_needed:
        _add_hook()  # which slows the process for good
    was = _is_on.set(is_needed)
    try:
        yield
    finally:
        _is_on.reset(was)


@cache
def _add_hook() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "compile" or not _is_on.get():
        return
    source, caller = arguments[0], sys._getframe(1)
    if str(caller.f_globals.get("__name__")).startswith("sympy.parsing"):
        if source == b"from sympy import *":
            return
    elif is_library(caller.f_code.co_filename) or caller.f_code.co_filename.startswith("<frozen"):
        return
    # Text that is not Python raises here just what it was about to.
    tree = source if isinstance(source, ast.AST) else ast.parse(source.decode().strip())
    if not all(map(_is_part_of_a_formula, ast.walk(tree))):
        raise NotAFormula(ast.unparse(tree)[:200])


def _is_part_of_a_formula(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) | ast.Attribute(ast.Name(), name):
            return name in _FUNCTIONS
        case ast.keyword(name):
            return name == "evaluate"
        case ast.arg(name):
            return name not in _FUNCTIONS
    return isinstance(node, _PARTS)
