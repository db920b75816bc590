"""What a total is fitted to: a number on some scale, a class, or the size of an error."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit


@dataclass(frozen=True, eq=False)
class Response(ABC):
    """A row's loss is its negative log likelihood at a noise of 1. `offsets` are added to its total."""

    is_linear: ClassVar[bool] = False
    """Whether one Newton step finds the best points."""
    last_steps: ClassVar[int] = 0
    """At most so many more, after the last update of the variances."""
    largest_variance: ClassVar[float] = np.inf

    y: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray | float = 0.0

    @abstractmethod
    def start(self) -> float: ...

    @abstractmethod
    def loss(self, totals: np.ndarray) -> float: ...

    @abstractmethod
    def slopes(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How hard each row pulls its total up, and the curvature of its loss."""

    def noise(self, totals: np.ndarray, freedom: float) -> float:
        """What divides the loss, after a fit with so many effective parameters."""
        return 1.0

    def first_noise(self, totals: np.ndarray) -> float:
        """A guess, before any fit, that the attributes will explain half."""
        return self.noise(totals, 1) / 2

    def _mean(self, values: np.ndarray) -> float:
        return float(self.weights @ values / self.weights.sum())


class Number(Response):
    """With a variance of about 1."""

    is_linear = True

    def start(self) -> float:
        return self._mean(self.y)

    def loss(self, totals: np.ndarray) -> float:
        return float(self.weights @ (self.y - totals) ** 2) / 2

    def slopes(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.weights * (self.y - totals), self.weights

    def noise(self, totals: np.ndarray, freedom: float) -> float:
        return max(2 * self.loss(totals) / max(np.count_nonzero(self.weights) - freedom, 0.5), 1e-8)


class Chance(Response):
    """`y` is 0 or 1, and the total is its log odds."""

    last_steps = 3
    largest_variance = float(np.exp(3.1))

    def start(self) -> float:
        return float(logit((self.weights @ self.y + 0.5) / (self.weights.sum() + 1)) - np.mean(self.offsets))

    def loss(self, totals: np.ndarray) -> float:
        totals = totals + self.offsets
        return float(self.weights @ (np.logaddexp(0, totals) - self.y * totals))

    def slopes(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances = expit(totals + self.offsets)
        errors = self.y - chances
        # A row that is badly wrong has next to no curvature, and would send Newton's step far away.
        curvatures = np.maximum(chances * (1 - chances), np.abs(errors) / self._longest_step() + 1e-9)
        return self.weights * errors, self.weights * curvatures

    def first_noise(self, totals: np.ndarray) -> float:
        return 1.0

    def _longest_step(self) -> float:
        share = self._mean(self.y)
        return 10 + 1 / max(min(share, 1 - share), 1e-6)


class Share(Chance):
    """`y` lies anywhere from 0 to 1, and is noisiest in the middle."""

    last_steps = 0  # its noise moves with every step

    def noise(self, totals: np.ndarray, freedom: float) -> float:
        chances, rows = expit(totals), np.count_nonzero(self.weights)
        spread = self.weights @ (self.y - chances) ** 2 / (self.weights @ (chances * (1 - chances)) + 1e-12)
        return max(float(spread) * rows / max(rows - freedom, 0.5), 1e-8)

    def first_noise(self, totals: np.ndarray) -> float:
        return self.noise(totals, 1) / 2

    def _longest_step(self) -> float:
        return 4


class Size(Response):
    """`y` is the size of an error, and the total is the log of its mean."""

    largest_variance = 3.0

    def start(self) -> float:
        return float(np.log(self._mean(self.y * np.exp(-self.offsets))))

    def loss(self, totals: np.ndarray) -> float:
        totals = totals + self.offsets
        return float(self.weights @ (self.y * np.exp(np.minimum(-totals, 100)) + totals))

    def slopes(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ratios = self.y * np.exp(-totals - self.offsets)
        return self.weights * (ratios - 1), self.weights * np.maximum(1, ratios / 3)

    def noise(self, totals: np.ndarray, freedom: float) -> float:
        return max(self._mean((self.y * np.exp(-totals - self.offsets) - 1) ** 2), 0.5)

    def first_noise(self, totals: np.ndarray) -> float:
        return self.noise(totals, 1)
