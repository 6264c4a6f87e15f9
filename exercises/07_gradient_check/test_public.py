import numpy as np
import pytest

from grader.testing import recorded, task

CUBIC = recorded("lambda x: x**3 - 2 * x", about="f(x) = x³ − 2x")
WAVE = recorded("lambda x: np.sin(3 * x) + 0.4 * x", about="f(x) = sin 3x + 0.4x")
PLANE = recorded("lambda p: p[0] ** 3 * p[1] + np.sin(p[1])", about="f(x, y) = x³y + sin y")
SPACE = recorded("lambda p: p[0] * p[1] ** 2 * np.exp(0.3 * p[2])", about="f(x, y, z) = x·y²·exp(0.3z)")
ANY_SIZE = recorded("lambda p: np.sum(p**3) + np.prod(p)", about="the sum of the cubes, plus the product")


@task("central_difference")
@pytest.mark.parametrize(
    ("f", "x", "h"),
    [(CUBIC, 1.7, 0.1), (WAVE, -0.6, 0.23), (CUBIC, -2.3, 0.4), (WAVE, 0.0, 0.07), (WAVE, 3.1, 0.0013)],
)
def test_chord(compare, f, x, h):
    """Gives the slope of the chord from x − h to x + h."""
    compare(f, x, h, rel=1e-7)


@task("numerical_gradient")
@pytest.mark.parametrize(
    ("f", "point", "h"),
    [
        (PLANE, [1.3, -0.7], 0.1),
        (SPACE, [0.6, 1.9, -1.2], 0.23),
        (PLANE, [2, 3], 0.15),  # an array of integers
        (ANY_SIZE, [-1.4], 0.3),
        (ANY_SIZE, [0.8, -1.1, 1.6, 0.5], 0.0013),
    ],
)
def test_gradient(compare, f, point, h):
    """Gives one central difference for each coordinate."""
    compare(f, np.array(point), h, rel=1e-7, untouched=True)


@task("relative_error")
@pytest.mark.parametrize(
    ("a", "b"),
    [
        ([1.3, -0.7], [1.1, -0.2]),
        ([0.4, 2.6, -1.9], [-0.8, 3.7, -2.2]),
        ([2.9], [1.7]),
        ([3e-14, -1e-14], [2e-14, 4e-14]),
        ([0.0, 0.0], [0.6, -1.5]),
        ([0.6, -1.5], [0.0, 0.0]),
        ([0.0, 0.0], [0.0, 0.0]),
    ],
)
def test_error(compare, a, b):
    """Gives the length of the difference, relative to the two lengths."""
    compare(np.array(a), np.array(b))
