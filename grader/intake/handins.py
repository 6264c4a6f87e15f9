"""Finds students' work in folders, zips and LMS downloads. A file is used or listed, never dropped."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from grader.course import Course, Exercise
from grader.intake.attempts import find_attempts
from grader.intake.choosing import answers_among, hand_in, problem_with
from grader.intake.recognition import doubt, named_in
from grader.intake.records import Handin, SentFiles, Unplaced
from grader.intake.sent_files import SentFile, open_attempt, stem_of
from grader.results import SubmissionStatus

_HELPER_NAME = re.compile(r"(\w+_)?(utils?|utilities|helpers?)|common|conftest|setup|__init__")
_LOOSE_HELPER = "It looks like a helper, but not whose. Put it in a folder with that student's answer."
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|rtf|pages|rar|7z|tar|t?gz)\Z|(?<!^index)\.html?\Z", re.IGNORECASE)


@dataclass
class Placed:
    """What became of one attempt's files."""

    sent: SentFiles
    handins: list[Handin] = field(default_factory=list)
    unplaced: list[Unplaced] = field(default_factory=list)
    spares: list[Handin] = field(default_factory=list)  # each of several rival files, ready to be chosen
    misfiled: Handin | None = None  # the one among `handins` that is held because it answers another exercise
    is_off_topic: bool = False  # its code is for another exercise, or defines no task at all
    fitting: set[str] = field(default_factory=set)  # exercises that the class's choice had to decide between


class Intake:
    """Holds one attempt's files at a time. A bad path or archive raises `UserError` before any result."""

    def __init__(self, attempts: Sequence[SentFiles], course: Course, exercise: Exercise | None) -> None:
        self.attempts, self.course, self.exercise = attempts, course, exercise
        self.answered: dict[str, set[str]] = {}  # students' keys by exercise

    def __iter__(self) -> Iterator[Placed]:
        """Places the clear attempts first, because what the class did settles most of the others."""
        sent = Counter(attempt.student.key for attempt in self.attempts)
        expected = self.course.exercises[0] if len(self.course.exercises) == 1 else self.exercise
        doubtful = []
        for attempt in self.attempts:
            uploads = open_attempt(attempt, self.course, expected if sent[attempt.student.key] == 1 else None)
            if placed := _Placer(self, attempt, uploads, self.exercise).place_if_clear():
                yield placed
            else:
                doubtful.append(attempt)
        for attempt in doubtful:
            yield _Placer(self, attempt, open_attempt(attempt, self.course), self.exercise).place_by_context()

    def place_under(self, attempt: SentFiles, exercise: str) -> Placed:
        """Places an attempt again, as if --exercise had been given."""
        placer = _Placer(self, attempt, open_attempt(attempt, self.course), self.course.exercise(exercise))
        return placer.place_if_clear() or placer.place_by_context()

    @cached_property
    def imported(self) -> set[str]:
        """By any of the class's answers."""
        answers = (one for sent in self.attempts for one in answers_among(open_attempt(sent, self.course)))
        return {module for answer in answers if answer.outline for module in answer.outline.modules}

    def likeliest(self, options: Sequence[Exercise]) -> Exercise | None:
        if len(options) > 1:
            options = [exercise for exercise in options if exercise.id in self.answered]
        return options[0] if len(options) == 1 else None


def find_handins(
    paths: Sequence[Path],
    course: Course,
    exercise: Exercise | None,
    ignore: Sequence[Path] = (),
    roster: Path | None = None,
) -> Iterator[Handin | Unplaced]:
    for placed in Intake(find_attempts(paths, course, ignore, roster), course, exercise):
        yield from placed.handins
        yield from placed.unplaced


