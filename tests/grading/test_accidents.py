"""Submissions as students really hand them in. The answers are right unless a test says otherwise."""

import json
from dataclasses import replace

import pytest
from helpers.answers import DESCENT, DFDX, IMPORT, PYPLOT, RIGHT, F, in_loop, notes, statuses
from helpers.commands import COURSE, notebook, solution_of

from grader.results import SubmissionStatus
from grader.sandbox.host.schedule import TaskSchedule
from grader.source.program import Program
from grader.source.reading import Ungradable, read_submission

STUB = 'def gradient_descent(dfdx, x, a, n):\n    """To do."""\n    raise NotImplementedError\n'


def changed_notebook(change):
    data = json.loads(notebook(IMPORT, DESCENT, DFDX, F, DFDX))
    change(data)
    return json.dumps(data)


def version_3():
    cells = [{"cell_type": "code", "input": RIGHT, "language": "python", "outputs": [], "metadata": {}}]
    sheets = [{"cells": cells, "metadata": {}}]
    return json.dumps({"nbformat": 3, "nbformat_minor": 0, "metadata": {"name": ""}, "worksheets": sheets})


QUIET = {
    "one id twice": changed_notebook(lambda data: [cell.update(id="same") for cell in data["cells"]]),
    "no metadata": changed_notebook(lambda data: [part.pop("metadata") for part in [data, *data["cells"]]]),
    "4.4 with ids": changed_notebook(lambda data: data.update(nbformat_minor=4)),
    "colab": changed_notebook(lambda data: data.update(nbformat_minor=0, metadata={"colab": {}})),
    "conda kernel": changed_notebook(lambda data: data["metadata"].update(kernelspec={"name": "conda-ml"})),
    "nbformat 3": version_3(),
    "line magics": notebook("%matplotlib widget\n" + IMPORT, "%time y = 1\nnp.exp?\n" + F + DFDX + DESCENT),
    "cell magic": notebook(IMPORT + F + DFDX, "%%time\n" + DESCENT),
    "magics in a script": "%load_ext autoreload\n" + IMPORT + F + "%%time\n" + DFDX + DESCENT,
    "remainder on a new line": "%time 1\n" + RIGHT.replace("1 / x", "(7\n%len('abc')) / x"),
    "indented cell": notebook(IMPORT + F + DFDX, "".join(f"  {line}\n" for line in DESCENT.splitlines())),
    "display": "display(3)\nget_ipython().run_line_magic('matplotlib', 'inline')\n" + RIGHT,
    "await": "import asyncio\none = await asyncio.sleep(500, 1)\n" + RIGHT.replace("1 / x", "one / x"),
    "show": PYPLOT + "plt.plot([1, 2])\nplt.show()\n" + RIGHT,
    "a figure read back": PYPLOT
    + "(line,) = plt.plot([1])\nplt.show()\n"
    + RIGHT.replace("1 / x", "line.get_ydata()[0] / x"),
    "check left in": "import grader\n" + RIGHT + "grader.check('gradient_descent')\n",
    "breakpoint": "breakpoint()\n" + RIGHT,
    "sleep": "import time\n" + IMPORT + F + DFDX + in_loop("time.sleep(5)"),
    "stub above": STUB + RIGHT,
    "stub below": RIGHT + STUB,
    "wrong, then right": DESCENT.replace("x - ", "x + ") + RIGHT,
    "name reused": RIGHT + "gradient_descent = gradient_descent(dfdx_example_1, 1.6)\n",
    "unused shadowing": RIGHT + "abs = 3\n",
    "main guard": IMPORT
    + F
    + DFDX
    + "if __name__ == '__main__':\n"
    + "".join(f" {line}\n" for line in DESCENT.splitlines()),
    "windows": b"\xef\xbb\xbf" + ("# it’s mine\n" + RIGHT).replace("\n", "\r\n").encode(),
    "cp1252": ("# it’s mine\n" + RIGHT).encode("cp1252"),
    "prints in the loop": IMPORT + F + DFDX + in_loop("print(x)"),
    "figures in the loop": PYPLOT + IMPORT + F + DFDX + in_loop("fig, ax = plt.subplots()", "ax.plot(x, 1)"),
    "real plots in the loop": PYPLOT + IMPORT + F + DFDX + in_loop("(dot,) = plt.plot(x, 1, 'o')"),
    "writes a log": IMPORT + F + DFDX + in_loop("open('log.txt', 'a').write(str(x))"),
    "writefile": notebook("%%writefile steps.py\n" + DESCENT, "from steps import *\n" + IMPORT + F + DFDX),
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass P:\n    x: float\n" + RIGHT,
    "pandas": "import pandas as pd\n" + RIGHT.replace("return x", "return pd.Series([x]).iloc[0]"),
    "exported by nbconvert": IMPORT + F + DFDX + f"get_ipython().run_cell_magic('time', '', {DESCENT!r})\n",
    "exported by Colab": IMPORT
    + F
    + DFDX
    + "# Commented out IPython magic to ensure Python compatibility.\n"
    + "".join(f"# {line}\n" for line in ("%%time\n" + DESCENT).splitlines()),
    "Colab files": notebook(
        "%%writefile /content/w.py\n" + IMPORT + F, "%%writefile -a w.py\n" + DFDX, '%run "w.py"\n' + DESCENT
    ),
    "prompts": notebook(IMPORT + F + DFDX, ">>> " + DESCENT.replace("\n", "\n... ")),
    "progress bar": "from tqdm.auto import tqdm\n"
    + RIGHT.replace("range(num_iterations)", "tqdm(range(num_iterations))"),
    "timed value": "one = %time abs(1)\n" + RIGHT.replace("1 / x", "one / x"),
    "script habits": "import sys\nsys.stdout.reconfigure(encoding='utf-8')\nprint(__file__)\n" + RIGHT,
    "NaN in an output": changed_notebook(lambda data: data["metadata"].update(a=float("nan"), b="\ud83d")),
    "keyword call": RIGHT.replace("dfdx(x)\n", "dfdx(point=x)\n"),
    "0-d array": RIGHT.replace("return x", "return np.array(x)"),
}


