"""Works out which exercise a running notebook is about."""

import inspect
import re

from grader.course import Course, Exercise
from grader.course.lesson import lesson_text
from grader.errors import UserError
from grader.learning.kernel import Kernel


def choose_exercise(kernel: Kernel, course: Course, task: str | None, named: str | None) -> Exercise:
    """Two exercises may share a task's name, and a kernel may hold the functions of several."""
    among = [course.exercise(named)] if named else course.exercises
    names = list(dict.fromkeys(name for exercise in among for name in exercise.task_names))
    if task is not None and task not in names:
        given = getattr(task, "__name__", None)
        if given in names:
            raise UserError(f'Put the name in quotes: grader.check("{given}")')
        raise UserError(f"There is no task {task!r}. The tasks are: {', '.join(names)}.")
    defined = {name: kernel.defined_at(name) for name in names if callable(kernel.namespace.get(name))}
    subject = task or max(defined, key=defined.__getitem__, default=None)
    candidates = [exercise for exercise in among if subject is None or subject in exercise.task_names]

    def evidence(exercise: Exercise) -> tuple[bool, bool, list[tuple[int, int]]]:
        return (
            subject in defined and _has_stub_parameters(exercise, subject, kernel.namespace[subject]),
            kernel.file is not None and kernel.file.stem.startswith(exercise.folder.name),
            sorted((defined[name] for name in exercise.task_names if name in defined), reverse=True),
        )

    strongest = max(map(evidence, candidates))
    best = [exercise for exercise in candidates if evidence(exercise) == strongest]
    if len(best) == 1:
        return best[0]
    if subject not in defined:
        raise UserError(f"{f'`{task}` is not' if task else 'No task is'} defined yet. Run its cell first.")
    calls = " or ".join(f'grader.check("{subject}", exercise="{exercise.id}")' for exercise in best)
    raise UserError(f"Several exercises have a task `{subject}`. Say which you mean: {calls}")


def _has_stub_parameters(exercise: Exercise, task: str, function: object) -> bool:
    stub = re.search(rf"^def {task}\(([^)]*)\)", lesson_text(exercise), re.MULTILINE)
    if stub is None or not inspect.isfunction(function):
        return False
    return re.findall(r"(?:^|,)\s*(\w+)", stub[1]) == list(inspect.signature(function).parameters)
