"""Which exercise and which student a hand-in counts for, over several downloads."""

import shutil
import zipfile

import pytest
from helpers.downloads import write_download
from helpers.term import Instructor, answer, write_course

ANN, BO, CY = "smithann_41", "samplebo_42", "samplecy_43"


def canvas(week, *codes, edition=0):
    students = zip((ANN, BO, CY), codes, strict=False)
    return {f"{student}_{week}{edition}{student[-2:]}_hw.py": code for student, code in students}


class Term(Instructor):
    def grade(self, name, files, *options, status=0):
        return self("grade", write_download(self.folder / name, files), *options, status=status)


@pytest.fixture(scope="module")
def first_week(tmp_path_factory):
    term = Term(tmp_path_factory.mktemp("term"))
    term.grade("1.zip", canvas(1, *[answer(1)] * 3), "--course", write_course(term.folder / "course"))
    return term.folder


@pytest.fixture
def term(first_week, tmp_path):
    shutil.copytree(first_week / "grades", tmp_path / "grades")
    return Term(tmp_path)


@pytest.fixture
def fresh(first_week, tmp_path):
    """A gradebook with nothing in it, and the option that names the course."""
    return Term(tmp_path), ("--course", first_week / "course")


@pytest.mark.parametrize("options", [(), ("--exercise", "roots")])
def test_last_weeks_file_is_held_under_this_week_until_it_is_moved(term, options):
    week2 = canvas(2, answer(1, 4), answer(2), answer(2))
    term.grade("2.zip", week2, *options, status=1)
    assert (term.column("sums")[ANN], term.column("roots")[ANN]) == ("10", "")
    term("adjust", ANN, "--exercise", "roots", "--move-to", "sums")
    term.grade("2.zip", week2, *options)
    assert term.column("sums")[ANN] == "4" and ANN not in term.column("roots")
    term("undo", 3)
    assert (term.column("sums")[ANN], term.column("roots")[ANN]) == ("10", "")


def test_last_weeks_functions_beside_this_weeks_replace_nothing(term):
    week2 = canvas(2, answer(1, 0) + answer(2, 6), answer(2), answer(2))
    term.grade("2.zip", week2 | {f"{BO}_2999_old.py": answer(1, 0)})
    assert set(term.column("sums").values()) == {"10"}
    assert term.column("roots") == {ANN: "6", BO: "10", CY: "10"}


@pytest.mark.parametrize(
    "name",
    ["week{week}/{who}_4{n}_{week}0{n}_hw.py", "submitted/{who}/ps{week}/hw.py"],
    ids=["downloads", "nbgrader"],
)
def test_one_folder_may_gather_the_weeks(fresh, name):
    term, course = fresh
    for week in (1, 2):
        work = {"ann": answer(1, 10 if week == 1 else 0), "bo": answer(week), "cy": answer(week)}
        files = {name.format(week=week, who=who, n=n): work[who] for n, who in enumerate(work)}
        term.grade("term", files, *course, status=week - 1)
    assert list(term.column("sums").values()) == ["10"] * 3
    assert list(term.column("roots").values()) == ["", "10", "10"]


def test_a_plain_folder_may_hold_two_exercises_again_and_again(fresh):
    term, course = fresh
    for section in ("a", "b", "a"):
        files = {f"{section}{n}.py": answer(1 + n % 2) for n in range(7)}
        term.grade(f"{section}{len(list(term.folder.iterdir()))}", files, *course)
    assert [row["score"] for row in term.rows()] == ["10"] * 14


def test_an_extra_file_gives_way_to_its_own_weeks_download(term):
    term.grade("3.zip", canvas(3, *[answer(3)] * 3) | {f"{BO}_3999_old.py": answer(2, 0)})
    term.grade("2.zip", canvas(2, *[answer(2)] * 3))
    assert term.column("roots")[BO] == "10"


@pytest.mark.parametrize(
    "name",
    [
        "Week {week}_{who}_attempt_2026-03-0{week}-09-00-00_hw.py",
        "4{n}-9{week} - {who} - Mar {week}, 2026 900 AM/hw.py",
    ],
)
def test_the_lms_says_which_assignment_a_lone_file_is_for(fresh, name):
    term, course = fresh
    term.grade("1.zip", {name.format(week=1, who="ann", n=1): answer(1)}, *course)
    wrong = {name.format(week=2, who="ann", n=1): answer(1, 0)}
    assert "--exercise" in term.grade("late.zip", wrong, status=2)
    term.grade("2.zip", {name.format(week=2, who="bo", n=2): answer(2)})
    term.grade("late.zip", wrong, status=1)
    assert list(term.column("sums").values()) == ["10"] and sorted(term.column("roots").values()) == [
        "",
        "10",
    ]


