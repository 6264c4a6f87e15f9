"""The kinds of data that are copied between processes: how each is taken apart and put together.

A builder gets whatever a learner process chose to send, so none of them evaluates text or opens a file.
"""

import builtins
import datetime as dt
import math
import random
import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

# These are imported only when one of their values turns up.
LIBRARIES = {"pandas": "frames", "torch": "tensors", "scipy": "sparse"}
_DTYPE = re.compile(r"[<>|][biufcmMSUO]\d{0,9}(\[\w+\])?")
_BIT_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")


class Kind(NamedTuple):
    name: str
    cls: type
    parts: Callable[[Any], Any]
    build: Callable[..., Any]  # from the parts, or from the list of them if `holds_items`
    refill: Callable[[Any, Any], object] | None = None  # makes the first value like the second, in place
    holds_items: bool = False
    contents: Callable[[Any], Any] | None = None  # quicker than the parts, and enough to notice a change


def loaded(library: str) -> Any:
    """The module, if it is imported. One that is only half-way through can crash when it is used."""
    module = sys.modules.get(library)
    return None if getattr(getattr(module, "__spec__", None), "_initializing", False) else module


def fields(*names: str) -> Callable[[Any], Any]:
    return attrgetter(*names) if len(names) > 1 else lambda value: [getattr(value, names[0])]


def dtype_named(name: str) -> np.dtype[Any]:
    if not _DTYPE.fullmatch(name):
        raise ValueError(name)
    return np.dtype(name)


def _constant(name: str, value: object) -> Kind:
    return Kind(name, type(value), lambda _: [], lambda: value)


def _collection(cls: type, add: str = "") -> Kind:
    def refill(old: Any, new: Any) -> None:
        old.clear()
        getattr(old, add)(new)

    return Kind(cls.__name__, cls, lambda items: items, cls, refill if add else None, holds_items=True)


def _keys_then_values(mapping: Any) -> list[Any]:
    return [*mapping.keys(), *mapping.values()]


def _as_dict(items: list[Any]) -> dict[Any, Any]:
    half = len(items) // 2
    return dict(zip(items[:half], items[half:], strict=True))


def _mapping(name: str, cls: type) -> Kind:
    return _collection(cls, "update")._replace(
        name=name, parts=_keys_then_values, build=lambda items: cls(_as_dict(items))
    )


class Record(tuple[Any, ...]):
    """A named tuple from another process."""

    _fields: tuple[str, ...] = ()

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self._asdict().items())})"


@lru_cache(maxsize=256)
def _record(name: str, names: tuple[str, ...]) -> type:
    public = {each: property(itemgetter(at)) for at, each in enumerate(names) if not each.startswith("_")}
    return type(name, (Record,), public | {"_fields": names})


def _objects(shape: tuple[int, ...], items: list[Any]) -> Any:
    if math.prod(max(length, 1) for length in shape) > max(len(items), 10**6):
        raise ValueError(shape)
    return np.fromiter(items, object, len(items)).reshape(shape)


def _refill_array(old: Any, new: Any) -> None:
    if old.flags.writeable:
        old[...] = new.reshape(old.shape)


def _generator(state: dict[str, Any]) -> Any:
    """NumPy takes the position in a generator's buffer on trust."""
    positions = (state["state"].get("pos", 0), 156 * state.get("buffer_pos", 0))
    if state["bit_generator"] not in _BIT_GENERATORS or not all(0 <= at <= 624 for at in positions):
        raise ValueError("not the state of a generator")
    bits = getattr(np.random, state["bit_generator"])(0)
    bits.state = state
    return bits


def _random_state(state: dict[str, Any]) -> Any:
    generator = np.random.RandomState(_generator(state))
    generator.set_state(state)
    return generator


def _random(state: Any) -> random.Random:
    generator = random.Random(0)
    generator.setstate(state)
    return generator


def _zone_parts(zone: dt.tzinfo) -> list[Any]:
    return [getattr(zone, "key", None) or getattr(zone, "zone", None), zone.utcoffset(None)]


def type_name(cls: type) -> str | None:
    """For the classes that are themselves data: calling one can do no harm."""
    kind = kind_of(cls)
    name = kind.name if kind and kind.cls is cls and "." in kind.name else cls.__name__
    return name if _type_named(name) is cls else None


def _type_named(name: str) -> type | None:
    if "." in name:
        return kind_named(name).cls
    cls = vars(builtins).get(name) or np.sctypeDict.get(name) or (type(None) if name == "NoneType" else None)
    is_data = isinstance(cls, type) and (kind_of(cls) or issubclass(cls, Exception) or cls is object)
    return cls if is_data else None


