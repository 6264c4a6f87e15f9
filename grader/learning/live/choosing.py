"""Works out which exercise a running notebook is about."""

import inspect
import re
from collections.abc import Sequence

from grader.course import Course, Exercise
from grader.errors import UserError
from grader.learning.live.kernel import Kernel
from grader.learning.live.unrun import why_undefined


def choose_exercise(kernel: Kernel, course: Course, task: str | None, named: str | None) -> Exercise:
    """Two exercises may share a task's name, and a kernel may hold the functions of several."""
    among = [course.exercise(named)] if named else course.exercises
    if task is not None:
        _require_task(among, task)
    answers = (name for exercise in among for name in exercise.answer_names)
    defined = {name: kernel.defined_at(name) for name in answers if name in kernel.namespace}
    subject = task or max(defined, key=defined.__getitem__, default=None)
    candidates = [
        each for each in among if subject in (None, *(each.task_names if task else each.answer_names))
    ]

    def evidence(exercise: Exercise) -> tuple[bool, bool, list[tuple[int, int]]]:
        return (
            subject in defined and _has_stub_parameters(exercise, subject, kernel.namespace[subject]),
            kernel.file is not None and kernel.file.stem.startswith(exercise.name),
            sorted((defined[name] for name in exercise.answer_names if name in defined), reverse=True),
        )

    strongest = max(map(evidence, candidates))
    best = [exercise for exercise in candidates if evidence(exercise) == strongest]
    if len(best) == 1:
        return best[0]
    if subject is None:
        raise UserError("No task is defined yet. Run its cell first.")
    if subject not in defined and subject in best[0].answer_names:
        raise UserError(why_undefined(kernel, subject))
    first = f'"{task}", ' if task else ""
    calls = " or ".join(f'grader.check({first}exercise="{exercise.id}")' for exercise in best)
    raise UserError(f"Several exercises have `{subject}`. Say which you mean: {calls}")


def _require_task(exercises: Sequence[Exercise], task: object) -> None:
    names = list(dict.fromkeys(name for exercise in exercises for name in exercise.task_names))
    if task not in names:
        if (given := getattr(task, "__name__", None)) in names:
            raise UserError(f'Put the name in quotes: grader.check("{given}")')
        raise UserError(f"There is no task {task!r}. The tasks are: {', '.join(names)}.")


def _has_stub_parameters(exercise: Exercise, task: str, function: object) -> bool:
    stub = re.search(rf"^def {re.escape(task)}\(([^)]*)\)", exercise.starter_code, re.MULTILINE)
    if stub is None or not inspect.isfunction(function):
        return False
    return re.findall(r"(?:^|,)\s*(\w+)", stub[1]) == list(inspect.signature(function).parameters)
