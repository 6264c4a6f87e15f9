"""A test's view of some source code that runs in a real, confined learner process."""

from contextlib import contextmanager
from textwrap import dedent

from grader.judge.budget import Budget
from grader.judge.remote import Remote
from grader.sandbox.host.schedule import Schedule
from grader.sandbox.host.session import Session
from grader.source.program import Program
from grader.source.reading import read_submission
from helpers.commands import COURSE

BUDGET = Budget(calls=20_000)


@contextmanager
def remote_of(launcher, source):
    program = Program(COURSE.exercise("one-minimum"), read_submission("work.py", dedent(source).encode()))
    everything = set(range(len(program.statements)))
    with Session(launcher, program, schedule=Schedule(program, everything, everything)) as session:
        yield Remote(session)
