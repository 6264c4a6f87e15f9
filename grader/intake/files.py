"""Folders and zips as one kind of tree. Nothing is unpacked to disk, and no link is followed."""

import io
import os
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from abc import ABC, abstractmethod
from calendar import timegm
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress

from grader.results import SubmissionStatus
from grader.source.reading import MAX_FILE_BYTES, Ungradable

MAX_UNPACKED_BYTES = 5 * 2**30
MAX_INNER_ZIP_FILES = 50_000
MAX_DEPTH = 20
CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "venv", "site-packages", "node_modules"}
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, NotImplementedError)
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_UNICODE_PATH_FIELD = 0x7075


class Entry(ABC):
    """A file or a folder. Reading or listing it raises `Ungradable` if that is refused or fails."""

    __slots__ = ("is_copy", "is_folder", "modified", "name", "refusal", "size")

    def __init__(
        self, name: str, is_folder: bool, size: int = 0, modified: int = 0, refusal: str = ""
    ) -> None:
        self.name = unicodedata.normalize("NFC", name)  # macOS stores accents apart from their letters
        self.is_folder = is_folder
        self.size = size
        self.modified = modified
        self.is_copy = False  # its date is that of writing it to this disk
        self.refusal = refusal

    @property
    def is_container(self) -> bool:
        return self.is_folder or self.name.lower().endswith(".zip")

    def read(self) -> bytes:
        if self.refusal:
            raise self.refuse(self.refusal)
        if self.size > MAX_FILE_BYTES:
            raise self.refuse(f"is larger than the limit of {MAX_FILE_BYTES // 2**20} MB for one file")
        return self._read()

    def children(self) -> list["Entry"]:
        if self.refusal:
            raise self.refuse(self.refusal)
        found = self._list() if self.is_folder else self._unzip()
        return sorted((entry for entry in found if not _is_clutter(entry)), key=lambda entry: entry.name)

    def refuse(self, why: str, status: SubmissionStatus = SubmissionStatus.NEEDS_REVIEW) -> Ungradable:
        return Ungradable(status, f"{self.name} {why}.")

    @abstractmethod
    def _read(self) -> bytes: ...

    @abstractmethod
    def _list(self) -> list["Entry"]: ...

    @abstractmethod
    def _zip_source(self) -> str | io.BytesIO: ...

    def _unzip(self) -> list["Entry"]:
        try:
            archive = zipfile.ZipFile(self._zip_source())  # closes when its last entry is dropped
        except _ZIP_ERRORS as error:
            raise self.refuse(
                "is damaged or cut off, or is not a zip", SubmissionStatus.UNREADABLE
            ) from error
        if sum(member.file_size for member in archive.filelist) > MAX_UNPACKED_BYTES:
            raise self.refuse(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**30} GB for a zip")
        return _zip_tree(archive)


class DiskEntry(Entry):
    __slots__ = ("ignored", "path")

    def __init__(self, path: str, ignored: Collection[str]) -> None:
        facts = os.lstat(path)
        name = os.fsencode(os.path.basename(path)).decode("utf-8", "backslashreplace")
        is_folder = stat.S_ISDIR(facts.st_mode)
        size = 0 if is_folder else facts.st_size
        super().__init__(name, is_folder, size, int(facts.st_mtime), _oddity(facts.st_mode))
        self.is_copy = abs(facts.st_ctime - facts.st_mtime) < 2
        self.path = path
        self.ignored = ignored

    def _read(self) -> bytes:
        try:
            with open(self.path, "rb") as file:
                return file.read()
        except OSError as error:
            raise self.refuse(f"cannot be read ({error.strerror})") from error

    def _list(self) -> list[Entry]:
        try:
            paths = (os.path.join(self.path, name) for name in os.listdir(self.path))
            return [DiskEntry(path, self.ignored) for path in paths if path not in self.ignored]
        except OSError as error:
            raise self.refuse(f"cannot be read ({error.strerror})") from error

    def _zip_source(self) -> str:
        return self.path


