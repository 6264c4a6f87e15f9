"""What is left to mark in one exercise. It is kept in memory, and follows the gradebook's history."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from threading import Lock

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook import Gradebook, Mark
from grader.gradebook.groups import WRONG, group_among, is_taken_out, keys_of
from grader.gradebook.history import original_of
from grader.gradebook.records import Assignment, Change, Person, digest_of
from grader.gradebook.task_marks import has_changed
from grader.policy import AttemptRule
from grader.results import SubmissionStatus, TaskResult, TaskStatus


class State(StrEnum):
    TO_MARK = "to mark"
    MARKED = "marked"
    WRONG = "wrong"
    SETTLED = "settled"  # right, overridden, or held as a whole


class AnswerSummary(Struct, frozen=True):
    state: State
    group_keys: tuple[str, ...]
    is_out: bool  # of its group
    gist: str  # of what is wrong with it
    items: tuple[str, ...]
    comment: str


class StudentWork(Struct, frozen=True):
    """One student's work."""

    alias: str
    person: Person
    answers: dict[str, AnswerSummary]
    needs_attention: bool
    uploads: frozenset[str]
    team: tuple[str, str] | None  # its name, and the upload that its members share


class Member(Struct, frozen=True):
    entry: StudentWork
    task: str
    is_out: bool


class Group(Struct, frozen=True):
    key: str
    members: list[Member]
    size: int  # without those who were taken out
    title: str
    is_decided: bool

    @property
    def is_named(self) -> bool:
        """By the course. Any other group's key is its task and its behaviour."""
        return "/" not in self.key

    @property
    def tasks(self) -> list[str]:
        return sorted({member.task for member in self.members})


class ClassProgress:
    """One moment's view. Entries are in the order of their aliases, which says nothing about names."""

    def __init__(self, assignment: Assignment, entries: dict[str, StudentWork]) -> None:
        self.assignment, self.entries = assignment, entries

    @cached_property
    def by_task(self) -> dict[str, dict[str, AnswerSummary]]:
        """Each by its alias. A team's answer is there once, unless its members' marks have parted."""
        tasks: dict[str, dict[str, AnswerSummary]] = defaultdict(dict)
        seen = set()
        for alias, entry in self.entries.items():
            for task, answer in entry.answers.items():
                if entry.team:
                    if (entry.team, task, answer) in seen:
                        continue
                    seen.add((entry.team, task, answer))
                tasks[task][alias] = answer
        return dict(tasks)

    def answers(self, task: str, *states: State) -> list[str]:
        return [alias for alias, answer in self.by_task.get(task, {}).items() if answer.state in states]

    def team_of(self, entry: StudentWork) -> list[Person]:
        """The student first, then any others whose work it is too."""
        others = (one for one in self.entries.values() if one.team == entry.team and one is not entry)
        return [entry.person, *(one.person for one in others)] if entry.team else [entry.person]

    @cached_property
    def groups(self) -> dict[str, Group]:
        """The largest first. Taking a member out moves nothing, so that a marker keeps their place."""
        members = defaultdict(list)
        for task, answers in self.by_task.items():
            for alias, answer in answers.items():
                if answer.group_keys and (key := group_among(answer.group_keys, self.assignment)):
                    members[key].append(Member(self.entries[alias], task, answer.is_out))
        keys = sorted(members, key=lambda key: (-len(members[key]), key))
        return {key: self._group(key, members[key]) for key in keys}

    @property
    def undecided_groups(self) -> list[str]:
        return [key for key, group in self.groups.items() if group.size and not group.is_decided]

    @property
    def needing_attention(self) -> list[str]:
        return [alias for alias, entry in self.entries.items() if entry.needs_attention]

    def _group(self, key: str, members: list[Member]) -> Group:
        decided, first = self.assignment.groups, members[0]
        title = first.entry.answers[first.task].gist if "/" in key else key.replace("+", " + ")
        name = decided[key].name if key in decided else ""
        is_decided = key in decided or all(mistake in decided for mistake in key.split("+"))
        return Group(key, members, sum(not one.is_out for one in members), name or title, is_decided)


