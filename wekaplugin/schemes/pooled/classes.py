"""The points model of a nominal target. Its totals are log odds."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from wekaplugin.model.totals import OddsPrior
from wekaplugin.schemes.pooled.finishing import finish, sample_of
from wekaplugin.schemes.pooled.fitting import Fit
from wekaplugin.schemes.pooled.layout import lay_out
from wekaplugin.schemes.pooled.problem import Rows, Settings
from wekaplugin.schemes.pooled.responses import Chance
from wekaplugin.schemes.pooled.search import choose_terms, run_all
from wekaplugin.schemes.pooled.subjects import SubjectsFit, start_fit
from wekaplugin.schemes.pooled.terms import Points, tabulate

_TRUST_IN_THE_SLOPE = 30.0


def fit_classes(rows: Rows, curves: np.ndarray, settings: Settings) -> tuple[Points, OddsPrior]:
    """`curves` is totals by classes, with a 1 at the class that each total speaks for."""
    if curves.shape[1] == 1:
        return Points.none(), OddsPrior(np.zeros(1), np.zeros(1), curves)

    def responses(rows: Rows) -> list[Chance]:
        return [Chance(curve[rows.y], rows.weights) for curve in curves]

    sample = sample_of(rows, settings, are_classes=True)
    design = lay_out(sample, curves.T[sample.y], settings)
    fits = [start_fit(design, response, sample.subjects) for response in responses(sample)]
    run_all(fits, 4 if settings.has_time(0.2) else 1, settings)

    def loss(fits: Sequence[Fit]) -> float:
        return sum(fit.response.loss(fit.held_out()) for fit in fits)

    fits = choose_terms(fits, loss, settings)
    held_out = finish(fits, responses(rows), rows, settings)
    points = tabulate(fits, sample.weights, settings.knowledge.signs)
    if len(fits) == 1 and len(sample) < len(rows) and not rows.subjects:
        return points, OddsPrior(
            points.base, np.zeros(2), curves
        )  # all rows know the odds better than a sample
    # Odds within a subject are steeper than those over new ones (Zeger, Liang and Albert, 1988).
    flatter = (
        1 + 0.346 * np.mean([fit.ratio if isinstance(fit, SubjectsFit) else 0 for fit in fits])
    ) ** -0.5
    points, held_out = points.times(flatter), held_out * flatter
    slope, base = fit_odds(sample, held_out - points.base, points.base, curves, _TRUST_IN_THE_SLOPE)
    return points.times(slope), OddsPrior(base, np.zeros(curves.shape[1]), curves)


def recalibrated_odds(old: OddsPrior, rows: Rows) -> OddsPrior:
    """`rows` have their totals as cells. The log odds get a new slope and a new intercept."""
    slope, base = fit_odds(rows, rows.X - old.base, old.base, old.curves, 1.0)
    return OddsPrior(old.base, (base - slope * old.base) @ old.curves, slope * old.curves)


def fit_odds(
    rows: Rows, points: np.ndarray, base: np.ndarray, curves: np.ndarray, trust: float
) -> tuple[float, np.ndarray]:
    """The slope and new base under which `points` predict best. `trust` holds the log slope near 0."""
    chosen = np.arange(len(rows)), rows.y
    weights = rows.weights * rows.independent / rows.weights.sum()

    def cost(guess: np.ndarray) -> tuple[float, np.ndarray]:
        scaled, moved = np.exp(guess[0]) * points, guess[1:] - base * np.exp(guess[0])
        logs = log_softmax((guess[1:] + scaled) @ curves, axis=1)
        pulls = (np.exp(logs) @ curves.T - curves.T[rows.y]) * weights[:, None]
        penalty = trust * guess[0] ** 2 + 0.1 * moved @ moved
        moved = moved * 0.1
        by_slope = (pulls * scaled).sum() + trust * guess[0] - moved @ base * np.exp(guess[0])
        return penalty / 2 - weights @ logs[chosen], np.r_[by_slope, pulls.sum(axis=0) + moved]

    bounds = [(-5, 3), *[(None, None)] * len(base)]
    best = minimize(cost, np.r_[0, base], jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(np.exp(best[0])), best[1:]
