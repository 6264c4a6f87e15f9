"""What the gradebook stores, and the marks it derives."""

import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.records import Dating, Student
from grader.policy import AttemptRule, CreditRule
from grader.results import Hold, Result, SubmissionStatus

NO_SUBMISSION = "no-submission"
UPGRADE = "upgrade"  # the author of what a migration adds to the history
Seen = tuple[str, ...]  # digests of the work that there was when something was decided


def storable(text: str) -> str:
    """A command line or a file's name may hold bytes that are no text."""
    return text.encode(errors="replace").decode()


def digest_of(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:32]


class Upload(Struct, frozen=True):
    """The files of one attempt, as they were handed in."""

    filename: str
    content: bytes
    helpers: dict[str, bytes]

    def digests(self) -> tuple[str, str]:
        """With the main file's name, which a result may quote, and without it. Neither may ever change."""
        helpers = (part for name in sorted(self.helpers) for part in (name.encode(), self.helpers[name]))
        content = digest_of([self.content, *helpers])
        return digest_of([self.filename.encode(), content.encode()]), content


class Filing(StrEnum):
    PLACED = "placed"
    MISFILED = "misfiled"  # it answers another exercise, and is held under this one
    EXTRA = "extra"  # sent beside another exercise's answer, so it gives way to any proper hand-in
    SPARE = "spare"  # one of several rival files, which counts only if it is chosen
    REPLACED = "replaced"  # before the gradebook kept its runs apart


class Attempt(Struct, frozen=True, kw_only=True):
    """One student's work on one exercise, as one run found it."""

    sender: Student  # as that download named them
    exercise: str
    origin: str
    digest: str  # of the upload
    content: str  # its digest without the file's name
    order: int
    dating: Dating = Dating.UPLOAD
    source: str  # stands for all of the run's inputs
    download: str = ""  # the path of the zip or folder that held it
    senders: int = 0  # how many that input had
    submitted: datetime | None = None
    marked_late: bool = False  # by the LMS
    minutes_late: int | None = None  # by the LMS's count
    draft: bool = False
    problem: tuple[SubmissionStatus, str] | None = None
    filing: Filing = Filing.PLACED
    is_unsure: bool = False  # it may be older, or for another week, so it lowers no mark
    doubt: str = ""  # why it may not belong in place of other work
    # The rest is filled in when it is read.
    id: int = 0
    run: int = 0
    result: Result | None = None  # None until it has been graded

    @property
    def label(self) -> str:
        """Short enough to type."""
        return self.digest[:6]

    @property
    def time(self) -> float | None:
        """For putting one student's attempts in order."""
        time = self.submitted
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else None


class Tests(Struct, frozen=True):
    """One version of an exercise."""

    blank: Result  # names the exercise, its tasks and their points, so that marks need no course
    version: str
    course: str | None  # its path, "" for the bundled course, or None if an earlier format did not say


class GroupDecision(Struct, frozen=True):
    """For everyone whose answer is wrong in one way, whenever they hand it in."""

    share: float | None = None  # of the task's points; None leaves the automatic credit
    comment: str = ""
    name: str = ""


class RubricLine(Struct, frozen=True):
    task: str
    text: str
    points: float  # negative for a deduction
    removed: bool = False


class Assignment(Struct, frozen=True):
    """An exercise as it is set to this class."""

    tests: Tests  # of the latest run
    graded: Tests | None = None  # of the latest run that finished, so that a regrade takes effect at once
    attempt: AttemptRule = AttemptRule.LATEST
    due: datetime | None = None  # without an offset, it is in the gradebook's zone
    percent_per_day: float = 0
    grace_minutes: int = 0
    drafts_count: bool = False
    credit: CreditRule = CreditRule.FAIR
    groups: dict[str, GroupDecision] = {}
    regrouped: dict[str, str] = {}  # by kind of answer, the group that had such answers before a regrade
    rubric: dict[str, RubricLine] = {}  # markers' additions and changes to the source's own

    @property
    def id(self) -> str:
        return self.tests.blank.exercise

    @property
    def blank(self) -> Result:
        return (self.graded or self.tests).blank

    @property
    def version(self) -> str:
        return (self.graded or self.tests).version

    @property
    def regrading(self) -> bool:
        return self.version != self.tests.version

    def ungraded(self, message: str, status: SubmissionStatus = SubmissionStatus.NEEDS_REVIEW) -> Result:
        score = None if status is SubmissionStatus.NEEDS_REVIEW else 0.0
        tasks = tuple(replace(task, score=score, message=message) for task in self.blank.tasks)
        return replace(self.blank, status=status, tasks=tasks, message=message)


