"""A student's report as each kind of file that students upload."""

import io
import json
import re
import textwrap
import zipfile
from collections.abc import Callable, Iterator, Sequence

from grader.reports import wording
from grader.reports.student import Section, student_report
from grader.reports.terminal import plain_text
from grader.results import TaskStatus
from grader.text import printable

WIDTH = 96


def _page(reader: str, sections: Sequence[Section]) -> bytes:
    return student_report(reader, sections).encode(errors="replace")


def _archive(reader: str, sections: Sequence[Section]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("feedback.html", _page(reader, sections))
    return content.getvalue()


def _text(reader: str, sections: Sequence[Section]) -> bytes:
    return (
        "\n\n".join(f"{title}\n\n{body}".strip() for title, body in _parts(reader, sections)) + "\n"
    ).encode()


def _script(reader: str, sections: Sequence[Section]) -> bytes:
    """Only comments. Python takes an encoding from the first two lines, so no name goes there."""
    lines = [
        "Your feedback. There is no code in this file.",
        "",
        *_text(reader, sections).decode().splitlines(),
    ]
    return "".join(f"# {line}".rstrip() + "\n" for line in lines).encode()


def _notebook(reader: str, sections: Sequence[Section]) -> bytes:
    cells = [
        {"cell_type": "markdown", "id": f"part-{index}", "metadata": {}, "source": _markdown(title, body)}
        for index, (title, body) in enumerate(_parts(reader, sections))
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


def _markdown(title: str, body: str) -> str:
    """Students' own text is in here, so the title is written as entities and the body is fenced."""
    heading = "## " + re.sub(
        r"[\\`*<>\[\]$&~#]|(?<!\w)_|_(?![^\W_])", lambda sign: f"&#{ord(sign[0])};", title
    )
    fence = "`" * max([2, *map(len, re.findall("`+", body))]) + "`"
    return f"{heading}\n\n{fence}text\n{body}\n{fence}" if body else heading


def _parts(reader: str, sections: Sequence[Section]) -> Iterator[tuple[str, str]]:
    """Titles and bodies. They are built from the student's view of each task, which has nothing private."""
    yield f"Feedback for {printable(reader)}", ""
    for section in sections:
        result, tasks = section.shown, section.shown.tasks
        width = max((len(task.name) for task in tasks), default=0)
        table = [
            f"{one.name:<{width}}  {wording.task_points(one):>9}  {wording.verdict(one)[1]}" for one in tasks
        ]
        notes = [f"Note: {note}" for note in result.notes]
        blocks = [result.message, *section.remarks, "\n".join(table), *notes]
        total = wording.out_of(section.score, result.max_score)
        yield printable(f"{result.title}: {total}"), _wrapped("\n\n".join(filter(None, blocks)))
        for task in tasks:
            verdict, _, details = plain_text(task).partition("\n")
            if task.status is not TaskStatus.PASSED and details.strip():
                yield verdict, _wrapped(details.strip("\n"))


def _wrapped(text: str) -> str:
    """A line that follows a label stays under its own first word."""
    lines = []
    for line in wording.printable_lines(text).split("\n"):
        indent = " " * label.end() if (label := re.match(r".{0,9}  +", line)) else ""
        is_short = len(line) <= WIDTH
        lines.append(
            line.rstrip()
            if is_short
            else textwrap.fill(line, WIDTH, subsequent_indent=indent, break_long_words=False)
        )
    return "\n".join(lines)


WRITERS: dict[str, Callable[[str, Sequence[Section]], bytes]] = {
    ".ipynb": _notebook,
    ".py": _script,
    ".zip": _archive,
    ".html": _page,
    ".htm": _page,
    ".txt": _text,
    ".md": _text,
}
