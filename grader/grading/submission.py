"""Grades one submission.

Hidden tests run first, in a process whose output no student sees. Whatever they are told comes from
a later process, in an emptied folder, that only ever sees public cases.
"""

import traceback
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from random import Random

from msgspec.structs import replace

from grader.course import Exercise, Task
from grader.diagnosis.drafts import Draft
from grader.diagnosis.examples import example_of, showcase
from grader.diagnosis.feedback import Diagnoser
from grader.diagnosis.syntax import with_syntax_repaired
from grader.diagnosis.unwritten import unwritten
from grader.errors import GraderFault
from grader.grading.losses import Losses
from grader.grading.obstacles import MORE_ROOM, Obstacle
from grader.grading.stand_ins import StandIns
from grader.judge.answer_key import AnswerKey
from grader.judge.budget import Budget
from grader.judge.scoring import Score, score_task
from grader.limits import Stop
from grader.protocol.calls import Ask, Outcome
from grader.protocol.loading import Loaded
from grader.results import FailedCheck, Private, Result, SubmissionStatus, TaskResult, TaskStatus
from grader.sandbox.host.launcher import Launcher
from grader.sandbox.host.schedule import Schedule
from grader.sandbox.host.session import Session
from grader.source.program import Program
from grader.source.reading import Submission

MAX_MOMENTS = 4
HELD = "Part of this cannot be run here, so it has no score yet. That is not a zero."
FAULT = "The grader could not judge this. That is not your mistake and not a zero: tell your instructor."


def faulty(exercise: Exercise, reason: str, public_message: str = FAULT) -> Result:
    """The reason may quote a hidden test, so only the instructor sees it."""
    result = exercise.ungraded(SubmissionStatus.GRADER_FAULT, public_message)
    return replace(result, tasks=tuple(replace(task, private=Private(fault=reason)) for task in result.tasks))


@dataclass
class Reading:
    """One way of running the file, and what came of loading it."""

    schedule: Schedule
    loaded: Loaded
    losses: Losses
    flooded: bool = False


@dataclass
class Judged:
    """One task in one reading."""

    reading: Reading
    score: Score | None  # None if it is not defined
    last: int | None = None  # the statement after which it was tested; None is the end
    obstacle: Obstacle | None = None

    @property
    def points(self) -> float:
        return self.score.points if self.score else -1

    @property
    def passed(self) -> bool:
        return self.score is not None and not self.score.failures


