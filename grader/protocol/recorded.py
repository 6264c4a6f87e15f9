"""Functions that a test passes to the learner's code. They travel as source text and count their calls."""

import importlib
import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from types import CodeType
from typing import Any

import numpy as np

from grader.protocol.calls import MAX_PATH_POINTS

LIBRARIES = {"np": "numpy", "math": "math", "anp": "autograd.numpy", "tf": "tensorflow"}
_BEFORE_A_DOT = re.compile(r"(\w+)\.")


class TooManyCalls(BaseException):
    """Not an `Exception`, so that a learner's `except Exception` cannot keep a runaway loop going."""


@lru_cache(maxsize=512)
def _compiled(source: str) -> tuple[CodeType, dict[str, object]]:
    named = set(_BEFORE_A_DOT.findall(source))
    modules = {alias: importlib.import_module(name) for alias, name in LIBRARIES.items() if alias in named}
    return compile(source.strip(), "<given function>", "eval"), dict(modules)


def build(source: str, parameters: dict[str, Any]) -> Callable[..., Any]:
    code, modules = _compiled(source)
    function: Callable[..., Any] = eval(code, modules | parameters)
    return function


@dataclass(frozen=True, eq=False)
class Recorded:
    source: str
    parameters: dict[str, Any]
    about: str = ""
    curve: str | None = None
    point_arguments: int = 0  # how many leading arguments make up a point of the path

    def __reduce__(self) -> tuple[Any, ...]:
        # The description and the curve stay with the judge.
        return Recorded, (self.source, self.parameters, "", None, self.point_arguments)

    @cached_property
    def function(self) -> Callable[..., Any]:
        return build(self.source, self.parameters)

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    @cached_property
    def height(self) -> Callable[[tuple[float, ...]], float]:
        """The curve's value at a point of the path, or NaN where it has none."""
        curve = build(self.curve or "None", self.parameters)

        def height(point: tuple[float, ...]) -> float:
            arguments = point if len(point) == self.point_arguments else (np.array(point),)
            try:
                with np.errstate(all="ignore"):
                    value = curve(*arguments)
                    return float(value if isinstance(value, float) else np.asarray(value).item())
            except (ArithmeticError, ValueError, TypeError, IndexError):
                return math.nan

        return height


@dataclass
class Tally:
    """The calls that one call of the learner's function makes to the functions it was given."""

    limit: int
    observe: bool
    calls: int = 0
    unused: set[int] = field(default_factory=set)
    path: list[tuple[float, ...]] = field(default_factory=list)

    def counted(self, recorded: Recorded, position: int) -> Callable[..., Any]:
        self.unused.add(position)
        function = build(recorded.source, recorded.parameters)
        leading = recorded.point_arguments if self.observe else 0

        def given_function(*arguments: Any, **keywords: Any) -> Any:
            self.calls += 1
            self.unused.discard(position)
            if self.calls > self.limit:
                raise TooManyCalls
            if keywords:
                arguments = by_position(list(inspect.signature(function).parameters), arguments, keywords)
            if leading and len(self.path) < MAX_PATH_POINTS:
                point = as_point(arguments[:leading])
                if point and (not self.path or point != self.path[-1]):
                    self.path.append(point)
            return function(*arguments)

        vars(given_function)["__wrapped__"] = function  # for `inspect.signature`
        return given_function


def by_position(
    parameters: list[str], arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> tuple[Any, ...]:
    """A learner cannot see what a test calls its parameters, so unknown keywords count in the order given."""
    rest = parameters[len(arguments) :]
    return (*arguments, *(keywords[name] for name in (rest if set(rest) == set(keywords) else keywords)))


def as_point(values: tuple[Any, ...]) -> tuple[float, ...] | None:
    """One or two coordinates from numbers, arrays, tensors or Autograd's boxes."""
    point: list[float] = []
    for value in values:
        if type(value) is float:
            point.append(value)
            continue
        if type(value).__module__.startswith("autograd"):
            value = value._value
        try:
            array = np.asarray(value)
        except (TypeError, ValueError, NotImplementedError):
            return None
        if array.size > 2 or array.dtype.kind not in "iuf":
            return None
        point += array.astype(float).ravel().tolist()
    return tuple(point) if 1 <= len(point) <= 2 else None
