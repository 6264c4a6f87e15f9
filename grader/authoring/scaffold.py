"""Writes a new exercise: a small notebook to start from, or a copy of a bundled one."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path

from grader.authoring.folders import Files, read_files, shared_files, write_files
from grader.bundle import TEMPLATES
from grader.course import Exercise, load_course
from grader.course.loading import NOTEBOOKS
from grader.course.model import FINGERPRINTS, whole_folder
from grader.course.notebooks.exercise import METADATA, NotebookExercise
from grader.course.notebooks.loading import SUFFIXES, load_notebooks
from grader.errors import UserError

EXAMPLE = TEMPLATES / "scaffold" / "newton.py.txt"
SETTINGS = "# Hidden tests draw their cases from this number. Keep it private.\nseed = {seed}\n"


def add_exercise(target: Path, exercise_id: str | None, copy_of: str | None) -> tuple[str, list[Path]]:
    """`target` is the notebook to write, or a course. Returns the id and what to edit. Changes no file."""
    if not EXAMPLE.is_file():
        raise UserError("This is the build for learners. Install the full package to write exercises.")
    original = load_course().exercise(copy_of) if copy_of else None
    source = original.path if isinstance(original, NotebookExercise) else None if original else EXAMPLE
    if target.suffix.lower() in SUFFIXES:
        if exercise_id or not source:
            raise UserError("--exercise, and --from an exercise of several files, need a folder as DIR.")
        return target.stem, [_write_notebook(source, target)]

    exercise_id = exercise_id or (original.id if original else "example")
    has_folders = any(target.glob("exercises/[!._]*/"))
    existing = load_course(target).exercises if has_folders else load_notebooks(target)
    _check_place(target, exercise_id, existing)
    home = target / NOTEBOOKS if has_folders or not existing else existing[-1].folder
    if source:
        return exercise_id, [_write_notebook(source, home / f"{exercise_id}.py")]
    assert original
    if home != target / NOTEBOOKS:
        raise UserError(
            f"Move the notebooks in {home} to {target / NOTEBOOKS} first, or name another folder."
        )
    name = f"{_next_number(existing):02}_{exercise_id.replace('-', '_')}"
    public, private = target / "exercises" / name, target / "solutions" / name
    if private.exists():
        raise UserError(f"{private} is in the way. Move it, or give another id with --exercise.")
    files = _copy(original, exercise_id, name)
    if not has_folders:  # a new seed for a course in use would change its grades
        files[Path("solutions", "course.toml")] = SETTINGS.format(seed=secrets.randbits(48)).encode()
    write_files(target, {path: content for path, content in files.items() if not (target / path).exists()})
    return exercise_id, [public, private]


def _check_place(course: Path, exercise_id: str, existing: Sequence[Exercise]) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", exercise_id):
        raise UserError(
            f"{exercise_id!r} cannot be an id. Use up to 60 lower-case letters, digits and hyphens."
        )
    if course.is_file():
        raise UserError(f"{course} is a file. Name a folder for the course.")
    if exercise_id in (exercise.id for exercise in existing):
        raise UserError(f"{course} has an exercise {exercise_id!r} already. Give another id with --exercise.")


def _next_number(existing: Sequence[Exercise]) -> int:
    numbers = (re.match(r"\d+", exercise.name) for exercise in existing)
    return max((int(found[0]) for found in numbers if found), default=0) + 1


def _write_notebook(source: Path, path: Path) -> Path:
    if path.exists():
        raise UserError(f"{path} exists already. Name another file.")
    text = source.read_text(encoding="utf-8")
    if path.suffix.lower() == ".ipynb":
        import jupytext

        notebook = jupytext.reads(text, fmt="py:percent")
        notebook.metadata = METADATA
        text = jupytext.writes(notebook, fmt="ipynb")
    write_files(path.parent, {Path(path.name): text.encode()})
    return path


def _copy(original: Exercise, exercise_id: str, name: str) -> Files:
    root = original.folder.parent.parent
    files = read_files(root, shared_files(root, "exercises", "solutions"))
    for folder in (original.folder, original.private_folder):
        for path in whole_folder(folder):
            if path.name != FINGERPRINTS:
                files[Path(folder.parent.name, name, path.relative_to(folder))] = path.read_bytes()
    manifest = Path("exercises", name, "exercise.toml")
    files[manifest] = re.sub(rb'(?m)^id = ".*"', f'id = "{exercise_id}"'.encode(), files[manifest], count=1)
    return files
