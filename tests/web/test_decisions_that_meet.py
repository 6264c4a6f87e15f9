"""No decision, later hand-in or regrade moves a mark that it is not about."""

import html
import re
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from helpers.classes import UPHILL, write_class
from helpers.marking import ask, revision, serving
from helpers.source_notebooks import cell, exercise_of, notebook_of, solved_cells
from helpers.term import Instructor

from grader.gradebook import Gradebook
from grader.service.marking.progress import alias_of

SOURCE = """\
# %%
def total(numbers):
    # BEGIN SOLUTION
    return sum(numbers)
    # END SOLUTION


# TEST total (4 points)
assert total([1, 2, 4]) == 7
# BEGIN HIDDEN TESTS
assert total([5, 9, 1, 3]) == 18
assert total([6, 7]) == 13
# END HIDDEN TESTS

# %% [markdown]
# WRITTEN why (3 points): Show how the total grows.
# RUBRIC (1 point): It grows.
"""
OTHER_TESTS = SOURCE.replace("1, 3]) == 18", "2]) == 16")
RIGHT, LARGEST = "return sum(numbers)", "return sorted(numbers)[-1]"


class Marking:
    def __init__(self, folder, stack):
        self.grader, self.stack, self.server = Instructor(folder), stack, None
        (folder / "class").mkdir()
        self.exercise = exercise_of(folder / "course", SOURCE)

    def hand_in(self, name, code=RIGHT, answer="Because."):
        *cells, last = solved_cells(self.exercise, (RIGHT, code))
        last |= {"source": answer} if isinstance(answer, str) else answer
        self.grader.write(f"class/{name}.ipynb", notebook_of([*cells, last]))

    def grade(self, source=SOURCE, **codes):
        self.exercise = exercise_of(self.grader.folder / "course", source)
        for name, code in codes.items():
            self.hand_in(name, code)
        done = self.grader.run("grade", "class", "--course", "course/hw.py", "--jobs", 1)
        assert done.returncode in (0, 1), done.stderr
        self.server = self.server or self.stack.enter_context(serving(self.grader.out))

    def page(self, page):
        return html.unescape(ask(self.server, "instructor", page).text)

    def send(self, page, **form):
        if page.startswith(("group", "answer")):
            form["revision"] = revision(self.server, "instructor", page)
        response = ask(self.server, "instructor", page, form, Accept="application/json")
        assert response.status == 200, response.text

    def group_of(self, name):
        return re.search(r'/(group\?.*?)"', self.page(answer(name)))[1]

    def marks(self):
        with Gradebook.open(self.grader.out) as book:
            return {mark.student.key: mark for mark in book.marks()}

    def totals(self):
        return {name: mark.result.tasks[0].score for name, mark in self.marks().items()}

    def flagged(self):
        return {name for name, mark in self.marks().items() if mark.flags}


def answer(name, task="total", page="answer"):
    return f"{page}?{urlencode({'task': task, 'who': alias_of(name, 'hw')})}"


@pytest.fixture
def marking(tmp_path):
    with ExitStack() as stack:
        yield Marking(tmp_path, stack)


def test_a_group_takes_in_nobody_whose_mistake_has_a_name(marking):
    marking.grade(idle="len(numbers)", printed="added = sum(numbers)\n    print(added)")
    expected = {"idle": 0, "printed": 3}
    assert marking.totals() == expected
    group = marking.group_of("idle")
    marking.send(group, give=0, comment="Nothing is added up.")
    assert marking.totals() == expected
    marking.grade(OTHER_TESTS)
    assert marking.totals() == expected
    marking.send(group, name="No sum")
    marking.grade(OTHER_TESTS)
    assert marking.totals() == expected and marking.marks()["idle"].result.tasks[0].mistake == "no-sum"


def test_a_member_stays_out_whatever_becomes_of_the_group(marking):
    marking.grade(member=LARGEST, apart=LARGEST + "  # unsure")
    marking.send(answer("apart", page="member"), out="yes")
    marking.grade(OTHER_TESTS)
    marking.send(marking.group_of("member"), percent="75 %", comment="That is the largest.")
    assert marking.totals() == {"apart": 0, "member": 3} and not marking.flagged()
    marking.send(marking.group_of("member"), name="Largest only")
    marking.grade(OTHER_TESTS)
    assert marking.flagged() == {"apart"}
    marking.send(answer("apart"), give=1)
    marking.grader("adjust", "--mistake", "largest-only", "--credit", 100)
    assert marking.totals() == {"apart": 1, "member": 4} and not marking.flagged()
    assert "That is the largest" not in marking.marks()["apart"].result.tasks[0].comment


def test_a_decision_survives_new_tests_and_a_new_hand_in_at_once(marking):
    marking.grade(same=LARGEST, other="return numbers[0]")
    for name in ("same", "other"):
        marking.send(marking.group_of(name), give=75)
    marking.hand_in("same", LARGEST, "On reflection.")
    marking.grade(OTHER_TESTS, other="return 1")
    assert marking.totals() == {"other": 0, "same": 3}


