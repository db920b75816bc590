"""The level and the quantiles of a numeric target, from all rows of a long table."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline

from wekaplugin.gam.problem import Rows, Whole
from wekaplugin.gam.tabulation import Points
from wekaplugin.model.bulk import add_tables
from wekaplugin.model.quantiles import TableLink

_SHIFTS = 0.1 * np.sinh(np.linspace(-4, 4, 11))
_PARTS = 32  # of the step from one level of a quantile to the next
_IMAGINED_ROWS = 500  # at each line, which the sample's quantiles fit


def whole_balance(whole: Whole, points: Points, predict: Callable[[np.ndarray], np.ndarray]) -> float:
    """As `balance`, in one pass."""

    def excesses(rows: Rows) -> np.ndarray:
        totals = _totals(points, rows)[0]
        return np.array([rows.weights @ (predict(totals + shift) - rows.y) for shift in _SHIFTS])

    roots = CubicSpline(_SHIFTS, whole.in_blocks(excesses)).roots(extrapolate=False)
    return float(min(roots[np.isfinite(roots)], key=abs, default=0))


def whole_quantiles(whole: Whole, points: Points, table: TableLink) -> TableLink:
    """Each quantile moves to the place among the sample's at which its share of all rows has been reached."""
    lines, cells = len(table.totals), (len(table.levels) - 1) * _PARTS + 2

    def counts(rows: Rows) -> np.ndarray:
        totals, own = _totals(points, rows), np.arange(len(rows))
        quantiles = np.column_stack(table.answers(list(totals), table.levels)[1:])
        passed = (quantiles < rows.y[:, None]).sum(axis=1)
        left = np.clip(passed - 1, 0, len(table.levels) - 2)
        low, high = quantiles[own, left], quantiles[own, left + 1]
        ahead = np.clip((rows.y - low) / np.maximum(high - low, 1e-100), 0, 1)
        cell = np.ceil((left + ahead) * _PARTS) + (passed == len(table.levels))
        line = np.rint(np.interp(totals[0], table.totals, np.arange(lines)))
        return np.bincount((line * cells + cell).astype(np.intp), rows.weights, lines * cells)

    places, knots = np.arange(cells - 1) / _PARTS, np.arange(len(table.levels))
    below = whole.in_blocks(counts).reshape(lines, cells).cumsum(axis=1)
    below += _IMAGINED_ROWS * np.r_[np.interp(places, knots, table.levels), 1]
    moved = (np.interp(table.levels, each[:-1] / each[-1], places) for each in below)
    old = np.clip(table.quantiles, table.low, table.high)
    return replace(table, quantiles=np.array(list(map(np.interp, moved, [knots] * lines, old))))


def _totals(points: Points, rows: Rows) -> np.ndarray:
    """Totals by rows, with the offsets."""
    totals = np.tile(points.base, (len(rows), 1))
    add_tables(points.tables, rows.column, totals)
    totals[:, 0] += rows.offsets
    return totals.T
