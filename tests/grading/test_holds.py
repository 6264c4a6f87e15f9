"""What cannot be judged on this machine gets no score, but a cause and a remedy."""

import json
import shutil
import sys

import pytest
from helpers.answers import DFDX, IMPORT, RIGHT, before_return, notes, statuses
from helpers.commands import COURSE, notebook, run_grader

from grader.course import load_course
from grader.grading.versions import grading_version

SHOWN = before_return("print(not_installed.table(x))")
SCALED = before_return("x *= ONE")
HELD = {
    "a library": ("import not_installed\n" + SHOWN, "`not_installed`", "install it"),
    "a library, inside the answer": (before_return("import not_installed"), "`not_installed`", "install it"),
    "a library, in one import with another": (
        "import not_installed, math\n" + before_return("math.e"),
        "`not_installed`",
        "install it",
    ),
    "a file": ("ONE = float(open('one.txt').read())\n" + before_return("x *= ONE"), "`one.txt`", "add it"),
    "another version": (before_return("np.float_(x)"), "`numpy` that has `float_`", "that version"),
    "another pandas": (before_return("__import__('pandas').Series([x]).append"), "`append`", "that version"),
    "input": ("ONE = float(input())\n" + SCALED, "input()", "by hand"),
    "input, inside the answer": (before_return("int(input('Print how many? '))"), "input()", "by hand"),
    "an optional import": (
        f"try: import not_installed\nexcept ImportError: pass\n{SHOWN}",
        "`not_installed`",
        "install it",
    ),
    "a command line": ("import sys\nONE = float(sys.argv[1])\n" + SCALED, "command line", "by hand"),
    "an earlier output": (notebook("1 + 0", "ONE = _", SCALED), "earlier cell", "by hand"),
    "a stored variable": (notebook("%store -r ONE", SCALED), "magic", "by hand"),
    "input, asked for again and again": (
        "while True:\n  try: ONE = int(input()); break\n  except Exception: pass\n" + SCALED,
        "input()",
        "by hand",
    ),
    "text that Windows reads": (
        "open('a', 'wb').write(b'\\xe9 ')\nONE = len(open('a').read().strip())\n" + SCALED,
        "Windows",
        "by hand",
    ),
    "a lock": (before_return("__import__('sqlite3').connect('a').execute('vacuum')"), "file", "by hand"),
    "a shell command": (
        notebook("ONE = !echo 1", before_return("x *= len(ONE)")),
        "shell command",
        "by hand",
    ),
}


@pytest.mark.parametrize("kind", HELD)
def test_an_answer_that_needs_what_is_not_here_is_held(grade_text, kind):
    work, cause, remedy = HELD[kind]
    result = grade_text(work)
    assert (result.status, result.score) == ("needs-review", None)
    assert statuses(result) == ["passed", "passed", "needs-review"]
    assert cause in result.tasks[2].private.hold.cause
    assert remedy in result.tasks[2].private.hold.remedy


def test_a_hold_tells_the_student_nothing_that_their_process_made_up(grade_text):
    task = grade_text(before_return("type(np)('sec' + 'ret{0}').x")).tasks[2]
    assert task.status == "needs-review"
    assert "secret" not in task.message


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads it")
@pytest.mark.parametrize(
    "work", [before_return('print(f"{ {"x": x}["x"] }")'), "type Real = float\n" + before_return("Real")]
)
def test_the_syntax_of_a_newer_python_is_held(grade_text, work):
    result = grade_text(work)
    assert result.score is None
    assert "Python 3.12" in result.tasks[2].private.hold.cause


@pytest.mark.parametrize(
    "work",
    [
        "import marimo\napp = marimo.App()\n@app.cell\ndef _():\n    def f_example_1(x): return x\n",
        "# Databricks notebook source\n# MAGIC %run ./answers\n",
    ],
    ids=["marimo", "Databricks"],
)
def test_a_format_that_is_not_run_gets_no_score(grade_text, work):
    result = grade_text(work)
    assert (result.status, result.score) == ("needs-review", None)


@pytest.mark.parametrize(
    "answer",
    [
        "return np.exp(x)",
        "while True: pass",
        "return np.exq(x)",
        "import matplotlib.pyplot as plt; plt.xlable()",
        "return slope",
        "return 1 / 0",
    ],
)
def test_an_ordinary_wrong_answer_is_not_held_beside_a_missing_library(grade_text, answer):
    work = "import not_installed\n" + RIGHT.replace(DFDX, f"def dfdx_example_1(x):\n    {answer}\n")
    result = grade_text(work + "print(dfdx_example_1(1))\n")
    assert result.status == "graded"
    assert result.tasks[1].status != "passed"


def test_one_missing_file_gives_one_note(grade_text):
    uses = "".join(f"column{n} = table[:, {n}]\nprint(column{n})\n" for n in range(23))
    result = grade_text(IMPORT + "table = np.loadtxt('table.csv')\n" + uses + RIGHT)
    assert result.score == 10
    assert len(result.notes) == 1
    assert "table.csv" in notes(result)
    assert "46 later statements" in notes(result)


def test_a_full_disk_is_the_graders_fault(grade_text):
    full = "raise OSError(28, 'No space left on device')"
    result = grade_text(before_return(full))
    assert (result.status, result.score) == ("grader-fault", None)


@pytest.mark.parametrize(
    "changed", ["conftest.py", "exercises/{}/data/more/table.csv", "solutions/{}/expected/table.csv"]
)
def test_a_stored_result_depends_on_every_file_of_the_exercise(tmp_path, changed):
    folder = COURSE.exercise("one-minimum").folder.name
    for kind in ("exercises", "solutions"):
        shutil.copytree(COURSE.root / kind / folder, tmp_path / kind / folder)
    path = tmp_path / changed.format(folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    versions = set()
    for content in ("1", "2"):
        path.write_text(content)
        versions.add(grading_version(load_course(tmp_path).exercise("one-minimum")))
    assert len(versions) == 2


def test_held_work_is_graded_once_the_library_is_there(tmp_path):
    (tmp_path / "class").mkdir()
    for student in ("sample1", "sample2"):
        (tmp_path / "class" / f"{student}.py").write_text(f"import not_installed  # {student}\n{SHOWN}")
    command = ["grade", tmp_path / "class", "--out", tmp_path / "grades"]
    held = run_grader(*command)
    assert "2 students need `not_installed`: install it and run again" in " ".join(held.stdout.split())
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "not_installed.py").write_text("table = str")
    again = run_grader(*command, "--json", env={"PYTHONPATH": str(tmp_path / "site-packages")})
    assert [row["score"] for row in map(json.loads, again.stdout.splitlines())] == [10, 10]
