"""Sums up a class from its rows, which keep little enough of each mark that a large class fits in memory."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean, median
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook import Mark
from grader.gradebook.deadlines import describe_policy
from grader.gradebook.groups import WRONG, mistakes_of
from grader.gradebook.records import Assignment, held_with
from grader.intake.records import Student, Unplaced
from grader.reports.mark_steps import FROM_TESTS, MarkStep, mark_steps
from grader.reports.student import Section
from grader.results import Hold, SubmissionStatus, TaskResult, TaskStatus

UNNAMED = "unnamed"  # the group of wrong answers that match no known mistake
BANDS = 10


class Row(Struct, omit_defaults=True):
    """One student and exercise, in grades.csv and in the class page's table."""

    student: Student
    exercise: str
    status: str
    max_score: float
    score: float | None = None
    auto_score: float | None = None
    override: float | None = None
    days_late: int | None = None
    penalty: float = 0
    marked_late: bool = False
    submitted: str = ""
    attempts: int = 0
    origin: str = ""
    group: str = ""
    comment: str = ""
    report: str = ""
    task_scores: dict[str, float | None] = {}
    passed: tuple[str, ...] = ()
    awaiting: tuple[str, ...] = ()  # tasks that a person has yet to mark
    marked: tuple[str, ...] = ()  # and those that only a person has judged
    wrong: tuple[tuple[str, str, int], ...] = ()  # a mistake, its task, and how clumsy an example it is
    steps: tuple[MarkStep, ...] = ()  # none if the tests say it all
    flags: tuple[str, ...] = ()
    holds: tuple[Hold, ...] = ()
    absent: bool = False  # on the roster, with nothing handed in
    revision: str = ""  # names the cells that may be edited in grades.csv
    stamp: str = ""  # changes whenever the student's pages do

    @property
    def code(self) -> str:
        return code_page(self.report)

    @property
    def mistakes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mistake for mistake, _, _ in self.wrong))

    @property
    def attention(self) -> tuple[str, ...]:
        return *self.flags, *map(held_with, self.holds)


def code_page(report: str) -> str:
    return report.replace("reports/", "code/", 1)


class MistakeGroup(Struct):
    name: str
    example: TaskResult
    example_row: Row
    tasks: set[str]
    students: int


class ExerciseOverview(Struct):
    """It is stored, so that a change to one exercise does not read the others' rows."""

    assignment: Assignment
    policy: str
    handed_in: int
    untimed: int
    scores: list[float]
    judged: dict[str, int]  # students, by task
    passed: dict[str, int]
    awaiting: dict[str, int]
    marked: dict[str, int]
    groups: dict[str, MistakeGroup]
    flagged: list[Row]
    absent: list[Student]

    @property
    def mistakes(self) -> list[MistakeGroup]:
        return sorted(self.groups.values(), key=lambda g: (g.name == UNNAMED, -g.students, g.name))

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def median(self) -> float | None:
        return median(self.scores) if self.scores else None

    @property
    def distribution(self) -> list[tuple[float, int]]:
        """The lower edge and size of each tenth of the scale. Full marks have a band to themselves."""
        width = self.assignment.blank.max_score / BANDS
        sizes = Counter(min(BANDS, int(score / width + 1e-9)) for score in self.scores)
        return [(band * width, sizes[band]) for band in range(BANDS + 1)]

    @property
    def caveat(self) -> str:
        if self.assignment.regrading:
            return "A regrade has not finished, so these are the earlier marks. Run `grader grade`."
        if not self.untimed or (self.assignment.due is None and not self.assignment.percent_per_day):
            return ""
        if self.assignment.due is None:
            return "There is a late penalty but no due date. Give one with `grader adjust --due`."
        return (
            f"The download has no times, or no time zone, for {self.untimed:,} of {self.handed_in:,} "
            "submissions, so they have no late penalty. See --days-late and --zone in `grader adjust`."
        )


class Overview(Struct):
    exercises: dict[str, ExerciseOverview]
    unplaced: list[Unplaced]
    moved: list[tuple[Row, float | None]]  # with the earlier score
    touched: set[str]  # the exercises in which something has just changed

    @property
    def flagged(self) -> list[Row]:
        return [row for part in self.exercises.values() for row in part.flagged]


