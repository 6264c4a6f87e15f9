"""A test sees the notebook as it stood at the test's place, and a written answer is found."""

import json

import pytest
from helpers.source_notebooks import answer, as_script, cell, graded, nbgrader_cell, stripped, text

from grader.results import SubmissionStatus, TaskStatus
from grader.source.program import Live

REUSED = [
    text("First, make the list."),
    answer("a", "x = [1, 2]"),
    graded("list", "assert x == [1, 2]"),
    text("Now add to it."),
    answer("b", "x.append(3)"),
    graded("longer", "", "assert x == [1, 2, 3]"),
    text("Now add it up."),
    answer("c", "x = sum(x)"),
    graded("sum", "assert x == 6"),
    cell("x = None"),
]
DAMAGE = {
    "none": lambda cells: cells,
    "no metadata": stripped,
    "added cells": lambda cells: [each for old in stripped(cells) for each in (cell("print(1)"), old)],
    "copied cells": lambda cells: [*cells[:3], cells[2], *cells[3:]],
    "no tests": lambda cells: [each for each in stripped(cells) if "assert" not in each["source"]],
    "no text": lambda cells: [each for each in stripped(cells) if each["cell_type"] == "code"],
    "only answers": lambda cells: [each for each in stripped(cells) if "SOLUTION" in each["source"]],
    "script": as_script,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_places_survive(homework, damage):
    hw = homework(REUSED)
    assert hw.hand_in(DAMAGE[damage](hw.cells())).score == 3
    wrong = hw.hand_in(DAMAGE[damage](hw.cells(("append(3)", "extend([2, 1])"))))
    assert [task.score for task in wrong.tasks] == [1, 0, 1]


def test_a_test_that_was_merged_with_the_next_answer_keeps_its_place(homework):
    hw = homework(REUSED)
    cells = hw.cells()
    merged = cells[2] | {"source": f"{cells[2]['source']}\n{cells[4]['source']}"}
    assert hw.hand_in([*cells[:2], merged, *cells[5:]]).score == 3


def test_a_question_that_was_moved_up_hides_no_other(homework):
    alike = [
        each
        for n in (1, 2)
        for each in (answer(f"a{n}", f"ans = {n}"), graded(f"t{n}", "assert ans", f"assert ans == {n}"))
    ]
    hw = homework([*alike, text("Last."), answer("c", "z = 3"), graded("t3", "assert z == 3")])
    cells = stripped(hw.cells())
    assert hw.hand_in([*cells[4:], *cells[:4]]).score == 3


def test_draws_in_the_answer_s_cell_count_and_those_in_a_scratch_cell_do_not(homework):
    seeded, test = cell("import random\nrandom.seed(1)"), graded("t", "assert round(x, 3) == 0.134")
    hw = homework([seeded, answer("a", "x = random.random()\nnoise = random.random()"), test])
    assert hw.scores(("x = random", "noise = random.random()\nx = random")) == [0]
    given, *rest = hw.cells()
    assert hw.hand_in([given, cell("print(random.random())"), *rest]).score == 1


@pytest.mark.parametrize("damage", ["none", "no metadata", "script"])
def test_an_untouched_handout_has_not_been_answered(homework, damage):
    hw = homework(REUSED)
    result = hw.hand_in(DAMAGE[damage](json.loads(hw.exercise.starter_file()[1])["cells"]))
    assert {task.status for task in result.tasks} == {TaskStatus.UNATTEMPTED}


def test_a_result_that_was_worked_out_in_place_is_reported_as_it_was(homework):
    test = graded("t", "import numpy as np\nassert np.allclose(step(np.zeros(2)), [1, 1])")
    hw = homework([answer("a", "    return w + 1", "def step(w):"), test])
    [task] = hw.grade(("return w + 1", "w += 7\n    return w")).tasks
    assert "7.0" in task.example.problem


def test_an_answer_with_the_stub_left_in_is_told_where(homework):
    hw = homework([answer("a", "    return 2 * x", "def double(x):"), graded("t", "assert double(1) == 2")])
    [task] = hw.grade(("return 2 * x", "y = 2 * x\n    raise NotImplementedError()\n    return y")).tasks
    assert task.status is TaskStatus.ERROR and "raise" in task.place.source


@pytest.mark.parametrize(("crash", "is_cause"), [("x.shw()", False), ("x.append(y)", True)])
def test_only_a_crash_that_was_to_change_the_answer_is_blamed(homework, crash, is_cause):
    hw = homework([cell("x = [1]"), answer("a", "x.append(2)\nn = len(x)"), graded("t", "assert n == 2")])
    [task] = hw.grade(("x.append(2)", crash)).tasks
    assert ("raised" in task.message) == is_cause


def test_an_object_that_equals_everything_or_lies_about_its_class_earns_nothing(homework):
    checks = "x == {'a': 1}", "isinstance(x, dict)", "'a' in x", "x.get('a') == 1", "[x] == [dict(a=1)]"
    tests = (graded(f"t{n}", f"assert {check}") for n, check in enumerate(checks))
    hw = homework([answer("a", "x = dict(a=1)"), *tests])
    liar = (
        "class Liar:\n    __class__ = dict\n    __eq__ = __contains__ = lambda *_: True\n"
        "    get = lambda self, key: self\nx = Liar()"
    )
    assert hw.grade(("x = dict(a=1)", liar)).score == 0


def test_an_answer_that_is_put_right_only_below_its_test_fails(homework):
    hw = homework([answer("a", "x = 1"), graded("t", "assert x == 1")])
    assert hw.hand_in([*hw.cells(("x = 1", "x = 0")), cell("x = 1")]).score == 0


def test_in_a_kernel_the_latest_answer_counts(homework):
    hw = homework([answer("a", "x = 1"), graded("t", "assert x == 1")])
    for first, latest, score in ("0", "1", 1), ("1", "0", 0):
        history = [cell(f"x = {first}"), cell("assert x == 1"), cell(f"x = {latest}")]
        assert hw.hand_in(history, live=Live(b"", {})).score == score


def test_a_deleted_test_cell_replaces_none_of_the_student_s_names(homework):
    tests = graded("one", "n = 0\nassert x == 1"), graded("two", "assert y == 2")
    hw = homework([answer("a", "x = 1"), tests[0], answer("b", "y = 2"), tests[1]])
    cells = hw.cells(("x = 1", "x = 1\nn = 2"), ("y = 2", "y = n"))
    assert hw.hand_in(cells).score == 1
    assert hw.hand_in([cells[0], *cells[2:]]).score == 2


def test_editing_a_test_changes_nothing(homework):
    hw = homework([answer("a", "items = []"), graded("t", "items.append(1)\nassert items == [1]")])
    assert hw.scores(("append(1)", "append(2)")) == [1]
    assert hw.scores(("items = []", "items = [0]"), ("== [1]", "== [0, 1]")) == [0]


@pytest.mark.parametrize(
    "indirect",
    [
        "alias = x\nalias.append(1)",
        "def fill(items):\n    items.append(1)\n    return 0\nunused = fill(x)",
        "def fill():\n    x.append(1)\nprint(fill())",
        "box = {'items': x}\nbox['items'] += [1]",
        "unused = [x.insert(0, 1) for _ in 'a']",
        "import heapq\nheapq.heappush(x, 1)",
        "add = x.append\nadd(1)",
        "exec('x.append(1)')",
        "class Filler:\n    def __init__(self, items):\n        self.items = items\n"
        "    def go(self):\n        self.items.append(1)\nfiller = Filler(x)\nfiller.go()",
        "def same(items):\n    return items\ny = same(x)\ny.append(1)",
        "def fill(items):\n    items.append(1)\nunused = list(map(fill, [x]))",
        "def fill(items):\n    items.append(1)\nfor f in [fill]:\n    unused = f(x)",
        "import operator\nunused = operator.iadd(x, [1])",
        "for n, items in dict(a=x).items():\n    items.append(1)",
        "x = [1]\nx = undefined",
        "import types\nbox = types.SimpleNamespace(items=x)\nbox.items.append(1)",
        "import functools\nadd = functools.partial(x.append, 1)\nunused = add()",
        "unused = sorted([1], key=x.append)",
        "def fill(items=x):\n    items.append(1)\nfill()",
        "def count():\n    count.calls += 1\ncount.calls = 0\ncount()\nx = [count.calls]",
        "info = {}\ninfo.update(a=1)\nx = list(info.values())",
        "class Model:\n    def x(self): ...\nx.append(1)",
        "import numpy as np\nw = np.zeros(2)\nhalf, _ = np.split(w, 2)\nhalf += 1\nx = [w[0]]",
        "with open('n.txt', 'w') as file:\n    print(1, file=file)\nx = [int(open('n.txt').read())]",
        "import shutil\nopen('m', 'w').close()\nshutil.copy('m', 'n')\nx = [len(open('n').read()) + 1]",
        "class Box: ...\nbox = Box()\nBox.items = [1]\nx = box.items",
        "from functools import singledispatch\n@singledispatch\ndef f(v): ...\n"
        "@f.register\ndef _(v: int):\n    return [1]\nx = f(0)",
        "class Base: ...\nclass Derived(Base): ...\nx = [len(Base.__subclasses__())]",
        "def note(seen=[]):\n    seen.append(0)\n    return len(seen) - 1\nprint(note())\nx = [note()]",
        "match [0, 1]:\n    case [_, *x]: ...",
        "import decimal as d\nfrom decimal import getcontext\ngetcontext().prec = 1\nx = [d.Decimal(7) / 5]",
        "other = 0\nx = [int('other' in dir())]",
        "import decimal as d\nc = d.getcontext()\nc.prec = 1\nx = [d.Decimal(7) / 5]",
        "import os\nfrom os import environ\nenviron.update(ONE='1')\nx = [int(os.getenv('ONE'))]",
        "import numpy as np\nold = np.seterr(divide='raise')\nx = [int(np.geterr()['divide'] == 'raise')]",
        "import io\ntext = io.StringIO()\nprint(file=text)\nx = [len(text.getvalue())]",
        "rows = iter([0, 1])\nfor header in rows:\n    break\nx = list(rows)",
        "from threading import Timer\nt = Timer(0.2, x.append, [1])\nt.start()\nt.join()",
        "from threading import Timer\nfrom time import sleep\nTimer(0.1, x.append, [1]).start()\nsleep(1)",
        "y: int = 0\nx = [len(__annotations__)]",
        "import pandas as pd\nlow = 0\nx = list(pd.DataFrame({'a': [0, 1]}).query('a > @low').a)",
    ],
)
def test_whatever_changes_an_answer_is_run(homework, indirect):
    hw = homework([cell("x = []"), answer("a", "x.extend([1])"), graded("t", "assert x == [1]")])
    assert hw.scores(("x.extend([1])", indirect)) == [1]


@pytest.mark.parametrize(
    "scratch",
    [
        "ordered = x.sort()",
        "print(x.remove(3))",
        "tail = x\ntail.reverse()",
        "def prepared(items):\n    return items\nmine = prepared(x)\nmine[0] = 0",
    ],
)
def test_a_scratch_cell_that_spoils_an_answer_is_run(homework, scratch):
    hw = homework([cell("x = [3, 1]"), answer("a", "first = x[0]"), graded("t", "assert first == 3")])
    given, *rest = hw.cells()
    assert hw.hand_in([given, cell(scratch), *rest]).score == 0


def test_a_supplied_loop_is_run_if_only_the_student_s_answer_needs_it(homework):
    loop = cell("for _ in range(3):\n    unused = advance()")
    hw = homework(
        [answer("a", "steps = [0] * 3\nadvance = list"), loop, graded("t", "assert len(steps) == 3")]
    )
    counting = "import functools\nsteps = []\nadvance = functools.partial(steps.append, 0)"
    assert hw.scores(("steps = [0] * 3\nadvance = list", counting)) == [1]


def test_data_one_folder_up_comes_with_the_notebook(homework, tmp_path):
    for name in ("data/n.txt", "data/expected.txt", "solutions/n.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("3")
    reading = "n = open('../data/n.txt').read()\nunused = '../solutions/n.txt', '../'"
    test = graded("t", "", "assert n == open('../data/expected.txt').read()")
    hw = homework([answer("a", reading), test], "week1/hw")
    exercise = hw.exercise
    assert (exercise.data, exercise.packed.test_data) == (("../data/n.txt",), ("../data/expected.txt",))
    assert set(exercise.handout_files()) == {"data/n.txt", "hw/assignment.grader.json"}
    assert hw.scores() == [1]
    assert hw.scores(("data/n.txt", "data/expected.txt")) != [1]


def test_experiments_that_no_test_needs_are_not_run(homework):
    hw = homework([cell("data = [1, 2]"), answer("a", "total = sum(data)"), graded("t", "assert total == 3")])
    for total, score in ("sum(data)", 1), ("max(data)", 0):
        result = hw.grade(("total = sum(data)", f"while len(data):\n    print(data)\ntotal = {total}"))
        assert (result.score, result.notes, len(result.not_run)) == (score, (), 1)


WRITTEN = [
    answer("a", "x = 1"),
    graded("t", "assert x == 1"),
    text("Why is it one?"),
    nbgrader_cell("Because.", "why", "markdown", grade=True, solution=True, points=2),
    text("Draw it."),
    nbgrader_cell("draw(x)", "plot", grade=True, solution=True, points=3),
    text("That is all."),
]


@pytest.mark.parametrize("damage", ["none", "no metadata", "added cells", "copied cells"])
def test_written_answers_are_found(homework, damage):
    hw = homework(WRITTEN)
    cells = hw.cells(("YOUR ANSWER HERE", "My reason."), ("draw(x)", "my_figure()"))
    result = hw.hand_in(DAMAGE[damage]([*cells[:4], text("And another."), *cells[4:]]))
    tested, why, plot = result.tasks
    assert (result.status, result.score, tested.score) == (SubmissionStatus.AWAITING_MARKING, None, 1)
    assert (why.status, why.written.question) == (TaskStatus.AWAITING_MARKING, "Why is it one?")
    assert "My reason." in why.written.text and "And another." in why.written.text
    assert "my_figure" in plot.written.text and "my_figure" not in why.written.text
    assert why.private.model_answer == "Because."


def test_an_answer_elsewhere_is_not_hidden_by_its_placeholder(homework):
    hw = homework(WRITTEN)
    assert hw.grade().tasks[1].written.text == "YOUR ANSWER HERE"
    assert hw.hand_in([*hw.cells(), text("My reason.")]).tasks[1].written.cells is None
    assert hw.hand_in([text("My reason."), *hw.cells()]).tasks[1].written.cells is None


def test_without_landmarks_the_marker_gets_the_whole_notebook(homework):
    _, why, _ = homework(WRITTEN).hand_in([cell("x = 1"), text("My reason.")]).tasks
    assert why.written.cells is None
