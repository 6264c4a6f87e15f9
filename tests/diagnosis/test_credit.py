"""What a wrong answer earns, and that only the hidden cases can confirm it."""

import pytest
from helpers.commands import COURSE, FOLDER_EXERCISES
from helpers.small_course import small_course

from grader.course import load_course
from grader.course.private import load_mistakes
from grader.diagnosis.taught import teach
from grader.errors import UserError
from grader.judge.answer_key import AnswerKey
from grader.judge.fingerprints import PROBING
from grader.mistakes import Catalogue
from grader.source.reading import read_submission

UPDATE = "x = x - learning_rate * dfdx(x)"
HEADER = "def gradient_descent(dfdx, x, learning_rate=0.1, num_iterations=100):\n"
RIGHT = f"{HEADER}    for _ in range(num_iterations):\n        {UPDATE}\n    return x\n"
SHORT = RIGHT.replace("range(", "range(1, ")
CUBED = RIGHT.replace("dfdx(x)", "dfdx(x) ** 3")
WITH_PROGRESS = CUBED.replace("for _", "for i").replace(
    "    return", "        if i % 10 == 0:\n            print(i, x)\n    return"
)


def descent(judge, work, exercise=None):
    exercise = exercise or COURSE.exercise("one-minimum")
    return judge.grade(exercise, read_submission("a.py", work.encode()), only="gradient_descent").tasks[0]


@pytest.mark.parametrize(
    ("work", "share"),
    [
        (SHORT, 0.75),
        (RIGHT.replace("return x", "print(x)"), 0.75),
        (RIGHT.replace("return x", "return round(x, 4)"), 0.75),
        (RIGHT.replace("x - l", "x + l"), 0.5),
        (SHORT.replace("x - l", "x + l"), 0.375),
        (CUBED, 0.5),
        (WITH_PROGRESS, 0.5),
        (WITH_PROGRESS.replace("range(", "range(2 * "), 0.5),
    ],
    ids=[
        "short",
        "printed",
        "rounded",
        "uphill",
        "uphill and short",
        "unnamed",
        "progress",
        "progress and long",
    ],
)
def test_shares(class_judge, work, share):
    task = descent(class_judge, work)
    assert (task.credit.share, task.fair_score) == (share, 6 * share)
    assert task.status != "passed"
    assert task.score < task.fair_score


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        "return",
        "return x",
        "return 0.567",
        "print(x)",
        "raise ValueError",
        "return dfdx(x)",
        "return [x] * num_iterations",
        "for i in range(0, num_iterations):\n        pass\n    return x",
        "a = 1 + 2 + 3 + 4 + 5 + 6 + 7 + 8 + 9 + x + x + x\n    b = a + a + a + a + a + a\n    return x",
    ],
)
def test_an_empty_answer_earns_nothing(class_judge, body):
    assert descent(class_judge, f"{HEADER}    {body}\n").fair_score == 0


@pytest.mark.parametrize("formula", ["x", "2", "2 * 3", "x + 1"])
def test_a_repair_that_is_most_of_a_formula_earns_nothing(grade_text, formula):
    assert grade_text(f"def dfdx_square(x):\n    return {formula}\n", "first-steps").tasks[0].fair_score == 0


def test_zeros_of_the_right_shape_earn_nothing(grade_text):
    work = "import numpy as np\ndef numerical_gradient(f, point, h):\n    return np.zeros_like(point)\n"
    task = grade_text(work, "gradient-check").tasks[1]
    assert (task.fair_score, task.mistake) == (0, None)


def test_public_inputs_written_into_the_answer_earn_nothing(grade_text):
    work = "def direction(slope):\n    if slope == 3.4:\n        return -1\n    return 1 if slope else 0\n"
    assert grade_text(work, "first-steps").tasks[1].credit is None


def test_a_printed_pair_is_a_slip(grade_text):
    work = "def momentum_step(x, v, g, rate, beta):\n    v = beta * v - rate * g\n    print(x + v, v)\n"
    assert grade_text(work, "momentum").tasks[0].credit.share == 0.75


@pytest.mark.parametrize(
    ("right", "wrong"), [("ions):", "ions)"), ("dfdx(x)\n", "dfdx(x\n"), ("    return", "   return")]
)
def test_a_slip_of_syntax_earns_half_only_if_the_rest_is_right(class_judge, right, wrong):
    task = descent(class_judge, RIGHT.replace(right, wrong))
    assert (task.status, task.score, task.fair_score, task.private.repair) == (
        "error",
        0,
        3,
        (("gradient_descent", RIGHT.rstrip()),),
    )
    assert descent(class_judge, SHORT.replace(right, wrong)).fair_score == 0


