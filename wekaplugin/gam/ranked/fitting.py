"""Targets that one total ranks: a time to an event, and ordered classes. Their links follow the fit."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from wekaplugin.gam.card.distillation import Examples
from wekaplugin.gam.card.fitting import distilled, for_the_full_model
from wekaplugin.gam.card.goals import Totals
from wekaplugin.gam.families import Binomial
from wekaplugin.gam.fit.finishing import finish, sample_of
from wekaplugin.gam.fit.groups import start_fit
from wekaplugin.gam.problem import Rows, Settings
from wekaplugin.gam.response import Response
from wekaplugin.gam.search.stepwise import add_terms, settle_terms
from wekaplugin.gam.tabulation import Points, tabulate
from wekaplugin.gam.terms.layout import lay_out

_TRUST_IN_THE_SLOPE = 30.0
_MOST_ROUNDS = 100


@dataclass(frozen=True, eq=False)
class Ranking(Response):
    """Only differences between totals count. Its family only tells that there is no dispersion."""

    def intercept(self) -> float:
        return 0.0

    def on(self, rows: Rows) -> Self:
        return replace(self, y=rows.y, weights=rows.weights, cases=rows.cases, offset=rows.offsets)

    @classmethod
    def start(cls, rows: Rows) -> Self:
        return cls(Binomial(), rows.y, rows.weights).on(rows).calibrated(np.zeros(len(rows)), np.inf)[1]

    @abstractmethod
    def calibrated(self, totals: np.ndarray, trust: float) -> tuple[float, Self]:
        """The best factor for the totals, and the response that suits them then.

        `trust` holds the log of that factor near 0, or if it is infinite, at 0.
        """


class Ranked(NamedTuple):
    """A row's total is `unit` times its points, plus its offset."""

    points: Points
    unit: float


def fit_ranked(kind: type[Ranking], rows: Rows, settings: Settings, steps: int | None) -> Ranked:
    """A card, if it has so many `steps`."""
    full = settings if steps is None else for_the_full_model(settings)
    sample = sample_of(rows, full, are_classes=rows.y.dtype.kind == "i")
    response = kind.start(sample)
    design = lay_out(sample, response.derivatives(np.zeros(len(sample)))[0][:, None], full)
    fit = start_fit(design, response, sample.groups).run(2)
    for _ in range(_MOST_ROUNDS if design.is_plain else 2):
        slope, response = response.calibrated(fit.totals if design.is_plain else fit.held_out(), 0.1)
        fit.restart(response)
        fit.run(1)
        if abs(slope - 1) < 1e-6:
            break
    (fit,) = settle_terms(add_terms([fit], lambda fits: response.loss(fits[0].held_out()), full), full)
    (held_out,) = finish([fit], response.on, sample, full)
    points = replace(tabulate([fit], sample.weights, settings.constraints.signs), base=np.zeros(1))
    if not design.is_plain:
        points = points.times(response.calibrated(held_out, _TRUST_IN_THE_SLOPE)[0])
    if steps is None:
        return Ranked(points, 1.0)
    examples, information = Examples(sample, settings.seed), fit.derivatives(fit.totals)[1].sum()
    weights = examples.weights * information / examples.weights.sum()
    card = distilled(
        points, Totals(examples.totals(points, points.base).T, weights), examples, settings, steps
    )
    return Ranked(card.points, card.unit)
