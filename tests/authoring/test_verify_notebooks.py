"""`grader verify`, on exercises that are one notebook."""

import re

import pytest
from helpers.commands import run_grader
from helpers.source_notebooks import NEWTON, answer, cell, exercise_of, graded, question, text

from grader.authoring.leaks import check_leaks

DOUBLE = answer("double", "    return 2 * x", before="def double(x):")
BODY = "    for _ in range(steps):\n        x = x - f(x) / slope(x)\n    return x\n"


def verify(folder, source, *options):
    exercise_of(folder, source)
    done = run_grader("verify", "--jobs", 1, *options, cwd=folder)
    assert "Traceback" not in done.stderr
    return done


def changed(old, new):
    assert old in NEWTON
    return NEWTON.replace(old, new)


def test_supplied_code_a_constant_answer_and_a_written_one_draw_no_remark(tmp_path):
    supplied = "# %%\ndef unused(x):\n    return 3 * x + 1\n\n# %%\ndef newton"
    done = verify(tmp_path, changed("# %%\ndef newton", supplied), "--strict")
    assert done.returncode == 0, done.stdout
    assert re.match(r"verified hw: the tests notice [1-9]\d* changes", done.stdout)


@pytest.mark.parametrize(
    ("source", "finding"),
    [
        (changed("x - f(x)", "x + f(x)"), "hw.py:14: The solution fails newton."),
        (changed('"b"  # SOLUTION', '"b"'), "The blank notebook earns 1 of the 1 for convergence."),
        (
            [DOUBLE, graded("doubles", "assert double(2) == 5")],
            "hw.ipynb, cell 2: The solution fails doubles.",
        ),
        (changed("HIDDEN TESTS", "hidden tests"), "`# BEGIN hidden tests` is not a marker"),
    ],
    ids=["wrong solution", "unmarked solution", "wrong test", "misspelt marker"],
)
def test_a_broken_exercise_fails_with_its_place(tmp_path, source, finding):
    done = verify(tmp_path, source)
    assert done.returncode == 1
    assert any(finding in line and "Advice" not in line for line in done.stdout.splitlines()), done.stdout


def test_weak_tests_and_one_that_cannot_cross_are_advice(tmp_path):
    source = [
        DOUBLE,
        graded("doubles", "assert double(0) == 0"),
        answer("half", "    return x / 2", before="def half(x):"),
        graded("evaluated", "assert eval('half(4)') == 2"),
    ]
    done = verify(tmp_path, source)
    assert done.returncode == 0, done.stdout
    assert "cell 2: An answer to doubles that always returns 0 earns 1 of 1" in done.stdout
    assert "cell 1, line 3: The tests do not notice a change" in done.stdout
    assert re.search(r"cell 4: The tests of evaluated cannot run apart.*\n.*eval", done.stdout)
    assert "cell 3" not in done.stdout
    assert verify(tmp_path, source, "--strict").returncode == 1


def test_a_line_can_be_exempt_from_mutation(tmp_path):
    guarded = changed("    for _", "    if steps < 0:\n        return x\n    for _")
    assert "hw.py:8: The tests do not notice" in verify(tmp_path, guarded).stdout
    exempt = guarded.replace("< 0:\n        return x", "< 0:  # no mutation\n        return x  # no mutation")
    assert verify(tmp_path, exempt, "--strict").returncode == 0


@pytest.mark.parametrize(
    ("source", "broken"),
    [
        (NEWTON, []),
        (changed("# HIDDEN TEST convergence", "# HIDDEN TESTS convergence"), [True]),
        (changed("# HIDDEN TEST convergence", "# TEST convergence"), [False]),
        (NEWTON + "\n# %%\n# Last year's:\n" + re.sub(r"(?m)^ ", "# ", BODY), [True]),
        ([text("Why?\n=== Begin mark scheme ===\n1 for x"), DOUBLE, graded("t", "assert double(1)")], [True]),
        ([cell("# begin solution\n\n# end solution"), DOUBLE, graded("t", "# Hidden tests", "assert 1")], []),
        (question("q", "n = 3  # SOLUTION", "n == 30 or n == 3 or n == 4"), []),
    ],
    ids=["none", "plural", "visible", "old copy", "mark scheme", "placeholders", "choices"],
)
def test_leaks(tmp_path, source, broken):
    assert [finding.broken for finding in check_leaks(exercise_of(tmp_path, source))] == broken