_DAY, _TIME = ("year", "month", "day"), ("hour", "minute", "second", "microsecond", "tzinfo")
ARRAY = Kind(
    "numpy.array", np.ndarray, lambda array: [array.shape, array.ravel().tolist()], _objects, _refill_array
)
RECORD = Kind(
    "record",
    Record,
    lambda record: [type(record).__name__, tuple(record._fields), *record],
    lambda items: _record(items[0], items[1])(items[2:]),
    holds_items=True,
)
KINDS = [
    ARRAY,
    RECORD,
    *map(_collection, (tuple, frozenset)),
    _collection(list, "extend"),
    _collection(set, "update"),
    _collection(bytearray, "extend"),
    _collection(deque, "extend")._replace(
        parts=lambda items: [items.maxlen, *items], build=lambda items: deque(items[1:], items[0])
    ),
    _mapping("mapping", dict),
    _mapping("ordered", OrderedDict),
    _mapping("counter", Counter),
    _collection(defaultdict, "update")._replace(
        parts=lambda mapping: [mapping.default_factory, *_keys_then_values(mapping)],
        build=lambda items: defaultdict(items[0], _as_dict(items[1:])),
    ),
    _collection(type({}.keys()))._replace(build=lambda items: dict.fromkeys(items).keys()),
    _collection(type({}.values()))._replace(build=lambda items: dict(enumerate(items)).values()),
    _collection(type({}.items()))._replace(build=lambda items: dict(items).items()),
    _constant("none", None),
    _constant("ellipsis", ...),
    _constant("not implemented", NotImplemented),
    Kind("bool", bool, lambda value: [value], bool),
    Kind("int", int, lambda value: [int.__format__(value, "x")], lambda digits: int(digits, 16)),
    Kind("float", float, lambda value: [float.__float__(value)], float),
    Kind("complex", complex, fields("real", "imag"), complex),
    Kind(
        "str",
        str,
        lambda text: [str.encode(text, errors="surrogatepass")],
        lambda data: data.decode(errors="surrogatepass"),
    ),
    Kind("bytes", bytes, lambda data: [np.frombuffer(data, np.uint8)], lambda array: array.tobytes()),
    Kind("range", range, fields("start", "stop", "step"), range),
    Kind("slice", slice, fields("start", "stop", "step"), slice),
    Kind("fraction", Fraction, fields("numerator", "denominator"), lambda n, d: Fraction(n, d)),
    Kind("decimal", Decimal, lambda number: [str(number)], Decimal),
    Kind("date", dt.date, fields(*_DAY), dt.date),
    Kind("time", dt.time, fields(*_TIME), dt.time),
    Kind("datetime", dt.datetime, fields(*_DAY, *_TIME), dt.datetime),
    Kind("timedelta", dt.timedelta, fields("days", "seconds", "microseconds"), dt.timedelta),
    Kind(
        "zone", dt.tzinfo, _zone_parts, lambda name, offset: ZoneInfo(name) if name else dt.timezone(offset)
    ),
    Kind("type", type, lambda cls: [type_name(cls)], _type_named),
    Kind("dtype", np.dtype, fields("str"), dtype_named),
    Kind("float64", np.float64, lambda value: [float.__float__(value)], lambda v: np.float64(float(v))),
    Kind("scalar", np.generic, lambda scalar: [np.asarray(scalar)], itemgetter(())),
    Kind(
        "random",
        random.Random,
        lambda generator: [generator.getstate()],
        _random,
        lambda old, new: old.setstate(new.getstate()),
    ),
    Kind(
        "random state",
        np.random.RandomState,
        lambda generator: [generator.get_state(legacy=False)],
        _random_state,
        lambda old, new: old.set_state(new.get_state(legacy=False)),
    ),
    Kind(
        "generator",
        np.random.Generator,
        lambda generator: [generator.bit_generator.state],
        lambda state: np.random.Generator(_generator(state)),
        lambda old, new: setattr(old.bit_generator, "state", new.bit_generator.state),
    ),
]
_BY_CLASS = {kind.cls: kind for kind in KINDS}
_BY_NAME = {kind.name: kind for kind in KINDS} | {"dict": _collection(dict)}  # pairs, in stored fingerprints


@lru_cache(maxsize=len(LIBRARIES))
def _load(library: str) -> None:
    for kind in import_module(f"grader.values.{LIBRARIES[library]}").KINDS:
        _BY_CLASS[kind.cls] = _BY_NAME[kind.name] = kind


def kind_named(name: str) -> Kind:
    if name not in _BY_NAME:
        _load(name.partition(".")[0])
    return _BY_NAME[name]


def kind_of(cls: type) -> Kind | None:
    """Of this class, or of the nearest that it derives from."""
    if type(cls) is type and (kind := _BY_CLASS.get(cls)):
        return kind
    for ancestor in cls.__mro__:
        if "__handle__" in vars(ancestor):
            return None
        if (library := str(ancestor.__module__).partition(".")[0]) in LIBRARIES:
            _load(library)
        if kind := _BY_CLASS.get(ancestor):
            return RECORD if ancestor is tuple and hasattr(cls, "_fields") else kind
    return None
