"""The points model of a numeric target."""

from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import softmax

from wekaplugin.errors import DataError
from wekaplugin.model.totals import TablePrior
from wekaplugin.schemes.pooled.calibration import LEVELS, Calibration, lines_for
from wekaplugin.schemes.pooled.design import Design
from wekaplugin.schemes.pooled.finishing import finish, sample_of
from wekaplugin.schemes.pooled.fitting import Fit
from wekaplugin.schemes.pooled.folds import MOST_ROWS_AVERAGED
from wekaplugin.schemes.pooled.inputs import Kind
from wekaplugin.schemes.pooled.layout import lay_out
from wekaplugin.schemes.pooled.link import Learned
from wekaplugin.schemes.pooled.problem import Rows, Settings
from wekaplugin.schemes.pooled.responses import Size
from wekaplugin.schemes.pooled.scales import Logistic, Power, Scale, shift_for
from wekaplugin.schemes.pooled.search import choose_terms
from wekaplugin.schemes.pooled.subjects import start_fit
from wekaplugin.schemes.pooled.terms import Points, tabulate

_POWERS = np.array([1, 0.5, 0])
_SPREAD_BANDS = [Kind.SLOPE, Kind.BEND, Kind.LABELS, Kind.MISSING]
_LEAST_SPREAD_NATS = 8
_ROWS_FOR_THE_OLD_SLOPE = 2
_SHARE_ON_AN_END = 0.02


def fit_numbers(rows: Rows, settings: Settings) -> tuple[Points, TablePrior, np.ndarray]:
    """Also the held-out errors of the rows, or of an ordered sample of them."""
    low, span = float(rows.y.min()), float(np.ptp(rows.y))
    if not span:
        return Points.none(), constant_prior(low), np.zeros(0)
    rows = replace(rows, y=(rows.y - low) / span)
    sample = sample_of(rows, settings)
    design = lay_out(sample, np.sqrt(sample.y)[:, None], settings)
    scale, fit = _best_scale(design, sample, shift_for(rows.y, -low / span), settings)
    (fit,) = choose_terms([fit], lambda fits: _loss(scale, sample, fits[0]), settings)
    if MOST_ROWS_AVERAGED < len(sample) == len(rows) and not rows.subjects and settings.has_time(0.6):
        scale, fit = _through_the_table(scale, fit, rows)
    (held_out,) = finish([fit], [scale.response(rows.y, rows.weights)], rows, settings).T
    points = tabulate([fit], sample.weights, settings.knowledge.signs)
    lines = lines_for(held_out, points.reach())
    calibration = Calibration.of(sample, held_out, lines, partial(scale.read, held_out=held_out))
    typical, errors = calibration.error_sizes()
    if settings.has_time(0.9) and (spread := _spread(fit, sample, errors, settings.max_features is not None)):
        points = tabulate([fit, spread], sample.weights, settings.knowledge.signs)
        errors = errors * np.exp(-spread.held_out())
    prior = table_prior(calibration, points.base, typical, errors, low, span)
    return *_in_target_units(points, prior, fit.totals), calibration.errors


def recalibrated_table(old: TablePrior, rows: Rows) -> TablePrior:
    """`rows` have their totals as cells. The old predictions are stretched to fit, and then bent."""
    low, span = float(rows.y.min()), float(np.ptp(rows.y))
    if not span:
        raise DataError("recalibrating needs rows whose targets differ")
    rows, totals = replace(rows, y=(rows.y - low) / span), rows.X[:, 0]
    means, widths = (
        (old.predictions - low) / span,
        np.ptp(np.clip(old.quantiles, old.low, old.high), axis=1) / span,
    )
    predicted = np.interp(totals, old.totals, means)
    centre = rows.mean(predicted)
    # A few imagined rows, which the old table fits, keep a handful of real ones from flattening it.
    imagined = _ROWS_FOR_THE_OLD_SLOPE / len(rows) * rows.mean((rows.y - rows.mean(rows.y)) ** 2)
    slope = (rows.mean((predicted - centre) * rows.y) + imagined) / (
        rows.mean((predicted - centre) ** 2) + imagined
    )
    first = rows.mean(rows.y) + max(slope, 0) * (means - centre), widths + 0.02 * widths.mean() + 1e-12
    calibration = Calibration.of(rows, totals, old.totals, lambda _: first)
    typical, errors = calibration.error_sizes()
    return table_prior(calibration, old.base, typical, errors * np.exp(-rows.X[:, 1:].sum(axis=1)), low, span)


def constant_prior(value: float) -> TablePrior:
    levels = np.array([0.5])
    return TablePrior(
        np.zeros(1), np.array([-1.0, 1]), np.full(2, value), levels, np.full((2, 1), value), value, value
    )


