"""The grading function that every worker runs, here or on a cluster."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from msgspec import Struct

from grader.course import Course
from grader.gradebook.records import Upload
from grader.grading.grader import Grader
from grader.protocol.confinement import Confinement
from grader.results import Result
from grader.source.reading import read_submission
from grader.workers import run_on_workers


class Job(Struct, frozen=True):
    exercise: str
    digest: str
    upload: Upload


@contextmanager
def grading(course: Course, confinement: Confinement) -> Iterator[Callable[[Job], Result]]:
    with Grader(confinement) as judge:

        def grade(job: Job) -> Result:
            exercise, upload = course.exercise(job.exercise), job.upload
            judge.warm(exercise)
            return judge.grade(exercise, read_submission(upload.filename, upload.content, upload.helpers))

        yield grade


def grade_here(
    jobs: Iterable[Job], course: Course, confinement: Confinement, workers: int, meanwhile: Callable[[], None]
) -> Generator[tuple[Job, Result | None], None, None]:
    return run_on_workers(partial(grading, course, confinement), jobs, workers, meanwhile)
