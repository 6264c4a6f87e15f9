"""Code that goes on without a file or a library may be right at home, in both kinds of exercise."""

import pytest
from helpers.answers import DESCENT, DFDX, RIGHT, before_return, statuses
from helpers.commands import notebook
from helpers.source_notebooks import answer, cell, exercise_of, graded, notebook_of, solved_cells

from grader.course import load_course
from grader.source.reading import read_submission

IMPORTS = "import contextlib, glob, importlib.util, os\nfrom pathlib import Path\n"
READ = "ONE = float(open('one.txt').read())"
# Each sets ONE to 1 where the file or the library is there. Here it does not.
FALLBACKS = {
    "try": (f"try: {READ}\nexcept FileNotFoundError: ONE = 2", "`one.txt`"),
    "a bare except": (f"ONE = 2\ntry: {READ}\nexcept: pass", "`one.txt`"),
    "suppress": (f"ONE = 2\nwith contextlib.suppress(OSError): {READ}", "`one.txt`"),
    "an exit": (f"try: {READ}\nexcept OSError: raise SystemExit('no data')", "`one.txt`"),
    "exists": (f"if os.path.exists('one.txt'): {READ}", "`one.txt`"),
    "a flag": (f"there = Path('one.txt').is_file()\nONE = 2\nif there: {READ}", "`one.txt`"),
    "a glob": ("ONE = len(glob.glob('data/*.txt'))", "`data/*.txt`"),
    "the first of a glob": ("name = list(Path().rglob('*.csv'))[0]\nONE = len(open(name).read())", "*.csv`"),
    "a listing": ("ONE = os.listdir().count('one.txt')", "file"),
    "a walk": ("ONE = len(list(os.walk('data')))", "`data/*`"),
    "a loader": (
        f"def load():\n  try: {READ}\n  except OSError: ONE = 2\n  return ONE\nONE = load()",
        "`one.txt`",
    ),
    "two steps on": (
        "rows = []\nif os.path.isfile('one.txt'): rows.append(1)\nn = len(rows)\nONE = n",
        "`one.txt`",
    ),
    "no guard, two steps on": ("rows = []\nrows = open('one.txt').readlines()\nONE = len(rows)", "`one.txt`"),
    "a made-up file": (
        f"if not os.path.exists('one.txt'): Path('one.txt').write_text('2')\n{READ}",
        "`one.txt`",
    ),
    "a library": ("try: from not_installed import ONE\nexcept ImportError: ONE = 2", "`not_installed`"),
    "a default": ("ONE = 2\ntry: from not_installed import ONE\nexcept ImportError: pass", "`not_installed`"),
    "all its names": (
        "ONE = 2\ntry: from not_installed import *\nexcept ImportError: pass",
        "`not_installed`",
    ),
    "a search for a library": (
        "ONE = int(bool(importlib.util.find_spec('not_installed')))",
        "`not_installed`",
    ),
    "another version": ("import numpy\ntry: ONE = numpy.float_(1)\nexcept Exception: ONE = 2", "`float_`"),
    "input": ("try: ONE = int(input())\nexcept Exception: ONE = 2", "input()"),
}
# Each gives ONE the value that it has at home.
HARMLESS = {
    "something else is missed": "ONE = 1\ntry: notes = open('notes.txt').read()\nexcept OSError: notes = ''",
    "it is set again": f"try: {READ}\nexcept OSError: ONE = 2\nONE = 1",
    "the file is found elsewhere": (
        "for folder in ('/content/drive', 'C:/me', '.'):\n"
        "    if os.path.exists(path := f'{folder}/here.txt'): break\n"
        "ONE = float(open(path).read())"
    ),
    "outside Colab": (
        "try: import google.colab; folder = 'drive'\nexcept ImportError: folder = '.'\n"
        "ONE = float(open(f'{folder}/here.txt').read())"
    ),
    "a glob that matches": "ONE = len(glob.glob('*.txt'))",
    "a folder for output": "if not os.path.exists('out'): os.mkdir('out'); ONE = 1",
    "a second choice": "try: import not_installed as m\nexcept ImportError: import math as m\nONE = m.cos(0)",
    "a second choice that is lost": "try: import not_installed as m\nexcept ImportError: import math as m\n"
    + "del m\nONE = 1\nONE = m.cos(0)",
    "an ordinary exception": "try: ONE = int('one')\nexcept ValueError: ONE = 1",
}


