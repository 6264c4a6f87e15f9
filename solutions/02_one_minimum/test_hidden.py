import pytest

from grader.testing import draws, recorded, task

draw = draws("one-minimum")


def between(low, high):
    return round(draw.uniform(low, high), 4)


POINTS = [between(0.02, 0.07), between(0.1, 0.35), between(0.7, 1.5), between(2.6, 4)]
EXAMPLE_1 = recorded("lambda x: np.exp(x) - 1 / x", about="the slope of f(x) = eˣ − ln x")
STEEPNESS, CENTRE = between(0.6, 1.4), between(-3, -1)
BOWL = recorded("lambda x: 2 * a * (x - c)", about="the slope of a parabola", a=STEEPNESS, c=CENTRE)
WAVY = recorded("lambda x: x + a * np.cos(x)", about="the slope of a wavy bowl", a=between(0.3, 0.8))


@task("f_example_1", hint="Check both terms and the sign between them. The logarithm is the natural one.")
@pytest.mark.parametrize("x", POINTS)
def test_height(compare, x):
    """Gives the height at small and large x."""
    compare(x)


@task("dfdx_example_1", hint="Differentiate each term by hand. A numerical estimate is not exact enough.")
@pytest.mark.parametrize("x", POINTS)
def test_slope(compare, x):
    """Gives the slope on both sides of the minimum."""
    compare(x, rel=1e-11, abs=1e-11)


@task("gradient_descent", hint="Each step must use the slope at the point you have reached.")
@pytest.mark.parametrize(
    ("x", "learning_rate", "steps", "answer"),
    [
        (1.6, 0.1, 25, {"expected": 0.5671434156768685}),
        (1.6, 0.04, 25, {}),
        (between(0.9, 1.5), between(0.02, 0.08), 3, {}),
    ],
)
def test_example_1(compare, x, learning_rate, steps, answer):
    """Follows the path down eˣ − ln x."""
    compare(EXAMPLE_1, x, learning_rate, steps, **answer)


@task("gradient_descent", hint="Take exactly `num_iterations` steps. With none, the answer is the start.")
@pytest.mark.parametrize(("x", "steps"), [(between(1, 4), steps) for steps in (0, 1, 2, 7, 120)])
def test_step_count(compare, x, steps):
    """Takes exactly the steps asked for."""
    compare(BOWL, x, 0.012, steps)


@task("gradient_descent", hint="Use the `dfdx` and the rate that are passed in, even if the run diverges.")
@pytest.mark.parametrize(
    ("dfdx", "x", "learning_rate", "steps"),
    [
        (WAVY, between(-5, -3), between(0.15, 0.3), 6),
        (WAVY, between(2, 4), between(0.4, 0.6), 4),
        (BOWL, CENTRE + between(0.2, 0.6), round(0.97 / STEEPNESS, 4), 9),
        (BOWL, CENTRE - between(0.5, 1), round(1.04 / STEEPNESS, 4), 12),
    ],
)
def test_other_functions(compare, dfdx, x, learning_rate, steps):
    """Works for other functions, starts and rates."""
    compare(dfdx, x, learning_rate, steps)
