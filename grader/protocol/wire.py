"""What the judge and a learner process say to each other.

Requests are pickled, because the judge is trusted. Replies never are: they are typed MessagePack.
"""

import pickle
from typing import IO

import msgspec

from grader.limits import Stop
from grader.protocol.calls import Ask, Call, Outcome
from grader.protocol.loading import Endless, InLibrary, Load, Loaded, Ready, Run, Started
from grader.protocol.screening import Screen
from grader.values.packing import MAX_BYTES

HEADER_BYTES = 4
MAX_REPLY_BYTES = MAX_BYTES + 100 * 2**20


Request = Load | Run | Call | Screen | Outcome
Reply = Ready | Started | InLibrary | Endless | Loaded | Ask | Outcome
decode_reply = msgspec.msgpack.Decoder(Reply).decode
_encode_into = msgspec.msgpack.Encoder().encode_into


def request_bytes(request: Request) -> bytes:
    body = pickle.dumps(request, pickle.HIGHEST_PROTOCOL)
    return len(body).to_bytes(HEADER_BYTES, "big") + body


def reply_bytes(reply: Reply) -> bytearray:
    framed = bytearray(HEADER_BYTES)
    try:
        _encode_into(reply, framed, HEADER_BYTES)
    except MemoryError:
        return reply_bytes(Outcome(stop=Stop.MEMORY))
    framed[:HEADER_BYTES] = (len(framed) - HEADER_BYTES).to_bytes(HEADER_BYTES, "big")
    return framed


def read_request(stream: IO[bytes]) -> Request | None:
    header = stream.read(HEADER_BYTES)
    return pickle.loads(stream.read(int.from_bytes(header, "big"))) if header else None
