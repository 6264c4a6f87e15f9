"""Small source notebooks in each format, and hand-ins made from them."""

import json
import textwrap

from grader.course import load_course

NEWTON = """\
# %% [markdown]
# # Newton's method
# Write `newton`, which takes `steps` steps from `x` towards a root of `f`.

# %%
def newton(f, slope, x, steps):
    # BEGIN SOLUTION
    for _ in range(steps):
        x = x - f(x) / slope(x)
    return x
    # END SOLUTION


# TEST newton (3 points)
# HINT Each step subtracts f(x) / slope(x).
assert newton(lambda x: x * x - 2, lambda x: 2 * x, 1, steps=1) == 1.5
# BEGIN HIDDEN TESTS
assert abs(newton(lambda x: x**3 - 8, lambda x: 3 * x * x, 5, steps=9) - 2) < 1e-9
# END HIDDEN TESTS

# %%
# Near a root, does a step (a) add one correct digit, or (b) double their number?
convergence = "b"  # SOLUTION

# HIDDEN TEST convergence (1 point)
assert convergence == "b"

# %% [markdown]
# WRITTEN flat_start (2 points): Why can the method not start at 0 for `x * x - 2`?
# RUBRIC (1 point): The slope there is zero.
# RUBRIC (1 point): The step divides by it.
"""
STACK = """\
class Stack:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
    def __len__(self):
        return len(self.items)
    def pop(self):
        return self.items.pop()"""


def cell(source, kind="code", output=None, **metadata):
    made = {"cell_type": kind, "source": source, "metadata": metadata}
    shown = {"output_type": "execute_result", "data": {"text/plain": output}, "metadata": {}}
    return made | {"outputs": [shown] if output else []} if kind == "code" else made


def text(source):
    return cell(source, "markdown")


def nbgrader_cell(source, name, kind="code", **flags):
    return cell(source, kind, nbgrader={"schema_version": 3, "grade_id": name, **flags})


def answer(name, solution, before="", after=""):
    parts = [before, "### BEGIN SOLUTION", solution, "### END SOLUTION", after]
    return nbgrader_cell("\n".join(filter(None, parts)), name, solution=True)


def graded(name, visible, hidden="", points=1):
    region = hidden and f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return nbgrader_cell(visible + region, name, grade=True, locked=True, points=points)


def question(name, solution, *tests, settings=""):
    """An otter question. A test is its source, if it shows True, or else a cell."""
    return [
        cell(f"# BEGIN QUESTION\nname: {name}\n{settings}", "raw"),
        text(f"Work out {name}."),
        cell("# BEGIN SOLUTION", "raw"),
        cell(solution) if isinstance(solution, str) else solution,
        cell("# END SOLUTION", "raw"),
        cell("# BEGIN TESTS", "raw"),
        *(cell(test, output="True") if isinstance(test, str) else test for test in tests),
        cell("# END TESTS", "raw"),
        cell("# END QUESTION", "raw"),
    ]


def notebook_of(cells):
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


def exercise_of(folder, source, name="hw"):
    """`source` is a list of cells, or the text of a script."""
    path = folder / f"{name}.{'py' if isinstance(source, str) else 'ipynb'}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source if isinstance(source, str) else notebook_of(source), encoding="utf-8")
    [exercise] = load_course(path).exercises
    return exercise


def solved_cells(exercise, *changes):
    """The solution as a student's cells, after replacing each `(old, new)` wherever it is."""
    cells = [each for each in json.loads(exercise.solution_file()[1])["cells"] if each["source"]]
    for old, new in changes:
        assert any(old in each["source"] for each in cells), old
        cells = [each | {"source": each["source"].replace(old, new)} for each in cells]
    return cells


def as_script(cells):
    """As Jupyter exports it."""
    parts = (
        f"# In[ ]:\n\n\n{each['source']}"
        if each["cell_type"] == "code"
        else textwrap.indent(each["source"], "# ")
        for each in cells
    )
    return "\n\n\n".join(parts) + "\n"


def stripped(cells):
    return [cell(each["source"], each["cell_type"]) for each in cells]


def scores_of(result):
    return {task.name: task.score for task in result.tasks}
