import pytest

from grader.testing import recorded, task

HILL = recorded(
    "lambda x: -3 * (x - 2)",
    about="the slope of f(x) = 4 − 1.5(x − 2)²",
    curve="lambda x: 4 - 1.5 * (x - 2) ** 2",
)
RIDGE = recorded(
    "lambda x: -(x + 1) / (1 + (x + 1) ** 2) ** 0.5",
    about="the slope of f(x) = −√(1 + (x + 1)²)",
    curve="lambda x: -((1 + (x + 1) ** 2) ** 0.5)",
)


@task("dfdx_square")
@pytest.mark.parametrize("x", [-4.3, 1.7, 0.26, 731.19])
def test_slope(compare, x):
    """Gives the slope of the curve."""
    compare(x, rel=1e-11, abs=1e-11)


@task("direction")
@pytest.mark.parametrize("slope", [3.4, -8.6, 0.0, 0.27, -0.45, 2e-13, -3e-13])
def test_direction(compare, slope):
    """Points downhill."""
    compare(slope)


@task("take_step")
@pytest.mark.parametrize(
    ("x", "slope", "learning_rate"),
    [(-4.3, -7.1, 0.03), (1.7, 2.9, 0.13), (0.6314159, -1.4827183, 0.37), (2.2, 0.0, 0.21)],
)
def test_step(compare, x, slope, learning_rate):
    """Moves against the slope."""
    compare(x, slope, learning_rate)


@task("maximize")
@pytest.mark.parametrize(
    ("dfdx", "x", "learning_rate", "steps"),
    [
        (HILL, 0.3, 0.08, 10),
        (HILL, 3.37, 0.13, 1),
        (RIDGE, -2.9, 0.37, 1),
        (RIDGE, 1.7, 0.45, 4),
        (HILL, 2.83, 0.61, 3),
        (RIDGE, 1.1, 0.07, 130),
        (HILL, 1.3, 0.21, 0),
    ],
)
def test_climb(compare, dfdx, x, learning_rate, steps):
    """Ends where the uphill steps lead."""
    compare(dfdx, x, learning_rate, steps)
