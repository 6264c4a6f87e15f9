"""What the engine knows of a course and its exercises. Here an exercise is a folder with a manifest."""

import hashlib
import importlib.util
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from grader.errors import UserError
from grader.limits import Limits, Positive
from grader.results import Result, SubmissionStatus, TaskResult, TaskStatus

FINGERPRINTS = "fingerprints.json"
Identifier = Annotated[str, Meta(pattern=r"^[^\W\d]\w*\Z")]
Manifest = TypeVar("Manifest")


class Task(Struct, frozen=True, forbid_unknown_fields=True):
    name: Identifier
    points: Positive
    hints: tuple[str, ...] = ()
    formula: str = ""
    uses: tuple[str, ...] = ()  # tasks that get a stand-in when this one calls them and they are wrong
    traced: bool = False  # Autograd or TensorFlow traces it, so nothing can stand in for it


class PracticeQuestion(Struct, frozen=True, forbid_unknown_fields=True):
    """For `grader.check_answer`. It earns no points, so its answer is public."""

    name: str
    answer: bool | float | str
    within: float = 0  # how far off a number may be
    hint: str = ""
    why: str = ""


class ExerciseFile(Struct, frozen=True, forbid_unknown_fields=True):
    id: Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9_-]*\Z")]
    title: str
    tasks: Annotated[tuple[Task, ...], Meta(min_length=1)]
    limits: Limits = Limits()
    libraries: tuple[Annotated[str, Meta(pattern=r"^\w+(\.\w+)*\Z")], ...] = ()
    install: str = ""  # the command that installs `libraries`
    data: tuple[str, ...] = ()
    questions: tuple[PracticeQuestion, ...] = ()


class CourseFile(Struct, frozen=True, forbid_unknown_fields=True):
    seed: int = 0


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    tasks: tuple[Task, ...]
    limits: Limits
    libraries: tuple[str, ...]
    install: str
    data: tuple[str, ...]
    folder: Path
    seed: int
    questions: tuple[PracticeQuestion, ...] = field(default=(), kw_only=True)

    @property
    def name(self) -> str:
        """The stem of the file that learners get."""
        return self.folder.name

    @property
    def answer_names(self) -> tuple[str, ...]:
        """What a learner's code has to define."""
        return self.task_names

    @cached_property
    def starter_code(self) -> str:
        return self.lesson.read_text(encoding="utf-8-sig")

    @cached_property
    def valued_tasks(self) -> frozenset[str]:
        """Those that the lesson makes a class or a variable. The others must be functions."""
        code = self.starter_code
        bound = set(re.findall(r"^(?:class (\w+)|(\w+) *(?::.*)?=)", code, re.M))
        functions = set(re.findall(r"^def (\w+)", code, re.M))
        return frozenset({cls or variable for cls, variable in bound} & set(self.task_names) - functions)

    @property
    def solution_code(self) -> str:
        return self.solution.read_text(encoding="utf-8-sig")

    def starter_file(self) -> tuple[str, bytes]:
        """The name and content of a submission with nothing filled in."""
        return self.lesson.name, self.lesson.read_bytes()

    def solution_file(self) -> tuple[str, bytes]:
        return self.solution.name, self.solution.read_bytes()

    def course_files(self) -> dict[str, bytes]:
        """By relative path. Written into an empty folder, they are a course with this very exercise."""
        root = self.folder.parent.parent
        paths = [*self.source_files(), self.folder / FINGERPRINTS]
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths if path.is_file()}

    @cached_property
    def private_folder(self) -> Path:
        return self.folder.parent.parent / "solutions" / self.folder.name

    @property
    def named_groups(self) -> Path:
        """Where the groups of wrong answers that a marker has named are kept."""
        return self.folder / "groups.json"

    @property
    def lesson(self) -> Path:
        return self.folder / "lesson.py"

    @property
    def solution(self) -> Path:
        return self.private_folder / "solution.py"

    @cached_property
    def has_solutions(self) -> bool:
        """False in a handout. In a full course, a missing private file is a fault and not a handout."""
        return self.private_folder.parent.is_dir()

    @cached_property
    def task_names(self) -> tuple[str, ...]:
        return tuple(task.name for task in self.tasks)

    @property
    def max_score(self) -> float:
        return round(sum(task.points for task in self.tasks), 6)

    @cached_property
    def unavailable(self) -> str | None:
        """How to install what this exercise needs, if something is missing."""
        packages = dict.fromkeys(library.partition(".")[0] for library in self.libraries)
        missing = [package for package in packages if importlib.util.find_spec(package) is None]
        if not missing:
            return None
        command = self.install or f"pip install {' '.join(missing)}"
        return f"The exercise {self.id} needs {' and '.join(missing)}. Install it with: {command}"

    @cached_property
    def version(self) -> str:
        """Changes whenever one of its files does."""
        return digest(self.source_files(), str(self.seed))

    def source_files(self) -> Iterator[Path]:
        """The exercise's own files at any depth, and all that lie outside the exercises' folders."""
        root = self.folder.parent.parent
        yield from root.glob("conftest.py")
        yield from (self.folder / name for name in self.data)
        for folder in (self.folder, self.private_folder):
            # The fingerprints are worked out from the other files.
            yield from (path for path in whole_folder(folder) if path.name != FINGERPRINTS)
            for shared in sorted(folder.parent.glob("[!._]*")):
                if not (root / "exercises" / shared.name).is_dir():
                    yield from whole_folder(shared) if shared.is_dir() else [shared]

    def ungraded(self, status: SubmissionStatus, message: str) -> Result:
        """The result of a submission whose code was never run."""
        each = TaskStatus.GRADER_FAULT if status is SubmissionStatus.GRADER_FAULT else TaskStatus.MISSING
        score = None if status in (SubmissionStatus.GRADER_FAULT, SubmissionStatus.NEEDS_REVIEW) else 0.0
        tasks = tuple(TaskResult(task.name, each, score, task.points, message) for task in self.tasks)
        return Result(self.id, self.title, status, tasks, message)


