"""The expected values are written out, so that only your own process has to load TensorFlow."""

import pytest

from grader.testing import recorded, slope_by, task

BOWL = recorded(
    "lambda x: 1.5 * (x - 2) ** 2", about="f(x) = 1.5(x − 2)²", curve="lambda x: 1.5 * (x - 2) ** 2"
)
RIPPLE = recorded("lambda x: tf.sin(2 * x) + 0.3 * x**2", about="f(x) = sin 2x + 0.3x²")
HIGH = recorded("lambda x: 1e6 + tf.cos(x)", about="f(x) = 1000000 + cos x")


@task("loss_function")
@pytest.mark.parametrize(("x", "loss"), [(1.7, 0.281566), (0.35, 1.10213), (6.2, 3.32898), (23.9, 10.0735)])
def test_loss(compare, x, loss):
    """Gives the loss at x."""
    compare(x, expected=loss, rel=1e-4)


@task("loss_function")
def test_traceable(compare):
    """A tape can differentiate it."""
    compare(slope_by("tensorflow", 1.3), expected=0.403637, rel=1e-4)


@task("optimize")
@pytest.mark.parametrize(
    ("loss", "x0", "learning_rate", "num_steps", "path"),
    [
        (BOWL, 4.3, 0.11, 6, [3.541, 3.03247, 2.69175, 2.46348, 2.31053, 2.20805]),
        (RIPPLE, 0.4, 0.13, 1, [0.187656]),
        (BOWL, -0.7, 0.23, 1, [1.163]),
        (RIPPLE, 1.3, 0.17, 0, []),
        (HIGH, 0.9, 0.31, 3, [1.14283, 1.42487, 1.73158]),  # rounding ruins a numerical derivative here
    ],
)
def test_descent(compare, loss, x0, learning_rate, num_steps, path):
    """Returns x after each step."""
    compare(loss, x0, learning_rate, num_steps, expected=path, rel=1e-4)
