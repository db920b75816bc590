"""The (x, y) pairs behind one kernel estimate, scaled to [0, 1]."""

from dataclasses import dataclass

import numpy as np

EXACT_ROWS = 3000
"""Larger tables are snapped to a lattice, which makes fitting and predicting linear in the rows."""

LATTICE_STEPS = 1200
"""Three steps fit in the narrowest kernel (see `bandwidth.WIDEST_SAMPLE`)."""


@dataclass(frozen=True, eq=False)
class Points:
    """Cell c stands for `counts[c]` rows at (x[x_index[c]], y[y_index[c]]). Cells are sorted by x, then y."""

    x: np.ndarray
    y: np.ndarray
    x_index: np.ndarray
    y_index: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> "Points":
        distinct_x, x_index = np.unique(x, return_inverse=True)
        distinct_y, y_index = np.unique(y, return_inverse=True)
        cells, counts = np.unique(x_index * len(distinct_y) + y_index, return_counts=True)
        x_index, y_index = np.divmod(cells, len(distinct_y))
        return cls(distinct_x, distinct_y, *(a.astype(np.int32) for a in (x_index, y_index, counts)))

    @property
    def rows(self) -> int:
        return int(self.counts.sum())


def snap(scaled: np.ndarray) -> np.ndarray:
    return np.round(scaled * LATTICE_STEPS) / LATTICE_STEPS
