"""`grader.check`: tests the functions of a running notebook or script."""

import atexit
import io
import marshal
import os
from collections.abc import Sequence
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from grader.course import Exercise
from grader.course.notebooks.exercise import NotebookExercise
from grader.errors import GraderFault, UserError
from grader.grading.grader import Grader
from grader.learning.answers import helpers_beside
from grader.learning.checker import Checker, with_notes
from grader.learning.display import show_in_notebook, show_in_terminal
from grader.learning.live.choosing import choose_exercise
from grader.learning.live.kernel import Kernel
from grader.learning.live.places import without_cell_numbers
from grader.learning.live.unrun import with_unrun_cells
from grader.learning.workspace import find_course
from grader.results import Result, TaskStatus
from grader.source.program import Live
from grader.source.reading import Cell, Submission

RUN_AGAIN = "Your code uses something that cannot be copied to the checker, so it was run again there."
# Starting a judge costs far more than a check, so each course keeps one for as long as the kernel lives.
_checkers: dict[Path, Checker] = {}


def check_live(
    namespace: dict[str, Any], task: str | None, named: str | None, given: str | os.PathLike[str] | None
) -> None:
    kernel = Kernel(namespace)
    try:
        course = find_course(Path(given) if given else None, kernel.folder)
        exercise = choose_exercise(kernel, course, task, named)
        if exercise.unavailable:
            raise UserError(exercise.unavailable)
        checker = _checkers.setdefault(course.root, Checker(course))
        result = checker.for_learner(_grade(checker.judge, kernel, exercise, task), exercise)
        if kernel.shell:
            result = with_unrun_cells(result, kernel, exercise)
    except (UserError, GraderFault) as error:
        print(error)
    except BaseException:
        # An interrupt can leave the judge halfway through a conversation with its sandbox.
        _close_checkers()
        raise
    else:
        _show(kernel, exercise, with_notes(result, *_about_stand_ins(result)))


@atexit.register
def _close_checkers() -> None:
    while _checkers:
        _checkers.popitem()[1].close()


def _grade(judge: Grader, kernel: Kernel, exercise: Exercise, task: str | None) -> Result:
    judge.warm(exercise)
    filename = kernel.file.name if kernel.file else "notebook"
    helpers = helpers_beside(kernel.folder, kernel.history)
    helpers.pop(filename, None)

    def graded(cells: Sequence[Cell], live: Live | None) -> Result:
        result = judge.grade(exercise, Submission(filename, tuple(cells), helpers), only=task, live=live)
        is_copied = live is not None and live.pickled
        return without_cell_numbers(result, cells, kernel.lines_dropped if is_copied else lambda cell: 0)

    latest = {cell.source: cell for cell in kernel.history}
    if isinstance(exercise, NotebookExercise):
        # Its tests may use any name, so the cells that they need run again, in the order that they ran here.
        # Earlier runs of a test only tried earlier answers.
        tests = {(cell.given or "").strip() for cell in exercise.assignment.cells if cell.is_test}
        cells = [c for c in kernel.history if latest[c.source] is c or c.source.strip() not in tests]
        return graded(cells, Live(b"", {}) if kernel.shell else None)
    answers = _answers(kernel, exercise)
    if pickled := _pickled(answers):
        numbers = {name: cell.number for name, cell in kernel.sources.items()}
        result = graded(list(kernel.sources.values()), Live(pickled, numbers))
        if not any(each.status is TaskStatus.MISSING and each.name in answers for each in result.tasks):
            return result
    # An open file, a lock or a generator cannot be copied, but the code that made it can run again.
    return with_notes(graded([c for c in kernel.history if latest[c.source] is c], None), RUN_AGAIN)


def _answers(kernel: Kernel, exercise: Exercise) -> dict[str, Any]:
    bound = {name: kernel.namespace.get(name) for name in exercise.task_names}
    return {
        name: value
        for name, value in bound.items()
        if callable(value) or name in exercise.valued_tasks and value is not None and value is not ...
    }


def _about_stand_ins(result: Result) -> list[str]:
    """A pass that rests on a correct stand-in says nothing of what the next experiment will do."""
    unseen = {name for task in result.tasks for name in task.stand_ins} - {task.name for task in result.tasks}
    return [
        f'Experiments use your own `{name}`, which does not pass yet. See why with `grader.check("{name}")`.'
        for name in sorted(unseen)
    ]


def _pickled(functions: dict[str, Any]) -> bytes | None:
    buffer = io.BytesIO()
    try:
        _Pickler(buffer).dump(functions)
    except Exception:  # an object's own __reduce__ may raise anything
        return None
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        # cloudpickle drops the file name from code, and that name is what ties a function to its cell.
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def _show(kernel: Kernel, exercise: Exercise, result: Result) -> None:
    among = len(exercise.tasks) if len(result.tasks) < len(exercise.tasks) else 0
    if kernel.shows_html:
        show_in_notebook(exercise, result, among)
    else:
        show_in_terminal(result, among)