@pytest.mark.parametrize("kind", QUIET)
def test_full_marks(grade_text, kind):
    result = grade_text(QUIET[kind])
    assert result.score == 10
    assert not result.notes
    assert not any(task.message for task in result.tasks)


NOTED = {
    "pip install numpy": "not Python",
    "%run helpers.ipynb": "not found",
    "!touch ran": "not Python",
    "from helpers import plot_f": "ModuleNotFoundError",
    "open('C:/data.csv')": "FileNotFoundError",
    "drive.mount('/content/drive')": "NameError",
    "x y = 1": "SyntaxError",
    "z = (1,": "never closed",
    "return 3": "outside function",
    "name = input('Name? ')": "input()",
    "exit()": "SystemExit",
    "import sys; sys.exit(3)": "SystemExit",
    "import os; os._exit(0)": "ended the process",
    "import ctypes; ctypes.string_at(0)": "crashed",
    "while True: pass": "1 s of CPU",
    "import itertools; sum(itertools.count())": "1 s of CPU",
    "import threading; threading.Event().wait()": "waiting",
    "for i in range(2_000_000): print(i)": "200,000 characters",
    "big = bytearray(2**31)": "512 MB",
    "import itertools; big = list(itertools.count())": "the limit of",
    "x = " + "(" * 500 + ")" * 500: "SyntaxError",
}


@pytest.mark.parametrize("line", NOTED, ids=lambda line: line[:40])
def test_a_bad_statement_is_named_and_the_rest_of_its_cell_runs(grade_text, line):
    result = grade_text(notebook(IMPORT, F, DFDX + line + "\n" + DESCENT))
    assert result.score == 10
    [note] = result.notes
    assert NOTED[line] in note.text
    assert (note.place.cell, note.place.line, note.place.source) == (3, 3, line[:300])


def test_many_endless_statements_cost_no_points(grade_text):
    result = grade_text("while True: pass\n" * 30 + "ONE = 1\n" + RIGHT.replace("1 / x", "ONE / x"))
    assert result.score == 10
    assert len(result.notes) == 3


