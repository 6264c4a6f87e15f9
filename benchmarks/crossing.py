"""What it costs for values and calls to cross between the judge and a learner process.

python benchmarks/crossing.py
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import psutil

from grader.course import load_course
from grader.judge.budget import Budget
from grader.judge.remote import Remote
from grader.sandbox.host.confinement import confinement_for_class
from grader.sandbox.host.launcher import Launcher
from grader.sandbox.host.schedule import Schedule
from grader.sandbox.host.session import Session
from grader.source.program import Program
from grader.source.reading import read_submission
from grader.values.comparison import difference
from grader.values.packing import CannotCross

ROWS, CALLS = 1_000_000, 10_000
SUBMISSION = f"""
import numpy as np
import pandas as pd

numbers = pd.DataFrame(np.arange({5.0 * ROWS}).reshape(-1, 5), columns=list("abcde"))
mixed = numbers[["a", "b"]].assign(n=np.arange({ROWS}), word=["yes", "no"] * {ROWS // 2})

class Average:
    total = 0
    def add(self, value):
        self.total = self.total + value
        return self.total

def repeat(f, times):
    for count in range(times):
        f(count)

def enormous():
    return np.broadcast_to(0.0, 10**10)
"""
EXPECTED = pd.DataFrame(np.arange(5.0 * ROWS).reshape(-1, 5), columns=list("abcde")) * (1 + 1e-12)


def add_up(remote: Remote, value: Any) -> None:
    average = remote.get("Average")()
    for _ in range(CALLS):
        average.add(value)


def refused(remote: Remote) -> None:
    try:
        remote.get("enormous")()
    except CannotCross:
        return
    raise AssertionError("it was not refused")


JOBS: dict[str, Callable[[Remote], object]] = {
    "a frame of 1,000,000 rows: five columns of numbers": lambda remote: remote.get("numbers"),
    "the same, and comparing it": lambda remote: difference(remote.get("numbers"), EXPECTED, 1e-9, 0),
    "a frame of 1,000,000 rows: numbers and text": lambda remote: remote.get("mixed"),
    "10,000 calls of a method, with a number": lambda remote: add_up(remote, 1.5),
    "10,000 calls of a method, with an array": lambda remote: add_up(remote, np.ones(10)),
    "10,000 calls of a test's lambda": lambda remote: remote.get("repeat")(lambda count: count, CALLS),
    "refusing an array of 80 GB": refused,
}


def main() -> None:
    course = load_course()
    program = Program(course.exercise("one-minimum"), read_submission("work.py", SUBMISSION.encode()))
    everything = set(range(len(program.statements)))
    with confinement_for_class([course.root]) as confinement:
        launcher = Launcher(confinement)
        with Session(launcher, program, schedule=Schedule(program, everything, everything)) as session:
            learner = psutil.Process(session.process().child.pid)
            for title, job in JOBS.items():
                remote = Remote(session)
                before = time.process_time(), sum(learner.cpu_times()[:2]), time.perf_counter()
                with remote.test(Budget(calls=20_000), None):
                    job(remote)
                after = time.process_time(), sum(learner.cpu_times()[:2]), time.perf_counter()
                judge, own, wall = (end - start for start, end in zip(before, after, strict=True))
                print(
                    f"{title:52} CPU {judge:5.2f} s + {own:5.2f} s in the learner process, wall {wall:5.2f} s"
                )
        launcher.close()


if __name__ == "__main__":
    main()
