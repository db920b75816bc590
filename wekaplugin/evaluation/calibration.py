"""Whether the probabilities of one class can be taken at their word."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from wekaplugin.evaluation.metrics import SMALLEST_PROBABILITY, Scores

MOST_CLASSES = 6
_Z = 1.96


@dataclass(frozen=True, eq=False)
class Forecasts:
    """One class against the rest, on rows that have a target and a weight. Both sides occur."""

    happened: np.ndarray
    probabilities: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, code: int, actual: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> "Forecasts":
        used = ~np.isnan(actual) & (weights > 0)
        return cls(actual[used] == code, probabilities[used, code].clip(0, 1), weights[used] / weights.max())

    def scores(self) -> Scores:
        return {
            "slope": self.slope(),
            "intercept": self.intercept(),
            "brier": self.brier(),
            "average_precision": self.average_precision(),
        }

    def brier(self) -> float:
        return float(np.average((self.probabilities - self.happened) ** 2, weights=self.weights))

    def average_precision(self) -> float:
        from sklearn.metrics import average_precision_score  # slow to import, and only classes need it

        return float(average_precision_score(self.happened, self.probabilities, sample_weight=self.weights))

    def share_from(self, threshold: float, rows: np.ndarray) -> float:
        """Of these rows, those whose probability reaches the threshold."""
        return float(np.average(self.probabilities[rows] >= threshold, weights=self.weights[rows]))

    def telling_thresholds(self) -> np.ndarray:
        return np.arange(1, np.clip(np.ceil(100 * np.quantile(self.probabilities, 0.99)), 5, 95) + 1) / 100

    def net_benefit(self, thresholds: np.ndarray) -> np.ndarray:
        """Per row: true alarms, less false ones at the odds of each threshold (Vickers and Elkin, 2006)."""
        order = np.argsort(self.probabilities)
        starts, shares = self.probabilities[order].searchsorted(thresholds), self.weights / self.weights.sum()
        true, false = (
            np.r_[0, np.cumsum((shares * rows)[order])] for rows in (self.happened, ~self.happened)
        )
        return np.asarray(
            true[-1] - true[starts] - (false[-1] - false[starts]) * thresholds / (1 - thresholds)
        )

    def decision_curve(self) -> dict[str, list[float]]:
        levels = self.telling_thresholds()
        return {"thresholds": levels.tolist(), "net_benefit": self.net_benefit(levels).tolist()}

    def intercept(self) -> float:
        """What must be added to every log odds to make the mean probability right. 0 is ideal."""
        log_odds, share = self._log_odds(), np.average(self.happened, weights=self.weights)
        return float(
            brentq(lambda s: np.average(expit(log_odds + s), weights=self.weights) - share, -800, 800)
        )

    def slope(self) -> float:
        """Of a logistic regression on the log odds. 1 is ideal, and less is too sure. NaN if none is best."""
        log_odds = self._log_odds()
        yes, no = log_odds[self.happened], log_odds[~self.happened]
        if yes.min() >= no.max() or no.min() >= yes.max():
            return math.nan
        spread = log_odds.std()
        from sklearn.linear_model import LogisticRegression

        line = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-10)
        line.fit((log_odds[:, None] - log_odds.mean()) / spread, self.happened, self.weights)
        return float(line.coef_.item() / spread)

    def bins(self, count: int = 10) -> np.ndarray:
        """For rows in order of probability: the mean probability, the share, and its 95% Wilson interval."""
        shares = np.linspace(0, 1, count + 1)[1:-1]
        cuts = np.quantile(self.probabilities, shares, weights=self.weights, method="inverted_cdf")
        places = np.unique(np.searchsorted(cuts, self.probabilities), return_inverse=True)[1]
        totals = np.bincount(places, self.weights)
        mean, share = (
            np.bincount(places, self.weights * each) / totals for each in (self.probabilities, self.happened)
        )
        pull = _Z**2 * np.bincount(places, self.weights**2) / totals**2
        centre, spread = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return np.array([mean, share, (centre - spread) / (1 + pull), (centre + spread) / (1 + pull)])

    def _log_odds(self) -> np.ndarray:
        return logit(self.probabilities.clip(SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY))


def classes_to_show(actual: np.ndarray, weights: np.ndarray, positive: int | None = None) -> list[int]:
    """The `positive` class; or else the rarer of two, or the commonest of many. Only such as occur."""
    known = ~np.isnan(actual)
    sizes = np.bincount(actual[known].astype(np.intp), weights[known])
    present = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
    if positive is not None and len(present) > 1 and positive in present:
        return [positive]
    return sorted(present[:MOST_CLASSES]) if len(present) > 2 else present[1:]
