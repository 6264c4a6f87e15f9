"""Finds students in a list of people. A match is made only if it is the only one, seen from both sides."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from grader.intake.records import Student

# An LMS's own number means nothing elsewhere, and may equal somebody's student number by chance.
_INTERNAL = {"canvas", "moodle", "brightspace", "anonymous"}
PER_ASSIGNMENT = {"moodle", "anonymous"}
_BLIND = ("", "participant")
# A zip made by Windows does not say in which of these its names are. Python shows them all as cp437.
_CODE_PAGES = ("cp850", "cp852", "cp857", "cp866", "cp737", "cp932", "cp936", "cp949", "cp950")


class Matches(NamedTuple):
    options: dict[str, set[int]]  # a student's key, and who they could be
    places: dict[str, int]  # a student's key, and their index among the people
    doubts: dict[str, str]  # a student's key, and why they have no place


def identities(student: Student) -> set[str]:
    """Labels that each stand for one person in every assignment."""
    return {f"{kind}:{fold_id(text)}" for kind, text in student.ids.items() if kind not in PER_ASSIGNMENT}


def match(students: Sequence[Student], people: Sequence[Student]) -> Matches:
    by_id, by_name = _index(people, _identifiers), _index(people, lambda person: spellings(person.name))

    def fitting(student: Student) -> set[int]:
        found = {index for text in _claims(student) for index in by_id.get(text, ())}
        if len(found) > 1:  # a student number may be somebody else's number of another kind
            found = {index for index in found if _share_id(student, people[index])} or found
        found = found or named([student.name]) or named(readings(student.name))
        return {index for index in found if not _differ(student, people[index])}

    def named(names: list[str]) -> set[int]:
        return {index for name in names for text in spellings(name) for index in by_name.get(text, ())}

    options = {one.key: fitting(one) for one in _with_participant_numbers_checked(students, people)}
    claims = Counter(index for found in options.values() for index in found)
    matches = Matches(options, {}, {})
    for key, found in options.items():
        if not found:
            matches.doubts[key] = "nobody there has this name or id"
        elif len(found) > 1:
            matches.doubts[key] = f"{len(found)} people there have this name or id"
        elif claims[index := min(found)] > 1:
            matches.doubts[key] = "another student who handed in has this name or id too"
        else:
            matches.places[key] = index
    return matches


def are_two_people(student: Student, person: Student) -> bool:
    """Whether lasting ids show it, whatever they are called."""
    kinds = (student.ids.keys() & person.ids.keys()) - PER_ASSIGNMENT
    return bool(kinds) and not identities(student) & identities(person)


def names_agree(name: str, other: str) -> bool:
    """Whether these could name one person: a changed or shortened name keeps a word."""
    return any(
        word in letters(whole)
        for reading in readings(name)
        for part, whole in ((reading, other), (other, reading))
        for word in _words(part.replace("-", " "))
        if len(word) > 2 or word == letters(part) or not word.isascii()
    )


def letters(name: str) -> str:
    """What is left of a name in every download: no case, accents, spaces or punctuation."""
    return "".join(_words(name))


def readings(name: str) -> list[str]:
    """The name, and what it was if a zip has garbled it."""
    found = [name]
    for page in () if name.isascii() else _CODE_PAGES:
        with suppress(UnicodeError):
            found.append(name.encode("cp437").decode(page))
    return found


def _with_participant_numbers_checked(
    students: Sequence[Student], people: Sequence[Student]
) -> list[Student]:
    """Drops a Moodle number that is not a participant's on this list: another assignment's, or a team's."""
    listed = {person.ids["moodle"]: person for person in people if "moodle" in person.ids}
    numbered = [student for student in students if "moodle" in student.ids]
    teams = {letters(person.group) for person in people if person.group}
    uses = Counter(student.name for student in numbered)

    def is_listed(student: Student) -> bool:
        person = listed.get(student.ids["moodle"])
        if person is None or letters(student.name) in teams:
            return False
        # Blind marking gives everyone the same name, and a zip may lose a name altogether.
        is_nameless = (
            uses[student.name] > max(1, len(numbered) / 2) or letters(student.name).strip("?") in _BLIND
        )
        return is_nameless or names_agree(student.name, person.name)

    confirmed = {student.key for student in numbered if is_listed(student)}
    checked = []
    for student in students:
        number = student.ids.get("moodle")
        # On this assignment's own worksheet, a number that is not listed shows that the student is not.
        if number and student.key not in confirmed and (number in listed or not confirmed):
            student = replace(student, ids={k: text for k, text in student.ids.items() if k != "moodle"})
        checked.append(student)
    return checked


def _index(people: Sequence[Student], labels: Callable[[Student], set[str]]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for position, person in enumerate(people):
        for label in labels(person):
            index[label].append(position)
    return index


def _identifiers(person: Student) -> set[str]:
    labels = {f"{kind}:{fold_id(text)}" for kind, text in person.ids.items()}
    labels |= {fold_id(text) for kind, text in person.ids.items() if kind not in _INTERNAL}
    stems = (person.ids.get("email", "").partition("@")[0], person.ids.get("canvas", ""))
    return labels | {f"stem:{fold_id(stem)}" for stem in stems if stem}


def _claims(student: Student) -> set[str]:
    """The labels under which `_identifiers` would have filed this student."""
    ids = {kind: fold_id(text) for kind, text in student.ids.items()}
    labels = {f"{kind}:{text}" if kind in _INTERNAL else text for kind, text in ids.items()}
    if student.lms in ("plain", "nbgrader"):
        labels |= {fold_id(student.name), f"stem:{fold_id(student.name)}"}
    elif student.lms == "canvas" and "canvas" in ids:
        labels.add(f"id:{ids['canvas']}")
    return labels


def fold_id(text: str) -> str:
    """A spreadsheet drops a number's leading zeros."""
    return text.lstrip("0") or "0" if text.isdecimal() else text.casefold()


def _words(name: str) -> list[str]:
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not "\u0300" <= c <= "\u036f")
    words = re.split(r"[\s,_]+", bare.casefold())
    return [word for part in words if (word := re.sub(r"""[-.'’"/\\:|<>&`()\[\]#!+*]""", "", part))]


def spellings(name: str) -> set[str]:
    """The name's letters, starting from each of its words: the family name may come first or last."""
    words = _words(name)[:12]
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _share_id(student: Student, person: Student) -> bool:
    return any(fold_id(person.ids.get(kind, "")) == fold_id(text) for kind, text in student.ids.items())


def _differ(student: Student, person: Student) -> bool:
    return bool(student.ids.keys() & person.ids.keys()) and not _share_id(student, person)
