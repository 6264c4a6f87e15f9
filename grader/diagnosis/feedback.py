"""Puts together what a learner is told about a task that did not pass."""

import re
from dataclasses import replace as with_fields
from functools import partial
from itertools import combinations

from msgspec.structs import replace

from grader.descent.feedback import with_path
from grader.diagnosis import universal
from grader.diagnosis.behaviour import Signature, conduct, digest, shows_work
from grader.diagnosis.borrowing.donors import lenders_of
from grader.diagnosis.credit import KEPT_PER_ADDED
from grader.diagnosis.drafts import Answer, Draft, Hunk
from grader.diagnosis.examples import example_of, listing_of, problem_of
from grader.diagnosis.findings import Findings
from grader.diagnosis.naming import Named, confirmed, name_mistake, on_hidden_cases
from grader.diagnosis.suite_tests import tests_of
from grader.diagnosis.taught import recall
from grader.diagnosis.trials import Harness
from grader.judge.answer_key import AnswerKey
from grader.judge.fingerprints import PROBING, observations
from grader.judge.scoring import COSTLY, Score
from grader.judge.suite import Verdict
from grader.limits import Stop, explain_stop
from grader.protocol.calls import Outcome
from grader.protocol.loading import Loaded
from grader.results import Example, TaskResult
from grader.sandbox.host.session import Session
from grader.source.compiled import Statement
from grader.source.program import Program

BRIEF_CPU_SHARE = 0.25
MAX_HUNKS = 4  # of a repair, when looking for the mistakes that it mends


