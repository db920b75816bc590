"""An attribute's term is a table with one row per knot. This module places values between those rows."""

from dataclasses import dataclass

import numpy as np

REACH = 0.5
"""A term follows its trend for this share of the training range beyond each end, and is level after that."""


@dataclass(frozen=True, eq=False)
class Knots:
    """Ascending `values`: a nominal attribute's label codes, or the points between which a term is linear."""

    values: np.ndarray
    is_nominal: bool

    @classmethod
    def of(cls, column: np.ndarray, is_nominal: bool, most: int) -> "Knots":
        """At most `most` knots for the training cells, and two outer ones. None if the cells never vary."""
        known = column[~np.isnan(column)]
        if not is_nominal:
            known = fenced(known)
        values, counts = np.unique(known, return_counts=True)
        if len(values) < 2:
            return cls(np.empty(0), is_nominal)
        if is_nominal:
            return cls(np.sort(values[np.argsort(-counts, kind="stable")[:most]]), True)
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


def fenced(values: np.ndarray) -> np.ndarray:
    """`values` with gross errors pulled in: the odd one that lies three ranges beyond all the others."""
    if len(values) < 20:
        return values
    odd = 1 + len(values) // 500
    low, high = np.partition(values, [odd, -1 - odd])[[odd, -1 - odd]]
    if low == high:
        return values
    inside = values[(values >= low - 3 * (high - low)) & (values <= high + 3 * (high - low))]
    return np.clip(values, inside.min(), inside.max())


def rounded(scaled: np.ndarray) -> np.ndarray:
    """Without the last bits, in which the same data in other units differ. The sampler would amplify them."""
    return scaled.astype(np.float32).astype(np.float64)
