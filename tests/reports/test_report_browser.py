"""Reports of really graded work, in a real browser."""

import pytest
from helpers.browser import chromium
from helpers.commands import COURSE, solution_of

from grader.grading.grader import Grader
from grader.reports.student import Section, inline_report, student_report
from grader.sandbox.host.confinement import confinement_for_own_work
from grader.source.reading import read_submission

MARKUP = "<script>document.title = 1</script><img src=x.png>"
DESCENT = """
def gradient_descent(dfdx, x, learning_rate=0.1, num_iterations=100):
    for _ in range(num_iterations):
        {}
    return x
"""
LOOP_BODIES = {
    "passing": "x -= learning_rate * dfdx(x)",
    "diverging": "x += learning_rate * dfdx(x)",
    "crashed": f"raise ValueError({MARKUP!r})",
}


@pytest.fixture(scope="module")
def results():
    sources = {name: solution_of("one-minimum") + DESCENT.format(body) for name, body in LOOP_BODIES.items()}
    work = {name: ("one-minimum", source) for name, source in sources.items()}
    work["two variables"] = "two-variables", solution_of("two-variables")
    with Grader(confinement_for_own_work(COURSE)) as judge:
        return {
            name: judge.grade(COURSE.exercise(exercise), read_submission("work.py", source.encode()))
            for name, (exercise, source) in work.items()
        }


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Opens HTML from a file. Any console message, script error or further request fails the test."""
    complaints, pages = [], []

    def open_page(html, **options):
        file = tmp_path / f"{len(pages)}.html"
        file.write_text(html, encoding="utf-8")
        pages.append(page := browser.new_page(**options))
        page.on("console", complaints.append)
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: request.url == file.as_uri() or complaints.append(request))
        page.goto(file.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not complaints


def report(*results):
    return student_report("Sample Ünï_One", [Section(result) for result in results])


def style(page, selector, name):
    return page.locator(selector).first.evaluate("(node, name) => getComputedStyle(node)[name]", name)


def centre(locator):
    return locator.evaluate(
        "node => { const b = node.getBoundingClientRect(); return [b.x + b.width / 2, b.y + b.height / 2] }"
    )


def test_the_slider_moves_the_tangent_from_point_to_point(visit, results):
    page = visit(report(results["diverging"]))
    chart = page.locator(".leads .chart").first
    for step in range(2):
        assert page.locator(".leads output").inner_text().startswith(f"Step {step}:")
        point = chart.locator(".taken circle").nth(step)
        assert centre(chart.locator(".tangent")) == pytest.approx(centre(point), abs=1)
        page.locator(".leads .slider input").press("ArrowRight")


def test_the_slider_moves_the_point_over_contours(visit, results):
    figure = visit(report(results["two variables"])).locator(".figure:has(.contours)").first
    cursor = figure.locator(".cursor").first
    start = cursor.get_attribute("transform")
    figure.locator(".slider input").press("End")
    assert cursor.get_attribute("transform") != start
    assert figure.locator(".tangent").count() == 0


def test_everything_but_the_slider_works_without_javascript(visit, results):
    page = visit(report(results["diverging"]), java_script_enabled=False)
    assert LOOP_BODIES["diverging"] in page.locator(".leads .marked").inner_text()
    assert all(page.locator(f".leads {part}").first.is_visible() for part in (".chart", "math", ".parts"))
    assert not page.locator(".leads .slider").is_visible()
    page.locator(".leads .steps input").check()
    assert page.locator(".leads .extra").first.is_visible()


def test_markup_in_an_exception_stays_text(visit, results):
    for html in (report(results["crashed"]), inline_report(results["crashed"])):
        page = visit(html)
        assert f"ValueError: {MARKUP}" in page.locator(".leads").inner_text()
        assert page.locator("img").count() == 0
        assert page.title() != "1"


def test_a_phone_needs_no_sideways_scrolling(visit, results):
    page = visit(report(*results.values()), viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_dark_mode_is_followed_on_screen_but_not_on_paper(visit, results):
    page = visit(report(results["diverging"]), color_scheme="light")
    light = style(page, ".task", "backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert style(page, ".task", "backgroundColor") != light
    page.emulate_media(media="print")
    assert style(page, ".task", "backgroundColor") == light


def test_fragments_leave_the_notebook_and_each_other_alone(visit, results):
    host = '<meta charset="utf-8"><body><h2 class="task number">Notebook</h2>'
    fragments = inline_report(results["diverging"]) + inline_report(results["passing"])
    bare, page = visit(host), visit(host + fragments)
    for selector in ("body", "h2"):
        for name in ("color", "backgroundColor", "font", "margin", "padding", "colorScheme"):
            assert style(page, selector, name) == style(bare, selector, name)

    page.locator(".slider input").last.press("ArrowRight")
    *others, moved = page.locator("output").all_inner_texts()
    assert moved.startswith("Step 1:")
    assert {caption[:7] for caption in others} == {"Step 0:"}

    light = style(page, "article", "backgroundColor")
    page.evaluate("document.body.dataset.jpThemeLight = 'false'")
    assert style(page, "article", "backgroundColor") != light
