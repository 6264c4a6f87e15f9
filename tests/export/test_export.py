"""From an awkward download, through `grader grade` and `grader export`, to every cell of the upload."""

import pytest
from helpers.commands import notebook
from helpers.downloads import PARTLY, RIGHT, STOPPING, gradescope_index, zipped
from helpers.uploads import as_text, export, feedback, grade, uploaded, with_column

CANVAS = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (70)", "HW 2 (71)", "Current Score"],
    ["", "", "", "", "", "", "Manual Posting", ""],
    ["    Points Possible", "", "", "", "", "5.00", "25.00", "(read only)"],
    ["Ünï_One, Sample", "11", "007", "uni", "A", "4.50", "", "90"],
    ["Twin, Sample", "12", "13", "twin1", "A", "", "1.00", ""],
    ["Twin, Sample", "13", "12", "twin2", "=1+1", "", "", ""],
    ["Two Files, Sample", "14", "", "two", "A", "", "3.00", ""],
    ["Empty, Sample", "15", "", "empty", "A", "", "", ""],
    ["Excused, Sample", "16", "", "excused", "A", "", "EX", ""],
    ["Dropped, Sample", "17", "", "absent", "A", "", "", ""],
]
CANVAS_FILLED = with_column(CANVAS, 6, ["25.00", "10.00", "25.00", "3.00", "0.00", "EX", ""])
HW2 = ("--exercise", "one-minimum", "--column", "hw 2")


@pytest.fixture(scope="module")
def canvas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("canvas")
    files = {
        "ünï_onesample_LATE_11_901_hw_1_2-1.ipynb": notebook("from utils import two", RIGHT),
        "ünï_onesample_LATE_11_902_utils-1.py": "two = 2",
        "twinsample_12_903_hw.py": PARTLY,
        "twinsample_12_904_other.py": STOPPING,
        "twinsample_13_905_hw.zip": zipped({"hw/hw.py": RIGHT}),
        "twofilessample_14_906_hw.py": RIGHT,
        "twofilessample_14_907_hw-1.py": PARTLY,
        "emptysample_15_908_one_minimum.py": "",
        "excusedsample_16_909_hw.py": RIGHT,
        "droppedsample_99_910_hw.py": RIGHT,
    }
    grade(folder, files, status=1)
    return folder


def test_canvas(canvas):
    done = export(canvas, as_text(CANVAS).encode(), *HW2)
    assert uploaded(canvas, done) == CANVAS_FILLED
    for listed in ("droppedsample_99, 10 of 10", "Dropped, Sample", "Two Files", "1.00 is now 10.00"):
        assert listed in done.stdout
    reports = feedback(canvas, "canvas-one-minimum-feedback.zip")
    assert sorted(reports) == [
        "emptysample_15_908_feedback.py",
        "twinsample_12_903_feedback.py",
        "twinsample_13_905_feedback.zip",
        "ünï_onesample_LATE_11_901_feedback.ipynb",
    ]
    assert [b"Not found" in reports[name] for name in sorted(reports)][1:] == [True, False, False]


def test_a_gradebook_saved_by_a_spreadsheet(canvas):
    def commas(rows):
        return [[cell.replace(".", ",") for cell in row] for row in rows]

    text = as_text([["Marks"], [], *commas(CANVAS), [""] * 8], ";")
    done = export(canvas, text.encode("utf-8-sig"), *HW2)
    assert uploaded(canvas, done, delimiter=";") == commas(CANVAS_FILLED)


def test_columns_named_after_exercises_need_no_options(canvas):
    header = [*CANVAS[0][:5], "4. Stopping (70)", "One minimum (71)", "Current Score"]
    done = export(canvas, as_text([header, *CANVAS[1:]]).encode())
    assert uploaded(canvas, done) == with_column([header, *CANVAS_FILLED[1:]], 5, ["5.00", *[""] * 5])


def test_marks_never_go_next_door_because_their_own_column_has_no_maximum(canvas):
    header = [*CANVAS[0][:6], "One minimum (71)", "Current Score"]
    maxima = [cell.replace("25.00", "") for cell in CANVAS[2]]
    done = export(canvas, as_text([header, maxima, *CANVAS[3:]]).encode(), "--exercise", "one-minimum")
    assert done.returncode == 2 and "'One minimum' has no maximum" in done.stderr


