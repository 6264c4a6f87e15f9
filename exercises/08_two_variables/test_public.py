import numpy as np
import pytest

from grader.testing import recorded, task

DFDX = recorded("lambda x, y: 2 * x * y", about="∂f/∂x for f(x, y) = x²y + 3y")
DFDY = recorded("lambda x, y: x**2 + 3", about="∂f/∂y for f(x, y) = x²y + 3y")
TILTED_X = recorded("lambda x, y: 2 * x + y", about="∂f/∂x for f(x, y) = x² + xy + 2y²")
TILTED_Y = recorded("lambda x, y: x + 4 * y", about="∂f/∂y for f(x, y) = x² + xy + 2y²")
TILTED = recorded(
    "lambda p: np.array([2 * p[0] + p[1], p[0] + 4 * p[1]])",
    about="the gradient of f(x, y) = x² + xy + 2y²",
    curve="lambda p: p[0] ** 2 + p[0] * p[1] + 2 * p[1] ** 2",
)
ROUND = recorded(
    "lambda p: np.array([p[0] - 1.0, p[1] + 2.0])", about="the gradient of a round bowl at (1, −2)"
)


@task("grad_valley")
@pytest.mark.parametrize("point", [[1.3, -0.7], [-2.6, 0.45], [0.9, 3.1], [4, -3]])
def test_valley(compare, point):
    """Gives both partial derivatives."""
    compare(np.array(point))


@task("step_both")
@pytest.mark.parametrize(
    ("dfdx", "dfdy", "x", "y", "learning_rate"),
    [
        (DFDX, DFDY, 1.3, 2.1, 0.11),
        (TILTED_X, TILTED_Y, -1.7, 0.9, 0.23),
        (DFDX, DFDY, -0.6, -1.4, 0.07),
        (TILTED_X, TILTED_Y, 3, -2, 0.13),
    ],
)
def test_step(compare, dfdx, dfdy, x, y, learning_rate):
    """Moves both coordinates, using the slopes at the old point."""
    compare(dfdx, dfdy, x, y, learning_rate)


@task("descent_path")
@pytest.mark.parametrize(
    ("gradient", "start", "learning_rate", "tolerance", "max_steps"),
    [
        (TILTED, [-2.7, 2.3], 0.17, 0.2, 40),  # stops where the ground is flat
        (TILTED, [1.9, -1.4], 0.11, 0.001, 1),
        (ROUND, [-0.6, 0.7], 0.23, 0.002, 1),
        (TILTED, [-3.1, -0.4], 0.07, 0.003, 5),  # cut short by the cap
        (ROUND, [1.02, -1.97], 0.31, 0.05, 9),  # flat enough at the start
        (TILTED, [3, -2], 0.13, 0.004, 3),  # an array of integers
        (ROUND, [4.0, 2.0], 0.5, 0.625, 20),  # after three steps the norm is exactly the tolerance
        (ROUND, [-2.3, -4.9], 0.19, 0.45, 30),  # each slope is small enough before the norm is
        (TILTED, [0.8, 1.7], 0.21, 0.01, 0),
    ],
)
def test_path(compare, gradient, start, learning_rate, tolerance, max_steps):
    """Returns every point visited, the start first."""
    compare(gradient, np.array(start), learning_rate, tolerance, max_steps, untouched=True)


@task("grad_rosenbrock")
@pytest.mark.parametrize("point", [[-1.2, 0.7], [0.45, 1.9], [1.7, -0.35], [2, 3]])
def test_rosenbrock(compare, point):
    """Gives both partial derivatives."""
    compare(np.array(point))