LAYOUTS = {
    "canvas": "{who}_4{n}_{week}0{n}_hw.py",
    "moodle": "{who}_{week}{n}_assignsubmission_file/hw.py",
    "nbgrader": "submitted/{who}/ps{week}/hw.py",
    "plain": "{who}.py",
}


def laid_out(layout, week, *codes):
    people = enumerate(zip(("ann", "bo", "cy", "di"), codes, strict=False))
    return {LAYOUTS[layout].format(week=week, who=who, n=n): code for n, (who, code) in people}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_small_class_cannot_outvote_last_weeks_marks(fresh, layout):
    term, course = fresh
    term.grade("1.zip", laid_out(layout, 1, *[answer(1)] * 4), *course)
    most_are_wrong = laid_out(layout, 2, *[answer(1, 0)] * 3, answer(2))
    all_paste = laid_out(layout, 2, answer(1, 0), answer(1, 0) + answer(2))
    for files in (all_paste, most_are_wrong):
        assert "--exercise" in term.grade("2.zip", files, status=2)
    term("grade", "2.zip", "--exercise", "roots", status=1)
    assert "--exercise" in term.grade("late.zip", laid_out(layout, 3, answer(1, 4)), status=2)
    assert list(term.column("sums").values()) == ["10"] * 4
    assert list(term.column("roots").values()) == ["", "", "", "10"]


@pytest.mark.parametrize("layout", ["canvas", "plain"])
def test_a_lone_file_that_may_be_for_next_week_lowers_no_mark(fresh, layout):
    term, course = fresh
    term.grade("1.zip", laid_out(layout, 1, *[answer(1)] * 2), *course)
    lone = laid_out(layout, 2, answer(1, 4))
    for _ in range(2):
        assert "--exercise" in term.grade("early.zip", lone)
        assert list(term.column("sums").values()) == ["10", "10"]
    term("grade", "early.zip", "--exercise", "sums")
    assert list(term.column("sums").values()) == ["4", "10"]
    term("undo")
    term.grade("2.zip", laid_out(layout, 2, answer(1, 4), answer(2)), status=1)
    assert list(term.column("sums").values()) == ["10", "10"]
    assert set(term.column("sums", "attention").values()) == {""}


@pytest.mark.parametrize("layout", ["canvas", "plain"])
@pytest.mark.parametrize(("size", "status"), [(2, 0), (4, 2)])
def test_a_class_that_sends_only_last_weeks_work_keeps_last_weeks_marks(fresh, layout, size, status):
    term, course = fresh
    term.grade("1.zip", laid_out(layout, 1, *[answer(1)] * size), *course)
    assert "--exercise" in term.grade("2.zip", laid_out(layout, 2, *[answer(1, 4)] * size), status=status)
    assert set(term.column("sums").values()) == {"10"}
    term("grade", "2.zip", "--exercise", "roots", status=1)
    assert {(row["exercise"], row["score"]) for row in term.rows()} == {("sums", "10"), ("roots", "")}
    assert set(term.column("sums", "attention").values()) == {""}


@pytest.mark.parametrize("layout", ["canvas", "plain"])
def test_a_better_resubmission_for_an_earlier_week_needs_no_option(fresh, layout):
    term, course = fresh
    for week in (1, 2):
        term.grade(f"{week}.zip", laid_out(layout, week, *[answer(week, 4)] * 3), *course)
    term.grade("again.zip", laid_out(layout, 3, answer(1)))
    assert list(term.column("sums").values()) == ["10", "4", "4"]
    assert set(term.column("roots").values()) == {"4"}


def test_an_older_moodle_download_replaces_nothing(fresh):
    term, course = fresh
    for day, score in ((9, 10), (2, 4)):
        with zipfile.ZipFile(term.folder / "moodle.zip", "w") as archive:
            entry = zipfile.ZipInfo("Ann Sample_51_assignsubmission_file/hw.py", (2026, 3, day, 9, 0, 0))
            archive.writestr(entry, answer(1, score))
        term("grade", "moodle.zip", *course)
    assert term.column("sums") == {"Ann Sample_51": "10"}


