"""One run of `grader grade`: enrol the download, grade what is new, publish."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from grader.course import Course, Exercise, load_course
from grader.errors import UserError
from grader.gradebook import Gradebook, Mark
from grader.gradebook.enrolling import enrol, finish
from grader.gradebook.locks import GRADING, turn
from grader.gradebook.receiving import Found, Naming, read_in
from grader.gradebook.records import Tests
from grader.gradebook.storage import FILENAME
from grader.grading.versions import grading_version
from grader.intake.attempts import find_attempts
from grader.intake.handins import Intake
from grader.intake.records import SentFiles
from grader.intake.roster import read_roster
from grader.policy import AttemptRule, CreditRule
from grader.protocol.confinement import Confinement
from grader.reports.overview import Overview
from grader.reports.student_pages import warm_up
from grader.results import SubmissionStatus
from grader.sandbox.host.confinement import confinement_for_class
from grader.service.adjust import republish, take_edited_grades
from grader.service.courses import as_one, courses_for, other_weeks, remembered_as, remembered_courses
from grader.workers import core_count

WORKER_DIED = "The process that was grading this died on every try. Run `grader grade` again."


class Watcher(Protocol):
    """Is told how a run is going."""

    def waiting(self, reason: str) -> None: ...

    def grading(self, count: int) -> AbstractContextManager[Callable[[], None]]:
        """What it gives is called once for each result."""

    def marked(self, mark: Mark) -> None:
        """For each student and exercise of the run's input, at its end."""


@dataclass(frozen=True, kw_only=True)
class GradeRequest:
    paths: Sequence[Path] = ()  # without any, what the gradebook has is graded again
    out: Path
    course: Path | None = None  # without one, the remembered ones
    exercise: str | None = None
    jobs: int | None = None
    roster: Path | None = None
    attempt: AttemptRule | None = None
    credit: CreditRule | None = None
    unconfined: bool = False
    scheduler: str | None = None
    author: str = ""
    summary: str = ""  # for the history

    @property
    def source(self) -> str:
        return ascii(sorted(os.fspath(path.resolve()) for path in self.paths))

    @property
    def workers(self) -> int:
        return self.jobs or core_count()


@dataclass(frozen=True)
class RunOutcome:
    overview: Overview
    graded: int
    is_complete: bool  # every submission has a score


def grade_class(run: GradeRequest, watcher: Watcher) -> RunOutcome:
    if any(path.resolve() == run.out.resolve() for path in run.paths):
        raise UserError(f"{run.out} holds the submissions. Give --out a folder of its own.")
    if run.out.exists() and not run.out.is_dir():
        raise UserError(f"{run.out} is a file. Give --out a folder.")
    if not run.paths and not (run.out / FILENAME).is_file():
        raise UserError("Name the submissions, as in: grader grade submissions.zip")
    courses = _courses(run)
    course = as_one(courses)
    wanted = course.exercise(run.exercise) if run.exercise else None
    roster = read_roster(run.roster) if run.roster else None
    attempts = find_attempts(run.paths, course, [run.out, run.roster or run.out], run.roster)
    if run.paths and not attempts:
        raise UserError(f"There are no submissions in {', '.join(map(str, run.paths))}.")

    with ExitStack() as stack:
        run.out.mkdir(parents=True, exist_ok=True)
        book = stack.enter_context(Gradebook.open(run.out, write=True, create=True))
        stack.enter_context(turn(run.out, GRADING, lambda: watcher.waiting(f"another run on {run.out}")))
        confinement = stack.enter_context(_confinement(run, course, book))
        take_edited_grades(book)
        found = Found(run.source)
        if run.paths:
            is_one = run.course and len(course.exercises) == 1
            naming = Naming.EXERCISE if wanted else Naming.COURSE if is_one else Naming.NOTHING
            notebooks = {one.id for home in courses if home.root.is_file() for one in home.exercises}
            found = read_in(book, _intake(attempts, course, wanted, book), run.source, naming, notebooks)
        names = found.exercises if run.paths else {wanted.id} if wanted else book.assignments().keys()
        tests = {
            one.id: Tests(
                one.ungraded(SubmissionStatus.NEEDS_REVIEW, ""), grading_version(one), remembered_as(home)
            )
            for home in courses
            for one in home.exercises
            if one.id in names
        }
        rules = {"attempt": run.attempt, "credit": run.credit}
        number = enrol(book, found, tests, roster, rules, run.author, run.summary)
        graded = _grade(book, tests, run, course, confinement, watcher)
        finish(book, number, tests)
        overview = republish(book, run.workers)
        overview.touched.update(tests)
        scores = []
        for mark in _marks_of(book, found, tests, everyone=not run.paths):
            watcher.marked(mark)
            scores.append(mark.score)
    is_complete = bool(scores) and None not in scores and not any(item.blocking for item in found.unplaced)
    return RunOutcome(overview, graded, is_complete)


