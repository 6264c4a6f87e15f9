"""What instructors' tests do: each passes with the solution, and fails with a wrong answer."""

import pytest
from helpers.source_notebooks import STACK, answer, cell, graded, nbgrader_cell, question

from grader.results import TaskStatus

NUMPY, PANDAS = "import numpy as np", "import pandas as pd"
PYPLOT = "import matplotlib.pyplot as plt"
DOUBLE = "def double(x):\n    return 2 * x"
TOTAL = "def total(x):\n    return sum(x)"
TABLE = "table = pd.DataFrame({'n': [1, 2]}, index=['a', 'b'])"
USES_HELPER = "def half(x):\n    return x / 2\ndef quarter(x):\n    return half(half(x))"
DELETES = """\
kept = half
del half
try:
    quarter(1)
except NameError:
    pass
else:
    raise AssertionError('quarter does not use half')
finally:
    half = kept"""

# What is given, the answer, the test, and how to make the answer wrong.
HABITS = {
    "plain call": ("", DOUBLE, "assert double(x=2) == 4", ("2 * x", "3 * x")),
    "type": (NUMPY, "a = np.arange(3)", "assert type(a) == np.ndarray", ("np.arange(3)", "[0, 1, 2]")),
    "dtype": (NUMPY, "a = np.zeros(3)", "assert a.dtype == float", ("(3)", "(3, int)")),
    "labels": (PANDAS, TABLE, "assert table.index.equals(pd.Index(['a', 'b']))", ("'b'])", "'c'])")),
    "lambda": (
        "",
        "def at_one(f):\n    return f(1)",
        "assert at_one(lambda x: x + 1) == 2",
        ("f(1)", "f(2)"),
    ),
    "raise": ("", "n = 3", "if n != 3:\n    raise ValueError('no')\nprint('Well done')", ("n = 3", "n = 4")),
    "nose": ("", DOUBLE, "from nose.tools import assert_equal\nassert_equal(double(2), 4)", ("2 * x", "x")),
    "nose above": ("from nose.tools import *", DOUBLE, "assert_equal(double(2), 4)", ("2 * x", "x")),
    "exception": (
        "import pytest",
        "def root(x):\n    if x < 0:\n        raise ValueError\n    return x**0.5",
        "with pytest.raises(ValueError):\n    root(-1)",
        ("x < 0", "x < -5"),
    ),
    "state": ("", STACK, "s = Stack()\ns.push(1)\nassert len(s) == 1", ("append(item)", "clear()")),
    "hash": (
        "import hashlib\ndef digest(x):\n    return hashlib.md5(str(x).encode()).hexdigest()[:6]",
        "choice = 'b'",
        "assert digest(choice) == '92eb5f'",
        ("'b'", "'c'"),
    ),
    "source": (
        NUMPY,
        TOTAL,
        "import inspect\nassert 'np.' not in inspect.getsource(total)",
        ("sum(x)", "np.sum(x)"),
    ),
    "deleted name": ("", USES_HELPER, DELETES, ("half(half(x))", "x / 4")),
    "banned function": (NUMPY, TOTAL, "np.sum = None\nassert total([1, 2]) == 3", ("sum(x)", "np.sum(x)")),
    "banned for a while": (
        NUMPY,
        TOTAL,
        "kept = np.sum\ndel np.sum\nassert total([1]) == 1\nnp.sum = kept\nassert np.sum([1]) == 1",
        ("sum(x)", "np.sum(x)"),
    ),
    "mocked helper": (
        "from unittest.mock import patch",
        USES_HELPER,
        "with patch('__main__.half', return_value=3) as half:\n    quarter(8)\nhalf.assert_called_with(3)",
        ("half(half(x))", "x / 4"),
    ),
    "mocked library": (
        f"{NUMPY}\nfrom unittest import mock",
        TOTAL,
        "with mock.patch.object(np, 'sum') as it:\n    total([1])\nassert not it.called",
        ("sum(x)", "np.sum(x)"),
    ),
    "mocked input": (
        "import io, unittest.mock as mock",
        "def echo():\n    print(input('Say: '))",
        "with mock.patch('builtins.input', side_effect=['a']):\n"
        "  with mock.patch('sys.stdout', io.StringIO()) as out:\n    echo()\nassert out.getvalue() == 'a\\n'",
        ("print(", "str("),
    ),
    "defined": (
        "",
        "speed = 1",
        "assert 'speed' in globals() and 'speed' in dir()",
        ("speed = 1", "sped = 1"),
    ),
    "import as the answer": ("", "import math", "assert math.pi > 3", ("import math", "pass")),
    "imported function": (
        "",
        "from math import floor as down",
        "assert 'down' in dir() and down(1.5) == 1",
        ("floor", "ceil"),
    ),
    "imported name": ("", "import math as m", "assert 'm' in globals()", ("math as m", "math")),
    "query": (
        f"{PANDAS}\nlimit = 1",
        TABLE,
        "assert len(table.query('n > @limit')) == 1",
        ("[1, 2]", "[2, 2]"),
    ),
    "printed": (
        "import contextlib, io",
        "def greet():\n    print('hello')",
        "with contextlib.redirect_stdout(io.StringIO()) as out:\n    greet()\n"
        "assert out.getvalue() == 'hello\\n'",
        ("print('hello')", "return 'hello'"),
    ),
    "stderr": ("import sys", "n = 3", "if n > 3:\n    print('no', file=sys.stderr)", ("n = 3", "n = 4")),
    "seeded by the test": (
        "import random",
        "def roll():\n    return random.randint(1, 100)",
        "random.seed(42)\nassert roll() == 82\nassert random.randint(1, 100) == 15",
        ("return random", "random.random(); return random"),
    ),
    "seeded at the top": (
        f"{NUMPY}\nnp.random.seed(1)\nnoise = np.random.rand(5)",
        "n = np.random.randint(1000)",
        "assert n == 144",
        ("(1000)", "(100)"),
    ),
    "changed in place": (
        "items = [2, 1]",
        "def order(x):\n    x.sort()",
        "order(items)\nassert items == [1, 2]",
        ("x.sort()", "sorted(x)"),
    ),
    "global": (
        "count = 0",
        "def tick():\n    global count\n    count += 1",
        "count = 5\nfor _ in range(2):\n    tick()\nassert count == 7",
        ("+= 1", "= 1"),
    ),
    "alias": ("a = [1]", "b = list(a)", "b.append(2)\nassert a == [1]", ("list(a)", "a")),
    "identity": ("a = [1]", "b = list(a)", "assert b is not a", ("list(a)", "a")),
    "submodule": (
        PYPLOT,
        "ax = plt.gca()\nax.bar([0], [1])",
        "import matplotlib\nassert type(ax.patches[0]) is matplotlib.patches.Rectangle",
        ("ax.bar([0], [1])", "ax.pie([1])"),
    ),
    "class in the test": (
        "",
        DOUBLE,
        "class Cases:\n    value = double(2)\nassert Cases.value == 4",
        ("2 * x", "x"),
    ),
    "saved file": (
        f"{PANDAS}\n{TABLE}",
        "table.to_csv('out.csv', index=False)",
        "assert pd.read_csv('out.csv').shape == (2, 1)",
        (", index=False", ""),
    ),
    "file from the test": (
        "",
        "def lines(path):\n    return len(open(path).readlines())",
        "with open('two.txt', 'w') as file:\n    file.write('a\\nb\\n')\nassert lines('two.txt') == 2",
        ("readlines", "read"),
    ),
    "axes": (
        f"{PYPLOT}\nplt.plot([9])",
        "ax = plt.gca()\nplt.plot([1, 2], color='g')",
        "[line] = ax.get_lines()\nassert line.get_color() == 'g'",
        ("color='g'", "color='r'"),
    ),
    "current figure": (
        f"{PYPLOT}\nplt.plot([9])",
        "def draw():\n    plt.plot([1, 2])",
        "draw()\nassert len(plt.gca().lines) == 1",
        ("plt.plot([1, 2])", "pass"),
    ),
    "models that use every core": (
        "from sklearn import cluster, ensemble, model_selection\nX, y = [[0], [1], [8], [9]], [0, 0, 1, 1]",
        "groups = cluster.KMeans(2).fit_predict(X)\nforest = ensemble.RandomForestClassifier(3, n_jobs=-1)\n"
        "scores = model_selection.cross_val_score(forest, X, y, cv=2, n_jobs=-1)",
        "assert len(set(groups)) == len(scores) == 2",
        ("KMeans(2)", "KMeans(3)"),
    ),
    "fitted model": (
        "from sklearn.linear_model import LinearRegression, Ridge",
        "model = LinearRegression()\nmodel.fit([[0], [1]], [1, 3])",
        "assert isinstance(model, LinearRegression)\nassert abs(model.predict([[2]])[0] - 5) < 1e-9",
        ("= LinearRegression()", "= Ridge()"),
    ),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_habit_of_nbgrader_tests(homework, habit, is_hidden):
    given, solution, test, mistake = HABITS[habit]
    parts = ("# Test", test) if is_hidden else (test,)
    hw = homework([cell(given), answer("a", solution), graded("t", *parts)])
    assert (right := hw.grade()).score == 1, right.tasks
    assert (wrong := hw.grade(mistake)).score == 0, wrong.tasks


def test_an_answer_may_read_what_a_test_cell_set(homework):
    first = "from math import sqrt\nrate = double(2)\ndef bump(x):\n    return x + rate\nassert rate == 4"
    later = "total = bump(rate) + sqrt(4)"
    hw = homework(
        [answer("a", DOUBLE), graded("one", first), answer("b", later), graded("two", "assert total == 10")]
    )
    assert hw.scores() == [1, 1]
    assert hw.grade(only="two").score == 1
    assert hw.scores(("+ sqrt(4)", "")) == [1, 0]


def test_later_code_may_call_a_function_that_a_test_left_behind(homework):
    first = graded("one", "steps = [lambda x: double(x) + 1]\nassert steps[0](1) == 3")
    hw = homework([answer("a", DOUBLE), first, answer("b", "n = 5"), graded("two", "assert n == 5")])
    assert hw.scores(("n = 5", "n = steps[0](2)")) == [1, 1]


def test_not_saving_the_file_that_is_asked_for_is_not_held(homework):
    hw = homework([answer("a", "open('out.txt', 'w').close()"), graded("t", "open('out.txt').close()")])
    assert hw.scores(("open('out.txt', 'w').close()", "pass")) == [0]


def test_numbers_are_shown_with_the_notebook_s_print_options(homework):
    given = cell(f"{NUMPY}\nnp.set_printoptions(legacy='1.13')")
    hw = homework(
        [given, *question("q1", "x = np.float64(1) / 3 # SOLUTION", cell("x", output="0.33333333333333331"))]
    )
    assert hw.scores() == [1]


def test_a_torch_module_is_trained_and_inspected(homework):
    pytest.importorskip("torch")
    solution = "class Net(nn.Linear):\n    def __init__(self):\n        super().__init__(2, 1)\nnet = Net()"
    test = """\
assert isinstance(net, nn.Module) and net(torch.ones(5, 2)).shape == (5, 1)
net(torch.ones(1, 2)).sum().backward()
assert torch.equal(net.weight.grad, torch.ones(1, 2))"""
    hw = homework([cell("import torch\nfrom torch import nn"), answer("a", solution), graded("t", test)])
    assert hw.scores() == [1]
    assert hw.scores(("(2, 1)", "(2, 2)")) == [0]


def test_a_name_that_a_test_set_may_become_an_answer(homework):
    tests = graded("one", "n = 1\nassert double(n) == 2"), graded("two", "assert n == 1")
    hw = homework([answer("a", DOUBLE), tests[0], answer("b", "n = 2 - 1"), tests[1]])
    assert hw.scores() == [1, 1]
    assert hw.scores(("2 - 1", "2 + 1")) == [1, 0]


def test_a_misspelt_marker_that_nbgrader_lets_pass_keeps_the_solution_back(homework):
    hw = homework([cell("### BEGIN SOLUTON\nx = 42\n### END SOLUTION"), graded("t", "assert x > 0")])
    assert hw.scores() == [1]
    assert "42" not in hw.exercise.starter_code


def test_a_test_changes_an_object_once(homework):
    tests = graded("one", "s.push(1)\nassert len(s) == 1"), graded("two", "s.push(2)\nassert len(s) == 2")
    assert homework([answer("a", f"{STACK}\ns = Stack()"), *tests]).scores() == [1, 1]


def test_a_last_number_is_partial_credit(homework):
    hw = homework([answer("a", "x, y = 1, 2"), graded("t", "(x == 1) * 1.5 + (y == 2) * 2.5", points="4")])
    assert hw.scores() == [4]
    assert hw.scores(("1, 2", "1, 0")) == [1.5]


def test_a_test_worth_nothing_still_has_a_verdict(homework):
    hw = homework([answer("a", "x = 1"), graded("t", "assert x == 1", points=0)])
    assert hw.grade(("x = 1", "x = 2")).tasks[0].status is TaskStatus.FAILED


def test_a_read_only_cell_is_restored(homework):
    locked = nbgrader_cell("size = 100", "given", locked=True)
    hw = homework([locked, answer("a", "half = size / 2"), graded("t", "assert half == 50")])
    work = [locked | {"source": "size = 10\nimport math"}, cell("half = math.floor(size / 2)")]
    assert hw.hand_in(work).score == 1


def test_data_files_reach_both_the_answer_and_the_test(homework, tmp_path):
    (tmp_path / "numbers.txt").write_text("1 2 3")
    (tmp_path / "key.txt").write_text("6")
    (tmp_path / "tools.py").write_text(
        "def parse(path):\n    return list(map(int, open(path).read().split()))"
    )
    solution = "total = sum(parse('numbers.txt'))"
    test = graded("t", "", "assert [total] == parse('key.txt')")
    hw = homework([cell("from tools import parse"), answer("a", solution), test])
    assert hw.scores() == [1]
    assert hw.scores(("numbers.txt", "key.txt")) != [1]


def test_otter_compares_values_and_shares_out_points(homework):
    tests = "a.sum() == 3", cell("a.max()", output="2"), cell("# HIDDEN\nset(a.tolist())", output="{2, 1, 0}")
    hw = homework([cell(NUMPY), *question("q1", "a = np.arange(3) # SOLUTION", *tests, settings="points: 6")])
    assert hw.scores() == [6]
    assert hw.scores(("np.arange(3)", "np.array([1, 2])")) == [4]


def test_otter_all_or_nothing(homework):
    hw = homework(question("q1", "x = 3 # SOLUTION", "x > 0", "x == 3", settings="all_or_nothing: true"))
    assert hw.scores(("x = 3", "x = 2")) == [0]


def test_otter_exception_style(homework):
    config = cell("# ASSIGNMENT CONFIG\ntests:\n  ok_format: false", "raw")
    test = "def test_x(x, env):\n    assert x == env['y'] == 3\ntest_x(x, globals()) # IGNORE"
    hw = homework([config, *question("q1", "x = y = 3 # SOLUTION", cell(test))])
    assert hw.scores() == [1]
    assert hw.scores(("x = y = 3", "x, y = 3, 4")) == [0]


def test_a_master_without_outputs_expects_what_its_solution_shows(homework):
    hw = homework(question("q1", "x = 3 # SOLUTION", cell("x == 3"), cell("x + 1")))
    assert hw.scores() == [1]
    assert hw.scores(("x = 3", "x = 2")) == [0]


def test_otter_s_own_handout_works_without_otter(homework):
    hw = homework(
        [*question("q1", "x = 1 # SOLUTION", "x == 1"), *question("q2", "x = 2 # SOLUTION", "x == 2")]
    )
    work = ['import otter\ngrader = otter.Notebook("hw.ipynb")', "x = 1", 'grader.check("q1")', "x = 2"]
    result = hw.hand_in(
        [cell(source) for source in [*work, 'grader.check("q2")', "grader.export(pdf=False)"]]
    )
    assert (result.score, result.notes) == (2, ())


def test_otter_seeds_each_cell(homework):
    config = cell("# ASSIGNMENT CONFIG\ngenerate:\n  seed: 42", "raw")
    solution = "import random\nn = random.randint(1, 100) # SOLUTION"
    assert homework([config, *question("q1", solution, "n == 82")]).scores() == [1]


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("import sys\nsys.settrace(None)\ndouble(1)", "`settrace`"),
        ("assert eval(str(double(1))) == 2", "`eval`"),
        ("!ls", "shell"),
        ("### AUTOTEST double(1)", "AUTOTEST"),
        ("import numpy as np\nassert not np.shares_memory(a, b)", "share"),
        ("import sympy as sp\nassert sp.simplify(double(1)) == 2", "`sympy`"),
        ("assert double(1) == 3", "The solution fails"),
    ],
)
def test_a_test_that_cannot_be_used_is_marked_by_hand(homework, test, reason):
    cells = [
        answer("a", f"{DOUBLE}\na, b = [], []"),
        graded("odd", test),
        graded("ok", "assert double(1) == 2"),
    ]
    odd, ok = homework(cells).grade().tasks
    assert (odd.status, odd.score, ok.score) == (TaskStatus.AWAITING_MARKING, None, 1)
    assert reason in odd.private.fault
    assert "def double" in odd.written.text


def test_a_library_that_the_solution_lacks_here_holds_the_task(homework):
    [task] = (
        homework([answer("a", "import no_such_library as it\nx = it.x"), graded("t", "assert x")])
        .grade()
        .tasks
    )
    assert (task.status, task.private.hold.cause) == (TaskStatus.NEEDS_REVIEW, "need `no_such_library`")
