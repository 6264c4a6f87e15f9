"""Runs the hidden tests on one submission, in processes whose output no student sees."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from random import Random

from grader.course import Task
from grader.grading.fallbacks import files_missed
from grader.grading.folders.stand_ins import StandIns
from grader.grading.losses import Losses
from grader.grading.obstacles import MORE_ROOM, Obstacle
from grader.judge.answer_key import AnswerKey
from grader.judge.budget import Budget
from grader.judge.scoring import Score, score_task
from grader.limits import Stop
from grader.protocol.calls import Ask, Outcome
from grader.protocol.loading import Loaded
from grader.sandbox.host.launcher import Launcher
from grader.sandbox.host.schedule import TaskSchedule
from grader.sandbox.host.session import Session
from grader.source.program import Program
from grader.source.reading import Submission

MAX_MOMENTS = 4


@dataclass
class Reading:
    """One way of running the file, and what came of loading it."""

    schedule: TaskSchedule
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


class TestedSubmission:
    def __init__(
        self, answer_key: AnswerKey, program: Program, launcher: Launcher, stand_in_launcher: Launcher
    ) -> None:
        self.answer_key, self.exercise, self.program = answer_key, answer_key.exercise, program
        self.launcher, self.stand_in_launcher = launcher, stand_in_launcher
        self.judged: dict[str, Judged] = {}

    def judge(self, tasks: list[Task]) -> Reading:
        """Fills in `judged`, and returns the last reading."""
        reading = self._read(TaskSchedule(self.program), tasks)
        doubtful = [task for task in tasks if self._is_doubtful(self.judged[task.name], task)]
        if doubtful and (whole := reading.schedule.whole()):
            reading = self._read(whole, doubtful)
        self._follow_through(tasks)
        return reading

    def passes(self, task: Task, submission: Submission) -> bool:
        """Of a changed submission."""
        with Session(self.launcher, Program(self.exercise, submission)) as session:
            return task.name in session.loaded.defined and not self._score(task, session).failures

    def _read(self, schedule: TaskSchedule, tasks: list[Task]) -> Reading:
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
                {task.name}, raised, bool(stops), score.outcomes, self.answer_key.absent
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

    def faults(self) -> dict[str, str]:
        """Before a suite takes points from anyone, the solution has to pass it in this very sandbox."""
        if not self.exercise.has_solutions:
            return {}
        if self.answer_key.faults is None:
            with Session(self.launcher, self.answer_key.solution) as session:
                scores = {task.name: self._score(task, session) for task in self.exercise.tasks}
            for score in scores.values():
                self.answer_key.scoring.permitted |= score.uses
                seen = (each for v in score.verdicts.values() if not v.error for each in v.observations)
                self.answer_key.absent |= files_missed(each.outcome for each in seen)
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
            with self.session(judged, stand_ins, called) as session:
                retried = self._judge(task, judged.reading, session)
            if called and retried.score and retried.points >= judged.points:
                retried.score.stand_ins = tuple(name for name in stand_ins if name in called)
                judged.score, judged.last = retried.score, retried.last

    @contextmanager
    def session(self, judged: Judged, stand_ins: tuple[str, ...], called: set[str]) -> Iterator[Session]:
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
