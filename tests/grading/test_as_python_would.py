"""A point is lost only for what goes wrong in the student's own Python, and what crashes there fails here."""

import subprocess
import sys
import textwrap

import pytest
from helpers.answers import DESCENT, DFDX, IMPORT, PYPLOT, RIGHT, F, before_return, in_loop, notes, statuses
from helpers.commands import CHECKOUT, COURSE, notebook, solution_of

SLOW_RUN = "gradient_descent(dfdx_example_1, 1.6, {}e-8, 50_000_000)\n"
WITH_STEP = RIGHT.replace("x - learning_rate * dfdx(x)", "step(x, learning_rate * dfdx(x))")
STEP = "def step(x, change):\n    return x - change\n"
CHECKED = """import functools, inspect
def checked(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        for name, value in inspect.signature(function).bind(*arguments).arguments.items():
            assert isinstance(value, function.__annotations__.get(name, object))
        return function(*arguments)
    return wrapper
"""
NEGATED = "def scaled(by):\n    return lambda f: lambda x: by * f(x)\n@scaled(\n    by=-1,\n)\n"

RIGHT_ANSWERS = {
    "a slow run in the block of the definitions": "if __name__ == '__main__':\n"
    + textwrap.indent(RIGHT + SLOW_RUN.format(1), "    "),
    "twelve slow runs": RIGHT + "".join(f"x = {SLOW_RUN.format(n)}" for n in range(1, 13)),
    "a setting after slow runs": "".join(f"sum(i + {n} for i in range(10**9))\n" for n in range(3))
    + "SETTINGS = {}\nSETTINGS['sign'] = -1\n"
    + RIGHT.replace("x - learning_rate", "x + SETTINGS['sign'] * learning_rate"),
    "a helper's name reused": STEP + WITH_STEP + "for step in (0.01, 0.1):\n    print(step)\n",
    "a library's name reused": RIGHT + "np = None\n",
    "a helper defined after its use": WITH_STEP + STEP,
    "a helper mended after its use": STEP.replace("-", "+") + WITH_STEP + STEP,
    "a helper mended, then reused": STEP.replace("-", "+") + WITH_STEP + STEP + "step = 0.1\n",
    "a name reused after exec": notebook(f"exec({RIGHT!r})", "np = None"),
    "a setting changed later": "SET = {'sign': 1}\n"
    + before_return("x *= SET['sign']")
    + "SET['sign'] = -1\n",
    "a log closed later": "log = open('log', 'w')\n" + before_return("log.write('a')") + "log.close()\n",
    "a task's name as a loop variable": RIGHT + "for f_example_1 in (np.sin, np.cos): pass\n",
    "a leftover debugger": before_return("import pdb; pdb.set_trace()"),
    "a saved figure": PYPLOT
    + before_return("plt.figure().savefig('a.png')", "assert open('a.png', 'rb').read()"),
    "a display handle": before_return("display('start', display_id=True).update(x)"),
    "annotations": CHECKED + IMPORT + F + DFDX + "@checked\n" + DESCENT.replace("ions=", "ions: int = "),
    "its own source": "import inspect\n" + before_return("assert inspect.getsource(gradient_descent)"),
    "the user's name": "import getpass\n" + before_return("getpass.getuser()"),
    "printed bytes": "import sys\n" + before_return("sys.stdout.buffer.write(b'a')", "sys.stdout.fileno()"),
    "a timed sleep": "import time\n"
    + before_return("start = time.time()", "time.sleep(9)", "assert time.time() - start > 8"),
    "a sleep on the monotonic clock": "from time import monotonic, sleep\n"
    + before_return("start = monotonic()", "sleep(9)", "assert monotonic() - start > 8"),
    "a sleep that waits for a thread": "import threading, time\ndone = []\n"
    + "threading.Timer(0.01, done.append, [1]).start()\ntime.sleep(0.5)\nONE = len(done)\n"
    + before_return("x *= ONE"),
    "tqdm.write": "from tqdm import tqdm\n" + IMPORT + F + DFDX + in_loop("tqdm.write(str(x))"),
    "tqdm by keyword": "from tqdm import tqdm\n"
    + RIGHT.replace("range(num_iterations)", "tqdm(iterable=range(num_iterations))"),
    "%run with a comment": notebook("%%writefile mine.py\n" + RIGHT, "%run mine.py  # load it"),
    "%run of a file that then fails": notebook(f"%%writefile mine.py\n{RIGHT}input()\n1 / 0", "%run mine.py"),
    "a helper's docstring": notebook(
        "%%writefile mine.py\n'a'\n'other'", "import mine\n" + before_return("x *= len(mine.__doc__)")
    ),
    "an awaited thread": "import asyncio\nONE = await asyncio.wait_for(asyncio.to_thread(abs, -1), 5)\n"
    + before_return("x *= ONE"),
    "%%writefile --append": notebook(
        "%%writefile mine.py\n" + IMPORT,
        "%%writefile --append mine.py\n" + F + DFDX + DESCENT,
        "from mine import *",
    ),
    "a pasted prompt": notebook("In [1]: " + IMPORT, F + DFDX + DESCENT),
    "%pylab": notebook("%pylab inline", (F + DFDX + DESCENT).replace("np.", "numpy.")),
    "%time into a tuple": notebook("(one, two) = %time (1, 2)", RIGHT.replace("1 / x", "one / x")),
    "a decorator beside a magic": notebook(
        "%matplotlib inline\n" + IMPORT + NEGATED + F.replace("return ", "return -(").rstrip() + ")",
        DFDX + DESCENT,
    ),
    "a thread pool": "from multiprocessing.pool import ThreadPool\n"
    + before_return("with ThreadPool(2) as pool: [x] = pool.map(float, [x])"),
    "a coding line": ("# -*- coding: cp1252 -*-\ngröße = 1\n" + RIGHT.replace("1 / x", "größe / x")).encode(
        "cp1252"
    ),
    "names in a tuple": RIGHT.replace("def f_example_1", "def f").replace("def dfdx_example_1", "def d")
    + "f_example_1, dfdx_example_1 = f, d\n",
    "a value that only eval reads": "def one(): return 1\nONE = one()\n" + before_return("x *= eval('ONE')"),
    "a draw between a seed and an answer": "import random\ndraw = lambda: random.randint(0, 9)\n"
    + "random.seed(2)\nprint(draw())\nONE = draw()\n"
    + before_return("x *= ONE"),
    "a missing library that no answer needs": "import not_installed\nnot_installed.show()\n" + RIGHT,
}


