"""Tells which exercise a file answers, from the names it binds."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from grader.course import Course, Exercise
from grader.course.notebooks.exercise import NotebookExercise
from grader.errors import UserError
from grader.source.outline import Outline, lesson_outline
from grader.source.reading import Cell, Submission
from grader.text import top_level_names

LIKE = 0.25  # the resemblance at which a file is plainly an answer to a notebook
CLOSE = 0.7  # a rival with this share of the best resemblance cannot be ruled out
_Bound = list[tuple[Exercise, set[str]]]  # each with those of its tasks that a file binds
_CHECK = re.compile(r"""grader\.check\(\s*["'](\w+)""")


def recognise(submission: Submission, course: Course) -> Exercise:
    """The one exercise that this file answers. Raises `UserError` if there is none, or several."""
    fitting = fitting_exercises(Outline(submission.cells), submission.filename, course)
    fitting = fitting or named_in(submission.filename, course.exercises)
    if len(fitting) != 1:
        raise UserError(f"{submission.filename} {doubt(fitting)}")
    return fitting[0]


def doubt(fitting: Sequence[Exercise]) -> str:
    """Why a file's exercise is unknown, to follow its name."""
    between = " and ".join(exercise.id for exercise in fitting)
    why = f"is ambiguous between {between}" if fitting else "defines no task of any exercise"
    return f"{why}. Name the exercise with --exercise."


def defines_all_of(exercise: Exercise, cells: Iterable[Cell]) -> bool:
    """Whether that shows in the text alone."""
    names = exercise.answer_names
    return bool(names) and set(names) <= set(top_level_names("\n".join(cell.source for cell in cells)))


def fitting_exercises(outline: Outline, filename: str, course: Course) -> list[Exercise]:
    """The exercises that the code may answer: none, one, or those that nothing decides between."""
    notebooks = [one for one in course.exercises if isinstance(one, NotebookExercise)]
    lessons = _fitting_lessons(outline, filename, [one for one in course.exercises if one not in notebooks])
    alike = {one: share for one in notebooks if (share := resemblance(outline, one))}
    # A notebook's tests read names such as `df`, which any file may bind.
    best = max([*alike.values(), *(resemblance(outline, one) for one in lessons)], default=0)
    close = [one for one, share in alike.items() if share >= CLOSE * best and (share >= LIKE or not lessons)]
    named = named_in(filename, list(alike))
    if len(course.exercises) > len(notebooks) and best < LIKE / 2 and not named:
        return lessons
    return [one for one in close if one in named] or [*close] or lessons


def resemblance(outline: Outline, exercise: Exercise) -> float:
    """From 0 to 1: how many of the answers it names, and how much of the handout's code it has."""
    names = exercise.answer_names
    given = {statement.source for statement in lesson_outline(exercise).statements if not statement.imports}
    named = len(outline.bound.intersection(names)) / max(1, len(names))
    kept = len(given.intersection(statement.source for statement in outline.statements)) / max(1, len(given))
    return (named + kept) / 2 if named or kept >= 0.5 else 0


def _fitting_lessons(outline: Outline, filename: str, exercises: Sequence[Exercise]) -> list[Exercise]:
    found = [(one, tasks) for one in exercises if (tasks := outline.bound.intersection(one.task_names))]
    if len(found) < 2:
        return [exercise for exercise, _ in found]
    uses = Counter(name for _, tasks in found for name in tasks)
    shared = {name for name in uses if uses[name] > 1}
    found = _with_a_sign_of_their_own(found, shared)
    shares = [len(tasks) / len(exercise.tasks) for exercise, tasks in found]
    best = shares.index(max(shares))
    named = named_in(filename, exercises)
    checked = {name for statement in outline.statements for name in _CHECK.findall(statement.source)} - shared
    # Earlier answers get pasted into later work, so a later exercise competes even when unfinished.
    rivals = [
        exercise
        for index, (exercise, tasks) in enumerate(found)
        if tasks == found[best][1]
        or (
            index >= best
            and (shares[index] >= min(0.5, shares[best]) or exercise in named or tasks & checked)
        )
    ]
    rivals = [exercise for exercise in rivals if exercise in named] or rivals
    return [exercise for exercise in rivals if checked.intersection(exercise.task_names)] or rivals


def _with_a_sign_of_their_own(found: _Bound, shared: set[str]) -> _Bound:
    """A name that exercises share is none. Nor is a function that comes with another exercise's lesson."""
    found = [(exercise, tasks) for exercise, tasks in found if tasks - shared] or found
    return [
        (exercise, tasks)
        for exercise, tasks in found
        if not any(tasks <= _in_lesson(b) and not theirs <= _in_lesson(exercise) for b, theirs in found)
    ] or found


def named_in(filename: str, exercises: Sequence[Exercise]) -> list[Exercise]:
    named = ids_in(filename, (exercise.id for exercise in exercises))
    return [exercise for exercise in exercises if exercise.id in named]


def ids_in(text: str, ids: Iterable[str]) -> list[str]:
    """The ids that the text spells out, as `HW2 One_Minimum (1).ipynb` does. A longer one hides its parts."""
    words = re.sub(r"[\W_]+", "-", text).casefold()
    named = [one for one in ids if _id_pattern(one).search(words)]
    return [one for one in named if not any(one != other and one in other for other in named)]


@cache
def _in_lesson(exercise: Exercise) -> set[str]:
    return lesson_outline(exercise).bound.union(exercise.task_names)


@cache
def _id_pattern(exercise_id: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z]){re.sub('[-_]', '-?', exercise_id)}(?![a-z\d])")
