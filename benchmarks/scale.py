"""Grades large classes with the real `grader grade` and two workers, and looks for what it leaves behind.

Each run has a TMPDIR of its own. The whole process tree is sampled four times a second. PSS divides a shared
page among the processes that share it, so its sum is the memory really used. RSS counts that page in each.
"fd growth" is the most that any one process's descriptors rose from the first half of its life to the second.
A process is left behind if it is still there five seconds after the command ends.

The smallest class is then graded again, and gets Ctrl-C when it has used half the CPU time that it needs.
Exits 1 if anything is left behind.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from classes import confirm, make_class, write_class
from measuring import end_descendants, finish, grade_command, live_cpu, passes, start, work_folder

SAMPLE_SECONDS = 0.25
MIN_SAMPLES = 8  # a shorter life is mostly start-up
INTERRUPTED = (128 + signal.SIGINT, -signal.SIGINT)


@dataclass
class Peaks:
    pss: int = 0
    rss: int = 0
    descriptors: int = 0
    histories: defaultdict[psutil.Process, list[int]] = field(default_factory=lambda: defaultdict(list))

    def sample(self) -> None:
        pss = rss = descriptors = 0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # it ended meanwhile
                memory, count = process.memory_full_info(), process.num_fds()
                pss, rss, descriptors = pss + memory.pss, rss + memory.rss, descriptors + count
                self.histories[process].append(count)
        self.pss, self.rss = max(self.pss, pss), max(self.rss, rss)
        self.descriptors = max(self.descriptors, descriptors)

    @property
    def descriptor_growth(self) -> int:
        lives = (counts for counts in self.histories.values() if len(counts) >= MIN_SAMPLES)
        return max((max(life[len(life) // 2 :]) - max(life[: len(life) // 2]) for life in lives), default=0)


def watch(process: subprocess.Popen[bytes], interrupt_at_cpu: float) -> Peaks:
    peaks = Peaks()
    while process.poll() is None:
        peaks.sample()
        if live_cpu() >= interrupt_at_cpu:
            os.killpg(process.pid, signal.SIGINT)
            interrupt_at_cpu = float("inf")
        with suppress(subprocess.TimeoutExpired):
            process.wait(SAMPLE_SECONDS)
    return peaks


def run(folder: Path, size: int, interrupt_after: float | None = None) -> tuple[float, int]:
    """Prints a row. Returns the CPU time, and how many things were left behind."""
    students = make_class(size)
    command = grade_command(write_class(folder / "class", students), folder / "grades")
    scratch, log = folder / "scratch", folder / "grade.log"
    scratch.mkdir()
    cpu_before, began = live_cpu(), time.perf_counter()
    try:
        process = start(command, log, {"TMPDIR": str(scratch)})
        peaks = watch(process, cpu_before + (interrupt_after or float("inf")))
        wall = time.perf_counter() - began
    finally:
        processes = end_descendants()
    cpu = live_cpu() - cpu_before
    if interrupt_after:
        finish(process, log, INTERRUPTED)
        label, each = f"{size} Ctrl-C", f"{'':27}"
    else:
        confirm("grader", passes(finish(process, log)), students)
        label, each = str(size), f"{wall / size * 1000:14.1f}{cpu / size * 1000:13.1f}"
    files = len(list(scratch.iterdir()))
    print(
        f"{label:13}{wall:7.1f}{each}{peaks.pss / 1e6:8.0f}{peaks.rss / 1e6:8.0f}"
        f"{peaks.descriptors:10}{peaks.descriptor_growth:11}{processes:16}{files:14}",
        flush=True,
    )
    return cpu, processes + files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=[2_000, 20_000], metavar="SIZE")
    sizes = sorted(parser.parse_args().sizes)
    # A background job ignores SIGINT, and the grader would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    print(
        "class         wall s  wall ms each  CPU ms each  PSS MB  RSS MB"
        "  peak fds  fd growth  processes left  scratch left"
    )
    runs = []
    for size in sizes:
        with work_folder() as folder:
            runs.append(run(folder, size))
    with work_folder() as folder:
        runs.append(run(folder, sizes[0], interrupt_after=runs[0][0] / 2))
    sys.exit(any(left for _, left in runs))


if __name__ == "__main__":
    main()