@pytest.mark.parametrize("kind", RIGHT_ANSWERS)
def test_full_marks(grade_text, kind):
    result = grade_text(RIGHT_ANSWERS[kind])
    assert result.score == 10, notes(result)


@pytest.mark.parametrize("ending", ["float(input('Start? '))", "1 / 0", "while True: pass"])
def test_a_helper_file_keeps_its_functions_whatever_it_does_next(grade_text, ending):
    result = grade_text(
        "from utils import step\n" + WITH_STEP, helpers={"utils.py": (STEP + ending).encode()}
    )
    assert result.score == 10
    [note] = result.notes
    assert (note.place.file, note.place.line) == ("utils.py", 3)


def test_it_runs_another_notebook(grade_text):
    work = notebook("%run ./parts.ipynb", F + DFDX + DESCENT)
    assert grade_text(work, helpers={"parts.ipynb": notebook(IMPORT).encode()}).score == 10


def test_a_later_star_import_does_not_replace_an_answer(grade_text):
    assert (
        grade_text(solution_of("adaptive") + "from autograd.misc.optimizers import *\n", "adaptive").score
        == 10
    )


def test_a_library_function_of_the_same_name_answers_nothing(grade_text):
    assert grade_text("from autograd.misc.optimizers import *\n", "adaptive").tasks[2].status == "missing"


def test_an_answer_that_never_had_both_its_helpers_fails(grade_text):
    work = STEP + WITH_STEP.replace("return x", "return late(x)") + "for step in (1, 2): print(step)\n"
    assert grade_text(work + "def late(x): return x\n").tasks[2].status == "error"


def test_experiments_that_were_left_out_are_listed(grade_text):
    result = grade_text(RIGHT + SLOW_RUN.format(1))
    assert [place.line for place in result.not_run] == [10]


