"""Grades one submission, and puts together what its author is told.

All of that comes from later processes, in an emptied folder, that have seen only public cases.
"""

import traceback
from functools import partial

from msgspec.structs import replace

from grader.course import Task
from grader.diagnosis.drafts import Draft
from grader.diagnosis.examples import example_of, showcase
from grader.diagnosis.feedback import Diagnoser
from grader.diagnosis.syntax import with_syntax_repaired
from grader.diagnosis.unwritten import unwritten
from grader.errors import GraderFault
from grader.grading.folders.tested import Reading, TestedSubmission
from grader.grading.statuses import faulted, held, unscored_status
from grader.judge.scoring import Score
from grader.results import FailedCheck, Private, Result, SubmissionStatus, TaskResult, TaskStatus
from grader.sandbox.host.session import Session


class FolderGrading:
    def __init__(self, tested: TestedSubmission) -> None:
        self.tested, self.answer_key = tested, tested.answer_key
        self.exercise, self.program = tested.exercise, tested.program

    def result(self, only: str | None) -> Result:
        faults = self.tested.faults()
        asked = [task for task in self.exercise.tasks if only in (None, task.name)]
        needed = {name for task in asked for name in (task.name, *task.uses)} - faults.keys()
        reading = self.tested.judge([task for task in self.exercise.tasks if task.name in needed])
        results = {
            task.name: faulted(task.name, task.points, faults[task.name])
            for task in asked
            if task.name in faults
        }
        results |= self._explain([task for task in asked if task.name not in faults], reading)
        shown = self._illustrated([results[task.name] for task in asked])
        status, message = unscored_status(shown) or _progress(shown)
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

    def _explain(self, tasks: list[Task], reading: Reading) -> dict[str, TaskResult]:
        failing = {name for name, judged in self.tested.judged.items() if not judged.passed}
        unfinished = failing | set(self.exercise.task_names) - reading.loaded.defined.keys()
        results = {}
        repairs: dict[str, Draft] = {}
        for task in tasks:
            judged = self.tested.judged[task.name]
            if judged.obstacle and not judged.passed:
                results[task.name] = held(task.name, task.points, judged.obstacle, self.program)
            elif judged.score is None:
                absent = unwritten(task, self.program)
                results[task.name] = with_syntax_repaired(
                    absent, [task.name], self.program, partial(self.tested.passes, task)
                )
            else:
                diagnoser = Diagnoser(self.answer_key, self.program, judged.reading.loaded, repairs)
                with self.tested.session(judged, judged.score.stand_ins, set()) as session:
                    others = unfinished - set(judged.score.stand_ins)
                    results[task.name] = self._task_result(task, judged.score, diagnoser, session, others)
        return results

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


def _progress(tasks: tuple[TaskResult, ...]) -> tuple[SubmissionStatus, str]:
    statuses = {task.status for task in tasks}
    if statuses == {TaskStatus.MISSING}:
        return SubmissionStatus.UNATTEMPTED, "None of this exercise's functions is defined here."
    if statuses <= {TaskStatus.UNATTEMPTED, TaskStatus.MISSING}:
        return SubmissionStatus.UNATTEMPTED, "The stubs have not been filled in yet."
    return SubmissionStatus.GRADED, ""
