"""Reads what is not plain Python with IPython's own transformer, keeping every line where it was."""

import ast
import re
from functools import cache
from typing import Any, NamedTuple

# These run their code in the notebook's own namespace, so the code alone means the same and has line numbers.
WRAPPERS = ("time", "capture", "prun")
WRITERS = ("writefile", "file")
# What a later answer can depend on. Other line magics only show or measure something.
FETCHING = ("store", "load")  # from an earlier sitting, or into the editor
FORGETTING = ("reset", "reset_selective", "xdel")
SETTING_UP = (*WRITERS, *FETCHING, "run", "pylab", "cd", "env", "set_env")
COMMANDS = (*FETCHING, "system", "getoutput", "pip", "conda", "mamba", "uv", "sx", "sc")
MAX_MAGIC_LINES = 100  # in one statement: IPython reads the whole text again for each

_WRAPS_A_CELL = re.compile(rf"%%({'|'.join(WRAPPERS)})\b")
_AUTOMAGIC = re.compile(r"(pip|conda|run|cd|ls|pylab|matplotlib) +[\w./'\"-]")
_MATPLOTLIB = re.compile(r"(?m)^%matplotlib (\w+) *$")
_COLAB_EXPORT = re.compile(
    rf"^(# Commented out IPython magic.*\n)(# {_WRAPS_A_CELL.pattern}.*\n(?:#.*\n?)*)", re.MULTILINE
)


class Magic(NamedTuple):
    name: str
    arguments: str
    body: str | None = None  # of a cell magic

    @property
    def is_command(self) -> bool:
        """For a shell, or in another language."""
        return self.name in COMMANDS or (self.body is not None and self.name not in (*WRITERS, "timeit"))

    @property
    def file(self) -> str:
        """What `%run` runs, or `%%writefile` writes."""
        words = (word.strip("'\"") for word in self.arguments.split() if not word.startswith("-"))
        return next(words, "").removeprefix("./")


@cache
def _transformer() -> Any:
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager()  # type: ignore[no-untyped-call]


def prepared(source: str) -> str:
    """Colab exports a timed cell as comments. The commonest magic is not worth loading IPython for."""
    if '"""' not in source and "'''" not in source:
        source = _MATPLOTLIB.sub(r"get_ipython().run_line_magic('matplotlib', '\1')", source)
    return _COLAB_EXPORT.sub(lambda cell: cell[1] + re.sub(r"(?m)^# ?", "", cell[2]), source)


def cell_as_python(lines: list[str]) -> list[str]:
    """Takes off pasted prompts and a common indent, and reads a cell magic."""
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    rest = [f"{line}\n" for line in lines[first:]]
    for transform in _transformer().cleanup_transforms:
        rest = transform(rest)
    if rest and _WRAPS_A_CELL.match(rest[0]):
        # What `%%capture out` would have kept is then known to be missing.
        kept = re.fullmatch(r"%%capture(?: +--\S+)* +([A-Za-z_]\w*)\s*", rest[0])
        binding = f"{kept[1]} = get_ipython().run_cell_magic('capture', '', '')" if kept else ""
        return [*lines[:first], binding, *cell_as_python(_bare(rest[1:]))]
    for transform in _transformer().line_transforms:
        rest = transform(rest)
    return [*lines[:first], *_bare(rest)]


def statement_as_python(lines: list[str]) -> list[str]:
    """Reads line magics and shell escapes."""
    text = [f"{line}\n" for line in lines]
    text[0] = "%" * bool(_AUTOMAGIC.match(text[0])) + text[0]
    for _ in range(MAX_MAGIC_LINES):
        try:
            changed, rewritten = _transformer().do_one_token_transform(text)
        except Exception:  # the tokenizer raises several kinds on broken code
            break
        if not changed:
            break
        # A magic that was continued with backslashes is now one line.
        at = next((index for index, line in enumerate(rewritten) if line != text[index]), 0) + 1
        text = [*rewritten[:at], *["\n"] * (len(text) - len(rewritten)), *rewritten[at:]]
    return _bare(text)


def _bare(lines: list[str]) -> list[str]:
    return [line.removesuffix("\n") for line in lines]


def magic_in(node: ast.stmt) -> Magic | None:
    """The magic that a statement calls, as IPython's transformer and nbconvert's scripts write it."""
    match node.value if isinstance(node, ast.Expr | ast.Assign) else None:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            texts = [text for part in arguments if isinstance(text := getattr(part, "value", None), str)]
            if method in ("run_line_magic", "run_cell_magic") and len(texts) in (2, 3):
                return Magic(*texts)
            if method in COMMANDS:
                return Magic(method, " ".join(texts))
    return None


def leave_colab(node: ast.stmt) -> None:
    """Colab's working folder is /content. Here it is another."""
    for part in ast.walk(node):
        if isinstance(part, ast.Constant) and isinstance(part.value, str) and "\n" not in part.value:
            part.value = re.sub(r"(?<![\w/])/content(/|$)", "./", part.value)
