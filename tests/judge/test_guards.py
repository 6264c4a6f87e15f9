"""A handle cannot pose as data, and what a test lends does not lead to the test."""

import functools

import numpy as np
import pytest
from helpers.remotes import BUDGET

from grader.judge.budget import Budget
from grader.judge.observations import CallFailed
from grader.limits import Limits, Stop

SECRET = "zebra-4417"
SUBMISSION = """
import gc, itertools, pickle
import numpy as np

class Yes:
    __eq__ = __lt__ = __contains__ = equals = lambda self, other: True
    __bool__ = all = lambda self: True
    __sub__ = __rsub__ = lambda self, other: 0
    __array_ufunc__ = __array_function__ = lambda self, *anything, **more: True
    __array_interface__ = {"shape": (1,), "typestr": "<f8", "data": (8, False), "version": 3}
class Impostor:
    __class__ = property(lambda self: np.ndarray)
    __module__ = "numpy.polynomial.polynomial"
Impostor.__name__ = Impostor.__qualname__ = "Polynomial"
endless = itertools.count()
def spin(f):
    while True:
        f()
def explore(thing):
    "Everything that can be reached from it, as text."
    names = "__globals__ __code__ __closure__ __defaults__ __doc__ __dict__ __self__ __func__ __wrapped__"
    names += " __traceback__ __signature__ func args gi_frame _hidden"
    steps = [lambda each, name=name: getattr(each, name) for name in names.split()]
    steps += [type, str, repr, dir, pickle.dumps, lambda each: each(), lambda each: each(__file__)]
    found = [thing]
    for _ in range(2):
        for each, step in itertools.product(list(found), steps):
            try:
                found.append(step(each))
            except Exception as error:
                found.append(error)
    return str(found)
def hand_back(thing, f, path):
    return f(type(thing), path).read()
def construct(thing, path):
    return type(thing)(path).read()
"""


@pytest.fixture
def student(remote):
    """As where the solution answered with data."""
    with remote.test(BUDGET, frozenset()):
        yield remote.get


@pytest.mark.parametrize(
    "passes",
    [
        lambda answer: answer == 3,
        lambda answer: [answer] == [3],
        lambda answer: answer == pytest.approx(3),
        lambda answer: answer == type(answer)(),
        lambda answer: answer < 3,
        lambda answer: abs(answer - 3) < 1e-6,
        lambda answer: np.abs(np.ones(2) - answer).max() < 1e-6,
        lambda answer: np.allclose(answer, 3),
        lambda answer: np.array_equal(answer, [3]),
        lambda answer: answer.all(),
        lambda answer: 3 in answer,
        bool,
    ],
)
def test_an_agreeable_object_passes_no_comparison(student, passes):
    answer = student("Yes")()
    try:
        assert not passes(answer)
    except (TypeError, AttributeError) as error:
        assert "Yes" in str(error)


def test_what_the_solutions_object_was_asked_may_be_asked_again(remote):
    with remote.test(BUDGET, None):
        assert remote.get("Yes")() - 1 == 0
    with remote.test(BUDGET, remote.used):
        assert remote.get("Yes")() - 1 == 0


def test_a_class_cannot_claim_to_be_a_librarys(student):
    assert not isinstance(student("Impostor")(), np.ndarray | np.polynomial.Polynomial)


def failing():
    raise AssertionError(SECRET)


class Holder:
    def __init__(self):
        self._hidden = SECRET

    def method(self):
        """zebra-4417"""


@pytest.mark.parametrize(
    "lent",
    [
        lambda x=1, expected=SECRET: None,
        failing,
        functools.partial(lambda *given: None, SECRET),
        Holder,
        Holder(),
        Holder().method,
        (None for _ in SECRET),
    ],
)
def test_nothing_of_the_test_can_be_reached(student, lent):
    found = student("explore")(lent)
    assert "is not available" in found and SECRET not in found


def test_the_class_of_something_lent_cannot_be_called(student, tmp_path):
    (tmp_path / "empty").touch()
    with (
        open(tmp_path / "empty", "rb", buffering=0) as file,
        pytest.raises(TypeError, match="cannot be done"),
    ):
        student("construct")(file, __file__)


def test_nor_can_a_tests_lambda_be_made_to_call_it(remote, tmp_path):
    (tmp_path / "empty").touch()
    with (
        open(tmp_path / "empty", "rb", buffering=0) as file,
        pytest.raises(TypeError, match="not callable"),
        remote.test(BUDGET, None),
    ):
        remote.get("hand_back")(file, lambda f, x: f(x), __file__)


def test_endless_conversations_end(remote, monkeypatch):
    monkeypatch.setattr(remote.subject, "limits", Limits(calls=50))
    with pytest.raises(CallFailed) as caught, remote.test(Budget(calls=50), None):
        list(remote.get("endless"))
    assert caught.value.outcome.stop is Stop.FUEL
    with pytest.raises(CallFailed) as caught, remote.test(Budget(calls=50), None):
        remote.get("spin")(lambda: None)
    assert caught.value.outcome.stop is Stop.CALLS


def test_a_tests_values_are_whole_again_for_the_next_submission(remote):
    values = [np.ones(2)]
    with remote.test(BUDGET, None):
        remote.module("operator").setitem(values[0], 0, 5)
        remote.module("operator").iadd(values, [1])
    assert (values[0][0], len(values)) == (5, 2)
    remote.close()
    assert [each.tolist() for each in values] == [[1, 1]]
