"""The large libraries that submissions use."""

from collections.abc import Sequence

from grader.source.compiled import Statement
from grader.source.outline import lesson_outline
from grader.source.program import Program

# Libraries that students reach for, and the modules to load when their code names one.
POPULAR = {
    "matplotlib": ("matplotlib.pyplot",),
    "pylab": ("matplotlib.pyplot",),
    "autograd": ("autograd", "autograd.numpy"),
    "pandas": ("pandas", "pandas.core.reshape.reshape", "grader.values.frames"),
    "scipy": ("scipy.optimize",),
    "sklearn": ("sklearn.linear_model", "sklearn.metrics", "sklearn.model_selection", "sklearn.datasets"),
    "seaborn": ("matplotlib.pyplot", "seaborn"),
    "sympy": ("sympy",),
    "tensorflow": ("tensorflow", "keras"),
    "keras": ("tensorflow", "keras"),
    "torch": ("torch", "torch._dynamo"),  # an optimizer imports that
    "IPython": ("IPython.display", "IPython.core.interactiveshell"),
}
IN_PARTS = {"scipy", "sklearn"}  # each sub-package is loaded when it is first imported
NOTEBOOK_NAMES = frozenset({"display", "get_ipython"})
DRAWING_METHODS = frozenset({"plot", "hist", "boxplot"})


def libraries_in(statement: Statement) -> set[str]:
    found = POPULAR.keys() & statement.imports
    if statement.names.reads & NOTEBOOK_NAMES:
        found.add("IPython")
    if statement.magic and statement.magic.name in POPULAR:
        found.add(statement.magic.name)
    return found


def to_preload(program: Program, statements: Sequence[Statement]) -> tuple[str, ...]:
    """What to load once, ahead of many submissions. It changes only how long they take."""
    used = {library for statement in statements for library in libraries_in(statement)}
    used |= {library for library in POPULAR for script in program.scripts.values() if library in script}
    if program.live:
        used = {library for library in POPULAR if library.encode() in program.live.pickled}
    if "pandas" in used and any(DRAWING_METHODS & statement.mentions for statement in statements):
        used.add("matplotlib")
    modules = (module for library, modules in POPULAR.items() if library in used for module in modules)
    # Only the course's: the warm parent is not confined, and serves everyone.
    taught = (name for each in lesson_outline(program.exercise).statements for name in each.names.modules)
    parts = sorted(name for name in taught if name.partition(".")[0] in used & IN_PARTS)
    return tuple(dict.fromkeys([*program.exercise.libraries, *modules, *parts]))
