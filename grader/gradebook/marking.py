"""Derives a mark from attempts, adjustments and the late policy. Nothing here is ever stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from grader.gradebook.deadlines import days_late, days_left_over, show_time
from grader.gradebook.records import Adjustment, Assignment, Attempt, Filing, Mark, Person
from grader.gradebook.replacing import seen_in
from grader.gradebook.task_marks import auto_score, task_flags, with_credit, with_task_marks
from grader.policy import AttemptRule
from grader.results import Hold, Result, SubmissionStatus, TaskResult, TaskStatus
from grader.text import points

NOTHING_HANDED_IN = "Nothing was handed in."
NOT_GRADED_YET = "This has not been graded yet. Run `grader grade`."
DRAFT = "This is a draft: it was uploaded, but never submitted for grading."
UNSURE = (
    "The latest file counts only if it is better, since it may be a wrong upload for another week, or work "
    "of the same name from another folder. Grade it again with --exercise, or both folders in one command."
)
UNDATED = (
    "Two Moodle downloads hold different work, and copying changes a file's date, so the better counts. "
    "Grade the later one again with its worksheet as --roster, or pick a file with --choose."
)


@dataclass(frozen=True)
class _Candidate:
    attempt: Attempt | None
    result: Result
    days_late: int | None = None

    @property
    def is_late(self) -> bool:
        if self.days_late is None:
            return self.attempt is not None and self.attempt.marked_late
        return self.days_late > 0


class Derivation:
    """Of one student's mark for one exercise."""

    def __init__(
        self,
        assignment: Assignment,
        attempts: list[Attempt],
        others: list[Attempt],
        adjustment: Adjustment,
        zone: ZoneInfo | None,
    ) -> None:
        self.assignment, self.adjustment, self.zone = assignment, adjustment, zone
        self.attempts, self.others = attempts, others
        wanted = adjustment.choice.digest if adjustment.choice else None
        files = (*others, *reversed(attempts))
        self.picked = next((one for one in files if one.digest == wanted), None) if attempts else None
        self.is_unsure = bool(attempts) and attempts[-1].is_unsure and not attempts[0].is_unsure
        self.chosen = self._choose()
        counted = self.chosen.attempt
        self.is_draft = bool(counted and counted.draft and not (self.picked or assignment.drafts_count))
        self.credited = with_credit(self.chosen.result, assignment, adjustment)
        self.result = with_task_marks(self.credited, assignment, adjustment)
        override = adjustment.override
        self.override = override.scaled(self.result.max_score) if override else None
        if self.is_draft and not override:
            self.result = assignment.ungraded(DRAFT)
        self.penalty = 0 if override else self._penalty(self.chosen, self.result.score)

    def mark(self, person: Person) -> Mark:
        earned, counted = self.result.score, self.chosen.attempt
        score = None if earned is None else round(earned - self.penalty, 6)
        submitted = self._timed(counted).submitted if counted else None
        return Mark(
            student=person.student,
            exercise=self.assignment.id,
            score=score if self.override is None else self.override,
            report=person.report,
            result=self.result,
            tested=self.chosen.result,
            auto_score=auto_score(self.credited),
            override=self.override,
            counted=counted,
            attempts=tuple(self.attempts),
            others=tuple(self.others),
            adjustment=self.adjustment,
            submitted=submitted,
            handed_in=show_time(submitted, self.zone) if submitted else "",
            days_late=self.chosen.days_late,
            penalty=self.penalty,
            remarks=tuple(self._remarks()),
            flags=(*self._outdated(), *(self._obstacles() if self.override is None else ())),
            holds=self._holds() if self.override is None else (),
        )

    def _choose(self) -> _Candidate:
        if not self.attempts:
            return _Candidate(None, self.assignment.ungraded(NOTHING_HANDED_IN))
        if self.picked:
            return self._weigh(self.picked)
        if not self.is_unsure:
            return self._by_rule(self.attempts)
        sure = self._by_rule([one for one in self.attempts if not one.is_unsure])
        last = self._weigh(self.attempts[-1])
        return sure if auto_score(last.result) is None else max(sure, last, key=self._promise)

    def _by_rule(self, attempts: list[Attempt]) -> _Candidate:
        submitted = [one for one in attempts if self.assignment.drafts_count or not one.draft]
        candidates = [self._weigh(attempt) for attempt in submitted or attempts]
        if self.assignment.attempt is AttemptRule.BEST:
            return max(reversed(candidates), key=self._promise)
        if self.assignment.attempt is AttemptRule.LAST_ON_TIME:
            return next((one for one in reversed(candidates) if not one.is_late), candidates[-1])
        return candidates[-1]

    def _promise(self, candidate: _Candidate) -> float:
        """Without markers' points, so that marking an attempt never makes another count."""
        score = auto_score(with_credit(candidate.result, self.assignment, self.adjustment))
        if score is None:  # it could be the best, unless another has full marks
            return self.assignment.blank.max_score - 1e-9
        return round(score - self._penalty(candidate, score), 6)

    def _weigh(self, attempt: Attempt) -> _Candidate:
        assignment, adjustment = self.assignment, self.adjustment
        result = attempt.result or assignment.ungraded(NOT_GRADED_YET)
        slot = attempt.order, attempt.time, attempt.is_unsure
        rivals = [one for one in self.attempts if (one.order, one.time, one.is_unsure) == slot]
        if len(seen_in(rivals)) > 1 and assignment.attempt is not AttemptRule.BEST and not self.picked:
            names = " and ".join(rival.origin for rival in rivals)
            result = assignment.ungraded(f"Nothing says which of {names} is the later.")
        if (given := adjustment.days_late) and self._is_last(attempt):
            return _Candidate(
                attempt, result, days_left_over(given, assignment, adjustment.extension, self.zone)
            )
        return _Candidate(attempt, result, days_late(self._timed(attempt), assignment, adjustment, self.zone))

    def _is_last(self, attempt: Attempt) -> bool:
        last = self.attempts[-1]
        return (attempt.order, attempt.time) == (last.order, last.time)

    def _timed(self, attempt: Attempt) -> Attempt:
        if self.adjustment.submitted and self._is_last(attempt):
            return replace(attempt, submitted=self.adjustment.submitted, minutes_late=None)
        return attempt

    def _penalty(self, candidate: _Candidate, score: float | None) -> float:
        share = (candidate.days_late or 0) * self.assignment.percent_per_day / 100
        return round(min(share * candidate.result.max_score, score or 0), 6) if share else 0

    def _remarks(self) -> Iterator[str]:
        assignment, adjustment, chosen = self.assignment, self.adjustment, self.chosen
        if chosen.attempt and chosen.attempt.sender.group:
            yield f"This is the work of your group, {chosen.attempt.sender.group}."
        if len(self.attempts) > 1 and chosen.attempt in self.attempts:
            yield f"This is attempt {self.attempts.index(chosen.attempt) + 1} of {len(self.attempts)}."
        if adjustment.extension:
            yield f"You have an extension until {show_time(adjustment.extension, self.zone)}."
        if self.override is not None:
            yield f"Your instructor set the score to {points(self.override)}."
        elif chosen.days_late:
            days = "1 day" if chosen.days_late == 1 else f"{chosen.days_late} days"
            has_due = assignment.due and not adjustment.extension
            due = f" (due {show_time(assignment.due, self.zone)})" if assignment.due and has_due else ""
            cost = f" The late penalty takes off {points(self.penalty)}." if self.penalty else ""
            yield f"Handed in {days} late{due}.{cost}"
        if adjustment.comment:
            yield f"Your instructor's comment: {adjustment.comment.text}"

    def _outdated(self) -> Iterator[str]:
        """What was decided, or taken for granted, about other work than there is now."""
        adjustment, seen, maximum = self.adjustment, seen_in(self.attempts), self.result.max_score
        override, comment, choice = adjustment.override, adjustment.comment, adjustment.choice
        if not any(decided and decided.seen == seen for decided in (override, comment, choice)):
            yield from dict.fromkeys(attempt.doubt for attempt in self.attempts if attempt.doubt)
            if self.is_unsure:
                yield UNDATED if "moodle" in self.attempts[-1].sender.ids else UNSURE
        what, decided = ("override", override) if override else ("comment", comment)
        for name, one in ((what, decided), ("choice of file", choice if self.picked else None)):
            if one and one.seen != seen:
                yield f"The submission changed after your {name}, which still stands. Repeat it or clear it."
        if override and override.out_of != maximum:
            before = f"{points(override.points)} of {points(override.out_of)}"
            after = f"{points(self.override)} of {points(maximum)}"
            yield f"The maximum changed, so your override of {before} is now {after}. Repeat it or clear it."
        elif override and override.points > maximum:
            yield "Your override is now above the exercise's maximum."
        if not override:
            yield from task_flags(self.chosen.result, self.chosen.attempt, self.assignment, adjustment)

    def _obstacles(self) -> Iterator[str]:
        assignment, chosen = self.assignment, self.chosen
        if self.is_draft:
            yield f"{DRAFT} Count it with --choose, or every draft with --drafts count."
        elif self.attempts and (unscored := list(filter(_needs_explaining, self.result.tasks))):
            yield self._why_unscored(unscored)
        if chosen.is_late and assignment.attempt is AttemptRule.LAST_ON_TIME:
            yield "No attempt was on time, so the latest counts."
        if assignment.percent_per_day and chosen.is_late and chosen.days_late is None:
            yield "Marked late, but not by how much, so no penalty was applied. Give --days-late."
        given = self.adjustment.days_late
        if given and given.days and self.adjustment.extension and not (given.since or assignment.due):
            yield "With no due date to count from, the extension lifts the whole late penalty. Give --due."

    def _why_unscored(self, unscored: list[TaskResult]) -> str:
        """The student is told only that the grader failed. The instructor needs to know how."""
        for task in unscored:
            if task.private and task.private.fault:
                return "Grader fault: " + task.private.fault.strip().rpartition("\n")[2]
        why, attempt = self.result.message or unscored[0].message, self.chosen.attempt
        if attempt and attempt.problem and attempt.filing is Filing.MISFILED:
            return f"{why} Send it there with --move-to, or grade it as it is with --choose."
        is_graded = attempt and attempt.result and self.result.status is SubmissionStatus.NEEDS_REVIEW
        has_rivals = self.others or len(self.attempts) > 1
        return f"{why} Pick a file with --choose." if is_graded and has_rivals else why

    def _holds(self) -> tuple[Hold, ...]:
        held = (task.private for task in self.result.tasks if task.score is None and task.private)
        return tuple(dict.fromkeys(private.hold for private in held if private.hold))


def _needs_explaining(task: TaskResult) -> bool:
    """Holds, and tasks that await marking, are listed for the class as a whole."""
    is_held = task.private is not None and task.private.hold is not None
    return task.score is None and task.status is not TaskStatus.AWAITING_MARKING and not is_held
