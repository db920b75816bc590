"""An attribute's term is a table with one row per knot. This module places values between those rows."""

from dataclasses import dataclass

import numpy as np

MOST_LABELS = 256
REACH = 0.5
"""A term follows its trend for this share of the training range beyond each end, and is level after that."""


@dataclass(frozen=True, eq=False)
class Knots:
    """Ascending `values`: a nominal attribute's label codes, or the points between which a term is linear."""

    values: np.ndarray
    is_nominal: bool

    @classmethod
    def of(cls, column: np.ndarray, is_nominal: bool, most: int) -> "Knots":
        """Knots for the training cells, or none if they never vary. `most` limits a numeric attribute's."""
        known = column[~np.isnan(column)]
        values, counts = np.unique(known, return_counts=True)
        if len(values) < 2:
            return cls(np.empty(0), is_nominal)
        if is_nominal:
            return cls(np.sort(values[np.argsort(-counts, kind="stable")[:MOST_LABELS]]), True)
        if len(values) > most:
            # Half by rows and half by distinct values, so that ties do not use the knots up.
            share = np.cumsum(counts / len(known) + 1 / len(values))
            values = values[np.unique(np.searchsorted(share, np.linspace(share[0], share[-1], most)))]
        reach = REACH * (values[-1] - values[0]) if len(values) > 2 else 0
        low = min(values[0] - reach, np.nextafter(values[0], -np.inf))
        high = max(values[-1] + reach, np.nextafter(values[-1], np.inf))
        return cls(np.r_[low, values, high], False)

    def __len__(self) -> int:
        return len(self.values)

    def locate(self, column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's left knot and its share of the way to the next. Missing and unseen cells get -1."""
        if self.is_nominal:
            left = np.minimum(np.searchsorted(self.values, column), len(self) - 1)
            return np.where(self.values[left] == column, left, -1), np.zeros(len(column))
        missing = np.isnan(column)
        inside = np.clip(np.where(missing, self.values[0], column), self.values[0], self.values[-1])
        left = np.minimum(np.searchsorted(self.values, inside, side="right"), len(self) - 1) - 1
        share = (inside - self.values[left]) / (self.values[left + 1] - self.values[left])
        return np.where(missing, -1, left), share

    def interpolate(self, table: np.ndarray, column: np.ndarray) -> np.ndarray:
        """The rows of `table` at the cells of `column`: zero where they are missing or unseen."""
        left, share = self.locate(column)
        right = np.minimum(left + 1, len(self) - 1)
        rows = table[left] * (1 - share[:, None]) + table[right] * share[:, None]
        rows[left < 0] = 0
        return rows
