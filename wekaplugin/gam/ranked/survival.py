"""A time to an event, by Cox's partial likelihood with Breslow's rule for ties."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar

from wekaplugin.data.rounding import round_grid
from wekaplugin.gam.problem import Rows
from wekaplugin.gam.ranked.fitting import Ranking
from wekaplugin.model.hazards import HazardLink

_MOST_TIMES = 500
_LARGEST_LOG = 60
_CLEARLY = 3.5  # standard errors


def outcome_codes(times: np.ndarray, events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct times, and one number for each row: twice its time's place, plus 1 if it is censored."""
    distinct, places = np.unique(times, return_inverse=True)
    return distinct, np.where(np.isnan(times + events), np.nan, 2 * places + 1 - events)


@dataclass(frozen=True, eq=False)
class PartialLikelihood(Ranking):
    """`y` is as from `outcome_codes`. The Hessian is the diagonal that the baseline hazard would leave."""

    is_separable = False

    @cached_property
    def places(self) -> np.ndarray:
        return (self.y // 2).astype(np.intp)

    @cached_property
    def events(self) -> np.ndarray:
        return np.asarray(self.weights * (self.y % 2 == 0))

    @cached_property
    def deaths(self) -> np.ndarray:
        return np.bincount(self.places, self.events)

    def at_risk(self, values: np.ndarray) -> np.ndarray:
        """For each time, the sum over the rows that last until then."""
        return np.cumsum(np.bincount(self.places, values)[::-1])[::-1]

    def risks(self, totals: np.ndarray) -> np.ndarray:
        return np.asarray(self.weights * np.exp(np.clip(totals + self.offset, -_LARGEST_LOG, _LARGEST_LOG)))

    def hazards(self, totals: np.ndarray) -> np.ndarray:
        """The baseline hazard at each time."""
        return np.asarray(self.deaths / (self.at_risk(self.risks(totals)) + 1e-300))

    def loss(self, totals: np.ndarray) -> float:
        logs = np.log(self.at_risk(self.risks(totals)) + 1e-300)
        return float(self.deaths @ logs - self.events @ (totals + self.offset))

    def derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        expected = self.risks(totals) * np.cumsum(self.hazards(totals))[self.places]
        return expected - self.events, expected + 1e-9 * self.weights

    def calibrated(self, totals: np.ndarray, trust: float) -> tuple[float, Self]:
        def cost(log: float) -> float:
            return float(self.loss(np.exp(log) * totals) + trust * log**2 / 2)

        if trust == np.inf or not np.ptp(totals):
            return 1.0, self
        return float(np.exp(minimize_scalar(cost, bounds=(-5, 3), options={"xatol": 1e-7}).x)), self

    def drift(self, totals: np.ndarray, points: np.ndarray) -> int:
        """1 if the effect of these points clearly grows with time, and -1 if it clearly fades.

        It is Grambsch and Therneau's test, of Schoenfeld's residuals against the ranks of the times.
        """
        risks, deaths = self.risks(totals), self.deaths
        masses = self.at_risk(risks) + 1e-300
        means = self.at_risk(risks * points) / masses
        variances = deaths * np.maximum(self.at_risk(risks * points**2) / masses - means**2, 0) + 1e-300
        ranks = np.cumsum(deaths) / deaths.sum()
        ranks -= np.average(ranks, weights=variances)
        score = ranks @ (np.bincount(self.places, self.events * points) - deaths * means)
        information = ranks**2 @ variances + 1e-300
        # On many rows any departure is significant, so the effect must also change by half of itself.
        return int(np.sign(score)) * (abs(score) > max(_CLEARLY * np.sqrt(information), 0.5 * information))


def hazard_link(
    rows: Rows, sums: np.ndarray, times: np.ndarray, horizons: Sequence[float], unit: float
) -> HazardLink:
    """The rows' totals are `unit` times `sums`, and `times` are the distinct ones."""
    centre = rows.mean(sums)
    steps = PartialLikelihood.start(rows).hazards(unit * (sums - centre))
    if not np.ptp(sums):  # Kaplan and Meier's curve
        steps = -np.log1p(-np.minimum(steps, 1 - 1e-12))
    times, hazards = times[: len(steps)], np.cumsum(steps) * np.exp(-np.clip(unit * centre, -100, 100))
    kept = np.flatnonzero(steps)
    kept = kept[np.unique(np.linspace(0, len(kept) - 1, _MOST_TIMES).round().astype(np.intp))]
    kept = np.union1d(kept, np.maximum(times.searchsorted([*horizons, times[-1]], "right") - 1, 0))
    reach = round_grid(sums.min(), sums.max(), 20)[[0, -1]]
    return HazardLink(np.zeros(1), times[kept], hazards[kept], tuple(horizons), reach, unit)


def usual_horizons(times: np.ndarray, events: np.ndarray) -> tuple[float, ...]:
    """One or two round times, by which a fair part of the events have happened."""
    last = np.quantile(times[events == 1], 0.9)
    grid = round_grid(0, last, 8)
    grid = grid[(grid > 0) & (grid <= last)]
    return tuple(np.unique(grid[[(len(grid) - 1) // 2, -1]]).tolist()) if len(grid) else (float(last),)