def test_a_new_figure_or_new_work_under_a_comment_is_flagged(marking):
    def hand_in(picture):
        shown = {"image/png": picture}
        marking.hand_in("drawn", answer=cell("draw()", output=picture))
        marking.hand_in("pasted", answer={"source": "![](attachment:a)", "attachments": {"a": shown}})
        marking.hand_in("worded", f"{RIGHT}  # {picture}")

    hand_in("AAAA")
    marking.grade(commented=LARGEST)
    for name in ("drawn", "pasted", "worded"):
        marking.send(answer(name, "why"), give=1)
    marking.send(answer("commented"), comment="That is the largest.")
    hand_in("BBBB")
    marking.grade(commented=RIGHT)
    assert marking.flagged() == {"drawn", "pasted", "commented"}
    marking.send(answer("commented"), comment="That is the largest.", confirm="")
    assert marking.flagged() == {"drawn", "pasted"} and marking.totals()["commented"] == 4
    sheet = marking.grader.write("lms.csv", "Username,HW [Total Pts: 7 Score] |1\ndrawn,\nworded,\n")
    assert re.search(r"flagged.*\(1\):\n  drawn: The work changed", marking.grader("export", sheet))


def test_the_overview_counts_an_answer_whose_item_was_undone(marking):
    marking.grade(ticked=RIGHT)
    marking.send(answer("ticked", "why", "item"), text="It is clear.", points=2)
    marking.send(
        answer("ticked", "why"),
        items=re.findall(r'name="items" value="(why/.*?)"', marking.page(answer("ticked", "why")))[-1],
    )
    assert "Everyone has a mark" in marking.page("")
    marking.send("undo", change=2)
    assert marking.flagged() == {"ticked"} and "Everyone has a mark" not in marking.page("")


def test_a_comment_for_several_mistakes_keeps_what_was_decided_about_each(tmp_path):
    grader = Instructor(tmp_path)
    both = UPHILL.replace("range(num_iterations)", "range(1, num_iterations)")
    grader("grade", write_class(tmp_path / "class", {"both.py": both}))
    grader("adjust", "--mistake", "adds-gradient", "--credit", 100, "--comment", "Mind the sign.")
    assert "50 for half" in grader("adjust", "--mistake", "adds-gradient", "--credit", 0.5, status=2)
    before = grader.column("one-minimum")
    with serving(grader.out) as server:
        page = re.search(r'/(group\?.*?)"', html.unescape(ask(server, "instructor", "groups").text))[1]
        assert re.search(r"Automatic.*75%", ask(server, "instructor", page).text)
        ask(
            server,
            "instructor",
            page,
            {"comment": "Two slips.", "revision": revision(server, "instructor", page)},
        )
        server.stop()
    report = (grader.out / "reports/both.html").read_text(encoding="utf-8")
    assert grader.column("one-minimum") == before and "Mind the sign." in report and "Two slips." in report


def test_tests_that_merge_two_groups_give_nobody_anothers_decision(marking):
    marking.grade(largest=LARGEST, last="return numbers[-1]")
    marking.send(marking.group_of("largest"), give=100)
    marking.grade(SOURCE.replace("[5, 9, 1, 3]", "[1, 3, 5, 9]"))
    assert marking.totals() == {"largest": 4, "last": 0}


def test_items_that_a_new_maximum_leaves_behind_are_flagged(marking):
    marking.grade(ticked=RIGHT, typed=RIGHT)
    [item] = re.findall(r'name="items" value="(why/.*?)"', marking.page(answer("ticked", "why")))
    marking.send(answer("ticked", "why"), items=item)
    marking.send(answer("typed", "why"), give=1)
    marking.grade(SOURCE.replace("(3 points)", "(6 points)"))
    assert marking.flagged() == {"ticked"} and "Everyone has a mark" not in marking.page("")
    unchanged = re.findall(r'name="revision" value="(.*?)"', marking.page(answer("ticked", "why")))[-1]
    marking.send(
        f"{answer('ticked', 'why', 'item')}&item={item}", text="It grows.", points=2, revision=unchanged
    )
    assert {mark.score for mark in marking.marks().values()} == {6} and "Everyone has a mark" in marking.page(
        ""
    )


def test_the_history_and_a_clash_name_nobody_until_names_are_shown(marking):
    marking.grade(samplex=RIGHT, sampley=LARGEST, samplez=RIGHT)
    why = answer("samplex", "why")
    form = {"give": 1, "revision": revision(marking.server, "instructor", why)}
    marking.grader("grade", "class/samplex.ipynb", status=1)
    marking.grader("adjust", "samplex", "--task", "why", "--score", 2)
    clash = ask(marking.server, "instructor", why, form, Accept="application/json")
    assert clash.status == 409 and "why: 2 of 3" in clash.text and "sample" not in clash.text
    marking.grader("adjust", "sampley", "--give-to", "samplez")
    marking.grader("undo")
    marking.grader("adjust", "samplez", "--same-as", "sampley")
    marking.send(why, give=3)
    for page in ("history", why, f"{why}&whole=1"):
        assert not re.search("sample[xyz]", marking.page(page))
    marking.send("names", shown="yes")
    assert "adjust sampley --give-to samplez" in marking.page("history")
