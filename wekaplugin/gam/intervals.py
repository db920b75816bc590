"""The table from a total to a numeric prediction and its quantiles."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import stdtrit

from wekaplugin.gam.families import FAMILIES
from wekaplugin.gam.fit.groups import start_fit
from wekaplugin.gam.problem import Rows
from wekaplugin.gam.response import Response
from wekaplugin.gam.terms.basis import Kind, numeric_basis
from wekaplugin.gam.terms.design import Design
from wekaplugin.model.expression import Expression
from wekaplugin.model.quantiles import ExactLink, TableLink

_LOWER_LEVELS = np.array([0.0005, 0.0025, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.375])
_LEVELS = np.r_[_LOWER_LEVELS, 0.5, 1 - _LOWER_LEVELS[::-1]]
_NINETY = [4, -5]  # the levels 0.05 and 0.95
_STUDENT = stdtrit(4, _LEVELS)

_ROWS_PER_WINDOW = 250
_IMAGINED_ROWS = 6  # with errors like Student's t, which stand in for the tails that few rows cannot show
_SHARE_ON_AN_END = 0.02
_TINY = 0.005  # of the target's mean deviation

Ends = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Errors:
    """The rows' held-out `errors`, each placed at its row's fitted total.

    A held-out total would not do as the place: among like rows it falls as the row's own target rises.
    `means` are the predictions at the totals `lines`, and `spreads` a first idea of the errors' size there.
    """

    rows: Rows
    totals: np.ndarray
    errors: np.ndarray
    lines: np.ndarray
    means: np.ndarray
    spreads: np.ndarray

    def sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """The typical size of an error at each line, and each row's error in units of that."""
        rows, spreads = self.rows, np.interp(self.totals, self.lines, self.spreads)
        sizes = np.abs(self.errors) / spreads
        unit = max(rows.mean(sizes), 1e-12)
        logs = smoothed(rows, self.totals, size_response(rows, sizes / unit), self.lines)
        typical = self.spreads * unit * np.exp(logs)
        return typical, self.errors / np.interp(self.totals, self.lines, typical)

    def table(
        self, base: np.ndarray, typical: np.ndarray, scaled: np.ndarray, ends: Ends, log_stretches: np.ndarray
    ) -> TableLink:
        """`typical` and `scaled` are as from `sizes`. The rows' second totals stretch about the median."""
        if log_stretches.any():
            medians = np.interp(self.totals, self.lines, self._quantiles(scaled, ends)[:, len(_LEVELS) // 2])
            scaled = medians + (scaled - medians) * np.exp(-log_stretches)
        rows, errors = self.rows, typical[:, None] * self._quantiles(scaled, ends)
        middle = errors[:, len(_LEVELS) // 2, None]
        deviations = np.abs(rows.y - rows.mean(rows.y)) / np.interp(self.totals, self.lines, self.spreads)
        scales = self.spreads * rows.mean(deviations)
        # What lies between few rows is a guess. And tiny errors are the fit's own, which repeat unlike noise.
        least = np.maximum(0.3 * scales / rows.independent, np.minimum(typical, _TINY * scales))
        guesses = np.outer(least, _STUDENT)
        quantiles = self.means[:, None] + middle + np.sign(guesses) * np.hypot(errors - middle, guesses)
        quantiles += np.outer(self.spreads, _STUDENT) * self._shortfall(quantiles, typical, scaled)
        return TableLink(base, self.lines, np.clip(self.means, *ends), _LEVELS, quantiles, *ends)

    def _shortfall(self, quantiles: np.ndarray, typical: np.ndarray, scaled: np.ndarray) -> float:
        """What 90% intervals lack, in `spreads`, to hold 90% of the rows (Romano and others, 2019)."""
        low, high = quantiles[:, _NINETY].T - self.means
        low, high, typical, spreads = (
            np.interp(self.totals, self.lines, each) for each in (low, high, typical, self.spreads)
        )
        misses = np.maximum(low - typical * scaled, typical * scaled - high) / spreads
        found = np.quantile(misses, 0.9, weights=self.rows.weights, method="inverted_cdf")
        return float(max(found, 0) / _STUDENT[_NINETY[1]])

    def _quantiles(self, scaled: np.ndarray, ends: Ends) -> np.ndarray:
        """Lines by levels, from the rows with totals near each line.

        A row on one of the `ends` counts as well beyond it, so that a bound can be that end exactly.
        """
        rows, count = self.rows, self.rows.independent
        median = np.quantile(scaled, 0.5, weights=rows.weights, method="inverted_cdf")
        imagined = stdtrit(np.clip(count - 1, 1, 4), (np.arange(200) + 0.5) / 200)
        imagined *= rows.mean(np.abs(scaled - median))
        values = np.r_[scaled * np.where((rows.y <= ends[0]) | (rows.y >= ends[1]), 3, 1), median + imagined]
        order = np.argsort(values, kind="stable")
        shares = pd.Series(rows.weights / rows.weights.sum()).groupby(self.totals).sum()
        places, own = (
            np.interp(at, shares.index, shares.cumsum() - shares / 2) for at in (self.lines, self.totals)
        )
        width = max(_ROWS_PER_WINDOW / count, 0.05) / 2
        near = (
            np.exp(-(((places[:, None] - own) / width) ** 2) / 2) * rows.weights * count / rows.weights.sum()
        )
        weights = np.hstack([near, np.full((len(places), len(imagined)), _IMAGINED_ROWS / len(imagined))])
        below = np.cumsum(weights[:, order], axis=1)
        found = values[order][[each.searchsorted(_LEVELS * each[-1]) for each in below]]
        # The variances and terms were chosen on these rows, so even held out they err too little.
        return np.asarray(found + (found - median) * 0.6 / np.sqrt(count))


def doubted(table: TableLink, totals: np.ndarray) -> TableLink:
    """Past the rows' greatest total, nothing bears out a link that bends upwards: factors may not compound.

    So there the lower bound rises no faster than the predictions did on average.
    """
    if np.ptp(totals) < 1e-9:
        return table
    medians, top = table.quantiles[:, len(_LEVELS) // 2], totals.max()
    slope = np.std(table.predict(totals)) / np.std(totals)
    straight = np.interp(top, table.totals, medians) + slope * (table.totals - top)
    excess = np.maximum(medians - straight, 0) * (table.totals > top)
    shares = np.minimum(_STUDENT / _STUDENT[_NINETY[1]], 0)
    return replace(table, quantiles=table.quantiles + np.outer(excess, shares))


def ends_of(y: np.ndarray) -> Ends:
    """A table ends where many rows do, and otherwise one range further, or at a zero that no row crossed."""

    def floor(y: np.ndarray) -> float:
        if np.count_nonzero(y == y.min()) > max(_SHARE_ON_AN_END * len(y), 4):
            return float(y.min())
        return float(max(y.min() - np.ptp(y), 0 if y.min() >= 0 else -np.inf))

    return floor(y), 0.0 - floor(-y)


def times(table: TableLink, unit: float) -> TableLink:
    """For a target that is so many times as large."""
    scaled = {name: unit * getattr(table, name) for name in ("predictions", "quantiles", "low", "high")}
    return replace(table, **scaled)


def with_mean(table: TableLink, mean: Expression, shift: float) -> ExactLink:
    """`mean` gives the prediction, once the totals have been shifted by so much."""
    base, lines = np.r_[table.base[0] + shift, table.base[1:]], table.totals + shift
    means = mean.at([lines])
    high = 1000 * float(max(np.abs(table.quantiles).max(), means.max()))  # far beyond any row, but finite
    return ExactLink(
        base, lines, means, table.levels, table.quantiles, -high * (mean.op == "total"), high, mean
    )


def balance(
    rows: Rows, totals: np.ndarray, predict: Callable[[np.ndarray], np.ndarray], span: float = 0
) -> float:
    """The shift of all totals under which the predictions add up to the targets."""

    def excess(shift: float) -> float:
        return rows.mean(predict(totals + shift) - rows.y)

    reach = np.abs(totals).max() + span + 40
    return float(brentq(excess, -reach, reach)) if excess(-reach) < 0 < excess(reach) else 0.0


def lines_for(totals: np.ndarray, reach: Ends) -> np.ndarray:
    """Totals for a table: close where the rows are, and then out to the least and greatest possible."""
    low, high = totals.min(), totals.max()
    outwards, levels = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.6, 1]), np.linspace(0, 1, 49)
    lines = np.r_[
        low + min(reach[0] - low, 0) * outwards,
        0.6 * np.quantile(totals, levels) + 0.4 * (low + (high - low) * levels),
        high + max(reach[1] - high, 0) * outwards,
    ]
    lines = np.sort(lines)
    lines = lines[np.diff(lines, prepend=-np.inf) > 1e-6 * max(np.ptp(lines), 1e-3)]
    return lines if len(lines) > 1 else lines + np.array([-1.0, 0, 1])


def size_response(rows: Rows, errors: np.ndarray) -> Response:
    """For the log of the errors' mean size, which is about 1 over all rows."""
    return Response.of(FAMILIES["gamma"], rows, np.clip(np.abs(errors), 1e-3, 10))


def smoothed(rows: Rows, totals: np.ndarray, response: Response, lines: np.ndarray) -> np.ndarray:
    """The response as a curve of the total, which is level beyond the rows."""
    found = numeric_basis(0, totals, 20)
    if found is None:
        return np.full(len(lines), response.intercept())
    design = Design([found], replace(rows, X=totals[:, None]))
    fit = start_fit(design, response, rows.groups)
    fit.variances = fit.variances / 50
    fit.exclude(np.isin(design.kinds, [Kind.LINE, Kind.LOG_LINE]) & (design.width > 2))
    points = found.points(fit.run(3).coefficients[1:])
    return np.asarray(fit.coefficients[0] + sum(points[at] * share for at, share in found.axis.locate(lines)))
