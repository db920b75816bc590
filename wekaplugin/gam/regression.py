"""The points model of a numeric target."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from wekaplugin.gam import policy
from wekaplugin.gam.families import Family, asked_formula, family_named
from wekaplugin.gam.fit.finishing import finish, sample_of
from wekaplugin.gam.fit.groups import start_fit
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.intervals import (
    Ends,
    Errors,
    balance,
    doubted,
    ends_of,
    lines_for,
    size_response,
    times,
    with_mean,
)
from wekaplugin.gam.problem import Rows, Settings
from wekaplugin.gam.response import Response
from wekaplugin.gam.search.stepwise import add_terms, settle_terms, with_pairs
from wekaplugin.gam.tabulation import Points, tabulate
from wekaplugin.gam.terms.basis import Kind
from wekaplugin.gam.terms.design import Design
from wekaplugin.gam.terms.layout import lay_out
from wekaplugin.model.expression import some_totals
from wekaplugin.model.quantiles import TableLink

_HANDICAP = 2  # nats, since the target's own units are the easiest to read
_SPREAD_BANDS = [Kind.SLOPE, Kind.BEND, Kind.LABELS, Kind.MISSING]
_LEAST_SPREAD_NATS = 8
_MANY = 4  # times the sample


class Regression(NamedTuple):
    """`errors` are held out, and are those of the rows or of an ordered sample of them."""

    points: Points
    table: TableLink
    family: str
    errors: np.ndarray


def fit_numbers(rows: Rows, settings: Settings) -> Regression:
    if not np.ptp(rows.y):
        return Regression(Points.none(), _constant_table(float(rows.y[0])), "gaussian", np.zeros(0))
    rows = sample_of(rows, settings)
    is_identity = rows.offset is not None and settings.family == "gaussian"
    names = [settings.family] if settings.family != "auto" else _candidates(rows.y)
    own = {
        name: family_named(name).scaled_to(rows.y - is_identity * rows.offsets, rows.weights)
        for name in names
    }
    if is_identity:
        rows = rows.changed(lambda rows: replace(rows, offset=np.asarray(rows.offset) / own["gaussian"].unit))
    sample, unit = rows.rescaled()
    families = {name: replace(f, origin=f.origin / unit, unit=f.unit / unit) for name, f in own.items()}
    is_exact = bool(asked_formula(settings.family))
    ends = (-np.inf, np.inf) if is_identity else (0.0, np.inf) if is_exact else ends_of(sample.y)
    design = lay_out(sample, np.sqrt(sample.y - sample.y.min())[:, None], settings)
    name, fit = _best_family(design, sample, families, ends, settings)
    (fit,) = settle_terms([fit], settings)
    family, signs = fit.response.family, settings.constraints.signs
    (held_out,) = finish([fit], lambda rows: Response.of(family, rows).offset_by(rows), sample, settings)
    points, totals = tabulate([fit], sample.weights, signs), fit.totals + sample.offsets
    lines = lines_for(totals, points.reach())
    predict = partial(_predicted, family, ends)
    tabled = points.totals(sample.column, len(sample))[:, 0] + sample.offsets
    if sample.whole:
        from wekaplugin.gam import passes  # only long tables load numba
    shift = (
        passes.whole_balance(sample.whole, points, predict)
        if sample.whole
        else balance(sample, tabled, predict)
    )
    means = predict(lines + shift)
    # The errors are those of the tables, which have fewer lines than the fit.
    held_out += tabled - fit.totals
    spreads = np.sqrt(family.variance(family.mean(np.clip(lines, *np.quantile(totals, [0.01, 0.99])))))
    errors = Errors(sample, totals, sample.y - np.interp(held_out, lines, means), lines, means, spreads)
    (typical, scaled), stretches = errors.sizes(), np.zeros(1)
    if settings.has_time(policy.Deadline.EXTRAS) and (spread := _spread(fit, sample, scaled, settings)):
        points, stretches = tabulate([fit, spread], sample.weights, signs), spread.held_out()
    table = errors.table(points.base, typical, scaled, ends, stretches)
    # Rows that the points were fitted to err as new ones do, if they are many and independent.
    if (
        sample.whole
        and sample.whole.rows > _MANY * len(sample)
        and not sample.groups
        and settings.has_time(policy.Deadline.EXTRAS)
    ):
        table = passes.whole_quantiles(sample.whole, points, table)
    table = times(table if is_exact or is_identity else doubted(table, totals), unit)
    if is_identity:
        units = np.r_[own[name].unit, np.ones(len(table.base) - 1)]
        points, table = points.times(units), replace(table, base=table.base * units, totals=lines * units[0])
        table = with_mean(table, some_totals(1)[0], own[name].origin + shift * units[0])
    elif is_exact:
        mean, further = own[name].inverse_link(*some_totals(1))
        is_count = name == "poisson" and not (rows.y % 1).any()
        table = replace(with_mean(table, mean, shift + further), is_whole=is_count)
    else:
        points, table = _in_target_units(points, table, fit.totals)
    return Regression(points, table, name, errors.errors * unit)


def _constant_table(value: float) -> TableLink:
    levels = np.array([0.5])
    return TableLink(
        np.zeros(1), np.array([-1.0, 1]), np.full(2, value), levels, np.full((2, 1), value), value, value
    )


def _best_family(
    design: Design, sample: Rows, families: dict[str, Family], ends: Ends, settings: Settings
) -> tuple[str, Fit]:
    """By held-out error. The first pairs may favour another link, so the runner-up is offered them too."""
    names, responses = (
        list(families),
        {name: Response.of(each, sample).offset_by(sample) for name, each in families.items()},
    )
    fits = {names[0]: (fit := start_fit(design, responses[names[0]], sample.groups))}
    fit.run(rounds := policy.first_rounds(len(sample)))
    for name in names[1:]:
        if settings.has_time(policy.Deadline.FAMILIES):
            fits[name] = fit = fit.turned_to(responses[name]).run(rounds - 2)

    def judge(fits: Sequence[Fit]) -> float:
        if len(names) == 1 and (fit.response.family.formula or sample.offset is not None):
            return fit.response.loss(fits[0].held_out()) / fit.dispersion  # the deviance that was asked for
        return _loss(fits[0], sample, ends)

    def loss(name: str) -> float:
        return judge([fits[name]]) + _HANDICAP * (name != "gaussian")

    losses = {name: loss(name) for name in fits}
    best, *others = sorted(fits, key=losses.__getitem__)
    first = replace(settings, max_pairs=min(settings.max_pairs, 3))
    (fits[best],) = add_terms([fits[best]], judge, first)
    gain = losses[best] - loss(best)
    if others and gain > 4 * (losses[others[0]] - losses[best]) and settings.has_time(policy.Deadline.PAIRS):
        fits[others[0]] = fits[best].turned_to(responses[others[0]]).run(2)
        best = min([best, others[0]], key=loss)
    if gain > 0:
        (fits[best],) = with_pairs([fits[best]], judge, settings)
    return best, fits[best]


def family_for_exposure(y: np.ndarray) -> str:
    """Whole numbers are counts, unless they leap from 0 to large ones, as amounts do."""
    are_counts = not (y % 1).any() and (y.min() > 0 or y[y > 0].min(initial=np.inf) < 10)
    return "poisson" if are_counts else "tweedie"


def _candidates(y: np.ndarray) -> list[str]:
    if len(np.unique(y)) < 3:
        return ["gaussian"]
    curved = ["sqrt", "poisson", "gamma"][: 2 + (y.min() > 0)] if 0 <= y.min() < 0.9 * y.max() else []
    return ["gaussian", *curved, "quasibinomial"]


def _predicted(family: Family, ends: Ends, totals: np.ndarray) -> np.ndarray:
    return np.clip(family.predict(totals), *ends)


def _loss(fit: Fit, rows: Rows, ends: Ends) -> float:
    """In nats, by the mean square and the mean size of the held-out errors, since one alone is noisy."""
    predict = partial(_predicted, fit.response.family, ends)
    errors = rows.y - predict(fit.held_out() + balance(rows, fit.totals, predict))
    sizes = np.log([np.sqrt(rows.mean(errors**2)) + 1e-12, rows.mean(np.abs(errors)) + 1e-12])
    return float(rows.weights.sum() * (sizes @ [0.7, 0.3]))


def _spread(fit: Fit, rows: Rows, errors: np.ndarray, settings: Settings) -> Fit | None:
    """A second total, if some attributes clearly widen or narrow the errors beyond what the first says."""
    design = fit.design
    if rows.independent < 100 or design.width == 1 or design.is_plain:
        return None
    spread = start_fit(design, size_response(rows, errors), rows.groups)
    is_single = np.bincount(design.term_of)[design.term_of] == 1
    is_coarse = np.isin(design.kinds, _SPREAD_BANDS) | is_single & (design.kinds == Kind.LINE)
    spread.variances = np.zeros_like(spread.variances)
    spread.exclude(~is_coarse | fit.excluded & (settings.max_features is not None))
    is_weak = spread.run(3).drops() < _LEAST_SPREAD_NATS
    if is_weak.all():
        return None
    spread.exclude(is_weak[design.term_of])
    spread.step()
    return spread


def _in_target_units(points: Points, table: TableLink, totals: np.ndarray) -> tuple[Points, TableLink]:
    """So that a point is worth about one of the target's units, and the total is near the prediction."""
    span = (table.high - table.low) or 1.0
    predictions = table.predict(totals)
    unit = span * np.std(predictions / span) / np.std(totals) if np.ptp(totals) > 1e-9 else span
    unit = unit if 1e-30 < unit < 1e30 else 1.0
    centre = float(predictions.mean()) if abs(predictions.mean()) < 1e6 * unit else 0.0
    base = np.r_[centre, table.base[1:]]
    return points.times(np.r_[unit, np.ones(len(base) - 1)]), replace(
        table, base=base, totals=centre + unit * (table.totals - table.base[0])
    )
