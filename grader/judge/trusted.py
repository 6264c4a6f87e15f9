"""Runs the course's own code in the judge: the solution, for expected values, and its known mistakes."""

import copy
import io
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from functools import lru_cache, partial
from typing import Any, Self

from msgspec.structs import replace

from grader.course import Exercise
from grader.course.private import beside_data, load_solution
from grader.errors import GraderFault
from grader.protocol.calls import Ask, Call, Outcome, Parcel
from grader.sandbox.child.environment import ignore
from grader.sandbox.child.invoke import invoke
from grader.sandbox.child.serving import Server
from grader.values import randomness
from grader.values.packing import CannotCross

GENEROUS = 20_000_000
FUEL_FOR_MISTAKES = 300_000


class _CourseFiles:
    def __init__(self, exercise: Exercise) -> None:
        self.folder = str(exercise.private_folder.parent)

    def __contains__(self, filename: object) -> bool:
        return str(filename).startswith(self.folder)


class Trusted:
    """The solution, with some functions replaced."""

    def __init__(
        self,
        exercise: Exercise,
        replaced: Mapping[str, Callable[..., Any]] | None = None,
        fuel: int | None = FUEL_FOR_MISTAKES,
    ) -> None:
        self.exercise = exercise
        self.replaced = replaced or {}
        self.limits, self.cpu_seconds = exercise.limits, exercise.limits.cpu_seconds
        self.cpu_seen, self.requests = 0.0, 0
        self.waiting_on: tuple[int, ...] = ()
        self.fuel = fuel
        self.server: Server
        self.last_error: BaseException | None = None
        self._files = _CourseFiles(exercise)

    def process(self) -> Self:
        return self

    def call(self, call: Call, call_back: Callable[[Ask], Outcome] | None = None) -> Outcome:
        call = replace(call, fuel=self.fuel and (call.fuel or self.fuel))
        solution = vars(load_solution(self.exercise))
        with beside_data(self.exercise):
            if isinstance(call.arguments, Parcel) and call_back:
                if call.arguments.is_first:
                    self.server = Server({**solution, **self.replaced}, {}, self._files, call_back)
                self.server.ask = call_back
                outcome = self.server.answer(call, call.arguments)
                self.last_error = self.server.last_error
                return outcome
            function = self.replaced.get(call.name) or solution.get(call.name)
            if function is None:
                raise GraderFault(f"{self.exercise.solution} does not define {call.name}.")
            assert isinstance(call.arguments, tuple)
            with randomness.undisturbed():
                # A copy, as a learner process gets: the test's own arguments must stay as they are.
                return invoke(
                    partial(self._watched, function), tuple(map(_copy, call.arguments)), call, self._files
                )

    def _watched(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except BaseException as error:
            self.last_error = error
            raise


def _copy(argument: Any) -> Any:
    try:
        return copy.deepcopy(argument)
    except TypeError:  # a generator, say
        return argument


class SolutionReference:
    """Every submission is asked the same questions, so the solution answers each of them once."""

    def __init__(self, exercise: Exercise) -> None:
        self.solution = Trusted(exercise)
        self._remembered = lru_cache(maxsize=4096)(self._compute)

    def outcome(self, key: str, task: str, arguments: tuple[Any, ...]) -> Outcome:
        try:
            pickled = pickle.dumps(arguments)
        except (pickle.PicklingError, AttributeError, TypeError, CannotCross):  # a lambda, or a handle
            return self._solve(task, arguments)
        return self._remembered(task, pickled)

    def _compute(self, task: str, pickled: bytes) -> Outcome:
        return self._solve(task, pickle.loads(pickled))

    def _solve(self, task: str, arguments: tuple[Any, ...]) -> Outcome:
        """Unheard: a test that reads the learner's output must not get the solution's."""
        hook, sys.breakpointhook = sys.breakpointhook, ignore
        try:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                return self.solution.call(Call(task, arguments, GENEROUS, GENEROUS, observe=True))
        finally:
            sys.breakpointhook = hook
