"""A suite that evaluates a student's text runs formulas, and nothing else."""

import pytest

from grader.course import load_course
from grader.grading.grader import Grader
from grader.results import SubmissionStatus
from grader.sandbox.host.confinement import confinement_for_class
from grader.source.reading import read_submission

SUITE = """
import numpy as np
from grader.testing import task

@task("slope")
def test_slope(learner):
    try:
        value = {evaluation}
    except Exception:
        value = None
    assert value == 6
"""
EVALUATIONS = [
    "eval(learner.slope(), {'x': 3, 'np': np})",
    "__import__('sympy').sympify(learner.slope()).subs('x', 3)",
    "__import__('sympy').parse_expr(learner.slope(), evaluate=False).subs('x', 3)",
]


def answer(text):
    return f"def slope():\n    return {text!r}\n"


@pytest.fixture(scope="module", params=EVALUATIONS)
def grade(request, tmp_path_factory):
    root, suite = tmp_path_factory.mktemp("course"), SUITE.format(evaluation=request.param)
    task = '[[tasks]]\nname = "slope"\npoints = 2\nhints = ["Try."]\n'
    files = {
        "exercises/01_text/exercise.toml": f'id = "text"\ntitle = "Text"\n{task}',
        "exercises/01_text/lesson.py": "def slope():\n    raise NotImplementedError\n",
        "exercises/01_text/test_public.py": suite,
        "solutions/01_text/solution.py": answer("2 * x"),
        "solutions/01_text/test_hidden.py": suite,
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    course = load_course(root)
    with confinement_for_class([root]) as confinement, Grader(confinement) as judge:
        yield lambda text: judge.grade(course.exercises[0], read_submission("a.py", answer(text).encode()))


@pytest.mark.parametrize(("text", "score"), [(" x + abs(-x)", 2), ("x**2", 0), ("2 x", 0), ("theta", 0)])
def test_a_formula_is_marked(grade, text, score):
    result = grade(text)
    assert (result.status, result.tasks[0].score) == (SubmissionStatus.GRADED, score)


@pytest.mark.parametrize("text", ["open({!r}, 'w').close()", "__import__('os').mkdir({!r})"])
def test_other_text_is_not_run_and_costs_no_points(grade, text, tmp_path):
    result = grade(text.format(str(tmp_path / "made")))
    assert (result.score, list(tmp_path.iterdir())) == (None, [])
    assert "no plain formula" in result.tasks[0].private.fault
