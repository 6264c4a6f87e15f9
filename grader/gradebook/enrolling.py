"""Records a run in the history: its hand-ins and settings at the start, and its tests at the end."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from grader.gradebook.book import Gradebook
from grader.gradebook.people import sort_people
from grader.gradebook.receiving import Found
from grader.gradebook.records import Attempt, Tests
from grader.gradebook.regrouping import carry_groups_over
from grader.intake.matching import letters
from grader.intake.records import Student
from grader.results import SubmissionStatus


def enrol(
    book: Gradebook,
    found: Found,
    tests: Mapping[str, Tests],
    roster: Sequence[Student] | None,
    rules: Mapping[str, object],
    author: str,
    summary: str,
) -> int:
    """Returns the run's number. One that only repeats the run before it goes on under that one's."""
    storage = book.storage
    with storage.transaction():
        known, assignments = storage.handins(), book.assignments()
        settings: list[tuple[str, str, object]] = [("tests", name, one) for name, one in tests.items()]
        settings += [(key, name, rule) for name in tests for key, rule in rules.items() if rule]
        is_new = any(getattr(assignments.get(name), key, None) != value for key, name, value in settings)
        is_new_roster = roster is not None and roster != book.roster()
        repeated = None if is_new or is_new_roster else _repeated_run(book, found, known, tests)
        for exercise in tests:
            storage.make_stale("", exercise)
        if repeated:
            return repeated
        with book.change(author, summary, source=found.source) as run:
            for key, exercise, value in settings:
                book.decide(run, key, value, exercise)
            if roster is not None:
                book.decide(run, "roster", roster)
            storage.withdraw(run, _refiled(found.attempts, known))
            storage.add_handins(run, found.attempts)
            storage.add_unplaced(run, found.unplaced)
            sort_people(storage, run, book.roster(), grading=tests)
            return run


def finish(book: Gradebook, run: int, tests: Mapping[str, Tests]) -> None:
    """The run's results take effect for the whole class at once."""
    with book.storage.transaction():
        assignments = book.assignments()
        done = {one.exercise for one in book.storage.decisions_of(run) if one.field == "graded"}
        for name in tests.keys() & assignments.keys():
            if name not in done or assignments[name].graded != tests[name]:
                carry_groups_over(book, run, assignments[name], tests[name].version)
                book.decide(run, "graded", tests[name], name)


def _repeated_run(
    book: Gradebook, found: Found, known: list[Attempt], exercises: Iterable[str]
) -> int | None:
    run = book.storage.latest_run_on(found.source)
    if run is None or book.storage.unplaced_in(run) != found.unplaced:
        return None
    since = [replace(one, id=0, run=0) for one in known if one.run >= run and one.exercise in exercises]
    return run if since == found.attempts else None


def _refiled(attempts: Sequence[Attempt], known: Sequence[Attempt]) -> Iterator[Attempt]:
    """Earlier hand-ins that this run shows to have been put under the wrong student or exercise."""
    settled = {(one.origin, one.content) for one in attempts if not one.is_unsure}
    yield from (old for old in known if old.is_unsure and (old.origin, old.content) in settled)
    filed = {(one.sender.key, one.exercise) for one in attempts}
    absent = [old for old in known if (old.sender.key, old.exercise) not in filed]
    yield from _under_another_name(attempts, absent)
    # If most of a run was held, it had the wrong --exercise, and its empty answers go too.
    sound = {(one.source, one.origin, one.content) for one in attempts if not one.problem}
    elsewhere = [old for old in absent if (old.source, old.origin, old.content) in sound]
    held, totals = Counter(old.run for old in elsewhere if _is_held(old)), Counter(old.run for old in known)
    yield from (old for old in elsewhere if _is_held(old) or held[old.run] > totals[old.run] / 2)


def _under_another_name(attempts: Sequence[Attempt], absent: Sequence[Attempt]) -> Iterator[Attempt]:
    """A group has gained its members, or a plain key its folder. The same file must not count twice."""
    grouped = [one for one in attempts if one.sender.group]
    groups = {(one.exercise, label) for one in grouped for label in (one.origin, letters(one.sender.group))}
    renamed = {(one.sender.name, one.exercise, one.content) for one in attempts if one.sender.lms == "plain"}
    for old in absent:
        labels = {(old.exercise, old.origin), (old.exercise, letters(old.sender.name))} if groups else set()
        if labels & groups or (old.sender.key, old.exercise, old.content) in renamed:
            yield old


def _is_held(attempt: Attempt) -> bool:
    return attempt.problem is not None and attempt.problem[0] is SubmissionStatus.NEEDS_REVIEW