class Diagnoser:
    """`repairs` is shared by the tasks of one submission, since one may call another."""

    def __init__(
        self, answer_key: AnswerKey, program: Program, loaded: Loaded, repairs: dict[str, Draft]
    ) -> None:
        self.answer_key, self.program, self.loaded, self.repairs = answer_key, program, loaded, repairs

    def explain(self, result: TaskResult, score: Score, session: Session, unfinished: set[str]) -> TaskResult:
        """Every word and value that it shows is taken before the process sees a hidden case or a repair."""
        task, key, own = result.name, self.answer_key, self._own_statements(result.name)
        if own:
            result = replace(result, listing=listing_of(own[0], self.program))
        public = self._probe(task, score, session)
        failed = [verdict for verdict in public if verdict.error]
        result = self._described(result, failed[0], session) if failed else self._hidden_only(result, score)
        called = [other for other in key.exercise.task_names if other != task and self._calls(own, other)]
        blamed = [other for other in called if other in unfinished]
        repairs = (self.repairs[other] for other in blamed if other in self.repairs)
        settled = {s: text for each in repairs for s, text in each.changed.items()}
        answer = Answer(self.program, own, lenders_of(key.exercise, task), settled)
        found = Findings(answer, _endings(failed))
        found.elsewhere = (
            self._hidden_name(own, failed[0], result.example) if failed and result.example else ""
        )
        if blamed and not found.elsewhere:
            found.elsewhere = f"This calls `{blamed[0]}`, which does not pass yet, so start there."
            if f"{blamed[0]} has not been written yet" in result.message:  # we raised that, not the learner
                result = replace(result, message="", example=None)
        if public and public[-1].stop in COSTLY:
            return found.told_in(result)
        session.cpu_seconds = self.program.limits.cpu_seconds * BRIEF_CPU_SHARE
        if failed and not found.elsewhere:
            found.names = list(filter(None, [name_mistake(task, public, key.fingerprints, answer.source)]))
        with found.whatever_happens(session):
            hidden = self._hidden(task, score, session)
            self._study_behaviour(task, found, public, hidden)
            if answer.editable and all(other in self.repairs for other in blamed):
                self._search(task, found, [*public, *hidden], session)
        return found.told_in(result)

    def _hidden(self, task: str, score: Score, session: Session) -> list[Verdict]:
        """Scoring takes the cases in a secret order, and leaves some out after one that does not end."""
        if not self.answer_key.exercise.has_solutions:
            return []
        if score.stop:
            return on_hidden_cases(self.answer_key, task, session)
        return [score.verdicts[case] for case in self.answer_key.scoring.cases(task)]

    def _study_behaviour(
        self, task: str, found: Findings, public: list[Verdict], hidden: list[Verdict]
    ) -> None:
        key, signature = self.answer_key, Signature(_digest(public) if any(v.error for v in public) else "")
        if hidden:
            signature = Signature(signature.public, tests_of(key, task).digest, _digest(hidden))
            if not (found.elsewhere or signature.public) and (id := universal.recognise(hidden, [])):
                found.names = [Named(id, *universal.MISTAKES[id])]
            found.names = [confirmed(named, key, task, hidden) for named in found.names]
            found.shows_work = shows_work(list(observations(hidden).values()))
            found.unshown = _endings(hidden)
            found.may_earn = True
        found.behaviour = str(signature)
        found.taught = None if found.elsewhere else recall(key.exercise, task, signature)

    def _search(self, task: str, found: Findings, verdicts: list[Verdict], session: Session) -> None:
        by_case, by_probe, _ = tests_of(self.answer_key, task)
        failing = {verdict.case for verdict in verdicts if verdict.error}
        # With the name and the credit known, the hidden cases alone settle the line.
        cases = self.answer_key.scoring.cases(task) if found.is_confirmed else list(by_case)
        tests = [by_case[case] for case in sorted(cases, key=lambda case: case not in failing)]

        def verify(draft: Draft) -> bool:
            session.close()
            return all(test(session, draft).passed for test in tests)

        probes = {probe: case in failing for probe, case in by_probe}
        earns_credit = found.may_earn and not found.is_confirmed
        if repair := found.search(
            session, Harness(tests, probes, session.limits.attempts, verify if earns_credit else None)
        ):
            self.repairs[task] = repair
            if not found.is_confirmed and repair.is_mostly_own(KEPT_PER_ADDED):
                found.several = self._mistakes_mended(task, repair, session)

    def _mistakes_mended(self, task: str, repair: Draft, session: Session) -> list[Named]:
        """With only a part of the repair undone, the answer has one mistake, which may have a name."""
        key = self.answer_key
        parts = [[hunk] for hunk in repair.hunks] if len(repair.hunks) <= MAX_HUNKS else repair.hunks_by_line
        if len(parts) > MAX_HUNKS or not any(mistake.task == task for mistake in key.fingerprints.mistakes):
            return []
        names: list[Named] = []
        explained: set[Hunk] = set()
        for chosen in (chosen for count in range(1, len(parts)) for chosen in combinations(parts, count)):
            hunks = {hunk for part in chosen for hunk in part}
            draft = repair.without(hunks)
            if hunks & explained or not all(map(draft.code, draft.sources)):
                continue
            budget = with_fields(PROBING, fuel=30_000, patch=draft.patch)
            verdicts = [
                key.public.run(case, session, key.fingerprints, budget) for case in key.public.cases(task)
            ]
            if any(verdict.stop in COSTLY for verdict in verdicts):
                return []
            is_wrong = any(verdict.error for verdict in verdicts)
            if is_wrong and (named := name_mistake(task, verdicts, key.fingerprints, repair.answer.source)):
                names.append(confirmed(named, key, task, []) if key.exercise.has_solutions else named)
                explained |= hunks
        # Half of one mistake can look like another, so nothing is named unless everything is.
        is_whole = len(explained) == len(repair.hunks) and len({named.id for named in names}) == len(names)
        return names if is_whole else []

    def _described(self, result: TaskResult, failed: Verdict, session: Session) -> TaskResult:
        fingerprints = self.answer_key.fingerprints
        example = example_of(failed, fingerprints, self.program)
        message = f"`{result.name}` {problem_of(failed, self.program.limits)}."
        result = replace(result, example=example, message=message)
        return with_path(result, failed.last, fingerprints, session, session.limits)

    def _probe(self, task: str, score: Score, session: Session) -> list[Verdict]:
        """Runs the public cases. A limit that the hidden tests met is not paid in full again."""
        budget, verdicts = PROBING, []
        session.patient = False
        session.cpu_seconds = session.limits.cpu_seconds
        if score.stop in (Stop.CPU, Stop.WAITING):
            budget = with_fields(PROBING, fuel=30_000)
            session.cpu_seconds *= BRIEF_CPU_SHARE
        for case in self.answer_key.public.cases(task):
            verdicts.append(self.answer_key.public.run(case, session, self.answer_key.fingerprints, budget))
            if verdicts[-1].stop in COSTLY:
                break
        return verdicts

    def _hidden_only(self, result: TaskResult, score: Score) -> TaskResult:
        limit = f" There it {explain_stop(score.stop, self.program.limits)}." if score.stop else ""
        message = f"`{result.name}` passes the public checks, but not every hidden test.{limit}"
        return replace(result, message=message)

    def _hidden_name(self, own: list[Statement], failed: Verdict, example: Example) -> str:
        raised = failed.last.outcome.raised if failed.last else None
        misuses_a_name = example.traceback and raised and raised.kind in ("TypeError", "AttributeError")
        words = set(re.findall(r"\w+", example.traceback[-1].source)) if misuses_a_name else set()
        for name, position in self.loaded.shadowed.items():
            # Without `own`, the source is not at hand, as for a function from a helper file.
            may_use = name in words and (not own or self._calls(own, name))
            if may_use and (place := self.program.place_of(position)):
                return f"At {place} you gave `{name}` a new value, which hides the one needed here."
        return ""

    def _calls(self, own: list[Statement], other: str) -> bool:
        return any(other in used.mentions - used.binds for used in self.program.reached_from(*own))

    def _own_statements(self, task: str) -> list[Statement]:
        """The task's definition and then its helpers, without other tasks: those have their own verdicts."""
        program, origin = self.program, self.loaded.defined.get(task)
        definition = program.statement_at(program.locate(*origin)) if origin else None
        if definition is None:
            return []
        reached = partial(program.reached_from, stop_at=program.exercise.task_names)
        # The function that runs may be an alias's target, or a decorator's wrapper.
        for binder in (s for s in reversed(program.statements) if task in s.binds):
            if definition in reached(binder):
                return (
                    reached(binder) if binder.is_function else reached(*dict.fromkeys([definition, binder]))
                )
        return reached(definition)


def _endings(verdicts: list[Verdict]) -> list[Outcome]:
    """The last call of each case that failed, unless it rightly gave `None`."""
    found = []
    for seen in (verdict.last for verdict in verdicts if verdict.error and verdict.last):
        rights = [*seen.expected, seen.reference and seen.reference.value]
        if not seen.outcome.returned or any(value is not None for value in (seen.value, *rights)):
            found.append(seen.outcome)
    return found


def _digest(verdicts: list[Verdict]) -> str:
    """Only the cases that fail count: where it is right, it may be so in more than one way."""
    return digest((v.case.name, *map(conduct, v.observations)) for v in verdicts if v.error)
