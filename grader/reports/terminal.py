"""Results in a few lines of text. All of it goes through `Text`, so none is read as markup."""

from collections.abc import Iterator
from os.path import commonprefix

from msgspec import structs
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from grader.reports import wording
from grader.results import Example, Place, Result, TaskResult, TaskStatus
from grader.text import printable

COLOURS = {
    TaskStatus.PASSED: "green",
    TaskStatus.FAILED: "red",
    TaskStatus.ERROR: "red",
    TaskStatus.LIMIT: "red",
    TaskStatus.AWAITING_MARKING: "blue",
    TaskStatus.MARKED: "blue",
    TaskStatus.UNCHECKED: "blue",
}
MOST_PRINTED_LINES = 6
MOST_FRAMES = 4
CHARACTERS_PAST_DIFFERENCE = 100
Row = tuple[str, Text]  # a label, which may be empty, and what it labels


def summary(result: Result, among: int = 0) -> RenderableType:
    """The score, a line for each task, and notes. `first_fix` gives the details of one task.

    `among` is the number of tasks in the exercise, if only one of several was checked.
    """
    total = wording.progress(result) if result.public_only else wording.total(result, result.score)
    heading = Text(f"{printable(result.title)}: {total}", "bold")
    parts: list[RenderableType] = [prose(wording.one_of(result, among)) if among else heading]
    if headline := wording.headline(result):
        parts.append(prose(headline))
    table = Table.grid(padding=(0, 2))
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify, overflow="fold")
    for task in result.tasks:
        symbol, verdict = wording.verdict(task)
        colour = COLOURS.get(task.status, "yellow")
        table.add_row(
            Text.assemble((symbol, colour), " ", printable(task.name)),
            Text("" if result.public_only else wording.task_points(task)),
            Text(verdict, colour),
        )
    parts.append(Padding(table, (0, 0, 0, 2), expand=False))
    parts += [prose(f"`{t.name}`: {wording.follow_through(t)}") for t in result.tasks if t.stand_ins]
    parts += [prose(left) for left in [wording.left_to_mark(result)] if left]
    parts += [prose(f"Note: {note}") for note in result.notes]
    if result.public_only:
        parts.append(Text(wording.PUBLIC_ONLY, "yellow"))
    return Group(*parts)


def first_fix(task: TaskResult) -> RenderableType:
    """What went wrong in one task, and where."""
    parts: list[RenderableType] = [Text(f"{wording.lead_in(task)}: {printable(task.name)}", "bold")]
    parts += [Padding(sentence, (0, 0, 0, 2), expand=False) for sentence in _advice(task)]
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for row in _evidence(task, brief=True):
        table.add_row(*row)
    if table.rows:
        parts.append(Padding(table, (1, 0, 0, 2), expand=False))
    return Group(*parts)


def plain_text(task: TaskResult) -> str:
    """What `first_fix` says, in full, for places that take only text."""
    advice = [f"{printable(task.name)}: {wording.verdict(task)[1]}", *(line.plain for line in _advice(task))]
    rows = _evidence(task, brief=False)
    evidence = [f"{label:<10}" + text.plain.replace("\n", "\n" + " " * 10) for label, text in rows]
    return "\n\n".join("\n".join(block) for block in (advice, evidence) if block)


def _advice(task: TaskResult) -> Iterator[Text]:
    sentences = task.message, task.observation, wording.follow_through(task), wording.where_written(task)
    about_mark = wording.earned(task), wording.commented(task)
    yield from map(prose, filter(None, sentences))
    for index, place in enumerate(task.places):
        yield Text.assemble("And at " if index else "Look at ", _quote(place))
    yield from map(prose, filter(None, about_mark))


def _evidence(task: TaskResult, brief: bool) -> Iterator[Row]:
    if task.example:
        example = _shortened(task.example) if brief else task.example
        yield from _example(example, wording.unsaid_problem(task))
    for index, check in enumerate(task.failed_checks):
        hint = "" if brief and index else check.hint
        yield "" if index else "Not met", prose(f"{wording.sentence(check.title)} {hint}".strip())


def _shortened(example: Example) -> Example:
    """Cuts two long values, but only well after the place where they begin to differ."""
    if example.returned is None or example.expected is None:
        return example
    values = [example.returned, example.expected]
    keep = len(commonprefix(values)) + CHARACTERS_PAST_DIFFERENCE
    returned, expected = (value if len(value) <= keep else f"{value[:keep]}…" for value in values)
    return structs.replace(example, returned=returned, expected=expected)


def _example(example: Example, problem: str) -> Iterator[Row]:
    yield "Call", _verbatim(example.call)
    for index, given in enumerate(example.given):
        yield "" if index else "Given", prose(given)
    if example.returned is not None:
        yield "Returned", _verbatim(example.returned, "red")
    if example.expected is not None:
        yield "Expected", _verbatim(example.expected, "green")
    if problem:
        yield "Problem", prose(problem)
    for index, place in enumerate(example.traceback[-MOST_FRAMES:]):
        yield "" if index else "Traceback", _quote(place)
    if lines := example.printed.splitlines():
        yield "Printed", _verbatim("\n".join(lines[:MOST_PRINTED_LINES]))
        if len(lines) > MOST_PRINTED_LINES:
            yield "", Text(f"… and {len(lines) - MOST_PRINTED_LINES} more", "dim")


def _quote(place: Place) -> Text:
    source = printable(place.source.strip())
    return Text.assemble((printable(str(place)), "bold"), ": " if source else "", (source, "cyan"))


def _verbatim(text: str, style: str = "") -> Text:
    return Text(wording.printable_lines(text), style)


def prose(text: str, style: str = "") -> Text:
    """With what it has in `backticks` in the colour of code."""
    styled = _verbatim(text, style)
    styled.highlight_regex(r"`[^`\n]+`", "cyan")
    return styled
