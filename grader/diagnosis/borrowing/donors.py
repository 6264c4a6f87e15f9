"""Cuts the course's right answers into pieces that can be lent."""

import ast
import copy
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from grader.course import Exercise
from grader.diagnosis.borrowing.likeness import anonymous, tokens_in
from grader.source.compiled import Statement
from grader.source.names import called_name
from grader.source.program import Program
from grader.source.reading import read_submission
from grader.source.sites import COMPREHENSIONS, Code, code_of

# A variable is written between two of these, so that it can be renamed in the text.
FENCE = "\N{SECTION SIGN}"
HOLE = "\N{PILCROW SIGN}"
MAX_BLOCK_LINES = 3
MAX_RIGHT_ANSWERS = 12  # from `correct/`: each one makes every search slower


class Part(Enum):
    STATEMENT = auto()
    TEST = auto()  # of an `if` or a `while`
    HEADER = auto()  # of a `for`
    BLOCK = auto()  # a short compound statement
    VALUE = auto()
    KEYWORD = auto()  # of a call
    WRAPPER = auto()  # an expression with one operand left open


class Line(NamedTuple):
    """What a statement does on its own line."""

    part: Part
    node: ast.stmt
    start: int
    end: int


def lines_in(code: Code) -> Iterator[Line]:
    for node in code.each(ast.stmt):
        match node:
            case ast.If(test=test) | ast.While(test=test):
                yield Line(Part.TEST, node, code.start(test), code.end(test))
            case ast.For():
                yield Line(Part.HEADER, node, code.start(node), code.end(node.iter))
            case ast.Import() | ast.ImportFrom() | ast.Global() | ast.Nonlocal():
                pass
            case _ if not hasattr(node, "body"):
                yield Line(Part.STATEMENT, node, code.start(node), code.end(node))


def work_in(code: Code) -> str:
    """Without signatures, docstrings and printing."""
    return "\n".join(code.source[line.start : line.end] for line in lines_in(code))


@dataclass(frozen=True, eq=False)
class Piece:
    part: Part
    template: str
    node: ast.stmt  # the statement that it comes from
    depth: int
    progress: float  # how far down its function it stands, from 0 to 1
    is_verbatim: bool = True
    operand: str = ""  # the template of what a wrapper wrapped, or the function that took a keyword

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.template.split(FENCE)[1::2]))

    @cached_property
    def sets(self) -> frozenset[str]:
        """The variables that it gives a value without reading them."""
        if self.part in (Part.VALUE, Part.KEYWORD, Part.WRAPPER, Part.TEST) or isinstance(
            self.node, ast.AugAssign
        ):
            return frozenset()
        stored = (n.id for n in ast.walk(self.node) if isinstance(n, ast.Name) and _bound_by(n))
        is_loop = isinstance(self.node, ast.For)
        return frozenset(n for n in stored if is_loop or self.template.count(f"{FENCE}{n}{FENCE}") == 1)


def spelled(template: str, names: Mapping[str, str]) -> str:
    parts = template.split(FENCE)
    parts[1::2] = [names.get(name, name) for name in parts[1::2]]
    return "".join(parts)


