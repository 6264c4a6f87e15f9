"""Reading nbgrader sources, otter masters and comment markers."""

import json

import pytest
from helpers.source_notebooks import (
    NEWTON,
    answer,
    cell,
    exercise_of,
    graded,
    nbgrader_cell,
    notebook_of,
    question,
    text,
)

from grader.course import load_course
from grader.course.lesson import lesson_notebook, lesson_text
from grader.errors import UserError


def points(exercise):
    return {task.name: task.points for task in exercise.tasks}


def unpacked(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    [exercise] = load_course(folder).exercises
    return exercise


def test_comment_markers_give_tasks_hints_and_a_rubric(tmp_path):
    exercise = exercise_of(tmp_path, NEWTON, "Week 3")
    assert (exercise.id, exercise.title) == ("Week 3", "Newton's method")
    assert points(exercise) == {"newton": 3, "convergence": 1, "flat_start": 2}
    assert exercise.tasks[0].hints == ("Each step subtracts f(x) / slope(x).",)
    assert [item.points for item in exercise.assignment.questions[2].rubric] == [1, 1]
    assert "convergence = ...\n" in lesson_text(exercise)


@pytest.mark.parametrize(
    "item",
    ["- RUBRIC (1 point): The step divides by it.", "RUBRIC (1 point): The step\n#   divides by it."],
)
def test_a_rubric_in_a_list_or_on_two_lines_stays_private(tmp_path, item):
    exercise = exercise_of(tmp_path, NEWTON.replace("RUBRIC (1 point): The step divides by it.", item))
    assert exercise.assignment.questions[2].rubric[1].text == "The step divides by it."
    assert "divides" not in lesson_text(exercise)


def test_lines_that_otter_ignores_in_a_test_reach_no_handout(tmp_path):
    test = "# BEGIN IGNORE\nright = 1111\n# END IGNORE\nassert x == 1111  # IGNORE\nx > 0"
    exercise = exercise_of(tmp_path, question("q", "x = 1111  # SOLUTION", test))
    assert b"1111" not in b"".join([*exercise.handout_files().values(), exercise.starter_file()[1]])


def test_a_rubric_in_a_cell_of_its_own_is_refused(tmp_path):
    with pytest.raises(UserError, match="RUBRIC belongs under"):
        exercise_of(tmp_path, NEWTON + "\n# %% [markdown]\n# RUBRIC (1 point): It says so.\n")


@pytest.mark.parametrize("saved", [lambda s: s.replace("\n", "\r\n"), lambda s: "\ufeff" + s])
def test_a_script_saved_on_windows_is_the_same_exercise(tmp_path, saved):
    assert exercise_of(tmp_path / "a", saved(NEWTON)).version == exercise_of(tmp_path / "b", NEWTON).version


def test_a_handout_has_the_tasks_and_nothing_private(tmp_path):
    cells = [
        answer("a", "x = 1111"),
        graded("t", "assert x", "assert x == 2222", points=2),
        nbgrader_cell("3333", "essay", "markdown", grade=True, solution=True, points=3),
        nbgrader_cell(
            "Plot.\nBEGIN MARK SCHEME\n4444\nEND MARK SCHEME", "p", "markdown", task=True, points=1
        ),
        cell("print(x)", output="5555"),
    ]
    otter = question(
        "q", cell("x = 1111  # SOLUTION", output="5555"), cell("# HIDDEN\nx + 2222", output="3333")
    )
    for number, source in enumerate([cells, otter, NEWTON.replace("The slope there", "4444")]):
        exercise = exercise_of(tmp_path / f"source{number}", source)
        files = exercise.handout_files()
        everything = b"".join([*files.values(), json.dumps(lesson_notebook(exercise)).encode()]).decode()
        assert not [s for s in ("1111", "2222", "3333", "4444", "5555", "x**3") if s in everything]
        handout = unpacked(files, tmp_path / f"handout{number}")
        assert points(handout) == points(exercise) and not handout.has_solutions
        assert handout.starter_file() == exercise.starter_file()


def test_course_files_are_the_same_exercise_on_another_machine(tmp_path):
    (tmp_path / "prices.csv").write_text("1\n")
    notebook = exercise_of(tmp_path, [answer("a", "x = open('prices.csv').read()"), graded("t", "assert x")])
    for exercise in (notebook, load_course().exercises[0]):
        assert unpacked(exercise.course_files(), tmp_path / exercise.id).version == exercise.version


def test_nbgrader_habits(tmp_path):
    cells = [
        cell("def f():\n    ###BEGIN SOLUTION\n    return 1\n    ###END SOLUTION"),
        nbgrader_cell("y = 2", "whole", solution=True),
        graded("as text", "assert f()", points="2.5"),
        graded("free", "assert y", points=0),
        cell("assert y", nbgrader={"grade": True, "grade_id": "old", "points": 1}),
    ]
    exercise = exercise_of(tmp_path, cells)
    assert points(exercise) == {"as text": 2.5, "free": 0, "old": 1}
    assert [each.given for each in exercise.assignment.cells[:2]] == [
        "def f():\n    # YOUR CODE HERE\n    raise NotImplementedError()",
        "# YOUR CODE HERE\nraise NotImplementedError()",
    ]


def test_markers_chosen_in_nbgrader_settings(tmp_path):
    settings = (
        "c.ClearHiddenTests.begin_test_delimeter = 'SECRET'\nc.ClearHiddenTests.end_test_delimeter = 'OPEN'"
    )
    (tmp_path / "nbgrader_config.py").write_text(settings)
    exercise = exercise_of(tmp_path / "source" / "ps1", [graded("t", "x\n# SECRET\nassert x == 7\n# OPEN")])
    assert exercise.starter_code == "x"


@pytest.mark.parametrize(
    ("solution", "given"),
    [
        ("a, b = 1, 2 # SOLUTION", "a, b = ..."),
        ("table['k'] = f(n=1) # SOLUTION", "table['k'] = ..."),
        ("f(n=1) # SOLUTION", "..."),
        ("def f():\n    return x == 1 # SOLUTION", "def f():\n    ..."),
        ("x = 1 # SOLUTION NO PROMPT\nseed(1) # SEED\nprint(x) # IGNORE\ny", "y"),
        (
            '# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n""" # BEGIN PROMPT\nx = 0\n""" # END PROMPT',
            "x = 0",
        ),
    ],
)
def test_otter_solution_lines(tmp_path, solution, given):
    assert exercise_of(tmp_path, question("q", solution, "x")).assignment.cells[1].given == given


def configured(settings):
    return f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\nx == 1'


@pytest.mark.parametrize(
    ("settings", "tests", "shares"),
    [
        ("", ["x", "x"], [0.5, 0.5]),
        ("points: 3", [configured("points: 2"), "x", "x"], [2, 0.5, 0.5]),
        ("", [configured("points: 2"), "x"], [2, 0]),
        ("", [configured("points: 0"), "x"], [0, 1]),
        ("points: [1, 4]", ["x", "x"], [1, 4]),
        ("points:\n  each: 2", ["x", "x"], [2, 2]),
    ],
)
def test_otter_points(tmp_path, settings, tests, shares):
    [asked] = exercise_of(tmp_path, question("q", "x = 1", *tests, settings=settings)).assignment.questions
    assert ([test.points for test in asked.tests], asked.points) == (shares, sum(shares))


def test_otter_fences_ignored_cells_and_a_settings_file(tmp_path):
    (tmp_path / "all.yml").write_text("tests:\n  ok_format: false\ngenerate:\n  seed: 7")
    cells = [cell("# ASSIGNMENT CONFIG\nconfig_file: ../all.yml", "raw"), cell("# IGNORE\nsecret = 1")]
    cells += question("q", "x = 1", configured("hidden: true\nfailure_message: Look again"))
    fenced = [
        text(f"```otter\n{each['source']}\n```") if each["cell_type"] == "raw" else each for each in cells
    ]
    exercise = exercise_of(tmp_path / "lab", fenced)
    [test] = exercise.assignment.questions[0].tests
    assert (test.style, test.visible, test.hint) == ("function", "", "Look again")
    assert (exercise.assignment.seed, exercise.starter_code) == (7, "x = 1")


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ([answer("a", "### BEGIN SOLUTION"), graded("t", "x")], "cell 1: BEGIN SOLUTION comes again"),
        ([graded("t", "### BEGIN HIDDEN TESTS")], "cell 1: BEGIN HIDDEN TESTS has no END"),
        ([graded("t", "x", points="many")], "its points are 'many'"),
        ([graded("t", "x"), graded("t", "y")], "2 tasks are called t"),
        (question("q", "x = 1", "x")[:-1], "no # END QUESTION"),
        (question("q", "x = 1", configured("points: 2"), settings="points: 1"), "more than its own 1"),
        (question("[", "x = 1", "x"), "not YAML"),
        ("# HIDDEN TEST of the root\nassert x", "Write it as `HIDDEN TEST name"),
        ("# TEST x\nx = 1  # SOLUTION", "no solution in it"),
        ([cell("x = 1")], "has no tasks"),
        (
            [nbgrader_cell("# YOUR CODE HERE", "a", solution=True, checksum="0"), graded("t", "x")],
            "students' version",
        ),
    ],
)
def test_a_mistake_in_a_source_is_named(tmp_path, source, said):
    with pytest.raises(UserError, match=said):
        exercise_of(tmp_path, source)


