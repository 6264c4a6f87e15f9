"""Options that several commands share."""

from pathlib import Path

import click

# The commands say what is wrong with a path themselves, in one line.
PATH = click.Path(path_type=Path, readable=False)

course_option = click.option(
    "--course", type=PATH, metavar="DIR", help="Use this course, not the bundled one."
)
exercise_option = click.option(
    "--exercise", metavar="ID", help="The exercise. Recognised from the code if left out."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each result.")
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Worker processes. Default: all cores."
)
gradebook_option = click.option(
    "--out", type=PATH, default="grades", show_default=True, metavar="DIR", help="The gradebook's folder."
)