def moodle_download(term, name, *work):
    """Each student's work is its score, and the day of its file's date. A folder is a copy, made today."""
    files = laid_out("moodle", 1, *work)
    if not name.endswith(".zip"):
        return write_download(term.folder / name, {path: answer(1, one[0]) for path, one in files.items()})
    with zipfile.ZipFile(term.folder / name, "w") as archive:
        for path, (score, day) in files.items():
            archive.writestr(zipfile.ZipInfo(path, (2020, 3, day, 9, 0, 0)), answer(1, score))
    return name


def stamped(day, ann, students=3):
    """As Moodle 4 dates a download."""
    return [(ann, day), *[(10, day)] * (students - 1)]


def uploaded(day, ann):
    """As earlier versions do."""
    return [(ann, day), (10, 3), (10, 4)]


MOODLE_TERMS = {
    "a later download": ({"1.zip": stamped(5, 6), "2.zip": stamped(9, 4)}, "4", False),
    "of one student": ({"1.zip": stamped(5, 6), "2.zip": stamped(9, 4, 1)}, "4", False),
    "of more students": ({"1.zip": stamped(5, 6), "2": stamped(9, 4, 4)}, "4", False),
    "of fewer students": ({"1.zip": stamped(5, 6), "2.zip": stamped(9, 4, 2)}, "6", True),
    "with the dates of upload": ({"1.zip": uploaded(5, 6), "2.zip": uploaded(9, 4)}, "4", False),
    "an older one": ({"2.zip": uploaded(5, 6), "1.zip": uploaded(2, 10)}, "6", False),
    "older, unless zipped anew": ({"2.zip": stamped(5, 6), "1.zip": stamped(2, 10)}, "6", True),
    "an older one with more students": ({"2.zip": stamped(5, 6), "1.zip": stamped(2, 10, 4)}, "10", True),
    "older again": ({"1.zip": stamped(2, 10), "2.zip": stamped(5, 6), "3.zip": stamped(2, 10)}, "6", False),
    "a copy of that": ({"1.zip": stamped(2, 10), "2.zip": stamped(5, 6), "1": stamped(2, 10)}, "6", True),
    "a copy of an ungraded one": ({"2.zip": stamped(5, 6), "1": stamped(2, 4)}, "6", True),
    "zipped anew": ({"2.zip": uploaded(5, 6), "1.zip": stamped(9, 4)}, "6", True),
    "a copy first": ({"1": stamped(2, 4), "2.zip": stamped(5, 6)}, "6", True),
    "zipped anew, and first": ({"1.zip": stamped(9, 4), "2.zip": uploaded(5, 6)}, "6", True),
    "a copy in between": ({"1.zip": stamped(2, 6), "1": stamped(2, 6), "2.zip": stamped(5, 4)}, "4", False),
}


@pytest.mark.parametrize(("downloads", "score", "is_flagged"), MOODLE_TERMS.values(), ids=MOODLE_TERMS)
def test_moodles_file_dates_count_as_far_as_they_can_be_believed(fresh, downloads, score, is_flagged):
    term, course = fresh
    paths = [moodle_download(term, name, *work) for name, work in downloads.items()]
    for path in paths[:-1]:
        term("grade", path, *course)
    for options in ((), (), ("--exercise", "sums")):
        term("grade", paths[-1], *options)
        ann, *others = term.rows()
        assert (ann["score"], "--choose" in ann["attention"]) == (score, is_flagged)
        assert not any(row["attention"] for row in others)


@pytest.mark.parametrize(("first", "second"), [("first.zip", "second"), ("first", "second.zip")])
def test_a_worksheet_settles_which_moodle_download_is_the_later(fresh, first, second):
    term, course = fresh
    term("grade", moodle_download(term, first, (10, 5)), *course)
    term("grade", moodle_download(term, second, (4, 9)))
    headings = (
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)"
    )
    term.write("sheet.csv", f"{headings}\nParticipant 10,ann,Submitted for grading,,10,2020-03-09 09:00,-\n")
    for options in (("--roster", "sheet.csv"), ()):
        term("grade", second, *options)
        assert [(row["score"], row["attention"]) for row in term.rows()] == [("4", "")]


def plain_class(size, *changed, note=""):
    """The first few have these scores, and the rest have 6."""
    scores = [*changed, *[6] * size][:size]
    return {f"s{n:02}.py": answer(1, score, note) for n, score in enumerate(scores)}


