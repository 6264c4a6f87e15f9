"""Adds to a download what its roster knows: lasting ids, the members of each group, and Moodle's times."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.intake.matching import letters, match, names_agree, readings
from grader.intake.records import SentFiles, Student
from grader.intake.roster import members_of, read_class_table
from grader.intake.worksheet import Delivery, worksheet_in


def attribute(attempts: Sequence[SentFiles], roster: Path) -> list[SentFiles]:
    """One attempt for each person: a group's is repeated for each of its members."""
    table = read_class_table(roster)
    sheet, members = worksheet_in(table), members_of(table)
    rows, people = list(members), list(members.values())
    senders = list({attempt.student.key: attempt.student for attempt in attempts}.values())
    places = match(senders, people).places
    groups = groups_among(senders, people, places)
    attributed = []
    for attempt in attempts:
        sender = attempt.student
        if sender.key in groups:
            students = {index: member(sender, people[index]) for index in groups[sender.key]}
        elif (place := places.get(sender.key)) is not None:
            lasting = {kind: text for kind, text in people[place].ids.items() if kind != "moodle"}
            students = {place: replace(sender, ids=lasting | sender.ids)}
        else:
            attributed.append(attempt)
            continue
        for index, student in students.items():
            own = replace(attempt, student=student)
            # Another assignment's worksheet has other numbers, and says nothing about this work.
            if sheet and student.ids.get("moodle") == people[index].ids["moodle"]:
                _record(own, sheet.delivery(rows[index]))
            attributed.append(own)
    return attributed


def groups_among(
    senders: list[Student], people: list[Student], places: dict[str, int]
) -> dict[str, list[int]]:
    """The senders that are groups, with their members. Work under a person's own name is never shared."""
    members, named = defaultdict(list), defaultdict(set)
    for index, team in enumerate(person.group.casefold() for person in people):
        if team:
            members[team].append(index)
            named[letters(team)].add(team)
    has_canvas_ids = any("canvas" in person.ids for person in people)
    claims = defaultdict(list)
    for sender in senders:
        fitting = {group for name in readings(sender.name) for group in named.get(letters(name), ())}
        person = people[places[sender.key]] if sender.key in places else None
        if "canvas" in sender.ids and person:
            fitting = {person.group.casefold()} if _is_group_of(person, sender, fitting) else set()
        elif person or ("canvas" in sender.ids and has_canvas_ids):
            fitting = set()
        if len(fitting) == 1:
            claims[fitting.pop()].append(sender.key)
    # Two groups may have one name, and then nothing says who is in which.
    return {keys[0]: members[group] for group, keys in claims.items() if len(keys) == 1}


def _is_group_of(person: Student, sender: Student, fitting: set[str]) -> bool:
    """Canvas gives the group's name, and the id of one member. The roster may shorten the name."""
    name, group = letters(sender.name), person.group.casefold()
    is_shortened = bool(group) and name.endswith(letters(group)) and not names_agree(sender.name, person.name)
    return (group in fitting or is_shortened) and name != letters(person.name)


def member(group: Student, person: Student) -> Student:
    """A member, under the key that a download of their own work would give."""
    key, ids = person.key, dict(person.ids)
    if group.lms == "moodle" and "moodle" in ids:
        key = f"{person.name.replace('_', ' ')}_{ids['moodle']}"
    elif group.lms == "canvas" and "canvas" in ids:
        key = re.sub(r"\W", "", person.name).lower() + f"_{ids['canvas']}"
    return Student(key, person.name, group.lms, ids, person.group)


def _record(attempt: SentFiles, delivery: Delivery) -> None:
    attempt.draft, attempt.late, attempt.minutes_late = delivery.draft, delivery.late, delivery.minutes_late
    attempt.submitted = delivery.time or attempt.submitted
