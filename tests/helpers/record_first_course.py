"""Writes tests/course/format_1.zip with version 0.1.0 (39605bb): a course, its handout and two workspaces.

python record_first_course.py PATH/TO/THAT/grader
"""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

FIXTURE = Path(__file__).parents[1] / "course" / "format_1.zip"
WRONG = "return deposit * (1 + rate * years)"
FIRST_STEPS = ("return 2 * x", "return -int(np.sign(slope))", "return x + learning_rate * slope")


def record(grader, root):
    def run(*arguments, cwd="."):
        assert subprocess.run([grader, *arguments], cwd=root / cwd, check=False).returncode in (0, 1)

    def work_on(folder, name, *answers):
        text = (root / folder / name).read_text(encoding="utf-8")
        for answer in answers:
            text = text.replace("    raise NotImplementedError", f"    {answer}", 1)
        (root / folder / name).write_text(text, encoding="utf-8")
        run("check", cwd=folder)
        run("hint", cwd=folder)

    run("new", "course")
    run("verify", "--course", "course")
    run("release", "--course", "course", "--out", "handout")
    run("start", "own-workspace", "--course", "course", "--format", "py")
    run("start", "workspace", "--format", "py")
    work_on("handout", "01_example.py", WRONG)
    work_on("own-workspace", "01_example.py", WRONG)
    work_on("workspace", "01_first_steps.py", *FIRST_STEPS)
    (root / "own-workspace/.grader/course-path.txt").write_text("../course\n", encoding="utf-8")

    # The wheel, the pages and most lessons would only make it large. Lesson 8 has changed since.
    left_out = {path for path in root.glob("workspace/*.py") if path.name[:2] not in ("01", "08")}
    with zipfile.ZipFile(FIXTURE, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(set(root.rglob("*")) - left_out):
            if path.is_file() and path.suffix not in (".whl", ".html", ".pyc"):
                archive.write(path, path.relative_to(root))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record(sys.argv[1], Path(folder))
