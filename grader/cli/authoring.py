"""Commands for people who write a course and hand it out."""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.options import PATH, course_option, jobs_option
from grader.errors import UserError
from grader.text import points, printable

if TYPE_CHECKING:
    from grader.authoring.verify import Verification
    from grader.course import Course, Exercise

app = click.Group()
exercises_option = click.option(
    "--exercise", "exercises", multiple=True, metavar="ID", help="An exercise to include. May be repeated."
)


def _course_here(names: tuple[str, ...]) -> Path | None:
    """An author who stands in a course means that one, and would be misled by a pass of the bundled one."""
    from grader.course.notebooks.loading import load_notebooks

    here = Path.cwd()
    above = next(
        (each for each in (here, *here.parents) if any(each.glob("exercises/*/exercise.toml"))), None
    )
    stems = {path.stem for pattern in ("*", "notebooks/*", "source/*/*") for path in here.glob(pattern)}
    if above or not stems.issuperset(names):
        return above
    return here if any(each.path.stem in stems for each in load_notebooks(here)) else None


def _chosen(folder: Path | None, names: tuple[str, ...]) -> "tuple[Course, list[Exercise]]":
    from grader.course import load_course

    course = load_course(folder or _course_here(names))
    if not course.exercises[0].has_solutions:
        raise UserError(f"{course.root} has no solutions. Name the full course with --course.")
    wanted = [course.exercise(name) for name in names]
    return course, [exercise for exercise in course.exercises if exercise in wanted or not wanted]


def _outcome(verification: "Verification", to_fix: int) -> tuple[str, str]:
    if to_fix:
        return "failed", f"{to_fix} to fix"
    if verification.exercise.unavailable:
        return "skipped", verification.exercise.unavailable
    if verification.findings:
        return "weak", f"it can be used, with {len(verification.findings)} to improve"
    caught = verification.mutants - verification.survivors
    harmless = f", and {verification.survivors} more make no difference" if verification.survivors else ""
    return "verified", f"the tests notice {caught} changes to the solution{harmless}"


def _print_verifications(verifications: "Iterable[Verification]", strict: bool) -> bool:
    """True if none failed."""
    counts = {"verified": 0, "weak": 0, "failed": 0, "skipped": 0}
    for verification in verifications:
        must_fix = [finding for finding in verification.findings if strict or finding.broken]
        outcome, detail = _outcome(verification, len(must_fix))
        counts[outcome] += 1
        if verification.untried:
            detail += f"; --strict would try {verification.untried} more changes to the solution"
        if verification.refreshed:
            detail += "; wrote fingerprints.json"
        print(printable(f"{outcome:<8} {verification.exercise.id}: {detail}"), flush=True)
        for finding in verification.findings:
            heading = f"  {'' if finding in must_fix else 'Advice: '}{finding}"
            print(*map(printable, (heading, *finding.details)), sep="\n      ", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items() if count) + ".")
    return not counts["failed"]


@app.command()
@click.argument("exercise", metavar="[ID|NOTEBOOK]", required=False)
@click.option(
    "--seeds",
    type=click.IntRange(0, 1000),
    default=0,
    metavar="N",
    help="Also try the correct answers on this many other seeds.",
)
@click.option("--strict", is_flag=True, help="Exit 1 for advice too.")
@jobs_option
@course_option
def verify(exercise: str | None, seeds: int, strict: bool, jobs: int | None, course: Path | None) -> None:
    """Try a course's tests on right and wrong answers.

    Exits 1 if the solution fails, the blank passes or something leaks, and advises on the rest.
    """
    from grader.authoring import verify

    if exercise and not course and exercise.lower().endswith((".ipynb", ".py")):
        course, exercise = Path(exercise), None
    loaded, chosen = _chosen(course, (exercise,) if exercise else ())
    if not _print_verifications(verify.verify(loaded, chosen, seeds, jobs, strict), strict):
        sys.exit(1)


@app.command()
@click.argument("target", type=PATH, metavar="NOTEBOOK|DIR")
@click.option("--exercise", metavar="ID", help="The id of the new exercise.")
@click.option(
    "--from", "copy_of", metavar="ID", help="Copy this bundled exercise instead of a small example."
)
def new(target: Path, exercise: str | None, copy_of: str | None) -> None:
    """Write an exercise to start from: as a .ipynb or .py file, or in a course's folder."""
    from grader.authoring.scaffold import add_exercise

    added, paths = add_exercise(target, exercise, copy_of)
    for path in paths:
        print(printable(f"Wrote {path}"))
    arguments = [added, "--course", str(target)] if target.is_dir() else [str(target)]
    print(printable(f"Make it yours, then run: grader verify {shlex.join(arguments)}"))


@app.command()
@click.option("--out", type=PATH, required=True, metavar="DIR", help="A new or empty folder for the handout.")
@exercises_option
@course_option
def release(out: Path, exercises: tuple[str, ...], course: Path | None) -> None:
    """Make a handout for students, without solutions or hidden tests."""
    from grader.authoring import release

    loaded, chosen = _chosen(course, exercises)
    release.release(loaded, chosen, out)
    for exercise in chosen:
        if exercise.unavailable:
            print(printable(f"The page of {exercise.id} has no figures. {exercise.unavailable}"))
        if data := exercise.data:
            more = f" and {len(data) - 10} more" if len(data) > 10 else ""
            print(printable(f"{exercise.id} comes with {', '.join(data[:10])}{more}."))
    print(printable(f"Wrote the handout to {out}. Give students the whole folder; they start at README.md."))


@app.command()
@exercises_option
@click.option(
    "--out", type=PATH, default="autograder.zip", show_default=True, metavar="FILE", help="The zip."
)
@click.option(
    "--credit",
    type=click.Choice(["fair", "strict"]),
    default="fair",
    show_default=True,
    help="Whether a near miss earns a share of the points.",
)
@course_option
def gradescope(exercises: tuple[str, ...], out: Path, credit: str, course: Path | None) -> None:
    """Build an autograder.zip for a Gradescope assignment."""
    from grader.gradescope.bundle import build_autograder

    loaded, chosen = _chosen(course, exercises)
    if not exercises and len(loaded.exercises) > 1:
        known = ", ".join(exercise.id for exercise in loaded.exercises)
        raise UserError(f"Name the assignment's exercises with --exercise. This course has: {known}.")
    by_hand = build_autograder(loaded, chosen, out, fair_credit=credit == "fair")
    total = points(sum(each.max_score for each in chosen) - sum(task.points for task in by_hand))
    print(printable(f"Wrote {out}, worth {total} points. It holds the solutions, so keep it from students."))
    if by_hand:
        print("Turn on manual grading in Gradescope, and add these questions to the outline:")
    for task in by_hand:
        print(printable(f"  {task.name}: {points(task.points)}"))
