"""Hand-ins that nbgrader collected, or that otter exported."""

from datetime import UTC, datetime

import nbformat
import pytest
from helpers.commands import notebook
from helpers.downloads import PARTLY, RIGHT, intake, write_download, zipped
from nbformat.v4 import new_code_cell, new_notebook

from grader.course import load_course
from grader.errors import UserError
from grader.intake.attempts import find_attempts

SUBMITTED = {
    "one/ps1/problem1.ipynb": notebook(RIGHT),
    "one/ps1/timestamp.txt": "2026-03-01 21:14:05.123456 UTC",
    "one/ps0/intro.ipynb": notebook("x = 1"),
    "one/ps0/timestamp.txt": "2026-03-09 10:00:00.000000 UTC",
    "two/ps1/problem1.ipynb": notebook(PARTLY),
    "two/ps1/timestamp.txt": "2026-03-01 22:14:05 +0100",
    "three/ps0/intro.ipynb": notebook("x = 1"),
    "four/ps1/problem1.ipynb": notebook(RIGHT),
    "four/ps1/timestamp.txt": "2026-03-01 21:14:05",
    "five/ps1/problem1.ipynb": notebook(RIGHT),
}
ROOT = {f"submitted/{name}": data for name, data in SUBMITTED.items()} | {
    "source/ps1/problem1.ipynb": notebook(RIGHT),
    "autograded/one/ps1/problem1.ipynb": notebook(RIGHT),
    "autograded/one/ps1/timestamp.txt": "2026-03-01 21:14:05.123456 UTC",
    "nbgrader_config.py": "c = get_config()",
}
FORMS = {
    "submitted": SUBMITTED,
    "collected.zip": SUBMITTED,
    "submitted.zip": {f"submitted/{name}": data for name, data in SUBMITTED.items()},
    "course": ROOT,
    "course.zip": {f"course101/{name}": data for name, data in ROOT.items()},
    "unmarked": {"data/x.csv": "1", **{f"submitted/{name}": data for name, data in SUBMITTED.items()}},
    "inbox": {"course.zip": zipped(ROOT)},
}


@pytest.mark.parametrize("form", FORMS)
def test_nbgraders_folders(tmp_path, form):
    handins, unplaced = intake(write_download(tmp_path / form, FORMS[form]))
    time = datetime(2026, 3, 1, 21, 14, 5, tzinfo=UTC)
    assert {one.sent.student.key: (one.origin, one.sent.submitted, one.helpers) for one in handins} == {
        "one": ("one/ps1/problem1.ipynb", time.replace(microsecond=123456), {}),
        "two": ("two/ps1/problem1.ipynb", time, {}),
        "four": ("four/ps1/problem1.ipynb", time, {}),
        "five": ("five/ps1/problem1.ipynb", None, {}),
    }
    assert (len(handins), unplaced) == (4, [])


def test_two_assignments_that_fit_are_not_chosen_between(tmp_path):
    folder = write_download(
        tmp_path / "submitted", SUBMITTED | {"one/resit/problem1.ipynb": notebook(PARTLY)}
    )
    with pytest.raises(UserError, match=r"ps1 and resit could each be one-minimum.*submitted/\*/ps1"):
        intake(folder)
    handins, _ = intake(*folder.glob("*/ps1"))
    assert sorted(one.origin for one in handins) == [
        f"{n}/ps1/problem1.ipynb" for n in ("five", "four", "one", "two")
    ]


def test_the_source_notebooks_folder_says_which_assignment_is_meant(tmp_path):
    def cell(code, **flags):
        metadata = {"schema_version": 3, "grade": False, "solution": False, "locked": False, **flags}
        return new_code_cell(code, metadata={"nbgrader": metadata})

    answer = cell("def f():\n    return 1", solution=True, grade_id="a")
    check = cell("assert f() == 1", grade=True, grade_id="t", points=1)
    source = nbformat.writes(new_notebook(cells=[answer, check]))
    names = ("source/ps2", "submitted/one/ps1", "submitted/one/ps2", "submitted/two/ps1")
    root = write_download(tmp_path / "course", {f"{name}/problem1.ipynb": source for name in names})
    found = find_attempts([root], load_course(root / "source/ps2/problem1.ipynb"), ())
    assert [entry.name for attempt in found for _, entry in attempt.files] == ["one/ps2/problem1.ipynb"]


def test_a_timestamp_that_is_no_time_is_named(tmp_path):
    with pytest.raises(UserError, match="two/ps1/timestamp.txt holds no time"):
        intake(write_download(tmp_path / "submitted", SUBMITTED | {"two/ps1/timestamp.txt": "soon"}))


def otter_export(code):
    extras = {"hw.pdf": b"%PDF", ".OTTER_LOG": b"\x80", "__zip_filename__": "hw.zip", "data/a.csv": "1"}
    return zipped({"hw.ipynb": notebook(code), "utils.py": "x = 1", **extras})


def test_otters_export_is_one_students_wherever_it_lies(tmp_path):
    stems = [
        "hw_2026_11_05T21_14_15_123456",
        "hw_2026_11_06T09_10_11_654321",
        "hw_2026_03_01T21_14_15_123456",
    ]
    files = {f"{stem}.zip": otter_export(RIGHT) for stem in stems}
    folder = write_download(tmp_path / "class", files)
    canvas = write_download(tmp_path / "d.zip", {f"one_41_901_{stems[0]}.zip": otter_export(RIGHT)})
    for paths, keys in (([folder], stems), (folder.iterdir(), stems), ([canvas], ["one_41"])):
        handins, unplaced = intake(*paths)
        assert (sorted(one.sent.student.key for one in handins), unplaced) == (sorted(keys), [])
        assert all(one.filename == "hw.ipynb" and "data/a.csv" in one.helpers for one in handins)
