"""What a statement may change, besides the names that it binds. Nothing is run to find out."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from grader.source.compiled import Statement
from grader.source.dependencies import Dependencies
from grader.source.names import called_name, root_of

FILES = "<files>"  # stands for them among the names
SETTINGS = "<settings>"  # of any library
SAVES = re.compile(
    r"to_(csv|json|excel|parquet|pickle|sql)|save\w*|write\w*|dump|extractall|ma?ke?dirs?|copy\w+|shutil"
)
OPENS = re.compile(r"(im)?read\w*|load\w*|open|genfromtxt|listdir|glob|exists|isfile|connect")
DRAWS = re.compile(r"plt|pyplot|pylab|sns|\w*plot(s|_\w+)?|hist|scatter|figure|imshow")
RANDOM = re.compile(r"rand\w*|shuffle|sample|\w*_split|fit\w*|permutation|choices?|rvs|torch|normal|uniform")
_SHOWS = re.compile(rf"{DRAWS.pattern}|p?print|display|clear_output|show|head|tail|describe|info|assert\w*")
_CHANGES = re.compile(
    rf"{RANDOM.pattern}|integers|pop\w*|step|train\w*|update|setdefault|\w+_"
    r"|sort|reverse|append|extend|insert|remove|discard|clear"
)
_IN_PLACE = re.compile(r"next|i(add|sub|mul)|set(attr|item)|heap\w+|shuffle|put|copyto|fill_diagonal|insort")
_PURE = re.compile(
    r"len|range|int|float|str|bool|abs|round|sum|mean|median|std|var|(arg|idx)?(min|max)|any|all|dot|count|copy"
    r"|predict\w*|score|format|join|split|astype|tolist|unique|value_counts|groupby|agg|corr|sort_\w+|drop\w*"
    r"|merge|isn\w+|isin|cumsum|item|array|linspace|arange|zeros|ones|meshgrid|sqrt|exp|log|norm|zip|enumerate"
)
_TAKING_PART = ("decorator_list", "bases")
_CANVAS = re.compile(r"plt|pyplot|sns|fig|ax(\d|s|es)?")
_SETS = re.compile(r"\w*seed\w*|set\w*|use|rc|filterwarnings|append|insert|update|chdir|register\w*")
_VIEWS = re.compile(
    r"as(any)?array|reshape|ravel|view|get\w*|transpose|squeeze|\w*numpy|detach|items|values|zip|enumerate"
    r"|parameters|flatten|twin[xy]|add_\w+|gc[af]|fit|iter|make_pipeline|[A-Z]\w*"
)


class _Invocation(NamedTuple):
    root: str  # `np` in `np.random.shuffle(deck)`
    name: str  # `shuffle`
    arguments: dict[int | str | None, str]  # the root of each
    is_bare: bool  # its value is not used
    is_in_place: bool


class _Facts(NamedTuple):
    calls: list[_Invocation]
    assignments: list[tuple[set[str], ast.expr]]


class Effects:
    def __init__(self, dependencies: Dependencies) -> None:
        statements, self._modules = dependencies.statements, dependencies.modules
        self._definitions = defaultdict(list)
        for statement in (statement for statement in statements if statement.is_function):
            for name in statement.names.declares | statement.binds:  # methods too
                self._definitions[name].append(statement)
        self._reach = dependencies.reach
        self._actions = [s for s in statements if not (s.is_function or s.only_declares)]
        self._variables = set[str]().union(*(s.binds for s in self._actions))
        remembering = (name for each in statements if _has_mutable_default(each) for name in each.binds)
        self._functions = self._definitions.keys() - self._variables - set(remembering)
        self._shared = self._aliases(self._actions)
        self._inside: dict[Statement, set[str]] = {}
        self._changes: dict[Statement, set[str]] = {}
        self._figures = set[str]().union(*(s.binds for s in self._actions if self.uses(s, DRAWS)))

    def uses(self, statement: Statement, words: re.Pattern[str]) -> bool:
        """Whether it, or a function that it calls, has such a name in it."""
        return any(has_word(each, words) for each in self._with_functions(statement))

    def _with_functions(self, statement: Statement) -> list[Statement]:
        called = self._reach(statement.names.reads & self._definitions.keys())
        return [statement, *(each for name in called for each in self._definitions.get(name, ()))]

    @cached_property
    def within_reach(self) -> dict[Statement, set[str]]:
        """For each statement that is not known to be harmless, all that it could possibly change."""
        links, acting = defaultdict[str, set[str]](set), {}
        for statement in self._actions:
            involved = self._with_functions(statement)
            names = statement.binds.union(*(each.names.reads | each.names.changes for each in involved))
            objects = set(names - self._modules - self._functions - (vars(builtins).keys() - self._variables))
            calls = [call for each in involved for call in _facts(each).calls if not self._is_harmless(call)]
            stores = set[str]().union(*(each.names.stores for each in involved))
            if calls or stores or "break" in statement.source:  # which leaves an iterator half used
                sets = any(map(self._may_set, calls))
                more = {name for name, is_so in ((SETTINGS, sets), (FILES, "open" in names)) if is_so}
                acting[statement] = objects, stores & names | more
            for name in objects if calls or stores or statement.binds else ():
                links[name] |= objects
        return {each: _closure(objects, links) | more for each, (objects, more) in acting.items()}

    def _may_set(self, call: _Invocation) -> bool:
        is_library = call.root in self._modules and call.root != "grader"
        return is_library and bool(call.is_bare or _SETS.fullmatch(call.name))

    def _is_harmless(self, call: _Invocation) -> bool:
        is_own = call.root == call.name and call.name in self._functions  # its body is looked at too
        is_known = _SHOWS.fullmatch(call.name) or _PURE.fullmatch(call.name) or _CANVAS.fullmatch(call.root)
        return bool(is_own or is_known) and not call.is_in_place

    def touched_by(self, statement: Statement) -> set[str]:
        if statement not in self._changes:
            own = self._registered_with(statement) if statement.is_function else self._changed(statement)
            changed = _closure(own, self._shared)
            saves = not statement.is_function and self.uses(statement, SAVES)
            self._changes[statement] = changed | statement.binds | ({FILES} if saves else set())
        return self._changes[statement]

    def _registered_with(self, definition: Statement) -> set[str]:
        """What its decorators, such as `@shapes.register`, and its base classes may keep it in."""
        roots = {root_of(each) for part in _TAKING_PART for each in getattr(definition.node, part, ())}
        own = (each for root in roots for each in self._definitions.get(root, ()))
        return roots.union(*(each.names.changes for each in own)) - self._modules - {""}

    def _changed(self, statement: Statement) -> set[str]:
        changed = set[str]().union(*map(self._changed_by_call, _facts(statement).calls))
        return changed - {""} - self._functions | statement.names.stores

    def _changed_by_call(self, call: _Invocation) -> set[str]:
        involved, is_library = {call.root, *call.arguments.values()}, call.root in self._modules
        if call.name in self._definitions and not is_library:
            return self._changed_through(call) | involved & self._figures
        if _SHOWS.fullmatch(call.name) or is_library and _SHOWS.fullmatch(call.root):
            return involved & self._figures
        changes_arguments = call.is_bare or call.is_in_place or _IN_PLACE.fullmatch(call.name)
        if is_library or call.root == call.name and hasattr(builtins, call.name):
            sets = call.is_bare and is_library and _SETS.fullmatch(call.name)
            return (involved if sets else involved - {call.root}) if changes_arguments else set()
        return {call.root} if changes_arguments or _CHANGES.fullmatch(call.name) else set()

    def _changed_through(self, call: _Invocation) -> set[str]:
        changed = {call.root}
        for definition in self._definitions[call.name]:
            if definition not in self._inside:
                self._inside[definition] = set()  # it may call itself
                self._inside[definition] = _closure(self._changed(definition), self._aliases([definition]))
            inside, node = self._inside[definition], definition.node
            changed |= inside - _local_names(definition)
            names = [each.arg for each in node.args.args] if isinstance(node, ast.FunctionDef) else []
            for key, root in call.arguments.items():
                name = names[key] if isinstance(key, int) and key < len(names) else key
                if name in inside or (inside and name not in names):
                    changed.add(root)
        return changed

    def _aliases(self, statements: Iterable[Statement]) -> dict[str, set[str]]:
        """Names that may stand for one object, or for parts of it."""
        shared = defaultdict[str, set[str]](set)
        for facts in map(_facts, statements):
            for targets, value in facts.assignments:
                for source in set(self._held_by(value)) - self._modules - self._functions:
                    shared[source] |= targets
                    for target in targets:
                        shared[target].add(source)
        return shared

    def _held_by(self, value: ast.AST) -> Iterator[str]:
        parts: Iterable[ast.AST] = ()
        if isinstance(value, ast.Name):
            yield value.id
        elif isinstance(value, ast.Attribute | ast.Subscript):
            parts = [value.value]
        elif isinstance(value, ast.Call):
            name = called_name(value)
            if _VIEWS.fullmatch(name) or name in self._definitions:
                receiver = [value.func] if isinstance(value.func, ast.Attribute) else []
                parts = [*receiver, *(() if name == "fit" else (*value.args, *value.keywords))]
        elif isinstance(value, ast.BinOp):
            parts = [side for side in (value.left, value.right) if isinstance(side, ast.List)]
        elif isinstance(value, ast.List | ast.Tuple | ast.Dict | ast.IfExp | ast.keyword):
            parts = ast.iter_child_nodes(value)
        for part in parts:
            yield from self._held_by(part)


@lru_cache(maxsize=16_384)
def has_word(statement: Statement, words: re.Pattern[str]) -> bool:
    return any(map(words.fullmatch, statement.mentions))


def is_meant_to_change(statement: Statement) -> bool:
    calls = _facts(statement).calls
    return any(call.is_bare and (call.is_in_place or _CHANGES.fullmatch(call.name)) for call in calls)


def _has_mutable_default(statement: Statement) -> bool:
    defaults = statement.node.args.defaults if isinstance(statement.node, ast.FunctionDef) else []
    return any(isinstance(each, ast.List | ast.Dict | ast.Set) for each in defaults)


def _closure(names: set[str], shared: dict[str, set[str]]) -> set[str]:
    found, pending = set(names), list(names)
    while pending:
        pending += (new := shared.get(pending.pop(), set()) - found)
        found |= new
    return found


@lru_cache(maxsize=4_096)
def _local_names(definition: Statement) -> set[str]:
    words = {getattr(node, "id", None) or getattr(node, "arg", "") for node in ast.walk(definition.node)}
    return words - definition.names.reads - definition.names.changes


@lru_cache(maxsize=4_096)
def _facts(statement: Statement) -> _Facts:
    facts, bare = _Facts([], []), set[ast.AST]()
    for node in ast.walk(statement.node):
        match node:
            case ast.Expr(value):
                bare.add(value)
            case ast.Assign(targets, value):
                parts = (part for target in targets for part in getattr(target, "elts", [target]))
                facts.assignments.append((set(map(root_of, parts)) - {""}, value))
            case (
                ast.For(target, value)
                | ast.comprehension(target, value)
                | ast.NamedExpr(target, value)
                | ast.withitem(value, ast.expr() as target)
                | ast.AnnAssign(target, _, ast.expr() as value)
            ):
                facts.assignments.append((set(map(root_of, getattr(target, "elts", [target]))) - {""}, value))
            case ast.Call(_, positional, keywords):
                arguments: dict[int | str | None, str] = dict(enumerate(map(root_of, positional)))
                arguments |= {each.arg: root_of(each.value) for each in keywords}
                in_place = not arguments.keys().isdisjoint(("inplace", "out", "copy", "file"))
                facts.calls.append(
                    _Invocation(root_of(node), called_name(node), arguments, node in bare, in_place)
                )
    return facts
