"""Fills the marks into an LMS's own file, and lists whatever it leaves."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime

from grader.errors import UserError
from grader.export.feedback import Feedback, FeedbackNames
from grader.export.placing import Placement
from grader.export.sheets import Column, protection
from grader.gradebook import Gradebook, Mark
from grader.intake.matching import are_two_people
from grader.intake.records import Student
from grader.intake.roster import people_in
from grader.intake.worksheet import worksheet_in
from grader.tables import Table
from grader.text import points

UNMATCHED = "Graded, but not matched to a row. Enter these by hand"
UNMARKED = "In the file, but not matched to a mark. Left as they were"
UNSCORED = "No score yet, so left as they were. Give one with `grader adjust`"
MISSING = "Work is missing, so left as they were. Count it as zero with --missing-zero"
NOT_ZEROED = "Work is missing, but was not counted as zero"
PROTECTED = "Excused or locked, so left as they were"
RENAMED = "Sent under another name. If these are groups, grade again with a --roster that has their members"
SUPERSEDED = "The same upload has another mark under its anonymous id. The named mark counts"
DRAFTS = "Filled in, but Moodle has them as drafts that were never submitted"
LATE = "Late in Moodle, but without a penalty. Grade again with this worksheet as --roster"


@dataclass
class Filling:
    """What happened in one column."""

    column: Column
    exercises: tuple[str, ...]
    filled: int = 0
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    feedback: dict[str, Feedback] = field(default_factory=dict)  # by the names in the feedback zip
    anonymous: dict[str, str] = field(default_factory=dict)  # marks by Canvas's anonymous id


class Filler:
    def __init__(self, table: Table, lms: str, book: Gradebook, missing_zero: bool) -> None:
        self.table, self.lms, self.missing_zero = table, lms, missing_zero
        self.rows = [list(row) for row in table.rows]
        self.people = people_in(table)
        self.sheet = worksheet_in(table) if lms == "moodle" else None
        self.assignments, self.zone = book.assignments(), book.zone()
        self.unplaced = [item for item in book.unplaced() if item.blocking]

    def fill(self, column: Column, placements: dict[str, Placement]) -> Filling:
        """Several exercises are added up."""
        self._check_it_is_their_file(placements)
        filling = Filling(column, tuple(placements))
        names = FeedbackNames(self.lms, [mark for one in placements.values() for mark in one.marks])
        for position, person in self.people.items():
            marks = {name: one.rows[position] for name, one in placements.items() if position in one.rows}
            missing = {
                name: one
                for name, one in placements.items()
                if name not in marks or marks[name].score is None
            }
            if obstacle := self._obstacle(column, position, marks, missing):
                filling.remarks[obstacle[0]].append(f"{person.label}{obstacle[1]}")
            else:
                self._enter(
                    filling, position, [mark for mark in marks.values() if mark.score is not None], missing
                )
                _add_feedback(filling, names, list(marks.values()), person)
        for one in placements.values():
            _list_strays(filling, one)
        self._enter_anonymous(filling, names, [mark for one in placements.values() for mark in one.anonymous])
        return filling

    def _check_it_is_their_file(self, placements: dict[str, Placement]) -> None:
        """Names and emails fit every week's worksheet, so only a total may go where its numbers are not."""
        first, *others = placements.values()
        is_numbered = any("moodle" in mark.sender.ids for mark in first.marks)
        is_another_weeks = self.sheet and is_numbered and not others and not first.is_this_worksheets
        if is_another_weeks or not any(one.has_anyone or one.anonymous for one in placements.values()):
            problem = f"No student graded for {', '.join(placements)} is in {self.table.path}"
            raise UserError(f"{problem}. Download this assignment's own file, with the students' names.")

    def _obstacle(
        self, column: Column, position: int, marks: dict[str, Mark], missing: dict[str, Placement]
    ) -> tuple[str, str] | None:
        """Why a row stays as it is: the topic, and what follows the student's name."""
        row = self.rows[position]
        before, has_scores = row[column.index].strip(), bool(marks.keys() - missing.keys())
        if held := [name for name, mark in marks.items() if mark.score is None and mark.attempts]:
            return UNSCORED, f": {', '.join(held)}"
        if not has_scores and not self.missing_zero:
            return UNMARKED, f", line {self.table.lines[position]}"
        if reason := protection(before) or (self.sheet and self.sheet.is_locked(row) and "locked"):
            return PROTECTED, f": {reason}"
        if missing and not self.missing_zero:
            return MISSING, f": {', '.join(missing)}"
        if doubt := self._doubt(position, marks, missing):
            return NOT_ZEROED, f": {doubt}"
        if not has_scores and _digits(before) not in (("", ""), ("0", "")):
            return NOT_ZEROED, f": the cell already holds {before}"
        return None

    def _enter(self, filling: Filling, position: int, scored: list[Mark], missing: Collection[str]) -> None:
        row, at, remarks = self.rows[position], filling.column.index, filling.remarks
        who, before, share = self.people[position].label, row[at].strip(), self._share(scored, filling)
        row[at] = filling.column.cell(share)
        filling.filled += 1
        if missing:
            remarks["Missing work counted as zero"].append(f"{who}: {', '.join(missing)}")
        if before and _digits(before) != _digits(row[at]):
            remarks["Replaced"].append(f"{who}: {before} is now {row[at]}")
        for flag in (flag for mark in scored for flag in mark.flags):
            remarks["Filled in, but flagged. Look at these before you upload"].append(f"{who}: {flag}")
        for topic in self._worksheet_warnings(row, scored, share):
            remarks[topic].append(who)

    def _enter_anonymous(self, filling: Filling, names: FeedbackNames, marks: list[Mark]) -> None:
        by_id = defaultdict(list)
        for mark in marks:
            by_id[mark.sender.ids["anonymous"]].append(mark)
        for hidden, own in by_id.items():
            if sum(mark.score is not None for mark in own) < len(filling.exercises):
                filling.remarks[UNSCORED].append(own[0].student.key)
            else:
                filling.anonymous[hidden] = filling.column.cell(self._share(own, filling))
                _add_feedback(filling, names, own, own[0].student)

    def _share(self, marks: list[Mark], filling: Filling) -> float:
        maxima = {name: self.assignments[name].blank.max_score for name in filling.exercises}
        maxima |= {mark.exercise: mark.max_score for mark in marks}
        return sum(mark.score or 0 for mark in marks) / (sum(maxima.values()) or 1)

    def _doubt(self, position: int, marks: dict[str, Mark], missing: dict[str, Placement]) -> str | None:
        """Why work that seems to be missing may not be."""
        person, now = self.people[position], datetime.now(UTC)
        for name, placement in missing.items():
            until = marks[name].adjustment.extension if name in marks else None
            if until and until.replace(tzinfo=until.tzinfo or self.zone or UTC) > now:
                return f"their extension for {name} has not run out"
            if placement.may_hold_work_of(person):
                return f"an unmatched or group hand-in for {name} may be theirs"
            if self.sheet and placement.is_this_worksheets and self.sheet.has_work(self.rows[position]):
                return "Moodle has a hand-in that was not in the download"
        for item in self.unplaced if missing else ():
            if item.student is None or not are_two_people(item.student, person):
                return f"{item.origin} was not graded, and may be theirs"
        return None

    def _worksheet_warnings(self, row: list[str], marks: list[Mark], share: float) -> list[str]:
        if self.sheet is None or not marks:
            return []
        unweighed = any(
            self.assignments[mark.exercise].percent_per_day
            and mark.days_late is None
            and mark.override is None
            for mark in marks
        )
        warnings = {
            "Above the maximum, which Moodle skips": share > 1,
            DRAFTS: self.sheet.is_draft(row),
            LATE: unweighed and self.sheet.delay(row),
        }
        return [topic for topic, applies in warnings.items() if applies]


def _list_strays(filling: Filling, placement: Placement) -> None:
    for mark, why in placement.unmatched:
        filling.remarks[UNMATCHED].append(f"{mark.student.label}, {_out_of(mark)}: {why}")
    for mark, person in placement.renamed:
        filling.remarks[RENAMED].append(f"{mark.sender.name}: {person.label}")
    for mark, named in placement.superseded:
        if mark.score != named.score:
            filling.remarks[SUPERSEDED].append(f"{named.student.label}: {_out_of(mark)}")


def _add_feedback(filling: Filling, names: FeedbackNames, marks: list[Mark], person: Student) -> None:
    for why in names.add(filling.feedback, marks, person):
        filling.remarks["Not in the feedback zip. Their report is in reports/"].append(
            f"{person.label}: {why}"
        )


def _digits(cell: str) -> tuple[str, str]:
    whole, _, decimals = cell.replace(",", ".").partition(".")
    return whole, decimals.rstrip("0")


def _out_of(mark: Mark) -> str:
    return f"{points(mark.score)} of {points(mark.max_score)}"
