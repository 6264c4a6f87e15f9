"""Finds the files beside a source notebook, or one folder up, that come with it.

Answers, other notebooks, hand-ins and gradebooks lie there too, so a file comes only if it is named.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path, PurePosixPath

from grader.course.model import whole_folder
from grader.course.notebooks.assignment import SourceNotebook

_QUOTED = re.compile(r"""(["'])([^"'\n]{1,250})\1""")
_LINKED = re.compile(r"""(?:!\[[^\]\n]*\]\(|<img [^>\n]*?src=["']|%run +(?:-\w +)*)([^\s"')]+)""")
_IMPORTED = re.compile(r"(?m)^[ \t]*(?:from +([\w.]+) +)?import +([\w., ]+|[*(])")
_SAVED_TO = re.compile(
    r"\b(?:to_\w+|save\w*|tofile|im(?:save|write)|write_\w+|dump)\((?:[\w.]*(?:join|Path)\()?[^()]*$"
)
_WRITE_MODE = re.compile(r"""(?: *,|\)?\.open\() *(?:mode *= *)?["'][wx][bt+]*["']|\)?\.write_""")
_NAMING = re.compile(
    r""" *(\w+) *= *(?:[\w.]*(?:Path|join)\((?:\w+, *)?|\w+ */ *)?(["'][^"']+["'])\)? *(#|$)"""
)
_LISTS = re.compile(r"\b(?:join|walk|glob|DATA|BASE|\w*(?i:dir|path|root|folder)\w*)\b")
_GOES_THROUGH = re.compile(r"\b(?:listdir|walk|scandir|iterdir|load_files|\w+Folder|\w+_from_directory)\(")
# Text that is a key, or the argument of a plain function that may be the learner's.
_PASSED = re.compile(
    r"""(?:\[|(?<![\w.])(?!open|load(?:txt|mat)?\(|genfromtxt|imread|read_|Path)\w+\()"""
    r""" *["'][^"'\n]*["'](?= *[]),])"""
)
_GAP = re.compile(r"(?:{[^{}]*}|\*|%\d*[sd])+")
_SECRET = re.compile(
    r"(?i)(?<![a-z])(?:answers?|sol(?:ution|n)s?|key|expected|hidden|secret|private|rubric|roster)(?![a-z])"
)
MANY = 10  # files of one type in one folder are a data set
_MARKED = re.compile(rb"BEGIN SOLUTION|# ?SOLUTION\b|HIDDEN TEST|BEGIN QUESTION")
_PRIVATE = re.compile(r"(?i)solutions?|submitted|submissions?|autograded|autograder|feedback|nbgrader_config")


def find_files(assignment: SourceNotebook, path: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those that learners get, and those that only hidden tests read."""
    cells, folder = assignment.cells, path.parent
    tests = [test for question in assignment.questions for test in question.tests]
    code = "\n".join([*(cell.solved for cell in cells), *(test.visible for test in tests)])
    given = "\n".join(cell.given or "" for cell in cells)
    hidden_code = "\n".join(test.source for test in tests)
    saved, quoted = written_names(code), {Path(name) for _, name in _QUOTED.findall(code)}

    def allowed(files: set[Path]) -> set[Path]:
        names = {file.relative_to(folder) for file in files - {path} if not _has_answers(file)}
        written = {name for name in names - quoted if name.name in saved}  # as in `DATA / "out.csv"`
        return {name for name in names - written - set(map(Path, saved)) if not _is_private(name)}

    listed = allowed({file for name in assignment.listed_files for file in _matches(folder, name, True)})
    linked = allowed({file for name in _LINKED.findall(given) for file in _matches(folder, name, False)})
    read, all_code = _read_by(code, folder)
    reached = listed | allowed(read)
    named = linked | _named_among(reached, f"{all_code}\n{list(assignment.listed_files)}", given)
    unnamed = reached - named
    # Whatever else lies in a folder may be what the hidden tests compare with.
    opened = _file_names(_PASSED.sub("", hidden_code))
    secret = {file for file in unnamed if _SECRET.search(str(file)) or file.name in opened}
    public = named | (unnamed & listed | _used_unnamed(unnamed, named, all_code)) - secret
    tested = _file_names(hidden_code)
    hidden = {file for file in unnamed if file.name in tested} | allowed(_read_by(hidden_code, folder)[0])
    return tuple(sorted(map(Path.as_posix, public))), tuple(sorted(map(Path.as_posix, hidden - public)))


def _named_among(files: set[Path], code: str, prose: str) -> set[Path]:
    names = {*_file_names(code), *re.findall(r"[\w.-]+\.\w+", prose)}
    imported = re.findall(r"\w+", " ".join(each[0] for each in _IMPORTED.finditer(code)))
    modules = {file for file in files if file.suffix == ".py" and file.with_suffix("").parts[0] in imported}
    # `data/test.csv` is not `data/key/test.csv`.
    words = {part for _, name in _QUOTED.findall(code) for part in PurePosixPath(name).parts[:-1]}
    shut = {part for file in files for part in file.parent.parts if _SECRET.search(part)} - words
    return modules | {file for file in files if file.name in names and shut.isdisjoint(file.parts)}


def _used_unnamed(unnamed: set[Path], named: set[Path], code: str) -> set[Path]:
    """The files of a folder that the code goes through, fits to a pattern or names nothing in."""
    if _GOES_THROUGH.search(code):
        return unnamed
    gapped = map(_as_pattern, _file_names(code))
    patterns = {f"*{name}" for name in gapped if name == "*" or "." in name and re.search(r"\*|^[._]", name)}
    alike = Counter((file.parent, file.suffix) for file in unnamed)
    return {
        file
        for file in unnamed
        if any(fnmatchcase(file.name, pattern) for pattern in patterns)
        or alike[file.parent, file.suffix] >= MANY
        or not any(_top(file) == _top(other) for other in named)
    }


def _as_pattern(name: str) -> str:
    return "*".join(map(escape, _GAP.split(name)))


def _top(file: Path) -> tuple[str, ...]:
    return file.parts[: 1 + (file.parts[0] == "..")]


def _file_names(code: str) -> set[str]:
    lines = (line for line in code.split("\n") if not line.lstrip().startswith("#"))
    return {re.split(r"[/\\]", name)[-1] for line in lines for _, name in _QUOTED.findall(line)}


def written_names(code: str) -> set[str]:
    """Names of files that the code saves before it reads them. A copy left lying about is a solution's."""
    is_written: dict[str, bool] = {}
    variables: dict[str, str] = {}
    for text in code.split("\n"):
        if naming := _NAMING.match(text):
            variables[naming[1]] = naming[2]
            continue
        line = re.sub(rf"{_QUOTED.pattern}|\w+", lambda word: variables.get(word[0], word[0]), text)
        for quoted in _QUOTED.finditer(line):
            before = line[max(0, quoted.start() - 200) : quoted.start()]
            is_saved = _SAVED_TO.search(before) or _WRITE_MODE.match(line, quoted.end())
            is_written.setdefault(quoted[2], bool(is_saved))
    return {name for name, written in is_written.items() if written}


def _read_by(code: str, folder: Path) -> tuple[set[Path], str]:
    """The files that it may reach, and all the code that it runs."""
    found, texts = set[Path](), [code]
    for text in texts:
        for file in set(_named(text, folder)) - found:
            found.add(file)
            if file.suffix == ".py" and not _has_answers(file):
                texts.append(file.read_text("utf-8", "replace"))
    return found, "\n".join(texts)


def _named(code: str, folder: Path) -> Iterator[Path]:
    for line in code.split("\n"):
        if not line.lstrip().startswith("#"):
            for _, name in _QUOTED.findall(line):
                yield from _matches(folder, name, "/" in name or bool(_LISTS.search(line)))
    for package, names in _IMPORTED.findall(code):
        for module in [package] if package else re.findall(r"(?:^|,) *([\w.]+)", names):
            if top := module.partition(".")[0]:
                yield from _matches(folder, f"{top}.py", False)
                yield from (file for file in _matches(folder, top, True) if file.suffix == ".py")


def _matches(folder: Path, name: str, may_be_folder: bool) -> list[Path]:
    """`name` may have gaps, as in `runs/{seed}.csv` or `*.csv`, but a gap is never a whole name."""
    relative = PurePosixPath(name.replace("\\", "/"))
    if (
        relative.is_absolute()
        or ".." in relative.parts[1:]
        or not re.search(r"\w", re.sub(r"{.*?}", "", name))
    ):
        return []
    files = []
    with suppress(OSError, ValueError):  # most quoted text is no path at all
        path = folder / relative
        pattern = _as_pattern(str(relative))
        # A bare `{name}.csv` would bring the roster.
        is_narrow = "*" in pattern and "." in pattern and not pattern.startswith("*")
        for match in folder.glob(pattern) if is_narrow else [path]:
            if match.is_file():
                files.append(match)
            elif may_be_folder and match.is_dir():
                inside = whole_folder(match)
                is_gradebook = any(file.name.startswith("gradebook.") for file in inside)
                files += [] if is_gradebook or any(file.suffix == ".ipynb" for file in inside) else inside
    return files


def _is_private(name: Path) -> bool:
    words = (*name.parts[:-1], name.stem if name.suffix in (".py", ".zip") else "")
    return any(part.startswith(".") and part != ".." for part in name.parts) or any(
        map(_PRIVATE.fullmatch, words)
    )


def _has_answers(file: Path) -> bool:
    return file.suffix == ".ipynb" or file.suffix == ".py" and bool(_MARKED.search(file.read_bytes()))
