"""Grades on a Dask cluster, with no shared file system.

A Dask worker has threads and outlives a run, while a judge needs a process to itself. So each Dask thread
hands its jobs to a worker process, just as a local run does.
"""

import asyncio
import multiprocessing
import os
import tempfile
import threading
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.course import Course, Exercise, load_course
from grader.errors import UserError
from grader.execution.local import Job, grading
from grader.grading.versions import engine_version, environment
from grader.results import Result
from grader.sandbox.host.confinement import confinement_for_class
from grader.source.libraries import POPULAR
from grader.workers import Worker

JOBS_PER_THREAD = 4
IDLE_SECONDS = 120  # after which a worker process tidies up, in case the instructor's run was killed

_workers: dict[tuple[str, int], Worker[Job, Result]] = {}  # on a Dask worker: by run and thread


class Shipment(Struct, frozen=True):
    """What a machine needs to grade for one run."""

    run: str
    courses: dict[str, dict[str, bytes]]  # by exercise, which may each come from another course
    versions: dict[str, str]  # of the exercises
    libraries: dict[str, str]
    unconfined: bool


def grade_on_cluster(
    jobs: Iterable[Job],
    exercises: list[Exercise],
    address: str,
    unconfined: bool,
    on_wait: Callable[[str], None],
) -> Generator[tuple[Job, Result | None], None, None]:
    try:
        import distributed
    except ImportError as error:
        raise UserError('--scheduler needs Dask. Install it with: pip install ".[cluster]"') from error
    dask: Any = distributed
    try:
        dask.comm.resolve_address(address)  # a client with a malformed address takes a minute to give up
        scheduler = asyncio.run(_scheduler_versions(dask, address))
    except (OSError, ValueError, TypeError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    here = _dask_versions(dask.versions.get_versions())
    _compare(f"The scheduler at {address}", _dask_versions(scheduler), here)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", dask.versions.VersionMismatchWarning)  # what matters is compared here
        client = dask.Client(address, set_as_default=False)
    shipment = _pack(exercises, unconfined)
    with client:
        if not client.nthreads():
            on_wait(f"a worker to join {address}")
        for worker, versions in client.get_versions()["workers"].items():
            _compare(f"The worker at {worker}", _dask_versions(versions), here)
        # Unlike scattered data, a task is run again if the worker that held its result dies.
        shipped = client.submit(_keep, shipment, pure=False)
        waiting, given, running = iter(jobs), dict[Any, Job](), dask.as_completed(loop=client.loop)
        try:
            while True:
                room = JOBS_PER_THREAD * max(1, sum(client.nthreads().values())) - len(given)
                for job in islice(waiting, max(0, room)):
                    future = client.submit(_grade, shipped, job, pure=False)
                    given[future] = job
                    running.add(future)
                if not given:
                    break
                for future in running.next_batch():
                    yield given.pop(future), _outcome(future, dask.KilledWorker)
        finally:
            if client.status == "running":
                client.cancel(list(given))
                client.run(_release, shipment.run, on_error="ignore")


def _outcome(future: Any, killed: type[Exception]) -> Result | None:
    try:
        result: Result | None = future.result()
    except killed:
        return None
    except UserError:
        raise
    except ImportError as error:
        raise UserError(
            f"A machine of the cluster lacks part of the grader ({error}). Install it there."
        ) from error
    except Exception as error:  # Dask raises whatever went wrong on the other machine, or on the way
        raise UserError(f"The cluster failed ({error!r}). Finished work is saved: run again.") from error
    return result


async def _scheduler_versions(dask: Any, address: str) -> Any:
    """A client cannot even start if its version is far from the scheduler's."""
    security = dask.Security().get_connection_args("client")
    async with dask.rpc(address, connection_args=security) as scheduler:
        return await scheduler.versions()


def _dask_versions(report: Any) -> dict[str, str]:
    packages = report["packages"]
    python = ".".join(packages["python"].split(".")[:2])
    return {"Python": python, "dask": packages["dask"], "distributed": packages["distributed"]}


def _libraries(exercises: Iterable[Exercise]) -> dict[str, str]:
    """Those whose version may change a result. Work that needs one that a worker lacks is held."""
    named = {library.partition(".")[0] for exercise in exercises for library in exercise.libraries}
    wanted = {name.casefold() for name in (*named, *POPULAR, "numpy", "scikit_learn")}
    installed = (folder.rpartition(".")[0].partition("-") for folder in environment())
    found: dict[str, str] = {}
    for name, _, version in installed:
        if name.casefold() in wanted:
            found.setdefault(name, version)
    return {"a grader of version": engine_version(), **found}


def _compare(machine: str, theirs: dict[str, str], ours: dict[str, str]) -> None:
    if differing := [name for name in ours if theirs.get(name, ours[name]) != ours[name]]:
        there, here = (" and ".join(f"{name} {one[name]}" for name in differing) for one in (theirs, ours))
        raise UserError(
            f"{machine} has {there}, but this machine has {here}. Install the same on every machine."
        )


def _pack(exercises: list[Exercise], unconfined: bool) -> Shipment:
    courses = {exercise.id: exercise.course_files() for exercise in exercises}
    versions = {exercise.id: exercise.version for exercise in exercises}
    return Shipment(uuid.uuid4().hex, courses, versions, _libraries(exercises), unconfined)


def _keep(shipment: Shipment) -> Shipment:
    return shipment


def _grade(shipment: Shipment, job: Job) -> Result | None:
    key = shipment.run, threading.get_ident()
    if key not in _workers:
        # Dask marks its workers as daemons, which may start no process. Ours exit with their parent.
        multiprocessing.current_process().daemon = False
        os.environ["PYTHONHASHSEED"] = "0"  # as the command has, and each learner process
        _workers[key] = Worker(partial(_grading, shipment), fork=False, idle_seconds=IDLE_SECONDS)
    worker = _workers[key]
    worker.give(job)
    return worker.collect()


def _release(run: str) -> None:
    for key in [key for key in list(_workers) if key[0] == run]:
        _workers.pop(key).dismiss()


@contextmanager
def _grading(shipment: Shipment) -> Iterator[Callable[[Job], Result]]:
    with tempfile.TemporaryDirectory(prefix="grader-course-") as folder:
        course = _unpack(shipment, Path(folder))
        with (
            confinement_for_class(protect=[course.root], unconfined=shipment.unconfined) as confinement,
            grading(course, confinement) as grade,
        ):
            yield grade


def _unpack(shipment: Shipment, folder: Path) -> Course:
    exercises = []
    for number, (exercise, files) in enumerate(shipment.courses.items()):
        root = folder / str(number)
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        exercises.append(load_course(root).exercise(exercise))
    _compare("A worker", _libraries(exercises), shipment.libraries)
    if {exercise.id: exercise.version for exercise in exercises} != shipment.versions:
        raise UserError("The course changed on its way to a worker. Run this again.")
    return Course(folder.resolve(), tuple(exercises))
