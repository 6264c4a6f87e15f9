"""The learner process: loads one submission, then answers the judge's calls."""

import builtins
import io
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from grader.protocol.calls import Ask, Call, Outcome, Parcel
from grader.protocol.loading import Load, Ready, Run
from grader.protocol.wire import Reply, read_request, reply_bytes
from grader.sandbox.child.environment import Output
from grader.sandbox.child.invoke import StoppedElsewhere, invoke
from grader.sandbox.child.namespace import Namespace
from grader.sandbox.child.patches import applied, patched, screen
from grader.sandbox.child.serving import Server
from grader.values import randomness
from grader.values.packing import ByName, pack, unpack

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
        self.server: Server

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
            elif isinstance(request, Run):
                self.send(self.namespace.run(request))
            else:
                self.send(self.call(request) if isinstance(request, Call) else screen(request, self.call))
        raise EOFError("the judge has gone")

    def load(self, request: Load) -> Reply:
        self.namespace = Namespace(request, self.send, self.output)
        return self.namespace.load(self.borrow)

    def call(self, request: Call) -> Outcome:
        sent = request.arguments
        if isinstance(sent, Parcel):
            return self.operate(request, sent)
        arguments = sent if isinstance(sent, tuple) else unpack(sent, self.borrow)
        relayed = arguments is not sent
        function = self.lent.get(request.name) or self.namespace.answers.get(request.name, _undefined)
        if request.patch:
            function = patched(self.namespace, request.name, request.patch)
        self.output.take()
        outcome = invoke(
            function, arguments, request, self.namespace.filenames, self.lend if relayed else None
        )
        outcome.flooded = self.output.flooded
        if request.observe:
            outcome.printed = self.output.take()
        return outcome

    def operate(self, request: Call, parcel: Parcel) -> Outcome:
        namespace = self.namespace
        if parcel.is_first:
            self.server = Server(namespace.names, namespace.answers, namespace.filenames, self.ask)
        with applied(namespace, request.patch):
            return self.server.answer_quietly(request, parcel)

    def ask(self, ask: Ask) -> Outcome:
        self.send(ask)
        return self.serve()

    def lend(self, function: Callable[..., Any]) -> ByName:
        name = f"#{id(function)}"
        self.lent[name] = function
        return ByName(name)

    def borrow(self, name: str) -> Callable[..., Any]:
        def call_elsewhere(*arguments: Any) -> Any:
            outcome = self.ask(Ask(name, pack(arguments, self.lend)))
            if outcome.stop:
                raise StoppedElsewhere
            if outcome.raised:
                kind = getattr(builtins, outcome.raised.kind, None)
                is_builtin = isinstance(kind, type) and issubclass(kind, Exception)
                raise (kind if kind and is_builtin else RuntimeError)(outcome.raised.message)
            return unpack(outcome.value, self.borrow)

        return call_elsewhere


def run(requests: int, replies: int) -> NoReturn:
    try:
        runner = Runner(requests, replies)
        sys.stdin = io.StringIO()
        sys.stdout = sys.stderr = runner.output
        randomness.seed()
        runner.send(Ready())
        runner.serve()
    finally:
        _exit(1)
