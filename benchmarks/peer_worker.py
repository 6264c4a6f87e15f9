"""One long-lived worker, run by a peer's own Python: peer_worker.py PEER FOLDER

It grades FOLDER/submitted, writes feedback for each student, and prints the scores as `grade --json` does.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Scores = Iterator[tuple[str, float, float]]


def nbgrader(submitted: list[Path]) -> Scores:
    """`nbgrader autograde` and `generate_feedback`, in one process so that it starts only once."""
    from nbgrader.api import Gradebook
    from nbgrader.converters import Autograde, GenerateFeedback
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

    if not submitted:
        return
    course = CourseDirectory(root=os.getcwd(), assignment_id="work")
    Autograde(coursedir=course, config=Config({"Execute": {"shutdown_kernel": "immediate"}})).start()
    GenerateFeedback(coursedir=course).start()
    with Gradebook(course.db_url) as book:
        for submission in book.assignment_submissions("work"):
            assert Path("feedback", submission.student_id, "work", "work.html").exists()
            yield submission.student_id, submission.score, submission.max_score


def otter(submitted: list[Path]) -> Scores:
    import nbconvert.preprocessors  # noqa: F401  (otter imports it late, but it is part of starting up)
    from otter.api import grade_submission

    for path in submitted:
        results = grade_submission(str(path), str(Path("autograder.zip").resolve()), quiet=True)
        path.with_suffix(".txt").write_text(results.summary(), encoding="utf-8")
        yield path.stem, results.total, results.possible or float("nan")


def pytest(submitted: list[Path]) -> Scores:
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "test_work.py"]
    for path in submitted:
        with path.with_suffix(".txt").open("wb") as report:
            status = subprocess.call(command, stdout=report, env=os.environ | {"SUBMISSION": str(path)})
        yield path.stem, status == 0, 1


if __name__ == "__main__":
    peer, folder = sys.argv[1:]
    os.chdir(folder)
    grade = {"nbgrader": nbgrader, "otter": otter, "pytest": pytest}[peer]
    for student, score, max_score in grade(sorted(Path.cwd().glob("submitted/*"))):
        print(json.dumps({"student": student, "score": score, "max_score": max_score}))
