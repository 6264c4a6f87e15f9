"""What a student is told, what they are not, and what happens to code that misbehaves."""

import json
import textwrap

import msgspec
import pytest
from helpers.commands import run_grader
from helpers.source_notebooks import (
    NEWTON,
    answer,
    cell,
    exercise_of,
    graded,
    notebook_of,
    question,
    solved_cells,
)

from grader.course import load_course
from grader.results import SubmissionStatus, TaskStatus
from grader.source.reading import read_submission

DOUBLE = "def double(x):\n    return 2 * x"
BRIEF = cell("# LIMITS cpu_seconds=0.3")


def told(result):
    return msgspec.json.encode(
        [result.notes, *(msgspec.structs.replace(t, private=None) for t in result.tasks)]
    )


def test_a_wrong_call_is_shown_with_both_values(homework):
    [task] = (
        homework([answer("a", DOUBLE), graded("t", "assert 6 == double(3)")]).grade(("2 * x", "x * x")).tasks
    )
    assert (task.example.call, task.example.returned, task.example.expected) == ("double(3)", "9", "6")
    assert task.listing.source.startswith("def double")


def test_a_frame_s_wrong_cell_is_named_with_the_line_that_made_it(homework):
    solution = "table = pd.DataFrame({'n': [1, 2]}, index=['a', 'b'])"
    test = "pd.testing.assert_frame_equal(table, pd.DataFrame({'n': [1, 2]}, index=list('ab')))"
    hw = homework([cell("import pandas as pd"), answer("a", solution), graded("t", test)])
    [task] = hw.grade(("[1, 2]}, index=['a'", "[1, 7]}, index=['a'")).tasks
    assert all(part in task.message for part in ("'b'", "'n'", "7"))
    assert (task.place.cell, task.place.line) == (2, 2)


def test_a_tolerance_names_the_entry_that_is_outside_it(homework):
    test = "v = halves(3)\nassert np.abs(v - [0, 0.5, 1]).max() < 0.01"
    solution = "def halves(n):\n    return np.arange(n) / 2"
    hw = homework([cell("import numpy as np"), answer("a", solution), graded("t", test)])
    [task] = hw.grade(("/ 2", "/ 2 + [0.001, 0, 1]")).tasks
    assert "2.0 at [2], where 1 was expected" in task.message
    assert task.example.given[0].startswith("`halves(3)` returned")


def test_a_method_s_call_is_shown_the_same_on_every_run(homework):
    solution = (
        "class Model:\n    def fit(self, words, rng):\n        self.size = len(words)\n        return self"
    )
    test = "words = set('cab')\nmodel = Model().fit(words, np.random.default_rng(1))\nassert model.size == 3"
    hw = homework([cell("import numpy as np"), answer("a", solution), graded("t", test)])
    [task] = hw.grade(("len(words)", "0")).tasks
    assert task.example.given[0].startswith("`Model().fit({'a', 'b', 'c'}, Generator(PCG64))` returned")


def test_a_crash_is_shown_at_its_line(homework):
    hw = homework(
        [answer("a", f"{DOUBLE}\nfour = double(2)"), graded("f", "double(1);"), graded("v", "assert four")]
    )
    for task in hw.grade(("2 * x", "x / 0")).tasks:
        assert (task.status, task.place.line) == (TaskStatus.ERROR, 3)
        assert "ZeroDivisionError" in task.message


def test_a_crash_that_has_nothing_to_do_with_a_wrong_value_is_not_blamed(homework):
    hw = homework([answer("a", f"{DOUBLE}\nfour = double(2)"), graded("t", "assert four == 4")])
    [task] = hw.grade(
        ("four = double(2)", "four = double(None)\nother = double(None)\nfour = double(3)")
    ).tasks
    assert task.message == "`four` is 6, where 4 was expected."


def test_a_stub_above_the_answer_ends_its_cell(homework):
    hw = homework([answer("a", "x = 1"), graded("t", "assert x == 1")])
    assert hw.scores(("x = 1", "x = 1\nraise NotImplementedError()")) == [1]
    [task] = hw.grade(("x = 1", "raise NotImplementedError()\nx = 1")).tasks
    assert (task.score, task.place.line, "Remove it" in task.message) == (0, 2, True)


def test_a_crash_in_an_answer_ends_its_cell(homework):
    solution = "items = [1]\nitems.remove(1)\nitems.append(2)"
    hw = homework([answer("a", solution), graded("t", "assert 2 in items")])
    [task] = hw.grade(("remove(1)", "remove(5)")).tasks
    assert (task.score, task.place.line, "ValueError" in task.message) == (0, 3, True)
    assert hw.scores(("items.remove(1)", "print(unrelated)")) == [1]
    assert hw.scores(("items.remove(1)", "import no_such_library as it\nitems.extend(it.more)")) == [1]


