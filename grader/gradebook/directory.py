"""Finds the student, or the group, whom an instructor means."""

import unicodedata
from collections import defaultdict
from functools import cache, cached_property

from grader.errors import UserError
from grader.gradebook.book import Gradebook
from grader.gradebook.records import Person, storable
from grader.intake.matching import fold_id, letters, spellings


class Directory:
    """Everyone in the gradebook or on its roster, by every key, name and id that they have had."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._groups = cache(self._groups_in)

    def find(self, text: str) -> Person:
        if person := self._look_up(text):
            return person
        problem = f"There is no student {text!r}" if text.strip() else "No student is named"
        raise UserError(f"{problem}. Use the `student` column of grades.csv.")

    def find_all(self, text: str, exercise: str) -> list[Person]:
        """One student, or the members of a group that handed this exercise in."""
        if person := self._look_up(text):
            return [person]
        return [self.find(key) for key in self._groups(exercise).get(_fold(text), [text])]

    def others_called(self, text: str, people: list[Person]) -> set[str]:
        """The keys of those whom the name or id fits, if it fits none of these."""
        keys = self._fitting(text) if text.strip() else set()
        return set() if any(one.student.key in keys for one in people) else keys

    def _groups_in(self, exercise: str) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for mark in self._book.marks(exercise=exercise):
            if mark.group:
                groups[_fold(mark.group)].append(mark.student.key)
        return groups

    def _fitting(self, text: str) -> set[str]:
        return self._by_label.get(_fold(text)) or self._by_name.get(letters(text)) or set()

    def _look_up(self, text: str) -> Person | None:
        storage, text = self._book.storage, storable(text)
        # grades.csv puts an apostrophe before text that a spreadsheet would run as a formula.
        forms = [spelling for spelling in (text, text.removeprefix("'")) if spelling.strip()]
        for spelling in forms:
            if people := storage.people(spelling) or storage.people(storage.owner(spelling) or ""):
                return people[0]
        for spelling in forms:
            keys = sorted(self._fitting(spelling))
            if len(keys) > 1:
                raise UserError(f"{text!r} fits several students. Use one of: {', '.join(keys)}.")
            if keys:
                return storage.people(keys[0])[0]
        return None

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        """The family name may come first or last."""
        keys = defaultdict(set)
        for _, key, record in self._book.storage.accounts():
            for spelling in spellings(record.name):
                keys[spelling].add(key)
        return keys

    @cached_property
    def _by_label(self) -> dict[str, set[str]]:
        keys = defaultdict(set)
        for account, key, record in self._book.storage.accounts():
            for label in {record.key, record.name, *record.ids.values()}:
                keys[label].add(key)
            if record.lms == "moodle":
                keys[account.rpartition("_")[2]].add(key)  # the participant's number
        folded: dict[str, set[str]] = defaultdict(set)
        for label, own in keys.items():
            folded[_fold(label)] |= own
        return folded


def _fold(text: str) -> str:
    return fold_id(" ".join(unicodedata.normalize("NFKC", text).split()))
