"""Matching one table to another's header, by the names of attributes and labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekaplugin.data.dataset import UNSEEN, Attribute, Dataset
from wekaplugin.errors import DataError


def align(data: Dataset, header: Sequence[Attribute]) -> Dataset:
    """`data` with the columns and label codes of `header`. A label that it lacks becomes `UNSEEN`."""
    header = tuple(header)
    if data.attributes == header:
        return data
    positions = {name: j for j, name in enumerate(data.names)}
    if absent := [attribute.name for attribute in header if attribute.name not in positions]:
        more = f" and {len(absent) - 5} more" if len(absent) > 5 else ""
        raise DataError(f"missing attribute {', '.join(map(repr, absent[:5]))}{more}", data.source)
    data = data.select([positions[attribute.name] for attribute in header])
    recoded = {
        j: _recode(data.column(j), found, wanted, data.source)
        for j, (found, wanted) in enumerate(zip(data.attributes, header, strict=True))
        if (found.kind, found.labels) != (wanted.kind, wanted.labels)
    }
    return replace(data, attributes=header, values=_with_columns(data, recoded))


def _recode(codes: np.ndarray, found: Attribute, wanted: Attribute, source: str | None) -> np.ndarray:
    known = ~np.isnan(codes)
    if not known.any():  # an empty column has no type of its own
        return codes
    if {found.kind, wanted.kind} - {"nominal", "string"}:
        raise DataError(
            f"attribute {wanted.name!r} is {found.kind}, but was {wanted.kind} in training", source
        )
    code_of = {label: code for code, label in enumerate(wanted.labels)}
    # The extra entry is the one that UNSEEN, being -1, picks.
    translation = np.array([*(code_of.get(label, UNSEEN) for label in found.labels), UNSEEN])
    result = codes.copy()
    result[known] = translation[codes[known].astype(np.intp)]
    return result


def _with_columns(data: Dataset, columns: dict[int, np.ndarray]) -> object:
    if not data.is_sparse:
        for j, column in columns.items():
            data.values[:, j] = column  # `select` made this copy
        return data.values
    from scipy import sparse

    kept = [j for j in range(len(data.attributes)) if j not in columns]
    blocks = [data.values[:, kept], *(sparse.csc_array(column[:, None]) for column in columns.values())]
    return sparse.hstack(blocks, format="csr")[:, np.argsort([*kept, *columns])]