@pytest.mark.parametrize(("size", "changed"), [(3, [4, 10]), (30, [4, 10] * 10)])
@pytest.mark.parametrize("names", [("first.zip", "second.zip"), ("class", "class")])
@pytest.mark.parametrize("is_named", [False, True])
def test_resubmissions_in_a_second_plain_download_count(fresh, size, changed, names, is_named):
    term, course = fresh
    term.grade(names[0], plain_class(size), *course)
    term.grade(names[1], plain_class(size + 1, *changed), *(("--exercise", "sums") if is_named else ()))
    expected = [(str(score), "") for score in [*changed, *[6] * size][: size + 1]]
    assert [(row["score"], row["attention"]) for row in term.rows()] == expected


def test_an_older_plain_download_brings_back_no_replaced_work(fresh):
    term, course = fresh
    for name, score in (("first", 10), ("second", 4), ("copy of first", 10)):
        term.grade(name, plain_class(3, score), *course)
    assert term.column("sums")["s00"] == "4" and "--choose" in term.column("sums", "attention")["s00"]


@pytest.mark.parametrize("name", ["class", "class.zip"])
@pytest.mark.parametrize("leftovers", [0, 1])
def test_a_plain_download_is_not_last_weeks_by_its_name_alone(fresh, name, leftovers):
    term, course = fresh
    term.grade(name, plain_class(6), *course)
    files = plain_class(6) | plain_class(6 - leftovers, *[0] * 6)
    assert "--exercise" in term.grade(name, files, status=2)
    most_are_wrong = plain_class(6, *[0] * 6) | {"s05.py": answer(2)}
    assert "--exercise" in term.grade(name, most_are_wrong, status=2)
    term.grade(name, {path: answer(2) for path in files} | {"s00.py": answer(1, 0)}, status=1)
    assert set(term.column("sums").values()) == {"6"}
    assert list(term.column("roots").values()) == ["", *["10"] * 5]


def test_a_plain_folder_is_known_by_its_whole_path(fresh):
    term, course = fresh
    term.grade("1/class", plain_class(2), *course)
    term.grade("2/class", plain_class(2, 0, 0))
    assert set(term.column("sums").values()) == {"6"}
    term("undo")
    term("grade", term.write("1/class/s00.py", answer(1, 4)))
    assert [(row["score"], row["attention"]) for row in term.rows()] == [("4", ""), ("6", "")]


def test_of_two_moodle_downloads_with_one_date_the_fuller_counts_and_is_flagged(fresh):
    term, course = fresh
    for name, score, students in (("new.zip", 10, ["Ann_51", "Bo_52"]), ("old.zip", 4, ["Ann_51"])):
        with zipfile.ZipFile(term.folder / name, "w") as archive:
            for student in students:
                archive.writestr(zipfile.ZipInfo(f"{student}_assignsubmission_file/hw.py"), answer(1, score))
        term("grade", name, *course)
    assert term.column("sums")["Ann_51"] == "10" and "--choose" in term.column("sums", "attention")["Ann_51"]


def test_work_is_not_moved_beside_that_of_someone_who_may_be_the_same_person(fresh):
    term, course = fresh
    for week in (1, 2):
        term.grade(f"{week}.zip", {f"Ann_{week}_assignsubmission_file/hw.py": answer(week)}, *course)
    move = "adjust", "Ann_2", "--exercise", "roots", "--move-to", "sums"
    assert "--same-as" in term(*move, status=2)
    term("adjust", "Ann_2", "--same-as", "Ann_1")
    term(*move)
    assert [(row["student"], row["exercise"], row["score"]) for row in term.rows()] == [
        ("Ann_1", "sums", "0")
    ]


def test_a_run_can_be_taken_back_and_restored(term):
    term.grade("again.zip", canvas(1, answer(1, 0), answer(1), edition=1), "--exercise", "sums")
    assert f"{ANN}), sums: 0 -> 10" in term("undo")
    assert "undo 3" in term("undo", 2, status=2)
    assert "10 -> 0" in term("undo", 3)
    assert [line.split(": ")[1].split()[0] for line in term("history").splitlines()] == [
        "grade",
        "grade",
        "Undid",
        "Restored",
    ]


def test_one_of_two_rival_files_can_be_chosen(term):
    files = canvas(2, answer(2, 4), answer(2), answer(2)) | {f"{ANN}_2999_final.py": answer(2, 6)}
    assert "--choose" in term.grade("2.zip", files, status=1)
    term("adjust", ANN, "--exercise", "roots", "--choose", "final.py")
    term.grade("2.zip", files)
    assert term.column("roots") == {ANN: "6", BO: "10", CY: "10"}
    assert "other file" in term("show", ANN, "--exercise", "roots")


