"""The files that came with a submission: puts them in its folder, and imports its modules."""

import __future__

import ast
import errno
import linecache
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from grader.protocol.loading import telling_what_is_caught

POSTPONED = __future__.annotations.compiler_flag
BAD_NAMES = (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.EINVAL, errno.EILSEQ)


class OwnFiles:
    """Holds the filename of any code that is the learner's own."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._cells = sources
        self._folder = os.getcwd() + os.sep
        for filename, source in sources.items():  # as in a notebook, so that `inspect.getsource` works
            linecache.cache[filename] = (len(source), None, f"{source}\n".splitlines(True), filename)

    def __contains__(self, filename: object) -> bool:
        return filename in self._cells or str(filename).startswith(self._folder)

    def write(self, files: Mapping[str, bytes]) -> str:
        """Returns what went wrong, if the machine is at fault."""
        for name, content in files.items():
            try:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content)
            except (OSError, ValueError) as error:
                # With a bad name, whatever needs the file will miss it, and say so.
                if isinstance(error, OSError) and error.errno not in BAD_NAMES:
                    return str(error.strerror)
        return ""

    def import_with(self, run_file: Callable[[str, dict[str, Any]], None]) -> None:
        class StatementLoader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                run_file(self.path, vars(module))

        def finder_for(folder: str) -> FileFinder:
            if os.path.abspath(folder) + os.sep not in self:
                raise ImportError
            return FileFinder(os.path.abspath(folder), (StatementLoader, [".py"]))

        sys.path_hooks.insert(0, finder_for)
        sys.path.insert(0, os.getcwd())
        sys.path_importer_cache.pop(os.getcwd(), None)


def statements_of(path: str) -> Iterator[tuple[CodeType, int]]:
    """With their lines. They run one by one, so that asking for input loses no definition."""
    source = Path(path).read_bytes()
    flags = compile(source, path, "exec", dont_inherit=True).co_flags & POSTPONED
    for at, node in enumerate(ast.parse(source).body):
        if at and isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue  # alone, it would be taken for the docstring
        with telling_what_is_caught(node) if b"except" in source else nullcontext():
            code = compile(ast.Module([node], []), path, "exec", flags, dont_inherit=True)
        yield code, node.lineno