@pytest.fixture(scope="module")
def scaling(tmp_path_factory):
    solution = answer("a", "ONE = 1\ndef scale(x):\n    return x * ONE\ndef double(x):\n    return 2 * x")
    tests = graded("scale", "assert scale(3) == 3"), graded("double", "assert double(3) == 6")
    return exercise_of(tmp_path_factory.mktemp("course"), [cell("import math"), solution, *tests], "hw")


@pytest.fixture(params=["folder", "notebook"])
def tasks(request, class_judge, grade_text, scaling):
    """The task that multiplies by `factor`, and another that is plainly wrong."""

    def grade(setup, factor="ONE", helpers=None):
        helpers = {"here.txt": b"1", **(helpers or {})}
        if request.param == "folder":
            work = before_return(f"x *= {factor}").replace(DFDX, DFDX.replace("- 1", "+ 1"))
            return grade_text(f"{IMPORTS}{setup}\n{work}", helpers=helpers).tasks[:0:-1]
        changes = ("x * ONE", f"x * {factor}"), ("2 * x", "x"), ("ONE = 1\n", f"{IMPORTS}{setup}\n")
        work = notebook_of(solved_cells(scaling, *changes)).encode()
        return class_judge.grade(scaling, read_submission("hw", work, helpers)).tasks

    return grade


@pytest.mark.parametrize("kind", FALLBACKS)
def test_only_the_task_that_depends_on_a_fallback_is_held(tasks, kind):
    setup, cause = FALLBACKS[kind]
    dependent, other = tasks(setup)
    assert (dependent.status, dependent.score, other.status) == ("needs-review", None, "failed")
    assert cause in dependent.private.hold.cause


@pytest.mark.parametrize("kind", HARMLESS)
def test_a_guard_that_changes_nothing_holds_nothing(tasks, kind):
    assert tasks(HARMLESS[kind], "ONE * 2")[0].status in ("failed", "error")


@pytest.mark.parametrize(
    "guarded",
    [
        "try: from mine import gradient_descent\nexcept ImportError: pass",
        "if os.path.exists('mine.py'): from mine import gradient_descent",
        "if os.path.exists('one.txt'): gradient_descent = max",
    ],
)
def test_an_answer_that_a_guard_left_undefined_is_held(grade_text, guarded):
    work = IMPORTS + RIGHT.replace(DESCENT, guarded)
    assert statuses(grade_text(work)) == ["passed", "passed", "needs-review"]


def test_a_fallback_that_gives_the_right_answer_passes(tasks):
    assert tasks(f"try: {READ}\nexcept OSError: ONE = 1")[0].status == "passed"


def test_a_fallback_inside_the_answer_is_held(tasks):
    cached = (
        "import functools\n@functools.cache\ndef one(name='one.txt'):\n  return int(os.path.exists(name))"
    )
    assert [task.status for task in tasks(cached, "one()")] == ["needs-review", "failed"]


@pytest.mark.parametrize(
    ("helper", "status"),
    [
        (f"try: {READ}\nexcept OSError: ONE = 2", "needs-review"),
        ("try: import not_installed\nexcept ImportError: pass\nONE = 2", "failed"),
    ],
)
def test_a_fallback_in_a_helper_file(tasks, helper, status):
    assert tasks("import utils", "utils.ONE", {"utils.py": helper.encode()})[0].status == status


@pytest.mark.parametrize("kind", ["the file is found elsewhere", "outside Colab"])
def test_a_search_may_end_when_the_answer_opens_the_file(tasks, kind):
    setup = HARMLESS[kind].replace("ONE = ", "def one(): return ")
    assert tasks(setup, "one() * 2")[0].status == "failed"


@pytest.mark.parametrize("helper", [b"import not_installed", b"1 / 0"])
def test_an_own_file_that_fails_under_a_guard_takes_the_fallback(tasks, helper):
    setup = "try:\n  import utils\n  ONE = 2\nexcept Exception: ONE = 1"
    assert tasks(setup, helpers={"utils.py": helper})[0].status == "passed"


