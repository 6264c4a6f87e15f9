"""`grader verify`, on the exercise from the author's guide and on broken copies of it."""

import json
import re
import textwrap
from types import SimpleNamespace

import pytest
from helpers.commands import run_grader
from helpers.newton_course import PRIVATE, PUBLIC, newton_answer, newton_course, newton_files
from msgspec.structs import replace

from grader.authoring.empty_answers import check_empty_answers
from grader.course import load_course
from grader.results import Credit

MANIFEST, LESSON, SHOWN = (f"{PUBLIC}/{name}" for name in ("exercise.toml", "lesson.py", "test_public.py"))
SOLUTION, HIDDEN, MISTAKES = (f"{PRIVATE}/{name}.py" for name in ("solution", "test_hidden", "mistakes"))


def verify(course, *options, strict=True):
    done = run_grader("verify", "--jobs", 1, *options, *["--strict"] * strict, cwd=course)
    assert "Traceback" not in done.stderr
    return done


def test_the_exercise_in_the_guide_is_short_and_sound(tmp_path):
    assert sum(text.count("\n") for text in newton_files().values()) < 60
    course = newton_course(tmp_path)
    first = verify(course, "--seeds", 5)
    assert first.returncode == 0, first.stdout
    assert re.search(
        r"verified newton: the tests notice [1-9]\d* changes to the solution; wrote", first.stdout
    )
    written = (course / PUBLIC / "fingerprints.json").stat().st_mtime_ns
    assert verify(course).returncode == 0
    assert (course / PUBLIC / "fingerprints.json").stat().st_mtime_ns == written


def test_each_fault_is_reported_with_its_file(tmp_path):
    more_mistakes = """
MISTAKES.add("newton", "harmless", newton, explanation="None.")
MISTAKES.add("newton", "unseen", lambda f, d, x, n: newton(f, d, x, min(n, 3)), explanation="Capped.")
MISTAKES.add("newton", "twin", lambda f, d, x, n: newton(lambda x: -f(x), d, x, n), explanation="Same.")
"""
    one_case = '\n@task("newton")\ndef test_once(compare):\n    compare(F, DFDX, 7.5, 1)\n'
    changes = [
        (MANIFEST, "hints =", "# hints ="),
        (LESSON, "x, steps)", "x, steps=3)"),
        (LESSON, "raise NotImplementedError", "return x - f(x) / dfdx(x)"),
    ]
    extra = {
        MISTAKES: newton_files()[MISTAKES] + more_mistakes,
        HIDDEN: newton_files()[HIDDEN] + one_case,
        f"{PRIVATE}/correct/wrong.py": newton_answer("x - f", "x + f"),
        f"{PUBLIC}/notes.txt": "",
    }
    done = verify(newton_course(tmp_path, changes, extra))
    assert done.returncode == 1
    for file, problem in [
        (MANIFEST, "newton has no hint"),
        (LESSON, "The stub is newton(f, dfdx, x, steps=3)"),
        (LESSON, "The stub of newton earns points"),
        (HIDDEN, "that always returns"),
        (MISTAKES, "harmless of newton gets full marks"),
        (MISTAKES, "unseen of newton passes every public test"),
        (MISTAKES, "twin of newton gets no name"),
        (f"{PRIVATE}/correct/wrong.py", "gets 0 of 10 points"),
        (f"{PUBLIC}/notes.txt", "Learners will not get this file"),
    ]:
        assert any(file in line and problem in line for line in done.stdout.splitlines()), problem


def test_a_blind_spot_is_reported_until_it_is_explained_and_the_excuse_until_it_is_removed(tmp_path):
    course = newton_course(tmp_path, [(SOLUTION, "    for", "    if steps < 0:\n        return x\n    for")])
    blind = verify(course)
    assert blind.returncode == 1
    assert f"{SOLUTION}:2: The hidden tests do not notice" in blind.stdout
    entries = textwrap.dedent("".join(re.findall(r"^ {6}.*\n", blind.stdout, re.M)))
    assert 'after = "if steps <= 0:"' in entries

    excuses = course / PRIVATE / "equivalent.toml"
    excuses.write_text(entries, encoding="utf-8")
    assert "reason" in verify(course).stdout
    excuses.write_text(entries.replace('reason = ""', 'reason = "No steps either way."'), encoding="utf-8")
    assert verify(course).returncode == 0

    stale = verify(newton_course(tmp_path))
    assert stale.returncode == 1
    assert "equivalent.toml: This change is no longer made" in stale.stdout


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ((HIDDEN, "def test_cube_root", "def cube_root"), "test_hidden.py has no test for newton"),
        ((LESSON, "raise NotImplementedError", newton_answer().partition("\n")[2].strip()), "earns points"),
        ((SOLUTION, "    return x", "    __import__('os')._exit(1)"), "A worker died"),
        ((HIDDEN, "import pytest", "import no_such_module"), "no_such_module"),
        ((MISTAKES, "from solution", "from nowhere"), "nowhere"),
        ((SOLUTION, "return x", "return x +"), "solution.py:4"),
        ((SOLUTION, "def newton", "def other"), "newton is not defined"),
    ],
)
def test_a_broken_file_fails_with_a_message(tmp_path, change, named):
    done = verify(newton_course(tmp_path, [change]), strict=False)
    assert done.returncode == 1
    assert named in done.stdout


