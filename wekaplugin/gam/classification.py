"""The points model of a nominal target. Its totals are log odds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekaplugin.gam import policy
from wekaplugin.gam.families import class_family
from wekaplugin.gam.fit.finishing import finish, sample_of
from wekaplugin.gam.fit.groups import GroupedFit, start_fit
from wekaplugin.gam.fit.softmax import fit_jointly
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.problem import Rows, Settings
from wekaplugin.gam.recalibration import fit_odds
from wekaplugin.gam.response import Response
from wekaplugin.gam.search.stepwise import add_terms, run_all, settle_terms
from wekaplugin.gam.tabulation import Points, tabulate
from wekaplugin.gam.terms.layout import lay_out
from wekaplugin.model.links import OddsLink, ScoreLink

_TRUST_IN_THE_SLOPE = 30.0


def fit_classes(rows: Rows, curves: np.ndarray, settings: Settings) -> tuple[Points, OddsLink]:
    """`curves` is totals by classes, with a 1 at the class that each total speaks for."""
    if curves.shape[1] == 1:
        return Points.none(), OddsLink(np.zeros(1), np.zeros(1), curves)

    def response(rows: Rows, own: np.ndarray = curves) -> Response:
        y = own[:, rows.y] if len(own) > 1 else own[0, rows.y]
        return Response.of(class_family(len(own)), rows, y).offset_by(rows)

    def loss(fits: Sequence[Fit]) -> float:
        return sum(fit.response.loss(fit.held_out()) for fit in fits)

    sample = sample_of(rows, settings, are_classes=True)
    design = lay_out(sample, curves.T[sample.y], settings)
    fits = [start_fit(design, response(sample, own[None]), sample.groups) for own in curves]
    run_all(fits, 4 if settings.has_time(policy.Deadline.FAMILIES) else 1, settings)
    fit_jointly(fits, settings)
    fits = settle_terms(add_terms(fits, loss, settings), settings)
    fit_jointly(fits, settings)
    held_out = finish(fits, response, sample, settings)
    points = tabulate(fits, sample.weights, settings.constraints.signs)
    # All rows know the odds best.
    if design.is_plain or (sample.whole and not rows.groups):
        return points, OddsLink(points.base, np.zeros(curves.shape[1]), curves)
    # Odds within a group are steeper than those over new ones (Zeger, Liang and Albert, 1988).
    flatter = (1 + 0.346 * np.mean([fit.ratio if isinstance(fit, GroupedFit) else 0 for fit in fits])) ** -0.5
    points, held_out = points.times(flatter), held_out * flatter
    slope, base = fit_odds(sample, held_out - points.base[:, None], points.base, curves, _TRUST_IN_THE_SLOPE)
    return points.times(slope), OddsLink(base, np.zeros(curves.shape[1]), curves)


class ScoreScale(NamedTuple):
    """So many `points` at these `odds` against the positive class, and more for each `doubling` of them."""

    points: float
    odds: float
    doubling: float

    @property
    def factor(self) -> float:
        return float(self.doubling / np.log(2))

    def link(self, log_odds: float, curves: np.ndarray) -> ScoreLink:
        """For a model whose base is these `log_odds` for the class that `curves` speak for."""
        even = self.points - self.factor * np.log(self.odds)
        against = (1 - curves) / self.factor
        return ScoreLink(np.array([even - self.factor * log_odds]), -even * against[0], against)
