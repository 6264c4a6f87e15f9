"""Learn and teach gradient descent, with an autograder that names the mistake.

Every lesson imports this, in every sandbox, so it imports nothing heavy until a check is asked for.
"""

import os
import sys

from grader.learning.experiments import experiment

__all__ = ["check", "check_answer", "experiment"]
__version__ = "0.1.0"


def check(
    task: str | None = None, *, exercise: str | None = None, course: str | os.PathLike[str] | None = None
) -> None:
    """Tests `task` as it is defined now, or the whole exercise, and shows the verdict.

    Give `exercise` when the message asks for it, and `course` to use the course in that folder.
    """
    if os.environ.get("GRADER_GRADING") == "1":
        return
    from grader.learning.live.check import check_live

    check_live(sys._getframe(1).f_globals, task, exercise, course)


def check_answer(question: str, answer: object) -> None:
    """Says whether `answer` is right for one of a lesson's practice questions. They earn no points."""
    if os.environ.get("GRADER_GRADING") == "1":
        return
    from grader.learning.live.practice import check_practice

    check_practice(sys._getframe(1).f_globals, question, answer)
