"""Builds a wheel of the running package without any solution. It needs no checkout and no build tool."""

import base64
import csv
import hashlib
import io
import re
import sys
import zipfile
from collections.abc import Iterable, Mapping
from email import message_from_string
from functools import cache
from importlib import metadata
from pathlib import Path

from grader import __version__
from grader.bundle import PACKAGE, TEMPLATES
from grader.course import Exercise
from grader.course.model import whole_folder
from grader.course.notebooks.exercise import NotebookExercise
from grader.source.outline import Outline
from grader.source.reading import Cell, decoded

DISTRIBUTION = "gradient-grader"
# pip would keep a full build of the same version, and with it the solutions.
VERSION = f"{__version__}+learner"
WHEEL_NAME = f"gradient_grader-{VERSION}-py3-none-any.whl"
INFO = f"gradient_grader-{VERSION}.dist-info"
NOT_NEEDED = {"grader", "otter", "nbgrader", "nose"}  # this package is them, or stands in for them


def learner_wheel(course_files: Mapping[Path, bytes]) -> bytes:
    """`course_files` become its bundled course, so that a lone notebook can be checked, as in Colab."""
    # Only code and page templates: sample submissions and scaffolds hold answers.
    modules = [path for path in whole_folder(PACKAGE) if _is_package_file(path)]
    pages = [path for path in whole_folder(TEMPLATES) if path.parent == TEMPLATES]
    files = {f"grader/{path.relative_to(PACKAGE).as_posix()}": path.read_bytes() for path in modules}
    files |= {f"grader/bundled/templates/{path.name}": path.read_bytes() for path in pages}
    files |= {f"grader/bundled/{path.as_posix()}": content for path, content in course_files.items()}
    files |= {f"{INFO}/{name}": text.encode() for name, text in _metadata().items()}
    files[f"{INFO}/RECORD"] = _record(files).encode()
    return zipped(files)


def zipped(files: Mapping[str, bytes], executable: Iterable[str] = ()) -> bytes:
    """The same files always give the same bytes."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode is ignored
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            writer.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def own_requirements() -> list[str]:
    """The names of the packages that this one always needs."""
    lines = (line for line in metadata.requires(DISTRIBUTION) or () if "extra ==" not in line)
    return [re.split(r"[^\w.-]", line, maxsplit=1)[0] for line in lines]


def packages_used(exercise: Exercise) -> list[str]:
    """The names of the installed packages that an exercise imports, as pip knows them."""
    libraries = ["numpy", *exercise.libraries]
    if isinstance(exercise, NotebookExercise):
        libraries += _imported_by(exercise)
    modules = {library.partition(".")[0] for library in libraries} - sys.stdlib_module_names
    providers = _providers() if len(modules) > 1 else {}
    return sorted({providers.get(module, [module])[0] for module in modules})


def _imported_by(exercise: NotebookExercise) -> set[str]:
    tests = (test.source for question in exercise.assignment.questions for test in question.tests)
    helpers = ((exercise.folder / name).read_bytes() for name in exercise.data if name.endswith(".py"))
    sources = (*(cell.solved for cell in exercise.assignment.cells), *tests, *map(decoded, helpers))
    statements = Outline(Cell(None, source) for source in sources).statements
    return {name for each in statements for name in each.imports if name in _providers()} - NOT_NEEDED


def extra_requirements(exercise: Exercise) -> list[str]:
    """Those of them that this package does not bring."""
    return [name for name in packages_used(exercise) if name.lower() not in own_requirements()]


_providers = cache(metadata.packages_distributions)


def _is_package_file(path: Path) -> bool:
    folders = [folder for folder in path.parents if folder.is_relative_to(PACKAGE)]
    is_in_a_package = all((folder / "__init__.py").is_file() for folder in folders)
    return is_in_a_package and path.suffix in (".py", ".typed", ".json")


def _metadata() -> dict[str, str]:
    installed = metadata.distribution(DISTRIBUTION)
    fields = message_from_string(installed.read_text("METADATA") or "")
    fields.replace_header("Version", VERSION)
    # The description is the README, which shows answers.
    kept = "".join(
        f"{name}: {value}\n" for name, value in fields.items() if not name.startswith("Description")
    )
    licences = {
        f"licenses/{name}": installed.read_text(f"licenses/{name}") or ""
        for name in fields.get_all("License-File", [])
    }
    return licences | {
        "METADATA": kept,
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: {DISTRIBUTION}\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
    }


def _record(files: Mapping[str, bytes]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        writer.writerow((name, f"sha256={digest}", len(content)))
    writer.writerow((f"{INFO}/RECORD", "", ""))
    return text.getvalue()
