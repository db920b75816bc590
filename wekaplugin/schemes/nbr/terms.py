"""The kernel estimates of NBR. Here y is always scaled to [0, 1]; x is in the user's units.

prior      f(y)     = mean_k K(y - y_k)
numeric    f(x | y) = sum_k W_k(y) K(x - x_k),   W_k(y) = K(y - y_k) / sum_l K(y - y_l)
nominal    P(v | y) = F_v(y) / sum_u F_u(y),     F_v(y) = sum of K(y - y_k) over the rows with label v
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from wekaplugin.schemes.nbr.bandwidth import joint_widths, log_kernel, log_sum_exp, marginal_width
from wekaplugin.schemes.nbr.points import LATTICE_STEPS, Points, snap

FARTHEST = 1000.0
"""A value more than this many ranges from the table counts as being this far."""

# Factors are kept between 1e-150 and 1e150, so that their products neither underflow nor turn denormal.
_LOG_HEADROOM = 345.0

Lookup = Callable[[np.ndarray], np.ndarray]
"""A term at fixed targets: from distinct known x to the log likelihood, with shape (x, y)."""


@dataclass(frozen=True, eq=False)
class TargetDensity:
    """A kernel estimate of y alone."""

    y: np.ndarray
    counts: np.ndarray
    width: float

    @classmethod
    def fit(cls, y: np.ndarray, floor: float) -> "TargetDensity":
        points = Points.of(np.zeros(len(y)), y)
        return cls(points.y, points.counts, marginal_width(points, floor))

    def log_sum(self, y: np.ndarray, floor: float) -> np.ndarray:
        """The log of the sum of the rows' kernels, up to a constant that all estimates share."""
        kernels = log_kernel(y - self.y[:, None], self.width, floor)
        return log_sum_exp(kernels + np.log(self.counts / self.width)[:, None], axis=0)


@dataclass(frozen=True, eq=False)
class NominalTerm:
    """One estimate for each label that the table holds; `codes` are sorted."""

    codes: np.ndarray
    densities: tuple[TargetDensity, ...]

    @classmethod
    def fit(cls, x: np.ndarray, y: np.ndarray, floor: float) -> "NominalTerm":
        order = np.argsort(x, kind="stable")
        codes, starts = np.unique(x[order], return_index=True)
        return cls(codes, tuple(TargetDensity.fit(part, floor) for part in np.split(y[order], starts[1:])))

    def at(self, y: np.ndarray, floor: float) -> Lookup:
        log_sums = np.array([density.log_sum(y, floor) for density in self.densities])
        table = log_sums - log_sum_exp(log_sums, axis=0)

        def lookup(x: np.ndarray) -> np.ndarray:
            label = np.minimum(np.searchsorted(self.codes, x), len(self.codes) - 1)
            return np.where((self.codes[label] == x)[:, None], table[label], 0.0)

        return lookup


@dataclass(frozen=True, eq=False)
class NumericTerm:
    """A kernel estimate of x and y together. `low` and `span` scale x."""

    low: float
    span: float
    points: Points
    x_width: float
    y_width: float
    snapped: bool

    @classmethod
    def fit(cls, x: np.ndarray, y: np.ndarray, floor: float, *, snapped: bool) -> "NumericTerm":
        low, span = float(x.min()), float(np.ptp(x))
        scaled = (x - low) / span
        points = Points.of(snap(scaled) if snapped else scaled, y)
        return cls(low, span, points, *joint_widths(points, floor), snapped)

    def at(self, y: np.ndarray, floor: float) -> Lookup:
        shares = self._shares(y, floor)
        if not self.snapped:
            return lambda x: self._mix(self._scale(x), shares)
        lattice = self._mix(np.linspace(0, 1, LATTICE_STEPS + 1), shares)

        def lookup(x: np.ndarray) -> np.ndarray:
            steps = np.round(self._scale(x) * LATTICE_STEPS).astype(np.intp)
            result = lattice.take(steps, axis=0, mode="clip")
            outside = (steps < 0) | (steps > LATTICE_STEPS)
            result[outside] = self._mix(steps[outside] / LATTICE_STEPS, shares)
            return result

        return lookup

    def _scale(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.clip((x - self.low) / self.span, 0.5 - FARTHEST, 0.5 + FARTHEST)

    def _shares(self, y: np.ndarray, floor: float) -> np.ndarray:
        """W summed over the rows of each distinct x: shape (distinct x, y)."""
        points = self.points
        kernels = _relative_exp(log_kernel(y - points.y[:, None], self.y_width, floor), axis=0)
        starts = np.searchsorted(points.x_index, np.arange(len(points.x) + 1))
        counts = sparse.csr_array((points.counts, points.y_index, starts), (len(points.x), len(points.y)))
        shares = counts @ kernels
        return shares / (shares.sum(axis=0) * np.exp(-_LOG_HEADROOM))

    def _mix(self, scaled_x: np.ndarray, shares: np.ndarray) -> np.ndarray:
        kernels = _relative_exp(log_kernel(scaled_x[:, None] - self.points.x, self.x_width), axis=1)
        return np.log(kernels @ shares) - 2 * _LOG_HEADROOM


def _relative_exp(logs: np.ndarray, axis: int) -> np.ndarray:
    """exp, scaled so that the largest along `axis` is e^headroom."""
    return np.exp(np.maximum(logs - logs.max(axis=axis, keepdims=True) + _LOG_HEADROOM, -_LOG_HEADROOM))
