"""Commands that change marks, and take changes back."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli.options import PATH, as_typed, author, gradebook_option, unconfined_option
from grader.errors import UserError
from grader.text import printable

if TYPE_CHECKING:
    from grader.gradebook.adjusting import Adjuster

app = click.Group()
_PERSONAL = {"task", "score", "comment", "extension", "days_late", "submitted", "choose", "clear"}
_MOVING = {"move_to", "give_to", "file"}
_POLICY = {
    "due": "due",
    "late_penalty": "percent_per_day",
    "grace": "grace_minutes",
    "drafts": "drafts_count",
}
_MISTAKE = {"mistake", "credit", "comment", "clear"}


@app.command()
@click.argument("student", required=False)
@click.option(
    "--score", metavar="N", help="The final score, with no late penalty; or with --task, that task's."
)
@click.option("--task", metavar="NAME", help="The task that --score, --comment or --clear is for.")
@click.option("--comment", help="Shown in the student's report.")
@click.option("--extension", metavar="TIME", help="The student's own due date.")
@click.option("--submitted", metavar="TIME", help="When the last attempt was handed in.")
@click.option(
    "--days-late",
    type=click.IntRange(0, 10_000),
    metavar="N",
    help="How late the last attempt was, if the download lacks times.",
)
@click.option("--clear", is_flag=True, help="Remove the student's adjustments.")
@click.option("--choose", metavar="FILE", help="Count this file, by its name or its id in `grader show`.")
@click.option("--move-to", metavar="ID", help="Move the hand-in to this exercise.")
@click.option("--give-to", metavar="STUDENT", help="Move the hand-in to this student.")
@click.option("--file", metavar="FILE", help="The file to move, if not the one that counts.")
@click.option("--same-as", metavar="STUDENT", help="Join two students who are one person.")
@click.option("--mistake", metavar="ID", help="Decide for everyone with this mistake.")
@click.option("--credit", type=float, metavar="PERCENT", help="Of the task's points, for --mistake.")
@click.option(
    "--csv", "table", type=PATH, metavar="FILE", help="Many changes, or an edited copy of grades.csv."
)
@click.option("--due", metavar="TIME", help="Such as '2026-03-01 23:59', or 'none'.")
@click.option("--zone", metavar="NAME", help="The time zone your LMS uses, such as Europe/Paris.")
@click.option("--late-penalty", type=float, metavar="PERCENT", help="Of the maximum, for each day begun.")
@click.option("--grace", type=click.IntRange(0, 10**6), metavar="MINUTES", help="Lateness that is free.")
@click.option("--drafts", type=click.Choice(["hold", "count"]), help="What becomes of Moodle's drafts.")
@click.option("--exercise", metavar="ID", help="Needed if the gradebook has several exercises.")
@gradebook_option
@unconfined_option
def adjust(student: str | None, exercise: str | None, out: Path, unconfined: bool, **options: Any) -> None:
    """Change a mark, settle a hand-in, or set the due date and late policy.

    STUDENT is as in grades.csv, a name or id that fits one person, or a group.
    """
    from grader.cli.summary import print_summary
    from grader.gradebook import Gradebook
    from grader.service.adjust import adjusting, refresh, take_edited_grades

    given = {name: value for name, value in options.items() if value is not None and value is not False}
    _check(student, set(given))
    with Gradebook.open(out, write=True) as book:
        take_edited_grades(book)
        with adjusting(book, author(), as_typed()) as adjuster:
            left_out = _for_the_class(adjuster, exercise, given)
            to_grade = None if student is None else _for_a_student(adjuster, student, exercise, given)
            is_saved = bool(book.storage.decisions_of(adjuster.change))
    if to_grade:
        from grader.service.grade import grade_waiting

        try:
            grade_waiting(out, to_grade, unconfined)
        except UserError as error:
            print(printable(f"The file is not graded yet. {error}"), file=sys.stderr)
    headline = f"Saved. To take it back: grader undo {adjuster.change}" if is_saved else "Nothing to change."
    if left_out:
        headline += f". Left out, since the hidden tests show more than this mistake: {', '.join(left_out)}"
    print_summary(refresh(out), headline, out, sys.stdout)


def _for_the_class(adjuster: "Adjuster", exercise: str | None, given: dict[str, Any]) -> list[str]:
    """Returns those whom a decision on a mistake leaves out."""
    from grader.gradebook.adjustment_table import apply_table, read_adjustments
    from grader.gradebook.class_decisions import decide_mistake, set_policy, set_zone

    if "zone" in given:
        set_zone(adjuster, given["zone"])
    if policy := {field: given[name] for name, field in _POLICY.items() if name in given}:
        counts = {"drafts_count": given["drafts"] == "count"} if "drafts" in given else {}
        set_policy(adjuster, adjuster.assignment(exercise), policy | counts)
    if "table" in given:
        apply_table(adjuster, read_adjustments(given["table"]), exercise)
    if "mistake" not in given:
        return []
    credit, comment = given.get("credit"), given.get("comment")
    return decide_mistake(adjuster, exercise, given["mistake"], credit, comment, "clear" in given)


def _for_a_student(
    adjuster: "Adjuster", student: str, exercise: str | None, given: dict[str, Any]
) -> str | None:
    """Returns the exercise that may now have a file to grade."""
    from grader.gradebook.amending import Amendment, amend, read_score
    from grader.gradebook.moving import join, move

    find = adjuster.directory.find
    if "same_as" in given:
        join(adjuster, find(student), find(given["same_as"]))
        return None
    assignment = adjuster.assignment(exercise)
    people = adjuster.directory.find_all(student, assignment.id)
    if _MOVING & given.keys():
        target = adjuster.assignment(given.get("move_to", assignment.id))
        for person in people:
            to = find(given["give_to"]) if "give_to" in given else person
            move(adjuster, person, assignment, to, target, given.get("file"))
        return target.id
    parts = {name: given[name] for name in _PERSONAL & given.keys()}
    if "score" in parts:
        parts["score"] = read_score(parts["score"])
    for person in people:
        amend(adjuster, person, assignment, Amendment(**parts))
    return assignment.id if "choose" in given else None


def _check(student: str | None, given: set[str]) -> None:
    """No option is ever passed over."""
    own = given - {"zone", "table"}
    if "mistake" in own or "credit" in own:
        if student is not None or own - _MISTAKE or "mistake" not in own or len(own) < 2:
            raise UserError("Decide on a mistake by itself, as in: grader adjust --mistake ID --credit 75")
    elif student is None:
        if own - _POLICY.keys():
            raise UserError("Name the student, as in: grader adjust STUDENT --score 8")
        if not given:
            raise UserError("Say what to change. `grader adjust --help` lists the options.")
    elif own & _POLICY.keys():
        raise UserError("A due date and late policy are for the whole class. Give a student an --extension.")
    elif not own - {"task", "file"}:
        raise UserError("Say what to change. `grader adjust --help` lists the options.")
    elif not any(own <= kind for kind in (_PERSONAL, _MOVING, {"same_as"})):
        raise UserError("Move a hand-in, or join two students, in a command of its own.")
    elif "task" in own and not own & {"score", "comment", "clear"}:
        raise UserError("--task goes with --score, --comment or --clear.")


@app.command()
@gradebook_option
def history(out: Path) -> None:
    """List every run and adjustment, each with its number."""
    from grader.gradebook import Gradebook
    from grader.gradebook.history import change_line

    with Gradebook.open(out) as book:
        zone = book.zone()
        for change in book.storage.changes():
            print(printable(change_line(change, zone)))


@app.command()
@click.argument("number", type=click.IntRange(1, 10**15), required=False)
@gradebook_option
def undo(number: int | None, out: Path) -> None:
    """Take back a run or an adjustment: the latest, or NUMBER from `grader history`."""
    from grader.cli.summary import print_summary
    from grader.gradebook import Gradebook
    from grader.gradebook import history as changes
    from grader.service.adjust import refresh, take_edited_grades
    from grader.service.marking.teaching import teaching

    with Gradebook.open(out, write=True) as book:
        take_edited_grades(book)
        with teaching(book, may_change_course=True):
            done = changes.undo(book, number or changes.latest_change(book), author())
    print_summary(refresh(out), done.summary, out, sys.stdout)