def test_a_hand_in_can_be_given_to_another_student(term):
    term.grade("2.zip", canvas(2, answer(2, 4), answer(2)))
    term("adjust", ANN, "--exercise", "roots", "--give-to", CY)
    assert term.column("roots") == {BO: "10", CY: "4"}


def test_the_course_is_remembered_and_never_replaced_by_another(tmp_path):
    term, course = Term(tmp_path), write_course(tmp_path / "course")
    term.grade("1.zip", canvas(1, answer(1)), "--course", course)
    assert "Nothing new" in term("grade", "1.zip")
    course.rename(tmp_path / "moved")
    assert "which is gone" in term("grade", "1.zip", status=2)
    term.grade("2.zip", canvas(2, answer(2)), "--course", "moved")
    assert "Nothing new" in term("grade", "1.zip")
    assert term.column("sums") == term.column("roots") == {ANN: "10"}


@pytest.mark.parametrize("size", [1, 3])
def test_a_download_for_an_unknown_exercise_replaces_no_marks(tmp_path, size):
    term, course = Term(tmp_path), write_course(tmp_path / "course")
    for folder in course.glob("*/0[234]_*"):
        shutil.rmtree(folder)
    term.grade("1.zip", canvas(1, *[answer(1)] * 3), "--course", course)
    assert "--course" in term.grade("2.zip", canvas(2, *[answer(2)] * size), status=2)
    assert len(term("history").splitlines()) == 1


def test_an_lms_assignment_may_be_used_again(fresh):
    term, course = fresh
    for week in (1, 2):
        term.grade(f"{week}.zip", {"Ann Sample_51_assignsubmission_file/hw.py": answer(week)}, *course)
    assert term.column("sums") == term.column("roots") == {"Ann Sample_51": "10"}


def test_a_changed_name_is_one_student_and_namesakes_are_two(term):
    term.grade("2.zip", {"jonesann_41_2041_hw.py": answer(2, 6), "smithann_77_2077_hw.py": answer(2, 4)})
    assert term.column("roots") == {ANN: "6", "smithann_77": "4"}
    term("adjust", "jonesann_41", "--score", 7, "--exercise", "sums")
    assert term.column("sums")[ANN] == "7" and term.column("sums", "name")[ANN] == "jonesann"
    assert "several students" in term("adjust", "smithann", "--score", 1, "--exercise", "roots", status=2)


def test_two_students_can_be_joined_and_parted(term):
    term.grade("2", {"annie.py": answer(2, 6)})
    term("adjust", "annie", "--comment", "Good", "--exercise", "roots")
    term("adjust", "annie", "--same-as", ANN)
    assert term.column("roots", "comment") == {ANN: "Good"} and not (term.out / "reports/annie.html").exists()
    term("undo")
    assert term.column("roots", "comment") == {"annie": "Good"} and (term.out / "reports/annie.html").exists()


def test_a_moodle_draft_is_held_until_it_is_counted(fresh):
    term, course = fresh
    sheet = (
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
    )
    term.write(
        "sheet.csv", sheet + "Participant 51,Ann Sample,Draft (not submitted),,10,2026-03-01 09:00,-\n"
    )
    files = {"Ann Sample_51_assignsubmission_file/hw.py": answer(1)}
    assert "draft" in term.grade("1.zip", files, "--roster", "sheet.csv", *course, status=1)
    assert "draft" in term("grade", "1.zip", status=1)
    term("adjust", "--drafts", "count")
    assert term.column("sums") == {"Ann Sample_51": "10"}


def test_held_work_is_grouped_by_cause_and_tried_again(term):
    needy = "import sample_library\nONE = sample_library.ONE\n" + answer(2).replace("x *", "ONE * x *")
    files = canvas(2, needy, needy + "\n", answer(2))
    printed = term.grade("2.zip", files, status=1)
    assert printed.count("sample_library") == 1 and "2 students need `sample_library`" in printed
    assert term.column("roots", "status")[ANN] == "needs-review" and term.column("roots")[ANN] == ""
    assert "Graded 2 " in term.grade("2.zip", files, status=1)


def test_show_lists_what_was_not_run(term):
    term.grade("2.zip", canvas(2, answer(2) + "for n in range(10**12):\n    small_roots(n)\n"))
    assert "not run: line 8: for n in range(10**12):" in term("show", ANN)


def test_a_result_is_reused_only_under_the_same_versions(term, monkeypatch):
    assert "Nothing new" in term("grade")
    monkeypatch.setattr("grader.grading.versions.environment", lambda: ("another",))
    assert "Graded 1 " in term("grade")
    assert "Nothing new" in term("grade")