def test_a_library_that_a_guarded_own_file_lacks_holds_the_fallback(tasks):
    setup = "try: from utils import ONE\nexcept ImportError: ONE = 2"
    task = tasks(setup, helpers={"utils.py": b"import not_installed\nONE = 1"})[0]
    assert (task.score, task.private.hold.cause) == (None, "need `not_installed`")


def test_a_fallback_in_a_file_that_is_run(grade_text):
    helpers = {"utils.py": FALLBACKS["try"][0].encode()}
    result = grade_text(notebook("%run utils.py", before_return("x *= ONE")), helpers=helpers)
    assert statuses(result) == ["passed", "passed", "needs-review"]


def test_a_setting_that_is_read_below_the_answer_is_held(grade_text):
    for reading in (READ, f"if os.path.exists('one.txt'): {READ}"):
        result = grade_text(f"{IMPORTS}ONE = 2\n{before_return('x *= ONE')}{reading}")
        assert statuses(result) == ["passed", "passed", "needs-review"]


def test_a_file_that_the_test_or_the_handout_looks_for_is_absent_on_purpose(class_judge, tmp_path):
    given = cell("import os\nEXTRA = 5 if os.path.exists('extra.txt') else 0")
    solution = "def size(name):\n    try: return len(open(name).read())\n    except OSError: return EXTRA - 1"
    exercise = exercise_of(
        tmp_path, [given, answer("a", solution), graded("t", "assert size('no.txt') == -1")], "hw"
    )
    work = notebook_of(solved_cells(exercise, ("- 1", "+ 1"))).encode()
    assert class_judge.grade(exercise, read_submission("hw", work)).score == 0


@pytest.mark.parametrize("change", [("return 0", "return 1"), ("OSError", "KeyError")])
@pytest.mark.parametrize("kind", ["folder", "notebook"])
def test_a_file_that_the_solution_misses_is_absent_on_purpose(class_judge, tmp_path, kind, change):
    solution = (
        "def size(name):\n    try: return len(open(f'{name}.txt').read())\n    except OSError: return 0"
    )
    if kind == "notebook":
        exercise = exercise_of(tmp_path, [answer("a", solution), graded("t", "assert size('no') == 0")])
    else:
        suite = "from grader.testing import task\n@task('size')\n"
        suite += "def test_it(learner): assert learner.size('no') == 0"
        for name, text in {
            "exercises/a/exercise.toml": 'id="a"\ntitle="A"\n[[tasks]]\nname="size"\npoints=1\nhints=["."]',
            "exercises/a/lesson.py": "def size(name): ...",
            "exercises/a/test_public.py": suite,
            "solutions/a/solution.py": solution,
            "solutions/a/test_hidden.py": suite,
        }.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        [exercise] = load_course(tmp_path).exercises
    assert class_judge.grade(exercise, read_submission("a.py", solution.replace(*change).encode())).score == 0


@pytest.mark.parametrize(
    ("setup", "status"),
    [(FALLBACKS["try"][0], "needs-review"), (READ, "needs-review"), ("ONE = 2", "failed"), ("", "failed")],
)
def test_a_saved_file_depends_on_what_is_saved(class_judge, tmp_path, setup, status):
    solution = answer("a", "import numpy as np\nONE = 1\nnp.savetxt('out.txt', [ONE])")
    exercise = exercise_of(
        tmp_path, [solution, graded("t", "assert float(open('out.txt').read()) == 1")], "hw"
    )
    work = notebook_of(solved_cells(exercise, ("ONE = 1", setup))).encode()
    assert statuses(class_judge.grade(exercise, read_submission("hw", work))) == [status]


def test_an_answer_that_asks_until_it_is_told_is_held(tasks):
    asking = "def one():\n  while not (told := input()): pass\n  return int(told)"
    assert [task.status for task in tasks(asking, "one()")] == ["needs-review", "failed"]


def test_a_misspelt_library_is_held_and_nobody_is_told_to_install_it(grade_text):
    hold = grade_text(RIGHT.replace("import numpy", "import nunpy")).tasks[0].private.hold
    assert "`nunpy`" in hold.cause
    assert "misspelt `numpy`" in hold.remedy
    assert "install" not in hold.remedy
