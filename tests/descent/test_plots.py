"""The figures that lessons draw."""

import math
import os
import subprocess
import sys
import tempfile

import matplotlib
import nbformat
import pytest
from helpers.browser import chromium
from nbconvert import HTMLExporter
from nbconvert.preprocessors import ExecutePreprocessor

from grader import plots

# Every kind of figure, on a run that overflows and a function that refuses half of its arguments.
RUNAWAY = """
import math
from grader import plots
path = [2.0, -1.0, 1e200, math.inf, math.nan]
plots.curve(math.log, (-1, 3), tangents=(-0.5, 2))
plots.descent(math.log, {"runaway": path, "empty": []})
plots.tangent_slider(math.log, path)
plots.contours(lambda p: math.sqrt(p[0]) + p[1], {"runaway": list(zip(path, path))}, (-1, 3, -1, 3))
plots.convergence({"runaway": path}, log=True)
plots.lines({"runaway": (path, path)}, log="xy")
plots.fit([1, 2], [3, 5], {"runaway": (1e308, math.inf)})
"""


def descend(dfdx, x, steps):
    for _ in range(steps):
        x -= 0.25 * dfdx(x)
    return x


def test_trace_gives_the_points_at_which_the_slope_was_taken():
    assert plots.trace(lambda d: descend(d, 8, 3), lambda x: 2 * x).tolist() == [8, 4, 2]
    assert plots.trace(lambda d: d(1, 2, "data"), lambda m, b, data: 0, arguments=2).tolist() == [[1, 2]]


def test_a_whole_path_has_its_end_and_each_point_once():
    def asks_twice(dfdx):
        return descend(lambda x: (dfdx(x) + dfdx(x)) / 2, 8, 3)

    assert plots.trace(asks_twice, lambda x: 2 * x, end=True).tolist() == [8, 4, 2, 1]


def test_trace_keeps_the_path_of_a_run_that_leaves_the_domain(capsys):
    assert plots.trace(lambda d: descend(d, 1, 9), lambda x: 8 * math.sqrt(x)).tolist() == [1, -1]
    assert "broke off at step 1" in capsys.readouterr().out


def test_trace_does_not_hide_a_bug_in_the_loop():
    with pytest.raises(ValueError, match="invalid literal"):
        plots.trace(lambda d: (d(1), d(2), int("bug")), abs)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_runaway_runs_are_drawn_and_saved_when_there_is_no_screen(tmp_path, monkeypatch, capsys):
    matplotlib.use("agg")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    exec(RUNAWAY, {})
    printed = capsys.readouterr().out
    assert (
        sorted(path.suffix for path in tmp_path.iterdir() if str(path) in printed) == [".html"] + [".png"] * 6
    )


def test_grading_draws_nothing_and_never_imports_matplotlib():
    script = RUNAWAY + "import sys; print('matplotlib' in sys.modules)"
    environment = os.environ | {"GRADER_GRADING": "1"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).strip() == b"False"


def test_each_slider_moves_its_own_tangent_in_an_exported_notebook():
    source = "from grader import plots\nplots.tangent_slider(lambda w: w * w, [8, 4, 2, 1])"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for _ in range(2)])
    ExecutePreprocessor(timeout=120).preprocess(notebook)
    html, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
    with chromium() as browser:
        page = browser.new_page(offline=True)
        trouble = []
        for event in ("request", "pageerror", "console"):
            page.on(event, lambda what: trouble.append(what))
        page.set_content(html)
        page.locator("input").last.fill("2")
        readings = page.locator("output").all_inner_texts()
        visible = [tangent.get_attribute("id") for tangent in page.locator("[id^=tangent-]:visible").all()]
    assert readings == ["step 0: w = 8, slope = 16", "step 2: w = 2, slope = 4"]
    assert visible == ["tangent-0", "tangent-2"]
    assert not trouble
