"""The training rows, arranged once for the kernel.

A term depends on a row only through its value, and real columns repeat their values. So the kernel computes
one table entry (a factor for each grid point) per distinct value, and a row merely multiplies its entries.
Rows are cut into blocks, and each block's attributes into panels whose entries fit in the cache together.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekaplugin.data.units import power_of_two_near

BATCH = 32
"""Distinct values that are tabulated side by side."""

QUAD = 4
"""Factors that can be multiplied before float32 may overflow. A panel is made of whole quads."""

NEUTRAL = 0
"""The entry that says nothing: it serves missing values, and fills the last quad."""

LOOKAHEAD = 4 * QUAD
"""Entries are fetched this far ahead of their use, since a large table lies beyond the nearest caches."""

BLOCK_ROWS = 1536
PANEL_ENTRIES = 1536


class KernelLayout(NamedTuple):
    """Attributes are numbered with the numeric ones first; `columns` says where each is in a table."""

    columns: np.ndarray
    numeric_count: int
    centres: np.ndarray  # a numeric value is kept as (x - centre) / spread, to suit float32
    spreads: np.ndarray
    values: np.ndarray  # the sorted distinct values of each attribute in each block
    segments: np.ndarray  # [block, attribute]: start in `values`, count, first entry
    panels: np.ndarray  # block, first row, rows, first attribute, end attribute, start in `entries`
    entries: np.ndarray  # for each panel, row and attribute: the entry of the row's value
    targets: np.ndarray  # in `unit`s
    unit: float
    weights: np.ndarray  # their sum is 1

    @property
    def table_size(self) -> int:
        return int((self.segments[..., 1] + self.segments[..., 2]).max(initial=1)) + BATCH


def arrange(X: np.ndarray, y: np.ndarray, weights: np.ndarray, is_nominal: Sequence[bool]) -> KernelLayout:
    has_values = ~np.isnan(X).all(axis=0)
    nominal = np.array(is_nominal, dtype=bool)
    numeric_columns = np.flatnonzero(has_values & ~nominal)
    columns = np.r_[numeric_columns, np.flatnonzero(has_values & nominal)]
    centres, spreads = np.zeros(len(columns)), np.ones(len(columns))
    for j, column in enumerate(numeric_columns):
        known = np.sort(X[~np.isnan(X[:, column]), column])
        centres[j] = (known[len(known) // 2] + known[(len(known) - 1) // 2]) / 2  # np.median is far slower
        spreads[j] = (known[-1] - known[0]) or 1.0

    blocks = np.array_split(np.arange(len(y)), -(-len(y) // BLOCK_ROWS))
    segments = np.zeros((len(blocks), len(columns), 3), np.int64)
    values: list[np.ndarray] = []
    entries: list[np.ndarray] = []
    panels = []
    values_end = entries_end = 0
    for block, rows in enumerate(blocks):
        cells = ((X[np.ix_(rows, columns)] - centres) / spreads).astype(np.float32)
        ordered = np.sort(cells.T)
        is_new = ~np.isnan(ordered) & (np.diff(ordered, prepend=np.float32(np.nan)) != 0)
        distinct = [column[new] for column, new in zip(ordered, is_new, strict=True)]
        for first, end in _panel_bounds([len(found) for found in distinct]):
            panel = np.full((len(rows), _round_up(end - first, QUAD)), NEUTRAL, np.uint16)
            next_entry = NEUTRAL + 1
            for j in range(first, end):
                known = ~np.isnan(cells[:, j])
                panel[known, j - first] = next_entry + np.searchsorted(distinct[j], cells[known, j])
                segments[block, j] = values_end, len(distinct[j]), next_entry
                next_entry += len(distinct[j])
                values_end += len(distinct[j])
            panels.append((block, rows[0], len(rows), first, end, entries_end))
            entries.append(panel.ravel())
            entries_end += panel.size
        values += distinct
    values.append(np.zeros(BATCH, np.float32))  # the last load may run past the end
    entries.append(np.full(LOOKAHEAD, NEUTRAL, np.uint16))
    unit = power_of_two_near(y)
    return KernelLayout(
        columns,
        len(numeric_columns),
        centres,
        spreads,
        np.concatenate(values),
        segments,
        np.array(panels, np.int64),
        np.concatenate(entries),
        y / unit,
        unit,
        weights / weights.sum(),
    )


def _panel_bounds(sizes: list[int]) -> list[tuple[int, int]]:
    """At least one panel, even if there is no attribute."""
    bounds, first, filled = [], 0, 0
    for start in range(0, len(sizes), QUAD):
        size = sum(sizes[start : start + QUAD])
        if start > first and filled + size > PANEL_ENTRIES:
            bounds.append((first, start))
            first, filled = start, 0
        filled += size
    return [*bounds, (first, len(sizes))]


def _round_up(count: int, step: int) -> int:
    return -(-count // step) * step
