"""Lesson 13, which is one notebook."""

import math

import nbformat
import numpy as np
import pytest
from helpers.commands import COURSE
from helpers.source_notebooks import notebook_of, solved_cells
from nbconvert.preprocessors import ExecutePreprocessor

from grader.results import TaskStatus

LESSON = COURSE.exercise("stochastic")
AUTOMATIC = [name for name in LESSON.task_names if name != "advice"]


def test_the_classifier_agrees_with_plain_loops():
    lesson = {}
    for cell in LESSON.assignment.cells:
        if "def " in cell.solved:
            exec(cell.solved, lesson)
    X, y = lesson["X"][110:133], lesson["y"][110:133]
    rng, weights, updates = np.random.default_rng(4), [0.0, 0.0, 0.0], 0
    for _ in range(3):
        order = list(rng.permutation(23))
        while order:
            batch, order, slopes = order[:5], order[5:], [0.0, 0.0, 0.0]
            for row in batch:
                features = [*X[row], 1]
                p = 1 / (1 + math.exp(-sum(w * x for w, x in zip(weights, features, strict=True))))
                slopes = [s + (p - y[row]) * x / len(batch) for s, x in zip(slopes, features, strict=True)]
            weights = [w - 0.7 / (1 + 0.2 * updates) * s for w, s in zip(weights, slopes, strict=True)]
            updates += 1
    model = lesson["Classifier"](0.7, 0.2, 5, 3).fit(X, y, np.random.default_rng(4))
    assert [*model.w, model.b] == pytest.approx(weights, rel=1e-12)


def test_the_finished_lesson_runs_and_passes_its_checks_in_a_kernel(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.reads(LESSON.solution_file()[1].decode(), 4)
    ExecutePreprocessor(timeout=300).preprocess(notebook, {"metadata": {"path": tmp_path}})
    shown = [each.data for cell in notebook.cells for each in cell.get("outputs", ()) if "data" in each]
    verdicts = [data["text/plain"].splitlines()[0] for data in shown if "text/html" in data]
    assert [line for line in verdicts if "Passed" in line] == [f"{name}: Passed" for name in AUTOMATIC]
    assert any("three updates" in data.get("text/markdown", "") for data in shown)  # the model answer
    assert sum("image/png" in data for data in shown) >= 4


@pytest.mark.parametrize(
    ("changes", "failing"),
    [
        (
            [
                ("order = rng.permutation(n)", "order = list(range(n)); rng.shuffle(order)"),
                ("np.where(X @ self.w + self.b > 0, 1, 0)", "sigmoid(X @ self.w + self.b) > 0.5"),
                ("self.w = self.w - rate", "self.w -= rate"),
                ("    index=BATCH_SIZES,\n)", "    index=BATCH_SIZES,\n).iloc[::-1, ::-1]"),
                ("_, ax = plt.subplots()\n", "plt.figure(); ax = plt.gca()\n"),
                ("ax.plot(losses,", "plt.plot(np.arange(len(losses)), losses, 'o-',"),
                ('xlabel="epoch", ylabel="loss"', 'xlabel="Epochs", ylabel="Log loss"'),
            ],
            set(),
        ),
        (
            [('= "c"  #', '= "b"  #'), ("    ax.legend()\n    return ax\n    # END", "    return ax\n    #")],
            {"rows_to_halve", "plot_losses"},
        ),
        ([("rng.permutation(n)\n", "np.random.permutation(n)\n")], {"shuffled_batches", "fit", "comparison"}),
        ([("errors.mean()", "errors.sum() / self.batch_size")], {"fit"}),
        ([("self.b - rate", "self.b + rate")], {"fit"}),
        ([("each.losses[-1]", "each.losses[-2]")], {"comparison"}),
    ],
    ids=["written otherwise", "choice and legend", "global generator", "short batch", "costs once", "frame"],
)
def test_answers_get_their_marks(grade_text, changes, failing):
    result = grade_text(notebook_of(solved_cells(LESSON, *changes)), "stochastic")
    assert {task.name for task in result.automatic if task.status is not TaskStatus.PASSED} == failing
    assert [task.name for task in result.tasks if task.score is None] == ["advice"]
