"""Plain folders and zips, as students and instructors really fill them."""

import os
import struct

import pytest
from helpers.commands import COURSE, notebook
from helpers.downloads import PARTLY, RIGHT, STOPPING, intake, write_download, zipped

from grader.errors import UserError
from grader.results import SubmissionStatus


@pytest.fixture(params=["class", "class.zip"])
def given(request, tmp_path):
    return lambda files, **options: intake(write_download(tmp_path / request.param, files), **options)


def by_key(handins):
    assert len({handin.sent.student.key for handin in handins}) == len(handins)
    return {handin.sent.student.key: handin for handin in handins}


def claiming(size, archive):
    """The zip, with every file's size in its index replaced."""
    head, *records = archive.split(b"PK\x01\x02")
    return b"PK\x01\x02".join([head, *(one[:20] + struct.pack("<I", size) + one[24:] for one in records)])


def test_renamed_nested_and_cluttered_files_are_found(given):
    handins, unplaced = given(
        {
            "a.ipynb.txt": notebook(RIGHT),
            "b.c.py": "\ufeff" + RIGHT.replace("\n", "\r\n"),
            "d/hw1 (1).ipynb": notebook(RIGHT),
            "d/.ipynb_checkpoints/hw1-checkpoint.ipynb": notebook(PARTLY),
            "e.zip": zipped({"work/inner.zip": zipped({"hw.py": RIGHT}), "__MACOSX/._hw.py": b"\0\5"}),
            "f.txt": RIGHT,
            "g.py": RIGHT,
            "g.ipynb": notebook("%matplotlib inline", RIGHT),
            "U\u0308.py": RIGHT,
            "=1+1.py": RIGHT,
            ".DS_Store": b"\0",
        }
    )
    assert {key: (one.filename, one.exercise, one.problem) for key, one in by_key(handins).items()} == {
        key: (filename, "one-minimum", None)
        for key, filename in {
            "a": "a.ipynb.txt",
            "b.c": "b.c.py",
            "d": "hw1 (1).ipynb",
            "e": "hw.py",
            "f": "f.txt",
            "g": "g.ipynb",
            "Ü": "Ü.py",
            "=1+1": "=1+1.py",
        }.items()
    }
    assert unplaced == []


def test_different_code_is_flagged_but_a_copy_or_the_stub_is_not(given):
    stub = COURSE.exercise("one-minimum").starter_code + "print('as in an earlier edition')\n"
    files = {"a/one.py": RIGHT, "a/two.py": PARTLY, "b/lesson.py": stub, "b/mine.py": PARTLY}
    handins, unplaced = given(files | {"c/hw.py": RIGHT, "c/hw-1.py": RIGHT})
    a, b, c = handins
    assert a.problem[0] is SubmissionStatus.NEEDS_REVIEW and "one.py, two.py" in a.problem[1]
    assert (b.filename, b.problem, c.problem) == ("mine.py", None, None)
    assert [(item.student.key, item.blocking) for item in unplaced] == [("b", False), ("c", False)]


@pytest.mark.parametrize(
    ("files", "answer", "helpers"),
    [
        ({"hw.py": "from utils import step\n" + RIGHT, "utils.py": "step = 1"}, "hw.py", {"utils.py"}),
        ({"hw.py": "from mine import *\n", "mine.py": RIGHT}, "mine.py", {"hw.py"}),
        ({"hw.py": "from f import *\ndef gradient_descent(): 0", "f.py": PARTLY}, "hw.py", {"f.py"}),
        ({"hw.py": RIGHT, "test.py": "from hw import gradient_descent"}, "hw.py", {"test.py"}),
        ({"hw.py": "import utils\n" + RIGHT, "utils-1.py": PARTLY}, "hw.py", {"utils.py", "utils-1.py"}),
        (
            {"w/hw.py": "from lib import m\n" + RIGHT, "w/lib/m.py": "x = 1", "w/lib/__init__.py": ""},
            "hw.py",
            {"lib/m.py", "lib/__init__.py"},
        ),
        ({"hw.py": "import u\n" + STOPPING, "u.py": "def gradient_descent(): 0"}, "hw.py", {"u.py"}),
    ],
)
def test_helpers_go_with_the_answer(given, files, answer, helpers):
    (handin,), unplaced = given({f"a/{name}": text for name, text in files.items()})
    assert (handin.sent.student.key, handin.filename, handin.problem, unplaced) == ("a", answer, None, [])
    assert set(handin.helpers) == helpers


