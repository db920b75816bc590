"""A dense or sparse table, read column by column. A sparse one is never made dense."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

MISSING = -1e300
"""Stands for NaN: a value below every number that the estimators accept."""

_BLOCK_CELLS = 200_000
_BLOCK_COLUMNS = 512


@dataclass(frozen=True)
class SortedBlock:
    """Neighbouring columns, each sorted by value. The rows that a column leaves out hold zero."""

    starts: np.ndarray
    values: np.ndarray
    rows: np.ndarray


class ColumnReader:
    def __init__(self, cells: Any) -> None:
        self.n_rows, self.n_columns = cells.shape
        self.is_sparse = sparse.issparse(cells)
        if self.is_sparse:
            cells = sparse.csc_array(cells, copy=cells.format == "csc")
            cells.sum_duplicates()
            cells.eliminate_zeros()
        self.cells = cells

    def take(self, rows: np.ndarray) -> "ColumnReader":
        """The table of the rows in a mask."""
        return self if rows.all() else ColumnReader(self.cells[np.flatnonzero(rows)])

    def stored(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows and values that a column stores. The other rows hold zero."""
        if not self.is_sparse:
            return np.arange(self.n_rows), _filled(self.cells[:, column])
        span = slice(*self.cells.indptr[column : column + 2])
        return self.cells.indices[span], _filled(self.cells.data[span])

    def blocks(self) -> list[range]:
        """Runs of columns that are each a modest amount of work."""
        columns = np.arange(self.n_columns)
        cells_before = self.cells.indptr[:-1] if self.is_sparse else columns * self.n_rows
        block_of = cells_before // _BLOCK_CELLS + columns // _BLOCK_COLUMNS
        firsts = np.flatnonzero(np.diff(block_of, prepend=-1)).tolist()
        return [range(first, end) for first, end in pairwise([*firsts, self.n_columns])]

    def sorted_block(self, block: range) -> SortedBlock:
        if not self.is_sparse:
            values = _filled(np.ascontiguousarray(self.cells[:, block.start : block.stop].T))
            rows = values.argsort(axis=1)
            starts = np.arange(len(block) + 1) * self.n_rows
            return SortedBlock(starts, np.take_along_axis(values, rows, axis=1).ravel(), rows.ravel())
        starts = self.cells.indptr[block.start : block.stop + 1].astype(np.int64)
        span = slice(starts[0], starts[-1])
        values = _filled(self.cells.data[span])
        order = values.argsort()
        owners = np.repeat(np.arange(len(block), dtype=np.uint16), np.diff(starts))  # sorted by radix
        order = order[owners[order].argsort(kind="stable")]
        return SortedBlock(
            starts - starts[0], values[order], self.cells.indices[span][order].astype(np.int64)
        )


def _filled(values: np.ndarray) -> np.ndarray:
    return np.fmax(values, MISSING)
