"""Reads a run's downloads into attempts, each under its assignment. Nothing counts until it is enrolled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.assigning import Past, strays_in
from grader.gradebook.book import Gradebook
from grader.gradebook.dating import in_order
from grader.gradebook.records import Attempt, Filing, Upload, storable
from grader.gradebook.replacing import MAY_BE_A_NAMESAKE
from grader.intake.attribution import groups_among, member
from grader.intake.handins import Intake, Placed
from grader.intake.matching import letters, match
from grader.intake.records import Handin, SentFiles, Student, Unplaced

HANDFUL = 3  # of students


@dataclass
class Found:
    """What one run's input held. The files are saved already, but count for nothing yet."""

    source: str
    attempts: list[Attempt] = field(default_factory=list)
    unplaced: list[Unplaced] = field(default_factory=list)
    is_off_topic: bool = False  # said of one attempt's files
    fitting: set[str] = field(default_factory=set)  # exercises that those files might have been for

    @property
    def exercises(self) -> set[str]:
        return {attempt.exercise for attempt in self.attempts}


class Naming(Enum):
    """How the instructor said which exercise the input is for."""

    EXERCISE = auto()
    COURSE = auto()  # of one exercise. It may be last week's command, typed again
    NOTHING = auto()


def read_in(book: Gradebook, intake: Intake, source: str, naming: Naming, notebooks: set[str]) -> Found:
    """`notebooks` are the exercises that are each a course by themselves."""
    known = book.storage.handins()
    downloads: dict[str, list[tuple[SentFiles, Found]]] = defaultdict(list)
    for placed in intake:
        downloads[placed.sent.download].append((placed.sent, _saved(book, placed, source)))
    whole, past, roster = Found(source), Past(known), book.roster()
    for download in downloads.values():
        parts = [found for _, found in download]
        fitting = {name for found in parts for name in found.exercises | found.fitting}
        if not intake.exercise:
            parts = list(_for_one_assignment(book, intake, download, past))
        _refuse_the_wrong_week(parts, known, is_guessed=not intake.exercise)
        attempts = [replace(one, senders=len(download)) for found in parts for one in found.attempts]
        attempts = list(_spread_over_groups(attempts, known, roster))
        signs = _Signs(naming, any(found.is_off_topic for found in parts), fitting, notebooks)
        for exercise in sorted({one.exercise for one in attempts}):
            own = signs.weighed(past, exercise, [one for one in attempts if one.exercise == exercise])
            whole.attempts += in_order(own, past, exercise)
        whole.unplaced += [item for found in parts for item in found.unplaced]
    return whole


@dataclass
class _Signs:
    """Of which assignment one download is from."""

    naming: Naming
    is_off_topic: bool  # said of any of its attempts
    fitting: set[str]  # the exercises that any of its files may answer
    notebooks: set[str]

    def weighed(self, past: Past, exercise: str, found: Sequence[Attempt]) -> list[Attempt]:
        """Marks those that may be wrong uploads to another week, or namesakes'. Refuses if that is likely."""
        displacing, is_home = past.displacing(exercise, found), past.is_in_its_folder(exercise, found)
        is_guessed = self.naming is Naming.NOTHING
        is_suspect = (self.is_off_topic and not is_home) or (
            is_guessed and self._has_rival(past, exercise, found, displacing, is_home)
        )
        if self.naming is not Naming.EXERCISE and (
            past.is_other_assignment(exercise, found) or (displacing and is_suspect)
        ):
            raise UserError(
                f"{Path(found[0].download).name} would replace marks for {exercise}, but may be from another "
                "assignment. Say what it is for with --exercise, and with --course if that is a new "
                "notebook. Nothing was changed."
            )
        marked = {
            id(one): replace(one, is_unsure=True) if is_guessed else replace(one, doubt=MAY_BE_A_NAMESAKE)
            for one in displacing
            if not is_home and (is_guessed or one.sender.lms == "plain")
        }
        return [marked.get(id(one), one) for one in found]

    def _has_rival(
        self, past: Past, exercise: str, found: Sequence[Attempt], displacing: list[Attempt], is_home: bool
    ) -> bool:
        later = past.later(exercise, self.fitting)
        if later & self.fitting:
            return True
        if past.is_for_few(exercise, found):
            return not (is_home or all(past.has_all(name, displacing) for name in later))
        # Next week's notebook may well use the same names. And a real class does not all hand in again.
        if exercise in self.notebooks:
            return not is_home or len(displacing) > 1
        return len(displacing) > max(HANDFUL, len(past.senders[exercise]) / 2)


