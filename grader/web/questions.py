"""Marking by question: one answer at a time, beside the rubric."""

from collections import Counter

from flask import abort, request
from werkzeug import Response

from grader.errors import UserError
from grader.gradebook.amending import Amendment, refuse_a_sign
from grader.gradebook.groups import group_among
from grader.gradebook.records import RubricLine
from grader.gradebook.task_marks import has_changed, rubric_of
from grader.reports.notebook_html import answer_html, notebook_html
from grader.service.marking.marker import answer_subject, item_subject, task_of
from grader.service.marking.progress import ClassProgress, State
from grader.web.visit import MarkerVisit, Reply, edited_text, number, starting_after, text

SUGGESTED_COMMENTS = 30


def question_list(visit: MarkerVisit) -> str:
    tasks = visit.progress.assignment.blank.tasks
    to_mark = {task.name: len(visit.progress.answers(task.name, State.TO_MARK)) for task in tasks}
    return visit.page("questions", to_mark=to_mark, State=State, finished=request.args.get("finished"))


def next_answer(visit: MarkerVisit) -> Response:
    """Without a task, of the first question that has one to give."""
    asked, last = request.args.get("task"), request.args.get("after")
    for task in [asked] if asked else [task.name for task in visit.assignments[visit.exercise].blank.tasks]:

        def waiting(progress: ClassProgress, task: str = task) -> list[str]:
            unmarked = set(progress.answers(task, State.TO_MARK))
            return [alias for alias in starting_after(list(progress.entries), last) if alias in unmarked]

        if alias := visit.claim_next(f"task/{task}", waiting):
            return visit.redirect("answer", task=task, who=alias)
    return visit.redirect("questions", finished=asked)


def answer(visit: MarkerVisit) -> str:
    progress, entry, name = visit.progress, visit.entry(), request.args["task"]
    mark, assignment = visit.marker.mark(entry.person), progress.assignment
    if mark.counted is None or name not in entry.answers:
        abort(404, "There is no such answer.")
    task, subject = task_of(mark, name), answer_subject(mark, name)
    upload, item = visit.book.upload(mark.counted.digest), request.args.get("item")
    answers = progress.by_task[name].values()
    rubric, ticks = rubric_of(assignment, task), mark.adjustment.task_items.get(name)
    browsed = _browsed(progress, name, item)
    comments = Counter(one.comment for one in answers if one.comment)
    is_whole = "whole" in request.args or not (task.written or task.listing)
    work = (
        notebook_html(upload, task.places) if is_whole else task.written and answer_html(upload, task.written)
    )
    return visit.page(
        "answer",
        entry=entry,
        mark=mark,
        task=task,
        marked=next(one for one in mark.result.tasks if one.name == name),
        work=work,
        is_whole=is_whole,
        group=group_among(entry.answers[name].group_keys, assignment),
        rubric=rubric,
        ticks=ticks,
        ticked=[key for key in rubric if ticks and key in ticks.items],
        uses=Counter(key for one in answers for key in one.items),
        item_revisions={key: item_subject(assignment, key).revision for key in rubric},
        comments=[comment for comment, _ in comments.most_common(SUGGESTED_COMMENTS)],
        has_changed=has_changed(mark, name),
        revision=subject.revision,
        last_change=subject.last_change(visit.book),
        counts=Counter(one.state for one in answers),
        item=rubric.get(item or "") and item,
        earlier=max((alias for alias in browsed if alias < entry.alias), default=None),
        later=min((alias for alias in browsed if alias > entry.alias), default=None),
        claim=visit.claim(f"task/{name}", entry.alias),
    )


def first_answer(visit: MarkerVisit) -> Response:
    """To look through a question's answers, or those that have one item of its rubric."""
    task, item = request.args["task"], request.args.get("item")
    for alias in _browsed(visit.progress, task, item):
        return visit.redirect("answer", task=task, who=alias, item=item)
    return visit.redirect("questions")


def _browsed(progress: ClassProgress, task: str, item: str | None) -> list[str]:
    aliases = progress.answers(task, State.TO_MARK, State.MARKED, State.WRONG)
    return [alias for alias in aliases if not item or item in progress.entries[alias].answers[task].items]


def mark_answer(visit: MarkerVisit) -> Reply:
    items = request.form["items"].split("\n") if "items" in request.form else None
    refuse_a_sign(text("points"))
    score = None if items is not None else number("give" if "give" in request.form else "points")
    comment = text("comment") if "confirm" in request.form else edited_text("comment")
    amendment = Amendment(task=request.args["task"], score=score, comment=comment)
    if items is None and score is None and amendment.comment is None:
        return {"said": ""}
    ticked = None if items is None else [key.strip() for key in items if key.strip()]
    return visit.saved(visit.marker.mark_answer(visit.team(), text("revision"), amendment, ticked))


def set_item(visit: MarkerVisit) -> Reply:
    if (worth := number("points")) is None:
        raise UserError("Give the item its points, such as 1, or -0.5 for a deduction.")
    line = RubricLine(request.args["task"], text("text"), worth, removed="remove" in request.form)
    key, person = request.args.get("item"), visit.entry().person
    is_used = any(one.items for one in visit.progress.by_task.get(line.task, {}).values())
    return visit.saved(visit.marker.set_item(person, is_used, key, text("revision"), line))
