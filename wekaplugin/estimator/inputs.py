"""Whatever a caller passes as X or y, turned into checked cells. The mathematics trusts the result."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from wekaplugin.data.dataset import HABITS_MARK, TEXT_MARK, Attribute, Dataset, Habits
from wekaplugin.data.partitions import is_partitioned
from wekaplugin.data.schema.frames import (
    as_numbers,
    as_pandas,
    encode_categories,
    encode_quantities,
    holds_labels,
    holds_times,
    label_text,
    with_natural_dtype,
)
from wekaplugin.data.schema.spellings import is_value
from wekaplugin.data.schema.words import holds_sentences
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.estimator.names import chosen_columns

LARGEST_VALUE = 1e150
"""Squares of larger numbers overflow float64."""

_FEW_LABELS = 10


def as_table(X: Any, *, accept_sparse: bool) -> Any:
    """A Dataset, DataFrame, CSR array or two-dimensional array, with scikit-learn's messages otherwise."""
    if isinstance(X := as_pandas(X), Dataset | pd.DataFrame):
        return X
    if is_partitioned(X):
        raise DataError("X is a Dask DataFrame, which this step cannot take; pass X.compute(), or a sample")
    if hasattr(X, "collect_schema"):
        raise DataError("X is a lazy frame; pass X.collect()")
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # or a list that mixes text and numbers would become all text
    return check_array(
        X, accept_sparse="csr" if accept_sparse else False, dtype=None, ensure_all_finite=False
    )


def nominal_columns(categorical_features: Any, table: Any, names: Sequence[str]) -> set[str]:
    """The names that `categorical_features` makes nominal, besides the columns whose dtype does."""
    if categorical_features is None or isinstance(categorical_features, str):
        if categorical_features not in (None, "from_dtype"):
            raise OptionError("categorical_features must be 'from_dtype', names, indices or a mask")
        return set()
    if isinstance(mask := categorical_features, pd.Series) and mask.dtype == bool:
        categorical_features = mask.index[mask]  # by name, in whatever order
    return chosen_columns(
        np.ravel(np.array(categorical_features, object)), "categorical_features", table, names
    )


def text_columns(text_features: Any, table: Any, names: Sequence[str]) -> set[str]:
    """The names that `text_features` makes free text, besides those that `Dataset.xy` has marked."""
    marked = set(table.attrs.get(TEXT_MARK, ())) if isinstance(table, pd.DataFrame) else set()
    chosen = np.ravel(np.array([] if text_features is None else text_features, object))
    return marked.intersection(names) | chosen_columns(chosen, "text_features", table, names)


def encode(
    table: Any,
    names: Sequence[str],
    nominal: Collection[str],
    trained: Sequence[Attribute] = (),
    texts: Collection[str] = (),
    order: Literal["C", "F"] = "C",
) -> Dataset:
    """The cells of a table from `as_table`, with the columns in `nominal` as labels, and `texts` as text.

    `trained` says what the columns were in training, if this is not the training table.
    """
    nominal = {*nominal, *texts}
    has_dates = any(attribute.kind == "date" for attribute in trained)
    if isinstance(table, Dataset):
        data = table
    elif sparse.issparse(table):
        if nominal:
            raise DataError("a sparse matrix holds numbers only; pass a DataFrame for nominal columns")
        cells = sparse.csr_array(table)
        cells = sparse.csr_array((as_numbers(cells.data), cells.indices, cells.indptr), cells.shape)
        data = Dataset(tuple(map(Attribute, names)), cells, np.ones(table.shape[0]))
    elif isinstance(table, np.ndarray) and not (nominal or has_dates or holds_times(table)):
        data = Dataset(tuple(map(Attribute, names)), as_numbers(table), np.ones(len(table)))
    else:
        data = _encode_columns(table, names, nominal, bool(trained), np.empty(table.shape, order=order))
    _check_finite(data)
    if texts:
        data = data.with_texts(j for j, name in enumerate(data.names) if name in texts)
    return data


def warn_of_sentences(data: Dataset) -> None:
    for j, attribute in enumerate(data.attributes):
        if attribute.is_nominal and holds_sentences(attribute, data.column(j)):
            warnings.warn(
                f"column {attribute.name!r} holds sentences, and each is read as one label; the Pooled "
                "estimators and SNB learn from its words if it is in text_features (-text)",
                DataWarning,
                stacklevel=2,
            )


def encode_numeric_target(y: Any) -> tuple[Attribute, np.ndarray]:
    """The attribute and cells of a regression target. NaN is missing."""
    name = _target_name(y := as_pandas(y))
    column = with_natural_dtype(y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True)))
    if isinstance(column.dtype, pd.CategoricalDtype) or types.infer_dtype(column) == "string":
        raise DataError(f"the target {name!r} is nominal, but this scheme needs a numeric one; try SNB")
    target, cells = encode_quantities(column, name)
    _check_finite(Dataset((target,), cells[:, None], np.ones(len(cells))))
    return target, cells


def encode_nominal_target(y: Any) -> tuple[Attribute, np.ndarray, np.ndarray]:
    """The attribute, cells and classes of a classification target. NaN is missing.

    The classes are sorted, as scikit-learn's scorers assume, and the attribute's labels follow them.
    """
    name = _target_name(y := as_pandas(y))
    column = np.asarray(y) if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
    known = ~pd.isna(column)
    labels = column[known]
    if labels.dtype == object and isinstance(y, pd.Series):
        labels = with_natural_dtype(pd.Series(labels).infer_objects()).to_numpy()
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


def _encode_columns(
    table: Any, names: Sequence[str], nominal: Collection[str], is_new: bool, cells: np.ndarray
) -> Dataset:
    is_frame = isinstance(table, pd.DataFrame)
    attributes, habits = [], table.attrs.get(HABITS_MARK, {}) if is_frame else {}
    for j, name in enumerate(names):
        column = table.iloc[:, j] if is_frame else pd.Series(table[:, j])
        if name in nominal:
            attribute, cells[:, j] = encode_categories(column, name)
        else:
            column = with_natural_dtype(column)
            stands_for_numbers = is_new and types.infer_dtype(column) == "boolean"
            if is_frame and holds_labels(column) and not stands_for_numbers:
                attribute, cells[:, j] = encode_categories(column, name)
                if not is_new and not isinstance(column.dtype, pd.CategoricalDtype):
                    _warn_of_written_values(attribute)
            else:
                attribute, cells[:, j] = encode_quantities(column, name)
        attributes.append(replace(attribute, habits=Habits(**habits[name])) if name in habits else attribute)
    return Dataset(tuple(attributes), cells, np.ones(len(cells)))


def _warn_of_written_values(attribute: Attribute) -> None:
    """One word among numbers, or a file read as text, is enough to turn them all into labels."""
    some = attribute.labels[:: len(attribute.labels) // 50 + 1]
    if len(values := list(filter(is_value, some))) > max(_FEW_LABELS, len(some) / 2):
        warnings.warn(
            f"column {attribute.name!r} holds text, so values such as {values[0]!r} are read as labels; "
            "convert it to numbers or dates, or list it in categorical_features",
            DataWarning,
            stacklevel=2,
        )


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
