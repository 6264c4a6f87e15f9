"""Small records in a workspace's `.grader` folder. Losing one costs a recheck or a hint, never work."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

Record = TypeVar("Record")


def recall(path: Path, kind: type[Record]) -> Record | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def keep(path: Path, record: object) -> None:
    with suppress(OSError):  # a read-only workspace can still be checked
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode(record))