def sum_up(
    assignment: Assignment,
    rows: Sequence[Row],
    zone: ZoneInfo | None,
    task_of: Callable[[Row, str], TaskResult],
) -> ExerciseOverview:
    names = [task.name for task in assignment.blank.tasks]
    judged = Counter(name for row in rows for name, score in row.task_scores.items() if score is not None)
    passed = Counter(name for row in rows for name in row.passed)
    return ExerciseOverview(
        assignment=assignment,
        policy=describe_policy(assignment, zone),
        handed_in=sum(row.attempts > 0 for row in rows),
        untimed=sum(row.attempts > 0 and row.days_late is None for row in rows),
        scores=[row.score for row in rows if row.score is not None],
        judged={name: judged[name] for name in names},
        passed={name: passed[name] for name in names},
        awaiting=dict(Counter(name for row in rows for name in row.awaiting)),
        marked=dict(Counter(name for row in rows for name in row.marked)),
        groups=_mistake_groups(rows, task_of),
        flagged=[row for row in rows if row.flags or row.holds],
        absent=[row.student for row in rows if row.absent],
    )


def _mistake_groups(
    rows: Sequence[Row], task_of: Callable[[Row, str], TaskResult]
) -> dict[str, MistakeGroup]:
    made: dict[str, list[tuple[int, int, str]]] = {}
    for index, row in enumerate(rows):
        for mistake, task, clumsiness in row.wrong:
            made.setdefault(mistake, []).append((clumsiness, index, task))
    groups = {}
    for mistake, uses in made.items():
        _, index, task = min(uses)
        example = replace(task_of(rows[index], task), figure=None, private=None)
        tasks, students = {task for _, _, task in uses}, len({index for _, index, _ in uses})
        groups[mistake] = MistakeGroup(mistake, example, rows[index], tasks, students)
    return groups


def row_of(mark: Mark, zone: ZoneInfo | None) -> Row:
    result, is_open = mark.result, mark.override is None
    # Such a zero is right as it stands, but is often an accident that the student can still repair.
    unopened = is_open and result.status in (SubmissionStatus.EMPTY, SubmissionStatus.UNREADABLE)
    steps = mark_steps(mark, zone)
    return Row(
        student=mark.student,
        exercise=mark.exercise,
        status=mark.status,
        max_score=mark.max_score,
        score=mark.score,
        auto_score=mark.auto_score,
        override=mark.override,
        days_late=mark.days_late,
        penalty=mark.penalty,
        marked_late=bool(mark.counted and mark.counted.marked_late),
        submitted=mark.handed_in,
        attempts=len(mark.attempts),
        origin=mark.origin,
        group=mark.group,
        comment=mark.comment,
        report=mark.report,
        task_scores={task.name: task.score for task in result.tasks},
        passed=tuple(task.name for task in result.tasks if task.status is TaskStatus.PASSED),
        awaiting=tuple(t.name for t in result.tasks if is_open and t.status is TaskStatus.AWAITING_MARKING),
        marked=tuple(task.name for task in result.tasks if task.status is TaskStatus.MARKED),
        wrong=tuple(
            (name, task.name, _clumsiness(task)) for task in result.tasks for name in _groups_of(task)
        ),
        flags=(*mark.flags, result.message) if unopened else mark.flags,
        holds=mark.holds,
        steps=steps if any(step.what != FROM_TESTS for step in steps) else (),
    )


def section_of(mark: Mark) -> Section:
    final = None if mark.score == mark.result.score else mark.score
    return Section(mark.result, mark.remarks, final, mark.handed_in)


def _groups_of(task: TaskResult) -> tuple[str, ...]:
    return mistakes_of(task) or ((UNNAMED,) if task.status in WRONG else ())


def _clumsiness(task: TaskResult) -> int:
    """The best example to show a class has one mistake, is short, and has its faulty line marked."""
    faults = 4 * (task.listing is None) + 2 * bool(task.more_mistakes) + (task.place is None)
    return faults * 10**7 + (len(task.listing.source) if task.listing else 0)