class Donor:
    """One definition from a right answer."""

    def __init__(self, code: Code, imports: Mapping[str, str]) -> None:
        self.code = code
        self.imports = {name: imports[name] for name in code.outside_names if name in imports}
        inner = (
            node
            for outer in code.nodes
            if isinstance(outer, (ast.Lambda, *COMPREHENSIONS))
            for node in ast.walk(outer)
        )
        self.own = set(filter(None, map(_bound_by, inner)))
        stores = [node for node in code.each(ast.Name) if isinstance(node.ctx, ast.Store)]
        self.temporaries = {
            node.id: parent.value
            for node in stores
            if isinstance(parent := code.parents[node], ast.Assign)
            and len(code.variables.get(node.id, ())) == 1
            and not isinstance(parent.value, ast.List | ast.Dict | ast.Constant)
        }
        self._outlines: dict[frozenset[str], list[Piece]] = {}
        self.pieces = list({(piece.part, piece.template): piece for piece in self._cut()}.values())

    def outline(self, lacking: frozenset[str]) -> list[Piece]:
        """Its lines, with the values written out of those variables that a learner does not have."""
        inlined = {name: value for name, value in self.temporaries.items() if name in lacking}
        if (key := frozenset(inlined)) not in self._outlines:
            lines = (
                line
                for line in lines_in(self.code)
                if getattr(line.node, "value", None) not in inlined.values()
            )
            self._outlines[key] = [self._line(line, inlined) for line in lines]
        return self._outlines[key]

    def _cut(self) -> Iterator[Piece]:
        code = self.code
        for line in lines_in(code):
            read = re.findall(r"\w+", code.source[line.start : line.end])
            # A learner who has no variable for one of the donor's needs its value written out.
            singly = [
                {name: self.temporaries[name]} for name in dict.fromkeys(read) if name in self.temporaries
            ]
            for inlined in [self.temporaries, *singly, {}]:
                yield self._line(line, inlined)
            if (
                line.part is not Part.STATEMENT
                and (line.node.end_lineno or 0) - line.node.lineno < MAX_BLOCK_LINES
            ):
                yield self._piece(Part.BLOCK, self._template(line.node, {}), line.node)
        for node in code.each(ast.expr):
            if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load) or code.is_called(node):
                continue
            outers = list(code.ancestors(node))
            statement = next(outer for outer in outers if isinstance(outer, ast.stmt))
            if isinstance(node, ast.Name | ast.Constant | ast.Slice | ast.Starred):
                continue
            for inlined in (self.temporaries, {}):
                yield self._piece(Part.VALUE, self._template(node, inlined), statement)
            for keyword in node.keywords if isinstance(node, ast.Call) else ():
                yield self._piece(
                    Part.KEYWORD, self._template(keyword, {}), statement, operand=called_name(node)
                )
            for operand in _operands(node):
                template = self._template(node, {}, hole=operand)
                yield self._piece(Part.WRAPPER, template, statement, operand=self._template(operand, {}))

    def _line(self, line: Line, inlined: Mapping[str, ast.expr]) -> Piece:
        match line.node:
            case ast.If(test=test) | ast.While(test=test):
                template = self._template(test, inlined)
            case ast.For(target=target, iter=over):
                template = f"for {self._template(target, {})} in {self._template(over, inlined)}"
            case node:
                template = self._template(node, inlined)
        return self._piece(line.part, template, line.node, is_verbatim=not inlined)

    def _piece(
        self, part: Part, template: str, node: ast.stmt, is_verbatim: bool = True, operand: str = ""
    ) -> Piece:
        progress = node.lineno / len(self.code.lines)
        return Piece(part, template, node, self.code.depth(node), progress, is_verbatim, operand)

    def _template(self, root: ast.AST, inlined: Mapping[str, ast.expr], hole: ast.AST | None = None) -> str:
        def fenced(node: object, inlined: Mapping[str, ast.expr]) -> object:
            if isinstance(node, list):
                return [fenced(item, inlined) for item in node]
            if node is hole and hole:
                return ast.Name(HOLE)
            if isinstance(node, ast.Name):
                if node.id in inlined and isinstance(node.ctx, ast.Load):
                    return fenced(inlined[node.id], {n: v for n, v in inlined.items() if n != node.id})
                is_variable = node.id in self.code.variables and node.id not in self.own
                return ast.Name(f"{FENCE}{node.id}{FENCE}" if is_variable else node.id)
            if not isinstance(node, ast.AST):
                return node
            twin = copy.copy(node)
            for field, value in ast.iter_fields(node):
                setattr(twin, field, fenced(value, inlined))
            return twin

        template = fenced(root, inlined)
        assert isinstance(template, ast.AST)
        return ast.unparse(template)


def _bound_by(node: ast.AST) -> str:
    match node:
        case ast.arg(name) | ast.Name(name, ast.Store()):
            return name
    return ""


