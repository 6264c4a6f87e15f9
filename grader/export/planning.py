"""Decides which exercises go in which column."""

from grader.errors import UserError
from grader.export.sheets import Column
from grader.intake.recognition import ids_in
from grader.tables import Table, plain_heading


def plan(
    table: Table, columns: list[Column], graded: list[str], exercises: tuple[str, ...], heading: str | None
) -> list[tuple[Column, tuple[str, ...]]]:
    """Pairs exercises with columns, where that needs no guess."""
    if not graded:
        raise UserError("The gradebook has no marks yet. Run `grader grade` first.")
    if unknown := [one for one in exercises if one not in graded]:
        raise UserError(f"There are no marks for {unknown[0]!r}. There are some for: {', '.join(graded)}.")
    chosen = exercises or tuple(graded)
    for column in columns:
        if heading is None and not column.maximum and _exercise_in(column.title, graded) in chosen:
            advice = "Give it points in your LMS and download it again, or name another with --column."
            raise UserError(f"The column {column.title!r} has no maximum. {advice}")
    columns = [column for column in columns if column.maximum]
    options = columns if heading is None else [_column_called(heading, table, columns)]
    meant = {column: _exercise_in(column.title, graded) for column in options}
    is_told = bool(exercises) or len(graded) == 1
    if len(options) == 1 and is_told and (heading is not None or meant[options[0]] in (None, *chosen)):
        return [(options[0], chosen)]
    named = {one: [column for column in options if meant[column] == one] for one in chosen}
    pairs = [(found[0], one) for one, found in named.items() if len(found) == 1]
    if len(pairs) >= max(1, len(exercises)):
        return [(column, (one,)) for column, one in pairs]
    if not is_told:
        advice = "Choose with --exercise; repeat it to add them up."
        raise UserError(f"There are marks for {', '.join(graded)}. {advice}")
    raise UserError(f"Say with --column where the marks go. {table.path} has: {_titles(columns)}.")


def _column_called(heading: str, table: Table, columns: list[Column]) -> Column:
    found = [one for one in columns if heading == table.header[one.index]] or [
        one for one in columns if plain_heading(heading) == plain_heading(one.title)
    ]
    if len(found) != 1:
        problem = f"{'several columns' if found else 'no column for points'} called {heading!r}"
        raise UserError(f"{table.path} has {problem}. Give one's whole heading: {_titles(columns)}.")
    return found[0]


def _titles(columns: list[Column]) -> str:
    return ", ".join(repr(column.title) for column in columns)


def _exercise_in(title: str, exercises: list[str]) -> str | None:
    named = ids_in(title, exercises)
    return named[0] if len(named) == 1 else None
