"""What a column in memory means, whichever library or dtype holds it."""

from datetime import date, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from wekaplugin.data.dataset import DURATION, Attribute, Habits
from wekaplugin.errors import DataError

_CELLS_AT_ONCE = 16_384  # they stay in the cache


def as_pandas(holder: Any) -> Any:
    """A frame or column of polars, Arrow or their like as one of pandas. Anything else is left as it is."""
    if not hasattr(holder, "to_pandas"):
        return holder
    # One null would turn whole numbers into floats, which cannot tell long codes apart.
    is_arrow = type(holder).__module__.startswith(("polars.", "pyarrow."))
    try:
        converted = holder.to_pandas(integer_object_nulls=True) if is_arrow else holder.to_pandas()
    except ValueError as error:
        raise DataError(f"a column has a type that pandas lacks, such as Int128; cast it ({error})") from None
    if isinstance(converted, pd.Series):
        return _without_declared_order(converted)
    for j, dtype in enumerate(converted.dtypes):
        if isinstance(dtype, pd.CategoricalDtype):
            converted.isetitem(j, _without_declared_order(converted.iloc[:, j]))
    return converted


def with_natural_dtype(column: pd.Series) -> pd.Series:
    """Objects that are all numbers, all dates or all durations get the dtype of such."""
    column = _unwrapped(column)
    if column.dtype != object or types.infer_dtype(column) in ("string", "boolean"):
        return column
    known = column.notna()
    if not (found := set(map(type, column[known].to_numpy()))):
        return column
    if all(issubclass(kind, timedelta | np.timedelta64) for kind in found):
        return pd.to_timedelta(column.where(known, None))
    if all(issubclass(kind, Real | Decimal) for kind in found):
        return pd.Series(as_numbers(column.to_numpy()), name=column.name)
    if all(issubclass(kind, date | np.datetime64) for kind in found):
        return pd.to_datetime(column.where(known, None), utc=True)
    return column.where(known, pd.NaT).infer_objects() if found == {pd.Period} else column


def holds_labels(column: pd.Series) -> bool:
    return column.dtype.kind in "ObUS" and not isinstance(column.dtype, pd.PeriodDtype)


def holds_times(array: np.ndarray) -> bool:
    """Whether an array of objects has any date or duration."""
    found = set(map(type, array.flat)) if array.dtype == object else ()
    return any(
        issubclass(kind, date | timedelta | np.datetime64 | np.timedelta64 | pd.Period) for kind in found
    )


def encode_quantities(column: pd.Series, name: str) -> tuple[Attribute, np.ndarray]:
    """The attribute and the cells of numbers or dates. A duration is its seconds, a period its start."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if types.is_datetime64_any_dtype(column):
        instants = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("datetime64[ms]")
        return Attribute(name, "date"), np.where(np.isnat(instants), np.nan, instants.astype(np.int64))
    if column.dtype.kind == "m":
        return Attribute(name, habits=Habits(unit=DURATION)), as_numbers(column.dt.total_seconds().to_numpy())
    return Attribute(name), as_numbers(column.to_numpy())


def encode_categories(column: pd.Series, name: str) -> tuple[Attribute, np.ndarray]:
    """The attribute and the cells of labels: sorted, unless the dtype declares their order."""
    try:
        categorical = _unwrapped(column).astype("category").cat
    except TypeError:
        raise DataError(f"column {name!r} holds lists or other nested values; flatten or drop it") from None
    values = categorical.categories
    texts = [
        label_text(value)
        for value in (as_numbers(values.to_numpy()) if values.dtype == np.float32 else values)
    ]
    code_of = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    codes = np.array([*(code_of[text] for text in texts), np.nan])
    habits = Habits(is_ordered=bool(categorical.ordered))
    return Attribute(name, "nominal", tuple(code_of), habits=habits), codes[categorical.codes]


def as_numbers(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "c":
        raise DataError("Complex data not supported")
    if array.dtype in (np.float16, np.float32):
        return as_written(array)
    if array.dtype == object:
        array = np.where(pd.isna(array), np.nan, array)
    try:
        return np.ascontiguousarray(array, dtype=np.float64)
    except (ValueError, OverflowError) as error:
        raise DataError(f"{error}; pass a DataFrame, or list the column in categorical_features") from None


def as_written(singles: np.ndarray) -> np.ndarray:
    """The short decimals that they stand for, where they have one. As a double, 7.3 would be 7.3000002."""
    about, cells = np.finfo(singles.dtype), np.ravel(singles)
    # For each sign and binary exponent, the finest decimal step that is coarser than the type's own.
    exponents = np.tile(np.arange(2**about.nexp) - about.maxexp + 2, 2)
    digits = np.floor(-np.log10(2.0) * (exponents - about.nmant - 1))
    ups, downs = 10 ** np.maximum(digits, 0), 10 ** np.maximum(-digits, 0)
    found = np.empty(len(cells))
    with np.errstate(all="ignore"):
        for start in range(0, len(cells), _CELLS_AT_ONCE):
            own, short = cells[start : start + _CELLS_AT_ONCE], found[start : start + _CELLS_AT_ONCE]
            kinds = (own.view(f"u{own.itemsize}") >> about.nmant).astype(np.intp)
            up, is_large = ups.take(kinds), not np.abs(own).max() < 2**about.nmant
            np.divide(np.rint(own * up), up, out=short)
            if is_large:
                np.copyto(short, np.rint(own / (down := downs.take(kinds))) * down, where=down > 1)
            np.copyto(short, own, where=short.astype(own.dtype) != own)
    return found.reshape(singles.shape)


def label_text(value: Any) -> str:
    """A label's name. 1 and 1.0 are one label, since one missing value turns a column's ints into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, Decimal):
        return text.rstrip("0").rstrip(".") if "." in (text := f"{value:f}") else text
    return str(value)


def _unwrapped(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.ArrowDtype):
        return column
    plain = column.array.__arrow_array__().to_pandas(integer_object_nulls=True)
    return _without_declared_order(plain).rename(column.name)


def _without_declared_order(column: pd.Series) -> pd.Series:
    """Arrow's unordered dictionaries only save memory, so they mean what the plain texts would."""
    if not isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.ordered:
        return column
    used = column.cat.remove_unused_categories()
    return used.cat.reorder_categories(used.cat.categories.sort_values())
