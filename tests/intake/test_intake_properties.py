"""Seeded property tests of the names in downloads, and of reading notebooks."""

import json
import tempfile
from datetime import datetime
from pathlib import Path

from helpers.commands import notebook
from helpers.downloads import RIGHT, intake, write_download, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.source.reading import Ungradable, read_submission

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
words = st.text("abzéüßÉ李", min_size=1, max_size=6)
names = st.lists(words, min_size=2, max_size=3).map(" ".join)
numbers = st.integers(1, 10**12)
parts = st.lists(st.sampled_from(["hw", "_1", "_22_", " - ", " (1)", "é", "_LATE_", ".v2"]), max_size=4)
filenames = parts.map(lambda chosen: f"x{''.join(chosen)}.py")
times = st.datetimes(datetime(2001, 1, 1), datetime(2099, 1, 1)).map(lambda t: t.replace(microsecond=0))
sources = st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r"), max_size=30), max_size=5)


def found_in(files):
    with tempfile.TemporaryDirectory() as folder:
        return intake(write_download(Path(folder) / "download.zip", files), exercise="one-minimum")


def the_handin(files):
    (handin,), unplaced = found_in(files)
    assert (handin.problem, unplaced) == (None, [])
    return handin


@seeded
@given(st.lists(words, min_size=1, max_size=3).map("_".join), st.booleans(), numbers, numbers, filenames)
def test_canvas_names(name, late, user, attachment, filename):
    one = the_handin({f"{name}{'_LATE' * late}_{user}_{attachment}_{filename}": RIGHT})
    assert (one.sent.student.name, one.sent.student.ids) == (name, {"canvas": str(user)})
    assert (one.sent.late, one.sent.order, one.filename) == (late, attachment, filename)


@seeded
@given(names, numbers, st.sampled_from(["/", "_/", "_"]), filenames)
def test_moodle_names(name, number, joint, filename):
    one = the_handin({f"{name}_{number}_assignsubmission_file{joint}{filename}": RIGHT})
    assert (one.sent.student.name, one.sent.student.ids, one.filename) == (
        name,
        {"moodle": str(number)},
        filename,
    )


@seeded
@given(names, st.sampled_from(["HW 1", "hw_1_2"]), st.sampled_from(["s", "a_b", "1_2"]), times, filenames)
def test_blackboard_names(name, title, username, time, filename):
    prefix = f"{title}_{username}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
    one = the_handin({f"{prefix}_{filename}": RIGHT, f"{prefix}.txt": f"Nom : {name} ({username})\r\n"})
    assert (one.sent.student.key, one.sent.student.name, one.sent.submitted, one.filename) == (
        username,
        name,
        time,
        filename,
    )


@seeded
@given(names, numbers, times, st.sampled_from(["/", " - "]), filenames)
def test_brightspace_names(name, number, time, joint, filename):
    stamp = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
    one = the_handin({f"{number}-77 - {name} - {stamp}{joint}{filename}": RIGHT})
    assert (one.sent.student.name, one.sent.submitted, one.filename) == (
        name,
        time.replace(second=0),
        filename,
    )


PIECES = [
    "a",
    "_1",
    "_2_",
    "/",
    "../",
    "_assignsubmission_file",
    "_attempt_2026-13-01-00-00-00",
    ".zip/",
    " ",
]


@seeded
@given(st.sets(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=1, max_size=4))
def test_no_name_makes_a_file_vanish(prefixes):
    files = {f"s{prefix}file{n}x.py": f"{RIGHT}\nn = {n}" for n, prefix in enumerate(sorted(prefixes))}
    handins, unplaced = found_in(files)
    told = str([(one.origin, one.problem) for one in handins] + [one.origin for one in unplaced])
    assert all(f"file{n}x.py" in told for n in range(len(files)))


@seeded
@given(st.integers(0, 10**6), st.integers(0, 255))
def test_a_damaged_inner_zip_harms_nobody_else(position, byte):
    archive = bytearray(zipped({"w/hw.py": "def f_example_1(x): 0"}))
    archive[position % len(archive)] = byte
    handins, _ = found_in({"a.zip": bytes(archive), "b.py": RIGHT})
    assert sorted(one.sent.student.key for one in handins) == ["a", "b"]


@seeded
@given(sources, st.booleans(), st.sampled_from(["utf-8", "utf-8-sig"]), st.sampled_from(["\n", "\r\n"]))
def test_a_notebook_gives_back_its_code(texts, as_lines, encoding, newline):
    saved = [text.replace("\n", newline) for text in texts]
    data = json.loads(notebook(*(text.splitlines(keepends=True) if as_lines else text for text in saved)))
    data["cells"].insert(0, {"cell_type": "markdown", "source": "def hidden(): 0"})
    cells = read_submission("x.txt", json.dumps(data, ensure_ascii=False).encode(encoding)).cells
    assert [(cell.number, cell.source) for cell in cells] == list(enumerate(texts, start=2))


keys = st.sampled_from(["cells", "source", "cell_type", "nbformat", "worksheets", "input"])
values = st.recursive(
    st.none() | st.integers(0, 5) | st.sampled_from(["code", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@seeded
@given(st.binary(max_size=40) | st.dictionaries(keys, values).map(lambda data: json.dumps(data).encode()))
def test_any_file_is_read_or_refused_by_name(content):
    try:
        assert all(isinstance(cell.source, str) for cell in read_submission("x.ipynb", content).cells)
    except Ungradable as error:
        assert error.message.startswith("x.ipynb ")
