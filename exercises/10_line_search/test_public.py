import numpy as np
import pytest

from grader.testing import recorded, task

BOWL = "lambda p: p[0] ** 4 / 4 + 0.3 * p[0] ** 2 + 0.65 * p[1] ** 2 + 1.7"
bowl = recorded(BOWL, about="f(x, y) = x⁴/4 + 0.3x² + 0.65y² + 1.7")
bowl_gradient = recorded(
    "lambda p: np.array([p[0] ** 3 + 0.6 * p[0], 1.3 * p[1]])", about="the gradient of f", curve=BOWL
)
round_bowl = recorded("lambda p: np.sum(p * p) / 2", about="f(x) = ‖x‖²/2")


@task("armijo_bound")
@pytest.mark.parametrize(
    ("fx", "g", "step", "c"),
    [
        (7.3, [1.7, -2.6], 0.35, 0.3),
        (-1.9, [-0.8], 1.6, 0.15),
        (4.2, [0.6, 1.3, -3.1], 0.07, 0.45),
        (0.4, [-2.3, -0.9], 2.4, 0.02),
    ],
)
def test_armijo_bound(compare, fx, g, step, c):
    """Lowers f(x) by a share of the promised drop."""
    compare(fx, np.array(g), step, c)


@task("backtrack")
@pytest.mark.parametrize(
    ("f", "x", "g", "step", "shrink", "c"),
    [
        (bowl, [2.0, -1.5], [9.2, -1.95], 1.3, 0.6, 0.3),
        (bowl, [2.0, -1.5], [9.2, -1.95], 0.03, 0.7, 0.2),
        (bowl, [-1.5, 3.0], [-4.275, 3.9], 0.9, 0.97, 0.45),
        (bowl, [0.5, -0.2], [0.425, -0.26], 2.7, 0.96, 0.35),
        (bowl, [1.0, 2.0], [1.6, 2.6], 1.4, 0.95, 0.7),
        (round_bowl, [0.9, -1.7, 0.4], [0.9, -1.7, 0.4], 2.3, 0.4, 0.1),
        (round_bowl, [3.0, 4.0], [3.0, 4.0], 4.0, 0.5, 0.5),  # at t = 1, f equals the bound
    ],
)
def test_backtrack(compare, f, x, g, step, shrink, c):
    """Returns the first step that passes."""
    compare(f, np.array(x), np.array(g), step, shrink, c, untouched=True)


@task("line_search_descent")
@pytest.mark.parametrize(
    ("start", "step", "shrink", "c", "iterations"),
    [
        ([2.3, -1.9], 0.7, 0.6, 0.4, 6),
        ([-1.5, 3.1], 0.9, 0.95, 0.45, 1),
        ([0.5, -0.2], 2.7, 0.93, 0.35, 1),
        ([1.2, 0.7], 0.06, 0.7, 0.2, 1),
        ([-2.6, 1.4], 1.7, 0.8, 0.65, 2),
        ([1.1, 2.4], 0.12, 0.7, 0.15, 3),
        ([0.3, 0.03], 2.4, 0.9, 0.1, 5),
        ([0.8, 1.3], 1.1, 0.4, 0.1, 0),
    ],
)
def test_line_search_descent(compare, start, step, shrink, c, iterations):
    """Searches afresh before every move."""
    compare(bowl, bowl_gradient, np.array(start), step, shrink, c, iterations, untouched=True)
