"""The quick, partial judgements that `grader verify` needs."""

from collections.abc import Callable
from typing import Any

from grader.diagnosis.examples import example_of
from grader.diagnosis.naming import name_mistake
from grader.judge.answer_key import AnswerKey
from grader.judge.budget import Budget
from grader.judge.fingerprints import probe
from grader.judge.scoring import score_task
from grader.judge.trusted import Trusted
from grader.results import TaskResult
from grader.sandbox.host.launcher import Launcher
from grader.sandbox.host.session import Session
from grader.source.program import Program
from grader.source.reading import Submission
from grader.values.packing import pack, unpack

QUICK = Budget(calls=2_000, fuel=20_000)


def scores(answer_key: AnswerKey, launcher: Launcher, submission: Submission) -> dict[str, float]:
    with Session(launcher, Program(answer_key.exercise, submission)) as session:
        return {
            task.name: score_task(
                answer_key.scoring, task, session, answer_key.reference, answer_key.budget
            ).points
            if task.name in session.loaded.defined
            else 0
            for task in answer_key.exercise.tasks
        }


def passes(
    answer_key: AnswerKey, launcher: Launcher, submission: Submission, tasks: set[str], public: bool
) -> bool:
    suite, reference = (
        (answer_key.public, answer_key.fingerprints) if public else (answer_key.scoring, answer_key.reference)
    )
    with Session(launcher, Program(answer_key.exercise, submission)) as session:
        return not any(
            score_task(suite, task, session, reference, QUICK, thorough=False).failures
            for task in answer_key.exercise.tasks
            if task.name in tasks
        )


def judge_function(answer_key: AnswerKey, name: str, function: Callable[..., Any]) -> TaskResult:
    task = answer_key.exercise.tasks[answer_key.exercise.task_names.index(name)]
    subject = Trusted(answer_key.exercise, {name: function})
    score = score_task(answer_key.scoring, task, subject, answer_key.reference, QUICK)
    verdicts = probe(answer_key.public, name, subject, answer_key.fingerprints)
    failed = next((verdict for verdict in verdicts if verdict.error), None)
    named = name_mistake(name, verdicts, answer_key.fingerprints) if failed else None
    example = example_of(failed, answer_key.fingerprints, answer_key.solution) if failed else None
    return TaskResult(
        name, score.status, score.points, task.points, mistake=named.id if named else None, example=example
    )


def hidden_answers(answer_key: AnswerKey, task: str) -> list[Any]:
    verdicts = (
        answer_key.scoring.run(case, None, answer_key.reference, answer_key.budget)
        for case in answer_key.scoring.cases(task)
    )
    calls = (seen for verdict in verdicts for seen in verdict.observations if seen.task == task)
    return [unpack(pack(seen.value)) for seen in calls]
