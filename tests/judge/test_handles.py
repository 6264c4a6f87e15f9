"""Ordinary tests mean across two processes what they mean in one."""

import collections.abc
import copy
import inspect
import io
import random
from unittest import mock

import numpy as np
import pytest
from helpers.remotes import BUDGET

from grader.judge.observations import CallFailed, outcome_of
from grader.limits import Stop
from grader.protocol.link import Stale
from grader.values.packing import CannotCross

SUBMISSION = """
import collections, concurrent.futures, dataclasses, enum, functools, random, sys, warnings
import numpy as np

choice = "b"
scores = [1, 2]
Fit = collections.namedtuple("Fit", "slope intercept")
class Colour(enum.Enum):
    RED = 1
class Empty(IndexError):
    code = 7
class Shape: pass
class Stack(Shape):
    "Last in, first out."
    made = 0
    def __init__(self, *items):
        self.items = list(items)
    def push(self, item, times=1):
        self.items += [item] * times
        return self
    def pop(self):
        if not self.items:
            raise Empty("nothing left")
        return self.items.pop()
    def __len__(self): return len(self.items)
    def __getitem__(self, at): return self.items[at]
    def __enter__(self): return self
    def __exit__(self, *error): self.items.clear()
@dataclasses.dataclass(frozen=True, order=True)
class Vector:
    x: float
    def __add__(self, other): return Vector(self.x + other.x)
    def __rmul__(self, factor): return Vector(self.x * factor)
class Result(dict):
    def best(self): return max(self.values())
class Descent:
    def __init__(self, weights): self.weights = weights
    def step(self):
        for each in self.weights:
            each -= 1
def same(value): return value
def apply(f, *arguments, **keywords): return f(*arguments, **keywords)
def attribute(thing, name): return getattr(thing, name)
def squares(n): return (k * k for k in range(n))
def invert(matrix): return np.linalg.inv(matrix)
def total(): return sum(scores)
def draw(): return random.random(), np.random.randn()
def greet(name, end="!"):
    print("Hello", name + end)
    print("oh", file=sys.stderr)
def old(): warnings.warn("use new", DeprecationWarning)
def remembered(f):
    f.calls = 0
    return functools.cache(f)
def in_threads(f):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        return list(pool.map(f, range(100)))
def run(text): return eval(text)
"""


def test_names_are_read_set_and_deleted(get, remote):
    assert get("choice") == "b"
    remote.set("extra", {"a": (1, 2)})
    assert get("run")("extra['a']") == (1, 2)
    remote.delete("extra")
    assert "extra" not in remote.names()
    with pytest.raises(NameError, match="extra"):
        get("extra")


def test_an_instance_keeps_its_state(get):
    stack = get("Stack")(1)
    assert stack.push(2, times=2) is stack
    assert (len(stack), stack[-1], list(stack), 2 in stack, bool(stack)) == (3, 2, [1, 2, 2], True, True)
    assert vars(stack) == {"items": [1, 2, 2]}
    other = copy.deepcopy(stack)
    with stack as entered:
        assert entered.pop() == 2
    assert not stack and other.items == [1, 2, 2]
    stack.items = [5]
    assert stack.pop() == 5
    assert not hasattr(stack, "peek")


def test_classes_are_classes(get):
    Stack, Shape = get("Stack"), get("Shape")
    assert type(Stack()) is Stack and Stack.__name__ == "Stack" and Stack.__doc__ == "Last in, first out."
    assert isinstance(Stack(), Shape) and issubclass(Stack, Shape) and not isinstance(Shape(), Stack)
    assert isinstance(Stack(), collections.abc.Sized) and not isinstance(Shape(), collections.abc.Sized)
    assert callable(Stack) and not callable(Stack())
    assert "push" in vars(Stack) and "pop" in dir(Stack) and "peek" not in dir(Stack)
    Stack.made = 3
    assert Stack().made == 3
    assert get("Colour").RED is get("Colour")(1)
    assert get("run")("int") is int


def test_a_class_may_compare_and_combine_its_own_objects(get):
    Vector = get("Vector")
    assert Vector(1) + 2 * Vector(2) == Vector(5) != Vector(4) < Vector(6)
    assert len({Vector(1), Vector(1)}) == 1
    assert Vector(1) != 1


def test_a_container_of_the_learners_own_is_both_data_and_an_object(get):
    result = get("Result")(a=1, b=5)
    assert isinstance(result, dict) and result == {"a": 1, "b": 5} and result.best() == 5
    fit = get("Fit")(2, 3)
    assert (fit.slope, fit, repr(fit)) == (2, (2, 3), "Fit(slope=2, intercept=3)")


def test_a_named_tuple_with_more_to_it_keeps_that(get):
    point = get("run")("type('Point', (Fit,), {'total': lambda self: sum(self)})(2, 3)")
    assert (point.total(), point, len(point)) == (5, (2, 3), 2)
    records = get("run")("np.array([(1, 2.5)], [('a', int), ('b', float)])")
    assert records.dtype.names == ("a", "b") and records[0]["b"] == 2.5


def test_functions_and_generators_can_be_inspected(get):
    squares = get("squares")(4)
    assert inspect.isgenerator(squares) and next(squares) == 0 and list(squares) == [1, 4, 9]
    assert inspect.isfunction(get("greet")) and str(inspect.signature(get("greet"))) == "(name, end='!')"
    assert inspect.getsource(get("same")) == "def same(value): return value\n"