NOTHING = {
    "empty.py": "",
    "cut.ipynb": notebook(RIGHT)[:200],
    "scan.pdf": b"%PDF-1.7",
    "chatty.py": "print('hello')",
    "deep.ipynb": '{"metadata": ' + "[" * 100_000,
    "torn.zip": zipped({"hw.py": RIGHT})[:50],
    "packed.rar": b"Rar!\0",
}


def test_nothing_to_grade_gets_the_exercise_of_the_class(given):
    handins, unplaced = given(NOTHING | {"z.py": RIGHT})
    assert {one.exercise for one in handins} == {"one-minimum"} and unplaced == []
    assert {key: one.problem and one.problem[0] for key, one in by_key(handins).items()} == {
        "empty": "empty",
        "cut": "unreadable",
        "scan": "unreadable",
        "chatty": None,
        "deep": "needs-review",
        "torn": "unreadable",
        "packed": "needs-review",
        "z": None,
    }


def test_in_a_mixed_class_only_the_name_or_the_option_places_an_empty_file(given):
    files = {"a.py": RIGHT, "b.py": STOPPING, "c.py": "", "d/Stopping (2).ipynb": ""}
    handins, (unplaced,) = given(files)
    assert by_key(handins)["d"].exercise == "stopping"
    assert (unplaced.student.key, unplaced.blocking) == ("c", True)
    handins, _ = given(files, exercise="stopping")
    assert by_key(handins)["c"].problem[0] is SubmissionStatus.EMPTY
    assert by_key(handins)["a"].problem == (
        SubmissionStatus.NEEDS_REVIEW,
        "a.py answers one-minimum, not stopping.",
    )


def test_loose_helpers_and_notes_are_listed_and_block_nothing(given):
    files = {"a.py": "import plotting, b\n" + RIGHT, "b.py": RIGHT, "plotting.py": "x = 1"}
    handins, unplaced = given(files | {"utils.py": "x = 1", "README.md": "Hello", "notes.txt": "Hello"})
    assert {key: one.helpers for key, one in by_key(handins).items()} == {"a": {}, "b": {}}
    assert {item.origin for item in unplaced} == {"utils.py", "plotting.py", "README.md", "notes.txt"}
    assert not any(item.blocking for item in unplaced)


def test_several_exercises_of_one_student(given):
    files = {"a/hw2.py": RIGHT, "a/hw4.py": "import hw2\n" + STOPPING, "a/momentum.ipynb": "{"}
    handins, _ = given(files)
    assert [(one.exercise, one.filename) for one in handins] == [
        ("one-minimum", "hw2.py"),
        ("stopping", "hw4.py"),
        ("momentum", "momentum.ipynb"),
    ]
    (handin,), unplaced = given(files, exercise="stopping")
    assert (handin.filename, handin.problem, set(handin.helpers)) == ("hw4.py", None, {"hw2.py"})
    assert {item.origin for item in unplaced} == {"a/hw2.py", "a/momentum.ipynb"}


def test_the_class_settles_an_ambiguous_file(given):
    files = {"a.py": "def gradient_descent(): 0"}
    handins, (unplaced,) = given(files)
    assert handins == [] and unplaced.blocking and "one-minimum and autodiff" in unplaced.reason
    handins, _ = given(files | {"b.py": RIGHT})
    assert by_key(handins)["a"].exercise == "one-minimum"


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["week/a.py", "week/b.py", "week/c.py"], {"a", "b", "c"}),
        (["x/y/a/hw.py", "x/y/b/hw.py"], {"a", "b"}),
        (["submissions/a.py"], {"a"}),
        (["a/draft.py", "a/final.py", "a/final v2.py"], {"a"}),
    ],
)
def test_an_enclosing_folder_is_told_from_a_class_of_one(given, names, students):
    handins, _ = given(dict.fromkeys(names, RIGHT))
    assert set(by_key(handins)) == students


