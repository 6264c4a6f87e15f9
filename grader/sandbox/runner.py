"""The learner process: loads one submission, then answers the judge's calls."""

import __future__

import builtins
import inspect
import io
import math
import os
import pickle
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from grader.sandbox.habits import Output, reseed, silence_progress_bars
from grader.sandbox.invoke import StoppedElsewhere, invoke
from grader.sandbox.messages import (
    Ask,
    Call,
    Load,
    Outcome,
    Patch,
    Ready,
    Reply,
    Screen,
    Started,
    read_request,
    reply_bytes,
)
from grader.sandbox.namespace import Namespace
from grader.sandbox.plain import Handle, numbers, pack, unpack
from grader.sandbox.recorded import by_position

_exit = os._exit


def _undefined(*arguments: Any) -> None:
    raise NameError("this function was not defined when the submission was loaded again")


class Runner:
    def __init__(self, requests: int, replies: int) -> None:
        self.requests = open(requests, "rb")  # noqa: SIM115 - open until the process ends
        self.replies = open(replies, "wb")  # noqa: SIM115
        self.output = Output()
        self.lent: dict[str, Callable[..., Any]] = {}
        self.namespace: Namespace

    def send(self, reply: Reply) -> None:
        self.replies.write(reply_bytes(reply))
        self.replies.flush()

    def serve(self) -> Outcome:
        """Answers requests, until one is the outcome of a call that this process asked for."""
        while request := read_request(self.requests):
            if isinstance(request, Outcome):
                return request
            if isinstance(request, Load):
                self.send(self.load(request))
            else:
                self.send(self.call(request) if isinstance(request, Call) else self.screen(request))
        raise EOFError("the judge has gone")

    def load(self, request: Load) -> Reply:
        self.namespace = Namespace(request)
        loaded = self.namespace.load(lambda position: self.send(Started(position)), self.output)
        for name, parameters in request.stand_ins.items():
            self.namespace.rebind(name, self.stand_in(name, parameters))
        return loaded

    def call(self, request: Call) -> Outcome:
        sent = request.arguments
        arguments = sent if isinstance(sent, tuple) else unpack(sent, self.borrow)
        relayed = arguments is not sent
        function = self.lent.get(request.name) or self.namespace.answers.get(request.name, _undefined)
        if request.patch:
            function = self.patched(request.name, request.patch)
        self.output.take()
        outcome = invoke(
            function, arguments, request, self.namespace.filenames, self.lend if relayed else None
        )
        outcome.flooded = self.output.flooded
        if request.observe:
            outcome.printed = self.output.take()
        return outcome

    def screen(self, request: Screen) -> Outcome:
        is_close = partial(math.isclose, rel_tol=request.rel, abs_tol=request.abs)
        pickled = pickle.dumps(request.call)  # each try gets arguments that no other has changed
        for position, patch in enumerate(request.patches):
            call = pickle.loads(pickled)
            call.patch = patch
            got = list(numbers(unpack(self.call(call).value)))
            if len(got) == len(request.numbers) and all(map(is_close, got, request.numbers)):
                return Outcome(position)
        return Outcome()

    def patched(self, task: str, patch: Patch) -> Callable[..., Any]:
        names, name = self.namespace.names, patch.name

        def run_with_patch(*arguments: Any) -> Any:
            original = names[name]
            try:
                exec(
                    compile(patch.source, patch.filename, "exec", __future__.annotations.compiler_flag), names
                )
                return (names if name == task else self.namespace.answers)[task](*arguments)
            finally:
                names[name] = original

        return run_with_patch

    def lend(self, function: Callable[..., Any]) -> Handle:
        name = f"#{id(function)}"
        self.lent[name] = function
        return Handle(name)

    def borrow(self, name: str) -> Callable[..., Any]:
        def call_elsewhere(*arguments: Any) -> Any:
            self.send(Ask(name, pack(arguments, self.lend)))
            outcome = self.serve()
            if outcome.stop:
                raise StoppedElsewhere
            if outcome.raised:
                kind = getattr(builtins, outcome.raised.kind, None)
                is_builtin = isinstance(kind, type) and issubclass(kind, Exception)
                raise (kind if kind and is_builtin else RuntimeError)(outcome.raised.message)
            return unpack(outcome.value, self.borrow)

        return call_elsewhere

    def stand_in(self, name: str, parameters: list[str]) -> Callable[..., Any]:
        """Takes the learner's own parameters, and passes on by position those that the task has."""
        correct = self.borrow(name)
        own = self.namespace.answers.get(name)

        def stand_in(*arguments: Any, **keywords: Any) -> Any:
            if own and (keywords or len(arguments) < len(parameters)):
                bound = inspect.signature(own).bind(*arguments, **keywords)
                bound.apply_defaults()
                arguments = bound.args
            elif keywords:
                arguments = by_position(parameters, arguments, keywords)
            return correct(*arguments[: len(parameters)])

        return stand_in


def run(requests: int, replies: int) -> NoReturn:
    try:
        runner = Runner(requests, replies)
        sys.stdin = io.StringIO()
        sys.stdout = sys.stderr = runner.output
        reseed()
        silence_progress_bars()
        runner.send(Ready())
        runner.serve()
    finally:
        _exit(1)