@dataclass(frozen=True)
class Course:
    root: Path  # a folder, or the one notebook
    exercises: tuple[Exercise, ...]
    beside: tuple[Path, ...] = ()  # what lies beside that notebook and may hold its solutions

    @property
    def protected(self) -> tuple[Path, ...]:
        """What no learner process may read."""
        return self.root, *self.beside

    def exercise(self, name: str) -> Exercise:
        """Finds an exercise by its id or its folder's name."""
        for exercise in self.exercises:
            if name in (exercise.id, exercise.name):
                return exercise
        known = ", ".join(exercise.id for exercise in self.exercises)
        raise UserError(f"There is no exercise {name!r}. This course has: {known}.")


def digest(files: Iterable[Path], salt: str) -> str:
    """Line endings are ignored, because Git changes them on Windows."""
    total = hashlib.sha256(salt.encode())
    for path in files:
        total.update(path.name.encode() + hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest())
    return total.hexdigest()[:16]


def read_toml(path: Path, kind: type[Manifest]) -> Manifest:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), kind)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(f"{path}: {error}.") from error


def load_folders(root: Path) -> list[Exercise]:
    folders = sorted(path for path in (root / "exercises").glob("[!._]*") if path.is_dir())
    settings = root / "solutions" / "course.toml"
    seed = read_toml(settings, CourseFile).seed if settings.exists() else 0
    exercises: dict[str, Exercise] = {}
    for folder in folders:
        path = folder / "exercise.toml"
        manifest = read_toml(path, ExerciseFile)
        if manifest.id in exercises:
            raise UserError(f"{path}: {exercises[manifest.id].folder.name} has the id {manifest.id!r} too.")
        if problem := _problem_with_tasks(manifest.tasks) or _problem_with_files(folder, manifest):
            raise UserError(f"{path}: {problem}")
        exercises[manifest.id] = Exercise(**msgspec.structs.asdict(manifest), folder=folder, seed=seed)
    return list(exercises.values())


def _problem_with_tasks(tasks: tuple[Task, ...]) -> str | None:
    by_name = {task.name: task for task in tasks}
    if len(by_name) < len(tasks):
        return "two tasks have the same name. Rename one."
    for task in tasks:
        for used in task.uses:
            if used not in by_name:
                return f"{task.name} uses {used!r}, which is not a task here. Remove it from `uses`."
            if by_name[used].traced:
                return f"{used} is traced, so it can have no stand-in. Remove it from `uses` of {task.name}."
    try:
        TopologicalSorter({task.name: task.uses for task in tasks}).prepare()
    except CycleError as error:
        cycle = " -> ".join(error.args[1])
        return f"`uses` has a cycle ({cycle}), so answers could just call each other. Remove one link."
    return None


def _problem_with_files(folder: Path, manifest: ExerciseFile) -> str | None:
    for name in ("lesson.py", "test_public.py", *manifest.data):
        if Path(name).is_absolute() or ".." in Path(name).parts or not (folder / name).is_file():
            return f"{name} is not a file in this exercise's folder. Add it there."
    return None


def whole_folder(folder: Path) -> list[Path]:
    """Its files at any depth, without caches and hidden files."""

    def is_content(path: Path) -> bool:
        parts = path.relative_to(folder).parts
        return path.is_file() and not any(part.startswith(".") or part == "__pycache__" for part in parts)

    return sorted(filter(is_content, folder.rglob("*")))
