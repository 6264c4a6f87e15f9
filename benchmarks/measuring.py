"""Runs real commands, and counts the wall time and the CPU time of everything they start. Linux only.

The kernel credits a process's CPU time to whoever waits for it. This process adopts orphans and waits for
them too, so a worker that outlives its command is counted.
"""

import ctypes
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

WORK = Path(__file__).resolve().parent / ".work"
GRADER = Path(sys.executable).with_name("grader")
WORKERS = 2
PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 5

Command = Sequence[object]

# With this set, a tool that was installed without bytecode would compile its libraries on every start.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Cost(NamedTuple):
    """In seconds."""

    wall: float
    cpu: float


def median_cost(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


@contextmanager
def work_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="benchmark-") as folder:
        yield Path(folder)


def start(command: Command, log: Path, env: dict[str, str] | None = None) -> subprocess.Popen[bytes]:
    """Runs in the folder of `log`, and in a process group of its own, as a shell would run it."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with log.open("wb") as output, log.with_suffix(".err").open("wb") as errors:
        return subprocess.Popen(
            list(map(str, command)),
            cwd=log.parent,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            process_group=0,
        )


def finish(process: subprocess.Popen[bytes], log: Path, statuses: Sequence[int] = (0,)) -> str:
    """What it printed. A command that failed measures nothing, so that ends the benchmark."""
    if process.wait() not in statuses:
        said = "".join(path.read_text(encoding="utf-8")[-2000:] for path in (log, log.with_suffix(".err")))
        sys.exit(f"{process.args!r} exited with {process.returncode}:\n{said}")
    return log.read_text(encoding="utf-8")


def end_descendants(grace: float = GRACE_SECONDS) -> int:
    """Waits for all that this process started, and kills and counts what is still there after `grace`."""
    _, left = psutil.wait_procs(psutil.Process().children(recursive=True), timeout=grace)
    for process in left:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(left, timeout=GRACE_SECONDS)
    return len(left)


def _waited_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(
    folder: Path, *commands: Command, env: dict[str, str] | None = None, statuses: Sequence[int] = (0,)
) -> tuple[Cost, str]:
    """Runs the commands side by side in `folder`. Returns their cost, and what they printed."""
    logs = [folder / f"command-{number}.log" for number in range(len(commands))]
    cpu, began = _waited_cpu(), time.perf_counter()
    try:
        running = [(start(command, log, env), log) for command, log in zip(commands, logs, strict=True)]
        printed = "".join(finish(process, log, statuses) for process, log in running)
        wall = time.perf_counter() - began
    finally:
        end_descendants()
    return Cost(wall, _waited_cpu() - cpu), printed


def live_cpu() -> float:
    """The CPU time so far of this process's descendants, including those still running."""
    family = psutil.Process().children(recursive=True)
    total = _waited_cpu()
    for process in family:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def grade_command(submissions: Path, out: Path, *options: object, jobs: int = WORKERS) -> Command:
    return [GRADER, "grade", submissions, "--out", out, "--jobs", jobs, "--json", *options]


def records(printed: str) -> dict[str, Any]:
    """The lines of `--json`, by student."""
    return {record["student"]: record for record in map(json.loads, printed.splitlines())}


def passes(printed: str) -> dict[str, bool]:
    return {name: record["score"] == record["max_score"] for name, record in records(printed).items()}


def grade_afresh(submissions: Path, *options: object) -> tuple[Cost, dict[str, bool]]:
    """Grades into an empty folder, so that no stored result is used. Returns the cost, and who passed."""
    with work_folder() as folder:
        cost, printed = measure(folder, grade_command(submissions, folder / "grades", *options))
    return cost, passes(printed)
