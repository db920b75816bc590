"""Tables read by rows, and the transpose: the rows' values added into a table's lines."""

from collections.abc import Sequence
from functools import reduce
from itertools import product

import numpy as np

from wekaplugin.model.axes import Axis, Lookup


def read_lines(table: np.ndarray, lookup: Lookup) -> np.ndarray:
    """Columns of `table` by rows, in the table's precision."""
    across = np.ascontiguousarray(table.T)
    (first, _), *rest = lookup
    found = across.take(first, axis=1)
    for lines, share in rest:
        assert share is not None
        found += (across.take(lines, axis=1) - found) * share.astype(table.dtype)
    return found


def cell_sums(axes: Sequence[Axis], lookups: Sequence[Lookup], values: np.ndarray) -> np.ndarray:
    """The sum of the rows' `values` that falls on each cell of a table with these axes."""
    sums = np.zeros([axis.lines for axis in axes])
    for corner in product(*lookups):
        cells = np.ravel_multi_index([lines for lines, _ in corner], sums.shape)
        own = reduce(np.multiply, (share for _, share in corner if share is not None), values)
        sums += np.bincount(cells, own, sums.size).reshape(sums.shape)
    return sums


def line_sums(axis: Axis, lookup: Lookup, values: np.ndarray) -> np.ndarray:
    return cell_sums([axis], [lookup], values)
