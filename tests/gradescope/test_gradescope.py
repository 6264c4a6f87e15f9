"""`grader gradescope`, and its `run_autograder` in the folder layout that Gradescope gives it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from helpers.commands import NO_LANDLOCK, notebook, run_grader
from helpers.installing import install_wheel
from helpers.newton_course import PRIVATE, newton_answer, newton_course
from helpers.source_notebooks import NEWTON, exercise_of, notebook_of, solved_cells

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
NO_LANDLOCK = pytest.param(
    (sys.executable, NO_LANDLOCK),
    marks=pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root"),
    id="without Landlock",
)
KERNELS = pytest.mark.parametrize("wrapper", [pytest.param((), id="as it is"), NO_LANDLOCK])


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The unpacked zip, and the environment that setup.sh would make, which needs a network."""
    folder = tmp_path_factory.mktemp("gradescope")
    done = run_grader("gradescope", "--course", newton_course(folder / "course"), cwd=folder)
    assert "worth 10 points" in done.stdout, done.stderr
    with zipfile.ZipFile(folder / "autograder.zip") as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
            subprocess.run(["bash", "-n"], input=archive.read(script), check=True)
        archive.extractall(folder / "source")
    install_wheel(next(folder.glob("source/*.whl")), folder / "venv")
    return folder


@pytest.fixture
def root(image):
    # Open to every user, as /autograder is. pytest's own folders are not, and would hide a leak.
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        shutil.copytree(image / "source", root / "source")
        shutil.copy(root / "source/run_autograder", root)
        (root / "run_autograder").chmod(0o755)
        (root / "submission").mkdir()
        (root / "results").mkdir()
        (root / "submission_metadata.json").write_text('{"users": []}', encoding="utf-8")
        yield root


@pytest.fixture
def submit(image, root):
    def run(files, wrapper=(), home=image):
        for name, text in files.items():
            (root / "submission" / name).write_text(text, encoding="utf-8")
        environment = os.environ | {"GRADER_HOME": str(home)}
        subprocess.run([*wrapper, "./run_autograder"], cwd=root, env=environment, check=True, timeout=600)
        return json.loads((root / "results/results.json").read_text(encoding="utf-8"))

    return run


@KERNELS
def test_a_right_notebook_with_a_helper_gets_full_marks(submit, wrapper):
    answer = notebook("from helper import ONE", newton_answer("x - f(x)", "x - ONE * f(x)"))
    results = submit({"Mön travail (1).ipynb": answer, "helper.py": "ONE = 1\n"}, wrapper)
    assert results["score"] == 10
    assert [(test["name"], test["status"], test["score"]) for test in results["tests"]] == [
        ("newton", "passed", 10)
    ]


@KERNELS
def test_a_wrong_answer_gets_its_diagnosis_and_nothing_hidden(submit, wrapper):
    results = submit({"answer.py": newton_answer("x - f", "x + f")}, wrapper)
    [test] = results["tests"]
    assert (results["score"], results["extra_data"]["needs_review"]) == (5, False)
    assert "Partial credit: 5 of 10" in test["output"]
    assert "lead away from the root" in test["output"]
    assert "line 3" in test["output"]
    assert "a cubic" not in json.dumps(results)


@KERNELS
def test_submitted_code_cannot_open_private_files(submit, root, wrapper):
    private = [f"source/course/{PRIVATE}/solution.py", "results/results.json", "submission_metadata.json"]
    # The answer is right only if every file exists and is refused.
    probe = f"""
def refused(path):
    try:
        open(path).close()
    except PermissionError:
        return True
    return False

def newton(f, dfdx, x, steps):
    assert all(map(refused, {[str(root / name) for name in private]!r}))
"""
    assert submit({"answer.py": probe + newton_answer().partition("\n")[2]}, wrapper)["score"] == 10


@pytest.mark.parametrize("credit", ["fair", "strict"])
def test_a_notebook_gets_the_marks_of_grade_without_those_given_by_hand(submit, root, tmp_path, credit):
    exercise = exercise_of(
        tmp_path, NEWTON.replace("# END HIDDEN", "assert newton(abs, abs, 7, 0) == 7\n# END HIDDEN")
    )
    built = run_grader("gradescope", "--credit", credit, cwd=tmp_path)
    assert "worth 4 points" in built.stdout, built.stderr
    assert built.stdout.endswith("outline:\n  flat_start: 2\n")
    shutil.rmtree(root / "source")
    zipfile.ZipFile(tmp_path / "autograder.zip").extractall(root / "source")
    self_test = [sys.executable, "-m", "grader.gradescope.autograder", "--self-test", root / "source"]
    assert subprocess.run(self_test).returncode == 0

    work = notebook_of(solved_cells(exercise, ("range(steps)", "range(1, steps)"), ('= "b"  #', '= "a"  #')))
    results = submit({"hw.ipynb": work})
    options = "--course", "hw.py", "--credit", credit, "--jobs", 1, "--json"
    graded = json.loads(run_grader("grade", root / "submission/hw.ipynb", *options, cwd=tmp_path).stdout)
    marks = {task["name"]: task["score"] for task in graded["tasks"]}
    assert {test["name"]: test["score"] for test in results["tests"]} | {"flat_start": None} == marks
    assert (results["score"], results["extra_data"]["needs_review"]) == (marks["newton"], False)
    assert (marks["newton"] > 0) == (credit == "fair")
    assert [test["visibility"] for test in results["tests"]] == ["visible", "after_published"]
    assert "Marked by hand, and not part of this score: flat_start." in results["output"]


def test_an_empty_submission_is_a_zero_that_says_why(submit):
    results = submit({})
    assert (results["score"], results["extra_data"]["needs_review"]) == (0, False)
    assert "holds no files" in results["output"]


@pytest.mark.parametrize("fault", ["suite", "python"])
def test_a_fault_of_the_grader_is_not_a_plain_zero(submit, image, root, fault):
    (root / "source/course" / PRIVATE / "test_hidden.py").write_text("import missing\n", encoding="utf-8")
    results = submit({"answer.py": newton_answer()}, home=image if fault == "suite" else root / "nowhere")
    assert results["output"].startswith("NOT GRADED")
    assert results["extra_data"]["needs_review"]
    assert [("NOT GRADED" in test["name"], "score" in test) for test in results["tests"]] == [(True, False)]


def test_a_course_of_many_needs_its_exercises_named_and_no_other_file_is_replaced(tmp_path):
    assert "--exercise" in run_grader("gradescope", cwd=tmp_path).stderr
    (tmp_path / "autograder.zip").write_text("someone's", encoding="utf-8")
    assert run_grader("gradescope", "--exercise", "stopping", cwd=tmp_path).returncode == 2
    assert (tmp_path / "autograder.zip").read_text(encoding="utf-8") == "someone's"


def test_an_exercise_whose_solution_fails_is_refused(tmp_path):
    change = (
        f"{PRIVATE}/test_hidden.py",
        "compare(F, DFDX, x, steps)",
        "compare(F, DFDX, x, steps, expected=-1)",
    )
    done = run_grader("gradescope", "--course", newton_course(tmp_path / "course", [change]), cwd=tmp_path)
    assert (done.returncode, "The solution fails" in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "autograder.zip").exists()
