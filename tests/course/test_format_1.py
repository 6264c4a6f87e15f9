"""What version 0.1.0 wrote still opens whole. helpers/record_first_course.py made the fixture."""

import json
import zipfile
from pathlib import Path

import pytest
from helpers.commands import run_grader


@pytest.fixture
def stored(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format_1.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def checked(folder, *arguments):
    return json.loads(run_grader("check", *arguments, "--json", cwd=folder).stdout)


def test_a_course_folder_grades_verifies_and_is_released(stored):
    done = run_grader("grade", "handout/01_example.py", "--course", "course", "--json", cwd=stored)
    [task] = json.loads(done.stdout)["tasks"]
    assert (task["test_score"], task["mistake"]) == (0, "simple-interest")
    done = run_grader("verify", "--strict", "--jobs", "1", "--course", "course", cwd=stored)
    assert done.returncode == 0, done.stdout
    assert run_grader("release", "--course", "course", "--out", "again", cwd=stored).returncode == 0


@pytest.mark.parametrize("name", ["handout", "own-workspace"])
def test_work_on_that_course_keeps_its_feedback_and_hints_and_can_be_finished(stored, name):
    folder = stored / name
    result = checked(folder, "01_example.py")
    assert result["public_only"] is (name == "handout")
    assert [task["mistake"] for task in result["tasks"]] == ["simple-interest"]
    assert "Hint 2 of 2" in run_grader("hint", "01_example.py", cwd=folder).stdout
    work = folder / "01_example.py"
    work.write_bytes(work.read_bytes().replace(b"(1 + rate * years)", b"(1 + rate) ** years"))
    assert run_grader("check", cwd=folder).returncode == 0


def test_a_workspace_keeps_its_progress_and_gains_the_new_lesson(stored):
    folder = stored / "workspace"
    before = {path: path.read_bytes() for path in folder.glob("*.py")}
    assert run_grader("start", ".", cwd=folder).returncode == 0
    assert (folder / "13_stochastic.py").is_file()
    assert {path: path.read_bytes() for path in before} == before
    listed = run_grader("list", cwd=folder, env={"COLUMNS": "120"}).stdout.splitlines()
    assert "2 of 4 tasks" in next(row for row in listed if "first-steps" in row)
    assert "not started" in next(row for row in listed if "two-variables" in row)
    assert checked(folder)["score"] == 4
    assert "Hint 2 of 2" in run_grader("hint", cwd=folder).stdout
