import pytest

from grader.errors import UserError
from grader.intake.records import Student
from grader.intake.roster import absentees, read_roster
from grader.tables import read_table, safe_cell


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "t.csv"

    return save


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('Full name,Score,Note\n"Ünï, Sample",7.5,\n', 2),
        ("\ufeffFULL_NAME;score;note\r\nÜnï, Sample;7,5\r\n;;\r\n", 2),
        ("sep=;\nFull name;Score;Note\nÜnï, Sample;7,5;\n", 3),
        ("Marks, week 1\t\t\n\nFull name \tScore\tNote\rÜnï, Sample\t 7.50\t\t\r", 4),
    ],
)
def test_tables_as_spreadsheets_save_them(saved, text, line):
    table = read_table(saved(text))
    (row,) = table.rows
    assert (row[table.column("full name")], table.number(row[table.column("score")])) == ("Ünï, Sample", 7.5)
    assert (len(row), table.lines[0], table.column("email")) == (3, line, None)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"name\n\xdcn", "CSV UTF-8"),
        ('a,b\n1,"2\n3,4\n', "quotation mark"),
        ("a,b\n1,2\n1,2,5\n", "line 3 has more cells"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(saved, content, reason):
    with pytest.raises(UserError, match=reason):
        read_table(saved(content))


def test_numbers_are_not_guessed(saved):
    table = read_table(saved("a\n"))
    assert [table.number(text) for text in ("nan", "inf", "", "1_0", "0,125")] == [None] * 4 + [0.125]
    with pytest.raises(UserError, match="1234 or 1.234"):
        table.number("1,234")


def test_formulas_stay_text():
    assert [safe_cell(text) for text in ("=1+1", " @x", "-2", "a=b")] == ["'=1+1", "' @x", "'-2", "a=b"]


def test_absentees_by_name_or_id(saved):
    rows = [
        "Ünï,Sample,u@x",
        "Mail,Sample,m@x",
        "Stem,Sample,st@x",
        "Away,Sample,a@x",
        "Twin,S,1@x",
        "Twin,S,2@x",
    ]
    roster = read_roster(saved("\n".join(["Last name,First name,E-mail", *rows])))
    students = [
        Student("unisample_1", "unisample", "canvas", {"canvas": "1"}),
        Student("M@x", "Renamed", "gradescope", {"email": "M@x"}),
        Student("st", "st"),
        Student("b@x", "Sample Away", "gradescope", {"email": "b@x"}),
        Student("S Twin_5", "S Twin", "moodle", {"moodle": "5"}),
    ]
    assert [person.key for person in absentees(roster, students)] == ["a@x", "1@x", "2@x"]
    students.append(Student("S Twin_6", "S Twin", "moodle", {"moodle": "6"}))
    assert [person.key for person in absentees(roster, students)] == ["a@x"]


def test_a_blind_moodle_worksheet_matches_participants_and_never_teams(saved):
    roster = read_roster(saved("Status,Identifier\nLate,Participant 5\nLate,Participant 6\n"))
    students = [
        Student("Participant_5", "Participant", "moodle", {"moodle": "5"}),
        Student("Team_6", "Team", "moodle", {"moodle": "6"}),
    ]
    assert [person.name for person in absentees(roster, students)] == ["Participant 6"]


def test_ids_that_a_spreadsheet_took_for_numbers(saved):
    assert [person.key for person in read_roster(saved("ID,Name\n11.0,A\n007,B\n"))] == ["11", "007"]


ROSTER = "Name,Email,Student ID,Group\nSample One,1@x,11,1\nSample Two,2@x,12,\n"


@pytest.mark.parametrize(
    "text",
    [
        "Course,Sample 101\n" + ROSTER,
        "Name:,A course,Term:,Spring\n\n" + ROSTER,
        ROSTER + "Total,,23,\n",
        ROSTER + ROSTER,
        ROSTER.replace("11,1", "１１,1.0").replace("12,", '"=""12""",N/A'),
        "".join(f",{line},\n" for line in ROSTER.splitlines()),
    ],
)
def test_rosters_as_people_save_them(saved, text):
    assert read_roster(saved(text)) == [
        Student("1@x", "Sample One", ids={"email": "1@x", "sid": "11"}, group="1"),
        Student("2@x", "Sample Two", ids={"email": "2@x", "sid": "12"}),
    ]


@pytest.mark.parametrize(
    "text", ["Course,Sample 101\nname,score\nA,1\n", "Course,Sample 101\nname,score,note\nA,1,\n"]
)
def test_a_title_of_two_cells(saved, text):
    assert read_table(saved(text), ["name", "score"]).header[0] == "name"


def test_ids_that_tell_nobody_apart_are_dropped(saved):
    people = read_roster(saved("name,SID,email\nA,1.23457E+11,office@x\nB,0,office@x\nC,0,c@x\n"))
    assert [person.ids for person in people] == [{}, {}, {"email": "c@x"}]
    with pytest.raises(UserError, match="line 3: A is in two groups"):
        read_roster(saved("name,email,group\nA,a@x,1\nA,a@x,2\n"))
