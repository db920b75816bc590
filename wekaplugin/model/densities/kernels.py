"""Parts that are Gaussian kernel estimates. Here y is scaled to [0, 1]; x is in the user's units.

prior      f(y)     = mean_k K(y - y_k)
numeric    f(x | y) = sum_k W_k(y) K(x - x_k),   W_k(y) = K(y - y_k) / sum_l K(y - y_l)
nominal    P(v | y) = F_v(y) / sum_u F_u(y),     F_v(y) = sum of K(y - y_k) over the rows with label v

A `floor` is the least log of a kernel in y.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from wekaplugin.model.axes import Labels
from wekaplugin.model.outcomes import Outcomes, log_sum_exp
from wekaplugin.model.parts import (
    LARGEST,
    Indices,
    Part,
    Prior,
    Reader,
    Term,
    are_points,
    ascends,
    lies_within,
)

FINE_GRID = 481
MARGIN = 0.1
"""The posterior reaches this share of the target's range beyond each of its ends."""
FARTHEST = 1000.0
"""A value more than this many ranges from the table counts as being this far."""
LATTICE_STEPS = 1200
"""A large table's values are snapped to these. Three steps fit in the narrowest kernel that a fit chooses."""
NO_FLOOR = -LARGEST

# Factors are kept between 1e-150 and 1e150, so that their products neither underflow nor turn denormal.
_LOG_HEADROOM = 345.0
_LABELS_KEPT = 2000  # a table of all labels by all nodes could take gigabytes


@dataclass(frozen=True, eq=False)
class Pairs(Part, kind="pairs"):
    """Cell c stands for `counts[c]` rows at (x[x_index[c]], y[y_index[c]]). Cells are sorted by x, then y."""

    x: np.ndarray
    y: np.ndarray
    x_index: Indices
    y_index: Indices
    counts: Indices

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> "Pairs":
        distinct_x, x_index = np.unique(x, return_inverse=True)
        distinct_y, y_index = np.unique(y, return_inverse=True)
        cells, counts = np.unique(x_index * len(distinct_y) + y_index, return_counts=True)
        x_index, y_index = np.divmod(cells, len(distinct_y))
        return cls(distinct_x, distinct_y, *(a.astype(np.int32) for a in (x_index, y_index, counts)))

    @classmethod
    def of_y(cls, y: np.ndarray) -> "Pairs":
        """With a constant x."""
        distinct, counts = np.unique(y, return_counts=True)
        cells = np.arange(len(distinct), dtype=np.int32)
        return cls(np.zeros(1), distinct, np.zeros_like(cells), cells, counts.astype(np.int32))

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    def is_sound(self) -> bool:
        sides = (self.x, self.x_index), (self.y, self.y_index)
        return _are_counts(self.counts) and all(
            _are_scaled(values) and index.shape == self.counts.shape and index.max() < len(values)
            for values, index in sides
        )


@dataclass(frozen=True, eq=False)
class TargetDensity(Part, kind="target density"):
    """A kernel estimate of y alone."""

    y: np.ndarray
    counts: Indices
    width: float
    floor: float

    def log_sum(self, y: np.ndarray) -> np.ndarray:
        """The log of the sum of the rows' kernels, up to a constant that all estimates share."""
        kernels = log_kernel(y - self.y[:, None], self.width, self.floor)
        return log_sum_exp(kernels + np.log(self.counts / self.width)[:, None], axis=0)

    def is_sound(self) -> bool:
        fits = _are_scaled(self.y) and _are_counts(self.counts) and self.y.shape == self.counts.shape
        return fits and _is_width(self.width) and self.floor <= 0


@dataclass(frozen=True, eq=False)
class KernelPrior(Prior, kind="kernel prior"):
    """`y_low` and `y_span` scale the target. Predictions are read from `grid_points` values across it.

    None passes `least` or `most`.
    """

    y_low: float
    y_span: float
    density: TargetDensity
    grid_points: int
    least: float = -LARGEST
    most: float = LARGEST

    @cached_property
    def outcomes(self) -> Outcomes:
        return self.fine_outcomes if self.grid_points == FINE_GRID else self.on_grid(self.grid_points)

    @cached_property
    def fine_outcomes(self) -> Outcomes:
        return self.on_grid(FINE_GRID)

    def on_grid(self, points: int) -> Outcomes:
        low, high = self.y_low - MARGIN * self.y_span, self.y_low + (1 + MARGIN) * self.y_span
        points = points if high > low else 1
        scaled = (np.linspace(low, high, points) - self.y_low) / (self.y_span or 1.0)
        nodes, limits = np.linspace(0, high - low, points), (self.least, self.most)
        return Outcomes(self.density.log_sum(scaled), nodes, low, scaled=scaled, limits=limits)

    def is_sound(self) -> bool:
        return self.y_span >= 0 and self.least <= self.most and 3 <= self.grid_points <= FINE_GRID