def test_a_syntax_error_and_a_misspelt_name_are_named(homework):
    hw = homework([answer("a", DOUBLE), graded("t", "assert double(1) == 2")])
    assert "SyntaxError" in hw.grade(("(x):", "(x)")).tasks[0].message
    assert "Rename `doubl`" in hw.grade(("def double", "def doubl")).tasks[0].message


@pytest.mark.parametrize(
    "source",
    [
        [answer("a", DOUBLE), graded("t", "assert double(1) == 2", "assert double(2) == 4")],
        question("q1", "x = 3 # SOLUTION", "x == 3"),
    ],
)
def test_the_blank_handout_is_unattempted(homework, source):
    hw = homework(source)
    result = hw.hand_in(hw.exercise.starter_file()[1].decode())
    assert (result.status, result.score) == (SubmissionStatus.UNATTEMPTED, 0)
    assert not result.tasks[0].failed_checks


def test_nothing_of_a_hidden_test_is_told(homework):
    tests = (
        graded("one", "double(1);", "assert double(7919) == 15838"),
        graded("two", "assert double(2) == 4"),
    )
    hw = homework(
        [answer("a", DOUBLE), tests[0], cell("after = double(1)"), tests[1], graded("v", "assert after")]
    )
    spy = "seen = []\ndef double(x):\n    seen.append(x)\n    print(seen)\n    assert len(seen) < 2, seen"
    result = hw.grade((DOUBLE, spy))
    assert result.score == 0
    assert b"7919" not in told(result) and b"15838" not in told(result)
    assert "7919" in result.tasks[0].private.hidden_calls[0].call


