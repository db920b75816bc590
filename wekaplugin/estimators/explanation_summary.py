"""What a model remembers of its training rows in order to explain itself: quantiles and group means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.estimators.base import with_nulls

SAMPLE_ROWS = 2000
QUANTILES = 21
MOST_GROUPS = 16
LEAST_GROUP_ROWS = 5
"""So that a typical row is nobody's own."""

_WIDEST_GAP = 1 / 16  # of the range, between two values at which an effect is computed
_COLUMNS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Summary:
    """Each attribute's distribution, and a few typical rows.

    `values[j]` are quantiles or label codes, and `shares[j]` the weight of the rows nearest to each. The rows
    are cut into groups of like target; a `typical` row holds a group's means and commonest labels.
    """

    values: list[np.ndarray]
    shares: list[np.ndarray]
    typical: np.ndarray
    typical_shares: np.ndarray

    @classmethod
    def of(cls, data: Dataset, y: np.ndarray) -> "Summary":
        rows = sample_rows(len(y), SAMPLE_ROWS)
        sample = data.take(rows[np.argsort(y[rows], kind="stable")])
        cells, weights = sample.dense(), sample.weights / sample.weights.sum()
        count = min(MOST_GROUPS, max(1, len(rows) // LEAST_GROUP_ROWS))
        groups = np.arange(len(rows)) * count // len(rows)
        values: list[np.ndarray] = []
        shares: list[np.ndarray] = []
        typical = np.empty((count, cells.shape[1]))
        for start in range(0, cells.shape[1], _COLUMNS_AT_ONCE):
            block = slice(start, start + _COLUMNS_AT_ONCE)
            typical[:, block] = _group_means(cells[:, block], weights, groups)
            for points, masses in zip(*_quantiles(cells[:, block], weights), strict=True):
                values.append(points[masses > 0])
                shares.append(masses[masses > 0])
        for j, attribute in enumerate(data.attributes):
            if attribute.is_nominal:
                values[j], shares[j], typical[:, j] = _labels(cells[:, j], weights, groups)
        return cls(values, shares, typical, np.bincount(groups, weights))

    def axis(self, column: int, attribute: Attribute, limits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Values across the attribute's whole range, and their shares of the rows in which it is known."""
        known, shares = self.values[column], self.shares[column]
        if attribute.is_nominal:
            values = np.arange(float(len(attribute.labels)))
        else:
            values = _fill_gaps(np.union1d(known, limits[~np.isnan(limits)]))
        spread = np.zeros(len(values))
        spread[np.searchsorted(values, known)] = shares / shares.sum()
        return values, spread

    def state(self) -> dict[str, Any]:
        return {
            "values": self.values,
            "shares": self.shares,
            "typical": with_nulls(self.typical),
            "typical_shares": self.typical_shares,
        }

    @classmethod
    def restored(cls, state: dict[str, Any], attributes: Sequence[Attribute]) -> "Summary":
        """Undo `state`. Raises ValueError if the numbers do not fit the header."""
        values, shares = ([np.array(each, np.float64) for each in state[key]] for key in ("values", "shares"))
        typical_shares = np.array(state["typical_shares"], np.float64)
        typical = np.array(state["typical"], np.float64).reshape(len(typical_shares), len(attributes))
        if typical_shares.ndim != 1 or not (_are_shares(typical_shares) and len(typical_shares)):
            raise ValueError("its typical rows are wrong")
        for attribute, own, weights, cells in zip(attributes, values, shares, typical.T, strict=True):
            fits = (
                own.shape == weights.shape == (own.size,) and np.isfinite(own).all() and _are_shares(weights)
            )
            codes = np.r_[own.ravel(), cells[~np.isnan(cells)]]
            if not fits or (attribute.is_nominal and not np.isin(codes, range(len(attribute.labels))).all()):
                raise ValueError(f"its summary of {attribute.name!r} is wrong")
        return cls(values, shares, typical, typical_shares)


def sample_rows(rows: int, most: int) -> np.ndarray:
    """All rows in order, or always the same random few. Evenly spaced ones could follow a file's rhythm."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _quantiles(cells: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's quantiles, and the weight of the rows nearest to each. A repeated quantile gets none."""
    columns = np.ascontiguousarray(cells.T)
    last = np.maximum(np.count_nonzero(~np.isnan(columns), axis=1) - 1, 0)
    ranks = np.rint(last[:, None] * np.linspace(0, 1, QUANTILES)).astype(np.intp)
    points = np.take_along_axis(np.sort(columns, axis=1), ranks, axis=1)
    following = np.column_stack([points[:, 1:], np.full(len(points), np.inf)])
    bounds = np.where(
        following > points, np.fmin((points + following) / 2, np.nextafter(following, -np.inf)), np.nan
    )
    below = np.column_stack([np.einsum("jr,r->j", columns <= bound[:, None], weights) for bound in bounds.T])
    return points, np.diff(np.maximum.accumulate(below, axis=1), axis=1, prepend=0)


def _group_means(cells: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    known = ~np.isnan(cells)
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    sums = np.add.reduceat(np.where(known, cells, 0) * weights[:, None], starts)
    with np.errstate(invalid="ignore"):
        return sums / np.add.reduceat(known * weights[:, None], starts)


def _labels(
    x: np.ndarray, weights: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The codes that occur, their weights, and each group's commonest."""
    known = x >= 0
    codes, inverse = np.unique(x[known], return_inverse=True)
    table = np.zeros((groups[-1] + 1, len(codes) + 1))  # the first column wins in a group with no label
    np.add.at(table, (groups[known], inverse + 1), weights[known])
    return codes, table[:, 1:].sum(axis=0), np.r_[np.nan, codes][table.argmax(axis=1)]


def _fill_gaps(values: np.ndarray) -> np.ndarray:
    """Quantiles leave a long tail bare. Whole numbers are filled with whole numbers."""
    if len(values) < 2:
        return values
    gaps = np.diff(values)
    steps = np.ceil(gaps / (_WIDEST_GAP * np.ptp(values))).astype(np.intp)
    extra = [values[k] + gaps[k] * np.arange(1, steps[k]) / steps[k] for k in np.flatnonzero(steps > 1)]
    filled = np.concatenate([values, *extra])
    return np.unique(np.rint(filled) if (values == np.rint(values)).all() else filled)


def _are_shares(numbers: np.ndarray) -> bool:
    return bool(((numbers >= 0) & (numbers < 2)).all() and (not numbers.size or numbers.sum() > 0))
