"""Starts the `grader` command, in an interpreter that is set up as a learner process is."""

import os
import sys


def main() -> None:
    # With another seed, a set of strings has one order in a test and another in the student's code.
    is_seeded = os.environ.get("PYTHONHASHSEED") == "0" or sys.platform == "win32"  # which has no real exec
    if not is_seeded or sys.getfilesystemencoding() != "utf-8":  # students' names are in files' names
        os.environ["PYTHONHASHSEED"] = "0"
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    from grader import cli

    cli.main()


if __name__ == "__main__":
    main()
