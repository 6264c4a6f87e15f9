import numpy as np
import pytest

from grader.testing import draws, recorded, task

draw = draws("gradient-check")


def between(low, high):
    return round(draw.uniform(low, high), 4)


def vector(size, low=0.5, high=1.5):
    return np.array([between(low, high) for _ in range(size)])


# No slope of these comes near zero where it is measured, so a relative tolerance is safe on every seed.
GROWTH = recorded("lambda x: np.exp(a * x) + x", about="an exponential plus a line", a=between(0.7, 1.3))
QUINTIC = recorded("lambda x: -a * x**5 - x", about="a falling polynomial", a=between(0.2, 0.6))
COUPLED = recorded(
    "lambda p: np.exp(a * np.dot(p, np.arange(1, len(p) + 1)) / len(p)) + np.sum(p**3)",
    about="a function in which every coordinate affects every slope",
    a=between(0.3, 0.6),
)


@task("central_difference", hint="Go h to each side of x, and divide the rise by the whole run.")
@pytest.mark.parametrize(
    ("f", "x", "h"), [(GROWTH, between(0.5, 2), 1e-4), (QUINTIC, between(-2, -1), between(0.002, 0.004))]
)
def test_small_h(compare, f, x, h):
    """Comes close to the slope when h is small."""
    compare(f, x, h, rel=1e-7)


@task("central_difference", hint="Use the h that is passed in, and measure the same distance on each side.")
@pytest.mark.parametrize(
    ("f", "x", "h"),
    [
        (QUINTIC, between(1.5, 3), between(0.3, 0.6)),
        (GROWTH, between(-2, -1), between(1.2, 1.8)),
        (GROWTH, 0.0, between(0.2, 0.4)),
    ],
)
def test_large_h(compare, f, x, h):
    """Gives the slope of the central chord when h is large."""
    compare(f, x, h, rel=1e-7)


@task("numerical_gradient", hint="Move one coordinate at a time, starting from the original point each time.")
@pytest.mark.parametrize(("point", "h"), [(vector(2), between(0.2, 0.4)), (vector(2, -1.5, -0.5), 1e-3)])
def test_two_variables(compare, point, h):
    """Gives both partial derivatives in two variables."""
    compare(COUPLED, point, h, rel=1e-7)


@task("numerical_gradient", hint="Let the length of `point` decide how many slopes there are.")
@pytest.mark.parametrize(("point", "h"), [(vector(size), between(0.05, 0.2)) for size in (1, 3, 6)])
def test_any_length(compare, point, h):
    """Works in any number of variables."""
    compare(COUPLED, point, h, rel=1e-7)


@task("numerical_gradient", hint="Both the moved point and the result must be able to hold fractions.")
@pytest.mark.parametrize("point", [[draw.randint(1, 4), -1], [2, draw.randint(3, 5), 0]])
def test_integers(compare, point):
    """Works at a point whose coordinates are integers."""
    compare(COUPLED, np.array(point), 0.125, rel=1e-7)


@task("numerical_gradient", hint="Move a copy of `point`, never the array that you were given.")
@pytest.mark.parametrize(("point", "h"), [(vector(size), between(0.05, 0.2)) for size in (2, 4)])
def test_point_unchanged(compare, point, h):
    """Leaves the point unchanged."""
    compare(COUPLED, point, h, rel=1e-7, untouched=True)


@task("relative_error", hint="Take three Euclidean lengths: of a − b, of a and of b.")
@pytest.mark.parametrize(
    ("a", "b"),
    [(vector(1), vector(1, 2, 3)), (vector(2, 2, 3), vector(2, -1, 1)), (vector(5, -2, 2), vector(5))],
)
def test_error(compare, a, b):
    """Compares vectors of any length."""
    compare(a, b)


@task("relative_error", hint="Scaling both vectors changes nothing, so add nothing to the denominator.")
@pytest.mark.parametrize(("a", "b"), [(s * vector(3), s * vector(3, -1, 0.4)) for s in (1e-13, 1e-3, 1e7)])
def test_scale(compare, a, b):
    """Treats tiny and huge vectors like any others."""
    compare(a, b)


SOME, ZEROS = vector(3), np.zeros(3)


@task("relative_error", hint="Only two all-zero vectors need a case of their own.")
@pytest.mark.parametrize(
    ("a", "b"), [(ZEROS, ZEROS), (SOME, ZEROS), (ZEROS, SOME), (SOME, SOME.copy()), (SOME, SOME * [1, -1, 0])]
)
def test_zeros(compare, a, b):
    """Copes with zeros, and with equal vectors."""
    compare(a, b)
