"""Makes the folder that students get."""

import platform
import re
from collections import ChainMap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from grader.authoring.folders import Files, public_paths, read_files, refuse_inside_course, write_files
from grader.authoring.readiness import make_ready
from grader.authoring.wheel import WHEEL_NAME, extra_requirements, learner_wheel, packages_used
from grader.course import Course, Exercise, load_course
from grader.course.graded_with import GRADED_WITH, GradedWith, installed_versions
from grader.course.notebooks.exercise import NotebookExercise
from grader.errors import UserError
from grader.grading.grader import Grader
from grader.learning.trust import trust
from grader.learning.workspace import FORMATS, HANDOUT_COURSE, lay_out
from grader.sandbox.host.confinement import confinement_for_own_work
from grader.templating import render
from grader.workers import core_count

# Students have no checkout, which holds the solutions. With no `install`, the library itself is named.
INSTALL_FROM_CHECKOUT = re.compile(rb"(?m)^install *=.*\.\[.*\n")


def release(course: Course, exercises: Sequence[Exercise], out: Path) -> None:
    """`out` must be new or empty: it may hold someone's work, or an answer that would be handed out too."""
    refuse_inside_course(course, out)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} is not an empty folder. Remove it, or give a new one with --out.")
    with Grader(confinement_for_own_work(course)) as judge:
        make_ready(judge, exercises)
    pages = _pages([exercise for exercise in exercises if _has_page(exercise)])
    # Whoever wrote a notebook in Jupyter expects it back as one.
    only_notebooks = all(isinstance(e, NotebookExercise) and e.path.suffix != ".py" for e in exercises)
    formats = ("ipynb",) if only_notebooks else FORMATS
    versions = {each.id: installed_versions(packages_used(each)) for each in exercises}
    graded_with = GradedWith(platform.python_version(), versions)
    public = _public_course(course, exercises) | {Path(GRADED_WITH): msgspec.json.encode(graded_with)}
    readme = render(
        "handout/README.md.jinja",
        wheel=WHEEL_NAME,
        exercises=exercises,
        extras={exercise.id: names for exercise in exercises if (names := extra_requirements(exercise))},
        pages=pages,
        scripts="py" in formats,
        python=graded_with.python,
        versions=dict(ChainMap(*versions.values())),
    )
    files = {HANDOUT_COURSE / path: content for path, content in public.items()}
    files |= {Path(WHEEL_NAME): learner_wheel(public), Path("README.md"): readme.encode()}
    files |= {Path("lessons", f"{name}.html"): page.encode() for name, page in pages.items()}
    _write(files, formats, out)


def _has_page(exercise: Exercise) -> bool:
    """A notebook without experiments was not written to run blank, and may take hours."""
    return not isinstance(exercise, NotebookExercise) or "grader.experiment(" in exercise.starter_code


def _pages(exercises: Sequence[Exercise]) -> dict[str, str]:
    if not exercises:
        return {}
    from grader.authoring.lesson_pages import lesson_page  # Jupyter is slow to import

    with ThreadPoolExecutor(core_count()) as pool:
        return dict(zip((each.name for each in exercises), pool.map(lesson_page, exercises), strict=True))


def _public_course(course: Course, exercises: Sequence[Exercise]) -> Files:
    files: Files = {}
    for exercise in exercises:
        if isinstance(exercise, NotebookExercise):
            files |= {Path(name): content for name, content in exercise.handout_files().items()}
        else:
            files |= read_files(course.root, public_paths(exercise))
    return {
        path: INSTALL_FROM_CHECKOUT.sub(b"", content) if path.name == "exercise.toml" else content
        for path, content in files.items()
    }


def _write(files: Files, formats: Sequence[str], out: Path) -> None:
    """Builds it aside, so that a failure leaves no half of a handout."""
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out) as scratch:
        draft = Path(scratch)
        write_files(draft, files)
        for format in formats:
            lay_out(load_course(draft / HANDOUT_COURSE), draft, format)
        for path in list(draft.iterdir()):
            path.rename(out / path.name)
    trust(out)
