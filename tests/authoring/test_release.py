"""`grader release`, from an installed wheel, and its handout as a student installs it."""

import json
import platform
import re
import shutil

import nbformat
import numpy
import pytest
from helpers.commands import COURSE, run_grader, solution_of
from helpers.installing import install_checkout, install_wheel
from helpers.newton_course import PRIVATE, PUBLIC, newton_answer, newton_course, newton_files

from grader.course import load_course
from grader.course.graded_with import GRADED_WITH, version_notice

NAME = "02_one_minimum"


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    arguments = ("release", "--exercise", "one-minimum", "--exercise", "stochastic", "--out", "out")
    done = install_checkout(folder).grader(*arguments, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "out"


@pytest.fixture(scope="module")
def student(handout, tmp_path_factory):
    [wheel] = handout.glob("*.whl")
    assert f"pip install ./{wheel.name} jupyterlab" in (handout / "README.md").read_text(encoding="utf-8")
    return install_wheel(wheel, tmp_path_factory.mktemp("student"))


def test_it_has_a_clean_notebook_a_script_and_a_page_with_figures(handout):
    notebook = nbformat.read(handout / f"{NAME}.ipynb", nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    assert (notebook.nbformat, notebook.nbformat_minor) == (4, 5)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert "raise NotImplementedError" in (handout / f"{NAME}.py").read_text(encoding="utf-8")
    page = (handout / "lessons" / f"{NAME}.html").read_text(encoding="utf-8")
    assert page.count("data:image/png") > page.count("With a right answer, it draws this") >= 2
    assert f"open <code>{NAME}.ipynb</code>" in page
    assert "run this experiment again" not in page
    assert "<math" in page
    assert not re.search(r'src="(https?:)?//', page)


def test_no_answer_reaches_the_students_disk(handout, student):
    files = [path for root in (handout, student.site_packages) for path in root.rglob("*") if path.is_file()]
    assert not [path for path in files if {"solutions", "solution.py", "test_hidden.py"} & set(path.parts)]
    text = b"".join(path.read_bytes() for path in files).decode(errors="replace")
    for secret in ("return np.exp(x) - 1 / x", "x = x - learning_rate * dfdx(x)"):
        assert secret in solution_of("one-minimum")
        assert secret not in text
    assert f"seed = {COURSE.exercises[0].seed}" not in text
    assert "MISTAKES.add(F" not in text
    for secret in ("rate * errors.mean()", "wide_X", "she gets three updates", "Recommends a decaying rate"):
        assert secret in COURSE.exercise("stochastic").path.read_text(encoding="utf-8")
        assert secret not in text


def test_a_lone_copy_of_the_lesson_that_is_one_notebook_is_checked_on_its_visible_tests(student, tmp_path):
    (tmp_path / "mine.ipynb").write_bytes(COURSE.exercise("stochastic").solution_file()[1])
    result = json.loads(student.grader("check", "mine.ipynb", "--json", cwd=tmp_path).stdout)
    assert (result["exercise"], result["public_only"]) == ("stochastic", True)
    assert [task["status"] for task in result["tasks"]] == ["passed"] * 7 + ["awaiting-marking"]


@pytest.mark.parametrize("alone", [False, True], ids=["in the handout", "alone, as in Colab"])
def test_a_check_names_the_mistake_and_says_that_hidden_tests_remain(handout, student, tmp_path, alone):
    folder = tmp_path if alone else shutil.copytree(handout, tmp_path / "work")
    answer = folder / f"{NAME}.py"
    answer.write_text(solution_of("one-minimum").replace("x - learning", "x + learning"), encoding="utf-8")
    result = json.loads(student.grader("check", answer, "--json", cwd=folder).stdout)
    assert [task["mistake"] for task in result["tasks"]] == [None, None, "adds-gradient"]
    answer.write_text(solution_of("one-minimum"), encoding="utf-8")
    done = student.grader("check", answer, cwd=folder)
    assert done.returncode == 0
    assert "Hidden tests remain" in done.stdout


def test_it_says_which_versions_grade_it_and_notices_others(handout, tmp_path):
    readme = (handout / "README.md").read_text(encoding="utf-8")
    assert f"| Python | {platform.python_version()} |" in readme
    assert f" numpy=={numpy.__version__} pandas==" in readme
    course = load_course(shutil.copytree(handout / ".grader/course", tmp_path / "course"))

    def notice(python, numpy):
        graded_with = {"python": python, "libraries": {"one-minimum": {"numpy": numpy, "absent": "1.0"}}}
        (course.root / GRADED_WITH).write_text(json.dumps(graded_with), encoding="utf-8")
        return version_notice(course, course.exercises[0])

    python, library = (each.rpartition(".")[0] for each in (platform.python_version(), numpy.__version__))
    assert version_notice(course, course.exercises[0]) is None
    assert notice(f"{python}.99", f"{library}.99") is None
    assert f"graded with Python 3.1, and you have Python {python}." in notice("3.1.0", numpy.__version__)
    assert "`pip install numpy==1.2.3`" in notice(python, "1.2.3")


def test_a_private_course_hands_out_its_data_and_no_stray_file(tmp_path):
    changes = [
        (f"{PUBLIC}/exercise.toml", "\n\n", '\ndata = ["data/points.csv"]\ninstall = "pip install .[x]"\n')
    ]
    extra = {f"{PUBLIC}/data/points.csv": "1,2\n", f"{PUBLIC}/my_answer.py": newton_answer()}
    course = newton_course(tmp_path / "course", changes, extra)
    done = run_grader("release", "--out", tmp_path / "out", cwd=course)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "out/data/points.csv").is_file()
    assert (tmp_path / "out/.grader/course" / PUBLIC / "fingerprints.json").is_file()
    assert not list((tmp_path / "out").rglob("my_answer.py"))
    assert not load_course(tmp_path / "out/.grader/course").exercise("newton").install


def test_a_fixed_answer_is_not_in_the_handout_but_its_mistakes_are_still_named_in_class(tmp_path):
    tests = """
@task("order")
def test_order(compare):
    compare()

@task("order")
def test_twice(learner, reference):
    assert learner.order() * 2 == reference.order() * 2
"""
    more = {
        f"{PUBLIC}/exercise.toml": '[[tasks]]\nname = "order"\npoints = 1',
        f"{PUBLIC}/lesson.py": "def order():\n    raise NotImplementedError",
        f"{PUBLIC}/test_public.py": tests,
        f"{PRIVATE}/test_hidden.py": tests,
        f"{PRIVATE}/solution.py": "def order():\n    return 'quadratic'",
        f"{PRIVATE}/mistakes.py": "MISTAKES.add('order', 'slow', lambda: 'linear', explanation='Faster.')",
    }
    course = newton_course(
        tmp_path / "c", extra={name: f"{newton_files()[name]}\n{more[name]}\n" for name in more}
    )
    done = run_grader("release", "--out", tmp_path / "out", cwd=course)
    assert done.returncode == 0, done.stderr
    recorded = (tmp_path / "out/.grader/course" / PUBLIC / "fingerprints.json").read_text(encoding="utf-8")
    assert "quadratic" not in recorded
    assert "linear" not in recorded

    def checked(value, *options):
        (tmp_path / "out/mine.py").write_text(f"{newton_answer()}\ndef order():\n    return {value}\n")
        done = run_grader("check", "mine.py", "--json", *options, cwd=tmp_path / "out")
        return json.loads(done.stdout)["tasks"][1]

    assert checked("'linear'") == checked("'quadratic'")
    assert checked("'linear'")["message"].startswith("Only the hidden tests")
    assert checked("None")["status"] == "failed"
    assert checked("'linear'", "--course", course)["mistake"] == "slow"


def test_a_page_keeps_the_authors_links_pictures_and_html(tmp_path):
    lesson = f"""{newton_files()[f"{PUBLIC}/lesson.py"]}
# %% [markdown]
# [More](https://example.org/more) ![A sketch](sketch.png)

# %%
from IPython.display import HTML
HTML('<input type="range">')
"""
    changes = [(f"{PUBLIC}/exercise.toml", "\n\n", '\ndata = ["sketch.png"]\n')]
    extra = {f"{PUBLIC}/lesson.py": lesson, f"{PUBLIC}/sketch.png": "png"}
    done = run_grader("release", "--out", tmp_path / "out", cwd=newton_course(tmp_path / "c", changes, extra))
    assert done.returncode == 0, done.stderr
    [page] = (path.read_text(encoding="utf-8") for path in tmp_path.glob("out/lessons/*.html"))
    assert 'href="https://example.org/more"' in page
    assert 'src="data:image/png;base64,cG5n"' in page
    assert '<input type="range">' in page


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    raise NotImplementedError\n", newton_answer().partition("\n")[2], "earns points"),
        ('grader.check("newton")', "print(newton(abs, abs, 1, 1))", "grader.experiment"),
    ],
    ids=["solved", "crashing"],
)
def test_an_unfit_lesson_is_refused(tmp_path, old, new, message):
    course = newton_course(tmp_path / "course", [(f"{PUBLIC}/lesson.py", old, new)])
    done = run_grader("release", "--out", tmp_path / "out", "--course", course)
    assert done.returncode == 2
    assert message in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_with_something_in_it_is_left_alone(tmp_path):
    (tmp_path / "work.py").touch()
    assert "not an empty folder" in run_grader("release", "--out", tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["work.py"]