class Tracker:
    def __init__(self, exercise: str) -> None:
        self.lock = Lock()  # held from looking for free work until it is claimed
        self._exercise = exercise
        self._entries: dict[str, StudentWork] = {}
        self._last: ClassProgress | None = None
        self._rules: Assignment | None = None
        self._seen = 0, 0  # the latest change, and the latest result

    def progress(self, book: Gradebook) -> ClassProgress:
        """Derives again only the marks that may have changed. The caller holds the lock."""
        storage = book.storage
        with storage.transaction(write=False):
            assignment, now = book.assignments()[self._exercise], storage.latest()
            rules = replace(assignment, groups={}, rubric={})
            students = self._touched(book, assignment, *self._seen) if rules == self._rules else None
            if students is None:
                self._entries = _entries(book, assignment, storage.people())
            elif students:
                fresh = _entries(book, assignment, (one for key in students for one in storage.people(key)))
                gone = {alias_of(key, self._exercise) for key in students} - fresh.keys()
                merged = self._entries | fresh
                self._entries = {alias: merged[alias] for alias in sorted(merged) if alias not in gone}
            self._rules, self._seen = rules, now
        last = self._last
        if last is None or last.entries is not self._entries or last.assignment != assignment:
            last = self._last = ClassProgress(assignment, self._entries)
        return last

    def _touched(self, book: Gradebook, assignment: Assignment, change: int, result: int) -> set[str] | None:
        """None stands for everyone."""
        students = set()
        for later in book.storage.changes_after(change):
            if (touched := self._touched_by(book, assignment, later)) is None:
                return None
            students |= touched
        if graded := book.storage.graded_after(result, assignment.id, assignment.version):
            students |= {one.person.student.key for one in self._entries.values() if one.uploads & graded}
        return students

    def _touched_by(self, book: Gradebook, assignment: Assignment, change: Change) -> set[str] | None:
        original = original_of(book, change)
        students = set()
        for decision in book.storage.decisions_of(original.id):
            if decision.field == "moved":  # it is recorded under the exercise that the work left
                return None
            if decision.field == "groups" and assignment.attempt is not AttemptRule.BEST:
                continue  # looked up when needed, so a decision for hundreds costs no more than one for one
            if decision.field == "rubric":  # it can flag an answer that has the item, or clear its flag
                entries = (one for one in self._entries.values() if change.target or one.needs_attention)
                students |= {one.person.student.key for one in entries}
            elif decision.exercise in ("", self._exercise):
                if not (decision.account and decision.exercise):
                    return None
                students.add(book.storage.owner(decision.account) or "")
        return students if original.source is None else None


def alias_of(student: str, exercise: str) -> str:
    return digest_of([student.encode(), exercise.encode()])[:12]


def _entries(book: Gradebook, assignment: Assignment, people: Iterable[Person]) -> dict[str, StudentWork]:
    by_key = {person.student.key: person for person in people}
    entries = {}
    for mark in book.marks_of(by_key.values(), assignment.id):
        alias = alias_of(mark.student.key, mark.exercise)
        tasks = mark.tested.tasks if mark.counted else ()
        answers = {task.name: _answer(mark, task, assignment) for task in tasks}
        uploads = frozenset(attempt.digest for attempt in (*mark.attempts, *mark.others))
        team = (mark.group, mark.counted.digest) if mark.group and mark.counted else None
        entries[alias] = StudentWork(
            alias, by_key[mark.student.key], answers, _needs_attention(mark), uploads, team
        )
    return dict(sorted(entries.items()))


def _needs_attention(mark: Mark) -> bool:
    is_unopened = mark.result.status in (SubmissionStatus.EMPTY, SubmissionStatus.UNREADABLE)
    return bool(mark.attention) or (is_unopened and mark.override is None and not mark.comment)


def _answer(mark: Mark, task: TaskResult, assignment: Assignment) -> AnswerSummary:
    adjustment, name = mark.adjustment, task.name
    keys, is_out = keys_of(task, assignment, adjustment), is_taken_out(task, assignment, adjustment)
    ticks = adjustment.task_items.get(name)
    if mark.override is not None:
        state = State.SETTLED
    elif has_changed(mark, name):
        state = State.TO_MARK
    elif ticks or name in adjustment.task_points:
        state = State.MARKED
    elif is_out or (task.status is TaskStatus.AWAITING_MARKING and task.score is None):
        state = State.TO_MARK
    else:
        state = State.WRONG if task.status in WRONG else State.SETTLED
    items, comment = tuple(ticks.items) if ticks else (), adjustment.comment_on(name)
    return AnswerSummary(state, keys, is_out, _gist(task) if keys else "", items, comment)


def _gist(task: TaskResult) -> str:
    """What a group's members have in common is what they do, however differently they wrote it."""
    example = task.example or (task.private and next(iter(task.private.hidden_calls), None))
    if not example:
        return task.message
    error = re.search(r"\w+Error", example.problem)
    outcome = example.returned if example.returned is not None else error[0] if error else None
    if outcome is None:
        return example.problem
    return f"`{_shortened(outcome, 30)}` from `{_shortened(example.call, 60)}`"


def _shortened(code: str, most: int) -> str:
    code = re.sub(r"(\.\d{4})\d+", r"\1", " ".join(code.replace("`", "'").split()))
    return code if len(code) <= most else f"{code[:most]}…"