@pytest.mark.parametrize(
    "broken",
    [
        DFDX.replace("):", ")"),
        " " + DFDX,
        DFDX.replace("exp(x)", "exp(x"),
        DFDX.replace("return", '"""Oops\n    return'),
    ],
)
def test_a_syntax_error_in_one_answer_fails_only_that_task(grade_text, broken):
    documented = DESCENT.replace("    for", '    """Descends."""\n    for')
    result = grade_text(IMPORT + F + broken + documented)
    assert statuses(result) == ["passed", "error", "passed"]
    assert result.tasks[1].place.line in (4, 5)
    assert "SyntaxError" in result.tasks[1].message


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("while True: pass", "limit"),
        ("while True:\n        try: sum(range(10**6))\n        except BaseException: pass", "limit"),
        ("return bytearray(2**31)", "limit"),
        ("import ctypes; ctypes.string_at(0)", "error"),
        ("import os; os._exit(0)", "error"),
        ("raise SystemExit", "error"),
        ("raise KeyboardInterrupt", "error"),
        ("return input()", "failed"),
        ("return dfdx_example_1(x)", "error"),
        ("import os; os.closerange(3, 100)", "error"),
    ],
)
def test_an_endless_or_crashing_answer_fails_alone(grade_text, body, status):
    result = grade_text(IMPORT + F + f"def dfdx_example_1(x):\n    {body}\n" + DESCENT)
    assert statuses(result) == ["passed", status, "passed"]
    assert result.score == 7


def test_a_stopping_test_that_never_fires_is_ended_by_the_call_count(grade_text):
    result = grade_text(
        solution_of("stopping").replace("if should_stop(", "if False and should_stop("), "stopping"
    )
    assert statuses(result) == ["passed", "passed", "limit"]
    assert "loop does not end" in result.tasks[2].example.problem


def test_shadowing_fails_only_the_tasks_it_breaks_and_is_named(grade_text):
    result = grade_text(IMPORT + "np = None\n" + F + DFDX + DESCENT)
    assert statuses(result) == ["error", "error", "passed"]
    assert "line 2 you gave `np` a new value" in result.tasks[0].message


def test_a_task_name_reused_later_still_serves_the_tasks_that_call_it(grade_text):
    result = grade_text(solution_of("stopping") + "should_stop = True\n", "stopping")
    assert result.score == 10
    assert not result.tasks[2].stand_ins


def test_own_numpy_file_is_named(grade_text):
    result = grade_text(RIGHT, helpers={"numpy.py": b"exp = None"})
    assert result.score == 10
    assert "numpy.py has the name of a library" in notes(result)


def test_helper_files(grade_text):
    work = "from utils import step\n" + RIGHT.replace(
        "x - learning_rate * dfdx(x)", "step(x, learning_rate * dfdx(x))"
    )
    assert grade_text(work, helpers={"utils.py": b"def step(x, d):\n    return x - d\n"}).score == 10
    crashed = grade_text(work, helpers={"utils.py": b"def step(x, d):\n    return x - e\n"}).tasks[2]
    assert (crashed.place.file, crashed.place.line) == ("utils.py", 2)


def test_a_lessons_demonstration_runs_only_if_an_answer_needs_it(tmp_path):
    lesson = "ONE = 1\nunused = slow()\n" + STUB
    (tmp_path / "lesson.py").write_text(lesson)
    exercise = replace(COURSE.exercise("one-minimum"), folder=tmp_path)
    program = Program(
        exercise, read_submission("a.py", (lesson + RIGHT.replace("1 / x", "ONE / x")).encode())
    )
    sources = [program.statements[each.position].source for each in TaskSchedule(program).statements()]
    assert "ONE = 1" in sources
    assert "unused = slow()" not in sources


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("None", "None"),
        ("str(x)", "the string"),
        ("float('nan')", "nan"),
        ("np.array([[x]])", "shape (1, 1)"),
        ("[x]", "a list of 1 value"),
        ("(step for step in [x])", "generator"),
        ("np.broadcast_to(0.0, 10**9)", "limit"),
        ("10**400", "1,329 bits"),
        ("x + 1j", "complex"),
    ],
)
def test_a_wrong_type_is_named(grade_text, value, words):
    task = grade_text(RIGHT.replace("return x", f"return {value}")).tasks[2]
    assert (task.status, task.score) == ("failed", 0)
    assert words in task.example.problem
    assert "was expected" in task.example.problem


