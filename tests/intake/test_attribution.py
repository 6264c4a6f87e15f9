"""What a roster or a worksheet adds to a download."""

from datetime import datetime

import pytest
from helpers.downloads import PARTLY, RIGHT, intake, write_download

from grader.errors import UserError
from grader.intake.languages import read_minutes, read_time
from grader.intake.matching import identities

GROUP_EXPORT = """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"One, Sample",4001,s1,one,A,Team Blue,7,
"Two, Sample",4002,s2,two,A,Team Blue,7,
"Three, Sample",4003,s3,three,A,Team_2,8,
"Four, Sample",4004,s4,four,A,Team_3,9,
"Five, Sample",4005,s5,five,A,Team_3,9,
"Alone, Sample",4006,s6,alone,A,,,
"""
ENGLISH = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade)\n"
)


@pytest.fixture
def given(tmp_path):
    def run(files, roster):
        (tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
        handins, unplaced = intake(write_download(tmp_path / "d.zip", files), roster=tmp_path / "roster.csv")
        assert unplaced == []
        return {handin.sent.student.key: handin for handin in handins}

    return run


def test_canvas_groups_go_to_each_member(given):
    files = {
        "teamblue_LATE_4002_901_hw.py": RIGHT,
        "team_2_4003_902_hw.py": PARTLY,
        "team_3_4004_903_hw.py": PARTLY + "\n",
        "samplealone_4006_904_hw.py": RIGHT,
    }
    found = given(files, GROUP_EXPORT)
    assert {
        key: (one.sent.student.group, one.content.decode(), one.sent.late) for key, one in found.items()
    } == {
        "onesample_4001": ("Team Blue", RIGHT, True),
        "twosample_4002": ("Team Blue", RIGHT, True),
        "threesample_4003": ("Team_2", PARTLY, False),
        "foursample_4004": ("Team_3", PARTLY + "\n", False),
        "fivesample_4005": ("Team_3", PARTLY + "\n", False),
        "samplealone_4006": ("", RIGHT, False),
    }
    assert identities(found["onesample_4001"].sent.student) == {"canvas:4001", "sid:s1", "username:one"}


@pytest.mark.parametrize("name", ["onesample_4001", "renamedsample_4001", "teamblue_4004"])
def test_own_work_and_work_of_a_changed_group_is_not_shared(given, name):
    assert set(given({f"{name}_901_hw.py": RIGHT}, GROUP_EXPORT)) == {name}


def test_a_roster_of_ones_own_with_groups(given):
    roster = "Name,Email,Team\nSample One,1@x,Blue\nSample Two,2@x,blue\nSample Three,3@x,Red\n"
    assert set(given({"blue.py": RIGHT, "Sample Three.py": RIGHT}, roster)) == {"1@x", "2@x", "Sample Three"}


def test_canvas_members_who_share_an_attachment(tmp_path):
    files = {"one_41_901_hw.py": RIGHT, "two_42_901_hw.py": RIGHT, "three_43_902_hw.py": PARTLY}
    handins, _ = intake(write_download(tmp_path / "d.zip", files))
    assert {one.sent.student.ids["canvas"]: one.content.decode() for one in handins} == {
        "41": RIGHT,
        "42": RIGHT,
        "43": PARTLY,
    }


def test_namesakes_gain_no_id_that_could_be_the_others(given):
    found = given({"twin_41_901_hw.py": RIGHT, "twin_42_902_hw.py": RIGHT}, "name,email\nTwin,t@x\n")
    assert [one.sent.student.ids for one in found.values()] == [{"canvas": "41"}, {"canvas": "42"}]


def test_moodle_teams_with_times_and_drafts(given):
    late = 'Submitted for grading - 2 days 3 hours late,Team Blue,,10,Yes,"Tuesday, 3 March 2026, 12:14 AM",-'
    roster = ENGLISH + (
        f"Participant 51,Sample One,1@x,{late}\nParticipant 52,Sample Two,2@x,{late}\n"
        "Participant 53,Sample Blue,3@x,Draft (not submitted),Default group,,10,Yes,2026-03-01 21:14,-\n"
    )
    files = {
        "Team Blue_53_assignsubmission_file/hw.py": RIGHT,
        "Default group_assignsubmission_file/hw.py": PARTLY,
    }
    assert {
        key: (
            one.sent.student.ids["email"],
            one.content.decode(),
            one.sent.submitted,
            one.sent.minutes_late,
            one.sent.draft,
        )
        for key, one in given(files, roster).items()
    } == {
        "Sample One_51": ("1@x", RIGHT, datetime(2026, 3, 3, 0, 14), 51 * 60, False),
        "Sample Two_52": ("2@x", RIGHT, datetime(2026, 3, 3, 0, 14), 51 * 60, False),
        "Sample Blue_53": ("3@x", PARTLY, datetime(2026, 3, 1, 21, 14), 0, True),
    }


def test_a_blind_french_worksheet(given):
    roster = """Identifiant,Statut,Note,Note maximale,La note peut être modifiée,Dernière modification (travail remis),Dernière modification (note)
Participant5,Remis pour évaluation - En retard de 1 jour 2 heures,,"20,00",Oui,"mardi 3 mars 2026, 02:00",-
Participant6,Brouillon (non remis),,"20,00",Oui,"dimanche 1 mars 2026, 21:14",-
Participant7,"Remis pour évaluation - Prolongation jusqu'au 5 mars 2026, 12:00",,"20,00",Oui,"mardi 3 mars 2026, 02:00",-
"""  # noqa: E501
    found = given({f"Participant_{n}_assignsubmission_file/hw.py": RIGHT for n in (5, 6, 7)}, roster)
    assert [
        (one.sent.submitted.day, one.sent.late, one.sent.minutes_late, one.sent.draft)
        for one in found.values()
    ] == [
        (3, True, 26 * 60, False),
        (1, False, 0, True),
        (3, False, 0, False),
    ]


def test_another_assignments_worksheet_gives_ids_and_no_times(given):
    roster = (
        ENGLISH + 'Participant 51,Sample One,1@x,Draft (not submitted),,,10,Yes,"1 March 2026, 9:14 PM",-'
    )
    (handin,) = given({"Sample One_91_assignsubmission_file/hw.py": RIGHT}, roster).values()
    assert (handin.sent.student.ids, handin.sent.submitted, handin.sent.draft) == (
        {"email": "1@x", "moodle": "91"},
        None,
        False,
    )


def test_a_time_with_two_readings_is_refused(given):
    roster = ENGLISH + "Participant 51,Sample One,1@x,Submitted for grading,,,10,Yes,03/01/2026 21:14,-"
    with pytest.raises(UserError, match="line 2: '03/01/2026 21:14'"):
        given({"Sample One_51_assignsubmission_file/hw.py": RIGHT}, roster)


@pytest.mark.parametrize(
    "text",
    [
        "Sunday, 1 November 2026, 9:14 PM",
        "Sunday, November 1, 2026, 9:14 pm",
        "Sonntag, 1. November 2026, 21:14",
        "domingo, 1 de noviembre de 2026, 21:14",
        "domingo, 1 nov 2026, 21:14",
        "niedziela, 1 listopada 2026, 21:14",
        "nedjelja, 1. studenoga 2026., 21:14",
        "sunnuntai 1. marraskuuta 2026, 21.14",
        "воскресенье, 1 ноября 2026, 21:14",
        "2026年 11月 1日(日曜日) 21:14",
        "2026年11月1日 星期日 下午9:14",
        "2026-11-01 21:14:00",
        "01.11.2026 21:14",
    ],
)
def test_times_in_any_language(text):
    assert read_time(text) == datetime(2026, 11, 1, 21, 14)


def test_durations_in_any_language():
    texts = ["5 mins 3 secs late", "1 Tag 2 Stunden später", "2 días 1 hora después", "3 moons late"]
    assert [read_minutes(text) for text in texts] == [5, 26 * 60, 49 * 60, None]


def test_a_worksheet_that_was_edited_keeps_its_lateness(given):
    row = "Participant 51,Sample One,1@x,Submitted for grading – 2 hours late,,,10,Yes,2026-03-01 21:14,-"
    roster = f"Sample course,Week 2\n{ENGLISH}{row}\nAverage,,,,,7.5\n"
    (handin,) = given({"Sample One_51_assignsubmission_file/hw.py": RIGHT}, roster).values()
    assert (handin.sent.late, handin.sent.minutes_late) == (True, 120)


@pytest.mark.parametrize("states", [["Rough (not done)"], ["Rough (not done)", "Done", "None", "Open"]])
@pytest.mark.parametrize("person", ["", "{name},", "{name},{n}@x,"], ids=["blind", "named", "with emails"])
def test_a_small_worksheet_in_an_unknown_language_keeps_its_drafts(given, person, states):
    rows = [
        f"P{n},{person.format(name=name, n=n)}{state},,10,Yes,2026-03-01 21:14,-\n"
        for n, name, state in zip((1, 2, 3, 4), ("Ann", "Bo", "Cy", "Di"), states, strict=False)
    ]
    roster = ",".join("abcdefghi"[: rows[0].count(",") + 1]) + "\n" + "".join(rows)
    (handin,) = given({f"{'Ann' if person else 'P'}_1_assignsubmission_file/hw.py": RIGHT}, roster).values()
    assert handin.sent.draft


def test_headings_in_an_unknown_language(given):
    states = ["Done - 2 hours late", "Done", "Rough (not done)"]
    roster = "a,b,c,d,e,f,g,h,i,j,k\n" + "".join(
        f"P{n},Sample {n},{n}@x,Physics (BSc),{state},T{n},,10,Yes,2026-03-01 21:14,-\n"
        for n, state in enumerate(states, 1)
    )
    found = given({f"T{n}_9{n}_assignsubmission_file/hw.py": RIGHT for n in (1, 2, 3)}, roster)
    assert {
        one.sent.student.ids["email"]: (one.sent.minutes_late, one.sent.draft) for one in found.values()
    } == {
        "1@x": (120, False),
        "2@x": (0, False),
        "3@x": (0, True),
    }
