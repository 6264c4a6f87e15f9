"""Correct functions for follow-through credit.

The learner chooses their arguments, so they run in a second sandbox that has loaded the solution,
and the judge only passes messages between the two.
"""

import msgspec

from grader.limits import Stop
from grader.protocol.calls import Ask, Call, Outcome
from grader.sandbox.host.session import Session

MAX_REMEMBERED = 20_000
MAX_REMEMBERED_BYTES = 500


class StandIns:
    def __init__(self, solution: Session, names: tuple[str, ...], remembered: dict[bytes, Outcome]) -> None:
        self.solution = solution
        self.names = names
        self.remembered = remembered

    def answer(self, ask: Ask, learner: Session) -> Outcome:
        if ask.name not in self.names:
            return Outcome(stop=Stop.CRASH)
        key = msgspec.msgpack.encode(ask)
        if key in self.remembered:
            return self.remembered[key]
        calls = learner.limits.calls
        # A function that the learner passed to the stand-in is called back in the learner's process.
        self.solution.answer = lambda back, _: learner.call(Call(back.name, back.arguments, calls))
        outcome = self.solution.call(Call(ask.name, ask.arguments, calls))
        is_pure = b"handle" not in key and not outcome.stop
        if is_pure and len(key) + len(msgspec.msgpack.encode(outcome)) <= MAX_REMEMBERED_BYTES:
            if len(self.remembered) >= MAX_REMEMBERED:
                self.remembered.clear()
            self.remembered[key] = outcome
        return outcome
