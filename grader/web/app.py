"""Which address leads to which page, and what becomes of a refusal."""

from collections.abc import Callable
from functools import cache, partial

from flask import Flask, g, request
from flask.typing import ResponseReturnValue
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.service.marking.marker import Clash
from grader.templating import render
from grader.web import groups, overview, questions, students
from grader.web.access import HEADERS, Gate
from grader.web.visit import MarkerVisit, Site

LARGEST_REQUEST = 50 * 2**20
View = Callable[[MarkerVisit], ResponseReturnValue]
PAGES: dict[str, View] = {
    "": overview.overview,
    "history": overview.history,
    "export": overview.export_page,
    "download": overview.download,
    "groups": groups.group_list,
    "group": groups.group,
    "next-group": groups.next_group,
    "questions": questions.question_list,
    "answer": questions.answer,
    "first-answer": questions.first_answer,
    "next-answer": questions.next_answer,
    "students": students.student_list,
    "student": students.student,
    "next-student": students.next_student,
}
ACTIONS: dict[str, View] = {
    "undo": overview.undo,
    "claim": overview.keep_claim,
    "names": overview.switch_names,
    "markers": overview.change_markers,
    "export": overview.export,
    "group": groups.decide_group,
    "member": groups.take_out,
    "answer": questions.mark_answer,
    "item": questions.set_item,
    "student": students.adjust_student,
    "move": students.move,
}


def create_app(site: Site, gate: Gate) -> Flask:
    app = Flask(__name__, static_folder=None)

    @app.before_request
    def admit() -> None:
        g.link = gate.admit()

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    def serve(view: View, link: str) -> ResponseReturnValue:
        with Gradebook.open(site.folder, write=True) as book:
            visit = MarkerVisit(site, g.link, book)
            try:
                return view(visit)
            except Clash as clash:
                told, subject = "A regrade.", clash.subject
                if theirs := subject.last_change(book):
                    told = f"{visit.signature(theirs)}: {visit.told(theirs, subject.student)}"
                return {"clash": told, "yours": clash.yours, "revision": subject.revision}, 409

    for method, views in (("GET", PAGES), ("POST", ACTIONS)):
        for name, view in views.items():
            app.add_url_rule(f"/<link>/{name}", f"{method} {name}", partial(serve, view), methods=[method])
    app.add_url_rule("/<link>/mark.<any(css, js):kind>", "asset", lambda link, kind: _asset(kind))
    for kind in (HTTPException, UserError, OSError):
        app.register_error_handler(kind, _refusal)
    return app


@cache
def _asset(kind: str) -> tuple[str, dict[str, str]]:
    content = render("mark.css") if kind == "css" else render("mark.js") + render("figure_slider.js")
    return content, {"Content-Type": f"text/{'css' if kind == 'css' else 'javascript'}; charset=utf-8"}


def _refusal(error: Exception) -> ResponseReturnValue:
    problem, status = (
        (error.description, error.code) if isinstance(error, HTTPException) else (str(error), 400)
    )
    if request.accept_mimetypes.best == "application/json":
        return {"problem": problem}, status or 400
    return render("mark_refusal.html", problem=problem, link=g.get("link")), status or 400
