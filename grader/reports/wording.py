"""The sentences that the page, the notebook and the terminal have in common."""

from msgspec import structs

from grader.results import Result, SubmissionStatus, TaskResult, TaskStatus
from grader.text import points, printable

PUBLIC_ONLY = "Only the public checks ran. Hidden tests remain, and they decide your grade."

_VERDICTS = {
    TaskStatus.PASSED: ("✓", "Passed"),
    TaskStatus.FAILED: ("✗", "Wrong answer"),
    TaskStatus.ERROR: ("!", "Crashed"),
    TaskStatus.LIMIT: ("!", "Over a limit"),
    TaskStatus.MISSING: ("?", "Not found"),
    TaskStatus.UNATTEMPTED: ("○", "Not started"),
    TaskStatus.AWAITING_MARKING: ("…", "To be marked by hand"),
    TaskStatus.UNCHECKED: ("…", "Has only hidden tests"),
    TaskStatus.MARKED: ("✎", "Marked by hand"),
    TaskStatus.NEEDS_REVIEW: ("?", "Not graded"),
    TaskStatus.GRADER_FAULT: ("?", "Not graded"),
}


def verdict(task: TaskResult) -> tuple[str, str]:
    """A symbol and a few words, so that no view depends on colour."""
    is_unopened = task.score is None and task.status is TaskStatus.MISSING
    return _VERDICTS[TaskStatus.NEEDS_REVIEW if is_unopened else task.status]


def lead_in(task: TaskResult) -> str:
    if task.status is TaskStatus.NEEDS_REVIEW:
        return "This could not be judged, so it has no score yet"
    if task.score is None:
        return "Your instructor needs to look at this"
    return "Write this next" if task.status is TaskStatus.UNATTEMPTED else "Fix this first"


def out_of(score: float | None, max_score: float) -> str:
    return points(None) if score is None else f"{points(score)} / {points(max_score)}"


def task_points(task: TaskResult) -> str:
    is_blank = task.score is None and task.status in (TaskStatus.AWAITING_MARKING, TaskStatus.MARKED)
    return f"– / {points(task.max_score)}" if is_blank else out_of(task.score, task.max_score)


def earned(task: TaskResult) -> str:
    """Why a task's mark is not what the tests gave, or why it would not be in a class."""
    credit = task.credit if task.credit and task.credit.share else None
    most = points(task.max_score)
    if task.score is not None and task.test_score is not None and task.score != task.test_score:
        mark = f"{points(task.score)} of {most}, where the tests gave {points(task.test_score)}"
        return f"Partial credit: {mark}. {credit.reason}" if credit else f"A marker gave this {mark}."
    if credit and task.test_score is None and (worth := credit.share * task.max_score) > (task.score or 0):
        return f"Where partial credit is given, this earns {points(worth)} of {most}. {credit.reason}"
    return ""


def commented(task: TaskResult) -> str:
    return task.comment and f"Marker's comment: {task.comment}"


def total(result: Result, score: float | None) -> str:
    """Work that only waits for a marker has the points earned so far."""
    unscored = {task.status for task in result.tasks if task.score is None}
    if score is not None or unscored != {TaskStatus.AWAITING_MARKING}:
        return out_of(score, result.max_score)
    marked = [task for task in result.tasks if task.score is not None]
    earned, possible = sum(task.score or 0 for task in marked), sum(task.max_score for task in marked)
    return f"{out_of(earned, possible)} so far" if marked else "not marked yet"


def progress(result: Result) -> str:
    """A task that could not be judged, or that a person marks, has neither passed nor failed."""
    judged = [task for task in result.automatic if task.score is not None]
    if not judged:
        is_marked = all(task.status is TaskStatus.MARKED for task in result.tasks)
        return "Marked by hand" if is_marked else "Not graded yet"
    passed = sum(task.status is TaskStatus.PASSED for task in judged)
    held = len(result.automatic) - len(judged)
    kind = "checked " * (len(judged) < len(result.tasks))
    tally = f"{passed} of {len(judged)} {kind}{'task passes' if len(judged) == 1 else 'tasks pass'}"
    tally += " the public checks" * result.public_only
    return f"{tally}, and {held} could not be judged" if held else tally


def headline(result: Result) -> str:
    """What is wrong with the submission as a whole. That it waits for a marker is in `left_to_mark`."""
    return "" if result.status is SubmissionStatus.AWAITING_MARKING else result.message


def left_to_mark(result: Result) -> str:
    left = [task for task in result.tasks if task.status is TaskStatus.AWAITING_MARKING]
    worth = sum(task.max_score for task in left)
    names = ", ".join(f"`{task.name}`" for task in left)
    return names and f"Left for a person to mark: {names}, worth {points(worth)} point{'s' * (worth != 1)}."


def one_of(result: Result, tasks: int) -> str:
    """For a check of one task, which must not look like a finished exercise."""
    return f"This checks 1 of the {tasks} tasks in “{result.title}”. `grader.check()` checks them all."


def where_written(task: TaskResult) -> str:
    if task.written is None or task.status is not TaskStatus.AWAITING_MARKING:
        return ""
    if not (cells := task.written.cells):
        return "The marker will look for your answer in the whole of your work."
    return f"The marker will read cell{'s' * (len(cells) > 1)} {', '.join(map(str, cells))}."


def follow_through(task: TaskResult) -> str:
    if not task.stand_ins:
        return ""
    names = " and ".join(f"`{name}`" for name in task.stand_ins)
    return f"Judged with a correct {names} in place of yours, so that one mistake costs only once."


def sentence(text: str) -> str:
    """An instructor's title for a test may have no full stop, and a hint follows it."""
    return f"{text}." if text[-1:].isalnum() else text


def unsaid_problem(task: TaskResult) -> str:
    """The example's problem, unless the task's message or the two values have already told it."""
    example = task.example
    is_told = example is None or example.is_told or example.problem.removeprefix("It ") in task.message
    return example.problem if example and not is_told else ""


def tasks_to_show(result: Result) -> list[TaskResult]:
    """Without what is private, and without repeating the message of the whole submission."""
    return [
        structs.replace(task, private=None, message="" if task.message == result.message else task.message)
        for task in result.tasks
    ]


def settled(result: Result) -> Result:
    """Once a person has given the final mark, nothing in it is waiting for anyone."""
    if result.score is not None:
        return result
    tasks = tuple(
        structs.replace(task, status=TaskStatus.MARKED, message="") if task.score is None else task
        for task in result.tasks
    )
    return structs.replace(result, status=SubmissionStatus.GRADED, tasks=tasks, message="")


def printable_lines(text: str) -> str:
    if text.replace("\n", "").isprintable():  # Much quicker, and nearly always so.
        return text
    return "\n".join(map(printable, text.split("\n")))
