"""Says when a stored result still holds: only while all that it depends on is unchanged."""

import os
import sys
from contextlib import suppress
from functools import cache

from grader.bundle import PACKAGE
from grader.course import Exercise
from grader.course.model import digest
from grader.grading.other_versions import TABLE


def grading_version(exercise: Exercise) -> str:
    return digest((), f"{exercise.version} {engine_version()} {environment()}")


@cache
def engine_version() -> str:
    modules = (path for path in PACKAGE.rglob("*.py") if "bundled" not in path.relative_to(PACKAGE).parts)
    return digest([*sorted(modules, key=lambda path: path.parts), TABLE], "")


@cache
def environment() -> tuple[str, ...]:
    """Python and every installed library, since a submission may import any of them."""
    installed: set[str] = set()
    for folder in sys.path[1:]:  # the first is the script's folder, which learner processes do not get
        with suppress(OSError):
            # These folders' names hold the versions. Opening each would take longer than a check.
            installed.update(
                name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info"))
            )
    return sys.version.split()[0], *sorted(installed)
