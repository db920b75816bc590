"""The table from a total to a numeric prediction and its quantiles, learned from held-out totals."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import stdtrit

from wekaplugin.schemes.pooled.design import Design
from wekaplugin.schemes.pooled.inputs import Kind, numeric_input
from wekaplugin.schemes.pooled.problem import Rows
from wekaplugin.schemes.pooled.responses import Number, Response, Size
from wekaplugin.schemes.pooled.subjects import start_fit

_LOWER_LEVELS = np.array([0.0005, 0.0025, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.375])
LEVELS = np.r_[_LOWER_LEVELS, 0.5, 1 - _LOWER_LEVELS[::-1]]

_ROWS_PER_WINDOW = 250
_IMAGINED_ROWS = 6  # with errors like Student's t, which stand in for the tails that few rows cannot show

Reading = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""A first idea of the mean target at some totals, and of its relative spread there."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """`means` and `spreads` are those at the totals `lines`. The rows' own `totals` are held out."""

    rows: Rows
    totals: np.ndarray
    lines: np.ndarray
    means: np.ndarray
    spreads: np.ndarray

    @classmethod
    def of(cls, rows: Rows, totals: np.ndarray, lines: np.ndarray, read: Reading) -> "Calibration":
        """The first idea, with whatever smooth correction the rows support. It never falls."""
        means, spreads = read(lines)
        misses = (rows.y - np.interp(totals, lines, means)) / np.interp(totals, lines, spreads)
        unit = np.sqrt(rows.mean(misses**2))
        if unit > 0 and len(rows) >= 30:
            means = means + spreads * unit * _smoothed(
                rows, totals, Number(misses / unit, rows.weights), lines
            )
        # The mean prediction is the mean target, which a few large ones may decide.
        short = rows.mean(rows.y - np.interp(totals, lines, means))
        means = means + spreads * short / rows.mean(np.interp(totals, lines, spreads))
        masses = np.bincount(
            np.rint(np.interp(totals, lines, np.arange(len(lines)))).astype(int), rows.weights, len(lines)
        )
        means = isotonic_regression(means, weights=masses + 1e-6).x
        return cls(rows, totals, lines, means, spreads)

    @property
    def errors(self) -> np.ndarray:
        return self.rows.y - np.interp(self.totals, self.lines, self.means)

    def error_sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """The typical size of an error at each line, and each row's error in units of that."""
        errors, rows = self.errors, self.rows
        spreads = np.interp(self.totals, self.lines, self.spreads)
        sizes = np.abs(errors) / spreads
        unit = max(rows.mean(sizes), 1e-12)
        logs = _smoothed(rows, self.totals, Size(np.maximum(sizes / unit, 1e-3), rows.weights), self.lines)
        typical = self.spreads * unit * np.exp(logs)
        # However well few rows are fitted, what lies between them is a guess.
        guess = 0.3 * rows.mean(np.abs(rows.y - rows.mean(rows.y)) / spreads) / rows.independent
        return typical * np.hypot(1, guess / unit), errors / np.interp(self.totals, self.lines, typical)

    def quantiles(self, typical: np.ndarray, errors: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
        """Lines by `LEVELS`, from the scaled `errors` of the rows with totals near each line.

        A row that lies on one of the `ends` counts as beyond it, so that a bound can be that end exactly.
        """
        rows, count = self.rows, self.rows.independent
        imagined = stdtrit(min(4, max(count - 1, 1)), (np.arange(200) + 0.5) / 200) * rows.mean(
            np.abs(errors)
        )
        errors = np.select([rows.y <= ends[0], rows.y >= ends[1]], [-1e30, 1e30], errors)
        # The variances and terms were chosen on these rows, so even held out they err too little.
        values = np.r_[errors, imagined] * (1 + 0.6 / np.sqrt(count))
        order = np.argsort(values, kind="stable")
        ranks = pd.Series(self.totals).rank().to_numpy() / len(rows)
        places = np.sort(self.totals).searchsorted(self.lines) / len(rows)
        width = max(_ROWS_PER_WINDOW / count, 0.05) / 2
        near = (
            np.exp(-(((places[:, None] - ranks) / width) ** 2) / 2)
            * rows.weights
            * count
            / rows.weights.sum()
        )
        weights = np.hstack([near, np.full((len(places), len(imagined)), _IMAGINED_ROWS / len(imagined))])
        below = np.cumsum(weights[:, order], axis=1)
        found = values[order][[each.searchsorted(LEVELS * each[-1]) for each in below]]
        found = self.means[:, None] + typical[:, None] * found
        median = np.clip(found[:, len(LEVELS) // 2, None], *ends)
        # Past an end by as much again, so that a row with a narrow spread still reaches it.
        return np.asarray(np.clip(found, np.minimum(2 * ends[0] - median, ends[0]), 2 * ends[1] - median))


def lines_for(totals: np.ndarray, reach: tuple[float, float] | None = None) -> np.ndarray:
    """Totals for a table: close where the rows are, and then out to the least and greatest possible."""
    low, high = totals.min(), totals.max()
    reach = (min(reach[0], low), max(reach[1], high)) if reach else (low, high)
    outwards = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.6, 1])
    levels = np.linspace(0, 1, 49)
    lines = np.r_[
        low + (reach[0] - low) * outwards,
        0.6 * np.quantile(totals, levels) + 0.4 * (low + (high - low) * levels),
        high + (reach[1] - high) * outwards,
    ]
    lines = np.sort(lines)
    lines = lines[np.diff(lines, prepend=-np.inf) > 1e-6 * max(np.ptp(lines), 1e-3)]
    return lines if len(lines) > 1 else lines + np.array([-1.0, 1])


def _smoothed(rows: Rows, totals: np.ndarray, response: Response, lines: np.ndarray) -> np.ndarray:
    """The response as a curve of the total, which is level beyond the rows."""
    found = numeric_input(0, totals, 20)
    if found is None:
        return np.full(len(lines), response.start())
    design = Design([found], [found.axis.locate(totals)], len(rows))
    fit = start_fit(design, response, rows.subjects)
    fit.variances = fit.variances / 50
    fit.bar(np.isin(design.kinds, [Kind.LINE, Kind.LOG_LINE]) & (design.width > 2))
    points = found.shapes @ fit.run(3).coefficients[1:]
    return fit.coefficients[0] + sum(points[at] * share for at, share in found.axis.locate(lines))
