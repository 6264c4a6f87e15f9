"""Grades one class with this grader, nbgrader, otter-grader and a pytest process per submission.

All get the notebooks of classes.py, the cases of our hidden suite and two workers. All start from nothing,
write feedback, and must pass exactly the students who should pass. Installing, laying out the assignment and
a first run on two submissions, which fills the caches of bytecode and fonts, are not timed.

Ours is the real `grader grade` on the whole class: the median of three runs. A peer grades the start of the
class, which has the same mix. So that this does not count against it, its start-up is timed apart, on no
submissions, and spread over the whole class. The table shows the raw totals too.

The peers' set-ups are in peer_setups.py and peer_worker.py. Their environments stay in benchmarks/.work/.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from classes import EXERCISE, MIX_PERIOD, Student, confirm, make_class, write_class
from measuring import WORKERS, Cost, grade_afresh, measure, median_cost, passes, work_folder
from peer_setups import LAY_OUT, environment, install, program

OURS = "grader"
WORKER = Path(__file__).resolve().with_name("peer_worker.py")


class Row(NamedTuple):
    graded: int
    total: Cost
    each: Cost


def time_ours(students: Sequence[Student], runs: int) -> Row:
    def run(some: Sequence[Student]) -> Cost:
        with work_folder() as folder:
            cost, passed = grade_afresh(write_class(folder, some), "--exercise", EXERCISE)
        confirm(OURS, passed, some)
        return cost

    run(students[:WORKERS])
    total = median_cost(run(students) for _ in range(runs))
    return Row(len(students), total, Cost(*(seconds / len(students) for seconds in total)))


def time_peer(peer: str, sample: Sequence[Student], size: int) -> Row:
    def run(some: Sequence[Student]) -> Cost:
        by_effort = sorted(some, key=lambda student: (student.plots, student.passes))
        with work_folder() as folder:
            shares = [folder / str(number) for number in range(WORKERS)]
            for number, share in enumerate(shares):
                share.mkdir()
                if some:
                    LAY_OUT[peer](share, by_effort[number::WORKERS])
            workers = ([program(peer), "-P", WORKER, peer, share] for share in shares)
            cost, printed = measure(folder, *workers, env=environment(peer))
        confirm(peer, passes(printed), some)
        return cost

    install(peer)
    run(sample[:WORKERS])
    start_up, total = run([]), run(sample)
    each = (once / size + (whole - once) / len(sample) for once, whole in zip(start_up, total, strict=True))
    return Row(len(sample), total, Cost(*each))


def main() -> None:
    tools = [OURS, *LAY_OUT]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=300, help="students in the class")
    parser.add_argument("--sample", type=int, default=20, help="how many of them a peer grades")
    parser.add_argument("--only", nargs="+", choices=tools, default=tools)
    parser.add_argument("--runs", type=int, default=3, help="of our own grader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--real-plots", action="store_true", help="every plot uses a returned artist")
    options = parser.parse_args()
    students = make_class(options.size, options.seed, options.real_plots)
    sample = students[: options.sample]
    if len(sample) < len(students) and len(sample) % MIX_PERIOD:
        parser.error(f"--sample must be a multiple of {MIX_PERIOD}, to have the mix of the class")

    print(f"A class of {len(students)}, {WORKERS} workers each. Ratios are to {OURS}, per submission.")
    print("tool      graded   wall s    CPU s  wall ms each  CPU ms each  wall ratio  CPU ratio")
    ours = None
    for tool in (tool for tool in tools if tool in options.only):
        if tool == OURS:
            row = ours = time_ours(students, options.runs)
        else:
            row = time_peer(tool, sample, len(students))
        ratios = f"{row.each.wall / ours.each.wall:12.1f}{row.each.cpu / ours.each.cpu:11.1f}" if ours else ""
        print(
            f"{tool:9}{row.graded:7}{row.total.wall:9.2f}{row.total.cpu:9.2f}"
            f"{row.each.wall * 1000:14.1f}{row.each.cpu * 1000:13.1f}{ratios}",
            flush=True,
        )
    print("Every tool passed exactly the students who should pass.")


if __name__ == "__main__":
    main()
