"""What a course's `mistakes.py` uses to list known wrong versions of its tasks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Function = Callable[..., Any]
SAMPLE_NUMBERS = (0.0137, 0.37)


@dataclass(frozen=True)
class Mistake:
    task: str
    id: str
    explanation: str
    function: Function  # for a family: from the number to the wrong version
    is_family: bool = False
    shared: bool = False

    def versions(self) -> list[Function]:
        return [self.function(number) for number in SAMPLE_NUMBERS] if self.is_family else [self.function]


class Catalogue:
    """`shared` marks an entry written once for many tasks; an exercise's own entry wins over it."""

    def __init__(self, explanations: Mapping[str, str] | None = None) -> None:
        self.explanations = dict(explanations or {})
        self.mistakes: list[Mistake] = []

    def add(
        self, task: str, id: str, *versions: Function, explanation: str = "", shared: bool = False
    ) -> None:
        text = self._explain(id, explanation)
        self.mistakes += [Mistake(task, id, text, version, shared=shared) for version in versions]

    def version(
        self, task: str, id: str, *, explanation: str = "", shared: bool = False
    ) -> Callable[[Function], Function]:
        """`add`, as a decorator."""

        def register(function: Function) -> Function:
            self.add(task, id, function, explanation=explanation, shared=shared)
            return function

        return register

    def family(
        self,
        task: str,
        id: str,
        make: Callable[[float], Function],
        *,
        explanation: str = "",
        shared: bool = False,
    ) -> None:
        """A mistake with any positive number in it: `make(number)` is the wrong version."""
        self.mistakes.append(Mistake(task, id, self._explain(id, explanation), make, True, shared))

    def _explain(self, id: str, explanation: str) -> str:
        if not explanation and id not in self.explanations:
            raise ValueError(f"the mistake {id!r} has no explanation. Add one to the Catalogue.")
        return explanation or self.explanations[id]
