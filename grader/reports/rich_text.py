"""Anyone's Markdown, LaTeX or HTML, as HTML in which nothing runs or loads."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from html import escape
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.reports.formulas import LONGEST_FORMULA, Macros, mathml

# Past these, a piece is shown as plain text. Pictures do not count.
LONGEST_MARKDOWN = 50_000
LONGEST_HTML = 1_000_000
DEEPEST_HTML = 100  # an HTML parser takes quadratic time over elements that are left open
PICTURE_CHARACTERS = 50_000_000  # on one page


def _names(text: str) -> set[str]:
    return set(text.split())


_MATH_TAGS = _names(
    "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt "
    "mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_MATH_ATTRIBUTES = _names(
    "accent accentunder columnalign display displaystyle fence form largeop linethickness lspace mathcolor "
    "mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy title width"
)
_TAGS = nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer"} | {"font", "tfoot"} | _MATH_TAGS
_ATTRIBUTES = {
    "*": {"align", "style"},
    "a": {"href"},
    "font": {"color"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    **dict.fromkeys(("td", "th"), {"colspan", "rowspan"}),
    **dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES),
}
# None of these takes an address, or moves anything out of its place.
_STYLES = _names("background-color color font-style font-weight padding-right text-align text-decoration")
_NEED_NO_END = _names("br col dd dt hr img input li link meta option p tbody td tfoot th thead tr")

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_WITHIN = rf"(?:\\[^(\[]|[^\\]){{1,{LONGEST_FORMULA}}}?"
# As in Jupyter, formulas are taken out before Markdown is read. A Markdown plugin would come too late for
# one whose second line starts with a minus, which has by then become a list.
_FORMULA = re.compile(
    rf"""^[ ]*(?P<fence>```+(?![^\n]*`)|~~~+).*?(?:^[ ]*(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`++)(?:(?!\n\n).)+?(?<!`)(?P=ticks)(?!`)
    | \$\$(?P<block>{_WITHIN})\$\$
    | \$(?P<inline>(?:\\.|(?!\n\s*\n)[^\\$]){{1,{LONGEST_FORMULA}}}+)(?!(?<=\s)\$\d)\$
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}{_WITHIN}\\end\{{(?P=name)\}})
    | \\\\?\[(?!\w+\\\])(?P<brackets>{_WITHIN})\\\\?\]
    | \\\\?\((?P<parentheses>{_WITHIN})\\\\?\)
    | \\[\\$`]""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_PLACEHOLDER = re.compile("\ue000([0-9]+)\ue001")
_LITERAL_OR_PLACEHOLDER = re.compile(rf"<code\b.*?(?:</code>|\Z)|<[^<>]*>|{_PLACEHOLDER.pattern}", re.DOTALL)
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)")
_EMBEDDED = re.compile(r"data:image/(?:png|jpe?g|gif|webp|bmp|svg\+xml);base64,\s?[A-Za-z0-9+/=\r\n]+")
_SVG = re.compile(r"<svg\b.*?(?:</svg>|\Z)", re.DOTALL)
_SVG_NAMESPACE = 'xmlns="http://www.w3.org/2000/svg"'


