"""The folder in which tests run. It has the notebook's data, and no learner process can reach it."""

import ast
import importlib
import os
import posixpath
import re
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from grader.course.notebooks.exercise import NotebookExercise
from grader.judge.cells.compiling import CompiledTest
from grader.judge.cells.substitutes import substitute_files
from grader.judge.cells.surroundings import Surroundings
from grader.judge.remote import Remote
from grader.source.compiled import Statement

# Reading one of these runs no code, and none can be imported.
_SUFFIXES = "csv|tsv|txt|json|dat|npy|npz|png|jpe?g|svg|pdf|html|md|log|xlsx|parquet"
_EXCHANGED = re.compile(rf"(?i)(\./)?(\w[\w -]*/)*\w[\w. -]*\.({_SUFFIXES})")


class TestFolder:
    def __init__(self, exercise: NotebookExercise) -> None:
        self._temporary = TemporaryDirectory(prefix="grader-tests-")
        self.path = Path(self._temporary.name, "notebook")  # its data may be one folder up
        self._modules: dict[str, ModuleType] = {}
        self.data = {*exercise.data, *exercise.packed.test_data}
        self._withheld = set(exercise.packed.test_data)
        files = {name: (exercise.folder / name).read_bytes() for name in self.data}
        for name, content in (substitute_files({"nose", "otter"}) | files).items():
            self._write(name, content)
        self._importable = {path.stem for path in self.path.iterdir() if path.suffix in ("", ".py")}

    def close(self) -> None:
        self._temporary.cleanup()

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Its modules are put away afterwards, since another exercise may have others of the same name."""
        known = set(sys.modules)
        sys.modules.update(self._modules)
        sys.path.insert(0, str(self.path))
        importlib.invalidate_caches()
        try:
            with chdir(self.path):
                yield
        finally:
            sys.path.remove(str(self.path))
            for name in sys.modules.keys() - known:
                if name.partition(".")[0] in self._importable:
                    self._modules[name] = sys.modules.pop(name)

    def named_by(self, test: CompiledTest) -> list[str]:
        """Files that the test or the learner's code may write for the other to read."""
        names = {os.path.normpath(text) for text in test.texts if _EXCHANGED.fullmatch(text)}
        return sorted(names - set(map(os.path.normpath, self.data)))

    def exchange(self, name: str, remote: Remote, agreed: dict[str, bytes | None]) -> None:
        """The learner's process reads its own file, so that a link in its folder leads nowhere new."""
        path, learners = self.path / name, remote.module("pathlib").Path
        ours = path.read_bytes() if path.is_file() else None
        with suppress(OSError):
            if ours != agreed.get(name):
                learners(name).unlink() if ours is None else learners(name).write_bytes(ours)
            else:
                path.unlink(missing_ok=True)
                ours = None
                if isinstance(theirs := learners(name).read_bytes(), bytes):
                    self._write(name, ours := theirs)
        agreed[name] = ours

    def hand_over(self, statement: Statement, around: Surroundings, remote: Remote) -> None:
        """A file that students do not get, at the moment when a test gives its name to their function."""
        for node in ast.walk(statement.node) if self._withheld else ():
            match node:
                case ast.Call(ast.Name(called), [ast.Constant(str(name)), *_]) if called in around.learners:
                    if called not in around.supplied and posixpath.normpath(name) in self._withheld:
                        remote.module("os").makedirs(posixpath.dirname(name) or ".", exist_ok=True)
                        remote.module("pathlib").Path(name).write_bytes((self.path / name).read_bytes())

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def _write(self, name: str, content: bytes) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content)
