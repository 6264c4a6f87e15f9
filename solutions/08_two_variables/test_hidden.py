import numpy as np
import pytest

from grader.testing import draws, recorded, task

draw = draws("two-variables")


def between(low, high):
    return round(draw.uniform(low, high), 4)


def point(x, y):
    """Each of x and y is the range to draw that coordinate from."""
    return np.array([between(*x), between(*y)])


LEFT, RIGHT = (-3, -1.5), (1.5, 3)
A, B = between(0.5, 0.9), between(2.5, 3.5)
DFDX = recorded("lambda x, y: 2 * x + a * y", about="∂f/∂x of a tilted valley", a=A)
DFDY = recorded("lambda x, y: a * x + b * y", about="∂f/∂y of a tilted valley", a=A, b=B)
TILTED = recorded(
    "lambda p: np.array([2 * p[0] + a * p[1], a * p[0] + b * p[1]])",
    about="the gradient of a tilted valley",
    a=A,
    b=B,
)
ROUND = recorded("lambda p: np.array([p[0] + 3.0, p[1] - 5.0])", about="the gradient of a round bowl")


def settling(offset, learning_rate, steps):
    """A run on the round bowl, where each step multiplies the gradient by 1 − rate.

    The tolerance lies midway between two norms, so rounding cannot change the number of steps.
    """
    tolerance = float(np.linalg.norm(offset)) * abs(1 - learning_rate) ** (steps - 0.5)
    return ROUND, offset + [-3, 5], learning_rate, tolerance


@task("grad_valley", hint="Differentiate with respect to x first, and then with respect to y.")
@pytest.mark.parametrize("where", [point(LEFT, RIGHT), point((4, 9), (-0.9, -0.1)), np.array([-5, 2])])
def test_valley(compare, where):
    """Gives the valley's gradient."""
    compare(where)


@task("step_both", hint="Subtract the learning rate times ∂f/∂x from x, and likewise for y.")
@pytest.mark.parametrize(
    ("x", "y", "learning_rate"), [(between(*RIGHT), between(*LEFT), between(r, 2 * r)) for r in (0.02, 0.2)]
)
def test_separate_slopes(compare, x, y, learning_rate):
    """Moves each coordinate against its own slope."""
    dfdx = recorded("lambda x, y: a * x", about="a slope that depends on x alone", a=A)
    dfdy = recorded("lambda x, y: b * y", about="a slope that depends on y alone", b=B)
    compare(dfdx, dfdy, x, y, learning_rate)


@task("step_both", hint="Work out both slopes before you change either coordinate.")
@pytest.mark.parametrize(
    ("x", "y", "learning_rate"),
    [(between(*LEFT), between(*LEFT), between(0.1, 0.3)), (4, -5, between(0.1, 0.3))],
)
def test_simultaneous(compare, x, y, learning_rate):
    """Measures both slopes at the old point."""
    compare(DFDX, DFDY, x, y, learning_rate)


@task("descent_path", hint="The path is the start, and then one separate point for each step.")
@pytest.mark.parametrize(
    ("start", "learning_rate", "max_steps"),
    [(point(LEFT, RIGHT), between(0.05, 0.2), steps) for steps in (0, 1, 2, 7)],
)
def test_cap(compare, start, learning_rate, max_steps):
    """Takes `max_steps` steps when the ground never gets flat enough."""
    compare(TILTED, start, learning_rate, 1e-9, max_steps)


@task("descent_path", hint="Compare the tolerance with the Euclidean norm of the gradient, not of the step.")
@pytest.mark.parametrize(
    "arguments",
    [
        settling(point(LEFT, LEFT), between(0.1, 0.15), draw.randint(20, 26)),
        settling(point(RIGHT, (-0.3, -0.1)), between(0.3, 0.4), draw.randint(6, 9)),
        settling(point((0.1, 0.3), RIGHT), between(1.5, 1.7), draw.randint(8, 12)),  # from side to side
    ],
)
def test_settles(compare, arguments):
    """Stops once the gradient's norm is small enough."""
    compare(*arguments, 60)


@task("descent_path", hint="Test the gradient before each step, the first too. 'At most' includes equal.")
@pytest.mark.parametrize(
    "arguments",
    [
        settling(point(RIGHT, LEFT), between(0.2, 0.4), 0),
        settling(point(LEFT, RIGHT), between(0.2, 0.4), 1),
        (ROUND, np.array([-8.0, 17.0]), 0.5, 0.8125),  # exact in binary: the fifth norm is the tolerance
    ],
)
def test_first_flat_point(compare, arguments):
    """Stops at the first point that is flat enough."""
    compare(*arguments, 30)


@task("descent_path", hint="Make a new array of floats at each step, instead of changing one in place.")
@pytest.mark.parametrize(
    ("start", "learning_rate"),
    [(point(RIGHT, RIGHT), between(1.1, 1.3)), (np.array([draw.randint(4, 7), -1]), between(0.1, 0.2))],
)
def test_start(compare, start, learning_rate):
    """Leaves the start unchanged, and accepts one of integers."""
    compare(TILTED, start, learning_rate, 1e-9, 4, untouched=True)


# The points lie well off the valley's floor, where the terms would cancel and magnify rounding.
@task("grad_rosenbrock", hint="Each square needs the chain rule, and x appears in both of them.")
@pytest.mark.parametrize(
    "where", [point(LEFT, (-1, 1)), point((0.2, 0.8), RIGHT), point(RIGHT, LEFT), np.array([-2, 1])]
)
def test_rosenbrock(compare, where):
    """Gives the gradient on the valley's walls."""
    compare(where)


@task("grad_rosenbrock", hint="On the floor, where y = x², only the first square has a slope.")
@pytest.mark.parametrize("x", [-1.5, 0.25, 1.0])
def test_valley_floor(compare, x):
    """Gives the gradient on the valley's floor."""
    compare(np.array([x, x**2]), abs=1e-9)