def test_exercises_add_up_only_for_those_with_every_score(canvas):
    done = export(canvas, as_text(CANVAS).encode(), *HW2, "--exercise", "stopping")
    assert uploaded(canvas, done) == with_column(CANVAS, 6, ["", "17.50", "", "3.00", "", "EX", ""])


def test_missing_work_counts_as_zero_when_asked_but_held_work_never(canvas):
    rows = [*CANVAS, ["By Hand, Sample", "18", "", "hand", "A", "", "12.00", ""]]
    done = export(canvas, as_text(rows).encode(), *HW2, "--exercise", "stopping", "--missing-zero")
    cells = ["12.50", "17.50", "12.50", "3.00", "0.00", "EX", "0.00", "12.00"]
    assert uploaded(canvas, done) == with_column(rows, 6, cells)
    assert "By Hand, Sample (hand): the cell already holds 12.00" in done.stdout


@pytest.mark.parametrize(
    ("written", "delimiter", "cell"),
    [
        ("10,000", ",", "4000.00"),
        ("10,000.00", ",", "4000.00"),
        ("10.000,00", ";", "4000,00"),
        ("10.000", ";", "4000.00"),
        ("10\u202f000,00", ";", "4000,00"),
    ],
)
def test_a_large_maximum_below_a_title(canvas, written, delimiter, cell):
    rows = [CANVAS[0], [*CANVAS[2][:6], written, ""], CANVAS[4]]
    done = export(canvas, as_text([["Course", "Sample 101"], *rows], delimiter).encode(), *HW2)
    assert uploaded(canvas, done, delimiter=delimiter) == with_column(rows, 6, [cell])


@pytest.mark.parametrize(
    ("rows", "options", "reason"),
    [
        (CANVAS, (), "Choose with --exercise"),
        (CANVAS, HW2[:2], "'Quiz', 'HW 2'"),
        (CANVAS, ("--exercise", "adaptive"), "no marks for 'adaptive'"),
        (CANVAS, (*HW2[:3], "Current Score"), "no column for points"),
        (CANVAS[:3] + CANVAS[-1:], HW2, "No student graded"),
        ([["name", "score"], ["a", "1"]], HW2, "does not have the columns"),
    ],
)
def test_it_asks_rather_than_guesses(canvas, rows, options, reason):
    done = export(canvas, as_text(rows).encode(), *options)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and reason in done.stderr


def test_the_input_is_never_overwritten(canvas):
    (canvas / "grades" / "upload").mkdir(exist_ok=True)
    done = export(canvas, as_text(CANVAS).encode(), *HW2, name="grades/upload/canvas-one-minimum.csv")
    assert done.returncode == 2 and "overwrite" in done.stderr


def test_moodle(tmp_path):
    files = {
        "Sample Ünï One_51_assignsubmission_file/hw (1).ipynb": notebook(RIGHT),
        "Sample Ünï One_51_assignsubmission_onlinetext/onlinetext.html": "<p>Here it is</p>",
        "Sample Twin_52_assignsubmission_file_/hw.py": PARTLY,
        "Sample Twin_53_assignsubmission_file_hw_1.py": RIGHT,
        "Team Blue_54_assignsubmission_file/hw.py": RIGHT,
    }
    grade(tmp_path, files)
    english = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    german = "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung änderbar,"
    names = {51: "Sample Ünï_One", 52: "Sample Twin", 53: "Sample Twin", 54: "Sample Absent"}
    for header, word, point in ((english, "Participant ", "."), (german, "Teilnehmer/in", ",")):
        rows = [(header + "Last modified (grade),Feedback comments").split(",")]
        for number, name in names.items():
            rows.append(
                [f"{word}{number}", name, f"{number}@x", "Late", "", f"100{point}00", "Yes", "-", "a\nb"]
            )
        done = export(tmp_path, as_text(rows).encode("utf-8-sig"))
        marks = [f"100{point}00", f"40{point}00", f"100{point}00", ""]
        assert uploaded(tmp_path, done) == with_column(rows, 4, marks)
        assert "Team Blue_54" in done.stdout and "Sample Absent" in done.stdout
    prefixes = {"Sample Ünï One_51", "Sample Twin_52", "Sample Twin_53"}
    expected = {f"{prefix}_assignsubmission_file_/feedback.html" for prefix in prefixes}
    assert set(feedback(tmp_path, "moodle-one-minimum-feedback.zip")) == expected


