"""What `check`, `hint`, `solution`, `list` and `start` do."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.table import Table

from grader.course import Course, Exercise
from grader.errors import UserError
from grader.intake.recognition import named_in, recognise
from grader.learning.answers import AnswerFile, read_own_file
from grader.learning.checker import Checker
from grader.learning.display import as_argument, line, open_report, say, short_path, show_in_terminal
from grader.learning.hints import reveal_hint
from grader.learning.memory import keep, recall
from grader.learning.model_answers import is_own_text, model_answer
from grader.learning.progress import Progress
from grader.learning.trust import require_trust
from grader.learning.workspace import (
    Workspace,
    brings_a_course,
    find_course,
    find_root,
    open_workspace,
    start,
)
from grader.reports.wording import PUBLIC_ONLY
from grader.results import Result
from grader.source.reading import Submission, Ungradable


@contextmanager
def studying(course: Path | None, file: Path | None) -> Iterator[Progress]:
    """Opens the workspace. A file outside any has its own folder stand in for one."""
    if file and not course and (root := find_root(file)) and brings_a_course(root):
        require_trust(root)
    if file is None or file.is_dir():
        workspace = open_workspace(course, file or Path.cwd())
    else:
        workspace = Workspace(find_root(file) or file.resolve().parent, find_course(course, file))
    with Checker(workspace.course) as checker:
        yield Progress(workspace, checker)


def named_answer(progress: Progress, file: Path | None, exercise_id: str | None) -> AnswerFile | None:
    """The work that the command line names, if it names any."""
    workspace = progress.workspace
    exercise = workspace.course.exercise(exercise_id) if exercise_id else None
    if file is None or file.is_dir():
        if exercise is None:
            return None
        if answer := progress.answer(exercise):
            return answer
        raise UserError(f"{exercise.id} has no file here. {_restore(workspace)}")
    content = read_own_file(file)
    exercise = exercise or workspace.exercise_in(file)
    if exercise is None:
        exercise = _recognised(file, content, workspace.course)
    return AnswerFile(file, exercise, content)


def _recognised(file: Path, content: Submission | Ungradable, course: Course) -> Exercise:
    if isinstance(content, Submission):
        return recognise(content, course)
    named = named_in(file.name, course.exercises)
    if len(named) != 1:
        raise UserError(content.message)
    return named[0]


def current_answer(progress: Progress) -> AnswerFile:
    if answer := progress.current() or progress.latest():
        return answer
    missing = (each.unavailable for each in progress.workspace.course.exercises if each.unavailable)
    raise UserError(next(missing, f"This workspace has no lessons. {_restore(progress.workspace)}"))


def _restore(workspace: Workspace) -> str:
    return f"Add what is missing with: grader start {as_argument(workspace.root)}"


def check(progress: Progress, named: AnswerFile | None, as_json: bool, in_browser: bool) -> bool:
    # Work that has just come right is shown passing once, before `check` moves on from it.
    celebrated = progress.workspace.state / "last-pass.json"
    latest = None if named else progress.latest()
    unseen = latest if latest and latest.key != recall(celebrated, str) else None
    answer = named or unseen or current_answer(progress)
    result = progress.check(answer)
    in_course = progress.workspace.exercise_in(answer.path) is not None
    if result.passed and in_course and not named:
        keep(celebrated, answer.key)
    if as_json:
        print(json.dumps(result.as_json(answer.path.stem)))
    else:
        say(short_path(answer.path))
        show_in_terminal(result)
        if in_course:
            say("", *_what_next(progress, answer, result))
    if in_browser:
        page = open_report(progress.workspace, answer.path, result)
        if not as_json:
            say(f"Report: {page}")
    return result.passed


def _what_next(progress: Progress, answer: AnswerFile, result: Result) -> Iterator[str]:
    if (task := result.first_to_fix) and task.score is None:
        yield "Check again once that is put right."
        return
    if not result.passed:
        yield f"Edit the file and check again. For a hint: grader hint {as_argument(answer.path)}"
        return
    if answer.exercise.has_solutions:
        yield f"Compare with the model solution: grader solution --exercise {answer.exercise.id}"
    if following := progress.after(answer.exercise):
        yield f"Next: {following.exercise.title}, in {short_path(following.path)}"
    else:
        yield from nothing_next(progress)


def nothing_next(progress: Progress) -> list[str]:
    exercises = progress.workspace.course.exercises
    obstacles = [each.unavailable for each in exercises if each.unavailable]
    if not all(map(progress.workspace.files, exercises)):
        obstacles.append(f"Some lessons have no file here. {_restore(progress.workspace)}")
    is_handout = not all(each.has_solutions for each in exercises)
    return obstacles or [f"Every exercise passes{' the public checks' * is_handout}."]


def hint(progress: Progress, named: AnswerFile | None) -> None:
    answer = named or current_answer(progress)
    task = progress.check(answer).first_to_fix
    if task is None:
        say(f"{short_path(answer.path)} passes, so it needs no hint.")
    elif task.score is None:
        say(task.message)
    else:
        say(*reveal_hint(progress.workspace, answer.exercise, task.name))


def solution(progress: Progress, named: AnswerFile | None) -> None:
    answer = named or progress.latest() or current_answer(progress)
    if not answer.exercise.has_solutions:
        raise UserError("This course was handed out without its solutions.")
    result = progress.check(answer)
    if not result.passed:
        raise UserError(f"The solution is shown once {short_path(answer.path)} passes.")
    from rich.syntax import Syntax

    source = answer.exercise.solution_code
    highlighted = Syntax(source, "python", theme="ansi_dark").highlight(source)
    Console().print(highlighted, soft_wrap=True, end="")
    for task in result.tasks:
        if task.written and (model := model_answer(task)):
            # Where the answer cannot be found, as in a script, the learner is taken at their word.
            if task.written.cells and not is_own_text(task.written.text, answer.exercise):
                say("", f"The model answer to `{task.name}` is shown once you have written yours.")
            else:
                say("", f"The model answer to `{task.name}`:", *model.split("\n"))


def list_exercises(given: Path | None) -> None:
    course, root = find_course(given), find_root(Path.cwd())
    table = Table("", "exercise", "title", "progress" if root else "tasks", box=None, pad_edge=False)
    with Checker(course) as checker:
        progress = Progress(Workspace(root, course), checker) if root else None
        current = progress.current() if progress else None
        for exercise in course.exercises:
            pointer = ">" if current and current.exercise is exercise else ""
            state, style = _state(progress, exercise) if progress else (str(len(exercise.tasks)), "")
            table.add_row(pointer, line(exercise.id), line(exercise.title), line(state, style))
    Console().print(table)
    say(*(exercise.unavailable for exercise in course.exercises if exercise.unavailable))
    if root and not all(exercise.has_solutions for exercise in course.exercises):
        say("", PUBLIC_ONLY)
    if current:
        say("", f"Current: {short_path(current.path)}")
    elif root is None:
        say("", "To begin: grader start DIR")


def _state(progress: Progress, exercise: Exercise) -> tuple[str, str]:
    """In words, and their colour."""
    if exercise.unavailable:
        return "needs a library", ""
    answer = progress.answer(exercise)
    if answer is None or not answer.begun:
        return "not started" if answer else "no file", ""
    status = progress.status(answer)
    left = len(exercise.tasks) - status.automatic
    unchecked = f", {left} not checked here" if left else ""
    if status.passed < status.automatic:
        return f"{status.passed} of {status.automatic} tasks{unchecked}", ""
    return ("passed" if exercise.has_solutions else "public checks pass") + unchecked, "green"


def start_workspace(folder: Path, format: str | None, given: Path | None) -> None:
    course = find_course(given, folder)
    added = start(course, folder, format)
    if not added:
        say(f"{folder} is complete. Nothing was changed.")
        return
    lessons = [path for path in added if Workspace(folder, course).exercise_in(path)]
    say(f"Added {len(added)} file{'s' * (len(added) > 1)} to {folder}.")
    if lessons:
        first = lessons[0].relative_to(folder)
        where = "Jupyter or VS Code" if first.suffix == ".ipynb" else "your editor"
        say("", f"Open {first} in {where}. To have it checked each time you save:", "")
        say(f"    cd {as_argument(folder)}", "    grader watch")