def grade_waiting(out: Path, exercise: str, unconfined: bool = False) -> None:
    """Grades files that were chosen or moved. If the tests have changed, they wait for a regrade."""
    with Gradebook.open(out, write=True) as book:
        tests = book.assignments()[exercise].tests
        if not book.ungraded(exercise, tests.version, retry=False):
            return
        course = as_one(remembered_courses(book, exercise))
        if grading_version(course.exercise(exercise)) == tests.version:
            run = GradeRequest(out=out, unconfined=unconfined)
            with turn(out, GRADING), _confinement(run, course, book) as confinement:
                _grade(book, {exercise: tests}, run, course, confinement, None)


def _courses(run: GradeRequest) -> list[Course]:
    if run.course or not (run.out / FILENAME).is_file():
        courses = [load_course(run.course)]
    else:
        with Gradebook.open(run.out, write=True, create=True) as book:
            courses = (
                courses_for(book, run.source, run.exercise)
                if run.paths
                else remembered_courses(book, run.exercise)
            )
    for course in courses:
        if not all(exercise.has_solutions for exercise in course.exercises):
            raise UserError(f"{course.root} is a handout, with no hidden tests. Grade with the full course.")
    return courses


def _intake(attempts: list[SentFiles], course: Course, wanted: Exercise | None, book: Gradebook) -> Intake:
    """Where each week is a course, an answer to another week must still be known for what it is."""
    if (wanted or len(course.exercises) == 1) and (others := other_weeks(book, course)):
        return Intake(
            attempts, Course(course.root, (*others, *course.exercises)), wanted or course.exercises[0]
        )
    return Intake(attempts, course, wanted)


def _confinement(
    run: GradeRequest, course: Course, book: Gradebook
) -> AbstractContextManager[Confinement | None]:
    if run.scheduler:
        return nullcontext()
    others = {Path(path) for one in book.assignments().values() if (path := one.tests.course)}
    protect = [*course.protected, *filter(Path.exists, others), *run.paths, run.out, run.roster or run.out]
    return confinement_for_class(protect=protect, unconfined=run.unconfined)


def _marks_of(book: Gradebook, found: Found, tests: Mapping[str, Tests], everyone: bool) -> Iterator[Mark]:
    owners = {account: key for account, key, _ in book.storage.accounts()}
    work = {(owners.get(one.sender.key), one.exercise) for one in found.attempts}
    for mark in book.marks(exercise=next(iter(tests)) if len(tests) == 1 else None):
        is_regraded = everyone and mark.exercise in tests
        if mark.attempts and (is_regraded or (mark.student.key, mark.exercise) in work):
            yield mark


def _grade(
    book: Gradebook,
    tests: Mapping[str, Tests],
    run: GradeRequest,
    course: Course,
    confinement: Confinement | None,
    watcher: Watcher | None,
) -> int:
    """Only a watched run tries faults and holds again."""
    retry = watcher is not None
    pending = [(name, digest) for name in tests for digest in book.ungraded(name, tests[name].version, retry)]
    if not pending:
        return 0
    # Imported late, since a run with nothing new needs none of it.
    from grader.execution.local import Job, grade_here

    jobs = (Job(exercise, digest, book.upload(digest)) for exercise, digest in pending)
    if confinement is not None:
        finished = grade_here(jobs, course, confinement, min(run.workers, len(pending)), warm_up)
    else:
        from grader.execution.cluster import grade_on_cluster

        assert watcher is not None
        exercises = [course.exercise(name) for name in {exercise for exercise, _ in pending}]
        finished = grade_on_cluster(jobs, exercises, str(run.scheduler), run.unconfined, watcher.waiting)
    progress = watcher.grading(len(pending)) if watcher else nullcontext(lambda: None)
    with closing(finished), progress as advance:
        for job, result in finished:
            result = result or course.exercise(job.exercise).ungraded(
                SubmissionStatus.GRADER_FAULT, WORKER_DIED
            )
            book.save_result(job.digest, tests[job.exercise].version, result)
            advance()
    return len(pending)
