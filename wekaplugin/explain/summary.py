"""What a model remembers of its training rows in order to explain itself: quantiles and typical rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.rounding import rounded
from wekaplugin.text.plain_json import with_nulls

SAMPLE_ROWS = 2000
QUANTILES = 21
MOST_GROUPS = 32
LEAST_GROUP_ROWS = 5
"""So that a typical row is a mixture, not somebody's own."""

_WIDEST_GAP = 1 / 16  # of the range, between two values at which an effect is computed
_COLUMNS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Summary:
    """Each attribute's distribution, and a few typical rows.

    `values[j]` are quantiles or label codes, and `shares[j]` the weight of the rows nearest to each. The rows
    are cut into groups of like target; a `typical` row mixes the cells of a group's rows.
    """

    values: list[np.ndarray]
    shares: list[np.ndarray]
    typical: np.ndarray
    typical_shares: np.ndarray

    @classmethod
    def of(cls, data: Dataset, y: np.ndarray) -> "Summary":
        rows = sample_rows(len(y), SAMPLE_ROWS)
        sample = data.take(rows[np.argsort(y[rows], kind="stable")])
        cells, weights = _rounded(sample), sample.weights / sample.weights.sum()
        count = min(MOST_GROUPS, max(1, len(rows) // LEAST_GROUP_ROWS))
        groups = np.arange(len(rows)) * count // len(rows)
        values: list[np.ndarray] = []
        shares: list[np.ndarray] = []
        for start in range(0, cells.shape[1], _COLUMNS_AT_ONCE):
            block = slice(start, start + _COLUMNS_AT_ONCE)
            for points, masses in zip(*_quantiles(cells[:, block], weights), strict=True):
                values.append(points[masses > 0])
                shares.append(masses[masses > 0])
        for j, attribute in enumerate(data.attributes):
            if attribute.is_nominal:
                values[j], shares[j] = _labels(cells[:, j], weights)
        return cls(values, shares, _typical_rows(cells, groups), np.bincount(groups, weights))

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
            fits = fits and (np.diff(own) > 0).all()
            if not fits or (attribute.is_nominal and not np.isin(codes, range(len(attribute.labels))).all()):
                raise ValueError(f"its summary of {attribute.name!r} is wrong")
        return cls(values, shares, typical, typical_shares)


def sample_rows(rows: int, most: int) -> np.ndarray:
    """All rows in order, or always the same random few. Evenly spaced ones could follow a file's rhythm."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _rounded(data: Dataset) -> np.ndarray:
    """To two digits or a hundredth of the range, whichever is finer, so that no value is one person's."""
    cells, kinds = data.dense(), np.array([attribute.kind for attribute in data.attributes], str)
    steps = (np.fmax.reduce(cells) - np.fmin.reduce(cells)) / 100 * (kinds != "nominal")
    steps = np.where(kinds == "date", steps, np.fmin(steps, np.abs(cells) / 10))
    return rounded(cells, steps, are_dates=kinds == "date")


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


def _typical_rows(cells: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each cell is one of its group's, at a rank that differs by column: a Latin hypercube.

    Means and commonest labels would understate the rows' spread, and so distort the effects.
    """
    count, columns = groups[-1] + 1, np.arange(cells.shape[1])
    levels = np.tile((np.arange(count)[:, None] + 0.5) / count, (1, len(columns)))
    levels = np.random.default_rng(0).permuted(levels, axis=0)
    ordered = (np.sort(cells[groups == group], axis=0) for group in range(count))
    return np.array(
        [own[(at * len(own)).astype(np.intp), columns] for own, at in zip(ordered, levels, strict=True)]
    )


def _labels(x: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The codes that occur, and their weights."""
    codes, inverse = np.unique(x[x >= 0], return_inverse=True)
    return codes, np.bincount(inverse, weights[x >= 0]).astype(np.float64)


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
