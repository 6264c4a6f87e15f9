"""`grader.check`: tests the functions of a running notebook or script."""

import atexit
import os
from pathlib import Path
from typing import Any

import cloudpickle
import msgspec

from grader.course import Course, Exercise
from grader.errors import GraderFault, UserError
from grader.judge import Judge
from grader.learning.answers import helpers_beside
from grader.learning.choosing import choose_exercise
from grader.learning.kernel import Kernel
from grader.learning.workspace import find_course
from grader.results import Note, Place, Result
from grader.sandbox import confinement_for_own_work
from grader.submissions.program import Live
from grader.submissions.reading import Submission

# Starting a judge costs far more than a check, so each course keeps one for as long as the kernel lives.
_judges: dict[Path, Judge] = {}


def check_live(
    namespace: dict[str, Any], task: str | None, named: str | None, given: str | os.PathLike[str] | None
) -> None:
    kernel = Kernel(namespace)
    try:
        course = find_course(Path(given) if given else None, kernel.folder)
        exercise = choose_exercise(kernel, course, task, named)
        if exercise.unavailable:
            raise UserError(exercise.unavailable)
        result = _grade(_judge_for(course), kernel, exercise, task)
    except (UserError, GraderFault) as error:
        print(error)
    except BaseException:
        # An interrupt can leave the judge halfway through a conversation with its sandbox.
        _close_judges()
        raise
    else:
        _show(kernel, exercise, result)


def _judge_for(course: Course) -> Judge:
    if course.root not in _judges:
        _judges[course.root] = Judge(confinement_for_own_work(course))
    return _judges[course.root]


@atexit.register
def _close_judges() -> None:
    while _judges:
        _judges.popitem()[1].close()


def _grade(judge: Judge, kernel: Kernel, exercise: Exercise, task: str | None) -> Result:
    judge.warm(exercise)
    helpers = helpers_beside(kernel.folder, "\n".join(cell.source for cell in kernel.history))
    filename = kernel.file.name if kernel.file else "notebook"
    helpers.pop(filename, None)
    values = {name: kernel.namespace.get(name) for name in exercise.task_names}
    try:
        pickled = cloudpickle.dumps({name: value for name, value in values.items() if callable(value)})
    except Exception as error:  # an object's own __reduce__ may raise anything
        # An open file, a lock or a generator cannot be copied, but the code that made it can run again.
        latest = {cell.source: cell for cell in kernel.history}
        cells = tuple(cell for cell in kernel.history if latest[cell.source] is cell)
        result = judge.grade(exercise, Submission(filename, cells, helpers), only=task)
        note = Note(f"Your code uses a value that cannot be copied ({error}), so it was run again instead.")
        return _without_cells(msgspec.structs.replace(result, notes=(note,)), None)  # type: ignore[no-any-return]
    live = Live(pickled, {name: cell.number for name, cell in kernel.sources.items()})
    submission = Submission(filename, tuple(kernel.sources.values()), helpers)
    return _without_cells(judge.grade(exercise, submission, only=task, live=live), kernel)  # type: ignore[no-any-return]


def _without_cells(value: Any, kernel: Kernel | None) -> Any:
    """A kernel knows the order in which cells ran, not where they stand, so only the line is true."""
    if isinstance(value, Place):
        dropped = kernel.lines_dropped(value.cell) if kernel else 0
        return msgspec.structs.replace(value, cell=None, line=value.line + dropped)
    if isinstance(value, msgspec.Struct):
        return type(value)(*_without_cells(msgspec.structs.astuple(value), kernel))
    if isinstance(value, tuple) and value and not isinstance(value[0], float):
        return tuple(_without_cells(item, kernel) for item in value)
    return value


def _show(kernel: Kernel, exercise: Exercise, result: Result) -> None:
    from grader.learning.display import show_in_notebook, show_in_terminal

    if kernel.shows_html:
        show_in_notebook(exercise, result)
    else:
        show_in_terminal(result)
