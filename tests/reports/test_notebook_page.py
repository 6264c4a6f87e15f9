"""Notebooks as a marker sees them, in a real browser."""

import base64
import io
import json
import re

import pandas as pd
import pytest
from helpers.browser import chromium
from PIL import Image

from grader.gradebook.records import Upload
from grader.reports.notebook_html import answer_html, notebook_html
from grader.reports.notebook_page import notebook_page
from grader.results import Place, WrittenAnswer

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="31" height="9">{}<rect width="9" height="9"/></svg>'


def png(width):
    Image.new("RGB", (width, 9)).save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()


def text(source, **more):
    return {"cell_type": "markdown", "source": source, **more}


def shows(*bundles):
    outputs = [{"output_type": "display_data", "data": data} for data in bundles]
    return {"cell_type": "code", "source": "show()", "outputs": outputs}


def prints(*parts):
    outputs = [{"output_type": "stream", "name": "stdout", "text": part} for part in parts]
    return {"cell_type": "code", "source": "train()", "outputs": outputs}


def upload(*cells, files=None):
    return Upload("work.ipynb", json.dumps({"cells": cells}).encode(), files or {})


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield browser.new_page()


@pytest.fixture
def visit(page):
    def visit(*cells, files=None):
        page.goto("about:blank")
        page.set_content(notebook_page("Sample", upload(*cells, files=files)))
        return page.locator(".notebook")

    return visit


@pytest.mark.parametrize(
    ("source", "formulas"),
    [
        ("$2*x*y$ and $a_1 * b_1$", ["2*x*y", "a1*b1"]),
        ("So\n$$\n- x\n+ y\n=\n0\n$$\nholds", ["−x+y=0"]),
        ("- $a<b$\n- $b>c$", ["a<b", "b>c"]),
        ("| p |\n|---|\n| $|x|$ |", ["|x|"]),
        (r"\(a*b\) and \\(c\\) and \[ d \]", ["a*b", "c", "d"]),
        (r"\begin{equation}a=b\label{one}\end{equation}", ["a=b"]),
        (r"$\newcommand{\twice}[1]{#1+#1}\def\w{\omega}$ $\twice{\w}$", ["ω+ω"]),
        ("$50% x$", ["50%x"]),
        ("From $5 to $10", []),
        ("`$a$`, \\$b\\$\n```\n$c$\n```\n\n    $d$", []),
    ],
)
def test_formulas_are_set_unaltered(visit, source, formulas):
    notebook = visit(text(source))
    assert notebook.locator("math").all_text_contents() == formulas
    assert notebook.inner_text().count("$") == (0 if formulas else source.count("$"))


@pytest.mark.parametrize(
    "source",
    [
        r"\begin{align}a&=b\\c&=d\end{align}",
        r"$$\begin{aligned}a&=b\\c&=d\end{aligned}$$",
        r"\begin{eqnarray*}a&=&b\\c&=&d\nonumber\end{eqnarray*}",
        r"\begin{gather}a=b\\c=d\end{gather}",
        r"$$a=b\\c=d$$",
    ],
)
def test_each_line_of_an_environment_is_a_row(visit, source):
    assert visit(text(source)).locator("mtr").all_text_contents() == ["a=b", "c=d"]


@pytest.mark.parametrize("source", ["x<y and y>z", "It is <class 'int'>.", r"$\frac{1$"])
def test_what_cannot_be_rendered_is_kept(visit, source):
    assert source.strip("$") in visit(text(source)).inner_text()


def test_shows_data_frames_and_every_kind_of_picture(visit):
    notebook = visit(
        shows({"text/html": pd.DataFrame({"loss": [0.25]})._repr_html_(), "text/plain": "plain"}),
        shows(
            {"image/png": png(11) + "\n"}, {"image/svg+xml": SVG.format("")}, {"text/html": SVG.format("")}
        ),
        text("![$f$](attachment:a%20b.png)", attachments={"a b.png": {"image/png": png(12)}}),
        text('<img src="attachment:a b.png">', attachments={"a b.png": {"image/png": png(13)}}),
        text(f"![](data:image/png;base64,{png(14)}) ![](./plot.png)"),
        files={"plot.png": base64.b64decode(png(15))},
    )
    assert notebook.locator("th, td").all_inner_texts() == ["", "loss", "0", "0.25"]
    widths = notebook.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert widths == [11, 31, 31, 12, 13, 14, 15]


