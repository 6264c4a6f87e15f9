"""The expected values come from NumPy, so that the judge never has to load TensorFlow."""

import numpy as np
import pytest

from grader.testing import draws, recorded, slope_by, task

draw = draws("tensorflow")


def between(low, high):
    return round(draw.uniform(low, high), 4)


def descend(slope, x, learning_rate, num_steps):
    path = []
    for _ in range(num_steps):
        x = x - learning_rate * slope(x)
        path.append(x)
    return path


# Each loss comes with its slope. Every path stays well away from 0, where float32 has no relative accuracy.
A, CENTRE = between(0.6, 0.9), between(-9, -8)
LOG_SQUARED = recorded("lambda x: tf.math.log(x) ** 2", about="the lesson's loss")
BOWL = (
    recorded("lambda x: a * (x - c) ** 2", about="a parabola", a=A, c=CENTRE),
    lambda x: 2 * A * (x - CENTRE),
)
RAMP = (
    recorded("lambda x: tf.exp(a * x) - 2 * x", about="an exponential above a line", a=A),
    lambda x: A * np.exp(A * x) - 2,
)
HIGH = (
    recorded("lambda x: 3e6 + tf.sin(a * x)", about="a wave far above the axis", a=A),
    lambda x: A * np.cos(A * x),
)
PUBLISHED = [1.6534264, 1.3493005, 1.1272696, 1.0209966, 1.0006447, 1.0000006, 1.0, 1.0, 1.0, 1.0]


def run(loss_and_slope, *settings):
    loss, slope = loss_and_slope
    return (loss, *settings), descend(slope, *settings)


@task("loss_function", hint="Take the natural logarithm first, and then square it.")
@pytest.mark.parametrize("x", [between(0.05, 0.3), between(2, 2.6), between(30, 90)])
def test_loss(compare, x):
    """Gives the loss on both sides of the minimum."""
    compare(x, expected=np.log(x) ** 2, rel=1e-4)


@task("loss_function", hint="Use TensorFlow's own operations: the tape cannot follow NumPy or `math`.")
@pytest.mark.parametrize("x", [between(0.4, 0.7), between(3, 6)])
def test_traceable(compare, x):
    """A tape finds the right slope of it."""
    compare(slope_by("tensorflow", x), expected=2 * np.log(x) / x, rel=1e-4)


@task("optimize", hint="Take exactly `num_steps` steps, and record a snapshot of x after each.")
@pytest.mark.parametrize(
    ("arguments", "path"), [run(RAMP, between(2.5, 3), between(0.05, 0.1), steps) for steps in (0, 1, 3)]
)
def test_steps(compare, arguments, path):
    """Returns one value for each step."""
    compare(*arguments, expected=path, rel=1e-4)


@task("optimize", hint="Use the loss, the start and the rate that are passed in, and plain SGD.")
@pytest.mark.parametrize(
    ("arguments", "path"),
    [((LOG_SQUARED, 2.0, 0.5, 10), PUBLISHED), run(BOWL, between(-7, -6), between(1.05, 1.15) / A, 4)],
)
def test_whole_run(compare, arguments, path):
    """Follows a whole run, whether it settles or diverges."""
    compare(*arguments, expected=path, rel=1e-4)


@task("optimize", hint="In every round, ask a new tape for the slope at the current x.")
@pytest.mark.parametrize(
    ("arguments", "path"),
    [run(HIGH, between(3.3, 3.8), between(0.3, 0.5), 3), run(BOWL, between(-4, -3), between(0.1, 0.2), 2)],
)
def test_exact_slope(compare, arguments, path):
    """Uses the exact slope at each point."""
    compare(*arguments, expected=path, rel=1e-4)
