"""`grader.check_answer`: the questions in a lesson that have one answer and earn no points."""

import math
import re
from typing import Any

from grader.course.model import PracticeQuestion
from grader.errors import UserError
from grader.learning.live.kernel import Kernel
from grader.learning.workspace import find_course

TRUTH = {"true": True, "yes": True, "false": False, "no": False}


def check_practice(namespace: dict[str, Any], name: str, answer: object) -> None:
    try:
        print(f"{name}: {_verdict(_find(Kernel(namespace), name), answer)}".rstrip())
    except UserError as error:
        print(error)


def _find(kernel: Kernel, name: str) -> PracticeQuestion:
    exercises = find_course(None, kernel.folder).exercises
    own_first = sorted(exercises, key=lambda each: not (kernel.file and each.name in kernel.file.stem))
    for question in (question for each in own_first for question in each.questions):
        if question.name == name:
            return question
    raise UserError(f"This course has no question {name!r}. Keep the name that the lesson gives.")


def _verdict(question: PracticeQuestion, answer: Any) -> str:
    if answer is ...:
        return "put your answer in place of the `...`."
    right, words = question.answer, _words(answer)
    if isinstance(right, bool):
        if words not in TRUTH:
            return "answer with True or False."
        is_right = TRUTH[words] is right
    elif isinstance(right, str):
        is_right = words == _words(right)
    else:
        try:
            is_right = math.isclose(float(answer), right, abs_tol=question.within)
        except (TypeError, ValueError, OverflowError):
            return "answer with one number."
    return f"✓ Right. {question.why}" if is_right else f"✗ Not yet. {question.hint}"


def _words(answer: object) -> str:
    """Letter case, spaces and underscores make no difference."""
    return re.sub(r"[\s_]+", "", str(answer)).casefold()
