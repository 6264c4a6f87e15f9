import numpy as np
import pytest

from grader.testing import recorded, task

X = np.array([0.7, 2.3, -1.1, 1.6, 3.2, -0.4, 1.9])
Y = np.array([1.9, 4.1, -0.6, 2.4, 5.7, 0.8, 3.9])
LINES = [(0.6, -0.3, 3), (2.4, 1.7, 7), (-1.3, 3.8, 4), (1.45, 0.35, 5), (0.9, 2.6, 1)]

# The training loops get numerical partials of another cost, so they must use the functions they are given.
COST = "np.mean(np.hypot(1, {m} * x + {b} - y))"
ABOUT = "the cost mean √(1 + (mx + b − y)²)"


def partial(ahead, behind, **description):
    return recorded(f"lambda m, b, x, y: ({ahead} - {behind}) / 0.02", **description)


BY_M = (COST.format(m="(m + 0.01)", b="b"), COST.format(m="(m - 0.01)", b="b"))
BY_B = (COST.format(m="m", b="(b + 0.01)"), COST.format(m="m", b="(b - 0.01)"))
SURFACE = f"lambda m, b: np.mean(np.hypot(1, m * np.array({X.tolist()}) + b - np.array({Y.tolist()})))"
by_m = partial(*BY_M, about=f"∂/∂m of {ABOUT}", curve=SURFACE)
by_b = partial(*BY_B, about=f"∂/∂b of {ABOUT}")


@task("de_dm")
@pytest.mark.parametrize(("m", "b", "n"), LINES)
def test_de_dm(compare, m, b, n):
    """Gives the rate at which the cost changes with m."""
    compare(m, b, X[:n], Y[:n], rel=1e-6)


@task("de_db")
@pytest.mark.parametrize(("m", "b", "n"), LINES)
def test_de_db(compare, m, b, n):
    """Gives the rate at which the cost changes with b."""
    compare(m, b, X[:n], Y[:n], rel=1e-6)


@task("fit_line")
@pytest.mark.parametrize(
    ("m", "b", "rate", "steps"),
    [
        (-0.4, -0.7, 0.3, 10),
        (0.6, -0.3, 0.13, 1),
        (2.4, 1.7, 0.27, 1),
        (1.1, 2.6, 0.21, 2),
        (0.8, 1.3, 0.17, 0),
    ],
)
def test_fit_line(compare, m, b, rate, steps):
    """Moves m and b together, once for each iteration."""
    compare(by_m, by_b, m, b, X, Y, rate, steps, abs=1e-9)


@task("fit_minibatch")
@pytest.mark.parametrize(
    ("m", "b", "rate", "batch_size", "epochs"),
    [
        (-0.4, -0.7, 0.3, 3, 3),
        (0.6, -0.3, 0.13, 7, 1),
        (2.4, 1.7, 0.27, 9, 1),
        (1.1, 2.6, 0.21, 5, 1),
        (0.3, 0.2, 0.11, 1, 2),
        (0.8, 1.3, 0.17, 2, 0),
    ],
)
def test_fit_minibatch(compare, m, b, rate, batch_size, epochs):
    """Takes one step for each batch, in every epoch."""
    compare(by_m, by_b, m, b, X, Y, rate, batch_size, epochs, abs=1e-9)
