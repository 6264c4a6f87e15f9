"""Code that another version of a library accepts is held. Its look-alikes, which none accepts, are wrong."""

import pytest
from helpers.source_notebooks import answer, cell, exercise_of, graded, notebook_of, solved_cells

from grader.source.reading import read_submission

GIVEN = """\
import math, warnings
import autograd.numpy as anp, numpy as np, pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mean_squared_error
warnings.filterwarnings("ignore")
"""
SOLUTION = """\
def check():
    g = np.ones((2, 1))
    df = pd.DataFrame({"n": [1, 2, 3], "k": [1, 1, 2], "s": list("abc")})
    pass
    return True
"""
ACCEPTED = {
    "float(g.T @ g)": "numpy",
    "math.sqrt(np.dot(g.T, g)[0])": "numpy",
    "'%f %d' % (g[0], 1)": "numpy",
    "out = np.zeros(2); out[0] = g[1]": "numpy",
    "[float(row) for row in g]": "numpy",
    "float((lambda: g[0])())": "numpy",
    "np.float_(1)": "numpy",
    "np.float(1)": "numpy",
    "np.trapz([1, 2])": "numpy",
    "anp.trapz([1, 2])": "numpy",
    "from numpy import NaN": "numpy",
    "g.ptp()": "numpy",
    "np.reshape(g, newshape=2)": "numpy",
    "df.append(df)": "pandas",
    "df.drop('n', 1)": "pandas",
    "df.fillna(method='ffill')": "pandas",
    "df.mean()": "pandas",
    "df.groupby('k').mean()": "pandas",
    "int(df.n[df.k == 2])": "pandas",
    "df.s.value_counts()[0]": "pandas",
    "df.loc[0, 'n'] = 1.5": "pandas",
    "df.groupby('k').apply(lambda rows: rows['k'].sum())": "pandas",
    "df['n'].replace(1, 5, inplace=True); return df.n[0] == 5": "pandas",
    "df['n'].iloc[0] = 5; return df.n[0] == 5": "pandas",
    "pd.date_range('2020', periods=2, freq='M')": "pandas",
    "LogisticRegression(multi_class='ovr')": "sklearn",
    "LogisticRegression(penalty='none').fit(g, [0, 1])": "sklearn",
    "mean_squared_error(g, g, squared=False)": "sklearn",
    "math.sumprod([1], [1])": "math",
}
WRONG = [
    "float(g @ g.T)",
    "math.exp(g)",
    "out = np.zeros(2); out[0] = g[:, 0]",
    "np.array([1, g])",
    "np.array(eval(70 * '[' + 70 * ']'))",
    "np.exq(1)",
    "g.append(1)",
    "np.reshape(g, size=2)",
    "float(df.n)",
    "df.s.mean()",
    "df.n[df.k == 2][0]",
    "df['missing']",
    "df.sort_values('n', acending=True)",
    "pd.DataFram()",
    "df[df.k == 1]['n'] = 5; return df.n[0] == 5",
    "LogisticRegression(penalty='l3').fit(g, [0, 1])",
    "from sklearn.metrics import acuracy_score",
    "def fillna(): pass\n    fillna(method=1)",
]


@pytest.fixture(scope="module")
def task_with(class_judge, tmp_path_factory):
    source = [cell(GIVEN), answer("a", SOLUTION), graded("t", "assert check()")]
    exercise = exercise_of(tmp_path_factory.mktemp("course"), source, "hw")

    def grade(line):
        work = notebook_of(solved_cells(exercise, ("    pass", f"    {line}"))).encode()
        return class_judge.grade(exercise, read_submission("hw", work)).tasks[0]

    return grade


@pytest.mark.parametrize("line", ACCEPTED)
def test_what_another_version_accepts_loses_nothing(task_with, line):
    task = task_with(line)
    assert task.status in ("passed", "needs-review")  # which, depends on the versions that are installed
    assert task.status == "passed" or f"version of `{ACCEPTED[line]}`" in task.private.hold.cause


@pytest.mark.parametrize("line", WRONG)
def test_what_no_version_accepts_is_wrong(task_with, line):
    assert task_with(line).status in ("failed", "error")