@pytest.mark.parametrize(
    ("content", "status", "words"),
    [
        (b"", SubmissionStatus.EMPTY, "empty"),
        (notebook(RIGHT).encode()[:-30], SubmissionStatus.UNREADABLE, "cut off"),
        (b"%PDF-1.7\n", SubmissionStatus.UNREADABLE, "PDF"),
        (
            b"<!DOCTYPE html>\n<b>def</b> f_example_1(x):",
            SubmissionStatus.NEEDS_REVIEW,
            "web page",
        ),
        (RIGHT.encode("utf-16"), SubmissionStatus.NEEDS_REVIEW, "UTF-8"),
        (b'{"a":' + b"[" * 100_000 + b"]" * 100_000 + b"}", SubmissionStatus.NEEDS_REVIEW, "limit"),
        (b"x = 1\n" * 100_000, SubmissionStatus.NEEDS_REVIEW, "limit"),
    ],
    ids=["empty", "cut off", "pdf", "web page", "utf-16", "deep", "long"],
)
def test_nothing_to_grade(content, status, words):
    with pytest.raises(Ungradable, match=words) as refusal:
        read_submission("hw.ipynb", content)
    assert refusal.value.status is status


@pytest.mark.parametrize("exercise", ["one-minimum", "stopping"])
def test_the_untouched_lesson(grade_text, exercise):
    result = grade_text(COURSE.exercise(exercise).lesson.read_bytes(), exercise)
    assert (result.status, result.score, result.notes) == (SubmissionStatus.UNATTEMPTED, 0, ())
    assert set(statuses(result)) == {"unattempted"}


def test_a_50_mb_notebook_of_images_is_graded(grade_text):
    image = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "A" * 1_000_000}}
    assert (
        grade_text(changed_notebook(lambda data: data["cells"][0].update(outputs=[image] * 50))).score == 10
    )


def test_random_numbers_are_the_same_on_every_run(grade_text):
    draws = "(random.random(), np.random.rand(), np.random.default_rng().random(), hash('a'))"
    work = f"import random\n{IMPORT}raise ValueError({draws})\n"
    assert "ValueError" in notes(grade_text(work))
    assert notes(grade_text(work)) == notes(grade_text(work))


@pytest.mark.parametrize("line", ["x = (\n", "!ls\n", "x y\n", '"""\n', "def f_example_1(x): return x\n"])
def test_thousands_of_bad_lines_do_not_cost_the_answers(grade_text, line):
    result = grade_text(line * 5_000 + RIGHT)
    assert result.score == 10
    assert len(result.notes) <= 40


def test_a_long_unindented_literal_survives_a_syntax_error_in_its_cell(grade_text):
    work = "x y\nONES = [\n" + "1,\n" * 300 + "]\n" + RIGHT.replace("1 / x", "ONES[-1] / x")
    assert grade_text(work).score == 10


def test_a_lessons_experiment_does_not_replace_a_helper_of_the_same_name(grade_text):
    lesson = COURSE.exercise("first-steps").lesson.read_text(encoding="utf-8")
    assert "slope = " in lesson
    answer = "def slope(x):\n    return 2 * x\ndef dfdx_square(x):\n    return slope(x)\n"
    assert grade_text(answer + lesson, "first-steps").tasks[0].status == "passed"


def test_an_import_that_is_rebound_to_another_function_is_named(grade_text):
    work = "from math import log\ndef log(text, level): pass\n" + RIGHT.replace("np.log(x)", "log(x)")
    assert "you gave `log` a new value" in grade_text(work).tasks[0].message


@pytest.mark.parametrize("padding", [" ", "\n"])
def test_a_broken_statement_of_mostly_white_space(grade_text, padding):
    assert grade_text(f"{RIGHT}if x y:\n{padding * 400_000} z\n").score == 10
