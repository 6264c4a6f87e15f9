"""Tells code that another version of a library accepts from code that none does."""

import json
import re
import sys
from functools import cache
from pathlib import Path

from grader.protocol.calls import Raised
from grader.source.program import Program

TABLE = Path(__file__).with_suffix(".json")  # written by benchmarks/other_versions.py
# What no signature shows. Each is looked for in "DataFrame.mean: TypeError: the message".
CHANGES = {
    "numpy": (
        r"`np\.\w+` was (removed|a deprecated)|np\.sum\(generator\)|mode of fromstring is removed",
        r"Unable to avoid copy|Python integer -?\d+ out of bounds|^cross: .*3-dimensional",
    ),
    "pandas": (
        r"^DataFrame(GroupBy)?\.(mean|median|std|var|corr|cov|quantile|agg\w*): "  # of a column of text
        r".*(\bstr(ing)?\b|to numeric|>object)",
        r"Invalid value '.*' for dtype|Cannot subset columns with a tuple|Passing a set as an indexer",
        r"Invalid frequency.*(no longer supported|Did you mean)|if your strings have a consistent format",
        r"^to_(numeric|datetime): .*(invalid error value|errors must be one of)",
    ),
    "sklearn": (
        r"InvalidParameterError: .*Got '(none|auto|log|mse|mae|ls|lad|deviance|squared_loss|SAMME\.R)'",
        r"has been removed from scikit-learn",
    ),
    "matplotlib": (r"OSError: 'seaborn|gca\(\) got an unexpected keyword|keyword grid_b is not",),
    "random": (r"^Random\.(sample: .*must be a sequence|rand(int|range): .*'float' object)",),
}
_ARGUMENT = re.compile(
    r"(?:(\w+)(?:\.__init__)?\(\) )?"
    r"(?:got an unexpected keyword argument '(\w+)'|takes .* but (\d+) were given)"
)


def accepted_elsewhere(raised: Raised, program: Program) -> str | None:
    """The library, if another version of it may not have raised this."""
    said = f"{raised.called}: {raised.kind}: {raised.message}"
    changed = (library for library, signs in CHANGES.items() if re.search("|".join(signs), said, re.DOTALL))
    if library := raised.outdated or next(changed, None):
        return library
    if raised.module and "is not a package" not in raised.message:
        return _with_name(raised, program)
    if raised.kind == "TypeError" and (refused := _ARGUMENT.search(raised.message)):
        return _with_argument(refused[1], refused[2] or refused[3], program)
    return None


def _with_name(raised: Raised, program: Program) -> str | None:
    module = re.sub(r"^autograd\.(?=numpy|scipy)", "", raised.module)  # which wraps what is installed
    library, *inside = module.split(".")
    if library == "__main__" or any(library in Path(path).with_suffix("").parts for path in program.scripts):
        return None
    if library in _table() and len(inside) < 2:
        owner = f"{module}.{raised.cls}" if raised.cls else module
        return library if raised.attribute in _table()[library].get(owner, "").split() else None
    # Nothing is known of the other libraries. Students are told which versions the exercise's own have.
    taught = {"grader", *(name.partition(".")[0] for name in program.exercise.libraries)}
    return None if raised.cls or library in taught or library in sys.stdlib_module_names else library


def _with_argument(function: str | None, argument: str, program: Program) -> str | None:
    """Scikit-learn's message does not name the function."""
    if function is None:
        return "sklearn" if any(argument in each.split() for each in _table()["sklearn"].values()) else None
    if function in program.outline.defined or any(
        f"def {function}(" in each for each in program.scripts.values()
    ):
        return None
    found = [name for name, table in _table().items() if argument in table.get(f"{function}()", "").split()]
    return max(found, key=program.outline.modules.__contains__, default=None)


@cache
def _table() -> dict[str, dict[str, str]]:
    libraries: dict[str, dict[str, str]] = json.loads(TABLE.read_bytes())["libraries"]
    return libraries
