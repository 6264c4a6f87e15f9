import os
import signal
import sys
import time

import pexpect
import pyte
import pytest
from helpers.commands import run_grader
from helpers.small_course import HINTS, RIGHT, WRONG, small_course, write


class Terminal:
    def __init__(self, folder, env):
        self.screen = pyte.Screen(100, 24)
        self.stream = pyte.Stream(self.screen)
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "grader", "watch"],
            cwd=folder,
            env=os.environ | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"} | env,
            dimensions=(24, 100),
            encoding="utf-8",
            # A suite that was started in the background would pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    @property
    def text(self):
        return " ".join(" ".join(self.screen.display).split())

    def wait_for(self, *phrases):
        deadline = time.monotonic() + 60
        while not all(phrase in self.text for phrase in phrases):
            assert time.monotonic() < deadline, self.text
            try:
                self.stream.feed(self.process.read_nonblocking(65536, timeout=0.1))
            except pexpect.TIMEOUT:
                continue
            except pexpect.EOF:
                pytest.fail(self.text)


@pytest.mark.parametrize(
    ("env", "leave"), [({}, "q"), ({"GRADER_SPAWN": "1"}, "\x03")], ids=["fork", "spawn"]
)
def test_watch_follows_saves_and_keys(tmp_path, env, leave):
    work = tmp_path / "work"
    run_grader("start", work, "--format", "py", "--course", small_course(tmp_path / "course"))
    lesson = work / "02_one_minimum.py"
    terminal = Terminal(work, env | {"BROWSER": "true"})
    with terminal.process as process:
        terminal.wait_for("0 of 2 exercises pass", lesson.name, "f_example_1", "h hint")

        write(lesson, WRONG)
        terminal.wait_for("x + learning_rate")
        process.send("h")
        terminal.wait_for(HINTS[0], "0 of 2 exercises pass", "q quit")
        assert HINTS[1] not in terminal.text
        process.send("r")
        terminal.wait_for("Report:")
        assert "gradient_descent" in (work / ".grader/reports/one-minimum.html").read_text(encoding="utf-8")

        write(lesson, '{"cells": [')
        terminal.wait_for("cut off")
        lesson.rename(work / "backup~")
        write(work / "saving.tmp", RIGHT).rename(lesson)
        terminal.wait_for("1 of 2 exercises pass", "n next exercise")
        process.send("n")
        terminal.wait_for("04_stopping.py", "dfdx_shifted")

        write(lesson, WRONG)
        terminal.wait_for("0 of 2 exercises pass", lesson.name)
        process.send(leave)
        process.expect(pexpect.EOF)
    assert process.exitstatus == 0


def test_watch_without_a_terminal_says_what_to_use(tmp_path):
    run_grader("start", tmp_path, "--format", "py")
    refused = run_grader("watch", cwd=tmp_path)
    assert (refused.returncode, "grader check" in refused.stderr) == (2, True)
