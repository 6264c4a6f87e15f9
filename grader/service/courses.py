"""Finds the courses that a gradebook's exercises were graded with."""

from contextlib import suppress
from pathlib import Path

from grader.bundle import BUNDLED
from grader.course import Course, Exercise, load_course
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.records import Assignment


def remembered_as(course: Course) -> str:
    """The bundled course's path changes with every installation."""
    return "" if course.root == BUNDLED.resolve() else str(course.root)


def remembered_courses(book: Gradebook, exercise: str | None = None) -> list[Course]:
    """Each with the exercises that it answers for, the latest first. Other tests must never stand in."""
    assignments, latest = book.assignments(), book.storage.exercises_by_latest_run()
    names = [exercise] if exercise in assignments else [name for name in latest if name in assignments]
    paths = dict.fromkeys(assignments[name].tests.course for name in names) or {"": None}
    if exercise and exercise not in assignments:
        paths[""] = None
    courses = {
        path: load_course(Path(path) if path else None)
        for path in paths
        if path == "" or (path and Path(path).exists())
    }
    homes = _homes(courses, assignments)
    for name in names:
        own = assignments[name].tests.course
        if name not in homes and own not in courses:
            where = f"the course {own}, which is gone" if own else "a course that is not the bundled one"
            raise UserError(f"{name} was graded with {where}. Say where it is with --course.")
    return [
        Course(
            course.root, tuple(one for one in course.exercises if homes.get(one.id) == path), course.beside
        )
        for path, course in courses.items()
    ]


def _homes(courses: dict[str, Course], assignments: dict[str, Assignment]) -> dict[str, str]:
    """The path of the course that answers for each exercise."""
    homes: dict[str, str] = {}
    for path, course in courses.items():
        for one in course.exercises:
            if one.id in assignments and assignments[one.id].tests.course == path:
                homes[one.id] = path
            elif path or one.id not in assignments:  # a course that has moved is found in its new place
                homes.setdefault(one.id, path)
    return homes


def courses_for(book: Gradebook, source: str, exercise: str | None) -> list[Course]:
    """Notebooks share their names, so an input that was graded with one keeps to it."""
    run = book.storage.latest_run_on(source)
    used = {one.exercise for one in book.storage.decisions_of(run) if one.field == "tests"} if run else set()
    if not exercise and len(used) == 1 and Path(book.assignments()[min(used)].tests.course or "").is_file():
        exercise = min(used)
    return remembered_courses(book, exercise)


def other_weeks(book: Gradebook, course: Course) -> list[Exercise]:
    """The gradebook's exercises that this course lacks, as far as they can still be loaded."""
    own, found = {one.id for one in course.exercises}, []
    paths = {name: one.tests.course for name, one in book.assignments().items() if name not in own}
    for path in dict.fromkeys(path for path in paths.values() if path is not None):
        with suppress(UserError):
            found += [
                one
                for one in load_course(Path(path) if path else None).exercises
                if paths.get(one.id) == path
            ]
    return found


def as_one(courses: list[Course]) -> Course:
    first, *others = courses
    exercises: list[Exercise] = [one for course in courses for one in course.exercises]
    return Course(
        first.root, tuple(exercises), (*first.beside, *(p for one in others for p in one.protected))
    )