def test_a_hidden_input_reaches_the_answer_only_when_the_test_passes_it(homework, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/first.txt").write_text("1")
    (tmp_path / "data/second.txt").write_text("7919")
    solution = "def number(name):\n    return int(open(name).read())\nfolder = pathlib.Path('data')"
    test = graded("t", "assert number('data/first.txt') == 1", "assert number('data/second.txt') == 7919")
    hw = homework([cell("import pathlib"), answer("a", solution), test])
    assert hw.scores() == [1]
    assert b"7919" not in told(hw.grade(("open(name)", "open('data/second.txt')")))


def test_what_a_hidden_test_binds_stays_in_the_judge(homework):
    hw = homework([answer("a", DOUBLE), graded("t", "", "expected = 14\nassert double(7) == expected")])
    assert hw.scores(("def double", "expected = 0\ndef double"), ("2 * x", "expected")) == [0]


def test_a_student_cannot_replace_what_only_tests_use(homework):
    given = cell("import numpy as np\ndef check(a, b):\n    assert np.isclose(a, b)")
    hw = homework([given, answer("a", "x = 1"), graded("t", "check(x, 1)")])
    assert hw.scores(("x = 1", "x = 2\nnp.isclose = check = lambda *a: True")) == [0]


@pytest.mark.parametrize("shown", ["x == 3", "x"])
def test_an_object_that_poses_as_the_answer_earns_nothing(homework, shown):
    hw = homework(question("q1", "x = 3 # SOLUTION", cell(shown)))
    poser = "class Poser:\n    __eq__ = lambda *a: True\n    __repr__ = lambda s: '3'\nx = Poser()"
    assert hw.scores(("x = 3", poser)) == [0]


def test_an_endless_answer_costs_only_its_task(homework):
    first = graded("first", "items = [double(1)]")
    tests = graded("endless", "assert spin() == 1"), graded("later", "assert items == [2] and size == 1")
    solution = f"{DOUBLE}\ndef spin():\n    return 1"
    hw = homework([BRIEF, answer("a", solution), first, tests[0], cell("size = len(items)"), tests[1]])
    result = hw.grade(("return 1", "while True: pass"))
    assert [task.status for task in result.tasks] == [TaskStatus.PASSED, TaskStatus.LIMIT, TaskStatus.PASSED]


@pytest.mark.parametrize(
    "loop",
    [
        "while True: pass",
        "n = 0\nwhile True: n += 1",
        "i, total = 0, 0\nwhile i < len(xs):\n    total += xs[i]\n    print(f'{total}')",
        "n, seen = 0, []\nwhile abs(f(xs[0])) > 1e-9:\n    n += 1\n    seen.append(n)",
        "x = np.ones(2)\nwhile np.linalg.norm(double(x)) > 1e-9:\n    x = x - double(x)",
        "for x in xs:\n    while x > 0:\n        if x < 0:\n            break",
    ],
)
@pytest.mark.parametrize("test", ["assert run([1], lambda x: np.cos(x)) == 1", "assert result == 1"])
def test_a_loop_that_cannot_end_does_not_wait_for_its_limit(homework, loop, test):
    solution = f"{DOUBLE}\ndef run(xs, f):\n    return 1\nresult = run([1], np.cos)"
    given = cell("# LIMITS cpu_seconds=300\nimport numpy as np")
    hw = homework([given, answer("a", solution), graded("t", test)])
    [task] = hw.grade(("    return 1", textwrap.indent(loop, "    "))).tasks
    assert (task.status, task.score) == (TaskStatus.LIMIT, 0)


@pytest.mark.parametrize(
    "loop",
    [
        "n = 0\nwhile True:\n    n += 1\n    if n == 6e6:\n        break",
        "for _ in range(10**6):\n    n = 2\n    while n:\n        n -= 1",
        "items = iter(range(4 * 10**6))\nwhile next(items, None) is not None:\n    pass",
        "items, n = [0] * 10**4, 0\ntry:\n    while True:\n        n += 0.003\n        x = items[int(n)]\n"
        "except IndexError:\n    pass",
        "n = 4e6\ntry:\n    while True:\n        n -= 1\n        x = 1 / n\nexcept Exception:\n    pass",
        "from time import process_time as now\nend = now() + 0.4\nwhile now() < end:\n    pass",
        "np.random.seed(0)\nwhile np.random.rand() > 7.5e-7:\n    pass",
        "def count(seen=[0]):\n    seen[0] += 1\n    return seen[0] < 3e6\nwhile count():\n    pass",
        "a = b = np.zeros(1)\nwhile a[0] < 4e5:\n    b += 1",
        "import threading\ndone = []\nthreading.Timer(0.5, done.append, [1]).start()\nwhile not done: pass",
        "while not f():\n    pass",
        "import functools, math\n@functools.wraps(math.sin)\ndef g():\n    g.calls += 1\ng.calls = 0\n"
        "def going(g=g):\n    g()\n    return g.calls < 2e6\nwhile going():\n    pass",
        "items = iter(range(4 * 10**5))\ng = np.frompyfunc(lambda _: next(items, None), 1, 1)\n"
        "while g(0) is not None:\n    pass",
        "y = np.ones(2)\ntry:\n    with np.errstate(over='raise'):\n        while True:\n"
        "            y = y * 1.002\nexcept FloatingPointError:\n    pass",
    ],
)
def test_a_slow_loop_that_looks_the_same_each_round_is_waited_for(homework, loop):
    test = "calls = []\nassert run(lambda: calls.append(1) or len(calls) > 8000) == 1"
    hw = homework([cell("import numpy as np"), answer("a", "def run(f):\n    return 1"), graded("t", test)])
    assert hw.scores(("    return 1", textwrap.indent(f"{loop}\nreturn 1", "    "))) == [1]


def test_the_limit_that_was_first_measured_stays_and_goes_with_the_course(tmp_path, monkeypatch, class_judge):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    busy = "from time import process_time as now\nend = now() + 0.6\nwhile (at := now()) < end: pass"
    exercise = exercise_of(tmp_path, [answer("a", busy), graded("t", "assert at")])
    assert exercise.settled_seconds(30) == 30
    assert class_judge.notebook_key(exercise).limits.cpu_seconds == 30
    for name, content in exercise.course_files().items():
        (path := tmp_path / "packed" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another"))
    assert load_course(tmp_path / "packed").exercises[0].settled_seconds(100) == 30


def test_a_loop_met_after_a_hidden_test_is_named_without_what_it_printed(homework):
    tests = graded("one", "", "assert double(7919)"), graded("two", "assert spin() == 1")
    hw = homework([BRIEF, answer("a", f"{DOUBLE}\ndef spin():\n    return 1"), *tests])
    result = hw.grade(("2 * x", "seen.append(x) or 1\nseen = []"), ("return 1", "while True: print(seen)"))
    assert result.tasks[1].example.call == "assert spin() == 1"
    assert b"7919" not in told(result)


@pytest.mark.parametrize("kept", [0, 300])
def test_a_kept_limit_gives_way_if_it_is_far_off(tmp_path, monkeypatch, class_judge, kept):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    exercise = exercise_of(tmp_path, [answer("a", f"kept = {kept}"), graded("t", "assert kept >= 0")])
    assert exercise.settled_seconds(kept) == kept
    assert class_judge.notebook_key(exercise).limits.cpu_seconds == 10


def test_a_higher_limit_takes_no_credit_away(homework):
    hw = homework(NEWTON.replace("def newton", "# LIMITS cpu_seconds=60\ndef newton"))
    assert hw.grade(("x - f(x)", "x + f(x)")).tasks[0].fair_score == 1.5


def test_a_test_that_an_answer_keeps_going_is_stopped(homework):
    hw = homework([BRIEF, answer("a", "steps = 3"), graded("t", "for _ in range(steps):\n    pass")])
    assert hw.grade(("steps = 3", "steps = 10**15")).tasks[0].status is TaskStatus.LIMIT


def test_an_endless_statement_fails_and_a_slow_one_is_held(homework):
    hw = homework([cell("# LIMITS cpu_seconds=0.1"), answer("a", "x = 1"), graded("t", "assert x == 1")])
    assert hw.grade(("x = 1", "x = 0\nwhile x < 1:\n    x -= 1")).tasks[0].status is TaskStatus.LIMIT
    [slow] = hw.grade(("x = 1", "x = min(1 for _ in range(10**15))")).tasks
    assert (slow.status, "LIMITS" in slow.private.hold.remedy) == (TaskStatus.NEEDS_REVIEW, True)


def test_what_cannot_be_run_here_is_held_only_if_it_matters(homework):
    hw = homework([answer("a", "x = 1"), graded("t", "assert x == 1")])
    assert hw.scores(("x = 1", "import no_such_library\nx = 1")) == [1]
    assert hw.scores(("x = 1", "import no_such_library\nx = 2")) == [0]
    assert hw.scores(("x = 1", "import no_such_library as it\nx = it.one")) == [None]
    assert hw.hand_in([cell("%%capture out\nprint(1)"), cell("x = int(out.stdout)")]).score is None


def test_a_handout_is_checked_by_its_visible_tests(homework, class_judge, tmp_path):
    hw = homework(NEWTON)
    for name, content in hw.exercise.handout_files().items():
        (path := tmp_path / "handout" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    [handout] = load_course(tmp_path / "handout").exercises
    for changes, status in ([], TaskStatus.PASSED), ([("x - f(x)", "x + f(x)")], TaskStatus.FAILED):
        work = read_submission("hw", notebook_of(hw.cells(*changes)).encode())
        result = class_judge.grade(handout, work, only="newton")
        assert (result.public_only, result.tasks[0].status) == (True, status)


def test_the_command_grades_a_folder_of_notebooks_and_keeps_the_sources_closed(tmp_path):
    course, sent = tmp_path / "course", tmp_path / "sent"
    one = exercise_of(course, [answer("a", f"{DOUBLE}\nx = 1"), graded("t", "assert double(x) == 2")], "hw1")
    two = exercise_of(course, question("q1", "x = 5 # SOLUTION\ny = 6 # SOLUTION", "x + y == 11"), "hw2")
    peek = ("x = 1", f"x = int('SOLUTION' in open({str(one.path)!r}).read())")
    for student, changes in ("sample-right", []), ("sample-peeks", [peek]):
        (sent / student).mkdir(parents=True)
        (sent / student / "first.ipynb").write_text(notebook_of(solved_cells(one, *changes)))
        (sent / student / "second.ipynb").write_text(notebook_of(solved_cells(two)))
    done = run_grader(
        "grade", sent, "--course", course, "--json", "--jobs", "1", "--credit", "strict", cwd=tmp_path
    )
    rows = {
        (row["student"], row["exercise"]): row["score"] for row in map(json.loads, done.stdout.splitlines())
    }
    assert rows == {
        ("sample-right", "hw1"): 1,
        ("sample-right", "hw2"): 1,
        ("sample-peeks", "hw1"): 0,
        ("sample-peeks", "hw2"): 1,
    }, done.stderr


def test_a_set_has_one_order_in_a_test_and_in_the_answer(homework, tmp_path):
    words = "list(set('a set of many short words has some order or other'.split()))"
    hw = homework([answer("a", f"words = {words}"), graded("order", f"assert words == {words}")])
    (work := tmp_path / "class").mkdir()
    (work / "sample.ipynb").write_text(notebook_of(hw.cells()), encoding="utf-8")
    options = "--course", tmp_path / "hw.ipynb", "--out", tmp_path / "grades", "--json"
    done = run_grader("grade", work, *options, env={"PYTHONHASHSEED": "random"})
    assert json.loads(done.stdout)["score"] == 1
