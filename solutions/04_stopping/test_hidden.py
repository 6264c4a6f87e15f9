import pytest

from grader.testing import draws, recorded, task

draw = draws("stopping")


def between(low, high):
    return round(draw.uniform(low, high), 4)


def bowl(centre):
    """At rate r, each step is 1 − r times as long as the one before."""
    return recorded("lambda x: x - c", about="the slope of a parabola", c=centre)


def settling(distance, learning_rate, steps):
    """A run whose precision lies midway between two step sizes, so rounding cannot change the count."""
    precision = abs(distance) * learning_rate * abs(1 - learning_rate) ** (steps - 1.5)
    return bowl(CENTRE), CENTRE + distance, learning_rate, precision


X, CENTRE, PRECISION, CAP = between(2, 5), between(-6, -4), between(0.002, 0.009), draw.randint(60, 90)
SHIFTED = recorded("lambda x: 2 * (x + 3)", about="the slope of f(x) = (x + 3)²")


@task("dfdx_shifted", hint="Differentiate by hand. A numerical estimate is not exact enough.")
@pytest.mark.parametrize("x", [between(-9, -5), between(-2.5, -0.5), between(2, 6), between(900, 990)])
def test_slope(compare, x):
    """Gives the slope on both sides of the minimum."""
    compare(x, rel=1e-11, abs=1e-11)


@task("should_stop", hint="A step's size does not depend on its direction, and 'at most' includes equal.")
@pytest.mark.parametrize(
    ("x_old", "x_new", "precision"),
    [
        (X, X + 0.9 * PRECISION, PRECISION),
        (-X, -X - 0.9 * PRECISION, PRECISION),
        (X, X + 1.1 * PRECISION, PRECISION),
        (X, X - 1.1 * PRECISION, PRECISION),
        (X, -X, PRECISION),
        (X, X + 3e-8, 1e-8),
        (2.5, 2.5625, 0.0625),  # exact in binary, so every way of subtracting agrees
    ],
)
def test_step_size(compare, x_old, x_new, precision):
    """Stops when the step is at most the precision."""
    compare(x_old, x_new, 5, precision, CAP)


@task("should_stop", hint="Reaching the cap is enough on its own, and so is being past it.")
@pytest.mark.parametrize(
    ("step", "iterations"), [(0.6, CAP - 1), (-0.6, CAP - 1), (0.6, CAP), (-0.6, CAP + 2), (0.001, CAP)]
)
def test_cap(compare, step, iterations):
    """Stops when the iterations reach the cap."""
    compare(X, X + step, iterations, PRECISION, CAP)


@task("descend_until", hint="Take the step, count it, then test its size. Return the newest x.")
@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        ((SHIFTED, 2, 0.01, 1e-6, 1000), {"expected": (-2.999951128099859, 571)}),
        ((*settling(between(1, 3), between(0.2, 0.3), draw.randint(12, 18)), CAP), {}),
    ],
)
def test_settles(compare, arguments, answer):
    """Stops once the steps have become short."""
    compare(*arguments, **answer)


@task("descend_until", hint="Stop after the first step whose size, left or right, is at most the precision.")
@pytest.mark.parametrize(
    "arguments",
    [
        settling(between(-3, -1), between(0.3, 0.45), draw.randint(7, 11)),
        settling(between(1, 2), between(1.5, 1.7), draw.randint(12, 16)),  # jumps from side to side
        settling(between(0.02, 0.05), between(0.2, 0.3), 1),
        (bowl(-2.0), -10.0, 0.5, 0.0625),  # exact in binary: the seventh step equals the precision
    ],
)
def test_first_short_step(compare, arguments):
    """Stops at the first short step, in either direction."""
    compare(*arguments, CAP)


@task("descend_until", hint="Never take more than `max_iterations` steps, and report the steps you took.")
@pytest.mark.parametrize(
    ("learning_rate", "cap"),
    [(between(0.1, 0.3), 1), (between(0.05, 0.1), draw.randint(7, 11)), (between(2.02, 2.1), 14)],
)
def test_gives_up(compare, learning_rate, cap):
    """Stops at the cap when the run is slow or diverges."""
    compare(bowl(CENTRE), X, learning_rate, 1e-5, cap)
