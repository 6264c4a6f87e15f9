"""Grades one submission to a notebook, and puts together what its author is told."""

import ast
import dataclasses
import difflib

from msgspec.structs import replace

from grader.course.notebooks.assignment import Question
from grader.diagnosis.examples import listing_of
from grader.diagnosis.unwritten import in_text_cell, unreadable
from grader.grading.notebooks.diagnosing import NotebookDiagnoser
from grader.grading.notebooks.examples import example_of
from grader.grading.notebooks.key import NotebookKey
from grader.grading.notebooks.tested import CellScore, TestedNotebook, TestRun
from grader.grading.notebooks.written import awaiting_marking, written_answer
from grader.grading.statuses import held, unscored_status
from grader.judge.cells.running import CellVerdict
from grader.limits import Stop, explain_stop
from grader.results import (
    FailedCheck,
    Place,
    Private,
    Result,
    SubmissionStatus,
    TaskResult,
    TaskStatus,
)
from grader.source.compiled import Statement
from grader.source.effects import is_meant_to_change
from grader.source.reading import Submission
from grader.source.slicing import Extent


class NotebookGrading:
    def __init__(self, key: NotebookKey, submission: Submission, is_history: bool = False) -> None:
        self.key, self.submission = key, submission
        self.tested = TestedNotebook(key, submission, is_history)
        self.program = self.tested.program

    def result(self, only: str | None) -> Result:
        key, exercise = self.key, self.key.exercise
        asked = [question for question in key.questions.values() if only in (None, question.name)]
        scores = self.tested.judge(q.name for q in asked if q.tests and q.name not in key.by_hand)
        public = self._public_failures(scores)
        self.diagnoser = NotebookDiagnoser(self.tested, scores)
        tasks = tuple(
            self._tested(q, scores[q.name], public.get(q.name)) if q.name in scores else self._by_hand(q)
            for q in asked
        )
        status, message = unscored_status(tasks) or _progress(tasks)
        statements = enumerate(self.program.statements)
        left_out = (at for at, s in statements if at not in self.tested.ran and not self.program.is_given(s))
        return Result(
            exercise=exercise.id,
            title=exercise.title,
            status=status,
            tasks=tasks,
            message=message,
            notes=self.tested.notes(),
            public_only=not exercise.has_solutions,
            not_run=() if only else tuple(filter(None, map(self.program.place_of, left_out))),
        )

    def _public_failures(self, scores: dict[str, CellScore]) -> dict[str, TestRun]:
        """For each task, the first failure that owes nothing to a hidden test."""
        found, again = dict[str, TestRun](), []
        for name, score in scores.items():
            for run in score.failures:
                test, step = run.verdict.test, run.verdict.step
                visible = self.key.visible[test]
                if run.verdict.is_public and not (step and step.is_hidden):
                    found.setdefault(name, run)
                elif run.verdict.stop is Stop.CPU and step and not step.is_hidden:
                    # Not worth the time limit once more: the statement is shown, and nothing that it did.
                    bare = CellVerdict(test, error=run.verdict.error, stop=Stop.CPU, step=step)
                    bare.line, bare.taken = step.statement.line, run.verdict.taken
                    found.setdefault(name, dataclasses.replace(run, verdict=bare))
                elif name not in found and visible.steps and not _got_past(run):
                    again.append(visible)
        extent = Extent.WARY if any(len(self.program.places[t.test.cell]) > 1 for t in again) else Extent.LEAN
        for test, run in self.tested.run([t for t in again if t.task not in found], extent).items():
            if not run.verdict.passed:
                found.setdefault(test.task, run)
        return found

    def _by_hand(self, question: Question) -> TaskResult:
        why = self.key.by_hand.get(question.name)
        if hold := self.key.holds.get(question.name):
            message = "This task cannot be judged on this machine yet."
            private = Private(fault=why, hold=hold)
            return TaskResult(
                question.name, TaskStatus.NEEDS_REVIEW, None, question.points, message, private=private
            )
        answer = written_answer(self.key.assignment, question, self.submission, self.tested.alignment)
        return awaiting_marking(question, answer, why)

    def _tested(self, question: Question, score: CellScore, public: TestRun | None) -> TaskResult:
        result = TaskResult(question.name, TaskStatus.PASSED, score.points, question.points)
        if score.passed:
            return result
        if obstacle := next(filter(None, map(self.tested.obstacle, score.failures)), None):
            return held(question.name, question.points, obstacle, self.program)
        own = self.tested.statements_for(question.name)
        result = replace(result, status=self._status(score), **self._hidden_evidence(score))
        bound = {name for statement in own for name in statement.binds}
        for name in sorted(
            score.failures[0].verdict.test.reads.intersection(self.key.exercise.answer_names) - bound
        ):
            if misplaced := in_text_cell(result, name, self.program):
                return misplaced
        if self._is_unattempted(score.failures[0], own):
            message = "This has not been answered yet."
            return replace(result, status=TaskStatus.UNATTEMPTED, message=message, failed_checks=())
        answer = self._answer(public or score.failures[0])
        if answer:
            result = replace(result, listing=listing_of(answer, self.program))
        if public is None:
            has_visible = any(self.key.visible[run.verdict.test].steps for run in score.runs)
            passes = "It passes the visible tests, but not the hidden ones." if has_visible else ""
            result = replace(result, message=passes or "It does not pass the hidden test.")
        else:
            example = example_of(public.verdict, self.program)
            message = f"`{example.call}`: {example.problem}"
            if example.problem.startswith("It "):
                message = f"`{example.call}` {example.problem.removeprefix('It ')}"
            place = example.traceback[-1] if example.traceback else None
            if place is None and answer and not answer.is_function:
                place = self.program.place(answer.cell, answer.line)
            result = replace(result, message=message, place=place, example=replace(example, is_told=True))
        explained = self._with_earlier_cause(result, public or score.failures[0])
        has_code = explained.status is not TaskStatus.MISSING and not explained.mistake
        return self.diagnoser.explain(explained, public) if has_code else explained

    def _status(self, score: CellScore) -> TaskStatus:
        verdicts = [run.verdict for run in score.failures]
        if stop := next((verdict.stop for verdict in verdicts if verdict.stop), None):
            return TaskStatus.ERROR if stop is Stop.CRASH else TaskStatus.LIMIT
        raised = (verdict.raised for verdict in verdicts if verdict.is_learners_error and verdict.raised)
        return TaskStatus.ERROR if any(not each.is_numerical for each in raised) else TaskStatus.FAILED

    def _hidden_evidence(self, score: CellScore) -> dict[str, object]:
        verdicts = [run.verdict for run in score.failures]
        told = (v.test.test for v in verdicts if v.test.test.has_hidden_part or v.test.test.hint)
        checks = (FailedCheck(test.title or verdicts[0].test.task, test.hint) for test in told)
        calls = tuple(example_of(verdict, self.program) for verdict in verdicts)
        private = Private(hidden_calls=calls) if self.key.exercise.has_solutions else None
        return {"failed_checks": tuple(dict.fromkeys(checks)), "private": private}

    def _is_unattempted(self, run: TestRun, own: list[Statement]) -> bool:
        """The place for its answer is as it was handed out, and nothing else of the learner's stands in."""
        answer, raised = self._answer(run), run.verdict.raised
        if answer and not self.program.is_given(answer):
            return False
        if raised and raised.kind == "NotImplementedError":
            return True
        cells, alignment = self.key.assignment.cells, self.tested.alignment
        for index in [at for at in range(run.verdict.test.test.cell) if cells[at].is_answer][-1:]:
            if (sighting := alignment.found.get(index)) and sighting.cell is not None:
                if (
                    self.program.code_cells.get(sighting.cell, "").split()
                    == (cells[index].given or "").split()
                ):
                    return True
            elif not self.program.outline.broken:
                start = before.start if (before := alignment.before(index)) else (0, 0)
                there = (s for s in self.program.statements[: run.place + 1] if (s.cell or 0, s.line) > start)
                if all(map(self.program.is_given, there)):
                    return True
        return not (own or self.program.outline.broken or self._missing(run))

    def _answer(self, run: TestRun) -> Statement | None:
        """The last statement before the test that binds a name which it read, the learner's own first."""
        taken, names = run.verdict.taken, self.key.exercise.answer_names
        if condition := run.verdict.condition:
            taken = frozenset(name for name in taken if name in condition.text and name in names) or taken
        before = reversed(self.program.statements[: run.place + 1])
        binders = [statement for statement in before if statement.binds & taken and not statement.imports]
        answers = [statement for statement in binders if statement.binds & taken & set(names)]
        return next(iter(answers or (s for s in binders if not self.program.is_given(s))), None)

    def _missing(self, run: TestRun) -> str | None:
        raised = run.verdict.raised
        is_missing = raised and raised.kind == "NameError" and not run.verdict.is_learners_error
        return next(
            (name for name in run.verdict.taken if is_missing and raised and f"'{name}'" in raised.message),
            None,
        )

    def _with_earlier_cause(self, result: TaskResult, run: TestRun) -> TaskResult:
        """A test that finds no value, or a stale one, is not where the trouble began."""
        program, verdict = self.program, run.verdict
        if endless := self.tested.endless_statement(run):
            message = f"This statement {explain_stop(Stop.CPU, program.limits)}."
            place = program.place(endless.cell, endless.line)
            return replace(result, status=TaskStatus.LIMIT, message=message, place=place, example=None)
        if name := min(verdict.taken & program.unreachable.keys(), default=None):
            raising = program.unreachable[name]
            message = f"This `raise` ends the cell before `{name}` is set. Remove it."
            place = program.place(raising.cell, raising.line)
            return replace(result, status=TaskStatus.ERROR, message=message, place=place, example=None)
        missing = self._missing(run)
        for name in (
            [missing] if missing else sorted(verdict.taken.intersection(self.key.exercise.answer_names))
        ):
            if (missing or not result.listing) and (broken := unreadable(result, name, program)):
                return broken
        if crash := self._crash(run):
            return replace(result, status=TaskStatus.ERROR, message=crash[0], place=crash[1], example=None)
        if missing and missing in self.key.exercise.answer_names:
            own = sorted(program.outline.bound - set(self.key.exercise.answer_names))
            similar = difflib.get_close_matches(missing, own, n=1, cutoff=0.8)
            advice = f" Rename `{similar[0]}`, if that is it." if similar else ""
            message = f"Nothing called `{missing}` is defined above its test.{advice}"
            return replace(result, status=TaskStatus.MISSING, message=message, example=None)
        return result

    def _crash(self, run: TestRun) -> tuple[str, Place | None] | None:
        """The first statement that raised, of those that were to make the values which the test read."""
        failures = run.public.failures if run.public and not run.verdict.is_learners_error else ()
        failed = {failure.position: failure.raised for failure in failures if not failure.helper}
        wanted, found, cut = set(run.verdict.taken), None, self.tested.cut
        libraries = self.key.surroundings[run.verdict.test.test.cell].supplied.keys()
        for position in sorted((at for at in {*run.schedule.needed, *cut} if at <= run.place), reverse=True):
            statement = self.program.statements[position]
            # Scratch work such as `table.hed()` was not meant to change anything.
            is_look = isinstance(statement.node, ast.Expr) and not is_meant_to_change(statement)
            changes = set() if statement.is_function or is_look else statement.names.changes
            if not (names := wanted & (statement.binds | changes) - libraries):
                continue
            if raised := failed.get(cut.get(position, position)):
                places = [self.program.locate(*frame) for frame in raised.frames]
                problem = f"{raised.kind}: {raised.message}".rstrip(":. ")
                place = next(filter(None, reversed(places)), self.program.place_of(position))
                found = f"Working out `{min(names)}` raised {problem}.", place
            wanted = wanted - statement.binds | statement.free_reads
        return found


def _got_past(run: TestRun) -> bool:
    """Whether all of its visible statements had run when it failed."""
    steps, failed = run.verdict.test.steps, run.verdict.step
    if failed is None or run.verdict.error is None:
        return True
    later = steps[steps.index(failed) :]
    visible = run.verdict.test.test.visible.split("\n")
    return not any(
        "".join(visible[each.statement.line - 1 : each.statement.last_line]).strip() for each in later
    )


def _progress(tasks: tuple[TaskResult, ...]) -> tuple[SubmissionStatus, str]:
    if {task.status for task in tasks} <= {TaskStatus.UNATTEMPTED, TaskStatus.MISSING}:
        return SubmissionStatus.UNATTEMPTED, "Nothing has been answered yet."
    return SubmissionStatus.GRADED, ""
