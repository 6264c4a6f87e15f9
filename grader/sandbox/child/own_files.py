"""The files that came with a submission: puts them in its folder, and imports its modules."""

import __future__

import ast
import errno
import linecache
import os
import sys
from collections.abc import Callable, Mapping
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

    def import_with(self, run: Callable[[CodeType, dict[str, Any], int], None]) -> None:
        """Its modules run statement by statement too, so that asking for input loses no definition."""

        class StatementLoader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                source = self.get_data(self.path)
                flags = compile(source, self.path, "exec", dont_inherit=True).co_flags & POSTPONED
                for node in ast.parse(source).body:
                    with telling_what_is_caught(node) if b"except" in source else nullcontext():
                        code = compile(ast.Module([node], []), self.path, "exec", flags, dont_inherit=True)
                    run(code, vars(module), node.lineno)

        def finder_for(folder: str) -> FileFinder:
            if os.path.abspath(folder) + os.sep not in self:
                raise ImportError
            return FileFinder(os.path.abspath(folder), (StatementLoader, [".py"]))

        sys.path_hooks.insert(0, finder_for)
        sys.path.insert(0, os.getcwd())
        sys.path_importer_cache.pop(os.getcwd(), None)