class Grading:
    def __init__(
        self, answer_key: AnswerKey, program: Program, launcher: Launcher, stand_in_launcher: Launcher
    ) -> None:
        self.answer_key, self.exercise, self.program = answer_key, answer_key.exercise, program
        self.launcher, self.stand_in_launcher = launcher, stand_in_launcher
        self.judged: dict[str, Judged] = {}

    def result(self, only: str | None) -> Result:
        faults = self._faults()
        asked = [task for task in self.exercise.tasks if only in (None, task.name)]
        needed = {name for task in asked for name in (task.name, *task.uses)} - faults.keys()
        tasks = [task for task in self.exercise.tasks if task.name in needed]
        reading = self._read(Schedule(self.program), tasks)
        doubtful = [task for task in tasks if self._is_doubtful(self.judged[task.name], task)]
        if doubtful and (whole := reading.schedule.whole()):
            reading = self._read(whole, doubtful)
        self._follow_through(tasks)
        results = {task.name: _faulted(task, faults[task.name]) for task in asked if task.name in faults}
        results |= self._explain([task for task in asked if task.name not in faults], reading)
        shown = self._illustrated([results[task.name] for task in asked])
        status, message = _overall_status(shown)
        return Result(
            exercise=self.exercise.id,
            title=self.exercise.title,
            status=status,
            tasks=shown,
            message=message,
            notes=reading.losses.notes(reading.flooded),
            public_only=not self.exercise.has_solutions,
            not_run=tuple(filter(None, map(self.program.place_of, reading.schedule.own_experiments()))),
        )

    def _read(self, schedule: Schedule, tasks: list[Task]) -> Reading:
        """Judges these tasks. Each keeps its better result."""
        with Session(self.launcher, self.program, schedule=schedule) as session:
            losses = Losses(schedule, session.loaded, self.launcher.confinement.protected)
            reading = Reading(schedule, session.loaded, losses)
            for task in tasks:
                judged, earlier = self._judge(task, reading, session), self.judged.get(task.name)
                if earlier and earlier.points > judged.points:
                    earlier.obstacle = judged.obstacle
                else:
                    self.judged[task.name] = judged
            reading.flooded = session.flooded
        return reading

    def _judge(self, task: Task, reading: Reading, session: Session) -> Judged:
        if not self._is_written(task.name, session):
            return Judged(reading, None, obstacle=reading.losses.obstacle_to_defining(task.name))
        tries = [self._try(task, reading, session, None)]
        if tries[0].passed:
            return tries[0]
        # It may have been right until something that it uses was changed.
        for change in reading.schedule.changes_after(task.name, reading.loaded.finished)[:MAX_MOMENTS]:
            with closing(session):
                session.close()
                tries.append(self._try(task, reading, session, change - 1))
            if tries[-1].passed:
                return tries[-1]
        best = max(tries, key=lambda judged: judged.points)
        best.obstacle = next((judged.obstacle for judged in tries if judged.obstacle), None)
        return best

    def _try(self, task: Task, reading: Reading, session: Session, last: int | None) -> Judged:
        session.loader.run_to(last)
        judged = Judged(reading, score := self._score(task, session), last)
        stops = {outcome.stop for outcome in score.outcomes if outcome.stop}
        raised = [outcome.raised for outcome in score.outcomes if outcome.raised]
        if Stop.LIBRARY in stops:
            judged.obstacle = MORE_ROOM
        elif not judged.passed:
            judged.obstacle = reading.losses.obstacle_to_passing(
                {task.name}, raised, bool(stops), score.outcomes
            )
        return judged

    def _is_doubtful(self, judged: Judged, task: Task) -> bool:
        is_slow = judged.score is not None and judged.score.stop is Stop.LIBRARY  # and would be again
        return not (judged.passed or is_slow) and bool(
            judged.obstacle or judged.reading.schedule.could_matter([task.name])
        )

    def _is_written(self, name: str, session: Session) -> bool:
        if name not in session.loaded.defined:
            return False
        # A running notebook hands over its stubs too; the program has left their source out.
        is_live_stub = self.program.live and name in self.program.stubs
        return not (
            is_live_stub and not self.program.statement_at(self.program.locate(*session.loaded.defined[name]))
        )

    def _score(self, task: Task, session: Session) -> Score:
        # The same file always meets the cases in one order, which its author cannot know.
        shuffle = Random(f"{self.exercise.seed} {task.name} {self.program.code_cells} {self.program.scripts}")
        key = self.answer_key
        return score_task(key.scoring, task, session, key.reference, key.budget, shuffle=shuffle)

    def _faults(self) -> dict[str, str]:
        """Before a suite takes points from anyone, the solution has to pass it in this very sandbox."""
        if not self.exercise.has_solutions:
            return {}
        if self.answer_key.faults is None:
            with Session(self.launcher, self.answer_key.solution) as session:
                scores = {task.name: self._score(task, session) for task in self.exercise.tasks}
            for score in scores.values():
                self.answer_key.scoring.permitted |= score.uses
            most_calls = max(score.most_calls for score in scores.values())
            self.answer_key.budget = Budget.for_hidden_tests(self.exercise.limits, most_calls)
            self.answer_key.faults = {
                name: self._why_faulty(score) for name, score in scores.items() if score.failures
            }
        return self.answer_key.faults

    def _why_faulty(self, score: Score) -> str:
        _, verdict = score.failures[0]
        outcome = verdict.last.outcome if verdict.last else None
        reason = outcome and (outcome.raised or outcome.stop) or repr(verdict.error)
        return f"The solution fails {verdict.case.item.name} in {self.answer_key.scoring.path}: {reason}"

    def _follow_through(self, tasks: list[Task]) -> None:
        """Judges a failing task again, with stand-ins for the wrong tasks that it may call."""
        attempted = {
            name
            for name, each in self.judged.items()
            if each.score or self.program.definition(name) or self.program.syntax_error_in(name)
        }
        wrong = {name for name in attempted if not self.judged[name].passed} - self.exercise.valued_tasks
        for task in tasks if self.exercise.has_solutions else ():
            judged, stand_ins = self.judged[task.name], tuple(name for name in task.uses if name in wrong)
            if judged.score is None or judged.passed or not stand_ins:
                continue
            called: set[str] = set()
            with self._session(judged, stand_ins, called) as session:
                retried = self._judge(task, judged.reading, session)
            if called and retried.score and retried.points >= judged.points:
                retried.score.stand_ins = tuple(name for name in stand_ins if name in called)
                judged.score, judged.last = retried.score, retried.last

    @contextmanager
    def _session(self, judged: Judged, stand_ins: tuple[str, ...], called: set[str]) -> Iterator[Session]:
        """It starts a process only if it is called. The stand-ins that get used are added to `called`."""
        named = {name: self.answer_key.fingerprints.parameters[name] for name in stand_ins}
        with ExitStack() as stack:
            session = Session(self.launcher, self.program, schedule=judged.reading.schedule, stand_ins=named)
            session.loader.run_to(judged.last)
            if stand_ins:
                solution = stack.enter_context(Session(self.stand_in_launcher, self.answer_key.solution))
                relay = StandIns(solution, stand_ins, self.answer_key.stand_in_answers)

                def answer(ask: Ask, learner: Session) -> Outcome:
                    called.add(ask.name)
                    return relay.answer(ask, learner)

                session.answer = answer
            yield stack.enter_context(session)

    def _explain(self, tasks: list[Task], reading: Reading) -> dict[str, TaskResult]:
        failing = {name for name, judged in self.judged.items() if not judged.passed}
        unfinished = failing | set(self.exercise.task_names) - reading.loaded.defined.keys()
        results = {}
        repairs: dict[str, Draft] = {}
        for task in tasks:
            judged = self.judged[task.name]
            if judged.obstacle and not judged.passed:
                results[task.name] = held(task.name, task.points, judged.obstacle, self.program)
            elif judged.score is None:
                absent = unwritten(task, self.program)
                results[task.name] = with_syntax_repaired(
                    absent, [task.name], self.program, partial(self._passes, task)
                )
            else:
                diagnoser = Diagnoser(self.answer_key, self.program, judged.reading.loaded, repairs)
                with self._session(judged, judged.score.stand_ins, set()) as session:
                    others = unfinished - set(judged.score.stand_ins)
                    results[task.name] = self._task_result(task, judged.score, diagnoser, session, others)
        return results

    def _passes(self, task: Task, submission: Submission) -> bool:
        with Session(self.launcher, Program(self.exercise, submission)) as session:
            return task.name in session.loaded.defined and not self._score(task, session).failures

    def _task_result(
        self, task: Task, score: Score, diagnoser: Diagnoser, session: Session, unfinished: set[str]
    ) -> TaskResult:
        result = TaskResult(task.name, score.status, score.points, task.points, stand_ins=score.stand_ins)
        if not score.failures:
            if not self.exercise.has_solutions and task.name in self.answer_key.fingerprints.withheld:
                return replace(result, message="Only the hidden tests can tell whether this answer is right.")
            names = " and ".join(f"`{name}`" for name in score.stand_ins)
            return replace(
                result, message=names and f"This passes once {names} is right, so it earns its points."
            )
        result = replace(result, formula=task.formula, message=f"`{task.name}` does not pass yet.")
        try:
            result = diagnoser.explain(result, score, session, unfinished)
        except GraderFault:
            raise
        except Exception:  # the score stands, however odd the code that tripped up the diagnosis
            session.close()
            result = replace(result, private=Private(fault=traceback.format_exc()))
        return self._with_hidden_evidence(result, score)

    def _with_hidden_evidence(self, result: TaskResult, score: Score) -> TaskResult:
        if not self.exercise.has_solutions:
            return result
        calls = tuple(
            example_of(verdict, self.answer_key.fingerprints, self.program) for _, verdict in score.failures
        )
        return replace(
            result,
            failed_checks=tuple(FailedCheck(check.title, check.hint) for check, _ in score.failures),
            private=replace(result.private or Private(), hidden_calls=calls),
        )

    def _illustrated(self, results: list[TaskResult]) -> tuple[TaskResult, ...]:
        """If nothing is wrong, the last task that has a path shows what a correct one looks like."""
        if all(result.status is TaskStatus.PASSED for result in results):
            for index, result in reversed(list(enumerate(results))):
                if figure := showcase(self.answer_key, result.name):
                    results[index] = replace(result, figure=figure)
                    break
        return tuple(results)


def _faulted(task: Task, reason: str) -> TaskResult:
    return TaskResult(
        task.name, TaskStatus.GRADER_FAULT, None, task.points, FAULT, private=Private(fault=reason)
    )


def held(task: str, points: float, obstacle: Obstacle, program: Program) -> TaskResult:
    message, private = obstacle.for_student(task, program), Private(hold=obstacle.hold)
    return TaskResult(task, TaskStatus.NEEDS_REVIEW, None, points, message, private=private)


def _overall_status(tasks: tuple[TaskResult, ...]) -> tuple[SubmissionStatus, str]:
    statuses = {task.status for task in tasks}
    if TaskStatus.GRADER_FAULT in statuses:
        return SubmissionStatus.GRADER_FAULT, FAULT
    if TaskStatus.NEEDS_REVIEW in statuses:
        return SubmissionStatus.NEEDS_REVIEW, HELD
    if statuses == {TaskStatus.MISSING}:
        return SubmissionStatus.UNATTEMPTED, "None of this exercise's functions is defined here."
    if statuses <= {TaskStatus.UNATTEMPTED, TaskStatus.MISSING}:
        return SubmissionStatus.UNATTEMPTED, "The stubs have not been filled in yet."
    return SubmissionStatus.GRADED, ""
