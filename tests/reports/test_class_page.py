import json

import pytest
from helpers.browser import chromium
from helpers.classes import RIGHT, UPHILL, succeed, write_class
from helpers.commands import notebook, run_grader, solution_of

MARKUP = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("class-page")
    lively = json.loads(notebook(RIGHT))
    data = {"text/html": MARKUP, "application/javascript": "document.title='ran'"}
    lively["cells"][0]["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": data}]
    lively["cells"].append({"cell_type": "markdown", "source": f"# My notes\n\n{MARKUP}"})
    files = {
        "Ünï.py": RIGHT,
        "lively.ipynb": json.dumps(lively),
        "uphill 1#.py": UPHILL.replace("    return x", f"    return x  # {MARKUP}"),
        "uphill 2.py": UPHILL.replace("    return x", f"    return x  # {MARKUP}"),
        "blank.py": "",
    }
    succeed("grade", write_class(root / "class", files), "--out", root / "out")
    return root / "out"


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield browser.new_page()


def listed(page):
    return page.locator("#marks tbody bdi").all_inner_texts()


def test_groups_the_class_by_mistake(page, out):
    page.goto((out / "class.html").as_uri())
    assert page.locator(".mistake summary").inner_text().split()[:2] == ["2", "adds-gradient"]
    assert MARKUP in page.locator(".mistake pre").inner_text() and page.title() == "Class overview"
    assert "40%" in page.locator(".rate", has_text="gradient_descent").inner_text()
    assert "blank.py is empty" in page.locator("#attention").inner_text()
    page.get_by_text("List everyone").click()
    assert listed(page) == ["uphill 1#", "uphill 2"]


def test_sorts_and_filters(page, out):
    page.goto((out / "class.html").as_uri())
    page.get_by_role("button", name="Score").click()
    assert listed(page)[:3] == ["blank", "uphill 1#", "uphill 2"]
    page.get_by_role("button", name="Score").click()
    assert listed(page)[-1] == "blank"
    page.get_by_label("Search").fill("UNI")
    assert listed(page) == ["Ünï"]


def test_links_to_reports_and_code(page, out):
    for link, expected in (("uphill 1#", "Feedback for uphill 1#"), ("code", "Code of uphill 1#")):
        page.goto((out / "class.html").as_uri())
        page.locator("#marks tr", has_text="uphill 1#").get_by_role("link", name=link).click()
        assert MARKUP in page.locator("body").inner_text() and page.title() == expected


def test_a_whole_notebook_is_shown_inert(page, out):
    succeed("show", "lively", "--out", out, "--notebook", out / "lively.html")
    page.goto((out / "lively.html").as_uri())
    assert "My notes" in page.locator(".notebook h1").inner_text()
    assert page.locator("script, [onerror]").count() == 0 and page.title() == "lively: lively.ipynb"


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """Two exercises, with held, absent, late and adjusted students."""
    root = tmp_path_factory.mktemp("term")
    out, held = root / "out", RIGHT + "\ndef dfdx_example_1(x):\n    import sample_library\n"
    files = {"late.py": UPHILL, "excused.py": UPHILL, "held1.py": held, "held2.py": held + "# mine"}
    files |= {"both/a.py": RIGHT, "both/b.py": solution_of("stopping")}
    (root / "roster.csv").write_text("name\nlate\nexcused\nheld1\nheld2\nboth\naway\nill\n")
    work = write_class(root / "class", files)
    run_grader(
        "grade", work, "--out", out, "--roster", root / "roster.csv", "--credit", "strict", "--jobs", 1
    )
    for change in (
        ["--due", "2026-03-01 12:00", "--zone", "UTC", "--late-penalty", 10],
        ["late", "--days-late", 2, "--comment", MARKUP],
        ["late", "--task", "gradient_descent", "--score", 1.5, "--comment", "Nearly."],
        ["excused", "--extension", "2026-03-05 12:00", "--score", 9],
        ["ill", "--extension", "2026-03-09 12:00"],
    ):
        succeed("adjust", *change, "--exercise", "one-minimum", "--out", out)
    return (out / "class.html").as_uri()


def row(page, student, exercise="one-minimum"):
    return page.locator(f"#marks tr[data-exercise={exercise}]", has=page.get_by_text(student, exact=True))


def test_a_row_says_how_its_mark_came_about(page, term):
    page.goto(term)
    late = row(page, "late")
    assert late.locator(".number").inner_text() == "3.5 / 10"
    assert list(filter(None, late.locator(".ledger b").all_inner_texts())) == ["4", "+1.5", "−2"]
    assert all(text in late.inner_text() for text in ("marked by hand", "Nearly.", "2 days late", MARKUP))
    assert all(text in row(page, "excused").inner_text() for text in ("until 2026-03-05 12:00", "= 9"))
    assert row(page, "both").locator(".ledger").count() == 0


def test_an_adjustment_does_not_make_a_student_present(page, term):
    page.goto(term)
    assert "5 handed in, 2 on the roster did not" in page.locator("#exercise-one-minimum").inner_text()
    page.locator("#exercise-one-minimum").get_by_role("link", name="did not").click()
    assert listed(page) == ["away", "ill"]


def test_rows_without_a_score_sort_last_both_ways(page, term):
    page.goto(term)
    page.get_by_label("Exercise").select_option("one-minimum")
    for scored in (["late", "excused", "both"], ["both", "excused", "late"]):
        page.get_by_role("button", name="Score").click()
        assert listed(page)[:3] == scored and len(listed(page)) == 7


def test_links_open_the_rows_own_exercise(page, term):
    for link in ("both", "code"):
        page.goto(term)
        row(page, "both", "stopping").get_by_role("link", name=link).click()
        assert page.locator(":target").get_attribute("id") == "stopping"


def test_held_work_is_grouped_by_cause_with_its_remedy(page, term):
    page.goto(term)
    [entry] = page.locator("#attention li").all()
    assert "2 submissions need sample_library" in entry.inner_text()
    assert entry.locator("bdi").all_inner_texts() == ["held1", "held2"]
    assert "Install it" in entry.locator(".next").inner_text()


def test_printing_keeps_all_that_needs_a_human_and_every_row(page, tmp_path):
    work = write_class(tmp_path / "class", {f"s{n}.py": "" for n in range(510)})
    succeed("grade", work, "--exercise", "one-minimum", "--out", tmp_path / "out", "--jobs", 1)
    page.goto((tmp_path / "out/class.html").as_uri())
    assert "grader adjust s0 --exercise one-minimum" in page.locator(".next").first.inner_text()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    clipped = "boxes => boxes.filter(box => box.scrollHeight > box.clientHeight + 2).length"
    assert page.locator(".attention, .names").evaluate_all(clipped) == 0
    assert page.locator(".next").count() == page.locator("#marks tbody tr").count() == 510
    page.emulate_media(media="screen")


def test_credit_is_told_apart_from_what_the_tests_gave(page, out):
    page.goto((out / "class.html").as_uri())
    tests, credit = map(float, row(page, "uphill 2").locator(".ledger b").all_inner_texts())
    assert tests == 4 and credit > 0
    assert row(page, "uphill 2").locator(".number").inner_text() == f"{tests + credit:g} / 10"
    shown = succeed("show", "uphill 2", "--out", out).stdout
    assert "4 from the tests" in shown and f"+{credit:g} credit for `gradient_descent`" in shown