class _Placer:
    """Places the files of one attempt."""

    def __init__(
        self, intake: Intake, sent: SentFiles, uploads: list[SentFile], wanted: Exercise | None
    ) -> None:
        self.intake, self.sent, self.wanted = intake, sent, wanted
        self.uploads, self.answers = uploads, answers_among(uploads)
        self.placed = Placed(sent)

    def place_if_clear(self) -> Placed | None:
        if _is_loose(self.sent) and _HELPER_NAME.fullmatch(self.sent.student.name):
            return self._nobodys(_LOOSE_HELPER)
        clear = {answer: answer.exercises[0] for answer in self.answers if len(answer.exercises) == 1}
        if self.wanted:
            clear = {answer: exercise for answer, exercise in clear.items() if exercise == self.wanted}
        if not clear or (not self.wanted and len(clear) < len(self.answers)):
            return None
        for exercise in clear.values():
            self.intake.answered.setdefault(exercise.id, set()).add(self.sent.student.key)
        return self._place(clear)

    def place_by_context(self) -> Placed:
        if not self.answers:
            return self._without_answer()
        if self.wanted:
            return self._place(dict.fromkeys(self._rivals_for(self.wanted), self.wanted))
        self.placed.fitting = {one.id for answer in self.answers for one in answer.exercises}
        likeliest = {answer: self.intake.likeliest(answer.exercises) for answer in self.answers}
        return self._place({answer: exercise for answer, exercise in likeliest.items() if exercise})

    def _rivals_for(self, wanted: Exercise) -> list[SentFile]:
        """No file is plainly for it. If none could be, the likeliest is held."""
        rivals = [answer for answer in self.answers if wanted in answer.exercises]
        if rivals or self._has_answered([wanted.id]):
            return rivals
        rivals = [answer for answer in self.answers if answer.bound.intersection(wanted.answer_names)]
        if any(answer.bound.issuperset(wanted.answer_names) for answer in rivals):
            return rivals
        first = (rivals or self.answers)[0]
        why = f"{first.name} answers {first.exercises[0].id}, not {wanted.id}."
        handin = hand_in(self.sent, wanted, [first], _helpers(self.uploads, self.answers))
        self.placed.misfiled = replace(handin, problem=(SubmissionStatus.NEEDS_REVIEW, why))
        self.placed.handins.append(self.placed.misfiled)
        self.placed.is_off_topic = True
        self.uploads.remove(first)
        return []

    def _without_answer(self) -> Placed:
        """No file defines a task. The student still gets a result that says why."""
        first, *rest = sorted(self.uploads, key=_unlikeliness)
        if _is_loose(self.sent) and first.outline and first.module and first.module in self.intake.imported:
            return self._nobodys(_LOOSE_HELPER)
        if _is_loose(self.sent) and not _may_be_work(first):
            return self._nobodys("It is not a notebook or a Python file.")
        self._place_for_want_of_better(first, [upload for upload in rest if not upload.problem])
        for upload in rest:
            self._leave(
                upload, upload.problem[1] if upload.problem else "It defines no task of any exercise."
            )
        return self.placed

    def _place_for_want_of_better(self, upload: SentFile, helpers: list[SentFile]) -> None:
        exercises = self.intake.course.exercises
        named = named_in(upload.label, exercises)
        exercise = self.wanted or self.intake.likeliest(named or exercises)
        is_broken_answer = upload.problem and named in ([], [exercise])
        if not is_broken_answer and self._has_answered([exercise.id] if exercise else self.intake.answered):
            self._leave(upload, "It holds no answer, and another attempt does.")
        elif exercise is None:
            _, why = problem_with(upload) or (None, f"{upload.name} defines no task of any exercise.")
            self._leave(upload, f"{why} Name the exercise with --exercise.", blocking=True)
        else:
            self.placed.is_off_topic = not problem_with(upload)
            self.placed.handins.append(hand_in(self.sent, exercise, [upload], helpers))

    def _place(self, homes: dict[SentFile, Exercise]) -> Placed:
        for exercise in dict.fromkeys(homes.values()):
            self._hand_in(exercise, [answer for answer in homes if homes[answer] is exercise])
        for upload in self.uploads:
            if upload.problem:
                self._place_broken(upload, *upload.problem)
            elif upload in homes or upload not in self.answers:
                continue
            elif self.wanted:
                other = upload.exercises[0].id
                self._leave(upload, f"It answers {other}, and only {self.wanted.id} is being graded.")
            else:
                self._leave(upload, f"It {doubt(upload.exercises)}", blocking=True)
        return self.placed

    def _hand_in(self, exercise: Exercise, rivals: list[SentFile]) -> None:
        helpers = _helpers(self.uploads, self.answers)
        handin = hand_in(self.sent, exercise, rivals, helpers)
        self.placed.handins.append(handin)
        for rival in rivals if len(rivals) > 1 else ():
            if handin.problem:
                self.placed.spares.append(hand_in(self.sent, exercise, [rival], helpers))
            elif stem_of(rival.origin) != stem_of(handin.origin):
                self._leave(rival, f"It is a copy, or the untouched lesson. {handin.filename} was graded.")

    def _place_broken(self, upload: SentFile, status: SubmissionStatus, why: str) -> None:
        """A file that could not be read, beside one that could."""
        named = [] if self.wanted else named_in(upload.label, self.intake.course.exercises)
        if len(named) == 1 and all(one.exercise != named[0].id for one in self.placed.handins):
            self.placed.handins.append(hand_in(self.sent, named[0], [upload], []))
        else:
            self._leave(
                upload, why, blocking=status is SubmissionStatus.NEEDS_REVIEW and upload.named_as_code
            )

    def _leave(self, upload: SentFile, why: str, blocking: bool = False) -> None:
        self.placed.unplaced.append(Unplaced(upload.origin, why, self.sent.student, blocking))

    def _nobodys(self, why: str) -> Placed:
        return Placed(self.sent, unplaced=[Unplaced(entry.name, why) for _, entry in self.sent.files])

    def _has_answered(self, exercises: Iterable[str]) -> bool:
        return any(self.sent.student.key in self.intake.answered.get(one, ()) for one in exercises)


def _helpers(uploads: list[SentFile], answers: list[SentFile]) -> list[SentFile]:
    """Another answer goes along only if it can be imported."""
    return [one for one in uploads if not one.problem and (one.module or one not in answers)]


def _is_loose(attempt: SentFiles) -> bool:
    """Whether only its lying in a plain folder suggests that this is a student."""
    return attempt.student.lms == "plain" and not any(entry.is_container for _, entry in attempt.files)


def _may_be_work(upload: SentFile) -> bool:
    return bool(upload.named_as_code or upload.problem or _DOCUMENT.search(upload.name))


def _unlikeliness(upload: SentFile) -> tuple[bool, ...]:
    """Puts first the file that was most likely meant as the answer. What a person must see beats a zero."""
    status, _ = problem_with(upload) or (None, "")
    return (
        not _may_be_work(upload),
        status is not SubmissionStatus.NEEDS_REVIEW,
        not upload.problem,
        not upload.named_as_code,
    )
