"""The pages about the marking as a whole: what is left, the history, the markers and the export."""

from pathlib import Path
from tempfile import TemporaryDirectory

from flask import request, send_from_directory
from werkzeug import Response
from werkzeug.utils import secure_filename

from grader.errors import UserError
from grader.export.upload import export as export_marks
from grader.gradebook.history import original_of
from grader.gradebook.records import Change
from grader.service.adjust import refresh, take_edited_grades
from grader.service.marking.marker import ANSWER_FIELDS
from grader.service.marking.progress import State, alias_of
from grader.service.marking.teaching import teaching
from grader.web.links import editing_links, read_links
from grader.web.visit import MarkerVisit, Reply, page_of, text

CHANGES_LISTED = 50


def overview(visit: MarkerVisit) -> str:
    progress, links = visit.progress, read_links(visit.site.folder)
    tasks = [task.name for task in progress.assignment.blank.tasks]
    to_mark, marked = (
        sum(len(progress.answers(task, state)) for task in tasks) for state in (State.TO_MARK, State.MARKED)
    )
    others = {link.name: links.url(link) for link in links.links if not link.is_instructor}
    return visit.page(
        "overview",
        unplaced=[item for item in visit.book.unplaced() if item.blocking],
        to_mark=to_mark,
        marked=marked,
        markers=others if visit.link.is_instructor else {},
    )


def history(visit: MarkerVisit) -> str:
    storage = visit.book.storage
    count = storage.latest()[0]
    shown = page_of(count, CHANGES_LISTED)
    changes = storage.changes_after(count - shown.stop, len(shown))[::-1]
    rows = [(change, _page_about(visit, change)) for change in changes]
    return visit.page("history", rows=rows, shown=shown, size=CHANGES_LISTED, count=count)


def undo(visit: MarkerVisit) -> Reply:
    number, is_instructor = request.form.get("change", type=int), visit.link.is_instructor
    with teaching(visit.book, is_instructor):
        undoing = visit.marker.undo(number, anyones=is_instructor)
    original = original_of(visit.book, undoing)
    note = "A later decision on this still stands. " if visit.book.storage.is_superseded(original.id) else ""
    return visit.saved(note + visit.told(undoing), None if number else _page_about(visit, original))


def _page_about(visit: MarkerVisit, change: Change) -> str | None:
    storage = visit.book.storage
    for decision in storage.decisions_of(change.target or change.id)[:1] if change.source is None else ():
        exercise, student = decision.exercise, storage.owner(decision.account)
        if decision.field == "groups":
            return visit.url("group", exercise=exercise, group=decision.item)
        if student and decision.field in (*ANSWER_FIELDS, "taken_out"):
            return visit.url("answer", exercise=exercise, task=decision.item, who=alias_of(student, exercise))
        if student and exercise and decision.field != "moved":
            return visit.url("student", exercise=exercise, who=alias_of(student, exercise))
    return None


def keep_claim(visit: MarkerVisit) -> Reply:
    return visit.claim(request.args["queue"], request.args["thing"])


def switch_names(visit: MarkerVisit) -> Reply:
    visit.site.seeing_names ^= {visit.link.id}
    return {"said": "Names are shown." if visit.shows_names else "Names are hidden."}


def change_markers(visit: MarkerVisit) -> Reply:
    visit.require_instructor()
    with editing_links(visit.site.folder) as links:
        if name := text("revoke"):
            links.revoke(name)
            return {"said": f"The link for {name} no longer works. Their marks stay."}
        links.add(text("name"))
    return {"said": f"Send {text('name')} their link."}


def export_page(visit: MarkerVisit) -> str:
    visit.require_instructor()
    return visit.page("export", done=visit.site.exported if "done" in request.args else None)


def export(visit: MarkerVisit) -> Reply:
    visit.require_instructor()
    if not (sent := request.files.get("download")):
        raise UserError("Choose the gradebook or worksheet that you downloaded from your LMS.")
    take_edited_grades(visit.book)
    with TemporaryDirectory() as folder:
        path = Path(folder, secure_filename(sent.filename or "")[-100:] or "download")
        sent.save(path)
        try:
            options = [visit.exercise], text("column") or None, "missing-zero" in request.form
            visit.site.exported = export_marks(path, visit.site.folder, *options)
        except UserError as error:
            raise UserError(str(error).replace(str(path), path.name)) from error
    return {"said": "Exported.", "go": visit.url("export", done=1)}


def download(visit: MarkerVisit) -> Response:
    visit.require_instructor()
    if name := request.args.get("file"):
        return send_from_directory(visit.site.folder / "upload", name, as_attachment=True)
    refresh(visit.site.folder)
    return send_from_directory(visit.site.folder, "grades.csv", as_attachment=True)
