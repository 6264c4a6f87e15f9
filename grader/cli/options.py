"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

CourseOption = Annotated[
    Path | None, Option("--course", metavar="DIR", help="Use this course instead of the bundled one.")
]
ExerciseOption = Annotated[
    str | None, Option("--exercise", metavar="ID", help="The exercise. Recognised from the code if left out.")
]
JsonOption = Annotated[bool, Option("--json", help="Print one line of JSON for each result.")]
JobsOption = Annotated[int | None, Option("--jobs", "-j", min=1, help="Worker processes. Default: all cores.")]
