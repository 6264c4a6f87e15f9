import pytest

from grader.testing import draws, recorded, task

draw = draws("many-minima")


def between(low, high):
    return round(draw.uniform(low, high), 4)


def waves(tilt, lift):
    """Valleys near the odd multiples of π. The tilt sets their depths far apart, so no two runs tie."""
    return (
        recorded("lambda x: np.cos(x) + t * x + c", about="tilted waves", t=tilt, c=lift),
        recorded("lambda x: t - np.sin(x)", about="their slope", t=tilt),
    )


EXAMPLE_2 = (
    recorded("lambda x: np.cos(2 * x**2) + 0.5 * x", about="example 2"),
    recorded("lambda x: 0.5 - 4 * x * np.sin(2 * x**2)", about="its slope"),
)
EXAMPLE_3 = (
    recorded("lambda x: (np.exp(x) - np.log(x)) * np.sin(w * x)", about="example 3", w=6.283185307179586),
    recorded(
        "lambda x: (np.exp(x) - 1 / x) * np.sin(w * x) + (np.exp(x) - np.log(x)) * w * np.cos(w * x)",
        about="its slope",
        w=6.283185307179586,
    ),
)
LEFT_DEEPER, RIGHT_DEEPER = waves(between(0.06, 0.08), 5), waves(between(-0.08, -0.06), -5)
# The outer starts are high on their valley's wall, and the middle one is near its floor.
LEFT, MIDDLE, RIGHT = between(-5.1, -4.9), between(2.6, 2.8), between(11.2, 11.4)


@task("dfdx_example_2", hint="Use the chain rule on the cosine. A numerical estimate is not exact enough.")
@pytest.mark.parametrize("x", [between(-2, -1.85), between(0.3, 0.7), between(0.9, 1.1), between(2.3, 2.45)])
def test_slope_of_example_2(compare, x):
    """Gives the slope of example 2 across its valleys."""
    compare(x, rel=1e-11, abs=1e-11)


@task("dfdx_example_3", hint="Use the product and chain rules. A numerical estimate is not exact enough.")
@pytest.mark.parametrize("x", [between(0.08, 0.2), between(0.6, 0.7), between(1.55, 1.7), between(2.3, 2.45)])
def test_slope_of_example_3(compare, x):
    """Gives the slope of example 3 across its valleys."""
    compare(x, rel=1e-11, abs=1e-11)


@task("best_start", hint="Run a whole descent from each start, with the `f` and `dfdx` that are passed in.")
@pytest.mark.parametrize(
    ("example", "starts", "answer"),
    [
        (EXAMPLE_2, [1.3, 0.25], 1.2336121994592215),
        (EXAMPLE_3, [0.25, 1.3], 1.7751686214270586),
        (EXAMPLE_3, [0.25], 0.7585728671820583),
    ],
)
def test_examples(compare, example, starts, answer):
    """Finds the lesson's minima."""
    compare(*example, starts, 0.005, 35, expected=answer)


@task("best_start", hint="Compare the heights where the runs end. They may all be above 0, or all below.")
@pytest.mark.parametrize(
    ("landscape", "starts"),
    [
        (LEFT_DEEPER, [MIDDLE, LEFT, RIGHT]),
        (LEFT_DEEPER, [LEFT, RIGHT, MIDDLE]),
        (RIGHT_DEEPER, [LEFT, RIGHT, MIDDLE]),
        (RIGHT_DEEPER, [MIDDLE, LEFT, RIGHT]),
    ],
)
def test_choice(compare, landscape, starts):
    """Chooses the lowest end, wherever its start is in the list."""
    compare(*landscape, starts, 0.35, 9)


@task("best_start", hint="From each start, take exactly `num_iterations` steps at the rate passed in.")
@pytest.mark.parametrize(("learning_rate", "steps"), [(between(0.15, 0.3), steps) for steps in (1, 2, 6)])
def test_step_count(compare, learning_rate, steps):
    """Takes exactly the steps asked for."""
    compare(*LEFT_DEEPER, [RIGHT, LEFT], learning_rate, steps)
