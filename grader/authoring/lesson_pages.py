"""A lesson as one HTML page that needs no network.

It is run with its stubs unfilled. Then it is run with the solution's functions, and the figures of its
experiments are all that is kept of that run. Fixed answers are never filled in.
"""

import ast
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from markupsafe import Markup
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4

from grader.authoring.folders import write_files
from grader.authoring.model_solution import ModelSolution
from grader.course import Exercise
from grader.course.lesson import lesson_notebook
from grader.course.notebooks.exercise import NotebookExercise
from grader.errors import UserError
from grader.reports.notebook_html import lesson_html
from grader.source.outline import Outline
from grader.templating import render

CELL_SECONDS = 300
CHECK_CELL = re.compile(r"\s*grader\.check\(.*\)\s*")
PRACTICE = re.compile(r"\s*grader\.check_answer\(")
EXPERIMENT = "grader.experiment("
WAITING = re.compile(r".*run this experiment again.*\n")  # what an experiment prints when it meets a stub
NO_PREVIEW = "# no preview"
MAY_FAIL = "raises-exception"  # nbclient's tag
# Much of a kernel's short life is imports, which leave no garbage to look for.
COLLECT_RARELY = "import gc; gc.freeze(); gc.set_threshold(100_000); del gc"
LOAD_SOLUTION = """
import runpy, sys
sys.dont_write_bytecode, sys.path[:0] = True, {folders!r}
_solution = runpy.run_path({path!r})"""


def lesson_page(exercise: Exercise) -> str:
    """Without the exercise's libraries the lesson cannot run, and the page has no figures."""
    solution = ModelSolution(exercise)
    pairs = _with_solved(solution, lesson_notebook(exercise).cells)
    shown = [(cell, solved) for cell, solved in pairs if not CHECK_CELL.fullmatch(cell.source)]
    if not exercise.unavailable:
        _add_outputs(
            solution, [(c, solved) for c, solved in shown if solved and not PRACTICE.match(c.source)]
        )
    body = lesson_html([cell for cell, _ in shown], _data(exercise))
    return render("handout/lesson.html", title=exercise.title, name=exercise.name, body=body)


def _add_outputs(solution: ModelSolution, pairs: list[tuple[NotebookNode, str]]) -> None:
    exercise, cells = solution.exercise, [cell for cell, _ in pairs]
    previews = [_code(_without_figures(solved)) for _, solved in pairs]
    _run(exercise, [*cells, _code("%reset -f"), *previews] if EXPERIMENT in exercise.starter_code else cells)
    fixed = {name for each in solution.fixed_answers for name in each.statement.binds}
    fixed &= set(exercise.answer_names)
    for cell, preview in zip(cells, previews, strict=True):
        reads = (statement.names.reads for statement in Outline.of(cell.source).statements)
        is_secret = NO_PREVIEW in cell.source or not all(map(fixed.isdisjoint, reads))
        _tidy(cell, [] if is_secret else list(filter(_is_figure, preview.outputs)), exercise)


def _without_figures(code: str) -> str:
    """The first run has drawn those of a cell with no experiment, and drawing is most of the time."""
    for statement in () if EXPERIMENT in code else Outline.of(code).statements:
        if isinstance(statement.node, ast.Expr) and statement.source.startswith("plots."):
            code = code.replace(statement.source, "pass")
    return code


def _with_solved(solution: ModelSolution, cells: list[NotebookNode]) -> Iterator[tuple[NotebookNode, str]]:
    """Each cell, with the code that takes its place in the second run. Nothing, if neither run needs it."""
    exercise = solution.exercise
    if isinstance(exercise, NotebookExercise):
        fixed = {answer.statement.cell for answer in solution.fixed_answers}
        handed = (pair for pair in enumerate(exercise.assignment.cells, start=1) if pair[1].given is not None)
        for cell, (number, source) in zip(cells, handed, strict=True):
            cell.metadata.tags = [MAY_FAIL]  # a variable's stub raises, and so does all that uses it
            yield cell, source.solved and (cell.source if number in fixed else source.solved)
        return
    folders = [str(exercise.private_folder), str(exercise.private_folder.parent)]
    load = LOAD_SOLUTION.format(folders=folders, path=str(exercise.solution))
    for cell in cells:
        code = cell.source if cell.cell_type == "code" else ""
        names = Outline.of(code).bound.intersection(exercise.task_names) - solution.fixed_tasks
        filled = "".join(f"\n{name} = _solution[{name!r}]" for name in names)
        yield cell, code + (filled and load + filled)


def _data(exercise: Exercise) -> dict[str, bytes]:
    return {name: (exercise.folder / name).read_bytes() for name in exercise.data}


def _code(source: str) -> NotebookNode:
    cell: NotebookNode = v4.new_code_cell(source, metadata={"tags": [MAY_FAIL]})  # type: ignore[no-untyped-call]
    return cell


def _tidy(cell: NotebookNode, figures: list[NotebookNode], exercise: Exercise) -> None:
    # Warnings and tracebacks name paths on the author's machine.
    cell.outputs = [each for each in cell.outputs if each.get("name") != "stderr" and "traceback" not in each]
    texts = [each for each in cell.outputs if "text" in each]
    if any(WAITING.search(each.text) for each in texts):
        for each in texts:
            each.text = WAITING.sub("", each.text)
        notebook = f"{exercise.name}.ipynb"
        seen = "With a right answer, it draws this." if figures else ""
        html = Markup('<p class="note">Run this experiment in <code>{}</code>. {}</p>').format(notebook, seen)
        note = v4.new_output("display_data", {"text/html": str(html)})  # type: ignore[no-untyped-call]
        kept = texts if figures else cell.outputs
        cell.outputs = [*(each for each in kept if each.get("text") != ""), note, *figures]


def _is_figure(output: NotebookNode) -> bool:
    data = output.get("data", {})
    return any(kind.startswith("image/") for kind in data) or "<svg" in data.get("text/html", "")


def _run(exercise: Exercise, cells: list[NotebookNode]) -> None:
    notebook = v4.new_notebook()  # type: ignore[no-untyped-call]
    notebook.cells = [_code(COLLECT_RARELY), *cells]
    # With no folders to search, the only kernel is this Python, whatever else the author has registered.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, km=kernel, timeout=CELL_SECONDS, shutdown_kernel="immediate")
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "lesson")).mkdir()  # its data may be one folder up
        write_files(folder, {Path(name): content for name, content in _data(exercise).items()})
        try:
            # The kernel is killed at the end, so what libraries leave behind has to go with the folder.
            environment = os.environ | {"TMPDIR": scratch}
            client.execute(cwd=str(folder), env=environment, cleanup_kc=True, stderr=subprocess.DEVNULL)
        except CellExecutionError as error:
            remedy = (
                "A lesson must run with its stubs unfilled: call them inside `with grader.experiment():`."
            )
            raise UserError(
                f"The lesson {exercise.id} raises {error.ename}: {error.evalue}. {remedy}"
            ) from error
        except (CellTimeoutError, DeadKernelError) as error:
            raise UserError(
                f"The lesson {exercise.id}: a cell ended Python, or ran over {CELL_SECONDS} s."
            ) from error