def _operands(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, _, right) | ast.BoolOp(_, [left, right]) | ast.Compare(left, _, [right]):
            return [operand for operand in (left, right) if not isinstance(operand, ast.Constant)]
        case ast.Call(ast.Attribute(ast.Name("np" | "math")) | ast.Name(), [operand, *_]):
            return [operand]
        case ast.Subscript(operand) | ast.UnaryOp(_, operand) | ast.Call(ast.Attribute(operand)):
            return [operand]
        case ast.List([operand]) | ast.Tuple([operand]):
            return [operand]
    return []


class Lenders(NamedTuple):
    """The right answers to one task."""

    donors: list[Donor]
    wholes: list[Counter[str]]  # the tokens of each answer, helpers and all. The solution's come first.

    @classmethod
    def of(cls, answers: list[list[Donor]]) -> "Lenders":
        wholes = [
            sum((anonymous(tokens_in(work_in(d.code)), d.code.variables) for d in donors), Counter[str]())
            for donors in answers
        ]
        distinct = {donor.code.source: donor for donors in answers for donor in donors}
        return cls(list(distinct.values()), list(filter(None, wholes)))


def donors_in(program: Program, statements: list[Statement]) -> list[Donor]:
    imports = dict(_imports(program))
    plain = (s for s in statements if FENCE not in s.source and HOLE not in s.source and len(s.binds) == 1)
    return [Donor(code, imports) for statement in plain if (code := code_of(ast.unparse(statement.node)))]


def _written_out(donor: Donor, program: Program) -> Donor | None:
    """With formulas in place of its calls of one-line functions, for a learner who calls none."""
    code = donor.code
    changes = []
    for call in code.each(ast.Call):
        is_global = code.text(call.func) in code.outside_names and not call.keywords
        definition = program.definition(code.text(call.func)) if is_global else None
        match definition and definition.node:
            case ast.FunctionDef(args=ast.arguments(args=names), body=[ast.Return(ast.expr() as value)]):
                given = {name.arg: code.atom(each) for name, each in zip(names, call.args, strict=False)}
                words = re.split(r"((?<![.\w])\w+)", ast.unparse(value))
                changes.append(code.regroup(call, "".join(given.get(word, word) for word in words), ""))
    edited = (code_of(code.edited(change)) for change in code.combined(changes, ""))
    return next((Donor(each, dict(_imports(program))) for each in edited if each), None)


def _imports(program: Program) -> Iterator[tuple[str, str]]:
    """How to get each imported name, where that costs next to no time."""
    loaded = {
        "numpy",
        *sys.stdlib_module_names,
        *(name.partition(".")[0] for name in program.exercise.libraries),
    }
    for statement in program.statements:
        if isinstance(node := statement.node, ast.Import | ast.ImportFrom) and statement.imports <= loaded:
            for alias in node.names:
                alone = copy.copy(node)
                alone.names = [alias]
                yield alias.asname or alias.name.partition(".")[0], ast.unparse(alone)


def lenders_of(exercise: Exercise, task: str) -> Lenders:
    """There are none in a handout."""
    return _lenders(exercise, exercise.version, task) if exercise.has_solutions else Lenders([], [])


@lru_cache(maxsize=256)
def _lenders(exercise: Exercise, version: str, task: str) -> Lenders:
    answers = []
    for program in _right_answers(exercise, version):
        if definition := program.definition(task):
            answers.append(donors_in(program, program.reached_from(definition, stop_at=exercise.task_names)))
    donors, wholes = Lenders.of(answers)
    solution = _right_answers(exercise, version)[0]
    return Lenders([*donors, *filter(None, (_written_out(d, solution) for d in donors[:1]))], wholes)


@lru_cache(maxsize=32)
def _right_answers(exercise: Exercise, version: str) -> list[Program]:
    others = sorted(exercise.private_folder.glob("correct/*.py"))[:MAX_RIGHT_ANSWERS]
    files = [exercise.solution_file(), *((path.name, path.read_bytes()) for path in others)]
    return [Program(exercise, read_submission(*file)) for file in files]