def _for_one_assignment(
    book: Gradebook, intake: Intake, download: list[tuple[SentFiles, Found]], past: Past
) -> Iterator[Found]:
    """Work that belongs to another assignment than its download's is held under the download's."""
    attempts = [attempt for _, found in download for attempt in found.attempts]
    main, strays = strays_in(attempts, past) if attempts else ("", set())
    for sent, found in download:
        own = found.exercises - strays
        if strays and not own and (found.attempts or any(item.blocking for item in found.unplaced)):
            found = _saved(book, intake.place_under(sent, main), found.source)
        kept = []
        for attempt in found.attempts:
            if attempt.exercise not in strays:
                kept.append(attempt)
            elif own and attempt.exercise not in past.first_run and attempt.filing is Filing.PLACED:
                kept.append(replace(attempt, filing=Filing.EXTRA))
            else:
                why = f"It answers {attempt.exercise}, and this download is for {main}."
                found.unplaced.append(Unplaced(attempt.origin, why, attempt.sender))
        found.attempts = kept
        yield found


def _saved(book: Gradebook, placed: Placed, source: str) -> Found:
    def attempt(handin: Handin, filing: Filing) -> Attempt:
        upload = Upload(handin.filename, handin.content, handin.helpers)
        digest, content = upload.digests()
        with book.storage.transaction():
            book.storage.add_upload(digest, upload)
        return Attempt(
            sender=sent.student,
            exercise=handin.exercise,
            origin=handin.origin,
            digest=digest,
            content=content,
            order=sent.order,
            dating=sent.dating,
            source=source,
            download=storable(str(Path(sent.download))),
            submitted=sent.submitted,
            marked_late=sent.late,
            minutes_late=sent.minutes_late,
            draft=sent.draft,
            problem=handin.problem,
            filing=filing,
        )

    sent = placed.sent
    attempts = [
        attempt(one, Filing.MISFILED if one is placed.misfiled else Filing.PLACED) for one in placed.handins
    ]
    return Found(
        source,
        attempts + [attempt(one, Filing.SPARE) for one in placed.spares],
        placed.unplaced,
        placed.is_off_topic,
        placed.fitting,
    )


def _refuse_the_wrong_week(download: Sequence[Found], known: Sequence[Attempt], is_guessed: bool) -> None:
    """With the wrong course or exercise, a whole download would take the place of that exercise's marks."""
    off_topic = [one for found in download if found.is_off_topic for one in found.attempts]
    if len(off_topic) <= sum(bool(found.attempts) for found in download) / 2:
        return
    seen = {(one.exercise, one.content) for one in known}
    marked = {(one.sender.name, one.exercise): one.source for one in known if one.filing is Filing.PLACED}
    displacing = [
        one
        for one in off_topic
        if (one.sender.name, one.exercise) in marked and (one.exercise, one.content) not in seen
    ]
    for one in displacing:
        if len(displacing) > 1 or (is_guessed and marked[one.sender.name, one.exercise] != one.source):
            raise UserError(
                f"Most of {Path(one.download).name} does not answer {one.exercise}, whose marks it would "
                "replace. Say what it is for with --course or --exercise. Nothing was changed."
            )


def _spread_over_groups(
    attempts: Sequence[Attempt], known: Sequence[Attempt], roster: list[Student]
) -> Iterator[Attempt]:
    """Without a roster of its own, a group keeps the members it had, or has on the remembered roster."""
    earlier: dict[tuple[str, str], dict[int, dict[str, Student]]] = defaultdict(lambda: defaultdict(dict))
    for one in known:
        for label in (letters(one.sender.group), one.origin) if one.sender.group else ():
            earlier[one.exercise, label][one.run][one.sender.key] = one.sender
    listed = _groups_on(roster, attempts)
    for attempt in attempts:
        sender, members = attempt.sender, [attempt.sender]
        if not sender.group and (earlier or listed):
            runs = (
                earlier[attempt.exercise, attempt.origin] or earlier[attempt.exercise, letters(sender.name)]
            )
            members = list(runs[max(runs)].values()) if runs else listed.get(sender.key, members)
        yield from (replace(attempt, sender=one) for one in members)


def _groups_on(roster: list[Student], attempts: Sequence[Attempt]) -> dict[str, list[Student]]:
    """By sender. Moodle's worksheet lists one assignment's teams, but Canvas's groups often last."""
    senders = {one.sender.key: one.sender for one in attempts if one.sender.lms == "canvas"}
    found = list(senders.values())
    if any(one.group for one in found) or not any(person.group for person in roster):
        return {}
    groups = groups_among(found, roster, match(found, roster).places)
    return {key: [member(senders[key], roster[index]) for index in groups[key]] for key in groups}