def test_replaying_a_mistake_s_public_answers_earns_nothing(class_judge):
    key, namespace = AnswerKey(COURSE.exercise("one-minimum")), {}
    exec(SHORT, namespace)
    cases = key.public.cases("gradient_descent")
    calls = (
        seen for case in cases for seen in key.public.run(case, None, key.fingerprints, PROBING).observations
    )
    table = {seen.arguments[1:]: namespace["gradient_descent"](*seen.arguments) for seen in calls}
    task = descent(
        class_judge, f"def gradient_descent(dfdx, *given):\n    return {table}.get(given, given[0] / 2)\n"
    )
    assert (task.mistake, task.credit) == ("one-step-short", None)


def test_every_bundled_mistake_states_its_share():
    light = (exercise for exercise in FOLDER_EXERCISES if "tensorflow" not in exercise.libraries)
    unstated = {m.id for exercise in light for m in load_mistakes(exercise) if m.credit is None}
    assert unstated == {"never-updates"}


def test_a_mistake_without_a_share_earns_half_and_only_with_a_repair(class_judge, tmp_path):
    small_course(tmp_path)
    (tmp_path / "solutions" / "shares.py").write_text("CREDITS = {}")
    exercise = load_course(tmp_path).exercise("one-minimum")
    task = descent(class_judge, SHORT, exercise)
    assert (task.mistake, task.credit.share) == ("one-step-short", 0.5)
    task = descent(
        class_judge, f"{HEADER}    return x - learning_rate * dfdx(x) * (num_iterations > 0)\n", exercise
    )
    assert (task.mistake, task.credit.share) == ("returns-in-loop", 0)


def test_a_share_in_percent_is_refused():
    with pytest.raises(ValueError, match="such as 0.75"):
        Catalogue().add("task", "id", abs, explanation="Why.", credit=75)


def test_a_named_group_reaches_the_next_class_and_its_handout(class_judge, tmp_path):
    small_course(tmp_path / "course")
    small_course(tmp_path / "handout", solutions=False)
    exercise = load_course(tmp_path / "course").exercise("one-minimum")
    respelled = RIGHT.replace(UPDATE, "g = dfdx(x); x -= g * g * g * learning_rate")
    behaviour = descent(class_judge, CUBED, exercise).private.behaviour
    assert descent(class_judge, CUBED.replace("3", "5"), exercise).private.behaviour != behaviour
    id = teach(exercise, "gradient_descent", behaviour, "Cubed slope", "You cube the slope.", 0.25)

    task = descent(class_judge, respelled, load_course(tmp_path / "course").exercise("one-minimum"))
    assert (task.mistake, task.message, task.credit.share) == (id, "You cube the slope.", 0.25)
    handout = load_course(tmp_path / "handout").exercise("one-minimum")
    handout.named_groups.write_bytes(exercise.named_groups.read_bytes())
    task = descent(class_judge, respelled, handout)
    assert (task.mistake, task.credit) == (id, None)

    exercise.named_groups.write_text("[{]")
    with pytest.raises(UserError, match="groups.json cannot be read"):
        teach(exercise, "gradient_descent", behaviour, "Again", "Again.")


@pytest.mark.parametrize(
    "work",
    [
        "def take_step(x, slope, learning_rate):\n    return x + slope + learning_rate\n",
        "def take_step(x, slope, rate):\n    return x - rate * slope\n"
        "def maximize(dfdx, x, rate, n):\n    for i in range(n):\n"
        "        x = take_step(x, x, x)\n    return x\n",
    ],
    ids=["names its parameters", "ignores two of them"],
)
def test_a_guess_in_the_shape_of_an_answer_earns_nothing(grade_text, work):
    wrong = [task for task in grade_text(work, "first-steps").tasks if task.example]
    assert [task.fair_score for task in wrong] == [0]


def test_two_settings_written_as_numbers_still_earn_credit(class_judge):
    work = RIGHT.replace("range(num_iterations", "range(100").replace("- learning_rate", "- 0.1")
    assert descent(class_judge, work).credit.share > 0


def test_rounding_is_named_beside_a_test_that_expects_an_error(class_judge, tmp_path):
    small_course(tmp_path)
    with (tmp_path / "solutions" / "02_one_minimum" / "test_hidden.py").open("a") as file:
        file.write(
            "\nimport pytest\n@task('f_example_1')\ndef test_tiny(compare):\n    compare(1.23e-9)\n"
            "@task('f_example_1')\ndef test_text(learner):\n"
            "    with pytest.raises(TypeError):\n        learner.f_example_1('a')\n"
        )
    work = "import numpy as np\ndef f_example_1(x):\n    y = np.exp(x) - np.log(x)\n"
    work += "    return round(y, 2) if x < 1e-8 else y\n"
    exercise = load_course(tmp_path).exercise("one-minimum")
    task = class_judge.grade(exercise, read_submission("a.py", work.encode())).tasks[0]
    assert (task.mistake, task.credit.share) == ("rounds-result", 0.75)
