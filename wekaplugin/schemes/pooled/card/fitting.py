"""A card is fitted in two stages: the full model first, and then the card that predicts most like it.

So a card learns no noise that the full model has smoothed away, and inherits its handling of subjects.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.errors import OptionError
from wekaplugin.model.model import Model
from wekaplugin.model.tables import Knots, Table
from wekaplugin.model.totals import OddsPrior, TablePrior
from wekaplugin.schemes.pooled.card.bins import Bins
from wekaplugin.schemes.pooled.card.goals import Chances, Goal, Means
from wekaplugin.schemes.pooled.card.lessons import Lessons
from wekaplugin.schemes.pooled.card.rounding import MOST_POINTS, Rounded, rounded
from wekaplugin.schemes.pooled.card.search import Search
from wekaplugin.schemes.pooled.classes import fit_classes
from wekaplugin.schemes.pooled.finishing import sample_of
from wekaplugin.schemes.pooled.knowledge import Knowledge
from wekaplugin.schemes.pooled.numbers import fit_numbers, recalibrated_table
from wekaplugin.schemes.pooled.options import MAX_PAIRS
from wekaplugin.schemes.pooled.problem import Rows, Settings
from wekaplugin.schemes.pooled.terms import Points

_MOST_CANDIDATES = 100
_TIME_FOR_THE_FULL_MODEL = 0.6


def check_card(steps: int, max_pairs: int, knowledge: Knowledge, attributes: Sequence[Attribute]) -> None:
    if max_pairs not in (0, MAX_PAIRS.default):
        raise OptionError(
            "a score card has only the pairs that you name: use -force-pairs (pairs), not -pairs"
        )
    for j, cuts in knowledge.cuts.items():
        if len(cuts) >= steps:
            name = attributes[j].name
            raise OptionError(
                f"the cuts of {name!r} make {len(cuts) + 1} steps, but at most {steps} may be used"
            )


def can_be_card(model: Model) -> bool:
    """Whether its terms are steps with small whole points."""
    return all(
        isinstance(term, Table)
        and not any(isinstance(axis, Knots) for axis in term.axes)
        and np.isin(term.points, np.arange(-MOST_POINTS, MOST_POINTS + 1)).all()
        for term in model.terms
    )


def card_for_classes(
    rows: Rows, curves: np.ndarray, settings: Settings, steps: int, attributes: Sequence[Attribute]
) -> tuple[Points, OddsPrior]:
    """As `fit_classes`."""
    points, prior = fit_classes(rows, curves, _for_the_full_model(settings))
    if curves.shape[1] == 1:
        return points, prior
    lessons = Lessons(sample_of(rows, settings, are_classes=True), settings.seed)
    goal = Chances(prior, lessons.totals(points, prior.base).T, lessons.weights)
    card = _card(points, goal, lessons, settings, steps, attributes)
    if len(curves) == 1 or not card.points.tables:
        return card.points, OddsPrior(
            card.points.base, prior.logs + card.base @ curves, card.unit * prior.curves
        )
    # Each class starts from a whole number, and a point multiplies its odds by a short one.
    unit = np.log1p(float(f"{np.expm1(card.unit):.2g}"))
    starts = card.base + prior.logs
    return card.points, OddsPrior(
        np.rint((starts - starts.min()) / unit), np.zeros(len(curves)), unit * curves
    )


def card_for_numbers(
    rows: Rows, settings: Settings, steps: int, attributes: Sequence[Attribute]
) -> tuple[Points, TablePrior, np.ndarray]:
    """As `fit_numbers`, whose errors are those of its sample, in ranges of the target."""
    points, prior, errors = fit_numbers(rows, full := _for_the_full_model(settings))
    if not len(errors):
        return points, replace(prior, base=np.zeros(1)), errors
    sample, span = sample_of(rows, full), np.ptp(rows.y)
    lessons = Lessons(sample, settings.seed)
    totals = lessons.totals(points, prior.base)[:, 0]
    goal = Means(prior, totals, lessons.weights, span * np.sqrt(sample.mean(errors**2)))
    card = _card(points, goal, lessons, settings, steps, attributes)
    real = slice(len(sample))
    whole = lessons.totals(card.points, np.zeros(1))[real]
    scored = replace(sample, X=whole, is_nominal=np.zeros(1, bool))
    table = recalibrated_table(_first_table(card, prior, goal, whole[:, 0]), scored)
    # On new rows the card errs as the full model does on held-out ones, and by its distance from that model.
    predicted = table.predict(whole[:, 0])
    on_new = sample.mean((errors + (prior.predict(totals[real]) - predicted) / span) ** 2)
    on_own = sample.mean(((sample.y - predicted) / span) ** 2)
    return card.points, _widened(table, np.sqrt(on_new / max(on_own, 1e-12))), errors


def _first_table(card: Rounded, prior: TablePrior, goal: Means, whole: np.ndarray) -> TablePrior:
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
        prior.distributions(theirs)[:, 1:-1],
    )
    return replace(prior, base=np.zeros(1), totals=lines, predictions=means, quantiles=quantiles)


def _widened(table: TablePrior, factor: float) -> TablePrior:
    median = table.quantiles[:, len(table.levels) // 2, None]
    return replace(table, quantiles=median + max(factor, 1) * (table.quantiles - median))


def _for_the_full_model(settings: Settings) -> Settings:
    seconds = settings.seconds * _TIME_FOR_THE_FULL_MODEL
    return replace(settings, max_features=None, max_pairs=0, seconds=seconds)


def _card(
    full: Points,
    goal: Goal,
    lessons: Lessons,
    settings: Settings,
    steps: int,
    attributes: Sequence[Attribute],
) -> Rounded:
    """Only what the full model uses is a candidate."""
    rows, knowledge, strengths = lessons.rows, settings.knowledge, np.zeros(len(attributes))
    for table, support in zip(full.tables, full.supports, strict=True):
        squares = (table.points[..., : len(goal.start)] ** 2).sum(axis=-1)
        strengths[list(table.columns)] += (squares * support.shares).sum()
    most = min(max(_MOST_CANDIDATES, settings.max_features or 0), np.count_nonzero(strengths))
    forced = knowledge.forced & {j for table in full.tables for j in table.columns}

    def bins(j: int) -> Bins:
        x = lessons.column(j)
        if j in knowledge.cuts:
            return Bins.given(j, x, knowledge.cuts[j])
        if rows.is_nominal[j]:
            return Bins.of_labels(j, x, len(rows))
        return Bins.of_numbers(j, x, rows.weights, are_dates=attributes[j].kind == "date")

    columns = [*np.argsort(-strengths, kind="stable")[:most].tolist(), *sorted(forced)]
    search = Search(goal, {j: bins(j) for j in columns}, steps, settings)
    return rounded(search.run(), goal, search.price, rows.independent / rows.weights.sum())
