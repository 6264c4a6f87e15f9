"""The quick, partial judgements that `grader verify` needs."""

from collections.abc import Callable
from typing import Any

from grader.diagnosis.examples import example_of
from grader.diagnosis.fingerprints import probe
from grader.diagnosis.naming import name_mistake
from grader.judge.bench import Bench
from grader.judge.scoring import score_task
from grader.judge.trial import Budget
from grader.judge.trusted import Trusted
from grader.results import TaskResult
from grader.sandbox.nursery import Nursery
from grader.sandbox.session import Session
from grader.submissions.program import Program
from grader.submissions.reading import Submission

QUICK = Budget(calls=2_000, fuel=20_000)


def scores(bench: Bench, nursery: Nursery, submission: Submission) -> dict[str, float]:
    with Session(nursery, Program(bench.exercise, submission)) as session:
        return {
            task.name: score_task(bench.scoring, task, session, bench.reference, bench.budget).points
            if task.name in session.loaded.defined
            else 0
            for task in bench.exercise.tasks
        }


def passes(bench: Bench, nursery: Nursery, submission: Submission, tasks: set[str], public: bool) -> bool:
    suite, reference = (bench.public, bench.fingerprints) if public else (bench.scoring, bench.reference)
    with Session(nursery, Program(bench.exercise, submission)) as session:
        return not any(
            score_task(suite, task, session, reference, QUICK, thorough=False).failures
            for task in bench.exercise.tasks
            if task.name in tasks
        )


def rehearse(bench: Bench, name: str, function: Callable[..., Any]) -> TaskResult:
    task = bench.exercise.tasks[bench.exercise.task_names.index(name)]
    subject = Trusted(bench.exercise, {name: function})
    score = score_task(bench.scoring, task, subject, bench.reference, QUICK)
    verdicts = probe(bench.public, name, subject, bench.fingerprints)
    failed = next((verdict for verdict in verdicts if verdict.error), None)
    named = name_mistake(name, verdicts, bench.fingerprints) if failed else None
    example = example_of(failed, bench.fingerprints, bench.solution) if failed else None
    return TaskResult(
        name, score.status, score.points, task.points, mistake=named.id if named else None, example=example
    )


def hidden_answers(bench: Bench, task: str) -> list[Any]:
    verdicts = (
        bench.scoring.run(case, None, bench.reference, bench.budget) for case in bench.scoring.cases(task)
    )
    return [seen.value for verdict in verdicts for seen in verdict.observations if seen.task == task]
