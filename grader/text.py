"""Keeps other people's text harmless, and numbers short."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode("ascii"), text)


def points(score: float | None) -> str:
    return "no score" if score is None else f"{score:.2f}".rstrip("0").rstrip(".")


def top_level_names(code: str) -> list[str]:
    """Those that a line plainly defines or assigns to. The code is not parsed, so it may be broken."""
    bound = re.findall(r"(?m)^(?:(?:def|class) +(\w+)|(\w+(?: *, *\w+)*) *=(?!=))", code)
    return [name for defined, assigned in bound for name in re.findall(r"\w+", defined or assigned)]
