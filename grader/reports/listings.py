"""The learner's code as numbered, highlighted lines."""

from collections.abc import Iterator
from functools import cache, lru_cache
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from grader.results import Listing, Place

if TYPE_CHECKING:
    from pygments.lexer import Lexer

CONTEXT_LINES = 40  # shown on each side of a marked line
LONGEST_LINE = 400
SHORTEST_FOLD = 2
TOKEN_CLASSES = {
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Name.Function": "function",
    "Token.Name.Builtin": "function",
    "Token.Literal.String.Doc": "docstring",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "number",
    "Token.Comment": "comment",
}


class ListedLine(NamedTuple):
    number: int | None  # None stands for lines that were left out
    html: Markup
    marked: bool = False


@lru_cache(maxsize=256)
def listing_lines(listing: Listing, *places: Place | None) -> tuple[ListedLine, ...]:
    start = listing.start
    source = listing.source.replace("\r\n", "\n").rstrip().split("\n")
    marked = {place.line for place in places if place and is_listed(place, listing)}
    middles = marked or {start.line + CONTEXT_LINES}
    wanted = source[: max(middles) + CONTEXT_LINES + 1 - start.line]

    def reason_to_fold(entry: tuple[int, tuple[str, bool]]) -> str:
        number, (_, continues_docstring) = entry
        if all(abs(number - middle) > CONTEXT_LINES for middle in middles):
            return "earlier lines" if number < min(middles) else "more"
        return "more lines of docstring" if continues_docstring and number not in marked else ""

    lines: list[ListedLine] = []
    for reason, run in groupby(enumerate(_highlight("\n".join(wanted)), start.line), reason_to_fold):
        entries = list(run)
        if reason and len(entries) >= SHORTEST_FOLD:
            lines.append(_gap(len(entries), reason))
        else:
            lines += [ListedLine(number, Markup(html), number in marked) for number, (html, _) in entries]
    if len(wanted) < len(source):
        lines.append(_gap(len(source) - len(wanted), "more"))
    return tuple(lines)


def is_listed(place: Place, listing: Listing | None) -> bool:
    if listing is None:
        return False
    start = listing.start
    is_beside = (place.file, place.cell, place.function) == (start.file, start.cell, start.function)
    return is_beside and 0 <= place.line - start.line <= listing.source.rstrip().count("\n")


def _gap(count: int, what: str) -> ListedLine:
    return ListedLine(None, Markup(f"{count} {what}"))


def _highlight(source: str) -> Iterator[tuple[str, bool]]:
    """Each line's HTML, and whether the line began inside a docstring."""
    html, width, continues_docstring = "", 0, False
    for _, token, text in lexer().get_tokens_unprocessed(source + "\n"):
        kind = _class_of(token)
        for index, piece in enumerate(text.split("\n")):
            if index:
                yield html + "…" * (width > LONGEST_LINE), continues_docstring
                html, width, continues_docstring = "", 0, kind == "docstring"
            if shown := escape(piece[: max(LONGEST_LINE - width, 0)], quote=False):
                html += f'<span class="{kind}">{shown}</span>' if kind else shown
            width += len(piece)


@cache
def _class_of(token: object) -> str:
    return next((kind for prefix, kind in TOKEN_CLASSES.items() if str(token).startswith(prefix)), "")


@cache
def lexer() -> "Lexer":
    from pygments.lexers.python import PythonLexer

    return PythonLexer()
