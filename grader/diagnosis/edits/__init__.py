"""Small edits to one statement's text. They mutate solutions in `verify`, and find a learner's wrong line.

They need no right answer to borrow from, so they work in a handout too.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from grader.diagnosis.edits import expressions, omissions, statements, tokens
from grader.source.sites import Code, Replacement, code_of

# The kinds that a hidden suite must notice. The others are only tried as repairs.
MUTATIONS = frozenset({"operator", "comparison", "constant", "name", "loop bound"})

# A search stops at the first repair and has a budget. So likely rules come before unlikely ones that could
# repair the same error from another line, and rules with few edits before those with many.
RULES: tuple[Callable[[Code], Iterator[Replacement]], ...] = (
    statements.returns,
    statements.dedents,
    statements.lost_results,
    statements.missing_starts,
    statements.shared_defaults,
    tokens.carets,
    partial(tokens.operators, swaps=tokens.OPPOSITES),
    omissions.returned_counts,
    tokens.loop_bounds,
    tokens.comparisons,
    tokens.assignments,
    omissions.digits,
    tokens.signs,
    tokens.functions,
    tokens.global_names,
    tokens.constants_to_variables,
    expressions.magnitudes,
    tokens.nearby_constants,
    statements.empty_inputs,
    statements.merges,
    statements.loop_moves,
    partial(tokens.names, likely=True),
    omissions.calls,
    tokens.substitutions,
    statements.repetitions,
    statements.forks,
    partial(expressions.missing_factors, likely=True),
    partial(tokens.operators, swaps=tokens.OTHER_OPERATORS),
    expressions.swaps,
    expressions.drops,
    expressions.copies,
    omissions.means,
    omissions.conditions,
    omissions.returned_values,
    omissions.containers,
    expressions.missing_terms,
    statements.reorderings,
    statements.deletions,
    expressions.negations,
    expressions.parentheses,
    expressions.missing_numbers,
    expressions.powers,
    expressions.chain_factors,
    expressions.complements,
    tokens.targets,
    partial(tokens.names, likely=False),
    partial(expressions.missing_factors, likely=False),
    tokens.other_constants,
)


class Edit(NamedTuple):
    line: int  # from 1, in the original source
    source: str  # the whole text after the edit, which may not compile
    before: str
    after: str
    kind: str


def replacements(code: Code) -> Iterator[Replacement]:
    """The most likely repair first."""
    return (change for rule in RULES for change in rule(code))


def edits(source: str) -> Iterator[Edit]:
    """Each distinct edit of one top-level statement."""
    code = code_of(source.replace("\r\n", "\n").replace("\r", "\n"))
    if code is None:
        return
    seen = {hash(code.source)}
    for change in replacements(code):
        edited, line = code.edited(change), code.lines_of(change)[0]
        if hash(edited) not in seen:
            seen.add(hash(edited))
            after = edited[code.line_starts[line - 1] :].partition("\n")[0]
            yield Edit(line, edited, code.lines[line - 1].strip(), after.strip(), change.kind)
