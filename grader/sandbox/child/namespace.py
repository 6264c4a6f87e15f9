"""Runs a submission's statements one by one. One that fails, or is interrupted, costs no other."""

import builtins
import inspect
import marshal
import os
import pickle
import sys
import traceback
from collections.abc import Callable
from types import CodeType, ModuleType
from typing import Any

from grader.protocol.loading import CAUGHT, Endless, Failure, Load, Loaded, Run, Started, Timed
from grader.protocol.wire import Reply
from grader.sandbox.child import shell
from grader.sandbox.child.bindings import Bindings, Function, origin
from grader.sandbox.child.clock import Clock, OutOfTime
from grader.sandbox.child.endless import LoopWatch
from grader.sandbox.child.environment import Output
from grader.sandbox.child.misses import MISSES
from grader.sandbox.child.own_files import OwnFiles, statements_of
from grader.sandbox.child.raised import describe
from grader.sandbox.child.stand_ins import put_in

MAX_FAILURES = 2_000


class Namespace:
    def __init__(self, request: Load, send: Callable[[Reply], None], output: Output) -> None:
        # A real module, because dataclasses and pickle look a class's module up by name.
        module = sys.modules["__main__"] = ModuleType("__main__")
        self.names: dict[str, Any] = vars(module)
        if any(name.startswith("../") for name in request.files):  # as in `../data/prices.csv`
            os.makedirs("notebook", exist_ok=True)
            os.chdir("notebook")
        self.names["__file__"] = os.path.abspath("submission.py")
        self.request, self.send, self.output = request, send, output
        self.filenames = OwnFiles(request.sources)
        self._bindings = Bindings(self.names, request, self.filenames)
        self.answers = self._bindings.answers
        self._clock = Clock(self.filenames, request.chosen_libraries, send)
        self._position: int | None = None  # of the statement that is running
        self._cell = ""
        self._failures: list[Failure] = []
        self._flooded_at: int | None = None
        self._unwritten = ""
        self._stand_ins: dict[str, Function] = {}
        builtins.input = self._input
        MISSES.watch(self.filenames, request.files, lambda: self._position)
        LoopWatch(self.filenames, self._never_ends)

    def load(self, borrow: Callable[[str], Function]) -> Loaded:
        self._unwritten = self.filenames.write(self.request.files)
        self.filenames.import_with(self._run_file)
        shell.run_file = self._run_file
        self._stand_ins = {name: borrow(name) for name in self.request.stand_ins}
        if self.request.is_notebook:
            shell.get_ipython()
        if self.request.pickled:
            self.send(Started(-1))
            self._restore(self.request.pickled)
        return self.run(self.request.run)

    def run(self, request: Run) -> Loaded:
        bindings = self._bindings
        bindings.unsettle()
        interrupted = next((each.position for each in request.statements if not self._finishes(each)), None)
        defined = {name: origin(function) for name, function in self.answers.items()}
        if interrupted is None:
            bindings.settle()
            for name, correct in self._stand_ins.items():
                put_in(self.names, name, self.answers.get(name), correct, self.request.stand_ins[name])
            self._stand_ins = {}
        return Loaded(
            defined=defined,
            failures=self._failures,
            missed=MISSES.in_statements(),
            opened=list(MISSES.opened),
            shadowed={name: at for name, at in bindings.shadowed.items() if name not in self.answers},
            finished=bindings.finished,
            flooded_at=self._flooded_at,
            interrupted=interrupted,
            unwritten=self._unwritten,
        )

    def _finishes(self, statement: Timed) -> bool:
        """False if it had to be interrupted."""
        self.send(Started(statement.position))
        code = marshal.loads(statement.marshalled)
        self._position = statement.position
        if code.co_filename != self._cell and (pyplot := sys.modules.get("matplotlib.pyplot")):
            pyplot.close("all")  # as Jupyter does when a cell ends
        self._cell = code.co_filename
        try:
            self._evaluate(code, statement)
        except OutOfTime:
            return False
        except BaseException as error:
            self._fail(Failure(statement.position, describe(error, self.filenames)))
        finally:
            self._bindings.follow(code, statement.position)
            self._position = None
            if self._flooded_at is None and self.output.flooded:
                self._flooded_at = statement.position
        return True

    def _evaluate(self, code: CodeType, statement: Timed) -> None:
        with self._clock.limit(statement.seconds, statement.library_seconds):
            awaited = eval(code, self.names)
            if code.co_flags & inspect.CO_COROUTINE:
                from grader.sandbox.child.awaiting import run_to_end

                run_to_end(awaited)

    def _run_file(self, path: str, names: dict[str, Any]) -> None:
        for code, line in statements_of(path):
            try:
                exec(code, names)
            except BaseException as error:
                if self._position is None or (not isinstance(error, OutOfTime) and self._is_guarded()):
                    raise  # for a call's outcome to show, or for the learner's own `except`
                raised = None if isinstance(error, OutOfTime) else describe(error, self.filenames)
                self._fail(Failure(self._position, raised, (path, line)))
                if raised is None:
                    self._clock.restart()
                    self.send(Started(self._position))

    def _is_guarded(self) -> bool:
        codes = (frame.f_code for frame, _ in traceback.walk_stack(sys._getframe()))
        return any(CAUGHT in code.co_names for code in codes if code.co_filename in self.filenames)

    def _never_ends(self, lent: tuple[int, ...]) -> None:
        """It is stopped just as its time limit would have stopped it."""
        if self._position is None:
            self.send(Endless(lent))
        elif not lent:
            raise OutOfTime

    def _fail(self, failure: Failure) -> None:
        if len(self._failures) < MAX_FAILURES:
            self._failures.append(failure)

    def _input(self, prompt: object = "") -> str:
        """An answer that pauses for Enter gets it. What a statement would be told cannot be known."""
        if self._position is not None:
            raise EOFError("nobody can answer input() during grading")
        return ""

    def _restore(self, pickled: bytes) -> None:
        functions = pickle.loads(pickled)
        # Functions pickled together share one dictionary of globals, which becomes the namespace.
        for function in functions.values():
            if getattr(function, "__globals__", {}).get("__name__") == "__main__":
                self.names = self._bindings.names = function.__globals__
        self.answers.update(each for each in functions.items() if self._bindings.is_answer(*each))
