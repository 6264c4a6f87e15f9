"""Finds the tests that cannot mean, across two processes, what they meant in one."""

import ast
import builtins
import re
from collections.abc import Sequence

from grader.judge.cells.compiling import CompiledTest
from grader.judge.cells.surroundings import Surroundings
from grader.source.names import root_of

_RUN_TEXT = {"eval", "exec", "compile", "get_ipython"}
# They run text as code, unpickle, or start programs.
_UNSAFE_MODULES = {"pickle", "cloudpickle", "dill", "joblib", "shelve", "marshal", "sympy", "numexpr", "yaml"}
_UNSAFE_MODULES |= {"subprocess", "runpy", "importlib", "doctest", "timeit"}
_UNSAFE_CALLS = re.compile(r"\b(read_pickle|allow_pickle|os\.system|os\.popen|torch\.load|pd\.eval)\b")
_WATCHES = {"MonkeyPatch", "settrace", "setprofile", "tracemalloc"}
_SHARING = {"shares_memory", "may_share_memory", "owndata"}


def refusal(test: CompiledTest, around: Surroundings) -> str | None:
    """The reason, in words that follow "Its test"."""
    if test.syntax_error:
        return f"is not Python ({test.syntax_error})"
    if any(line.lstrip().startswith("#") and "AUTOTEST " in line for line in test.lines):
        return "uses AUTOTEST. Write the assertions out"
    reads = around.reached_from(name for statement in test.statements for name in statement.names.reads)
    supplied = [supply.node for name in reads for supply in around.supplied.get(name, ())]
    trees = [*(statement.node for statement in test.statements), *supplied]
    trees += around.starred if test.reads - around.learners - vars(builtins).keys() else []
    words = _library_words(trees)
    if found := unsafe_word(trees, reads - around.learners):
        what = "a magic or a shell command" if found == "get_ipython" else f"`{found}`"
        return f"uses {what}, which could run a student's code beside the tests"
    if found := min(words & _WATCHES | reads & {"__builtins__"}, default=None):
        return f"uses `{found}`, which would not reach a student's code in its own process"
    if words & _SHARING:
        return "asks whether two arrays share their memory, but gets copies of them"
    return None


def unsafe_word(trees: Sequence[ast.AST], reads: set[str]) -> str | None:
    """What they use that could run a student's text in the judge."""
    unsafe = sorted(reads & _RUN_TEXT | _library_words(trees) & _UNSAFE_MODULES)
    return next(iter(unsafe or _UNSAFE_CALLS.findall("\n".join(map(ast.unparse, trees)))), None)


def _library_words(trees: Sequence[ast.AST]) -> set[str]:
    nodes = [node for tree in trees for node in ast.walk(tree)]
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    libraries = {each.asname or each.name.partition(".")[0] for node in imports for each in node.names}
    words = {word for node in imports for word in re.findall(r"\w+", ast.unparse(node))}
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    return words | {node.attr for node in attributes if root_of(node) in libraries or node.attr in _SHARING}
