import numpy as np
import pytest

from grader.testing import draws, recorded, task

draw = draws("regression")


def between(low, high):
    return round(draw.uniform(low, high), 3)


def data(n):
    """Noisy points near y = x + 1. With x > 0, lines well above or below them have partials far from zero."""
    x = [between(0.3, 3) for _ in range(n)]
    return np.array(x), np.array([round(value + 1 + between(-0.4, 0.4), 3) for value in x])


def above():
    return between(1.5, 2.5), between(2, 3)


def below():
    return between(-1.5, -0.3), between(-2, -0.2)


FEW_POINTS = [(*above(), *data(1)), (*below(), *data(2)), (*above(), *data(3))]
MANY_POINTS = [(*below(), *data(11)), (*above(), *data(40))]

# Partials of the cost mean ln cosh(mx + b − y): a loop that has its own formulas for E gets another answer.
by_m = recorded("lambda m, b, x, y: np.mean(np.tanh(m * x + b - y) * x)", about="∂/∂m of a cost")
by_b = recorded("lambda m, b, x, y: np.mean(np.tanh(m * x + b - y))", about="∂/∂b of a cost")


def training(n, *counts):
    """Starts close to the data, where tanh is not flat, at a rate too small to overshoot."""
    return (by_m, by_b, between(1.2, 1.5), between(1.3, 1.6), *data(n), between(0.02, 0.09), *counts)


@task("de_dm", hint="Work out a case with two points on paper, and compare.")
@pytest.mark.parametrize("arguments", FEW_POINTS)
def test_de_dm_on_few_points(compare, arguments):
    """Is right for one, two and three points."""
    compare(*arguments, rel=1e-6)


@task("de_dm", hint="Take n from the data that is passed in.")
@pytest.mark.parametrize("arguments", MANY_POINTS)
def test_de_dm_on_many_points(compare, arguments):
    """Is right for larger data sets."""
    compare(*arguments, rel=1e-6)


@task("de_db", hint="Work out a case with two points on paper, and compare.")
@pytest.mark.parametrize("arguments", FEW_POINTS)
def test_de_db_on_few_points(compare, arguments):
    """Is right for one, two and three points."""
    compare(*arguments, rel=1e-6)


@task("de_db", hint="Take n from the data that is passed in.")
@pytest.mark.parametrize("arguments", MANY_POINTS)
def test_de_db_on_many_points(compare, arguments):
    """Is right for larger data sets."""
    compare(*arguments, rel=1e-6)


@task("fit_line", hint="Evaluate both of the partials you are given before you change m or b.")
@pytest.mark.parametrize("arguments", [training(4, 1), training(9, 1)])
def test_one_step(compare, arguments):
    """One step moves m and b together."""
    compare(*arguments, abs=1e-9)


@task("fit_line", hint="Count the rounds of your loop for 0 iterations and for 2.")
@pytest.mark.parametrize("arguments", [training(5, steps) for steps in (0, 2, 3)])
def test_step_count(compare, arguments):
    """Takes exactly the steps asked for."""
    compare(*arguments, abs=1e-9)


@task("fit_line", hint="Work out both partials again in every round, and do not stop early.")
@pytest.mark.parametrize("arguments", [training(6, 15), training(13, 30)])
def test_longer_runs(compare, arguments):
    """Follows the gradient over a longer run."""
    compare(*arguments, abs=1e-9)


@task("fit_minibatch", hint="Each batch starts where the one before ended, and gets one step.")
@pytest.mark.parametrize("arguments", [training(8, 4, 1), training(5, 1, 1), training(6, 6, 1)])
def test_even_batches(compare, arguments):
    """Takes one step for each batch, in order."""
    compare(*arguments, abs=1e-9)


@task("fit_minibatch", hint="The points left over at the end are a batch too, however few.")
@pytest.mark.parametrize("arguments", [training(9, 4, 1), training(11, 3, 2), training(4, 10, 2)])
def test_short_batches(compare, arguments):
    """Uses the short last batch."""
    compare(*arguments, abs=1e-9)


@task("fit_minibatch", hint="Every epoch goes through all the batches, from the m and b reached so far.")
@pytest.mark.parametrize("arguments", [training(6, 2, epochs) for epochs in (0, 2, 5)])
def test_epochs(compare, arguments):
    """Makes exactly the passes asked for."""
    compare(*arguments, abs=1e-9)
