"""Matching one table to another's header, by the names of attributes and labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse

from wekaplugin.data.dataset import LABELLED, UNSEEN, Attribute, Dataset, Habits
from wekaplugin.data.schema.spellings import java_number
from wekaplugin.errors import DataError


def align(data: Dataset, header: Sequence[Attribute]) -> Dataset:
    """`data` with the columns and label codes of `header`. A label that it lacks becomes `UNSEEN`.

    A model's header keeps no texts, so there the rows keep their own.
    """
    header = tuple(header)
    if data.names != [attribute.name for attribute in header]:
        data = data.select(positions(data.names, header, data.source))
    data = without_missing(data, {j: attribute.habits for j, attribute in enumerate(header)})
    if data.attributes == header:
        return data
    header = tuple(
        replace(wanted, labels=found.labels) if wanted.kind == "string" and not wanted.labels else wanted
        for found, wanted in zip(data.attributes, header, strict=True)
    )
    translations = {}
    for j, (found, wanted) in enumerate(zip(data.attributes, header, strict=True)):
        if (found.kind, found.labels) == (wanted.kind, wanted.labels):
            continue
        if found.kind in LABELLED and wanted.kind in LABELLED:
            code_of = {label: code for code, label in enumerate(wanted.labels)}
            translations[j] = [code_of.get(label, UNSEEN) for label in found.labels]
        elif not np.isnan(data.column(j)).all():  # an empty column has no type of its own
            cause = f"attribute {wanted.name!r} is {found.kind}, but was {wanted.kind} in training"
            raise DataError(cause, data.source)
    return replace(data, attributes=header, values=recoded(data, translations))


def without_missing(data: Dataset, habits: Mapping[int, Habits]) -> Dataset:
    """`data` with no value where a column holds one of its words or codes for that."""
    attributes, functions = list(data.attributes), dict[int, Callable[[np.ndarray], np.ndarray]]()
    for j, own in ((j, own) for j, own in habits.items() if own.missing):
        labels, codes = attributes[j].labels, own.codes
        if attributes[j].kind == "numeric" and codes:
            functions[j] = partial(_without, codes)
        elif not all(
            kept := [x not in own.missing and not (codes and java_number(x) in codes) for x in labels]
        ):
            attributes[j] = replace(attributes[j], labels=tuple(compress(labels, kept)))
            functions[j] = partial(_translated, np.r_[np.where(kept, np.cumsum(kept) - 1, np.nan), UNSEEN])
    return replace(data, attributes=tuple(attributes), values=mapped(data, functions)) if functions else data


def without_codes(data: Dataset, codes: Mapping[int, Sequence[float]]) -> Dataset:
    return replace(data, values=mapped(data, {j: partial(_without, own) for j, own in codes.items()}))


def merge_labels(train: Dataset, test: Dataset) -> tuple[Dataset, Dataset]:
    """Both tables under one header: that of `train`, with the labels that only `test` has appended."""
    found = {attribute.name: attribute for attribute in test.attributes}
    header = tuple(
        replace(attribute, labels=tuple(dict.fromkeys(attribute.labels + found[attribute.name].labels)))
        if attribute.kind in LABELLED and attribute.name in found
        else attribute
        for attribute in train.attributes
    )
    return replace(train, attributes=header), align(test, header)


def positions(names: Sequence[str], header: Sequence[Attribute], source: str | None) -> list[int]:
    """Where each attribute of `header` stands among `names`."""
    position = {name: j for j, name in enumerate(names)}
    if absent := [attribute.name for attribute in header if attribute.name not in position]:
        more = f" and {len(absent) - 5} more" if len(absent) > 5 else ""
        raise DataError(f"missing attribute {', '.join(map(repr, absent[:5]))}{more}", source)
    return [position[attribute.name] for attribute in header]


def recoded(data: Dataset, translations: Mapping[int, Sequence[float]]) -> Any:
    """The cells of `data`, with code c of column j replaced by ``translations[j][c]``."""
    # The extra entry is the one that UNSEEN, being -1, picks.
    return mapped(data, {j: partial(_translated, np.append(t, UNSEEN)) for j, t in translations.items()})


def mapped(data: Dataset, functions: Mapping[int, Callable[[np.ndarray], np.ndarray]]) -> Any:
    """The cells of `data`, with ``functions[j]`` applied to column j. A sparse table stays sparse."""
    if not functions:
        return data.values
    if not data.is_sparse:
        values = data.values.copy(order="K")
        for j, function in functions.items():
            values[:, j] = function(values[:, j])
        return values
    by_column = sparse.csc_array(data.values, copy=True)
    filled = []
    for j, function in functions.items():
        stored = slice(*by_column.indptr[j : j + 2])
        by_column.data[stored] = function(by_column.data[stored])
        if (left_out := function(np.zeros(1))[0]) != 0:
            rows = np.setdiff1d(np.arange(len(data), dtype=np.int32), by_column.indices[stored])
            filled.append((np.full(len(rows), left_out), rows, np.full(len(rows), j, dtype=np.int32)))
    values = by_column.tocsr()
    if filled:
        cells, rows, columns = map(np.concatenate, zip(*filled, strict=True))
        values = values + sparse.csr_array((cells, (rows, columns)), values.shape)
    values.eliminate_zeros()
    return values


def _translated(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    missing = np.isnan(codes)
    return np.where(missing, np.nan, table[np.where(missing, -1, codes).astype(np.intp)])


def _without(codes: Sequence[float], cells: np.ndarray) -> np.ndarray:
    return np.where(np.isin(cells, codes), np.nan, cells)