class ZipEntry(Entry):
    __slots__ = ("archive", "entries", "member")

    def __init__(self, name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, is_folder: bool) -> None:
        super().__init__(name, is_folder)
        self.archive = archive
        self.member = member
        self.entries: list[Entry] = []
        if is_folder:
            return
        self.size = member.file_size
        self.refusal = _oddity(member.external_attr >> 16)
        with suppress(ValueError):  # some tools leave the date as zeros
            self.modified = timegm(member.date_time)
        if member.flag_bits & _ENCRYPTED_FLAG:
            self.refusal = "is protected by a password"
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python cannot stop the other methods at a size, so a false size could exhaust memory.
            self.refusal = "is compressed by a method other than Deflate. Unpack the zip first"

    def _read(self) -> bytes:
        try:
            with self.archive.open(self.member) as file:
                return file.read(self.size + 1)
        except _ZIP_ERRORS as error:
            raise self.refuse("is damaged within its zip") from error

    def _list(self) -> list[Entry]:
        return self.entries

    def _zip_source(self) -> io.BytesIO:
        content = self.read()
        if content.count(b"PK\x01\x02") > MAX_INNER_ZIP_FILES:  # each file's mark in a zip's index
            raise self.refuse(f"holds more than the limit of {MAX_INNER_ZIP_FILES:,} files")
        return io.BytesIO(content)


def _zip_tree(archive: zipfile.ZipFile) -> list[Entry]:
    top: list[Entry] = []
    folders: dict[tuple[str, ...], list[Entry]] = {(): top}
    for path, member in _paths(archive):
        parts = [part for part in path.split("/") if part not in ("", ".")]
        refusal = ""
        if path.startswith("/") or ".." in parts:
            refusal = "has a path that leads out of its zip"
        elif len(parts) > MAX_DEPTH:
            refusal = f"is nested deeper than the limit of {MAX_DEPTH} folders"
        if refusal:  # it stays with the student whose folder it starts in
            owner, _, rest = path.partition("/")
            parts = [path] if owner in ("", ".", "..") else [owner, rest]
        is_folder = path.endswith("/") and not refusal
        siblings = top
        for depth in range(1, len(parts) + is_folder):
            if (key := tuple(parts[:depth])) not in folders:
                folder = ZipEntry(key[-1], archive, member, is_folder=True)
                siblings.append(folder)
                folders[key] = folder.entries
            siblings = folders[key]
        if parts and not is_folder:
            siblings.append(file := ZipEntry(parts[-1], archive, member, is_folder=False))
            file.refusal = refusal or file.refusal
    return top


def _member_path(member: zipfile.ZipInfo) -> str:
    """A name in an old Windows code page stays as cp437 shows it, which keeps different names different."""
    if member.flag_bits & _UTF8_FLAG:
        return member.filename
    written = member.orig_filename.encode("cp437")
    with suppress(UnicodeError):  # macOS writes UTF-8 names without marking them so
        return (_unicode_path(member.extra, written) or written).decode("utf-8").partition("\0")[0]
    return member.filename


def _unicode_path(extra: bytes, written: bytes) -> bytes | None:
    """Info-ZIP's field for the true name. Its checksum is wrong if the file has been renamed since."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH_FIELD and field[:5] == struct.pack("<BI", 1, zlib.crc32(written)):
            return field[5:]
    return None


def _paths(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Windows writes `?` or `_` for a letter that it cannot store, so two people's paths may be the same."""
    uses: Counter[str] = Counter()
    for member in archive.filelist:
        path = _member_path(member).replace("\\", "/")
        uses[path] += 1
        if uses[path] > 1 and (lost := re.search(r"(\?|__)[^/.]*", path)):
            path = f"{path[: lost.end()]} ({uses[path]}){path[lost.end() :]}"
        yield path, member


def _oddity(mode: int) -> str:
    if stat.S_ISLNK(mode):
        return "is a link, and links are not followed"
    return "" if stat.S_IFMT(mode) in (0, stat.S_IFREG, stat.S_IFDIR) else "is not an ordinary file"


def _is_clutter(entry: Entry) -> bool:
    """What operating systems and editors leave behind. Hidden code may be somebody's work, so it stays."""
    name = entry.name
    is_work = name.endswith((".py", ".ipynb", ".zip")) or "/" in name
    return name in CLUTTER or name.startswith("._") or (name.startswith(".") and not is_work)
