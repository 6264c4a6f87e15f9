"""What the five layouts say about students and attempts."""

from datetime import UTC, datetime

import pytest
from helpers.downloads import PARTLY, RIGHT, STOPPING, gradescope_index, intake, write_download, zipped

from grader.errors import UserError

LAYOUTS = {
    "canvas": {"one_1_11_hw.py": RIGHT, "LATE_anon_aB3x9_12_hw.zip": zipped({"hw.py": RIGHT})},
    "moodle": {"One_1_assignsubmission_file/hw.py": RIGHT, "Default_assignsubmission_file/hw.py": RIGHT},
    "blackboard": {f"HW_1_{name}_attempt_2026-03-01-21-14-05_hw.py": RIGHT for name in ("a_s", "b_s")},
    "brightspace": {f"{n}-9 - s{n} - Sample One - 1 March, 2026 21:14 - hw.py": RIGHT for n in (1, 2)},
    "gradescope": {
        "submission_7/hw.py": RIGHT,
        "submission_metadata.yml": gradescope_index(
            {"submission_7": ("2026-03-01 21:14:05.000000000 Z", [("A", "1", "a@x"), ("A", "2", "b@x")])}
        ),
    },
}


@pytest.mark.parametrize("lms", LAYOUTS)
def test_packing_changes_nothing(tmp_path, lms):
    files = LAYOUTS[lms]
    enclosed = {f"export/inner/{name}": data for name, data in files.items()}
    forms = {"a": files, "b.zip": files, "c": enclosed, "d.zip": enclosed, "e": {"x.zip": zipped(files)}}
    seen = set()
    for name, contents in forms.items():
        handins, unplaced = intake(write_download(tmp_path / name, contents))
        assert ([(one.sent.student.lms, one.problem) for one in handins], unplaced) == ([(lms, None)] * 2, [])
        seen.add(
            frozenset(
                (one.sent.student.key, one.origin, one.sent.submitted, one.sent.late) for one in handins
            )
        )
    (only,) = seen
    assert len({key for key, *_ in only}) == 2


def test_dated_plain_names_are_not_canvas_ids(tmp_path):
    handins, _ = intake(write_download(tmp_path / "c", {f"{n}_2026_11_hw.py": RIGHT for n in "ab"}))
    assert [one.sent.student.key for one in handins] == ["a_2026_11_hw", "b_2026_11_hw"]


def test_a_file_added_to_a_download_is_graded_too(tmp_path):
    handins, _ = intake(write_download(tmp_path / "c", LAYOUTS["canvas"] | {"emailed.py": RIGHT}))
    assert {one.sent.student.key for one in handins} == {"one_1", "anon_aB3x9", "emailed"}


@pytest.mark.parametrize("exercise", [None, "one-minimum"])
def test_a_later_upload_of_something_else_displaces_no_answer(tmp_path, exercise):
    uploads = {"hw.py": RIGHT, "essay.pdf": b"%PDF", "other.py": STOPPING, "utils.py": "x = 1"}
    files = {
        f"1-9 - S One - Mar {n}, 2026 120 PM - {name}": uploads[name] for n, name in enumerate(uploads, 1)
    }
    handins, unplaced = intake(write_download(tmp_path / "c", files), exercise=exercise)
    assert [one.filename for one in handins if one.exercise == "one-minimum"] == ["hw.py"]
    assert len(handins) + len(unplaced) == 4
    assert not any(item.blocking for item in unplaced)


def test_times_that_cannot_be_read_are_not_guessed(tmp_path):
    files = {f"1-9 - S One - {day} mars 2026 914/hw.py": code for day, code in ((1, RIGHT), (2, PARTLY))}
    (handin,), _ = intake(write_download(tmp_path / "c", files))
    assert (handin.sent.submitted, handin.problem[0]) == (None, "needs-review")


def test_gradescope_keeps_zones_and_leading_zeros(tmp_path):
    index = gradescope_index({"submission_7": ("2026-03-01 13:14:05.123456000 -08:00", [("A", "007", "")])})
    files = {"submission_7/hw.py": RIGHT, "submission_metadata.yml": index}
    (handin,), _ = intake(write_download(tmp_path / "c", files))
    assert handin.sent.submitted == datetime(2026, 3, 1, 21, 14, 5, 123456, UTC)
    assert handin.sent.student.ids == {"sid": "007"}
    with pytest.raises(UserError, match="submission_metadata.yml is damaged"):
        intake(write_download(tmp_path / "c", files | {"submission_metadata.yml": "- ["}))
