import pytest

from grader.testing import recorded, task

BOWL = recorded("lambda x: 1.5 * (x - 2) ** 2 - 9", about="f(x) = 1.5(x − 2)² − 9")
BOWL_SLOPE = recorded("lambda x: 3 * (x - 2)", about="its slope", curve="lambda x: 1.5 * (x - 2) ** 2 - 9")


def two_valleys(tilt, lift, about):
    f = recorded("lambda x: (abs(x) - 1.5) ** 2 + tilt * x + lift", about=about, tilt=tilt, lift=lift)
    dfdx = recorded("lambda x: 2 * x - 3 * np.sign(x) + tilt", about="its slope", tilt=tilt)
    return f, dfdx


LEFT_DEEPER = two_valleys(0.4, 1, "f(x) = (|x| − 1.5)² + 0.4x + 1")
RIGHT_DEEPER = two_valleys(-0.6, -7, "f(x) = (|x| − 1.5)² − 0.6x − 7")


@task("dfdx_example_2")
@pytest.mark.parametrize("x", [1.3, 0.25, 0.83, 2.17, -1.46])
def test_slope_of_example_2(compare, x):
    """Gives the slope of cos(2x²) + 0.5x."""
    compare(x, rel=1e-11, abs=1e-11)


@task("dfdx_example_3")
@pytest.mark.parametrize("x", [1.3, 0.37, 0.83, 2.17, 0.06])
def test_slope_of_example_3(compare, x):
    """Gives the slope of (eˣ − ln x)·sin(2πx)."""
    compare(x, rel=1e-11, abs=1e-11)


@task("best_start")
@pytest.mark.parametrize(
    ("f", "dfdx", "starts", "learning_rate", "steps"),
    [
        (BOWL, BOWL_SLOPE, [3.7], 0.08, 10),
        (*LEFT_DEEPER, [1.21, -3.6, 2.9], 0.11, 8),
        (*RIGHT_DEEPER, [-1.13, 4.4, 3.3, -2.7, 0.1], 0.14, 5),
        (*RIGHT_DEEPER, [-0.9, 2.6], 0.17, 3),
        (*LEFT_DEEPER, [-0.7, 1.9], 0.09, 4),
        (BOWL, BOWL_SLOPE, [0.63], 0.13, 1),
        (BOWL, BOWL_SLOPE, [2.9], 0.23, 1),
    ],
)
def test_best_end(compare, f, dfdx, starts, learning_rate, steps):
    """Returns the lowest of the end points."""
    compare(f, dfdx, starts, learning_rate, steps)
