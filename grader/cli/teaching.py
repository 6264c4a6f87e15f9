"""Commands for people who grade a class."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli.options import (
    PATH,
    as_typed,
    author,
    course_option,
    exercise_option,
    gradebook_option,
    jobs_option,
    json_option,
    unconfined_option,
)
from grader.errors import UserError
from grader.policy import AttemptRule, CreditRule
from grader.text import printable

if TYPE_CHECKING:
    from grader.service.grade import GradeRequest, RunOutcome

app = click.Group()
SHOWN = b"<!-- grader show --notebook -->\n"


@app.command()
@click.argument("paths", type=PATH, nargs=-1, metavar="[SUBMISSIONS]...")
@exercise_option
@gradebook_option
@jobs_option
@json_option
@course_option
@click.option(
    "--roster", type=PATH, metavar="CSV", help="The class list, with any groups, or a Moodle worksheet."
)
@click.option(
    "--attempt",
    type=click.Choice([rule.value for rule in AttemptRule]),
    help="Which attempt counts. Remembered; at first, the latest.",
)
@click.option(
    "--credit",
    type=click.Choice([rule.value for rule in CreditRule]),
    help="Whether a near miss earns part of its points. Remembered; at first, fair.",
)
@unconfined_option
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
def grade(as_json: bool, attempt: str | None, credit: str | None, **options: Any) -> None:
    """Grade a class. Exits 0 when every submission has a score.

    SUBMISSIONS are folders, zips, LMS downloads or single files. Without any, the gradebook's own are graded
    again if their tests have changed.
    """
    from grader.cli.summary import print_summary
    from grader.service.grade import GradeRequest

    run = GradeRequest(
        attempt=AttemptRule(attempt) if attempt else None,
        credit=CreditRule(credit) if credit else None,
        **options,
    )
    done = watched_run(run, as_json)
    headline = f"Graded {done.graded:,} new or changed." if done.graded else "Nothing new to grade."
    print_summary(done.overview, headline, run.out, sys.stderr if as_json else sys.stdout)
    sys.exit(0 if done.is_complete else 1)


def watched_run(run: "GradeRequest", as_json: bool) -> "RunOutcome":
    from dataclasses import replace

    from grader.cli.summary import TerminalWatcher
    from grader.service.grade import grade_class

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # tidy up as for Ctrl-C
    return grade_class(replace(run, author=author(), summary=as_typed()), TerminalWatcher(as_json))


@app.command()
@click.argument("student")
@click.option("--exercise", metavar="ID", help="Only this exercise.")
@click.option("--notebook", type=PATH, metavar="FILE.html", help="Write the whole notebook as an inert page.")
@gradebook_option
def show(student: str, exercise: str | None, notebook: Path | None, out: Path) -> None:
    """Show everything behind a student's mark, hidden calls and history included.

    STUDENT is as in grades.csv, or a name or id that fits one person.
    """
    from grader.gradebook import Gradebook
    from grader.gradebook.directory import Directory
    from grader.reports.mark_details import mark_details

    with Gradebook.open(out) as book:
        person = Directory(book).find(student).student
        marks = list(book.marks(person, exercise))
        if not marks:
            raise UserError(f"{person.name} has handed in nothing{f' for {exercise}' if exercise else ''}.")
        if notebook is None:
            print("\n\n".join("\n".join(mark_details(book, mark)) for mark in marks))
            return
        from grader.reports.notebook_page import write_notebook_page

        place, own = notebook.resolve(), out.resolve()
        if place == own / "class.html" or place.parent in (own / "reports", own / "code"):
            raise UserError(f"{notebook} is where the gradebook's own pages go. Name another file.")
        if notebook.exists() and not notebook.read_bytes().endswith(SHOWN):
            raise UserError(f"{notebook} exists, and is not a page that `show` wrote. Name another file.")
        write_notebook_page(book, marks, notebook)
        with notebook.open("ab") as page:
            page.write(SHOWN)
        print(printable(f"Wrote {notebook}"))
