"""Ordered classes, by proportional odds."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from wekaplugin.gam.ranked.fitting import Ranking

_IMAGINED = 1e-3  # rows between each two cuts, so that a class that no row has keeps them apart


@dataclass(frozen=True, eq=False)
class ProportionalOdds(Ranking):
    """`y` holds ranks from 0. A row's class is above the k-th with the log odds total - cuts[k]."""

    cuts: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def margins(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far each total lies above its class's lower cut, and below the upper."""
        ends, ranks = np.r_[-np.inf, self.cuts, np.inf], self.y.astype(np.intp)
        return totals + self.offset - ends[ranks], ends[ranks + 1] - totals - self.offset

    def loss(self, totals: np.ndarray) -> float:
        above, below = self.margins(totals)
        return float(
            -self.weights @ (log_expit(above) + log_expit(below) + np.log(-np.expm1(-above - below)))
        )

    def derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        under, over = (expit(-each) for each in self.margins(totals))
        return self.weights * (over - under), self.weights * (under * (1 - under) + over * (1 - over) + 1e-9)

    def calibrated(self, totals: np.ndarray, trust: float) -> tuple[float, Self]:
        ranks, count = self.y.astype(np.intp), len(self.cuts) or int(self.y.max())
        sizes = np.bincount(ranks, self.weights, count + 1) + _IMAGINED
        held, scale = 0 if trust == np.inf else trust, self.weights.sum()

        def response(guess: np.ndarray) -> Any:
            return replace(self, cuts=np.cumsum(np.r_[guess[1], np.exp(guess[2:])]))

        def cost(guess: np.ndarray) -> tuple[float, np.ndarray]:
            own, moved, gaps = response(guess), np.exp(guess[0]) * totals, np.exp(guess[2:])
            under, over = (
                np.bincount(ranks, self.weights * expit(-x), count + 1) for x in own.margins(moved)
            )
            by_cuts = np.cumsum((under[1:] - over[:-1])[::-1])[::-1]
            by_gaps = gaps * (by_cuts[1:] - sizes[1:-1] / np.expm1(gaps))
            loss = own.loss(moved) + held * guess[0] ** 2 / 2 - _IMAGINED * np.log(-np.expm1(-gaps)).sum()
            by_slope = own.derivatives(moved)[0] @ moved + held * guess[0]
            return loss / scale, np.r_[by_slope, by_cuts[0], by_gaps] / scale

        cuts = logit(np.cumsum(sizes)[:-1] / sizes.sum()) + np.average(
            totals + self.offset, weights=self.weights
        )
        bounds = [(0, 0) if trust == np.inf else (-5, 3), (None, None), *[(-15, 5)] * (count - 1)]
        start, options = np.r_[0, cuts[0], np.log(np.diff(cuts))], {"ftol": 1e-13, "gtol": 1e-8}
        best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        return float(np.exp(best[0])), response(best)
