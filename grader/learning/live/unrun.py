"""Says so when the kernel does not have the code that the learner sees in the notebook."""

import ast
import inspect
import re
from types import CodeType

from msgspec.structs import replace

from grader.course import Exercise
from grader.course.notebooks.exercise import NotebookExercise
from grader.learning.answers import read_own_file
from grader.learning.live.kernel import Kernel
from grader.results import Place, Result, SubmissionStatus, TaskResult, TaskStatus
from grader.source.reading import Submission

RESTART = "After a restart, every cell has to run again."
NOT_THERE = (TaskStatus.UNATTEMPTED, TaskStatus.MISSING)


def with_unrun_cells(result: Result, kernel: Kernel, exercise: Exercise) -> Result:
    tasks = tuple(
        _task(task, kernel, exercise) if task in result.automatic else task for task in result.tasks
    )
    if tasks == result.tasks:
        return result
    # "The stubs have not been filled in yet" is more than a kernel can know.
    is_blank = result.status is SubmissionStatus.UNATTEMPTED
    return replace(result, tasks=tasks, message="" if is_blank else result.message)


def why_undefined(kernel: Kernel, name: str) -> str:
    if failed := _failed_cell(kernel, name):
        return failed[0]
    return f"`{name}` is not defined yet. Run its cell first. {RESTART}"


def _task(task: TaskResult, kernel: Kernel, exercise: Exercise) -> TaskResult:
    answers = _answers_of(exercise, task.name)
    for name in _with_helpers(kernel, answers):
        if failed := _failed_cell(kernel, name):
            message, place = failed
            return TaskResult(task.name, TaskStatus.ERROR, 0, task.max_score, message, place=place)
    if task.status not in NOT_THERE:
        return task
    if undefined := [name for name in answers if name not in kernel.namespace]:
        if task.status is TaskStatus.MISSING and task.name in answers:
            # The judge may have found a function with a name like it.
            return replace(task, message=f"{task.message} If you have written it, run its cell. {RESTART}")
        return replace(task, message=why_undefined(kernel, undefined[0]))
    if task.status is TaskStatus.MISSING:
        return task
    if isinstance(exercise, NotebookExercise):
        return replace(
            task, message="The kernel has no answer to this. If you have written one, run its cell."
        )
    if _is_written_in_file(kernel, task.name):
        message = f"You have written `{task.name}`, but the kernel still has the stub. Run its cell."
        return replace(task, status=TaskStatus.MISSING, message=message)
    return replace(
        task, message=f"The kernel has only the stub of `{task.name}`. Write it, and run its cell."
    )


def _answers_of(exercise: Exercise, task: str) -> list[str]:
    if not isinstance(exercise, NotebookExercise):
        return [task]
    tests = (test for each in exercise.assignment.questions if each.name == task for test in each.tests)
    tested = {word for test in tests for word in re.findall(r"\w+", test.visible)}
    return [name for name in exercise.answer_names if name in tested or name == task]


def _with_helpers(kernel: Kernel, answers: list[str]) -> list[str]:
    """Those names, and the notebook's own that their functions use, directly or through others."""
    names = list(answers)
    for name in names:
        if code := _own_code(kernel, name):
            names += [each for each in _used_by(code) if each in kernel.namespace and each not in names]
    return names


def _own_code(kernel: Kernel, name: str) -> CodeType | None:
    value = kernel.namespace.get(name)
    function = inspect.unwrap(value) if inspect.isfunction(value) else None
    is_own = inspect.isfunction(function) and function.__globals__ is kernel.namespace
    return function.__code__ if function and is_own else None


def _used_by(code: CodeType) -> list[str]:
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _used_by(each))
    return list(dict.fromkeys([*code.co_names, *inner]))


def _failed_cell(kernel: Kernel, name: str) -> tuple[str, Place | None] | None:
    """If the last cell that was run to define `name` did not get that far: a message, and the line."""
    number, _ = kernel.defined_at(name)
    if number <= 0:
        return None
    parsed = kernel.parsed(number)
    again = "Fix it and run the cell, then check again."
    if isinstance(parsed, SyntaxError):
        place = Place(
            (parsed.lineno or 1) + kernel.lines_dropped(number), source=(parsed.text or "").rstrip()
        )
        return f"The last cell that you ran for `{name}` has a SyntaxError: {parsed.msg}. {again}", place
    if not any(isinstance(node, ast.FunctionDef) and node.name == name for node in parsed.body):
        return None
    code = _own_code(kernel, name)
    source = kernel.sources.get(code.co_filename) if code and code.co_name == name else None
    if source and (source.number or 0) < number:
        stopped = f"The last cell that you ran for `{name}` did not get as far as defining it"
        return f"{stopped}, so the kernel has an older version. {again}", None
    return None


def _is_written_in_file(kernel: Kernel, name: str) -> bool:
    saved = read_own_file(kernel.file) if kernel.file and kernel.file.is_file() else None
    definition = re.compile(rf"^def {name}\b.*(?:\n(?:[ \t)].*)?)*", re.MULTILINE)
    cells = saved.cells if isinstance(saved, Submission) else ()
    found = [text.rstrip() for cell in cells for text in definition.findall(cell.source)]
    run = "\n".join(cell.source for cell in kernel.history)
    return bool(found) and found[-1] not in run and "NotImplementedError" not in found[-1]
