import pytest

from grader.testing import draws, recorded, task

draw = draws("first-steps")


def between(low, high):
    return round(draw.uniform(low, high), 4)


UPSIDE_DOWN = recorded("lambda x: -2 * x", about="the slope of f(x) = −x²")
HILL = recorded(
    "lambda x: a * (c - x)", about="the slope of a hill", a=between(1.2, 2.8), c=between(-3, -1.5)
)
WAVY = recorded("lambda x: a * math.cos(x) - x", about="the slope of a wavy hill", a=between(0.3, 0.8))


@task("dfdx_square", hint="Use the power rule. A numerical estimate is not exact enough.")
@pytest.mark.parametrize("x", [between(-9, -5), between(-0.9, -0.1), 0.0, between(3, 6), between(900, 990)])
def test_slope(compare, x):
    """Gives the slope on both sides of the minimum."""
    compare(x, rel=1e-11, abs=1e-11)


@task("direction", hint="Downhill is against the slope. Only its sign matters, not its size.")
@pytest.mark.parametrize("slope", [between(4, 30), between(-30, -9), between(0.5, 0.9), between(-0.9, -0.5)])
def test_sloping_ground(compare, slope):
    """Points downhill on sloping ground."""
    compare(slope)


@task("direction", hint="Stay put only when the slope is exactly 0.")
@pytest.mark.parametrize("slope", [0, between(1, 9) * 1e-10, between(-9, -1) * 1e-10])
def test_flat_ground(compare, slope):
    """Tells flat ground from nearly flat ground."""
    compare(slope)


@task("take_step", hint="Use all three arguments. A steeper slope or a larger rate means a longer step.")
@pytest.mark.parametrize(
    ("x", "slope", "learning_rate"),
    [
        (-5, -10, 0.03),
        (between(3, 6), between(0.5, 2), between(0.01, 0.09)),
        (between(0.1, 0.5), between(3, 8), between(0.4, 0.8)),
        (between(1, 3), between(-0.9, -0.2), between(1.2, 1.8)),
        (between(-3, -1), 0.0, between(0.1, 0.3)),
    ],
)
def test_step(compare, x, slope, learning_rate):
    """Moves against the slope, in proportion to it."""
    compare(x, slope, learning_rate)


@task("maximize", hint="Climb with the `dfdx` that is passed in, taking its slope afresh at every step.")
@pytest.mark.parametrize(
    ("dfdx", "x", "learning_rate", "steps", "answer"),
    [
        (UPSIDE_DOWN, -5, 0.03, 100, {"expected": -0.010274373852618}),
        (WAVY, between(2, 4), between(0.15, 0.3), 6, {}),
        (HILL, between(-7, -5), between(0.05, 0.2), 4, {}),
    ],
)
def test_climbs(compare, dfdx, x, learning_rate, steps, answer):
    """Climbs −x² and other hills."""
    compare(dfdx, x, learning_rate, steps, **answer)


@task("maximize", hint="Take exactly `num_iterations` steps. With none, the answer is the start.")
@pytest.mark.parametrize(("x", "steps"), [(between(1, 4), steps) for steps in (0, 1, 2, 7)])
def test_step_count(compare, x, steps):
    """Takes exactly the steps asked for."""
    compare(HILL, x, 0.06, steps)
