"""One request by one marker, and what all of them share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from flask import abort, redirect, request
from werkzeug import Response

from grader.errors import UserError
from grader.export.upload import Export
from grader.gradebook import Gradebook
from grader.gradebook.deadlines import show_time
from grader.gradebook.history import nameless
from grader.gradebook.records import Change, Person
from grader.reports.listings import listing_lines
from grader.reports.rich_text import markdown_html
from grader.service.marking.claims import Claims
from grader.service.marking.marker import Marker, may_undo
from grader.service.marking.progress import ClassProgress, StudentWork, Tracker
from grader.templating import render
from grader.web.links import MarkerLink
from grader.web.upkeep import Upkeep

LONGEST_TEXT = 10_000
Reply = dict[str, object]


@dataclass
class Site:
    folder: Path
    upkeep: Upkeep
    claims: Claims = field(default_factory=Claims)
    trackers: dict[str, Tracker] = field(default_factory=dict)
    seeing_names: set[str] = field(default_factory=set)  # markers who have asked to
    exported: Export | None = None


class MarkerVisit:
    def __init__(self, site: Site, link: MarkerLink, book: Gradebook) -> None:
        self.site, self.link, self.book = site, link, book
        self.assignments = book.assignments()
        if not self.assignments:
            raise UserError("Nothing has been graded into this gradebook yet. Run `grader grade`.")
        self.exercise = request.args.get("exercise") or book.storage.exercises_by_latest_run()[0]
        if self.exercise not in self.assignments:
            abort(404, "That exercise is not in this gradebook.")
        self.marker = Marker(book, link.author, self.exercise)
        self._tracker = site.trackers.setdefault(self.exercise, Tracker(self.exercise))

    @cached_property
    def progress(self) -> ClassProgress:
        with self._tracker.lock:
            return self._tracker.progress(self.book)

    def entry(self) -> StudentWork:
        return self.progress.entries.get(request.values["who"]) or abort(404, "That work is no longer here.")

    def team(self) -> list[Person]:
        return self.progress.team_of(self.entry())

    def require_instructor(self) -> None:
        if not self.link.is_instructor:
            abort(403, "Only the instructor's link can do that.")

    def may_undo(self, change: Change) -> bool:
        return may_undo(change, self.link.author, self.link.is_instructor)

    # Sharing out the work

    def claim(self, queue: str, thing: str) -> Reply:
        holder = self.site.claims.take(f"{self.exercise}/{queue}", thing, self.link.name)
        return {"holder": holder, "url": self.url("claim", queue=queue, thing=thing)}

    def claim_next(self, queue: str, waiting: Callable[[ClassProgress], Sequence[str]]) -> str | None:
        with self._tracker.lock:
            self.progress = self._tracker.progress(self.book)
            return self.site.claims.take_first(
                f"{self.exercise}/{queue}", waiting(self.progress), self.link.name
            )

    # Replies

    @property
    def shows_names(self) -> bool:
        return self.link.id in self.site.seeing_names

    def label(self, entry: StudentWork) -> str:
        if self.shows_names:
            return entry.team[0] if entry.team else entry.person.student.name
        return f"{'Team' if entry.team else 'Student'} {entry.alias[:5]}"

    def told(self, change: Change, student: str = "") -> str:
        return change.summary if self.shows_names else nameless(self.book, change, student)

    @cached_property
    def zone(self) -> ZoneInfo | None:
        return self.book.zone()

    def when(self, time: datetime) -> str:
        return show_time(time, self.zone)

    def signature(self, change: Change) -> str:
        return f"{change.author}, {datetime.fromisoformat(change.time).astimezone(self.zone):%d %b %H:%M}"

    def url(self, page: str = "", /, **values: object) -> str:
        given = {name: value for name, value in values.items() if value is not None}
        return f"/{self.link.id}/{page}?{urlencode({'exercise': self.exercise} | given)}"

    def redirect(self, page: str = "", /, **values: object) -> Response:
        return redirect(self.url(page, **values), 303)

    def page(self, name: str, /, **context: object) -> str:
        helpers = {"listing_lines": listing_lines, "markdown_html": markdown_html}
        return render(f"mark_{name}.html", visit=self, url=self.url, **helpers, **context)

    def saved(self, summary: str, go: str | None = None) -> Reply:
        self.site.upkeep.refresh()
        return {"said": summary if len(summary) < 160 else f"{summary[:160]}…", "go": go}


def text(name: str) -> str:
    value = request.form.get(name, "").replace("\r\n", "\n").strip()
    if len(value) > LONGEST_TEXT:
        raise UserError(f"That text is longer than {LONGEST_TEXT:,} characters.")
    return value


def edited_text(name: str) -> str | None:
    """None unless it differs from what the page showed, so that nobody else's edit is put back."""
    return text(name) if name in request.form and text(name) != text(f"{name}-shown") else None


def number(name: str, unit: str = "") -> float | None:
    if not (typed := text(name).removesuffix(unit)):
        return None
    try:
        value = float(typed.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise UserError(f"{typed!r} is not a number.")
    return value


def starting_after(things: Sequence[str], last: str | None) -> list[str]:
    """Round once, so that what a marker skipped comes last."""
    start = things.index(last) + 1 if last is not None and last in things else 0
    return [*things[start:], *things[:start]]


def page_of(count: int, size: int) -> range:
    """The positions that this page of a long list shows."""
    start = min(max(request.args.get("start", 0, int), 0), max(count - 1, 0) // size * size)
    return range(start, min(start + size, count))