class Points(Struct, frozen=True):
    """A score that a person gave. It keeps its share if the maximum changes."""

    points: float
    out_of: float
    seen: Seen

    def scaled(self, maximum: float) -> float:
        return round(self.points * maximum / self.out_of, 6) if self.out_of else 0.0


class Ticks(Struct, frozen=True):
    """The rubric's items that a marker applied, as they stood. Their points follow the rubric's."""

    items: dict[str, RubricLine]
    counts_down: bool  # from full marks, since the rubric had only deductions
    out_of: float
    seen: Seen


class Comment(Struct, frozen=True):
    text: str
    seen: Seen


class Choice(Struct, frozen=True):
    digest: str
    seen: Seen


class DaysLate(Struct, frozen=True):
    days: int
    since: datetime | None = None  # the deadline that they count from, if it is not the class's


class Adjustment(Struct, frozen=True, omit_defaults=True):
    """What people decided about one student's work on one exercise. Each field is decided by itself."""

    override: Points | None = None
    comment: Comment | None = None
    extension: datetime | None = None
    days_late: DaysLate | None = None
    submitted: datetime | None = None
    choice: Choice | None = None
    task_points: dict[str, Points] = {}
    task_items: dict[str, Ticks] = {}
    task_comment: dict[str, Comment] = {}
    taken_out: dict[str, str] = {}  # by task, the group whose decision does not apply
    regrouped: dict[str, str] = {}  # where it differs from the class's
    moved: dict[str, str] = {}  # where each upload went, by its digest

    def comment_on(self, task: str) -> str:
        return self.task_comment[task].text if task in self.task_comment else ""


class Mark(Struct, frozen=True):
    student: Student
    exercise: str
    score: float | None  # after overrides and the late policy; None needs a human and is never exported
    report: str  # relative to the gradebook's folder
    result: Result  # with credit, and the points that markers gave
    tested: Result  # as the tests left it
    auto_score: float | None
    override: float | None
    counted: Attempt | None
    attempts: tuple[Attempt, ...]  # earliest first
    others: tuple[Attempt, ...]  # replaced work and rival files, any of which can be chosen
    adjustment: Adjustment
    submitted: datetime | None
    handed_in: str  # that time, with its zone
    days_late: int | None  # None where there is no telling
    penalty: float
    remarks: tuple[str, ...]  # for the student
    flags: tuple[str, ...]  # for the instructor
    holds: tuple[Hold, ...]

    @property
    def max_score(self) -> float:
        return self.result.max_score

    @property
    def comment(self) -> str:
        return self.adjustment.comment.text if self.adjustment.comment else ""

    @property
    def origin(self) -> str:
        return self.counted.origin if self.counted else ""

    @property
    def sender(self) -> Student:
        return self.counted.sender if self.counted else self.student

    @property
    def group(self) -> str:
        return self.counted.sender.group if self.counted else ""

    @property
    def status(self) -> str:
        return self.result.status.value if self.attempts else NO_SUBMISSION

    @property
    def attention(self) -> tuple[str, ...]:
        return *self.flags, *map(held_with, self.holds)


def held_with(hold: Hold) -> str:
    return f"Held with the submissions that {hold.cause}: {hold.remedy}."


class Change(Struct, frozen=True):
    """One entry of the history: a run, a command's decisions, or an undoing."""

    id: int
    time: str
    author: str
    summary: str
    source: str | None  # set for a run
    target: int | None  # the change that this one takes back, or restores
    undone: bool

    @property
    def is_upgrade(self) -> bool:
        return self.author == UPGRADE


class Decision(Struct, frozen=True):
    """One field's new value. Without an account it is for the class, and without an exercise for all."""

    change: int
    account: str
    exercise: str
    field: str
    item: str  # the key within a field that has several, such as a task's name
    value: bytes  # JSON; null takes the field back to its default


class Person(Struct, frozen=True):
    """A student, who may appear under several accounts: one for each way that downloads name them."""

    student: Student
    account: str  # takes the decisions that concern no particular hand-in
    listed: bool  # on the roster
    page: str = ""

    @property
    def report(self) -> str:
        return f"reports/{self.page}"
