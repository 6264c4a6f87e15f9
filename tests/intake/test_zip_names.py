"""Names in zips that Windows wrote."""

import struct
import zipfile
import zlib

import pytest
from helpers.downloads import PARTLY, RIGHT, intake


class OldName(zipfile.ZipInfo):
    """A member whose name is written in a code page, which `zipfile` would not do."""

    def __init__(self, name, page, true_name=None, checked=None):
        super().__init__(name)
        self.written = name.encode(page, "replace")
        if true_name:
            field = struct.pack("<BI", 1, zlib.crc32(checked or self.written)) + true_name.encode()
            self.extra = struct.pack("<HH", 0x7075, len(field)) + field

    def _encodeFilenameFlags(self):
        return self.written, self.flag_bits


@pytest.fixture
def students(tmp_path):
    def read(members, roster=None):
        with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
            for member, code in zip(members, (RIGHT, PARTLY), strict=True):
                archive.writestr(member, code)
        if roster:
            (tmp_path / "r.csv").write_text(roster, encoding="utf-8")
        handins, _ = intake(tmp_path / "d.zip", roster=roster and tmp_path / "r.csv")
        return {
            one.sent.student.key: (one.content.decode(), one.sent.student.ids.get("email")) for one in handins
        }

    return read


def test_the_unicode_field_counts_unless_it_is_stale(students):
    members = [OldName("João.py", "cp850", "João.py"), OldName("new.py", "cp850", "old.py", b"old.py")]
    assert students(members) == {"João": (RIGHT, None), "new": (PARTLY, None)}


@pytest.mark.parametrize("form", ["{}.py", "{}/hw.py"])
def test_names_that_were_lost_stay_two_students(students, form):
    members = [OldName(form.format(name), "cp850") for name in ("样本", "例子")]
    assert students(members) == {"??": (RIGHT, None), "?? (2)": (PARTLY, None)}


def test_a_garbled_name_is_found_on_the_roster(students):
    members = [OldName("João Sample.py", "cp850"), OldName("Пример.py", "cp866")]
    found = students(members, "name,email\nJoão Sample,j@x\nJoo Sample,o@x\nПример,p@x\n")
    assert set(found.values()) == {(RIGHT, "j@x"), (PARTLY, "p@x")}


@pytest.mark.parametrize("form", ["joão_41_90{}_{}", "João_41_assignsubmission_file/{1}"])
def test_one_id_under_two_spellings_is_one_student(students, form):
    members = [form.format(1, "hw.py"), OldName(form.format(2, "notes.md"), "cp850")]
    assert list(students(members).values()) == [(RIGHT, None)]
