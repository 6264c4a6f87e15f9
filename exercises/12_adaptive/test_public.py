import numpy as np
import pytest

from grader.testing import recorded, task

valley_gradient = recorded(
    "lambda p: np.array([0.7 * p[0], 6.2 * p[1]])",
    about="the gradient of f(x, y) = 0.35x² + 3.1y²",
    curve="lambda p: 0.35 * p[0] ** 2 + 3.1 * p[1] ** 2",
)
# The start, the learning rate, epsilon and the number of steps. A large epsilon shows where it was put.
runs = pytest.mark.parametrize(
    ("start", "rate", "epsilon", "steps"),
    [
        ([-3.6, 2.7], 0.23, 1e-8, 10),
        ([1.7, -0.6], 0.13, 0.3, 1),
        ([-0.9, 2.1], 0.37, 0.07, 1),
        ([7.4, 0.9], 0.11, 0.2, 2),
        ([0.9, 0.14], 0.03, 0.1, 2),
        ([-1.9, 0.0], 0.17, 0.04, 3),
        ([0.8, 1.3], 0.19, 1e-8, 0),
    ],
)


@task("adagrad")
@runs
def test_adagrad(compare, start, rate, epsilon, steps):
    """Divides each step by the root of the total of squared gradients."""
    compare(valley_gradient, np.array(start), rate, epsilon, steps, rel=1e-7, untouched=True)


@task("rmsprop")
@runs
def test_rmsprop(compare, start, rate, epsilon, steps):
    """Divides each step by the root of a moving average of squared gradients."""
    compare(valley_gradient, np.array(start), rate, 0.83, epsilon, steps, rel=1e-7, untouched=True)


@task("adam")
@runs
def test_adam(compare, start, rate, epsilon, steps):
    """Moves by the two averages, each corrected for its bias."""
    compare(valley_gradient, np.array(start), rate, 0.72, 0.94, epsilon, steps, rel=1e-7, untouched=True)
