"""Keeps other people's text harmless, and numbers short."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode("ascii"), text)


def points(score: float | None) -> str:
    return "no score" if score is None else f"{score:.2f}".rstrip("0").rstrip(".")
