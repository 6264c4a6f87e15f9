"""Which of a course's files go where."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from grader.course import Course, Exercise
from grader.course.model import FINGERPRINTS
from grader.course.notebooks.exercise import NotebookExercise
from grader.errors import UserError

Files = dict[Path, bytes]


def shared_files(root: Path, *sides: str) -> list[Path]:
    """The modules that all exercises may import."""
    return [path for side in sides for path in sorted((root / side).glob("[!.]*.py"))]


def public_paths(exercise: Exercise) -> list[Path]:
    """Named one by one, so that an answer left lying in the folder is not handed out."""
    data = [exercise.folder / name for name in exercise.data]
    if isinstance(exercise, NotebookExercise):
        return data
    own = (exercise.folder / name for name in ("exercise.toml", "lesson.py", "test_public.py", FINGERPRINTS))
    return [*shared_files(exercise.folder.parent.parent, "exercises"), *own, *data]


def read_files(root: Path, paths: Iterable[Path]) -> Files:
    return {path.relative_to(root): path.read_bytes() for path in paths}


def write_files(root: Path, files: Mapping[Path, bytes]) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def refuse_inside_course(course: Course, out: Path) -> None:
    for side in ("exercises", "solutions"):
        if out.resolve().is_relative_to(course.root / side):
            raise UserError(f"{out} is inside the course's {side}/ folder. Give another place with --out.")
