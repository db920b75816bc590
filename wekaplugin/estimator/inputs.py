"""Whatever a caller passes as X or y, turned into checked cells. The mathematics trusts the result."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.frames import label_text
from wekaplugin.errors import DataError, OptionError

LARGEST_VALUE = 1e150
"""Squares of larger numbers overflow float64."""


def as_table(X: Any, *, accept_sparse: bool) -> Any:
    """A Dataset, DataFrame, CSR array or two-dimensional array, with scikit-learn's messages otherwise."""
    if isinstance(X, Dataset | pd.DataFrame):
        return X
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # or a list that mixes text and numbers would become all text
    return check_array(
        X, accept_sparse="csr" if accept_sparse else False, dtype=None, ensure_all_finite=False
    )


def column_names(table: Any) -> list[str] | None:
    """The table's own names, if it has any."""
    if isinstance(table, Dataset):
        return table.names
    if isinstance(table, pd.DataFrame) and all(isinstance(name, str) for name in table.columns):
        if table.columns.has_duplicates:
            raise DataError(f"the column name {table.columns[table.columns.duplicated()][0]!r} is used twice")
        return list(table.columns)
    return None


def nominal_columns(categorical_features: Any, names: Sequence[str]) -> set[str]:
    """The names that `categorical_features` makes nominal, besides the columns whose dtype does."""
    if categorical_features is None or isinstance(categorical_features, str):
        if categorical_features not in (None, "from_dtype"):
            raise OptionError("categorical_features must be 'from_dtype', names, indices or a mask")
        return set()
    chosen = np.asarray(categorical_features)
    try:
        found = set(chosen if chosen.dtype.kind in "UO" or not chosen.size else np.array(names)[chosen])
    except IndexError as error:
        raise OptionError(f"categorical_features does not fit the columns: {error}") from None
    if unknown := found - set(names):
        raise OptionError(f"categorical_features names no column: {sorted(map(str, unknown))}")
    return found


def encode(table: Any, names: Sequence[str], nominal: Collection[str]) -> Dataset:
    """The cells of a table from `as_table`, with the columns in `nominal` read as labels."""
    if isinstance(table, Dataset):
        data = table
    elif sparse.issparse(table):
        if nominal:
            raise DataError("a sparse matrix holds numbers only; pass a DataFrame for nominal columns")
        cells = sparse.csr_array(table, dtype=np.float64)
        data = Dataset(tuple(map(Attribute, names)), cells, np.ones(table.shape[0]))
    elif isinstance(table, np.ndarray) and not nominal:
        data = Dataset(tuple(map(Attribute, names)), _numbers(table), np.ones(len(table)))
    else:
        data = _encode_columns(table, names, nominal)
    _check_finite(data)
    return data


def encode_numeric_target(y: Any) -> tuple[Attribute, np.ndarray]:
    """The attribute and cells of a regression target. NaN is missing."""
    name = _target_name(y)
    if isinstance(y, pd.Series) and types.is_datetime64_any_dtype(y):
        return _encode_column(y, name, is_nominal=False)
    column = y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
    if isinstance(column.dtype, pd.CategoricalDtype) or types.infer_dtype(column) == "string":
        raise DataError(f"the target {name!r} is nominal, but this scheme needs a numeric one; try SNB")
    cells = _numbers(np.asarray(column))
    _check_finite(Dataset((Attribute(name),), cells[:, None], np.ones(len(cells))))
    return Attribute(name), cells


def encode_nominal_target(y: Any) -> tuple[Attribute, np.ndarray, np.ndarray]:
    """The attribute, cells and classes of a classification target. NaN is missing.

    The classes are sorted, as scikit-learn's scorers assume, and the attribute's labels follow them.
    """
    name = _target_name(y)
    column = np.asarray(y) if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
    known = ~pd.isna(column)
    labels = column[known]
    if labels.dtype == object and isinstance(y, pd.Series):
        labels = pd.Series(labels).infer_objects().to_numpy()
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise DataError(f"the target {name!r} holds an infinity")
    if len(labels) and not isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    cells = np.full(len(column), np.nan)
    cells[known] = codes
    return Attribute(name, "nominal", tuple(map(label_text, classes))), cells, classes


def encode_weights(sample_weight: Any, data: Dataset) -> Dataset:
    """`data` with `sample_weight`, if given, as its weights."""
    if sample_weight is None:
        return data
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (len(data),):
        raise DataError(f"sample_weight has shape {weights.shape}, but there are {len(data)} rows")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise DataError("sample_weight must be finite and not negative")
    return replace(data, weights=weights)


def _target_name(y: Any) -> str:
    if y is None:
        raise DataError("this estimator requires y to be passed, but the target y is None")
    name = getattr(y, "name", None)
    return name if isinstance(name, str) else "y"


def _encode_columns(table: Any, names: Sequence[str], nominal: Collection[str]) -> Dataset:
    is_frame = isinstance(table, pd.DataFrame)
    cells = np.empty(table.shape)
    attributes = []
    for j, name in enumerate(names):
        column = table.iloc[:, j] if is_frame else pd.Series(table[:, j])
        is_nominal = name in nominal or (is_frame and _holds_labels(column))
        attribute, cells[:, j] = _encode_column(column, name, is_nominal)
        attributes.append(attribute)
    return Dataset(tuple(attributes), cells, np.ones(len(cells)))


def _holds_labels(column: pd.Series) -> bool:
    return column.dtype.kind in "ObUS"


def _encode_column(column: pd.Series, name: str, is_nominal: bool) -> tuple[Attribute, np.ndarray]:
    if is_nominal:
        categorical = column.astype("category").cat
        texts = [label_text(value) for value in categorical.categories]
        code_of = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        codes = np.array([*(code_of[text] for text in texts), np.nan])
        return Attribute(name, "nominal", tuple(code_of)), codes[categorical.codes]
    if types.is_datetime64_any_dtype(column):
        instants = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("datetime64[ms]")
        return Attribute(name, "date"), np.where(np.isnat(instants), np.nan, instants.astype(np.int64))
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    return Attribute(name), _numbers(column.to_numpy())


def _numbers(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "c":
        raise DataError("Complex data not supported")
    if array.dtype == object:
        array = np.where(pd.isna(array), np.nan, array)
    try:
        return np.ascontiguousarray(array, dtype=np.float64)
    except ValueError as error:
        raise DataError(f"{error}; pass a DataFrame, or list the column in categorical_features") from None


def _check_finite(data: Dataset) -> None:
    cells = data.values.data if data.is_sparse else data.values
    too_large = (cells > LARGEST_VALUE) | (cells < -LARGEST_VALUE)
    if too_large.any():
        first = int(np.argmax(too_large))
        column = data.values.indices[first] if data.is_sparse else first % len(data.attributes)
        name = data.attributes[column].name
        raise DataError(
            f"attribute {name!r} holds an infinity or a value beyond {LARGEST_VALUE:g}", data.source
        )
