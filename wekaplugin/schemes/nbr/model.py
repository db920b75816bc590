"""Naive Bayes for regression, fitted to a table of cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.nbr.points import EXACT_ROWS, snap
from wekaplugin.schemes.nbr.posterior import FINE_GRID, Posterior
from wekaplugin.schemes.nbr.terms import Lookup, NominalTerm, NumericTerm, TargetDensity

MARGIN = 0.1
"""The posterior reaches this share of the target's range beyond each of its ends."""


@dataclass(frozen=True)
class Resolution:
    """The target values that are searched, and the least log of a kernel in y or between two rows."""

    grid_points: int
    floor: float


FINE = Resolution(FINE_GRID, -np.inf)
COARSE = Resolution(32, -56 * np.log(2))
"""For surrogate rows. A swarm exploits any gap between its fitness and the final model, so the final model
keeps the fitness kernel's grid, and the floor that keeps float32 from underflow. Ten rows never reach it."""


@dataclass(eq=False)
class KernelPosterior(Posterior):
    """`y_low` and `y_span` scale the target. An attribute that says nothing has no term."""

    y_low: float
    y_span: float
    prior: TargetDensity
    terms: dict[int, NumericTerm | NominalTerm]
    resolution: Resolution
    _lookups: dict[int, tuple[np.ndarray, Lookup]] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.low = self.y_low - MARGIN * self.y_span
        self.high = self.y_low + (1 + MARGIN) * self.y_span
        self.grid_points = self.resolution.grid_points

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_lookups": {}}

    @classmethod
    def fit(
        cls, X: np.ndarray, y: np.ndarray, is_nominal: Sequence[bool], resolution: Resolution = FINE
    ) -> "KernelPosterior":
        """A row with a missing value is left out of that attribute's estimate."""
        y_low, y_span = float(y.min()), float(np.ptp(y))
        snapped = len(y) > EXACT_ROWS
        scaled_y = (y - y_low) / (y_span or 1.0)
        if snapped:
            scaled_y = snap(scaled_y)
        terms: dict[int, NumericTerm | NominalTerm] = {}
        for j, nominal in enumerate(is_nominal):
            checkpoint()
            known = ~np.isnan(X[:, j])
            x = X[known, j]
            if not (y_span and len(x) and np.ptp(x)):
                continue
            if nominal:
                terms[j] = NominalTerm.fit(x, scaled_y[known], resolution.floor)
            else:
                terms[j] = NumericTerm.fit(x, scaled_y[known], resolution.floor, snapped=snapped)
        return cls(y_low, y_span, TargetDensity.fit(scaled_y, resolution.floor), terms, resolution)

    @property
    def used(self) -> Sequence[int]:
        return list(self.terms)

    def log_prior(self, y: np.ndarray) -> np.ndarray:
        return self.prior.log_sum(self._scale(y), self.resolution.floor)

    def log_term(self, attribute: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        distinct, inverse = np.unique(x, return_inverse=True)
        table = np.zeros((len(distinct), len(y)))
        if attribute in self.terms:
            known = ~np.isnan(distinct)
            table[known] = self._lookup(attribute, y)(distinct[known])
        return table[inverse]

    def _scale(self, y: np.ndarray) -> np.ndarray:
        return (y - self.y_low) / (self.y_span or 1.0)

    def _lookup(self, attribute: int, y: np.ndarray) -> Lookup:
        """Lookups are dear to build on long tables, and too large to keep on wide ones."""
        kept = self._lookups.get(attribute)
        if kept is None or not np.array_equal(kept[0], y):
            kept = y.copy(), self.terms[attribute].at(self._scale(y), self.resolution.floor)
            if len(self.terms) <= 64:
                self._lookups[attribute] = kept
        return kept[1]
