import numpy as np
import pytest

from grader.testing import recorded, task

valley_gradient = recorded(
    "lambda p: np.array([0.7 * p[0] + 0.2 * p[0] ** 3, 6.2 * p[1]])",
    about="the gradient of f(x, y) = 0.35x² + 0.05x⁴ + 3.1y²",
    curve="lambda p: 0.35 * p[0] ** 2 + 0.05 * p[0] ** 4 + 3.1 * p[1] ** 2",
)
runs = pytest.mark.parametrize(
    ("start", "rate", "beta", "steps"),
    [
        ([-2.6, 1.3], 0.06, 0.7, 12),
        ([1.7, -0.6], 0.13, 0.85, 1),
        ([-0.9, 2.1], 0.04, 0.45, 1),
        ([1.4, 0.8], 0.11, 0.65, 2),
        ([-1.2, -1.9], 0.07, 0.35, 3),
        ([0.8, 1.3], 0.17, 0.55, 0),
    ],
)


@task("momentum_step")
@pytest.mark.parametrize(
    ("x", "v", "g", "rate", "beta"),
    [
        ([1.7, -0.6], [-0.4, 0.3], [2.3, -1.1], 0.13, 0.85),
        ([-2.6, 1.3], [0.0, 0.0], [-1.9, 3.7], 0.06, 0.7),
        ([0.9], [1.2], [0.8], 0.27, 0.45),
        ([0.3, -1.4, 2.2], [0.7, -0.2, -0.9], [-0.6, 1.5, 3.1], 0.04, 0.95),
    ],
)
def test_momentum_step(compare, x, v, g, rate, beta):
    """Updates the velocity, then moves by it."""
    compare(np.array(x), np.array(v), np.array(g), rate, beta, untouched=True)


@task("heavy_ball")
@runs
def test_heavy_ball(compare, start, rate, beta, steps):
    """Carries the velocity from step to step."""
    compare(valley_gradient, np.array(start), rate, beta, steps, untouched=True)


@task("nesterov")
@runs
def test_nesterov(compare, start, rate, beta, steps):
    """Measures the gradient at the look-ahead point."""
    compare(valley_gradient, np.array(start), rate, beta, steps, untouched=True)