def test_leaves_out_comments_and_the_buttons_of_a_colab_table(visit):
    table = f"<table><tr><td>1</table><button>{SVG.format('')}</button>"
    notebook = visit(text("<!-- END QUESTION -->"), shows({"text/html": table}))
    assert notebook.locator("td").count() == 1 and notebook.locator("img").count() == 0
    assert "QUESTION" not in notebook.inner_text()


def test_nothing_runs_or_loads_even_without_a_content_policy(page):
    run = "document.title='ran'"
    markup = [
        f"<script>{run}</script><p onclick={run}>text</p>",
        f'<img src="https://example.invalid/a.png" srcset="https://example.invalid/b.png" onerror="{run}">',
        '<link rel=stylesheet href="https://example.invalid/a.css"><style>body{display:none}</style>',
        '<p style="position:fixed;background:url(https://example.invalid/c.png)">text</p>',
        '<iframe src="https://example.invalid"></iframe><meta http-equiv=refresh content="0;about:blank">',
        f'<a href="javascript:{run}">a</a><a href="https://example.invalid">b</a><form><button>c</button>',
        SVG.format(f'<script>{run}</script><image href="https://example.invalid/d.png"/>'),
        rf'$\href{{javascript:{run}}}{{x}} \text{{<img src=x onerror={run}>}}$ <b title="$x$">b</b>',
        "</div></div></div><p id=after class=cell>text",
    ]
    cells = [*map(text, markup), *(shows({"text/html": piece}) for piece in markup)]
    cells.append(shows({"image/svg+xml": markup[6]}, {"image/png": f'" onerror="{run}'}))
    requests = []
    page.route("**/*", lambda route: (requests.append(route.request.url), route.abort()))
    page.goto("about:blank")
    page.set_content(notebook_html(upload(*cells)))
    assert (requests, page.title()) == ([], "")
    assert (
        page.locator("script, style, link, meta, iframe, form, svg, [href], [onerror], [onclick]").count()
        == 0
    )
    assert page.locator(".notebook > .cell").count() == page.locator("[id]").count() == len(cells)


def test_every_page_prints(page, visit):
    visit(*(text(f"Paragraph {number}") for number in range(300)))
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) >= 5


def test_long_output_keeps_its_ends(visit):
    shown = visit(prints(*(f"epoch {n}\n" for n in range(50_000)), "\r 1%\r\x1b[32m100%\x1b[0m")).inner_text()
    assert "epoch 0\n" in shown and "characters left out" in shown and shown.endswith("epoch 49999\n100%")


@pytest.mark.parametrize(
    "cell",
    [
        text(r"$\def\a{\a\a}\a$"),
        text(r"$\newcommand{\d}[1]{#1#1}" + r"\d{" * 40 + "x" + "}" * 40 + "$"),
        text("$" + "{" * 3000 + "}" * 3000 + "$"),
        text("&#xe000;7&#xe001; \ud83d"),
        shows({"text/html": "<div>" * 100_000}),
        {"cell_type": "code", "source": None, "outputs": [7], "attachments": 7},
    ],
)
def test_a_runaway_or_damaged_cell_costs_only_itself(cell):
    html = notebook_html(upload(cell, text("**after**")))
    assert "<strong>after</strong>" in html and len(html) < 100_000


def test_an_answer_is_its_cells_with_their_figures():
    work = upload(text("before"), text("mine"), shows({"image/png": png(9)}))
    answer = answer_html(work, WrittenAnswer(cells=(2, 3)))
    assert "mine" in answer and "<img" in answer and "before" not in answer
    assert "before" in answer_html(work, WrittenAnswer())


def test_marks_lines_of_a_script_and_its_modules(page):
    script = Upload("work.py", b"\nimport own\nx = 1\n", {"own.py": b"y = 2\nz = 3\n"})
    page.set_content(notebook_html(script, [Place(3), Place(1, file="own.py")]))
    assert page.locator(".marked").all_text_contents() == ["x = 1\n", "y = 2\n"]


def test_says_why_a_file_cannot_be_shown():
    assert "is a PDF" in notebook_html(Upload("work.ipynb", b"%PDF-1.7", {}))
