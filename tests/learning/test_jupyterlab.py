"""Reports and sliders in a real JupyterLab, before and after the notebook is trusted."""

import json
import os
import re
import subprocess
import sys
import time

import nbformat
import pytest
from helpers.browser import chromium
from helpers.small_course import WRONG
from nbconvert.preprocessors import ExecutePreprocessor
from playwright.sync_api import expect

CELLS = [
    f"import grader\nfrom grader import plots\n{WRONG}",
    'grader.check("gradient_descent")',
    "plots.tangent_slider(lambda x: x * x, [8, 4, 2, 1])",
]
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Opens a notebook that was run elsewhere, so that this JupyterLab does not trust it."""
    home = tmp_path_factory.mktemp("lab")
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    ExecutePreprocessor(timeout=120).preprocess(notebook)
    folders = ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options, *offline],
        cwd=home,
        env=os.environ | {name: str(home / f".{name}") for name in folders},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        while (
            not (started := [path.read_text() for path in home.glob(".*/jpserver-*.json")]) or not started[0]
        ):
            assert server.poll() is None
            time.sleep(0.1)
        address = json.loads(started[0])
        with chromium() as browser:

            def open_notebook(name):
                nbformat.write(notebook, home / f"{name}.ipynb")
                page = browser.new_page(viewport={"width": 1200, "height": 2600})
                page.set_default_timeout(PATIENCE_MS)
                page.goto(f"{address['url']}lab/workspaces/{name}/tree/{name}.ipynb?token={address['token']}")
                page.locator(".jp-OutputArea img").last.wait_for()
                return page

            yield open_notebook
    finally:
        server.terminate()
        server.wait()


def test_an_untrusted_notebook_shows_pictures_and_no_stray_digits(lab):
    page = lab("untrusted")
    pictures = page.locator(".jp-OutputArea img:visible")
    expect(pictures).to_have_count(3, timeout=PATIENCE_MS)
    assert (
        pictures.evaluate_all("all => Promise.all(all.map(img => img.decode().then(() => img.width > 300)))")
        == [True] * 3
    )
    assert not page.locator(".jp-OutputArea-output :is(svg, input):visible").count()
    report, slider = page.locator(".jp-OutputArea-output").all_inner_texts()
    assert "Your steps go uphill" in report
    assert not re.search(r"\d", report[report.index("Each point is") : report.index("Step table")])
    assert slider.strip() == "Run the cell again for the slider."


def test_once_run_the_sliders_follow_the_arrow_keys(lab):
    page = lab("trusted")
    page.get_by_text("| Idle").wait_for()
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    sliders = page.locator(".jp-OutputArea input[type=range]:visible")
    expect(sliders).to_have_count(2, timeout=PATIENCE_MS)
    for slider in sliders.all():
        slider.click(position={"x": 3, "y": 8})
        for key in ("ArrowRight", "ArrowUp", "ArrowRight", "ArrowLeft", "ArrowRight", "ArrowDown"):
            page.keyboard.press(key)
    readings = page.locator(".jp-OutputArea output").all_inner_texts()
    assert [reading.partition(",")[0] for reading in readings] == ["Step 2: x = 4.61392", "step 2: x = 2"]
    assert page.locator(".jp-OutputArea svg.chart:visible").count() == 2
    assert not page.locator(".jp-OutputArea img:visible").count()
