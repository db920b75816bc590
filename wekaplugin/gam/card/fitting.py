"""A card is fitted in two stages: the full model first, and then the card that predicts most like it.

So a card learns no noise that the full model has smoothed away, and inherits its handling of groups.
"""

from dataclasses import replace

import numpy as np

from wekaplugin.gam import policy
from wekaplugin.gam.card.bins import Bins
from wekaplugin.gam.card.distillation import Examples
from wekaplugin.gam.card.goals import Chances, Goal, Means
from wekaplugin.gam.card.rounding import Rounded, rounded
from wekaplugin.gam.card.search import Search
from wekaplugin.gam.classification import fit_classes
from wekaplugin.gam.fit.finishing import sample_of
from wekaplugin.gam.problem import Rows, Settings
from wekaplugin.gam.recalibration import recalibrated_table
from wekaplugin.gam.regression import Regression, fit_numbers
from wekaplugin.gam.tabulation import Points
from wekaplugin.model.axes import Knots
from wekaplugin.model.links import OddsLink
from wekaplugin.model.model import Model
from wekaplugin.model.quantiles import TableLink
from wekaplugin.model.tables import Table

_GREATEST_TOTAL = 1e7


def can_be_card(model: Model) -> bool:
    """Whether its terms are steps with whole points, and its totals few enough to list."""
    are_steps = all(
        isinstance(term, Table)
        and not any(isinstance(axis, Knots) for axis in term.axes)
        and not (term.points % 1).any()
        for term in model.terms
    )
    sizes = [model.prior.outcomes.base, *(getattr(term, "points", 0) for term in model.terms)]
    return are_steps and sum(np.abs(each).max() for each in sizes) <= _GREATEST_TOTAL


def card_for_classes(
    rows: Rows, curves: np.ndarray, settings: Settings, steps: int, unit: float | None
) -> tuple[Points, OddsLink]:
    """As `fit_classes`. A point is worth `unit` in log odds, if that is given."""
    points, prior = fit_classes(rows, curves, for_the_full_model(settings))
    if curves.shape[1] == 1:
        return points, prior
    examples = Examples(sample_of(rows, settings, are_classes=True), settings.seed)
    goal = Chances(examples.totals(points, prior.base).T, examples.weights)
    card = distilled(points, goal, examples, settings, steps, unit)
    if len(curves) == 1 or not card.points.tables:
        return card.points, OddsLink(card.points.base, card.base @ curves, card.unit * curves)
    # Each class starts from a whole number, and a point multiplies its odds by a short one.
    unit = np.log1p(float(f"{np.expm1(card.unit):.2g}"))
    starts = card.base
    return card.points, OddsLink(
        np.rint((starts - starts.min()) / unit), np.zeros(len(curves)), unit * curves
    )


def card_for_numbers(rows: Rows, settings: Settings, steps: int) -> Regression:
    """As `fit_numbers`, whose errors are those of its sample."""
    points, prior, family, errors = fit_numbers(rows, full := for_the_full_model(settings))
    if not len(errors):
        return Regression(points, replace(prior, base=np.zeros(1)), family, errors)
    sample, span = sample_of(rows, full), np.ptp(rows.y)
    examples, relative = Examples(sample, settings.seed), errors / span
    totals = examples.totals(points, prior.base)[:, 0]
    goal = Means(prior, totals, examples.weights, span * np.sqrt(sample.mean(relative**2)))
    card = distilled(points, goal, examples, settings, steps)
    real = slice(len(sample))
    whole = examples.totals(card.points, np.zeros(1))[real]
    scored = replace(sample, X=whole, is_nominal=np.zeros(1, bool))
    table = recalibrated_table(_first_table(card, prior, goal, whole[:, 0]), scored)
    # On new rows the card errs as the full model does on held-out ones, and by its distance from that model.
    predicted = table.predict(whole[:, 0])
    on_new = sample.mean((relative + (prior.predict(totals[real]) - predicted) / span) ** 2)
    on_own = sample.mean(((sample.y - predicted) / span) ** 2)
    return Regression(card.points, _widened(table, np.sqrt(on_new / max(on_own, 1e-12))), family, errors)


def _first_table(card: Rounded, prior: TableLink, goal: Means, whole: np.ndarray) -> TableLink:
    """The full model's, with a line for each whole total. `whole` are the rows' totals on the card."""
    least, greatest = card.points.reach()
    lines = np.arange(least, max(greatest, least + 1) + 1)
    theirs = np.tile(prior.base, (len(lines), 1))
    theirs[:, 0] = goal.centre + goal.unit * (card.base[0] + card.unit * lines)
    # Rows with one total on the card have many in the full model, so its means are averaged over those.
    misses = goal.unit * np.quantile(
        goal.totals[0, : len(whole)] - card.base[0] - card.unit * whole, (np.arange(20) + 0.5) / 20
    )
    means, quantiles = (
        prior.predict(theirs[:, :1] + misses).mean(axis=1),
        prior.outcomes.quantiles(theirs, prior.levels),
    )
    return TableLink(np.zeros(1), lines, means, prior.levels, quantiles, prior.low, prior.high)


def _widened(table: TableLink, factor: float) -> TableLink:
    median = table.quantiles[:, len(table.levels) // 2, None]
    return replace(table, quantiles=median + max(factor, 1) * (table.quantiles - median))


def for_the_full_model(settings: Settings) -> Settings:
    seconds = settings.seconds * policy.Share.BEFORE_A_CARD
    return replace(settings, max_features=None, max_pairs=0, max_subtotals=0, seconds=seconds)


def distilled(
    full: Points,
    goal: Goal,
    examples: Examples,
    settings: Settings,
    steps: int,
    unit: float | None = None,
) -> Rounded:
    """Only what the full model uses is a candidate."""
    rows, constraints, strengths = examples.rows, settings.constraints, np.zeros(examples.rows.X.shape[1])
    for table, support in zip(full.tables, full.supports, strict=True):
        squares = (table.points[..., : len(goal.start)] ** 2).sum(axis=-1)
        strengths[list(table.columns)] += (squares * support.shares).sum()
    most = min(max(policy.MOST_ON_A_CARD, settings.max_features or 0), np.count_nonzero(strengths))
    forced = constraints.forced & {j for table in full.tables for j in table.columns}

    def bins(j: int) -> Bins:
        x, special = examples.column(j), constraints.special.get(j, ())
        if j in constraints.cuts:
            return Bins.given(j, x, constraints.cuts[j], special)
        if rows.is_nominal[j]:
            return Bins.of_labels(j, x, len(rows))
        return Bins.of_numbers(j, x, rows.weights, special, are_dates=j in settings.dates)

    columns = [*np.argsort(-strengths, kind="stable")[:most].tolist(), *sorted(forced)]
    search = Search(goal, {j: bins(j) for j in columns}, steps, settings)
    return rounded(search.run(), goal, search.price, rows.independent / rows.weights.sum(), unit)
