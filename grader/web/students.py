"""Marking by student: all that lies behind one mark, and the settling of held work."""

from flask import abort, request
from werkzeug import Response

from grader.gradebook.amending import Amendment, refuse_a_sign
from grader.gradebook.history import history_of
from grader.reports.mark_steps import mark_steps
from grader.reports.notebook_html import notebook_html
from grader.reports.overview import section_of
from grader.reports.student import section_html
from grader.service.marking.marker import student_subject
from grader.service.marking.progress import ClassProgress, alias_of
from grader.web.visit import MarkerVisit, Reply, edited_text, number, page_of, starting_after, text

STUDENTS_LISTED = 50


def student_list(visit: MarkerVisit) -> str:
    search = request.args.get("search", "").strip()
    entries = [
        entry
        for entry in visit.progress.entries.values()
        if not search
        or search.casefold() in f"{entry.person.student.name} {entry.person.student.key}".casefold()
    ]
    entries.sort(key=lambda entry: (not entry.needs_attention, entry.person.student.name.casefold()))
    shown = page_of(len(entries), STUDENTS_LISTED)
    marks = visit.book.marks_of((entries[at].person for at in shown), visit.exercise)
    rows = [(alias_of(mark.student.key, mark.exercise), mark) for mark in marks]
    return visit.page(
        "students", rows=rows, shown=shown, size=STUDENTS_LISTED, count=len(entries), search=search
    )


def next_student(visit: MarkerVisit) -> Response:
    def waiting(progress: ClassProgress) -> list[str]:
        order = starting_after(list(progress.entries), request.args.get("after"))
        return [alias for alias in order if progress.entries[alias].needs_attention]

    alias = visit.claim_next("students", waiting)
    return visit.redirect("student", who=alias) if alias else visit.redirect("students")


def student(visit: MarkerVisit) -> str:
    entry, view = visit.entry(), request.args.get("view", "mark")
    mark = visit.marker.mark(entry.person)
    files = list({one.digest: one for one in (*mark.attempts, *mark.others)}.values())
    shown = next((one for one in files if one.digest == request.args.get("file")), mark.counted)
    content = None
    if view == "report":
        content = section_html(section_of(mark))
    elif view == "notebook" and shown:
        places = [place for task in shown.result.tasks for place in task.places] if shown.result else []
        content = notebook_html(visit.book.upload(shown.digest), places)
    return visit.page(
        "student",
        entry=entry,
        mark=mark,
        view=view,
        steps=mark_steps(mark, visit.zone),
        content=content,
        files=files,
        shown=shown,
        changes=list(history_of(visit.book, mark))[::-1] if view == "history" else [],
        revision=student_subject(mark).revision,
        claim=visit.claim("students", entry.alias),
    )


def adjust_student(visit: MarkerVisit) -> Reply:
    choice = text("choose") or None
    # To confirm is to decide the same again, for the work that there is now.
    override, comment = (
        (text(n) or None) if "confirm" in request.form else edited_text(n) for n in ("score", "comment")
    )
    extension = edited_text("extension")
    if override is not None or extension is not None:
        visit.require_instructor()
    refuse_a_sign(override or "")
    amendment = Amendment(
        score=number("score") if override else None,
        comment=comment,
        extension=extension if extension != "" else "none",
        choose=choice,
    )
    summary = visit.marker.adjust(visit.team(), text("revision"), amendment, lift_override=override == "")
    if choice:
        visit.site.upkeep.grade(visit.exercise)
    return visit.saved(summary)


def move(visit: MarkerVisit) -> Reply:
    visit.require_instructor()
    person, target = visit.entry().person, text("to")
    if target not in visit.assignments:
        abort(404, "That exercise is not in this gradebook.")
    summary = visit.marker.move(person, target)
    visit.site.upkeep.grade(target)
    return visit.saved(
        summary, visit.url("student", exercise=target, who=alias_of(person.student.key, target))
    )