def test_one_stem_in_two_inputs_stays_two_students(tmp_path):
    first = write_download(tmp_path / "monday", {"a.py": RIGHT, "b.py": RIGHT})
    second = write_download(tmp_path / "other" / "monday", {"a.py": PARTLY})
    for paths in ([first, second, first], [first / "a.py", first / "b.py", second / "a.py"]):
        handins, _ = intake(*paths)
        contents = {key: one.content.decode() for key, one in by_key(handins).items()}
        assert contents == {"monday/a": RIGHT, "b": RIGHT, "monday (2)/a": PARTLY}


def test_the_output_folder_is_no_student(tmp_path):
    folder = write_download(tmp_path / "class", {"a.py": RIGHT, "grades/class.html": "x"})
    handins, unplaced = intake(folder, ignore=[folder / "grades"])
    assert (set(by_key(handins)), unplaced) == ({"a"}, [])


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_are_not_read(tmp_path):
    folder = write_download(tmp_path / "class", {"a.py": RIGHT, "b/hw.py": PARTLY})
    (folder / "b" / "data.txt").symlink_to(folder / "a.py")
    (folder / "c.py").symlink_to(folder / "a.py")
    (folder / "d").symlink_to(folder)
    os.mkfifo(folder / "e.py")
    handins, (unplaced,) = intake(folder)
    found = by_key(handins)
    assert (found["b"].helpers, unplaced.origin) == ({}, "b/data.txt")
    assert [(found[key].content, found[key].problem[0]) for key in "cde"] == [(b"", "needs-review")] * 3


def test_a_bad_inner_zip_affects_only_its_student(given):
    nested = zipped({"hw.py": RIGHT})
    for _ in range(30):
        nested = zipped({"again.zip": nested})
    bad = {
        "huge": (claiming(2**32 - 2, zipped(dict.fromkeys("xyz", ""))), "limit of 5 GB"),
        "large": (claiming(99 * 2**20, zipped(dict.fromkeys("xyz", ""))), "limit of 250 MB"),
        "long": (claiming(101 * 2**20, zipped({"hw.py": RIGHT})), "limit of 100 MB"),
        "lying": (claiming(10, zipped({"hw.py": RIGHT})), "damaged"),
        "many": (zipped({f"{n}.py": "" for n in range(2001)}), "limit of 2,000 files"),
        "nested": (nested, "limit of 20"),
        "escaping": (zipped({"../../hw.py": RIGHT}), "leads out of its zip"),
    }
    handins, _ = given({f"{name}.zip": data for name, (data, _) in bad.items()} | {"a.py": RIGHT})
    found = by_key(handins)
    assert found["a"].problem is None
    for name, (_, reason) in bad.items():
        assert found[name].problem[0] is SubmissionStatus.NEEDS_REVIEW and reason in found[name].problem[1]


def test_paths_that_leave_the_download_are_refused(tmp_path):
    files = {"../x.py": RIGHT, "/y.py": RIGHT, "b/../../z.py": RIGHT, "a.py": RIGHT}
    handins, _ = intake(write_download(tmp_path / "class.zip", files))
    refused = [one for one in handins if one.sent.student.key != "a"]
    assert len(refused) == 3 and all("leads out" in one.problem[1] and not one.content for one in refused)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "No such file"),
        (b"PK", "damaged"),
        (claiming(2**32 - 2, zipped(dict.fromkeys("xyz", ""))), "5 GB"),
    ],
    ids=["missing", "damaged", "bomb"],
)
def test_a_bad_download_is_refused(tmp_path, content, reason):
    if content:
        (tmp_path / "class.zip").write_bytes(content)
    with pytest.raises(UserError, match=reason):
        intake(tmp_path / "class.zip")


def test_a_50_mb_notebook_of_images_is_taken(tmp_path):
    heavy = notebook(RIGHT).replace('"outputs": []', f'"outputs": ["{"A" * 50 * 2**20}"]')
    (handin,), _ = intake(write_download(tmp_path / "class", {"a.ipynb": heavy}))
    assert (handin.exercise, handin.problem) == ("one-minimum", None)
