"""A notebook's cells and saved outputs, as its author saw them. It needs the style sheet notebook.css."""

import json
import re
import time
from base64 import b64encode
from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from mimetypes import guess_type
from typing import Any

import msgspec
from markupsafe import Markup
from msgspec import Struct
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from grader.gradebook.records import Upload
from grader.reports.rich_text import RichText, as_written, svg_address
from grader.results import Place, WrittenAnswer
from grader.source.reading import Ungradable, read_submission
from grader.templating import render

MAX_CELLS = 3_000
MAX_OUTPUTS = 200  # of one cell
OUTPUT_LINES, OUTPUT_CHARACTERS = 100, 10_000  # kept from each end of what a cell printed
LONGEST_COLOURED = 30_000
LONGEST_CELL = 500_000
# Past either of these, the rest of a page is plain text without outputs.
CPU_SECONDS = 3
PAGE_CHARACTERS = 60_000_000

_BITMAPS = ("image/png", "image/jpeg", "image/gif", "image/webp")
_SVG = "image/svg+xml"
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]|\x08+")
_LEXER = PythonLexer(stripnl=False)
_FORMATTER = HtmlFormatter(nowrap=True)


class _Output(Struct):
    output_type: str = ""
    name: str = ""
    text: Any = ""
    traceback: list[str] = []
    data: dict[str, Any] = {}


class _SavedCell(Struct):
    cell_type: str = "code"
    source: Any = ""
    outputs: Any = None
    attachments: Any = None


class _SavedNotebook(Struct):
    cells: list[_SavedCell]


class _ShownCell(Struct):
    label: str
    anchor: str
    kind: str
    body: Markup
    outputs: Sequence[tuple[str, Markup]] = ()


def notebook_html(upload: Upload, places: Collection[Place] = ()) -> Markup:
    """The whole hand-in, with the lines at `places` marked."""
    return _html(upload, None, places)


def lesson_html(cells: Sequence[Mapping[str, Any]], files: Mapping[str, bytes]) -> Markup:
    """A course's own notebook, whose links and interactive outputs work."""
    page = _NotebookView(files, (), trusted=True)
    saved = enumerate(msgspec.convert(cells, list[_SavedCell]), start=1)
    return Markup(render("notebook.html", cells=[page.cell(cell, at) for at, cell in saved], notice=""))


def answer_html(upload: Upload, written: WrittenAnswer) -> Markup:
    return _html(upload, written.cells, ())


def _html(upload: Upload, wanted: Collection[int] | None, places: Collection[Place]) -> Markup:
    try:
        cells = _saved_cells(upload)
    except Ungradable as error:
        return Markup(render("notebook.html", cells=(), notice=error.message))
    page = _NotebookView(upload.helpers, places)
    chosen = [number for number in cells if wanted is None or number is None or number in wanted]
    shown = [page.cell(cells[number], number) for number in chosen[:MAX_CELLS]]
    if wanted is None:
        modules = [name for name in upload.helpers if name.endswith(".py")][:MAX_CELLS]
        shown += [page.module(name, upload.helpers[name].decode(errors="replace")) for name in modules]
    notice = f"Only the first {MAX_CELLS:,} cells are shown." if len(chosen) > MAX_CELLS else ""
    return Markup(render("notebook.html", cells=shown, notice=notice))


def _saved_cells(upload: Upload) -> Mapping[int | None, _SavedCell]:
    try:
        notebook = msgspec.json.decode(upload.content, type=_SavedNotebook)
    except (ValueError, RecursionError):
        try:  # Python's own reader takes a byte order mark, NaN and half an emoji
            notebook = msgspec.convert(json.loads(upload.content), _SavedNotebook)
        except (ValueError, RecursionError):  # a script, or an old or damaged notebook
            submission = read_submission(upload.filename, upload.content)
            cells = {cell.number: _SavedCell("code", cell.source) for cell in submission.cells}
            cells |= {cell.number: _SavedCell("markdown", cell.source) for cell in submission.text_cells}
            return {number: cells[number] for number in sorted(cells, key=lambda number: number or 0)}
    return dict(enumerate(notebook.cells, start=1))


