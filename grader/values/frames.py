"""pandas objects as data, with their labels and dtypes."""

import re
from typing import Any

import numpy as np
import pandas as pd

from grader.values.kinds import Kind, fields

_DTYPE = re.compile(r"\w+|(period|interval|Sparse|\w+(?=\[pyarrow))\[[\w\[\], .-]+\]")


def _values(labelled: Any) -> Any:
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def _frame_parts(frame: Any) -> list[Any]:
    dtypes = set(frame.dtypes)
    if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype):
        return [frame.index, frame.columns, frame.to_numpy().T]
    return [frame.index, frame.columns, [_values(column) for _, column in frame.items()]]


def _contents(table: Any) -> list[Any]:
    """From pandas's own blocks: going through the columns takes ten times as long."""
    blocks = ((block.mgr_locs.as_array.tobytes(), _entries(block.values)) for block in table._mgr.blocks)
    return [table.name if table.ndim == 1 else None, *map(_labels, table.axes), *blocks]


def _labels(index: Any) -> Any:
    if type(index) is pd.RangeIndex:
        return index.start, index.stop, index.step, index.name
    return (_entries(index._values), index.name) if type(index) is pd.Index else index


def _entries(values: Any) -> Any:
    """Each text remembers its hash, so a column of them need not be read again."""
    if type(values) is pd.arrays.StringArray:
        return hash(tuple(values._ndarray.tolist())), values.dtype.na_value is pd.NA
    return values


def _frame(index: Any, columns: Any, values: Any) -> Any:
    if isinstance(values, np.ndarray):
        return pd.DataFrame(values.T, index, columns, dtype=values.dtype, copy=False)
    rows = pd.RangeIndex(len(index))  # labels may repeat, and could not be aligned
    series = {
        at: _series(rows, None, each) if each.dtype == object else each for at, each in enumerate(values)
    }
    if any(len(each) != len(rows) for each in values):
        raise ValueError("the labels do not fit")
    frame = pd.DataFrame(series, rows, copy=False)
    frame.index, frame.columns = index, columns
    return frame


def _series(index: Any, name: Any, values: Any) -> Any:
    if len(values) != len(index):  # pandas would repeat a single value
        raise ValueError("the labels do not fit")
    return pd.Series(values, index, values.dtype, name, copy=False)


def _index(values: Any, name: Any, frequency: str | None) -> Any:
    index = pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    if frequency and isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        index.freq = frequency
    return index


def _dtype(name: str) -> Any:
    if not _DTYPE.fullmatch(name):
        raise ValueError(name)
    return pd.api.types.pandas_dtype(name)


def _masked(cls: type) -> Kind:
    return Kind(
        f"pandas.{cls.__name__}",
        cls,
        lambda array: [array.to_numpy(array.dtype.numpy_dtype, na_value=False), array.isna()],
        cls,
    )


def _extension_parts(array: Any) -> list[Any]:
    return [array.dtype, array.to_numpy(object, na_value=None).tolist()]


def _zone_of(moments: Any) -> list[Any]:
    """Before version 3, pandas looks a name up in pytz, whose zones equal no others."""
    return [moments.tz, hasattr(moments.tz, "localize")]


def _in_zone(moments: Any, zone: Any, by_name: bool) -> Any:
    if isinstance(zone, str):  # pandas would take it for the name of a file
        raise TypeError(zone)
    zone = getattr(zone, "key", zone) if by_name else zone
    return moments.tz_localize("UTC").tz_convert(zone) if zone else moments


def _refill(old: Any, new: Any) -> None:
    old.__init__(new)


KINDS = [
    Kind("pandas.frame", pd.DataFrame, _frame_parts, _frame, _refill, contents=_contents),
    Kind(
        "pandas.series",
        pd.Series,
        lambda each: [each.index, each.name, _values(each)],
        _series,
        _refill,
        contents=_contents,
    ),
    Kind(
        "pandas.index",
        pd.Index,
        lambda index: [_values(index), index.name, getattr(index, "freqstr", None)],
        _index,
    ),
    Kind(
        "pandas.range",
        pd.RangeIndex,
        lambda index: [range(index.start, index.stop, index.step), index.name],
        pd.RangeIndex.from_range,
    ),
    Kind(
        "pandas.levels",
        pd.MultiIndex,
        lambda index: [list(index.levels), list(index.codes), list(index.names)],
        lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
    ),
    Kind(
        "pandas.categorical",
        pd.Categorical,
        fields("codes", "dtype"),
        lambda codes, dtype: pd.Categorical.from_codes(codes, dtype=dtype),
    ),
    Kind(
        "pandas.moments",
        pd.arrays.DatetimeArray,
        lambda array: [(array.tz_convert(None) if array.tz else array).to_numpy(), *_zone_of(array)],
        lambda moments, *zone: _in_zone(pd.array(moments), *zone),
    ),
    *map(_masked, (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)),
    Kind(
        "pandas.extension",
        pd.api.extensions.ExtensionArray,
        _extension_parts,
        lambda dtype, items: pd.array(items, dtype=_dtype(str(dtype)) if type(dtype) is str else dtype),
        contents=lambda array: [str(array.dtype), np.asarray(array, object).tolist()],
    ),
    Kind("pandas.dtype", pd.api.extensions.ExtensionDtype, lambda dtype: [str(dtype)], _dtype),
    Kind("pandas.categories", pd.CategoricalDtype, fields("categories", "ordered"), pd.CategoricalDtype),
    Kind(
        "pandas.zoned",
        pd.DatetimeTZDtype,
        lambda dtype: [pd.Timestamp(0, tz=dtype.tz).as_unit(dtype.unit)],
        lambda moment: pd.DatetimeTZDtype(moment.unit, moment.tz),
    ),
    Kind(
        "pandas.timestamp",
        pd.Timestamp,
        lambda moment: [moment.asm8, *_zone_of(moment)],
        lambda moment, *zone: _in_zone(pd.Timestamp(moment), *zone),
    ),
    Kind("pandas.timedelta", pd.Timedelta, fields("asm8"), pd.Timedelta),
    Kind(
        "pandas.period",
        pd.Period,
        fields("ordinal", "freqstr"),
        lambda ordinal, frequency: pd.Period(ordinal=ordinal, freq=frequency),
    ),
    Kind("pandas.interval", pd.Interval, fields("left", "right", "closed"), pd.Interval),
    Kind("pandas.na", type(pd.NA), lambda _: [], lambda: pd.NA),
    Kind("pandas.nat", type(pd.NaT), lambda _: [], lambda: pd.NaT),
]
