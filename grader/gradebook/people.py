"""Works out which accounts are one person. Links are kept in the history, so a later roster splits nobody."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from msgspec.structs import replace

from grader.gradebook.records import Decision, Person, digest_of
from grader.gradebook.storage import Storage
from grader.intake.matching import PER_ASSIGNMENT, identities, match
from grader.intake.records import Student

_NEVER_CHANGE = ("canvas", "brightspace")  # kinds of id


@dataclass(eq=False)
class _Cluster:
    """The accounts of one person."""

    accounts: list[str]
    ids: dict[str, str]
    exercises: set[str] = field(default_factory=set)
    listed: bool = False


def sort_people(
    storage: Storage, change: int, roster: Sequence[Student], grading: Collection[str] = ()
) -> None:
    """Two who both have work for an exercise are joined only while it is among those being graded."""
    people = _People(storage, roster)
    for pair in storage.links():
        people.join(*pair)
    for account, other in people.suggestions():
        if people.may_join(account, other, grading):
            people.join(account, other)
            storage.add_decision(Decision(change, account, "", "link", other, b"true"))
    storage.save_people(*people.result())


class _People:
    def __init__(self, storage: Storage, roster: Sequence[Student]) -> None:
        self.roster = roster
        self.records: dict[str, Student] = {}  # in the order in which they may give a person their key
        self.senders: dict[str, dict[str, Student]] = defaultdict(dict)  # by exercise, then account
        self.recency: dict[str, int] = {}
        self.side_by_side: dict[tuple[int, str], dict[str, Student]] = defaultdict(dict)
        for attempt in storage.handins():
            sender, account = attempt.sender, attempt.sender.key
            if account not in self.senders[attempt.exercise] and not sender.group:
                self.recency[account] = attempt.id
            self.senders[attempt.exercise][account] = sender
            self.side_by_side[attempt.run, attempt.exercise][account] = sender
            self.records[account] = _lasting(sender, self.records.get(account))
        listed = {_roster_account(person): _lasting(person) for person in roster}
        for account, record in (*storage.decided_accounts().items(), *listed.items()):
            self.records.setdefault(account, record)
        self.clusters = {
            account: _Cluster([account], record.ids, listed=account in listed)
            for account, record in self.records.items()
        }
        for exercise, senders in self.senders.items():
            for account in senders:
                self.clusters[account].exercises.add(exercise)

    def may_join(self, account: str, other: str, grading: Collection[str]) -> bool:
        a, b = self.clusters[account], self.clusters[other]
        differ = any(a.ids[kind] != b.ids[kind] for kind in _NEVER_CHANGE if kind in a.ids and kind in b.ids)
        return not (a is b or differ or (a.listed and b.listed) or (a.exercises & b.exercises) - {*grading})

    def join(self, account: str, other: str) -> None:
        a, b = self.clusters[other], self.clusters[account]
        if a is not b:
            a.accounts += b.accounts
            a.ids, a.exercises, a.listed = a.ids | b.ids, a.exercises | b.exercises, a.listed or b.listed
            self.clusters.update(dict.fromkeys(b.accounts, a))

    def suggestions(self) -> Iterator[tuple[str, str]]:
        """Each depends on the links made before it."""
        shared, first = self._shared_ids(), dict[str, str]()
        for account, record in self.records.items():
            for label in sorted(identities(record) - shared):
                yield account, first.setdefault(label, account)
        for senders in self.senders.values():
            # Moodle's number lasts for one assignment, within which a name may change.
            numbers: dict[str, str] = {}
            for account, sender in senders.items():
                if "moodle" in sender.ids:
                    yield account, numbers.setdefault(sender.ids["moodle"], account)
            yield from self._on_roster(senders)
        idle = {key: one for key, one in self.records.items() if not self.clusters[key].exercises}
        yield from self._on_roster({key: one for key, one in idle.items() if not self.clusters[key].listed})

    def _on_roster(self, senders: dict[str, Student]) -> Iterator[tuple[str, str]]:
        if not self.roster or all(self.clusters[account].listed for account in senders):
            return
        latest = {self.clusters[account]: (account, sender) for account, sender in senders.items()}
        students = [replace(one, key=key, ids=own.ids | one.ids) for own, (key, one) in latest.items()]
        for account, index in match(students, self.roster).places.items():
            yield account, _roster_account(self.roster[index])

    def _shared_ids(self) -> set[str]:
        """An id that two people have in one download, such as a student number of 0, names nobody."""
        shared = set()
        for senders in self.side_by_side.values():
            holders: dict[str, str] = {}
            for sender in senders.values():
                for label in identities(sender):
                    if holders.setdefault(label, sender.name) != sender.name:
                        shared.add(label)
        return {label for label in shared if label.partition(":")[0] not in _NEVER_CHANGE}

    def result(self) -> tuple[list[Person], dict[str, tuple[str, Student]]]:
        people: dict[str, Person] = {}
        owners = {}
        for account, record in self.records.items():
            if account not in owners:
                cluster = self.clusters[account]
                keys = (record.key if number == 1 else f"{record.key} ({number})" for number in count(1))
                key = next(key for key in keys if key not in people)
                named = max((account, *cluster.accounts), key=lambda one: self.recency.get(one, 0))
                student = replace(self.records[named], key=key, ids=dict(sorted(cluster.ids.items())))
                people[key] = Person(student, account, cluster.listed)
                owners.update({one: (key, self.records[one]) for one in cluster.accounts})
        return list(people.values()), owners


def _lasting(student: Student, earlier: Student | None = None) -> Student:
    """Without what holds for one assignment only."""
    ids = {kind: text for kind, text in student.ids.items() if kind not in PER_ASSIGNMENT}
    return replace(student, ids=earlier.ids | ids if earlier else ids, group="")


def _roster_account(person: Student) -> str:
    parts = (person.key, person.name, *sorted(identities(person)))
    return f"roster:{digest_of(part.encode() for part in parts)}"
