"""The global random generators: `random`, `numpy.random` and, where it is loaded, PyTorch's."""

import ctypes
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np

from grader.values.kinds import kind_named, loaded

State = dict[str, Any]
_PYTHON: Any = vars(random)["_inst"]
_NUMPY: Any = vars(np.random.mtrand)["_rand"]
_as_seeded: State = {}
_SEEDERS: dict[str, Callable[[int], object]] = {
    "random": random.seed,
    "numpy": np.random.seed,
    "torch": lambda number: _torch().manual_seed(number),
}


def _torch() -> Any:
    return getattr(loaded("torch"), "default_generator", None)


def seed() -> None:
    if (now := _look()) != _as_seeded:
        for name in (name for name in now if now[name] and now[name] != _as_seeded.get(name)):
            _SEEDERS[name](0)
        _as_seeded.update(_look())


def restore(state: State) -> None:
    """To a state that came from the other process."""
    if "numpy" in state:
        kind_named("random state").build(state["numpy"])  # which checks it
    _put(state)


def _put(state: State) -> None:
    if "random" in state:
        random.setstate(state["random"])
    if "numpy" in state:
        np.random.set_state(state["numpy"])
    if "torch" in state and (torch := _torch()):
        torch.set_state(loaded("torch").tensor(state["torch"]))


@lru_cache(maxsize=8)
def _memory(generator: object) -> ctypes.Array[ctypes.c_char]:
    """Asking a generator for its state takes longer than a call of the other process. This does not."""
    header = object.__basicsize__
    return (ctypes.c_char * (type(generator).__basicsize__ - header)).from_address(id(generator) + header)


def _look() -> State:
    torch = _torch()
    return {
        "random": (_memory(_PYTHON).raw, _PYTHON.gauss_next),
        "numpy": (_memory(_NUMPY).raw, _memory(_NUMPY._bit_generator).raw),
        "torch": torch and torch.get_state().numpy().tobytes(),
    }


class GeneratorWatch:
    """Tells which generators have been used or seeded."""

    def __init__(self) -> None:
        self._seen = _look()

    def since_seeding(self) -> None:
        """From now on, all count as changed that are not as `seed` leaves them."""
        self._seen = {name: _as_seeded.get(name) or bool(seen) for name, seen in self._seen.items()}

    def changes(self) -> State:
        """The states that differ from when the watch began."""
        now = _look()
        if now == self._seen:
            return {}
        return _state([name for name in now if self._seen[name] and now[name] != self._seen[name]])


def _state(names: list[str]) -> State:
    readers: dict[str, Any] = {
        "random": random.getstate,
        "numpy": lambda: np.random.get_state(legacy=False),
        "torch": lambda: _torch().get_state().numpy(),
    }
    return {name: readers[name]() for name in names}


@contextmanager
def undisturbed() -> Iterator[None]:
    """Afterwards the generators stand as they did before."""
    before = _state(["random", "numpy", *(["torch"] if _torch() else [])])
    unseeded = vars(np.random.bit_generator)["randbits"]
    seed_new_generators()
    try:
        yield
    finally:
        vars(np.random.bit_generator)["randbits"] = unseeded
        _put(before)


def seed_new_generators() -> None:
    """`default_rng()` without a seed draws from the operating system through this name."""
    vars(np.random.bit_generator)["randbits"] = random.getrandbits
