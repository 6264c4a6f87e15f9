"""Commands for people who grade a class."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from grader.batch.attempt_rule import AttemptRule
from grader.cli.options import CourseOption, ExerciseOption, JobsOption, JsonOption
from grader.errors import UserError
from grader.text import printable

app = typer.Typer()

GRADES = Path("grades")
OutOption = Annotated[Path, Option("--out", metavar="DIR", help="The folder of the gradebook and reports.")]
UnconfinedOption = Annotated[
    bool, Option("--unconfined", help="Run submissions with your own rights. Only for code you trust.")
]
GradedExerciseOption = Annotated[
    str | None, Option("--exercise", metavar="ID", help="Needed if the gradebook has several exercises.")
]


@app.command()
def demo(
    out: OutOption = Path("demo-grades"),
    jobs: JobsOption = None,
    as_json: JsonOption = False,
    unconfined: UnconfinedOption = False,
) -> None:
    """Grade a small sample class, and say where the reports are."""
    from grader.batch.run import Run, grade_class
    from grader.course import load_course

    course = load_course()
    sample = course.root / "solutions" / "_demo_class"
    # The sample class ships with the grader, so it can be trusted where there is no confinement.
    trusted = unconfined or sys.platform != "linux"
    scored = grade_class(Run([sample], course, out, jobs=jobs, as_json=as_json, unconfined=trusted))
    raise typer.Exit(0 if scored else 1)


@app.command()
def grade(
    submissions: Annotated[list[Path], Argument(help="Folders, zips, LMS downloads or single files.")],
    exercise: ExerciseOption = None,
    out: OutOption = GRADES,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
    course: CourseOption = None,
    roster: Annotated[
        Path | None, Option(metavar="CSV", help="The class list, to name everyone who handed in nothing.")
    ] = None,
    attempt: Annotated[
        AttemptRule | None, Option(help="Which attempt counts. Remembered; at first, the latest.")
    ] = None,
    unconfined: UnconfinedOption = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Grade on this Dask cluster.")] = None,
) -> None:
    """Grade a class. Exits 0 when every submission has a score."""
    from grader.batch.run import Run, grade_class
    from grader.course import load_course

    loaded = load_course(course)
    chosen = loaded.exercise(exercise) if exercise else None
    run = Run(submissions, loaded, out, chosen, jobs, as_json, roster, attempt, unconfined, scheduler)
    raise typer.Exit(0 if grade_class(run) else 1)


@app.command()
def adjust(
    student: Annotated[str | None, Argument(help="As in grades.csv, or a name or id that fits one.")] = None,
    score: Annotated[float | None, Option(help="The final score. No late penalty is taken from it.")] = None,
    comment: Annotated[str | None, Option(help="Shown in the student's report.")] = None,
    extension: Annotated[str | None, Option(metavar="TIME", help="The student's own due date.")] = None,
    days_late: Annotated[
        int | None,
        Option(min=0, max=10_000, help="How late the last attempt was, if the download lacks times."),
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Remove the student's adjustments.")] = False,
    table: Annotated[
        Path | None,
        Option("--csv", metavar="FILE", help="Columns: student, exercise, score, comment, extension."),
    ] = None,
    due: Annotated[str | None, Option(metavar="TIME", help="Such as '2026-03-01 23:59', or 'none'.")] = None,
    zone: Annotated[
        str | None, Option(metavar="NAME", help="The time zone your LMS uses, such as Europe/Paris.")
    ] = None,
    late_penalty: Annotated[
        float | None, Option(metavar="PERCENT", help="Of the maximum, for each day or part of a day.")
    ] = None,
    grace: Annotated[
        int | None, Option(min=0, max=10**6, metavar="MINUTES", help="Lateness that is free.")
    ] = None,
    exercise: GradedExerciseOption = None,
    out: OutOption = GRADES,
) -> None:
    """Override a score, comment, extend, or set the due date and late policy."""
    from grader.batch.summary import print_summary
    from grader.batch.workers import core_count
    from grader.gradebook import Gradebook
    from grader.gradebook.adjusting import Change, apply_change, set_policy
    from grader.gradebook.adjustment_table import apply_table
    from grader.gradebook.deadlines import parse_zone
    from grader.gradebook.people import Directory
    from grader.reports.publish import publish

    personal = clear or (score, comment, extension, days_late) != (None,) * 4
    policy = (due, late_penalty, grace) != (None,) * 3
    if student is None and personal:
        raise UserError("Name the student, as in: grader adjust STUDENT --score 8")
    if student is not None and policy:
        raise UserError("A due date and late policy are for the whole class. Give a student an --extension.")
    if not personal and (student is not None or not (policy or zone or table)):
        raise UserError("Say what to change. `grader adjust --help` lists the options.")
    with Gradebook.open(out, write=True) as book:
        with book.database:
            if zone:
                book.save_setting("zone", parse_zone(zone).key)
            if policy:
                set_policy(book, exercise, due, late_penalty, grace)
            if table:
                apply_table(book, table, exercise)
            if student is not None:
                change = Change(student, exercise, score, comment, extension, days_late, clear)
                apply_change(book, Directory(book), change)
        print_summary(publish(book, core_count()), "Saved.", out, sys.stdout)


@app.command()
def show(
    student: Annotated[str, Argument(help="As in grades.csv, or a name or id that fits one.")],
    exercise: Annotated[str | None, Option("--exercise", metavar="ID", help="Only this exercise.")] = None,
    notebook: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="Write the whole notebook as a page, with nothing live."),
    ] = None,
    out: OutOption = GRADES,
) -> None:
    """Show everything behind a student's mark, hidden calls included."""
    from grader.gradebook import Gradebook
    from grader.gradebook.people import Directory
    from grader.reports.dossier import dossier

    with Gradebook.open(out) as book:
        person = Directory(book).find(student)
        marks = [mark for mark in book.marks(person) if exercise in (None, mark.exercise)]
        if not marks:
            raise UserError(f"{person.name} has handed in nothing{f' for {exercise}' if exercise else ''}.")
        if notebook is None:
            print("\n\n".join("\n".join(dossier(book, mark)) for mark in marks))
            return
        from grader.reports.notebook_page import write_notebook_page

        write_notebook_page(book, marks, notebook)
        print(printable(f"Wrote {notebook}"))
