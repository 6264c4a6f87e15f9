"""Commands that change marks, and take changes back."""

import sys
from pathlib import Path
from typing import Any

import click

from grader.cli.options import PATH, as_typed, author, gradebook_option, unconfined_option
from grader.errors import UserError
from grader.text import printable

app = click.Group()
_PERSONAL = {"task", "score", "comment", "extension", "days_late", "submitted", "choose", "clear"}
_MOVING = {"move_to", "give_to", "file"}
_POLICY = {"due", "late_penalty", "grace", "drafts"}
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
    from grader.gradebook.adjusting import Amendment, Policy, read_score
    from grader.gradebook.adjustment_table import apply_table, read_adjustments
    from grader.service.adjust import adjusting, refresh, take_edited_grades

    given = {name: value for name, value in options.items() if value is not None and value is not False}
    _check(student, set(given))
    if "score" in given:
        given["score"] = read_score(given["score"])
    table = read_adjustments(given["table"]) if "table" in given else None
    with Gradebook.open(out, write=True) as book:
        take_edited_grades(book)
        with adjusting(book, author(), as_typed()) as adjuster:
            find, target = adjuster.directory.find, None
            left_out: list[str] = []
            if "zone" in given:
                adjuster.set_zone(given["zone"])
            if _POLICY & given.keys():
                drafts = given["drafts"] == "count" if "drafts" in given else None
                due, rate, grace = map(given.get, ("due", "late_penalty", "grace"))
                policy = Policy(due=due, percent_per_day=rate, grace_minutes=grace, drafts_count=drafts)
                adjuster.set_policy(exercise, policy)
            if table:
                apply_table(adjuster, table, exercise)
            if "mistake" in given:
                left_out = adjuster.decide_mistake(
                    exercise, given["mistake"], given.get("credit"), given.get("comment"), "clear" in given
                )
            elif student is not None and "same_as" in given:
                adjuster.join(find(student), find(given["same_as"]))
            elif student is not None:
                assignment = adjuster.assignment(exercise)
                target = adjuster.assignment(given.get("move_to", assignment.id))
                for person in adjuster.directory.find_all(student, assignment.id):
                    if _MOVING & given.keys():
                        to = find(given["give_to"]) if "give_to" in given else person
                        adjuster.move(person, assignment, to, target, given.get("file"))
                    else:
                        amendment = Amendment(**{name: given[name] for name in _PERSONAL & given.keys()})
                        adjuster.amend(person, assignment, amendment)
            is_saved = bool(book.storage.decisions_of(adjuster.change))
    if target and given.keys() & {"choose", *_MOVING}:
        from grader.service.grade import grade_waiting

        try:
            grade_waiting(out, target.id, unconfined)
        except UserError as error:
            print(printable(f"The file is not graded yet. {error}"), file=sys.stderr)
    headline = f"Saved. To take it back: grader undo {adjuster.change}" if is_saved else "Nothing to change."
    if left_out:
        headline += f". Left out, since the hidden tests show more than this mistake: {', '.join(left_out)}"
    print_summary(refresh(out), headline, out, sys.stdout)


def _check(student: str | None, given: set[str]) -> None:
    """No option is ever passed over."""
    own = given - {"zone", "table"}
    if "mistake" in own or "credit" in own:
        if student is not None or own - _MISTAKE or "mistake" not in own or len(own) < 2:
            raise UserError("Decide on a mistake by itself, as in: grader adjust --mistake ID --credit 75")
    elif student is None:
        if own - _POLICY:
            raise UserError("Name the student, as in: grader adjust STUDENT --score 8")
        if not given:
            raise UserError("Say what to change. `grader adjust --help` lists the options.")
    elif own & _POLICY:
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