class RichText:
    """Renders the pieces of one page, which share their macros and their room for pictures.

    A course's author is `trusted`: their links work, and their pictures may be on the web.
    """

    def __init__(self, trusted: bool = False) -> None:
        self.trusted = trusted
        self._macros = Macros()
        self._embedded: dict[str, str] = {}
        self._room = PICTURE_CHARACTERS

    def markdown(self, text: str, pictures: Mapping[str, str]) -> Markup:
        """`pictures` has a data address for each name that an image may use."""
        text = _EMBEDDED.sub(lambda found: self._set_aside(found[0]), text)
        if len(text) > LONGEST_MARKDOWN:
            return as_written(text)
        formulas: list[re.Match[str]] = []

        def take_out(found: re.Match[str]) -> str:
            if found.lastgroup in (None, "fence", "ticks"):
                return found[0]
            formulas.append(found)
            return f"\ue000{len(formulas) - 1}\ue001"

        def put_back(found: re.Match[str]) -> str:
            if found[1]:
                return self._formula(formulas[int(found[1])])
            return _PLACEHOLDER.sub(lambda within: escape(formulas[int(within[1])][0]), found[0])

        html = _MARKDOWN.render(_FORMULA.sub(take_out, text.replace("\ue000", "")))
        html = _TAG.sub(_escape_unknown, self._without_svg(html))
        try:
            return self._clean(_LITERAL_OR_PLACEHOLDER.sub(put_back, html), pictures)
        except (IndexError, ValueError):  # too large, or a character reference spelled a placeholder
            return as_written(text)

    def html(self, html: str, pictures: Mapping[str, str]) -> Markup:
        """Empty if nothing of it can be shown."""
        html = _EMBEDDED.sub(lambda found: self._set_aside(found[0]), self._without_svg(html))
        try:
            clean = self._clean(html, pictures)
        except ValueError:
            return Markup()
        return clean if "<img" in clean or re.sub(r"<[^<>]*>", "", clean).strip() else Markup()

    def picture(self, address: str) -> Markup:
        return Markup('<img src="{}" alt="Figure">').format(self._fitted(address))

    def _formula(self, found: re.Match[str]) -> str:
        latex = self._macros.expand(found[found.lastgroup or 0])
        display = "inline" if found.lastgroup in ("inline", "parentheses") else "block"
        return str(mathml(latex, display)) if latex.strip() else ""

    def _without_svg(self, html: str) -> str:
        return _SVG.sub(lambda found: f'<img src="{self._set_aside(svg_address(found[0]))}">', html)

    def _set_aside(self, address: str) -> str:
        name = f"embedded-picture-{len(self._embedded)}"
        self._embedded[name] = address
        return name

    def _fitted(self, address: str) -> str:
        self._room -= len(address)
        return address if self._room >= 0 else _label("Left out: too many pictures for one page")

    def _clean(self, html: str, pictures: Mapping[str, str]) -> Markup:
        def local(tag: str, attribute: str, value: str) -> str:
            if attribute != "src":
                return value
            name = unquote(value).removeprefix("./")
            address = self._embedded.get(name) or pictures.get(name) or self.trusted and value
            return self._fitted(address) if address else _label(f"Picture not handed in: {name[:70]}")

        if len(html) > LONGEST_HTML or _is_too_deep(html):
            raise ValueError("it would take too long")
        clean = nh3.clean(
            html.encode(errors="replace").decode(),
            tags=_TAGS,
            clean_content_tags={"script", "style", "iframe", "title", "button"},
            attributes=_ATTRIBUTES,
            attribute_filter=local,
            filter_style_properties=_STYLES,
            url_schemes={"attachment", "file", "http", "https", "mailto"},
            link_rel=None,
        )
        # A student's link shows its address, and goes nowhere.
        return Markup(clean if self.trusted else re.sub(r'(<a(?: \w+="[^"]*")*?) href=', r"\1 title=", clean))


@lru_cache(maxsize=64)
def markdown_html(text: str) -> Markup:
    return Markup('<div class="notebook"><div class="prose">{}</div></div>').format(
        RichText().markdown(text, {})
    )


def as_written(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text) if text.strip() else Markup()


def svg_address(svg: str) -> str:
    """A browser runs no script in an SVG that is shown as an image, and loads nothing for it."""
    if "xmlns=" not in svg:
        svg = svg.replace("<svg", f"<svg {_SVG_NAMESPACE}", 1)
    return "data:image/svg+xml;base64," + b64encode(svg.strip().encode(errors="replace")).decode()


def _label(text: str) -> str:
    size = f'width="{8 * len(text) + 16}" height="28"'
    return svg_address(
        f'<svg {size}><text x="8" y="18" font-family="monospace" font-size="13">{escape(text)}</text></svg>'
    )


def _escape_unknown(tag: re.Match[str]) -> str:
    """Keeps prose such as `x<y and y>z` or `<class 'int'>`, which a browser would take for a tag."""
    return tag[0] if tag[2].lower() in _TAGS or tag[2].lower() == "style" else escape(tag[0])


def _is_too_deep(html: str) -> bool:
    left_open: Counter[str] = Counter()
    depth = 0
    for slash, name in _TAG.findall(html.lower()):
        if name not in _NEED_NO_END and (left_open[name] or not slash):
            step = -1 if slash else 1
            left_open[name] += step
            if (depth := depth + step) > DEEPEST_HTML:
                return True
    return False
