"""What a card aims at: the full model's predictions, which are far less noisy than the rows' own targets.

Totals are arrays of totals by rows. Losses are in nats, and are 0 for the full model itself.
"""

from abc import ABC, abstractmethod

import numpy as np

from wekaplugin.gam.families import class_family
from wekaplugin.model.outcomes import between
from wekaplugin.model.quantiles import TableLink

_LONGEST_STEP = 3.0  # in log odds
_LEAST_SLOPE = 0.02  # so that the total still matters where the full model's table is level


class Goal(ABC):
    weights: np.ndarray
    start: np.ndarray
    """The totals of a card with no points."""

    @abstractmethod
    def loss(self, totals: np.ndarray) -> float: ...

    @abstractmethod
    def derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the Hessian, for each total of each row."""


class Chances(Goal):
    """The divergence from the full model's probabilities."""

    def __init__(self, totals: np.ndarray, weights: np.ndarray) -> None:
        self.weights, self._family = weights, class_family(len(totals))
        self._wanted = self._family.mean(totals)
        means = (self._wanted @ weights + 1e-9) / (weights.sum() + 2e-9)
        self.start = np.repeat(self._family.link(means[:, None]), len(weights), axis=1)

    def loss(self, totals: np.ndarray) -> float:
        return float(self._family.loss(self._wanted, totals).sum(axis=0) @ self.weights)

    def derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gradient, hessian = self._family.derivatives(self._wanted, totals)
        return gradient * self.weights, np.maximum(hessian, np.abs(gradient) / _LONGEST_STEP) * self.weights


class Totals(Goal):
    """The squared distance from the full model's totals. `weights` are the rows' information."""

    def __init__(self, totals: np.ndarray, weights: np.ndarray) -> None:
        self.weights, self._wanted = weights, totals
        self.start = np.full(totals.shape, np.average(totals[0], weights=weights))

    def loss(self, totals: np.ndarray) -> float:
        return float((totals - self._wanted)[0] ** 2 @ self.weights) / 2

    def derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (totals - self._wanted) * self.weights, self.weights[None]


class Means(Goal):
    """The loss whose slope is the error in the full model's mean, read through that model's own table.

    It is least squares under a straight table, and Poisson's deviance under an exponential one. Here totals
    are standardised: `centre` + `unit` * total is one of the full model's.
    """

    def __init__(self, prior: TableLink, totals: np.ndarray, weights: np.ndarray, noise: float) -> None:
        """`noise` is the root mean square of the full model's errors."""
        self.centre, self.unit = _moments(totals, weights)
        mean, spread = _moments(prior.predict(totals), weights)
        self.weights = weights * min(spread / max(noise, 1e-300), 1e3) ** 2
        self.start = np.zeros((1, len(weights)))
        self._nodes = (prior.totals - self.centre) / self.unit
        self._means = (prior.predictions - mean) / spread
        self._areas = np.r_[0, np.cumsum(np.diff(self._nodes) * (self._means[1:] + self._means[:-1]) / 2)]
        self.totals = (totals[None] - self.centre) / self.unit
        self._wanted, self._wanted_areas = self._read(self.totals)

    def loss(self, totals: np.ndarray) -> float:
        gaps = totals - self.totals
        losses = self._read(totals)[1] - self._wanted_areas - self._wanted * gaps + _LEAST_SLOPE * gaps**2 / 2
        return float(losses[0] @ self.weights)

    def derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The Hessian is that of the chord, which the table's kinks do not upset."""
        gaps = np.where(np.abs(self.totals - totals) < 1e-6, 1e-6, self.totals - totals)
        chords = (self._wanted - self._read(self.totals - gaps)[0]) / gaps
        hessian = (np.maximum(chords, 0) + _LEAST_SLOPE) * self.weights
        return -hessian * gaps, hessian

    def _read(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The table, and the area under it."""
        left, ahead = between(self._nodes, totals)
        means = self._means[left] + ahead * np.diff(self._means)[left]
        inside = ahead * np.diff(self._nodes)[left]
        beyond = totals - self._nodes[left] - inside
        return means, self._areas[left] + inside * (self._means[left] + means) / 2 + beyond * means


def _moments(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The mean and the standard deviation, which is never 0."""
    mean, span = float(np.average(values, weights=weights)), float(np.ptp(values))
    if not span:
        return mean, 1e-100
    return mean, span * float(np.sqrt(np.average(((values - mean) / span) ** 2, weights=weights)))
