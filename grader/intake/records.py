"""Who handed in what."""

from datetime import datetime
from enum import IntEnum

from msgspec import Struct

from grader.intake.files import Entry
from grader.results import SubmissionStatus

RECEIPT = "receipt"  # the name given to a file that the LMS adds to an attempt


class Student(Struct, frozen=True):
    key: str  # unique, and the same in every download
    name: str
    lms: str = "plain"
    ids: dict[str, str] = {}  # "username", "email", "sid", and an LMS's own number under that LMS's name
    group: str = ""  # on a roster, the person's group; on a hand-in, the group that sent it

    @property
    def label(self) -> str:
        """With the name only if the key does not show it."""
        return self.key if self.name in self.key else f"{self.name} ({self.key})"

    def __hash__(self) -> int:
        return hash(self.key)


class Dating(IntEnum):
    """What a file's date is the time of. Each is later than the one before."""

    UPLOAD = 0
    DOWNLOAD = 1
    COPY = 2


class SentFiles(Struct):
    """The files that one student sent at one time, each under the name they gave it. Nothing is read yet."""

    student: Student
    files: list[tuple[str, Entry]]
    order: int = 0  # larger is later, among one student's attempts
    submitted: datetime | None = None  # naive where the LMS gives no zone
    late: bool = False
    minutes_late: int | None = None  # by the LMS's own count, which allows for its extensions
    draft: bool = False  # uploaded, but never submitted for grading
    download: str = ""  # the path of the zip or folder that holds its assignment's hand-ins
    dating: Dating = Dating.UPLOAD  # of `order`, where that is a file's date


class Handin(Struct, frozen=True):
    """One attempt at one exercise. Unless it has a `problem`, `read_submission` accepts it."""

    sent: SentFiles
    exercise: str
    origin: str  # the file's path within the download
    filename: str
    content: bytes
    helpers: dict[str, bytes] = {}
    problem: tuple[SubmissionStatus, str] | None = None


class Unplaced(Struct, frozen=True):
    """A file that was not graded. It is `blocking` if that may leave a student's work without a result."""

    origin: str
    reason: str
    student: Student | None = None
    blocking: bool = False