def test_exceptions_keep_their_class(get):
    with pytest.raises(get("Empty"), match="^nothing left$") as caught:
        get("Stack")().pop()
    assert isinstance(caught.value, IndexError) and caught.value.code == 7
    assert outcome_of(caught.value).raised.frames
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        get("invert")(np.zeros((2, 2)))
    with pytest.raises(KeyError) as caught:
        get("run")("{}['k']")
    assert caught.type is KeyError and caught.value.args == ("k",)
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        get("run")("open('absent.csv')")


def test_a_tests_functions_run_in_the_judge(get):
    seen, apply = [], get("apply")
    assert apply(lambda x, power: seen.append(x) or x**power, 3, power=2) == 9
    apply(seen.append, 4)
    assert seen == [3, 4]
    assert apply(lambda n: apply(lambda: n + 1), 1) == 2
    assert apply(np.sqrt, 4.0) == 2 and apply(get("same"), 1) == 1
    assert get("run")("list")(k for k in range(3)) == [0, 1, 2]
    assert get("run")("lambda f: len(__import__('inspect').signature(f).parameters)")(lambda a, b=2: 0) == 2
    problem = ValueError("mine")
    with pytest.raises(ValueError) as caught:
        apply(mock.Mock(side_effect=problem))
    assert caught.value is problem


def test_a_tests_function_can_be_decorated_and_called_from_threads(get):
    def square(x):
        square.calls += 1
        return x * x

    remembered = get("remembered")(square)
    assert (remembered(3), remembered(3), square.calls, remembered.__name__) == (9, 9, 1, "square")
    assert get("in_threads")(lambda x: -x) == [-x for x in range(100)]


def test_a_large_value_fits_in_the_usual_memory(get):
    assert get("run")("np.ones(18 * 10**6)").sum() == 18e6


def test_a_tests_objects_can_be_used(get):
    class Bowl:
        calls = 0

        def slope(self, x):
            self.calls += 1
            return 2 * x

    bowl, text = Bowl(), io.StringIO()
    assert get("run")("lambda bowl: bowl.slope(3)")(bowl) == 6 and bowl.calls == 1
    get("run")("lambda file: print('a', file=file)")(text)
    assert text.getvalue() == "a\n"


def test_changes_cross_in_both_directions(get):
    weights = [np.ones(2), np.zeros(1)]
    first = weights[0]
    assert get("same")(weights) is weights
    descent = get("Descent")(weights)
    descent.step()
    assert first.tolist() == [0, 0]
    first[0] = 10
    descent.step()
    assert first.tolist() == [9, -1] and descent.weights[0] is first
    get("scores").append(10)
    assert get("total")() == 13


def test_the_random_state_crosses(get):
    random.seed(5), np.random.seed(5)
    expected = [(random.random(), np.random.randn()) for _ in range(4)]
    random.seed(5), np.random.seed(5)
    assert [get("draw")(), (random.random(), np.random.randn()), get("draw")(), get("draw")()] == expected
    generator = np.random.default_rng(1)
    drawn = [get("run")("lambda rng: rng.random()")(generator), generator.random()]
    assert drawn == np.random.default_rng(1).random(2).tolist()


def test_without_a_seed_the_learners_stream_goes_on(remote):
    with remote.test(BUDGET, None):
        remote.get("run")("np.random.seed(9)")
    np.random.seed(1)
    with remote.test(BUDGET, None, seed=False):
        drawn = [np.random.rand()]
    with remote.test(BUDGET, None, seed=False):
        drawn.append(remote.get("run")("np.random.rand()"))
    assert drawn == np.random.RandomState(9).rand(2).tolist()


def test_output_and_warnings_cross(get, capsys):
    get("greet")("you", end="?")
    assert capsys.readouterr() == ("Hello you?\n", "oh\n")
    with pytest.warns(DeprecationWarning, match="use new"):
        get("old")()


@pytest.mark.parametrize(
    "value",
    [
        "np.broadcast_to(0.0, 10**10)",
        "[0] * 11_000_000",
        "['a' * 10**6] * 1000",
        "(lambda cycle: cycle.append(cycle) or cycle)([])",
        "range(10**15)",
        "1 << 10**7",
    ],
)
def test_too_much_is_refused_and_nothing_else_is_lost(get, value):
    stack = get("Stack")(1)
    with pytest.raises(CannotCross, match="past the limit"):
        get("run")(value)
    assert stack.pop() == 1


def test_a_stop_cannot_be_swallowed_and_ends_the_handles(remote):
    with pytest.raises(CallFailed) as caught, remote.test(BUDGET, None):
        stack = remote.get("Stack")()
        with pytest.raises(BaseException):  # noqa: B017
            remote.get("run")("__import__('os')._exit(0)")
    assert caught.value.outcome.stop is Stop.CRASH
    with remote.test(BUDGET, None):
        assert remote.get("choice") == "b"
        with pytest.raises(Stale):
            stack.pop()


def test_a_method_is_looked_up_afresh(get):
    stack = get("Stack")(1, 2)
    assert stack.pop() == 2
    get("run")("lambda stack: setattr(stack, 'pop', stack.__len__)")(stack)
    assert (stack.pop(), stack.pop()) == (1, 1)
