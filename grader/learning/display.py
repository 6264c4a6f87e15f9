"""Shows a learner their result: in the terminal, in a notebook, or in the browser."""

import os
import shlex
import subprocess
import tempfile
from html import escape
from pathlib import Path

from rich.console import Console
from rich.text import Text

from grader.course import Exercise
from grader.learning.hints import hints_for
from grader.learning.model_answers import model_answer
from grader.learning.workspace import Workspace
from grader.reports.terminal import first_fix, plain_text, prose, summary
from grader.results import Result


def line(text: str, style: str = "") -> Text:
    return prose(" ".join(text.splitlines()), style)


def say(*lines: str) -> None:
    for text in lines:
        Console().print(line(text), soft_wrap=True)


def short_path(path: Path) -> str:
    """As the learner would type it from here."""
    whole = path.resolve()
    return str(whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else path)


def as_argument(path: Path) -> str:
    """Quoted for this system's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([short_path(path)])


def show_in_terminal(result: Result, among: int = 0) -> None:
    console = Console()
    console.print(summary(result, among))
    if task := result.first_to_fix:
        console.print()
        console.print(first_fix(task))


def show_in_notebook(exercise: Exercise, result: Result, among: int) -> None:
    """Hints come folded under the verdict, because Colab has no terminal to ask in."""
    from IPython.display import display

    from grader.reports.student import inline_report
    from grader.templating import render

    task = result.first_to_fix
    hints = render(
        "hints.html", hints=hints_for(exercise, task.name) if task and task.score is not None else ()
    )
    text = "\n".join(map(plain_text, result.tasks))
    display({"text/html": inline_report(result, among) + hints, "text/plain": text}, raw=True)  # type: ignore[no-untyped-call]
    for each in result.tasks:
        if model := model_answer(each):
            summary = f"Once you have answered {escape(each.name)}, compare with the model answer"
            folded = f"<details><summary>{summary}</summary>\n\n{model}\n\n</details>"
            display({"text/markdown": folded, "text/plain": ""}, raw=True)  # type: ignore[no-untyped-call]


def open_report(workspace: Workspace, file: Path, result: Result) -> Path:
    """Writes the HTML report, asks the browser to show it, and returns where it is."""
    import webbrowser

    from grader.reports.student import Section, student_report

    writable = os.access(workspace.state, os.W_OK)
    folder = workspace.state / "reports" if writable else Path(tempfile.mkdtemp(prefix="grader-report-"))
    folder.mkdir(exist_ok=True)
    page = folder / f"{result.exercise}.html"
    page.write_text(student_report(file.name, [Section(result)]), encoding="utf-8")
    webbrowser.open(page.as_uri())
    return page
