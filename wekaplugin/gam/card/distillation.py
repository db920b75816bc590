"""The rows on which a card learns from the full model: the real ones, and for a short table mixed copies.

On few rows, some cut of one attribute stands in for the others by chance. The copies break such ties.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wekaplugin.gam.problem import Rows
from wekaplugin.gam.tabulation import Points

_MIXED_ROWS = 1000
_WORTH = 100  # of all the mixed rows, in real ones
_SWAPPED = 0.5


@dataclass(frozen=True, eq=False)
class Examples:
    """In each copy, some rows have swapped their values of each attribute among themselves."""

    rows: Rows
    seed: int

    @property
    def copies(self) -> int:
        return int(_MIXED_ROWS / len(self.rows) + 0.5)

    @cached_property
    def weights(self) -> np.ndarray:
        """They add up to those of the real rows, which come first."""
        mixed = np.tile(self.rows.weights * _WORTH / len(self.rows) / max(self.copies, 1), self.copies)
        found = np.r_[self.rows.weights, mixed]
        return np.asarray(found * self.rows.weights.sum() / found.sum())

    def column(self, j: int) -> np.ndarray:
        random = np.random.default_rng([self.seed, j])
        donors = np.tile(np.arange(len(self.rows)), (1 + self.copies, 1))
        for copy in donors[1:]:
            swapped = random.random(len(copy)) < _SWAPPED
            copy[swapped] = random.permutation(copy[swapped])
        return self.rows.column(j)[donors.ravel()]

    def totals(self, points: Points, base: np.ndarray) -> np.ndarray:
        """Rows by totals."""
        return replace(points, base=base).totals(self.column, len(self.weights))