def test_a_weak_exercise_gets_advice_and_fails_only_when_strict(tmp_path):
    changes = [(MANIFEST, "hints =", "# hints ="), (SHOWN, "def test_square_root", "def square_root")]
    changes.append((SHOWN, "import pytest", "import pytest\n\nONE = eval('1')"))
    course = newton_course(tmp_path, changes)
    done = verify(course, strict=False)
    assert done.returncode == 0
    assert done.stdout.startswith("weak ")
    for problem in ("newton has no hint", "newton has no public test", "This suite uses `eval`"):
        assert re.search(f"Advice: .*{problem}", done.stdout)
    assert verify(course).returncode == 1


def test_supplied_code_is_not_mutated_and_a_fixed_answer_may_be_a_constant(tmp_path):
    supplied = "def shown(x):\n    return 3 * x + 1\n\n\n"
    stub, fixed = "def order():\n    raise NotImplementedError\n\n\n", "def order():\n    return 2\n\n\n"
    changes = [
        (MANIFEST, "[[tasks]]", '[[tasks]]\nname = "order"\npoints = 1\nhints = ["Count."]\n\n[[tasks]]'),
        (LESSON, "def newton", f"{supplied}{stub}def newton"),
        (SOLUTION, "def newton", f"{supplied}{fixed}def newton"),
        (f"{PRIVATE}/correct/recursive.py", "def newton", f"{fixed}def newton"),
        (HIDDEN, "@task(", '@task("order")\ndef test_order(compare):\n    compare()\n\n\n@task('),
    ]
    done = verify(newton_course(tmp_path, changes))
    assert done.returncode == 0, done.stdout


def test_an_empty_answer_earns_no_credit_even_as_a_listed_mistake_and_verify_would_say_so(
    tmp_path, class_judge
):
    idle = 'MISTAKES.add("newton", "idle", lambda f, d, x, n: x, explanation="No step.", credit=0.5)\n'
    course = newton_course(tmp_path, extra={MISTAKES: newton_files()[MISTAKES] + idle})
    [exercise] = load_course(course).exercises
    assert not list(check_empty_answers(class_judge, exercise))

    def generously(exercise, submission):
        result = class_judge.grade(exercise, submission)
        tasks = (
            replace(task, credit=Credit(0.5, "") if task.mistake == "idle" else None) for task in result.tasks
        )
        return replace(result, tasks=tuple(tasks))

    [finding] = check_empty_answers(SimpleNamespace(grade=generously), exercise)
    assert finding.broken
    assert "just returns its argument 3 earns credit as idle" in finding.problem


def test_other_seeds_expose_a_fragile_suite(tmp_path):
    picky = newton_answer("    for", "    if steps == 0 and x > 8.5:\n        return 0\n    for")
    done = verify(newton_course(tmp_path, extra={f"{PRIVATE}/correct/picky.py": picky}), "--seeds", 25)
    assert re.search(r"With seed \d+, the correct answer picky.py loses points", done.stdout)


def test_a_missing_library_is_skipped_with_its_install_command(tmp_path):
    done = verify(newton_course(tmp_path, [(MANIFEST, "\n\n", '\nlibraries = ["not_installed_here"]\n')]))
    assert done.returncode == 0
    assert re.search(r"skipped +newton: .*pip install not_installed_here", done.stdout)


def test_an_exercise_can_bring_data_and_a_library(tmp_path):
    reads = (
        'import pandas as pd\n\ndef newton(f, dfdx, x, steps):\n    n = pd.read_csv("one.csv")["n"].item()\n'
    )
    answer = reads + "    for _ in range(steps * n):\n        x -= f(x) / dfdx(x)\n    return x\n"
    changes = [(MANIFEST, "\n\n", '\nlibraries = ["pandas"]\ndata = ["one.csv"]\n')]
    extra = {f"{PUBLIC}/one.csv": "n\n1\n", f"{PRIVATE}/correct/with_data.py": answer}
    done = verify(newton_course(tmp_path, changes, extra))
    assert done.returncode == 0, done.stdout


def test_a_conftest_in_the_current_folder_is_not_run(tmp_path):
    (tmp_path / "conftest.py").write_text("raise RuntimeError('not part of the course')", encoding="utf-8")
    done = verify(tmp_path, "--course", newton_course(tmp_path / "course"))
    assert done.returncode == 0, done.stdout


def test_the_guide_exercise_names_its_mistake(tmp_path):
    (tmp_path / "answer.py").write_text(newton_answer("x - f", "x + f"), encoding="utf-8")
    done = run_grader("check", "answer.py", "--json", "--course", newton_course(tmp_path / "c"), cwd=tmp_path)
    [task] = json.loads(done.stdout)["tasks"]
    assert (task["mistake"], task["line"]) == ("wrong-way", 3)