@dataclass(frozen=True, eq=False)
class LabelKernels(Term, kind="label kernels"):
    """One estimate of y for each label that the table holds; `codes` are sorted."""

    codes: np.ndarray
    densities: tuple[TargetDensity, ...]

    def reader(self, outcomes: Outcomes) -> Reader:
        assert outcomes.scaled is not None
        nodes, labels = outcomes.scaled, Labels.apart(self.codes)
        log_sum = lru_cache(_LABELS_KEPT)(lambda density: density.log_sum(nodes))
        parts = (self.densities[k : k + _LABELS_KEPT] for k in range(0, len(self.codes), _LABELS_KEPT))
        log_totals = [log_sum_exp(np.array([*map(log_sum, part)]), axis=0) for part in parts]
        log_total = log_sum_exp(np.array(log_totals), axis=0)

        def read(cells: np.ndarray) -> np.ndarray:
            ((lines, _),) = labels.locate(cells[:, 0])
            distinct, inverse = np.unique(lines, return_inverse=True)
            table = np.zeros((len(distinct), len(nodes)))
            for row, line in enumerate(distinct[distinct < len(self.codes)]):
                table[row] = log_sum(self.densities[line]) - log_total
            return table[inverse]

        return read

    def is_sound(self) -> bool:
        return len(self.columns) == 1 and self.codes.shape == (len(self.densities),)


@dataclass(frozen=True, eq=False)
class Kernels(Term, kind="kernels"):
    """A kernel estimate of x and y together. `low` and `span` scale x."""

    low: float
    span: float
    pairs: Pairs
    x_width: float
    y_width: float
    floor: float
    snapped: bool

    def reader(self, outcomes: Outcomes) -> Reader:
        assert outcomes.scaled is not None
        lookup = self._lookup(self._shares(outcomes.scaled))

        def read(cells: np.ndarray) -> np.ndarray:
            distinct, inverse = np.unique(cells[:, 0], return_inverse=True)
            known, table = ~np.isnan(distinct), np.zeros((len(distinct), len(outcomes)))
            with np.errstate(over="ignore"):
                scaled = np.clip((distinct[known] - self.low) / self.span, 0.5 - FARTHEST, 0.5 + FARTHEST)
            table[known] = lookup(scaled)
            return table[inverse]

        return read

    def is_sound(self) -> bool:
        are_widths = _is_width(self.x_width) and _is_width(self.y_width)
        return len(self.columns) == 1 and are_widths and self.span > 0 >= self.floor

    def _lookup(self, shares: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """From scaled x to the log likelihood, with shape (x, y)."""
        if not self.snapped:
            return lambda x: self._mix(x, shares)
        lattice = self._mix(np.linspace(0, 1, LATTICE_STEPS + 1), shares)

        def lookup(x: np.ndarray) -> np.ndarray:
            steps = np.round(x * LATTICE_STEPS).astype(np.intp)
            result = lattice.take(steps, axis=0, mode="clip")
            outside = (steps < 0) | (steps > LATTICE_STEPS)
            result[outside] = self._mix(steps[outside] / LATTICE_STEPS, shares)
            return result

        return lookup

    def _shares(self, y: np.ndarray) -> np.ndarray:
        """W summed over the rows of each distinct x: shape (distinct x, y)."""
        pairs = self.pairs
        kernels = _relative_exp(log_kernel(y - pairs.y[:, None], self.y_width, self.floor), axis=0)
        starts = np.searchsorted(pairs.x_index, np.arange(len(pairs.x) + 1))
        counts = sparse.csr_array((pairs.counts, pairs.y_index, starts), (len(pairs.x), len(pairs.y)))
        shares = counts @ kernels
        return shares / (shares.sum(axis=0) * np.exp(-_LOG_HEADROOM))

    def _mix(self, scaled_x: np.ndarray, shares: np.ndarray) -> np.ndarray:
        kernels = _relative_exp(log_kernel(scaled_x[:, None] - self.pairs.x, self.x_width), axis=1)
        return np.log(kernels @ shares) - 2 * _LOG_HEADROOM


def log_kernel(distance: np.ndarray, width: np.ndarray | float, floor: float = -np.inf) -> np.ndarray:
    """The log of a Gaussian bump of height 1, but no less than `floor`."""
    return np.maximum(-0.5 * np.square(distance / width), floor)


def _relative_exp(logs: np.ndarray, axis: int) -> np.ndarray:
    """exp, scaled so that the largest along `axis` is e^headroom."""
    return np.exp(np.maximum(logs - logs.max(axis=axis, keepdims=True) + _LOG_HEADROOM, -_LOG_HEADROOM))


def _are_scaled(values: np.ndarray) -> bool:
    return values.ndim == 1 and lies_within(values, 0, 1)


def _are_counts(counts: np.ndarray) -> bool:
    return counts.ndim == 1 and counts.min() > 0


def _is_width(width: float) -> bool:
    return 1e-100 <= width <= 1e100


@dataclass(frozen=True, eq=False)
class CurvePrior(Prior, kind="curve prior"):
    """A numeric target's log density at some nodes, and a curve for each total; see `Outcomes`."""

    origin: float
    nodes: np.ndarray
    logs: np.ndarray
    curves: np.ndarray

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.logs, self.nodes, self.origin, self.curves.reshape(-1, len(self.nodes)))

    def is_sound(self) -> bool:
        return (
            are_points(self.logs, self.curves) and ascends(self.nodes) and self.logs.shape == self.nodes.shape
        )