def test_only_named_files_come_with_a_notebook(tmp_path):
    names = ["a.csv", "data/b.txt", "data/solutions/c.txt", "runs/1.npy", "tools.py", "more.py", "figure.png"]
    names += [
        "expected.csv",
        "saved.csv",
        "roster.csv",
        "grades/gradebook.sqlite",
        "solution.py",
        "last.ipynb",
    ]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("import more" if name == "tools.py" else notebook_of([]))
    code = """import tools, solution
x = pd.read_csv("a.csv").to_numpy()
folder = Path("data")
y = [np.load(f"runs/{n}.npy") for n in "12"], Path("grades"), open("last.ipynb"), open(f"{name}.csv")
frame.to_csv("saved.csv")"""
    cells = [
        text("![](figure.png)"),
        answer("a", code),
        graded("t", "open('saved.csv')", "open('expected.csv')"),
    ]
    exercise = exercise_of(tmp_path, cells)
    assert exercise.data == ("a.csv", "data/b.txt", "figure.png", "more.py", "runs/1.npy", "tools.py")
    assert exercise.packed.test_data == ("expected.csv",)
    assert tmp_path / "last.ipynb" in load_course(exercise.path).protected
    before = exercise.version
    (tmp_path / "expected.csv").write_text("changed")
    assert load_course(exercise.path).exercises[0].version != before