def table_prior(
    calibration: Calibration,
    base: np.ndarray,
    typical: np.ndarray,
    errors: np.ndarray,
    low: float,
    span: float,
) -> TablePrior:
    """The calibration's target lies from 0 to 1, and the user's from `low` to `low + span`.

    The table ends where many rows do, and otherwise one range further, or at a zero that no row has crossed.
    """
    y, zero = calibration.rows.y, -low / span
    is_end = [np.count_nonzero(y == end) > max(_SHARE_ON_AN_END * len(y), 4) for end in (0, 1)]
    floor = 0 if is_end[0] else max(-1, zero if zero <= 0 else -1)
    ceiling = 1 if is_end[1] else min(2, zero if zero >= 1 else 2)
    quantiles = calibration.quantiles(typical, errors, (floor, ceiling))
    least = 0.0 if floor == zero else low + span * floor
    greatest = 0.0 if ceiling == zero else low + span * ceiling
    means = np.clip(low + span * calibration.means, least, greatest)
    return TablePrior(base, calibration.lines, means, LEVELS, low + span * quantiles, least, greatest)


def _best_scale(design: Design, rows: Rows, shift: float, settings: Settings) -> tuple[Scale, Fit]:
    """By the held-out error of additive fits. Where few rows leave it in doubt, a power in between."""
    rounds = 3 if len(rows) > MOST_ROWS_AVERAGED else 5
    scales: list[Scale] = [Power(rows.y, rows.weights, power, shift) for power in _POWERS]
    fits = [start_fit(design, scales[0].response(rows.y, rows.weights), rows.subjects).run(rounds)]
    if len(np.unique(rows.y)) < 3 or not settings.has_time(0.1):
        return scales[0], fits[0]
    for scale in scales[1:]:
        fits.append(fits[-1].turned_to(scale.response(rows.y, rows.weights)).run(rounds - 1))
    losses = np.array([_loss(scale, rows, fit) for scale, fit in zip(scales, fits, strict=True)])
    scale, fit = scales[losses.argmin()], fits[losses.argmin()]
    if settings.has_time(0.25):
        logistic = Logistic(rows.y, rows.weights)
        other = start_fit(design, logistic.response(rows.y, rows.weights), rows.subjects).run(min(rounds, 5))
        if _loss(logistic, rows, other) < losses.min() - 5:
            return logistic, other
    if losses[0] <= losses.min():  # the target's own units are the easiest to read
        return scales[0], fits[0]
    power = float(np.round(softmax(-0.3 * losses) @ _POWERS, 1))
    if power != _POWERS[losses.argmin()]:
        scale = Power(rows.y, rows.weights, power, shift)
        fit = fit.turned_to(scale.response(rows.y, rows.weights)).run(rounds - 1)
    return scale, fit


def _through_the_table(scale: Scale, fit: Fit, rows: Rows) -> tuple[Scale, Fit]:
    """No scale is quite the right one. So fit again through the table that mends it, if that helps."""
    held_out = fit.held_out()
    lines = lines_for(held_out, (held_out.min() - np.ptp(held_out), held_out.max() + np.ptp(held_out)))
    learned = Learned.of(Calibration.of(rows, held_out, lines, partial(scale.read, held_out=held_out)))
    other = copy(fit)
    other.response = learned.response(rows.y, rows.weights)
    other.noise = other.response.noise(held_out, 0)
    other.step()
    return (
        (learned, other) if _loss(learned, rows, other.run(1)) < _loss(scale, rows, fit) - 2 else (scale, fit)
    )


def _loss(scale: Scale, rows: Rows, fit: Fit) -> float:
    """In nats, by the mean square and the mean size of the held-out errors, since one alone is noisy."""
    held_out = fit.held_out()
    errors = Calibration.of(
        rows, held_out, lines_for(held_out), partial(scale.read, held_out=held_out)
    ).errors
    sizes = np.log([np.sqrt(rows.mean(errors**2)) + 1e-12, rows.mean(np.abs(errors)) + 1e-12])
    return float(rows.weights.sum() * (sizes @ [0.7, 0.3]))


def _spread(fit: Fit, rows: Rows, errors: np.ndarray, is_limited: bool) -> Fit | None:
    """A second total, if some attributes clearly widen or narrow the errors beyond what the first says."""
    design = fit.design
    if rows.independent < 100 or design.width == 1:
        return None
    spread = start_fit(design, Size(np.clip(np.abs(errors), 1e-3, 10), rows.weights), rows.subjects)
    is_single = np.bincount(design.term_of)[design.term_of] == 1
    spread.variances = np.zeros_like(spread.variances)
    spread.bar(
        ~(np.isin(design.kinds, _SPREAD_BANDS) | is_single & (design.kinds == Kind.LINE))
        | (fit.barred & is_limited)
    )
    spread.run(3)
    if not (spread.stakes() >= _LEAST_SPREAD_NATS).any():
        return None
    spread.bar((spread.stakes() < _LEAST_SPREAD_NATS)[design.term_of])
    spread.step()
    return spread


def _in_target_units(points: Points, prior: TablePrior, totals: np.ndarray) -> tuple[Points, TablePrior]:
    """So that a point is worth about one of the target's units, and the total is near the prediction."""
    span = (prior.high - prior.low) or 1.0
    predictions = prior.predict(totals)
    unit = span * np.std(predictions / span) / np.std(totals) if np.ptp(totals) > 1e-9 else span
    unit = unit if 1e-30 < unit < 1e30 else 1.0
    centre = float(predictions.mean()) if abs(predictions.mean()) < 1e6 * unit else 0.0
    base = np.r_[centre, prior.base[1:]]
    return points.times(np.r_[unit, np.ones(len(base) - 1)]), replace(
        prior, base=base, totals=centre + unit * (prior.totals - prior.base[0])
    )