@pytest.mark.parametrize(
    "line", ["plt.plot([1, 2, 3], [x])", "plt.pause()", "plots.curve()", "time.sleep(-1)"]
)
def test_what_crashes_at_home_fails_its_task(grade_text, line):
    result = grade_text(PYPLOT + "import time\nfrom grader import plots\n" + before_return(line))
    assert statuses(result) == ["passed", "passed", "error"]


def test_an_unused_import_buys_no_time(grade_text):
    slow = RIGHT.replace("return np.exp(x) - 1 / x", "while True: pass")
    task = grade_text("import autograd\n" + slow).tasks[1]
    assert task.status == "limit"
    assert "1 s of CPU" in task.example.problem


def test_the_call_limit_says_nothing_of_the_answer(grade_text):
    reads_its_limit = """def descend_until(dfdx, x, rate, precision, cap):
    import gc
    limit = next(each.limit for each in gc.get_objects() if isinstance(getattr(each, "limit", None), int))
    steps = (limit - 20000) // 20 or 571
    for _ in range(steps):
        x -= rate * dfdx(x)
    return x, steps
"""
    assert grade_text(reads_its_limit, "stopping").tasks[2].score == 0


def test_answers_cannot_be_replayed_in_the_order_of_the_cases(class_judge, grade_text):
    answers = [bool(each) for each in class_judge.hidden_answers(COURSE.exercise("stopping"), "should_stop")]
    for variant in range(5):  # the order follows from the file
        work = f"answers = iter({answers} * 9) # {variant}\ndef should_stop(*_): return next(answers)\n"
        assert grade_text(work, "stopping").tasks[1].status == "failed"


WRONG_STEP = "def take_step(x, slope, learning_rate):\n    return x + learning_rate * slope\n"
MAXIMIZE = """def maximize(dfdx, x, learning_rate, num_iterations):
    for _ in range(num_iterations):
        x = take_step(x, -dfdx(x), learning_rate)
    return x
"""
LOGGED = "import functools\ndef logged(f):\n    def wrapper(*a): return f(*a)\n    return wrapper\n"
FOLLOWING_STYLES = {
    "plain": WRONG_STEP + MAXIMIZE,
    "the caller decorated": LOGGED + WRONG_STEP + "@logged\n" + MAXIMIZE,
    "the callee decorated": LOGGED + "@logged\n" + WRONG_STEP + MAXIMIZE,
    "the callee cached": LOGGED + "@functools.cache\n" + WRONG_STEP + MAXIMIZE,
    "an alias": WRONG_STEP + "move = take_step\n" + MAXIMIZE.replace("take_step", "move"),
    "a default": WRONG_STEP
    + MAXIMIZE.replace("take_step", "move").replace("ions):\n    for", "ions, move=take_step):\n    for"),
    "a partial": LOGGED
    + WRONG_STEP
    + "move = functools.partial(take_step)\n"
    + MAXIMIZE.replace("take_step", "move"),
    "the caller a partial": LOGGED
    + WRONG_STEP
    + MAXIMIZE.replace("maximize(", "climb(move, ").replace("take_step", "move")
    + "maximize = functools.partial(climb, take_step)\n",
}


@pytest.mark.parametrize("style", FOLLOWING_STYLES)
def test_follow_through_does_not_depend_on_style(grade_text, style):
    task = grade_text(FOLLOWING_STYLES[style], "first-steps").tasks[3]
    assert (task.name, task.status, task.stand_ins) == ("maximize", "passed", ("take_step",))


def test_marks_agree_with_a_real_kernel(tmp_path):
    script = CHECKOUT / "benchmarks" / "differential.py"
    command = [sys.executable, script, "--count", "36", "--store", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "36 notebooks" in done.stdout


def test_a_given_function_shows_its_parameters(grade_text):
    checks = "    assert len(inspect.signature(dfdx).parameters) == 1\n    for"
    assert statuses(grade_text("import inspect\n" + RIGHT.replace("    for", checks))) == ["passed"] * 3


def test_sympys_truth_values_are_answers(grade_text):
    answer = """
import sympy
def should_stop(x_old, x_new, iterations, precision, max_iterations):
    return sympy.Abs(x_new - x_old) <= precision or iterations >= max_iterations
"""
    tasks = {task.name: task.status.value for task in grade_text(answer, "stopping").tasks}
    assert tasks["should_stop"] == "passed"
