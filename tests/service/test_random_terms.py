"""Random runs, adjustments, undoing and kills, against a model of what the marks should be."""

import random
from dataclasses import dataclass, field

import pytest
from helpers.downloads import write_download
from helpers.term import WEEKS, Instructor, answer, write_course

from grader.gradebook import Gradebook

STUDENTS = [f"sample{letter}_{number}" for number, letter in enumerate("abcde", start=41)]
STEADY = "samplef_46"


@dataclass
class Entry:
    week: int
    work: dict = field(default_factory=dict)  # by student: the upload's number, and its score
    overrides: dict = field(default_factory=dict)
    undone: bool = False


def expected(history):
    live = [entry for entry in history.values() if not entry.undone]
    marks = {}
    for week in {entry.week for entry in live if entry.work}:
        for student in (*STUDENTS, STEADY):
            own = [entry for entry in live if entry.week == week]
            uploads = [entry.work[student] for entry in own if student in entry.work]
            overrides = [entry.overrides[student] for entry in own if student in entry.overrides]
            if uploads or overrides:
                marks[student, WEEKS[week]] = overrides[-1] if overrides else max(uploads)[1]
    return marks


def downloads(folder, dice):
    """Three for each week, each later than the one before. One student may send another week's file."""
    for week in (1, 2, 3):
        for edition in (1, 2, 3):
            files, work, mistaken = {}, {}, dice.choice([*STUDENTS, None, None, None])
            for place, student in enumerate(dice.sample(STUDENTS, dice.choice([4, 5]))):
                score, upload = dice.choice([10, 4]), 100 * week + 10 * edition + place
                sent = (
                    dice.choice([other for other in (1, 2, 3) if other != week])
                    if student == mistaken
                    else week
                )
                files[f"{student}_{upload}_hw.py"] = answer(sent, score)
                work[student] = upload, score if sent == week else None
            # Somebody's file is the same in each, which shows that they are from one assignment.
            files[f"{STEADY}_{100 * week}_hw.py"], work[STEADY] = answer(week), (100 * week, 10)
            yield write_download(folder / f"{week}-{edition}.zip", files), week, work


@pytest.mark.parametrize("seed", range(3))
def test_no_mark_moves_by_accident(tmp_path, seed):
    dice, grader, history = random.Random(seed), Instructor(tmp_path), {}
    course, choices = write_course(tmp_path / "course"), list(downloads(tmp_path, dice))

    def state():
        with Gradebook.open(grader.out) as book:
            marks = {(mark.student.key, mark.exercise): mark.score for mark in book.marks()}
            return marks, book.storage.changes()

    def of_other_weeks(marks, week):
        return {key: score for key, score in marks.items() if key[1] != WEEKS[week]}

    grader.run("grade", choices[0][0], "--course", course, "--jobs", 1)
    history[1] = Entry(*choices[0][1:])
    for _ in range(30):
        before, changes = state()
        kill = dice.choice([None, dice.randrange(60), dice.randrange(250)])
        action = dice.choice(["grade", "grade", "adjust", "adjust", "undo"]) if before else "grade"
        if action == "grade":
            download, week, work = dice.choice(choices)
            command, entry = ["grade", download, "--course", course, "--jobs", 1], Entry(week, work)
        elif action == "adjust":
            (student, name), score = dice.choice(sorted(before)), dice.randrange(21) / 2
            week = next(week for week in WEEKS if WEEKS[week] == name)
            command = "adjust", student, "--score", score, "--exercise", name
            entry = Entry(week, overrides={student: score})
        else:
            number = dice.choice(list(history))
            entry, week = history[number], history[number].week
            command = "undo", max([number, *(one.id for one in changes if one.target == number)])
        done = grader.run(*command, killed_after=kill)
        assert done.returncode in (0, 1, -9) and "Traceback" not in done.stderr, done.stderr
        assert of_other_weeks(state()[0], week) == of_other_weeks(before, week)
        if done.returncode < 0 and action == "grade":
            done = grader.run(*command)

        marks, now = state()
        assert len(now) - len(changes) in ((1,) if done.returncode >= 0 and action != "grade" else (0, 1))
        if len(now) > len(changes) and action == "undo":
            entry.undone = not entry.undone
        elif len(now) > len(changes):
            history[now[-1].id] = entry
        assert marks == expected(history), command
        if done.returncode >= 0:
            shown = {(row["student"], row["exercise"]): row["score"] for row in grader.rows()}
            assert {key: float(text) if text else None for key, text in shown.items()} == marks
            pages = {f"{student}.html" for student, _ in marks}
            assert {page.name for page in (grader.out / "reports").iterdir()} == pages
