"""A workspace can bring its own course, which is code. A folder that someone else sent must not run it."""

import hashlib
from contextlib import suppress
from pathlib import Path

from grader.bundle import cache_folder
from grader.errors import UserError


def trust(root: Path) -> None:
    """Remembers a workspace that this user made."""
    with suppress(OSError):  # it can still be used from inside
        _mark(root).parent.mkdir(parents=True, exist_ok=True)
        _mark(root).touch()


def require_trust(root: Path) -> None:
    if not (Path.cwd().resolve().is_relative_to(root.resolve()) or _mark(root).exists()):
        raise UserError(
            f"{root} brings its own course, which would run as you. "
            "If the folder is yours, run this inside it. For someone else's work, use `grader grade`."
        )


def _mark(root: Path) -> Path:
    return cache_folder() / "workspaces" / hashlib.sha256(bytes(root.resolve())).hexdigest()[:24]
