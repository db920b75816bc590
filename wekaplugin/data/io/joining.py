"""One dataset from a file's chunks, in little more memory than the result needs."""

from array import array
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from wekaplugin.data.dataset import Dataset
from wekaplugin.data.io import limits
from wekaplugin.data.schema.alignment import recoded


def join(chunks: Iterable[Dataset]) -> Dataset:
    """Labels that only later chunks have are appended. The result is sparse if any chunk is."""
    chunks = iter(chunks)
    first, second = next(chunks), next(chunks, None)
    if second is None and not first.is_sparse:
        limits.check_cells(first.values.size, first.source)
        return first
    rows = _Growing()
    labels: dict[int, dict[str, int]] = {}
    for chunk in chain([first] if second is None else [first, second], chunks):
        translations = {}
        if chunk.attributes is not first.attributes:
            for j, (attribute, original) in enumerate(zip(chunk.attributes, first.attributes, strict=True)):
                if attribute.labels != original.labels:
                    if j not in labels:
                        labels[j] = {label: code for code, label in enumerate(original.labels)}
                    codes = labels[j]
                    translations[j] = [codes.setdefault(text, len(codes)) for text in attribute.labels]
        rows.add(recoded(chunk, translations), chunk.weights)
        limits.check_cells(len(rows.cells), chunk.source)
    attributes = tuple(
        replace(attribute, labels=tuple(labels[j])) if j in labels else attribute
        for j, attribute in enumerate(first.attributes)
    )
    values = rows.values(len(attributes))
    return replace(first, attributes=attributes, values=values, weights=np.frombuffer(rows.weights))


class _Growing:
    """The standard library's arrays grow in place, where joining numpy's would need the memory twice."""

    def __init__(self) -> None:
        self.cells = array("d")
        self.weights = array("d")
        self._columns = array("i")
        self._ends = array("i")

    def add(self, values: Any, weights: np.ndarray) -> None:
        if sparse.issparse(values) and not self._ends:
            earlier = self.values(values.shape[1])
            self.cells, self._ends = array("d"), array("i", [0])
            self._add_sparse(earlier)
        if self._ends:
            self._add_sparse(values)
        else:
            _extend(self.cells, values)
        _extend(self.weights, weights)

    def values(self, width: int) -> Any:
        cells, shape = np.frombuffer(self.cells), (len(self.weights), width)
        if not self._ends:
            return cells.reshape(shape)
        columns, ends = np.frombuffer(self._columns, np.intc), np.frombuffer(self._ends, np.intc)
        return sparse.csr_array((cells, columns, ends), shape)

    def _add_sparse(self, values: Any) -> None:
        values = sparse.csr_array(values)
        values.eliminate_zeros()
        _extend(self._ends, values.indptr[1:] + len(self.cells))
        _extend(self._columns, values.indices)
        _extend(self.cells, values.data)


def _extend(target: array, values: np.ndarray) -> None:
    target.frombytes(np.ascontiguousarray(values, target.typecode).reshape(-1).view(np.uint8))  # type: ignore[arg-type]