@pytest.mark.parametrize(
    ("code", "given"),
    [
        ("DATA = Path('data')\nx = read(DATA / 'a.csv')", "a.csv"),
        ("DATA = 'data'\nx = read(os.path.join(DATA, 'a.csv'))", "a.csv"),
        ("x = read(os.path.join('data', 'a.csv'))  # and `b.csv`", "a.csv"),
        (
            "DATA = Path('data')\nx = read(DATA / 'a.csv'), read(DATA / 'expected.json')",
            "a.csv expected.json",
        ),
        ("x = [read(f'data/{name}.csv') for name in 'ab']", "a.csv b.csv"),
        ("x = read(Path('data', 'notes.txt')), read('data/' + name + '.csv')", "a.csv b.csv notes.txt"),
        ("x = os.listdir('data'), read('data/a.csv')", "a.csv b.csv notes.txt"),
        ("x = load_all(Path('data'))", "a.csv b.csv notes.txt"),
    ],
)
def test_answers_in_a_data_folder_stay_with_the_instructor(tmp_path, code, given):
    (tmp_path / "data/key").mkdir(parents=True)
    for name in "a.csv b.csv notes.txt y.csv hw1_answers.csv expected.json key/a.csv out.csv".split():  # noqa: SIM905
        (tmp_path / "data" / name).write_text("1")
    test = graded("t", "", "assert x['b.csv'] == np.loadtxt(Path('data') / 'y.csv')")
    exercise = exercise_of(tmp_path, [answer("a", f"{code}\nx.to_csv(DATA / 'out.csv')"), test])
    assert exercise.data == tuple(f"data/{name}" for name in given.split())
    assert "data/y.csv" in exercise.packed.test_data
    assert len(exercise.handout_files()) == len(given.split()) + 1


@pytest.mark.parametrize(
    "saving",
    [
        "OUT = 'out.csv'  # the answer\nframe.to_csv(OUT)",
        "name = Path('out.csv')\nwith open(name, 'w') as file: ...",
        "Path('out.csv').write_text('1')",
        "out = Path('out.csv')\nwith out.open('w') as file: ...",
    ],
)
def test_what_the_solution_saved_is_not_handed_out(tmp_path, saving):
    for name in "in.csv", "out.csv":
        (tmp_path / name).write_text("1")
    code = f"IN = 'in.csv'\nframe = pd.read_csv(IN)\n{saving}"
    exercise = exercise_of(tmp_path, [answer("a", code), graded("t", "assert open('out.csv').read()")])
    assert (exercise.data, exercise.packed.test_data) == (("in.csv",), ())


def test_a_folder_of_notebooks_is_a_course(tmp_path):
    source = [answer("a", "x = 1"), graded("t", "assert x")]
    for folder, name in [("source/ps1", "problem"), ("source/ps2", "problem"), ("source/ps2", "extra")]:
        exercise_of(tmp_path / folder, source, name)
    exercise_of(tmp_path / "submitted" / "sample" / "ps1", source, "problem")
    (tmp_path / "source" / "ps1" / "tools.py").write_text("x = 1")
    assert [each.id for each in load_course(tmp_path).exercises] == ["ps1-problem", "extra", "ps2-problem"]
    assert [each.id for each in load_course(tmp_path / "source" / "ps2").exercises] == ["extra", "problem"]
