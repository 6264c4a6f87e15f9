"""One marker's decisions. Each is a change of its own, and is refused if it would overwrite one unseen."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec import Struct, json

from grader.errors import UserError
from grader.gradebook import Gradebook, Mark, amending, class_decisions, history, moving
from grader.gradebook.adjusting import Adjuster
from grader.gradebook.amending import Amendment
from grader.gradebook.records import Assignment, Change, GroupDecision, Person, RubricLine, digest_of
from grader.gradebook.replacing import seen_in
from grader.gradebook.task_marks import counts_down, rubric_of, seen_for
from grader.results import TaskResult
from grader.text import points

ANSWER_FIELDS = ("task_points", "task_items", "task_comment")
STUDENT_FIELDS = ("override", "comment", "extension", "choice")


class Decidable(Struct, frozen=True):
    """Something to decide, as it stands."""

    exercise: str
    fields: Sequence[str]
    item: str
    decided: object
    student: str = ""
    work: Sequence[str] = ()

    @property
    def revision(self) -> str:
        return "-".join(digest_of([json.encode(part)])[:12] for part in (self.work, self.decided))

    def last_change(self, book: Gradebook) -> Change | None:
        return book.storage.last_change_to(self.student, self.exercise, self.fields, self.item)


class Clash(Exception):
    """Someone decided otherwise after the page was drawn. To send the new revision is to replace that."""

    def __init__(self, subject: Decidable, yours: str) -> None:
        self.subject, self.yours = subject, yours


def task_of(mark: Mark, name: str) -> TaskResult:
    for task in mark.tested.tasks:
        if task.name == name:
            return task
    raise UserError(f"`{name}` is not a task of {mark.exercise}.")


def answer_subject(mark: Mark, task: str) -> Decidable:
    decided = [getattr(mark.adjustment, field).get(task) for field in ANSWER_FIELDS]
    work = seen_for(task_of(mark, task), mark.counted)[-1:]
    return Decidable(mark.exercise, ANSWER_FIELDS, task, decided, mark.student.key, work)


def student_subject(mark: Mark) -> Decidable:
    decided = [getattr(mark.adjustment, field) for field in STUDENT_FIELDS]
    return Decidable(mark.exercise, STUDENT_FIELDS, "", decided, mark.student.key, seen_in(mark.attempts))


def group_subject(assignment: Assignment, key: str) -> Decidable:
    return Decidable(assignment.id, ["groups"], key, assignment.groups.get(key))


def item_subject(assignment: Assignment, key: str) -> Decidable:
    return Decidable(assignment.id, ["rubric"], key, assignment.rubric.get(key))


@dataclass
class Marker:
    """Each decision returns its summary, without the student whom the history names."""

    book: Gradebook
    name: str
    exercise: str

    def mark(self, person: Person) -> Mark:
        for mark in self.book.marks_of([person], self.exercise):
            return mark
        raise UserError("That work is no longer in this exercise.")

    def mark_answer(
        self, team: Sequence[Person], revision: str, amendment: Amendment, items: Sequence[str] | None = None
    ) -> str:
        """With a score, or with the rubric's `items`. No items at all take the mark away."""
        with self.book.storage.transaction():
            mark, name = self.mark(team[0]), amendment.task or ""
            task, said = task_of(mark, name), []
            if items is not None:
                rubric = rubric_of(self._assignment(), task)
                numbers = [str(number) for number, key in enumerate(rubric, start=1) if key in items]
                said.append(
                    f"rubric item{'s' * (len(items) > 1)} {' + '.join(numbers)}" if items else "no mark"
                )
            elif amendment.score is not None:
                said.append(f"{points(amendment.score)} of {points(task.max_score)}")
            if amendment.comment is not None:
                said.append(_quoted(amendment.comment))
            summary = f"Gave `{name}` {', and '.join(said)}"
            subject = answer_subject(mark, name)
            with self._deciding(summary, subject, revision) as (adjuster, assignment):
                for person in (team[0], *(one for one in team[1:] if self._is_marked_alike(one, subject))):
                    if items is not None:
                        amending.tick(adjuster, person, assignment, name, items)
                    amending.amend(adjuster, person, assignment, amendment)
        return summary

    def set_item(
        self, person: Person, is_used: bool, key: str | None, revision: str, line: RubricLine
    ) -> str:
        """Of the rubric that `person`'s answer shows. Without a key, the item is new."""
        if not line.text:
            raise UserError("Say what the item is for.")
        verb = "Removed" if line.removed else "Changed" if key else "Added"
        summary = f"{verb} a rubric item of `{line.task}`: {line.text} ({points(line.points)})"
        with self.book.storage.transaction():
            subject = item_subject(self._assignment(), key) if key else None
            with self._deciding(summary, subject, revision) as (adjuster, assignment):
                class_decisions.set_rubric_item(
                    adjuster, assignment, key or f"{line.task}/{secrets.token_hex(4)}", line
                )
                task = task_of(self.mark(person), line.task)
                before, after = rubric_of(assignment, task), rubric_of(self._assignment(), task)
                if is_used and before and after and counts_down(before) != counts_down(after):
                    start = "down from full points" if counts_down(before) else "up from zero"
                    raise UserError(f"Answers have been marked by counting {start}, and this would end that.")
        return summary

    def decide_group(self, key: str, title: str, revision: str, decision: GroupDecision | None) -> str:
        summary = f"Took back the decision on the group “{title}”"
        if decision:
            credit = "its automatic credit" if decision.share is None else f"{points(100 * decision.share)}%"
            comment = f", and {_quoted(decision.comment)}" if decision.comment else ""
            summary = f"Gave the group “{decision.name or title}” {credit}{comment}"
        with self.book.storage.transaction():
            subject = group_subject(self._assignment(), key)
            with self._deciding(summary, subject, revision) as (adjuster, assignment):
                class_decisions.decide_group(adjuster, assignment, key, decision)
        return summary

    def take_out(self, team: Sequence[Person], task: str, out: bool) -> str:
        summary = f"Took `{task}` out of its group" if out else f"Put `{task}` back in its group"
        with self._deciding(summary, student=team[0].student.key) as (adjuster, assignment):
            for person in team:
                amending.take_out(adjuster, person, assignment, task, out)
        return summary

    def adjust(self, team: Sequence[Person], revision: str, amendment: Amendment, lift_override: bool) -> str:
        """For the first of the team alone, except that a file is chosen for all."""
        person, *others = team
        said = [
            *([f"set the final score to {points(amendment.score)}"] * (amendment.score is not None)),
            *(["took back the override"] * lift_override),
            *([f"left {_quoted(amendment.comment or '')}"] * (amendment.comment is not None)),
            *([f"set the extension to {amendment.extension}"] * (amendment.extension is not None)),
            *([f"chose the file {amendment.choose}"] * (amendment.choose is not None)),
        ]
        if not said:
            raise UserError("Nothing was changed.")
        summary = said[0][0].upper() + ", and ".join(said)[1:]
        with self.book.storage.transaction():
            subject = student_subject(self.mark(person))
            with self._deciding(summary, subject, revision) as (adjuster, assignment):
                if lift_override:
                    amending.lift_override(adjuster, person, assignment)
                amending.amend(adjuster, person, assignment, amendment)
                for other in others if amendment.choose else ():
                    amending.amend(adjuster, other, assignment, Amendment(choose=amendment.choose))
        return summary

    def move(self, person: Person, exercise: str) -> str:
        summary = f"Moved a hand-in from {self.exercise} to {exercise}"
        with self._deciding(summary, student=person.student.key) as (adjuster, assignment):
            moving.move(adjuster, person, assignment, person, adjuster.assignment(exercise), None)
        return summary

    def undo(self, number: int | None, anyones: bool) -> Change:
        """Without a number, this marker's latest. Returns the undoing."""
        with self.book.storage.transaction():
            storage = self.book.storage
            found = storage.changes(number) if number else storage.latest_change_by(self.name)
            if not found:
                raise UserError("You have nothing to undo.")
            original = history.original_of(self.book, found[0])
            if not may_undo(original, self.name, anyones) or not may_undo(found[0], self.name, anyones):
                raise UserError("That change is not yours to undo here.")
            return history.undo(self.book, found[0].id, self.name)

    def _is_marked_alike(self, person: Person, subject: Decidable) -> bool:
        """A team's member who was adjusted alone is left alone."""
        mark = self.mark(person)
        return mark.override is None and answer_subject(mark, subject.item).decided == subject.decided

    def _assignment(self) -> Assignment:
        return self.book.assignments()[self.exercise]

    @contextmanager
    def _deciding(
        self, summary: str, subject: Decidable | None = None, revision: str = "", student: str = ""
    ) -> Iterator[tuple[Adjuster, Assignment]]:
        """The subject must have been read in the transaction that is still open."""
        if subject and revision != subject.revision:
            if revision.partition("-")[0] != subject.revision.partition("-")[0]:
                raise UserError("The student's work changed while you had it open. Reload the page.")
            raise Clash(subject, summary)
        student = subject.student if subject else student
        with self.book.change(
            self.name, f"{summary}{history.ABOUT}{student}" if student else summary
        ) as change:
            adjuster = Adjuster(self.book, change)
            yield adjuster, adjuster.assignment(self.exercise)


def may_undo(change: Change, marker: str, anyones: bool) -> bool:
    """Runs and upgrades are left to `grader undo`."""
    return change.source is None and not change.is_upgrade and (anyones or change.author == marker)


def _quoted(comment: str) -> str:
    return f"the comment “{comment}”" if comment else "no comment"