class _NotebookView:
    def __init__(self, files: Mapping[str, bytes], places: Collection[Place], trusted: bool = False) -> None:
        self._places = places
        self._rich = RichText(trusted)
        self._deadline = time.thread_time() + CPU_SECONDS
        self._room = PAGE_CHARACTERS
        self._files = {
            name: f"data:{kind};base64,{b64encode(content).decode()}"
            for name, content in files.items()
            if (kind := guess_type(name)[0]) in (*_BITMAPS, _SVG)
        }

    def cell(self, cell: _SavedCell, number: int | None) -> _ShownCell:
        label, anchor, source = str(number or ""), f"cell-{number or 0}", _text(cell.source)
        if cell.cell_type == "code":
            outputs = list(self._outputs(cell.outputs))
            return _ShownCell(label, anchor, "source", self._code(source, number, None), outputs)
        if cell.cell_type != "markdown" or self._is_spent():
            return _ShownCell(label, anchor, "prose", _plain(source))
        attachments = cell.attachments if isinstance(cell.attachments, dict) else {}
        pasted = {f"attachment:{name}": _picture(data) for name, data in attachments.items()}
        return _ShownCell(label, anchor, "prose", self._rich.markdown(source, ChainMap(pasted, self._files)))

    def module(self, name: str, source: str) -> _ShownCell:
        return _ShownCell(name, f"file-{name}", "source module", self._code(source, None, name))

    def _is_spent(self) -> bool:
        return not self._rich.trusted and (self._room < 0 or time.thread_time() > self._deadline)

    def _code(self, source: str, cell: int | None, file: str | None) -> Markup:
        if len(source) > LONGEST_COLOURED or self._is_spent():
            return _plain(source)
        marked = {place.line for place in self._places if (place.cell, place.file) == (cell, file)}
        lines = enumerate(highlight(source.rstrip(), _LEXER, _FORMATTER).split("\n")[:-1], start=1)
        html = "".join(f'<span class="row{" marked" * (at in marked)}">{line}\n</span>' for at, line in lines)
        return Markup(f"<pre>{html}</pre>")

    def _outputs(self, saved: Any) -> Iterator[tuple[str, Markup]]:
        try:
            outputs = _joined_streams(msgspec.convert(saved or [], list[_Output]))
        except ValueError:
            yield "left-out", Markup("The saved output is damaged.")
            return
        for index, output in enumerate(outputs):
            if index == MAX_OUTPUTS or self._is_spent():
                yield "left-out", Markup(f"Outputs left out, as there are too many: {len(outputs) - index:,}")
                return
            kind, html = self._output(output)
            self._room -= len(html)
            yield kind, html

    def _output(self, output: _Output) -> tuple[str, Markup]:
        data = output.data
        if not data:
            is_error = output.traceback or output.name == "stderr"
            text = "\n".join(output.traceback) or _text(output.text)
            return "printed stderr" if is_error else "printed", _printed(text)
        saved = _text(data.get("text/html"))
        if saved and self._rich.trusted:
            return "prose", Markup(saved)
        if address := _picture(data):
            return "picture", self._rich.picture(address)
        # scikit-learn's diagrams are only a jumble without their own style sheet.
        if "sk-text-repr-fallback" not in saved and (html := self._rich.html(saved, self._files)):
            return "prose", html
        if text := _text(data.get("text/markdown") or data.get("text/latex")):
            return "prose", self._rich.markdown(text, self._files)
        text = _text(data.get("text/plain"))
        if text and not text.startswith("<IPython."):
            return "printed", _printed(text)
        return "left-out", Markup("This output is interactive or too large, so it is not shown.")


def _joined_streams(outputs: list[_Output]) -> list[_Output]:
    """A training loop saves each line that it prints as an output of its own."""
    joined = []
    for stream, run in groupby(outputs, lambda output: output.output_type == "stream" and output.name):
        parts = list(run)
        joined += [_Output(name=stream, text=[_text(part.text) for part in parts])] if stream else parts
    return joined


def _text(value: Any) -> str:
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return text if text.isascii() else text.encode(errors="replace").decode()


def _picture(data: Any) -> str:
    if not isinstance(data, dict):
        return ""
    for kind in _BITMAPS:
        if data.get(kind):
            return f"data:{kind};base64,{_text(data[kind])}"
    if svg := _text(data.get(_SVG)):  # an output holds the text, and an attachment its base64
        return svg_address(svg) if "<" in svg else f"data:{_SVG};base64,{svg}"
    return ""


def _plain(source: str) -> Markup:
    return as_written(_abridged(source, LONGEST_CELL, LONGEST_CELL))


def _printed(text: str) -> Markup:
    """As a terminal leaves it: a progress bar has overwritten its earlier states."""
    if "\r" in text:
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return as_written(_TERMINAL_CODES.sub("", _abridged(text.rstrip(), OUTPUT_LINES, OUTPUT_CHARACTERS)))


def _abridged(text: str, lines: int, characters: int) -> str:
    head = "\n".join(text[:characters].split("\n")[:lines])
    tail = "\n".join(text[-characters:].split("\n")[-lines:])
    between = len(text) - len(head) - len(tail)
    return f"{head}\n⋮ {between:,} characters left out\n{tail}" if between > 100 else text
