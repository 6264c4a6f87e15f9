"""The command that takes marks back to an LMS."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from grader.text import points, printable

app = typer.Typer()


@app.command()
def export(
    download: Annotated[
        Path, Argument(help="The gradebook or worksheet from Canvas, Moodle, Blackboard or Brightspace.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder that `grade` wrote.")] = Path("grades"),
    exercise: Annotated[
        list[str] | None, Option(metavar="ID", help="The exercise to export. Repeat it to add several up.")
    ] = None,
    column: Annotated[str | None, Option(metavar="NAME", help="The column to fill, by its title.")] = None,
) -> None:
    """Fill the marks into your LMS's own file, ready to upload."""
    from grader.lms.export import export as export_marks

    done = export_marks(download, out, exercise or [], column)
    lines = []
    for filling in done.fillings:
        target = (
            f"{done.lms.title()} column {filling.column.title!r}, out of {points(filling.column.maximum)}"
        )
        lines.append(f"{' + '.join(filling.exercises)} -> {target}: {filling.filled} filled in.")
        for topic, remarks in filling.remarks.items():
            lines += ["", f"{topic} ({len(remarks)}):", *(f"  {remark}" for remark in remarks)]
        lines.append("")
    if done.left_out:
        lines.append(f"Not exported: {', '.join(done.left_out)}. Use --exercise and --column.")
    lines += [f"Upload {path}" for path in done.files]
    print("\n".join(map(printable, lines)))
