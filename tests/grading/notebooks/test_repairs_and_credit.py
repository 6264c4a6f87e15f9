"""Lines, causes, credit and groups where the tests are cells and there is no catalogue."""

import json

import msgspec
import pytest
from helpers.source_notebooks import NEWTON, STACK, answer, cell, graded, text

from grader.course import load_course
from grader.diagnosis.taught import forget, teach
from grader.source.reading import read_submission

MEAN = """\
def mean(values):
    total = 0
    for value in values:
        total += value
    return total / len(values)"""
OLDEST = "def by_age(people):\n    people.sort(key=lambda p: p[1], reverse=True)\n    return people"
MEAN_TEST = graded(
    "t", "assert mean([1, 2, 6]) == 3", "assert mean([7]) == 7\nassert mean([2.5, 1.25]) == 1.875", points=4
)


@pytest.fixture
def means(homework):
    return homework([answer("a", MEAN), MEAN_TEST])


def lines(task):
    return [place.source.strip() for place in task.places]


def test_a_near_miss_gets_its_line_and_half_the_points(means):
    [task] = means.grade(("total += value", "total = value")).tasks
    assert (task.score, task.fair_score, lines(task)) == (0, 2, ["total = value"])
    assert "total += value" in dict(task.private.repair)["mean"]
    assert "+=" not in msgspec.json.encode(msgspec.structs.replace(task, private=None)).decode()


def test_a_missing_colon_costs_half(means):
    [task] = means.grade(("in values:", "in values")).tasks
    assert (task.fair_score, lines(task)) == (2, ["for value in values"])


def test_two_mistakes_get_both_lines(means):
    [task] = means.grade(("total = 0", "total = 1"), ("/ len", "// len")).tasks
    assert lines(task) == ["total = 1", "return total // len(values)"]


@pytest.mark.parametrize(
    ("right", "wrong", "mistake", "points"),
    [
        ("return total / len(values)", "print(total / len(values))", "returns-nothing", 3),
        (MEAN.partition("\n")[2], "    print(sum(values) / len(values))", "returns-nothing", 3),
        ("total / len(values)", "round(total / len(values), 1)", "rounds-result", 3),
        (
            "(values):\n    total = 0",
            "(values):\n    total = 0\n    while total < 1: pass",
            "endless-loop",
            2,
        ),
    ],
)
def test_common_causes_are_named(homework, right, wrong, mistake, points):
    [task] = (
        homework([cell("# LIMITS cpu_seconds=0.3"), answer("a", MEAN), MEAN_TEST]).grade((right, wrong)).tasks
    )
    assert (task.mistake, task.fair_score) == (mistake, points)


@pytest.mark.parametrize("body", ["pass", "return 3", "return values", "return values[0]", "print(values)"])
def test_an_empty_answer_earns_nothing(means, body):
    [task] = means.grade((MEAN.partition("\n")[2], f"    {body}")).tasks
    assert task.fair_score == 0


def test_a_call_that_changes_its_argument_is_tried_as_the_test_made_it(homework):
    tests = "\n".join(f"assert by_age([('a', 1), ('b', {n})]) == [('b', {n}), ('a', 1)]" for n in (2, 3, 4))
    hw = homework([answer("a", OLDEST), graded("t", tests)])
    [task] = hw.grade(("    people.sort", "    return people.sort")).tasks
    assert (task.mistake, task.credit.share) == ("in-place-result", 0.75)
    assert "`return`" not in task.message


def test_a_class_is_repaired_through_its_test(homework):
    test = "s = Stack()\ns.push(1); s.push(2); s.push(3)\n"
    test += "assert s.pop() == 3\nassert s.pop() == 2\nassert s.items == [1]"
    [task] = homework([answer("a", STACK), graded("t", test)]).grade(("items.pop()", "items.pop(0)")).tasks
    assert (lines(task), task.credit.share) == (["return self.items.pop(0)"], 0.5)


