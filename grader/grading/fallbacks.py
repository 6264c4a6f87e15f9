"""Finds whether a value comes from code that went on without a file or a library."""

import ast
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from errno import ENOENT
from os.path import basename

from grader.protocol.calls import Outcome, Raised
from grader.protocol.loading import Loaded
from grader.results import Place
from grader.sandbox.host.schedule import Schedule
from grader.source.compiled import Statement
from grader.source.outline import Outline
from grader.source.program import Program


def files_missed(calls: Iterable[Outcome]) -> set[str]:
    """Those that the solution misses in its tests are absent on purpose."""
    met = (each for call in calls for each in (*call.missed, call.raised) if each)
    return {basename(each.filename) for each in met if each.errno == ENOENT}


def sources_of(
    names: set[str], schedule: Schedule, last: int | None, lost: Container[int]
) -> dict[int, set[str]]:
    """The statements that these names' values come from, latest first, and the names that each supplies."""
    statements, dependencies = schedule.program.statements, schedule.program.dependencies
    variables = {name for each in statements if not each.only_declares for name in each.binds}
    live, found = set(names), {}
    for position in range(len(statements) - 1 if last is None else last, -1, -1):
        statement = statements[position]
        if position in schedule.experiments:
            continue
        changed = () if statement.is_function else dependencies.variables_changed_by(statement)
        is_open = statement.is_dynamic and not statement.is_function  # it may bind any name
        supplied = live & statement.binds.union(changed, variables if is_open else ())
        if supplied or is_open:
            found[position] = supplied
            # After the end, an answer is tried with the earlier value too.
            if isinstance(statement.node, ast.Assign) and position not in lost and position <= schedule.end:
                live -= statement.binds
            live |= dependencies.reach(statement.names.reads)
    return found


def misses_behind(
    program: Program,
    loaded: Loaded,
    sources: Mapping[int, set[str]],
    raised: Sequence[Raised],
    calls: Sequence[Outcome],
) -> Iterator[Raised]:
    """Those in code that was handed out do not count: the solution passes with them."""
    errors = (*raised, *(each.raised for each in loaded.failures if each.position in sources and each.raised))
    undefined = {name for each in errors for name in re.findall(r"name '(\w+)' is not", each.message)}
    opened = [name for call in calls for name in call.opened if not name.endswith(".py")]
    for position, supplied in sources.items():
        opened += [name for at, name in loaded.opened if at == position]
        for miss in (each.raised for each in loaded.missed if each.position == position and each.raised):
            stack = _stack(miss, program)
            if all(map(program.is_given, stack)) or any(map(miss.is_met_by, opened)):
                continue
            guard = next((each for each in stack if not _only_loads(each)), stack[-1])
            names = supplied if guard is stack[0] else guard.binds | guard.names.changes
            if names - _unaffected(guard, program, undefined) or (undefined and guard.names.starred):
                yield miss
    if not program.exercise.has_solutions:  # which alone tell what a test leaves out on purpose
        return
    used = {program.statements[position] for position in sources}
    for miss in max((call.missed for call in calls), key=len, default=[]):
        stack = _stack(miss, program)
        is_in_helper = not set(stack).intersection(program.statements)
        if not all(map(program.is_given, stack)) and (is_in_helper or stack[-1] in used or stack[0] in used):
            yield miss


def _stack(miss: Raised, program: Program) -> list[Statement]:
    """The top-level statements that its frames are in, outermost first."""
    places = filter(None, (program.locate(*frame) for frame in miss.frames))
    return list(filter(None, (statement_in_any_file(place, program) for place in places)))


def statement_in_any_file(place: Place, program: Program) -> Statement | None:
    if not place.file:
        return program.statement_at(place)
    statements = Outline.of(program.scripts[place.file]).statements
    return next((each for each in statements if each.line <= place.line <= each.last_line), None)


def _only_loads(statement: Statement) -> bool:
    """Then what counts is the statement in the student's other file."""
    return isinstance(statement.node, ast.Import | ast.ImportFrom) or statement.magic is not None


def _unaffected(guard: Statement, program: Program, undefined: set[str]) -> set[str]:
    """Names that it imports from a second choice, or that have no other value and were not found lacking."""
    handled = (node for handler in getattr(guard.node, "handlers", ()) for node in ast.walk(handler))
    second = {node.asname or node.name for node in handled if isinstance(node, ast.alias)}
    rivals = (each for each in (guard, *program.statements) if each.binds & guard.names.declares)
    nodes = [node for each in rivals for node in ast.walk(each.node)]
    assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    return second | (guard.names.declares - assigned - defined - program.stubs - undefined)
