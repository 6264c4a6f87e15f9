import pytest

from grader.testing import recorded, task

BOWL = recorded(
    "lambda x: 3 * (x - 2)", about="the slope of f(x) = 1.5(x − 2)²", curve="lambda x: 1.5 * (x - 2) ** 2"
)
SHALLOW = recorded(
    "lambda x: x - 1", about="the slope of f(x) = 0.5(x − 1)²", curve="lambda x: 0.5 * (x - 1) ** 2"
)


@task("dfdx_shifted")
@pytest.mark.parametrize("x", [1.7, -4.6, -0.35, 812.37])
def test_slope(compare, x):
    """Gives the slope of the curve."""
    compare(x, rel=1e-11, abs=1e-11)


@task("should_stop")
@pytest.mark.parametrize(
    ("x_old", "x_new", "iterations", "precision", "max_iterations"),
    [
        (1.9, 1.3, 4, 0.01, 50),  # a long step to the left
        (1.3, 1.9, 4, 0.01, 50),  # a long step to the right
        (1.307, 1.304, 4, 0.01, 50),  # a short step
        (-2.46, -2.43, 7, 0.05, 20),  # a short step the other way
        (0.7, 0.2, 30, 0.001, 30),  # at the cap
        (0.2, 0.7, 29, 0.001, 30),  # just before it
        (0.2, 0.7, 33, 0.001, 30),  # past it
        (0.7004, 0.7001, 30, 0.001, 30),  # both reasons at once
        (1.5, 1.25, 3, 0.25, 10),  # a step of exactly the precision
        (-0.8, 0.8, 3, 0.1, 10),  # a long step across zero
        (-2.99998, -2.99999999, 1200, 1e-7, 5000),  # short, but not short enough
        (0.6, 0.003, 2, 0.02, 10),  # a long step that ends near zero
    ],
)
def test_decision(compare, x_old, x_new, iterations, precision, max_iterations):
    """Says whether to stop."""
    compare(x_old, x_new, iterations, precision, max_iterations)


@task("descend_until")
@pytest.mark.parametrize(
    ("dfdx", "x", "learning_rate", "precision", "max_iterations"),
    [
        (BOWL, 3.7, 0.11, 0.01, 40),  # settles from the right
        (SHALLOW, -1.3, 0.43, 0.002, 35),  # settles from the left
        (BOWL, 0.3, 0.07, 0.001, 6),  # cut short by the cap
        (BOWL, 0.63, 0.13, 0.003, 1),
        (SHALLOW, 2.9, 0.37, 0.004, 1),
        (BOWL, 2.013, 0.09, 0.02, 12),  # the first step is already short enough
        (SHALLOW, 5.0, 0.5, 0.125, 20),  # the fifth step is exactly the precision
    ],
)
def test_descent(compare, dfdx, x, learning_rate, precision, max_iterations):
    """Returns where it stopped, and after how many steps."""
    compare(dfdx, x, learning_rate, precision, max_iterations)