def test_a_variable_is_repaired_where_it_went_wrong_and_later_tasks_build_on_that(homework):
    hw = homework(
        [
            cell("import numpy as np\ndata = np.array([3.5, -1.0, 8.25, 0.0, 2.5])"),
            answer("a", "kept = data.copy()\nkept = kept[kept > 0]\nspread = kept.max() - kept.min()"),
            graded("first", "", "assert spread == 5.75"),
            answer("b", "relative = spread / data.sum()"),
            graded("second", "", "assert abs(relative - 0.433962) < 1e-6"),
        ]
    )
    first, second = hw.grade(("kept > 0", "kept >= 0")).tasks
    assert (lines(first), first.credit.share) == (["kept = kept[kept >= 0]"], 0.5)
    assert second.credit.share == 0.5


def test_a_right_line_is_not_blamed_for_an_earlier_one_that_a_weak_test_passed(homework):
    hw = homework(
        [
            cell("import numpy as np\ndata = np.array([3.5, -1.0, 8.25])"),
            answer("a", "sizes = np.abs(data) + data.min()"),
            graded("first", "", "assert len(sizes) == 3"),
            answer("b", "total = sizes.sum()"),
            graded("second", "", "assert total == 9.75"),
        ]
    )
    first, second = hw.grade(("np.abs(data) + data.min()", "(np.abs(data) + data.min()) * 2")).tasks
    assert first.status == "passed"
    assert lines(second) == ["sizes = (np.abs(data) + data.min()) * 2"]


@pytest.mark.parametrize(
    ("right", "wrong", "test"),
    [
        ("chosen = [11, 13, 14, 15]", "chosen = [11, 12, 14, 15]", "assert chosen == [11, 13, 14, 15]"),
        ("def f(x):\n    return x * x + 0", "def f(x):\n    return x + x + 1", "assert f(2) == 4"),
    ],
    ids=["multiple choice", "one small number"],
)
def test_a_lucky_edit_earns_nothing(homework, right, wrong, test):
    [task] = homework([answer("a", right), graded("t", "", test)]).grade((right, wrong)).tasks
    assert (task.credit, task.private.repair) == (None, ())


def test_tests_with_functions_as_arguments(homework):
    hw = homework(NEWTON)
    task = hw.grade(("range(steps)", "range(1, steps)")).tasks[0]
    assert (lines(task), task.fair_score) == (["for _ in range(1, steps):"], 1.5)


def test_an_answer_in_a_text_cell(means):
    cells = means.cells()
    [task] = means.hand_in([text(MEAN), *cells[1:]]).tasks
    assert (task.mistake, task.place.cell) == ("in-text-cell", 1)


def test_answers_that_act_alike_share_a_group_that_can_be_taught(means, tmp_path):
    last_only = ("total += value", "total = value")
    changes = [last_only, ("return total /", "return values[-1] /"), ("total = 0", "total = 1")]
    one, alike, other = (means.grade(change).tasks[0].private.behaviour for change in changes)
    assert one == alike != other

    id = teach(means.exercise, "t", one, "Last value only", "Only the last value counts.", credit=0.25)
    means.exercise = load_course(means.exercise.path).exercises[0]
    [task] = means.grade(last_only).tasks
    assert (task.mistake, task.message, task.fair_score) == (id, "Only the last value counts.", 1)
    assert task.private.behaviour == one

    for name, content in means.exercise.handout_files().items():
        (path := tmp_path / "handout" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    work = json.dumps({"nbformat": 4, "cells": means.cells(last_only)}).encode()
    [task] = means.judge.grade(
        load_course(tmp_path / "handout").exercises[0], read_submission("hw", work)
    ).tasks
    assert (task.mistake, task.credit, lines(task)) == (id, None, [])

    forget(means.exercise, id)
    assert not means.exercise.named_groups.exists()


def test_a_large_table_is_repaired_too(homework):
    given = cell("import numpy as np, pandas as pd\nraw = pd.DataFrame(np.arange(3e5).reshape(-1, 3))")
    hw = homework([given, answer("a", "out = raw * 2 + 1"), graded("t", "assert out.equals(raw * 2 + 1)")])
    [minus], [more] = (hw.grade(("2 + 1", wrong)).tasks for wrong in ("2 - 1", "2 + 2"))
    assert minus.credit and minus.private.behaviour != more.private.behaviour
