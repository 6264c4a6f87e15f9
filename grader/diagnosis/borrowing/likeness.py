"""How alike two pieces of code are, and which of their variables play the same part."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Container
from functools import lru_cache

from grader.source.sites import Code, code_of

Bag = frozenset[tuple[str, int]]
# Brackets, dots and commas say little. Nor does the module that a function comes from.
TOKEN = re.compile(r"#.*|\b(?:np|numpy|math)\.|(\d*\.\d+|\w+|\*\*|//|[<>=!]=|[-+*/%@<>\[])")
SCAFFOLDING = frozenset({"return", "if", "elif", "else", "while", "for", "in", "pass"})


@lru_cache(maxsize=8192)
def bag_of(text: str) -> Bag:
    """Its tokens, numbered so that repeats count."""
    counts = Counter(filter(None, TOKEN.findall(text)))
    return frozenset((token, repeat) for token, count in counts.items() for repeat in range(count))


def tokens_in(text: str) -> Counter[str]:
    """Those that do some of the work."""
    return Counter(token for token, _ in bag_of(text) if token not in SCAFFOLDING)


def anonymous(tokens: Counter[str], variables: Container[str]) -> Counter[str]:
    return Counter("" if token in variables else token for token in tokens.elements())


def unlikeness(one: frozenset[object], other: frozenset[object]) -> float:
    """From 0 for the same members to 1 for none in common."""
    return 1 - 2 * len(one & other) / (len(one) + len(other) or 1)


@lru_cache(maxsize=2048)
def terms_of(text: str) -> frozenset[Bag]:
    """What is multiplied by what, which a bag of the whole does not show."""
    code = code_of(text)
    products = (node for node in code.each(ast.BinOp) if isinstance(node.op, ast.Mult)) if code else ()
    return frozenset(bag_of(ast.unparse(node)) for node in products if code and node in code.terms)


@lru_cache(maxsize=2048)
def target_of(text: str) -> str:
    """What a line assigns to, if anything."""
    return found[1] if (found := re.match(r"(\w+)\S* *[-+*/]?=[^=]", text)) else ""


@lru_cache(maxsize=256)
def roles_in(code: Code) -> dict[str, frozenset[object]]:
    """For each variable, how it is set and used, in terms that do not depend on any variable's name."""
    parts = dict.fromkeys(code.variables, "") | {name: str([at]) for at, name in enumerate(code.parameters)}

    def words(node: ast.expr) -> set[str]:
        return {parts.get(token, token) for token, _ in bag_of(code.text(node))}

    unset = [name for name in code.outside_names if name not in code.callees and name not in ("np", "math")]
    roles: defaultdict[str, set[object]] = defaultdict(
        set, {name: set() for name in [*code.variables, *unset]}
    )
    for node in code.each(ast.Name):
        if node.id not in roles:
            continue
        parent = code.parents[node]
        kind = "Assign" if isinstance(parent, ast.AugAssign) else type(parent).__name__
        roles[node.id].add((kind, type(node.ctx), getattr(parent, "attr", code.is_called(node))))
        if isinstance(node.ctx, ast.Load):
            if isinstance(parent, ast.expr):
                roles[node.id].update(("beside", word) for word in words(parent))
            continue
        setter = code.parents[parent] if isinstance(parent, ast.Tuple) else parent
        roles[node.id].add(("set at", code.depth(setter)))
        if source := getattr(setter, "iter", None) or getattr(setter, "value", None):
            roles[node.id].update(("from", word) for word in words(source))
    return {name: frozenset(role) for name, role in roles.items()}


def _working_copy(code: Code, parameter: str) -> str:
    """The variable that starts out as the parameter, and changes in its place."""
    copy = re.compile(rf"(np\.(as)?array\(|np\.copy\(|float\()?{parameter}(\.copy\(\))?(, .*)?\)?")
    for node in code.each(ast.Assign) if len(code.variables[parameter]) == 1 else ():
        targets, values = (getattr(side, "elts", [side]) for side in (node.targets[0], node.value))
        for target, value in zip(map(code.text, targets), map(code.text, values), strict=False):
            if copy.fullmatch(value) and len(code.variables.get(target, ())) > 1:
                return target
    return parameter


def matches(donor: Code, code: Code) -> dict[str, dict[str, float]]:
    """For each of the donor's variables, how well each of the learner's would stand for it, best first."""
    pairs = zip(donor.parameters, code.parameters, strict=False)
    # Where the donor moves its parameter, the learner may move a copy.
    same_place = {(a, _working_copy(code, b) if len(donor.variables[a]) > 1 else b) for a, b in pairs}
    found = {}
    for theirs, their_role in roles_in(donor).items():
        fits = {}
        for mine, my_role in roles_in(code).items():
            fit = 1 - unlikeness(their_role, my_role) + 0.2 * (theirs == mine)
            if (theirs, mine) in same_place:
                fit += 0.6
            elif mine in code.parameters:
                fit -= 0.6 if theirs in donor.parameters else 0.2
            is_same_kind = (theirs in donor.callees) == (mine in code.callees)
            if is_same_kind or mine in code.unused or (theirs, mine) in same_place:
                fits[mine] = fit
        found[theirs] = dict(sorted(fits.items(), key=lambda pair: -pair[1]))
    return found
