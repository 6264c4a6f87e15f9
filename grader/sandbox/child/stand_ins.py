"""Puts a correct function in the place of a learner's wrong one, for follow-through credit."""

import inspect
from contextlib import suppress
from types import FunctionType
from typing import Any

from grader.protocol.recorded import by_position
from grader.sandbox.child.bindings import Function


def put_in(
    names: dict[str, Any], task: str, own: Function | None, correct: Function, given: list[str]
) -> None:
    """`given` names the parameters that the task has."""
    stand_in = _with_own_parameters(own, correct, given)
    if own is None:
        names[task] = stand_in
        return
    # Aliases, defaults, partials and closures all hold the function itself, so that is what has to change.
    function = own if isinstance(own, FunctionType) else inspect.unwrap(own)
    if isinstance(function, FunctionType):
        _redirect(function, stand_in)
        getattr(own, "cache_clear", lambda: None)()
    else:
        names.update({alias: stand_in for alias, value in names.items() if value is own})


def _with_own_parameters(own: Function | None, correct: Function, given: list[str]) -> Function:
    signature = None
    with suppress(TypeError, ValueError):
        signature = inspect.signature(own) if own else None

    def stand_in(*arguments: Any, **keywords: Any) -> Any:
        if signature and (keywords or len(arguments) < len(given)):
            bound = signature.bind(*arguments, **keywords)
            bound.apply_defaults()
            # What a decorator's `**keywords` took is still without a place.
            arguments, keywords = bound.args, {n: v for n, v in bound.kwargs.items() if n in keywords}
        if keywords and len(arguments) < len(given):
            arguments = by_position(given, arguments, keywords)
        return correct(*arguments[: len(given)])

    return stand_in


def _redirect(function: FunctionType, target: Function) -> None:
    """Gives it new code, which Python accepts only with as many free variables as the old."""
    free = "".join(f"cell{number}, " for number in range(len(function.__closure__ or ())))
    scope: dict[str, Any] = {}
    exec(
        f"def outer({free}):\n"
        " def redirected(*arguments, __target, **keywords):\n"
        "  return __target(*arguments, **keywords)\n"
        f"  ({free})\n"
        " return redirected",
        scope,
    )
    function.__code__ = scope["outer"](*function.__closure__ or ()).__code__
    function.__defaults__, function.__kwdefaults__ = None, {"__target": target}
