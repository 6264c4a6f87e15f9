"""What a running notebook or script has defined so far, and the source behind it."""

import ast
import inspect
import linecache
import os
import re
import sys
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.source.reading import Cell

# Where Python, VS Code and JupyterLab say which file is running.
FILE_VARIABLES = ("__file__", "__vsc_ipynb_file__", "__session__")


@dataclass(frozen=True)
class Kernel:
    namespace: dict[str, Any]

    @cached_property
    def shell(self) -> Any:
        """IPython's shell, if there is one."""
        ipython = sys.modules.get("IPython")
        return ipython.get_ipython() if ipython else None

    @property
    def shows_html(self) -> bool:
        return hasattr(self.shell, "kernel")

    @cached_property
    def file(self) -> Path | None:
        names = [*map(self.namespace.get, FILE_VARIABLES), os.environ.get("JPY_SESSION_NAME")]
        return next((Path(name) for name in names if name and isinstance(name, str)), None)

    @property
    def folder(self) -> Path:
        return self.file.parent if self.file and self.file.is_file() else Path.cwd()

    @cached_property
    def history(self) -> list[Cell]:
        """The cells run so far, as typed and numbered in the order they ran; or the script."""
        if self.shell and self.shell.user_ns is self.namespace:
            typed = self.shell.history_manager.input_hist_raw
            return [Cell(number, source) for number, source in enumerate(typed) if source]
        return [Cell(None, _source_of(str(self.file)))]

    def defined_at(self, name: str) -> tuple[int, int]:
        """When a name was last bound: larger is later."""
        binding = re.compile(rf"^[ \t]*(?:def|class)[ \t]+{name}\b|^{name}[ \t]*=(?!=)", re.MULTILINE)
        for cell in reversed(self.history):
            if found := [match.start() for match in binding.finditer(cell.source)]:
                return cell.number or 0, found[-1]
        return -1, 0

    def parsed(self, number: int) -> ast.Module | SyntaxError:
        """A cell as IPython read it, with its magics turned into calls."""
        source: str = self.shell.history_manager.input_hist_parsed[number]
        try:
            with warnings.catch_warnings(action="ignore"):
                # Only the compiler finds some errors, such as a `return` outside its function.
                compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                return ast.parse(source)
        except SyntaxError as error:
            error.text = "".join(source.split("\n")[(error.lineno or 1) - 1 :][:1])
            return error

    @cached_property
    def sources(self) -> dict[str, Cell]:
        """The cells that today's functions were compiled from, oldest first, by their code's file name."""
        values = self.namespace.values()
        functions = [inspect.unwrap(value) for value in values if inspect.isfunction(value)]
        own = [each for each in functions if getattr(each, "__globals__", None) is self.namespace]
        texts = {name: _source_of(name) for name in dict.fromkeys(f.__code__.co_filename for f in own)}
        if [cell.number for cell in self.history] == [None]:
            return {name: Cell(None, text) for name, text in texts.items() if name == str(self.file)}
        run = self.shell.history_manager.input_hist_parsed
        numbers = {source.strip(): number for number, source in enumerate(run)}
        # Code that `%run` brought in is in no cell, and needs a number all the same.
        cells = {
            name: Cell(numbers.get(text.strip(), len(run) + index), text)
            for index, (name, text) in enumerate(texts.items())
            if text
        }
        return dict(sorted(cells.items(), key=lambda item: item[1].number or 0))

    def lines_dropped(self, number: int | None) -> int:
        """IPython removes the blank lines at the top of a cell, but the learner still sees them."""
        typed = next((cell.source for cell in self.history if number and cell.number == number), "")
        return typed[: len(typed) - len(typed.lstrip())].count("\n")


def _source_of(filename: str) -> str:
    return "".join(linecache.getlines(filename))
