import pytest

from grader.testing import recorded, task

BOWL = recorded(
    "lambda x: 3 * (x - 2)", about="the slope of f(x) = 1.5(x − 2)²", curve="lambda x: 1.5 * (x - 2) ** 2"
)
HYPERBOLA = recorded(
    "lambda x: (x - 1) / (1 + (x - 1) ** 2) ** 0.5",
    about="the slope of f(x) = √(1 + (x − 1)²)",
    curve="lambda x: (1 + (x - 1) ** 2) ** 0.5",
)


@task("f_example_1")
@pytest.mark.parametrize("x", [1.6, 0.37, 2.45, 0.08])
def test_height(compare, x):
    """Gives the height of the curve."""
    compare(x)


@task("dfdx_example_1")
@pytest.mark.parametrize("x", [1.6, 0.37, 2.45, 0.08])
def test_slope(compare, x):
    """Gives the slope of the curve."""
    compare(x, rel=1e-11, abs=1e-11)


@task("gradient_descent")
@pytest.mark.parametrize(
    ("dfdx", "x", "learning_rate", "steps"),
    [
        (BOWL, 3.7, 0.08, 10),
        (BOWL, 0.63, 0.13, 1),
        (HYPERBOLA, 2.9, 0.37, 1),
        (HYPERBOLA, -1.7, 0.45, 4),
        (BOWL, 2.83, 0.61, 3),
        (HYPERBOLA, 3.1, 0.07, 130),
        (BOWL, 1.3, 0.21, 0),
    ],
)
def test_descent(compare, dfdx, x, learning_rate, steps):
    """Ends where the steps lead."""
    compare(dfdx, x, learning_rate, steps)
