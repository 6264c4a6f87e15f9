"""A student's results as a page of their own, or as a fragment for a notebook."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache, lru_cache

from markupsafe import Markup
from msgspec import Struct, structs

from grader.descent.figure_html import figure_html
from grader.reports import wording
from grader.reports.formulas import mathml
from grader.reports.listings import is_listed, listing_lines
from grader.results import Result, TaskResult
from grader.templating import render
from grader.text import printable


class Section(Struct, frozen=True):
    """One exercise. Remarks are the instructor's comment, a late penalty or an override."""

    result: Result
    remarks: tuple[str, ...] = ()
    final_score: float | None = None  # None when the tests' score stands
    handed_in: str = ""  # the time, as it is to be shown

    @property
    def score(self) -> float | None:
        return self.result.score if self.final_score is None else self.final_score

    @property
    def shown(self) -> Result:
        """The result as its student may see it."""
        result = structs.replace(self.result, tasks=tuple(wording.tasks_to_show(self.result)))
        return result if self.final_score is None else wording.settled(result)


def student_report(student_name: str, sections: Sequence[Section]) -> str:
    """One page that needs no network and no other file."""
    return render(
        "report.html",
        name=printable(student_name),
        sections=sections,
        bodies=[section_html(section) for section in sections],
        style=asset("style.css") + asset("report.css"),
        script=asset("figure_slider.js"),
        script_hash=_script_hash(),
        wording=wording,
    )


def inline_report(result: Result, among: int = 0) -> str:
    """A fragment whose styles reach nothing outside it.

    `among` is the number of tasks in the exercise, if only one of several was checked.
    """
    return render(
        "report_inline.html",
        body=section_html(Section(result), among, inline=True),
        style=asset("report_inline.css") + asset("report.css"),
        script=asset("figure_slider.js") if any(task.figure for task in result.tasks) else "",
    )


@lru_cache(maxsize=256)  # most right answers have equal results
def section_html(section: Section, among: int = 0, inline: bool = False) -> Markup:
    # The templates never hold what is private, so no change to them can show it.
    result = section.shown
    first = result.first_to_fix
    if first and wording.headline(result) and not first.message:
        first = None  # The message about the whole submission leads instead.
    scored = not result.public_only
    html = render(
        "report_section.html",
        section=structs.replace(section, result=result),
        result=result,
        among=among,
        lead=_task_html(first, scored, inline, leads=True) if first else "",
        others=[_task_html(task, scored, inline, leads=False) for task in result.tasks if task is not first],
        wording=wording,
    )
    return Markup(wording.printable_lines(html))


@lru_cache(maxsize=256)
def _task_html(task: TaskResult, scored: bool, inline: bool, leads: bool) -> Markup:
    html = render(
        "report_task.html",
        task=task,
        scored=scored,
        inline=inline,
        leads=leads,
        is_listed=is_listed,
        wording=wording,
        mathml=mathml,
        listing_lines=listing_lines,
        figure_html=figure_html,
    )
    return Markup(html)


@cache
def asset(name: str) -> Markup:
    return Markup(render(name))


@cache
def _script_hash() -> str:
    """Lets the page's content security policy allow this one script and no other."""
    return base64.b64encode(hashlib.sha256(asset("figure_slider.js").encode()).digest()).decode("ascii")
