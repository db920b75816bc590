"""The same points, and a new table from the total. Here the rows have their totals as cells."""

from dataclasses import replace

import numpy as np
from scipy.optimize import isotonic_regression, minimize

from wekaplugin.errors import DataError
from wekaplugin.gam.families import Gaussian, class_family
from wekaplugin.gam.intervals import Errors, balance, doubted, ends_of, smoothed, times
from wekaplugin.gam.problem import Rows
from wekaplugin.gam.response import Response
from wekaplugin.model.links import OddsLink
from wekaplugin.model.quantiles import ExactLink, TableLink

_ROWS_FOR_THE_OLD_SLOPE = 2
_FEWEST_ROWS_FOR_A_BEND = 30


def recalibrated_table(old: TableLink, rows: Rows) -> TableLink:
    """The old predictions are stretched to fit, and then bent. They never fall as the total rises."""
    if not np.ptp(rows.y):
        raise DataError("recalibrating needs rows whose targets differ")
    if isinstance(old, ExactLink):
        return levelled_table(old, rows)
    rows, unit = rows.rescaled()
    old, totals, lines = times(old, 1 / unit), rows.X[:, 0], old.totals
    widths = np.ptp(np.clip(old.quantiles, old.low, old.high), axis=1)
    spreads = widths + 0.02 * widths.mean() + 1e-12

    def read(table: np.ndarray) -> np.ndarray:
        return np.interp(totals, lines, table)

    centre, mean = rows.mean(read(old.predictions)), rows.mean(rows.y)
    x, y = read(old.predictions) - centre, rows.y - mean
    # A few imagined rows, which the old table fits, keep a handful of real ones from flattening it.
    imagined = _ROWS_FOR_THE_OLD_SLOPE / rows.weights.sum() * rows.mean(y**2)
    slope = (rows.mean(x * y) + imagined) / (rows.mean(x**2) + imagined)
    means = mean + max(slope, 0) * (old.predictions - centre)
    if rows.weights.sum() >= _FEWEST_ROWS_FOR_A_BEND:
        misses = (rows.y - read(means)) / read(spreads)
        family = Gaussian().scaled_to(misses, rows.weights)
        means += spreads * family.predict(smoothed(rows, totals, Response.of(family, rows, misses), lines))
    means += spreads * rows.mean(rows.y - read(means)) / rows.mean(read(spreads))
    masses = np.bincount(np.rint(read(np.arange(len(lines)))).astype(int), rows.weights, len(lines))
    means = isotonic_regression(means, weights=masses + 1e-6).x
    errors = Errors(rows, totals, rows.y - read(means), lines, means, spreads)
    table = errors.table(old.base, *errors.sizes(), ends_of(rows.y), rows.X[:, 1:].sum(axis=1))
    return times(doubted(table, totals), unit)


def levelled_table(old: TableLink, rows: Rows) -> TableLink:
    """The link stays, so only the base and the quantiles can move."""
    if isinstance(old, ExactLink) and not old.is_identity and (rows.y < 0).any():
        raise DataError("under this model's family no target may be negative")
    shift = balance(rows, rows.X[:, 0], old.predict, np.ptp(old.totals))
    totals, spreads = rows.X[:, 0] + shift, np.ptp(old.quantiles, axis=1)
    spreads = spreads + 1e-9 * (np.abs(old.predictions) + spreads.max()) + 1e-300
    if isinstance(old, ExactLink):  # its lines stay among the rows
        old = replace(old, totals=old.totals + shift, predictions=old.predict(old.totals + shift))
    errors = Errors(rows, totals, rows.y - old.predict(totals), old.totals, old.predictions, spreads)
    table = errors.table(old.base, *errors.sizes(), (old.low, old.high), rows.X[:, 1:].sum(axis=1))
    return replace(
        old, base=old.base + shift * np.eye(len(old.base))[0], levels=table.levels, quantiles=table.quantiles
    )


def levelled_odds(old: OddsLink, rows: Rows) -> OddsLink:
    """Only the base moves."""
    unit, logs = old.curves.max(), old.logs
    start = unit * old.base + (logs if len(old.base) > 1 else logs[old.favoured] - logs[1 - old.favoured])
    _, base = fit_odds(rows, unit * (rows.X - old.base).T, start, (old.curves > 0) * 1.0, np.inf)
    return replace(old, base=old.base + (base - start) / unit)


def recalibrated_odds(old: OddsLink, rows: Rows) -> OddsLink:
    """The log odds get a new slope and a new intercept."""
    slope, base = fit_odds(rows, (rows.X - old.base).T, old.base, old.curves, 1.0)
    return OddsLink(old.base, (base - slope * old.base) @ old.curves, slope * old.curves)


def fit_odds(
    rows: Rows, points: np.ndarray, base: np.ndarray, curves: np.ndarray, trust: float
) -> tuple[float, np.ndarray]:
    """The slope and new base under which `points`, as totals by rows, predict best.

    `trust` holds the log slope near 0, or if it is infinite, at 0.
    """
    sizes, is_fixed = curves.max(axis=1, keepdims=True), trust == np.inf
    trust = 0 if is_fixed else trust
    family, y = class_family(len(curves)), (curves > 0)[:, rows.y].astype(np.float64)
    weights = rows.weights * rows.independent / rows.weights.sum()

    def cost(guess: np.ndarray) -> tuple[float, np.ndarray]:
        slope = np.exp(guess[0])
        totals, moved = sizes * (guess[1:, None] + slope * points) + rows.offsets, guess[1:] - slope * base
        gradient = sizes * family.derivatives(y, totals)[0] * weights
        penalty = trust * guess[0] ** 2 + 0.1 * moved @ moved
        by_slope = slope * ((gradient * points).sum() - 0.1 * moved @ base) + trust * guess[0]
        loss = (family.loss(y, totals) @ weights).sum()
        return loss + penalty / 2, np.r_[by_slope, gradient.sum(axis=1) + 0.1 * moved]

    bounds = [(0, 0) if is_fixed else (-5, 3), *[(None, None)] * len(base)]
    best = minimize(cost, np.r_[0, base], jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(np.exp(best[0])), best[1:]
