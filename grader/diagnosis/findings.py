"""What has been found out about one wrong answer, and the names, lines and credit that follow from it."""

import ast
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from msgspec.structs import replace

from grader.diagnosis.causes import causes_in
from grader.diagnosis.closeness import leaves
from grader.diagnosis.credit import credit_for
from grader.diagnosis.drafts import Answer, Draft
from grader.diagnosis.naming import Named
from grader.diagnosis.search import find_repair
from grader.diagnosis.trials import Harness, Trials
from grader.errors import GraderFault
from grader.protocol.calls import Outcome
from grader.results import Place, Private, TaskResult
from grader.sandbox.host.session import Session

SHARE_FOR_A_LINE = 0.4  # of the search, where the name and the credit are known already


@dataclass
class Findings:
    answer: Answer
    shown: list[Outcome]  # the last call of each public test that failed
    unshown: list[Outcome] = field(default_factory=list)  # and of the hidden ones, which only name a cause
    elsewhere: str = ""  # a reason for failing that lies outside the task's own code
    names: list[Named] = field(default_factory=list)  # from how the whole answer behaves
    several: list[Named] = field(default_factory=list)  # from the parts of its repair
    taught: Named | None = None  # the group that an instructor named, and that it behaves like
    repair: Draft | None = None
    behaviour: str = ""
    shows_work: bool = False
    may_earn: bool = False  # there are hidden tests to confirm credit on
    fault: str | None = None

    @contextmanager
    def whatever_happens(self, session: Session) -> Iterator[None]:
        """What has been found so far stands, however odd the code that trips up the rest."""
        try:
            yield
        except GraderFault:
            raise
        except Exception:
            session.close()
            self.fault = traceback.format_exc()

    @property
    def is_confirmed(self) -> bool:
        return self.shows_work and any(named.is_confirmed and named.share is not None for named in self.names)

    def search(self, session: Session, harness: Harness) -> Draft | None:
        # Whatever made a constant or a table of the tests' inputs right would be a guess at the answer.
        inputs = (each for probe in harness.probes for each in leaves(probe.arguments))
        looked_for = self.answer.looked_for
        is_table = looked_for and any(
            isinstance(each, float | int | str) and each in looked_for for each in inputs
        )
        if is_table or not self.answer.uses_data:
            return None
        if self.is_confirmed:
            harness = harness._replace(attempts=SHARE_FOR_A_LINE * harness.attempts, only_for_a_line=True)
        harness = harness._replace(may_have_two=not self.names)
        start = Draft(self.answer, {})
        self.repair = find_repair(start, Trials(session, harness, start))
        return self.repair

    def told_in(self, result: TaskResult) -> TaskResult:
        repair, names = self.repair, self.several or self.names or self._cause()
        if self.elsewhere and not (repair and repair.sources):
            names = []
        places = repair.places() if repair else [named.place for named in names if named.place]
        suspects = list(result.places) or self._suspect_lines()
        # A repair cannot change a helper file, so it can only have gone round what breaks there.
        places = suspects if not places or any(place.file for place in suspects) else places
        is_all_named = (
            bool(self.several) or repair is not None and len(list(repair.edits())) == len(places) == 1
        )
        credit = credit_for(names, repair, is_all_named, self.shows_work) if self.may_earn else None
        if self.taught and not (credit and credit.parts):  # a confirmed mistake was never in that group
            names = [self.taught]
            credit = credit_for(names, repair, is_all_named, self.shows_work) if self.may_earn else None
        explanations = [named.explanation for named in names] or [result.message]
        return replace(
            result,
            message=" ".join(filter(None, [self.elsewhere, *explanations])),
            mistake=names[0].id if names else None,
            more_mistakes=tuple(named.id for named in names[1:]),
            place=places[0] if places else None,
            more_places=tuple(places[1:]),
            credit=credit,
            private=replace(
                result.private or Private(),
                edit=repair.summary() or None if repair else None,
                repair=repair.definitions() if repair else (),
                behaviour=self.behaviour,
                fault=self.fault,
            ),
        )

    def _cause(self) -> list[Named]:
        causes = causes_in(self.answer, self.shown or self.unshown, self.repair)
        return [named for named in [next(causes, None)] if named]

    def _suspect_lines(self) -> list[Place]:
        """Where it broke, or else the only line that does any work."""
        program = self.answer.program
        for raised in (outcome.raised for outcome in self.shown if outcome.is_broken_code):
            if frames := [
                place for frame in (raised.frames if raised else ()) if (place := program.locate(*frame))
            ]:
                return frames[-1:]
        working = [
            (statement, node) for statement in self.answer.editable for node in _working(statement.node)
        ]
        is_clear = len(working) == 1 and not self.elsewhere
        return [program.place(statement.cell, node.lineno) for statement, node in working if is_clear]


def _working(node: ast.stmt) -> Iterator[ast.stmt]:
    """Leaves out docstrings, imports, plain counted loops, and lines that only unpack or return a name."""
    match node:
        case ast.FunctionDef(body=body) | ast.For(iter=ast.Call(ast.Name("range"), [ast.Name()]), body=body):
            for inner in body:
                yield from _working(inner)
        case ast.Expr(ast.Constant()) | ast.Import() | ast.ImportFrom() | ast.Return(ast.Name()):
            pass
        case ast.Assign([ast.Tuple()], ast.Name()):
            pass
        case ast.Return(ast.Tuple(parts)) if all(isinstance(part, ast.Name) for part in parts):
            pass
        case _:
            yield from (inner for inner in ast.walk(node) if isinstance(inner, ast.stmt))
