"""Writes grader/grading/other_versions.json: what only some versions of a library have.

    python benchmarks/other_versions.py OLD/bin/python NEW/bin/python ...

Each Python needs all of `LIBRARIES`. The one that runs this is surveyed too.
"""

import importlib
import inspect
import json
import pkgutil
import subprocess
import sys
import warnings
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

TABLE = Path(__file__).resolve().parents[1] / "grader" / "grading" / "other_versions.json"
LIBRARIES = ("numpy", "pandas", "scipy", "sklearn", "matplotlib")
STANDARD = "collections copy datetime enum functools heapq itertools math random statistics typing"
INTERNAL = {"tests", "conftest", "setup", "distutils", "f2py", "core", "externals", "pylab", "matlib"}
# Classes whose objects people handle, but which no module near the top offers.
DEEPER = ("pandas.core.groupby", "pandas.core.strings.accessor", "pandas.core.indexes.accessors")
DRAWING = {"Axes", "Figure", "Legend", "Colorbar"}  # of Matplotlib's hundreds of classes


def members(owner):
    found = {}
    for name in dir(owner):
        with suppress(Exception):
            found.update({} if name.startswith("_") else {name: getattr(owner, name)})
    return found


def arguments(function):
    """Its keywords, and the numbers of positional arguments that it takes."""
    parameters = inspect.signature(function).parameters.values()
    keywords = [
        each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    ]
    positional = sum(each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)
    # Few people give more than four arguments without their names.
    return [*keywords, *map(str, range(2, min(positional, 5) + 1))]


def survey():
    """For each library, the names in each module and class, and the arguments of each function."""
    names, functions = defaultdict(dict), defaultdict(dict)
    for library in (*LIBRARIES, *STANDARD.split()):
        inside = pkgutil.iter_modules(getattr(importlib.import_module(library), "__path__", []))
        parts = [each.name for each in inside if each.name[0] != "_" and each.name not in INTERNAL]
        modules = {}
        for name in (library, *(f"{library}.{part}" for part in parts), *DEEPER * (library == "pandas")):
            with suppress(Exception):
                modules[name] = importlib.import_module(name)
        owners = {name: members(module) for name, module in modules.items()}
        for value in [value for found in owners.values() for value in found.values()]:
            is_own = inspect.isclass(value) and value.__module__.partition(".")[0] == library
            if is_own and (library != "matplotlib" or value.__name__ in DRAWING):
                owners[f"{library}.{value.__name__}"] = {**members(value), "__init__": value.__init__}
        for owner, found in owners.items():
            names[library][owner] = [*found, *parts * (owner == library)]
            for name, value in found.items():
                with suppress(Exception):
                    if value.__module__.partition(".")[0] == library and not inspect.isclass(value):
                        functions[library][f"{owner}.{name}"] = arguments(value)
    versions = [f"{name} {sys.modules[name].__version__}" for name in LIBRARIES]
    return {
        "of": ", ".join([f"Python {sys.version.split()[0]}", *versions]),
        "names": names,
        "calls": functions,
    }


def differences(surveys):
    table = defaultdict(lambda: defaultdict(set))
    for here in surveys:
        for there in surveys:
            for library, owners in here["names"].items():
                for owner in owners.keys() & there["names"][library].keys():
                    table[library][owner] |= set(there["names"][library][owner]) - set(owners[owner])
            for library, calls in here["calls"].items():
                for path in calls.keys() & there["calls"].get(library, {}).keys():
                    name = path.removesuffix(".__init__").rpartition(".")[2]
                    table[library][f"{name}()"] |= set(there["calls"][library][path]) - set(calls[path])
    return {
        library: {owner: " ".join(sorted(names)) for owner, names in owners.items() if names}
        for library, owners in table.items()
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if not sys.argv[1:]:
        print(json.dumps(survey()))
    else:
        printed = (subprocess.check_output([python, __file__]) for python in (sys.executable, *sys.argv[1:]))
        surveys = [json.loads(each.splitlines()[-1]) for each in printed]
        table = {"surveyed": sorted(each["of"] for each in surveys), "libraries": differences(surveys)}
        TABLE.write_text(json.dumps(table, indent=0, sort_keys=True) + "\n", encoding="utf-8")