def test_blackboard(tmp_path):
    attempts = [
        ("u_one", "Sample Ünï_One", "01", PARTLY),
        ("u_one", "Sample Ünï_One", "02", RIGHT),
        ("one", "Sample Twin", "01", RIGHT),
        ("one", "Sample Twin", "03", PARTLY),
        ("twin2", "Sample Twin", "01", RIGHT),
    ]
    files = {}
    for username, name, day, code in attempts:
        prefix = f"Home_work 2_{username}_attempt_2026-03-{day}-21-14-05"
        files |= {f"{prefix}.txt": f"Name: {name} ({username})\nAssignment: x", f"{prefix}_hw_1.py": code}
    grade(tmp_path, files)
    rows = [
        [
            "Last Name",
            "First Name",
            "Username",
            "Total [Total Pts: up to 20 Score] |1",
            "HW [Total Pts: 20 Score] |2",
        ],
        ["Ünï_One", "Sample", "u_one", "0", "Needs Grading"],
        ["Twin", "Sample", "one", "0", ""],
        ["Twin", "Sample", "twin2", "0", ""],
        ["Twin", "Sample", "twin3", "0", ""],
    ]
    expected = with_column(rows, 4, ["20.00", "8.00", "20.00", ""])
    assert uploaded(tmp_path, export(tmp_path, as_text(rows).encode())) == expected
    done = export(tmp_path, as_text(rows, "\t").encode("utf-16"), name="gc.xls")
    assert uploaded(tmp_path, done, "utf-16", "\t") == expected


def test_brightspace(tmp_path):
    files = {
        "31-9 - Sample Ünï_One - Mar 1, 2026 1230 PM/hw.py": PARTLY,
        "31-9 - Sample Ünï_One - Mar 1, 2026 120 PM/hw.py": RIGHT,
        "32-9 - Sample Twin - Mar 1, 2026 914 PM - hw - final.py": RIGHT,
        "33-9 - Sample Twin - Mar 2, 2026 914 AM - hw.py": PARTLY,
        "34-9 - Sample Part - Mar 2, 2026 1201 AM - hw.py": PARTLY,
        "index.html": "<html>",
    }
    grade(tmp_path, files)
    heading = "HW 2 Points Grade <Numeric MaxPoints:7.5 Weight:10>"
    rows = [["OrgDefinedId", "Last Name", "First Name", heading, "End-of-Line Indicator"]]
    names = {"034": "Ünï_One", "32": "Twin", "33": "Twin", "31": "Part"}
    rows += [[f"#{number}", name, "Sample", "", "#"] for number, name in names.items()]
    done = export(tmp_path, as_text(rows).encode())
    assert uploaded(tmp_path, done) == with_column(rows, 3, ["7.50", "", "", "3.00"])
    assert "Sample Twin_33, 4 of 10: 2 people there have this name" in done.stdout


def test_gradescope_into_canvas(tmp_path):
    time = "2026-03-01 21:14:05.000000000 Z"
    index = {
        "submission_1": (time, [("Sample Ünï_One", "007", "u@x"), ("Sample Twin", "12", "t2@x")]),
        "submission_2": (time, [("Sample Twin", "13", "t1@x")]),
    }
    files = {"submission_1/hw.ipynb": notebook(RIGHT), "submission_2/hw.py": PARTLY}
    files["submission_metadata.yml"] = gradescope_index(index)
    grade(tmp_path, {f"assignment_5_export/{name}": data for name, data in files.items()})
    done = export(tmp_path, as_text(CANVAS).encode(), "--column", "HW 2 (71)")
    assert uploaded(tmp_path, done) == with_column(
        CANVAS, 6, ["25.00", "10.00", "25.00", "3.00", "", "EX", ""]
    )
