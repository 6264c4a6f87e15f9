"""What the judge and a learner process say to each other.

Requests are pickled, because the judge is trusted. Replies never are: they are typed MessagePack.
"""

import pickle
from enum import StrEnum
from typing import IO, Annotated, Any

import msgspec
from msgspec import Meta, Struct

from grader.sandbox.plain import Packed

HEADER_BYTES = 4
MAX_REPLY_BYTES = 8 * 2**20
MAX_PATH_POINTS = 2_000
MAX_FRAMES = 8
MAX_PRINTED = 1_000
OUTPUT_CAP = 200_000

Text = Annotated[str, Meta(max_length=MAX_PRINTED)]
Point = Annotated[tuple[float, ...], Meta(min_length=1, max_length=2)]


class Stop(StrEnum):
    """Why code was stopped before it finished."""

    CALLS = "calls"
    FUEL = "fuel"
    CPU = "cpu"
    WAITING = "waiting"
    MEMORY = "memory"
    THREADS = "threads"
    DISK = "disk"
    CRASH = "crash"


class Load(Struct):
    """Answered by a `Started` for each statement, then `Loaded`."""

    statements: list[tuple[int, bytes]]  # position in the program, marshalled code
    files: dict[str, bytes]
    tasks: tuple[str, ...]
    stubs: tuple[str, ...] = ()
    stand_ins: dict[str, list[str]] = {}  # with the names of their parameters
    pickled: bytes | None = None  # functions from a running notebook
    filenames: frozenset[str] = frozenset()  # those of the learner's own code objects


class Patch(Struct, frozen=True):
    """Code that rebinds one of the learner's names, for one call alone."""

    name: str
    source: str
    filename: str


class Call(Struct):
    """Answered by an `Outcome`, after any number of `Ask`s."""

    name: str
    arguments: tuple[Any, ...] | Packed  # packed when they come from another process
    max_calls: int
    fuel: int | None = None  # lines of the learner's code that may run
    observe: bool = False  # record the path and the output
    patch: Patch | None = None


class Screen(Struct):
    """Tries a public call with each patch: a round trip for each would cost more than the calls.

    The outcome's value is the position of the first that returns these numbers, or None.
    """

    call: Call
    patches: list[Patch]
    numbers: list[float]
    rel: float
    abs: float


class Raised(Struct, frozen=True):
    kind: Text
    message: Text
    frames: Annotated[list[tuple[Text, int]], Meta(max_length=MAX_FRAMES)] = []

    @property
    def is_numerical(self) -> bool:
        """What `math` raises where NumPy returns inf or NaN: a wrong path, not broken code."""
        outside = self.kind == "ValueError" and self.message.startswith(("math domain", "expected a "))
        return outside or self.kind in ("OverflowError", "FloatingPointError")


class Outcome(Struct, tag=True, omit_defaults=True):
    value: Packed = None
    raised: Raised | None = None
    stop: Stop | None = None
    calls: int = 0
    unused: list[int] = []  # positions of function arguments that were never called
    lines: int = 0
    changed_arguments: bool = False
    path: Annotated[list[Point], Meta(max_length=MAX_PATH_POINTS)] = []
    printed: Text = ""
    flooded: bool = False

    @property
    def returned(self) -> bool:
        return not (self.raised or self.stop)

    @property
    def is_broken_code(self) -> bool:
        """It raised, and not because a limit or a runaway path made it."""
        return self.raised is not None and not (self.stop or self.raised.is_numerical)


class Ask(Struct, tag=True):
    """A call of a function in another process. Answered by an `Outcome`."""

    name: str
    arguments: Packed


class Started(Struct, tag=True):
    position: int


class Loaded(Struct, tag=True):
    defined: dict[str, tuple[Text, int]]  # each task that is a function, and where it begins
    failures: list[tuple[int, Raised]]
    shadowed: dict[str, int]  # a module or function's name, and the statement that made it something else
    flooded_at: int | None


class Ready(Struct, tag=True):
    """Sent before any of the learner's code runs, so a process that fails earlier is the grader's fault."""


Request = Load | Call | Screen | Outcome
Reply = Ready | Started | Loaded | Ask | Outcome
decode_reply = msgspec.msgpack.Decoder(Reply).decode
_encode_reply = msgspec.msgpack.Encoder().encode


def _framed(body: bytes) -> bytes:
    return len(body).to_bytes(HEADER_BYTES, "big") + body


def request_bytes(request: Request) -> bytes:
    return _framed(pickle.dumps(request, pickle.HIGHEST_PROTOCOL))


def reply_bytes(reply: Reply) -> bytes:
    return _framed(_encode_reply(reply))


def read_request(stream: IO[bytes]) -> Request | None:
    header = stream.read(HEADER_BYTES)
    return pickle.loads(stream.read(int.from_bytes(header, "big"))) if header else None
