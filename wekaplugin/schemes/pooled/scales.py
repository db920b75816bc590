"""The scale on which a numeric target's points add up. Here the target lies from 0 to 1."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import boxcox, expit, inv_boxcox

from wekaplugin.schemes.pooled.responses import Number, Response, Share

_ERRORS_SMEARED = 200


@dataclass(frozen=True, eq=False)
class Scale(ABC):
    y: np.ndarray
    weights: np.ndarray

    @abstractmethod
    def response(self, y: np.ndarray, weights: np.ndarray) -> Response: ...

    @abstractmethod
    def read(self, totals: np.ndarray, held_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean target at each of `totals`, and a number that its spread there is proportional to."""


@dataclass(frozen=True, eq=False)
class Power(Scale):
    """Box and Cox's: 1 is the target itself, and 0 the logarithm of `y + shift`."""

    power: float
    shift: float

    def response(self, y: np.ndarray, weights: np.ndarray) -> Response:
        centre, unit = self._units
        return Number((boxcox(y + self.shift, self.power) - centre) / unit, weights)

    def read(self, totals: np.ndarray, held_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By Duan's smearing: each total is tried with the errors of the held-out rows."""
        errors = self.response(self.y, self.weights).y - held_out
        levels = (np.arange(_ERRORS_SMEARED) + 0.5) / _ERRORS_SMEARED
        errors = np.quantile(errors, levels, weights=self.weights, method="inverted_cdf")
        centre, unit = self._units
        scaled = centre + unit * (totals[:, None] + errors - errors.mean())
        if self.power == 1:
            return scaled.mean(axis=1) + 1 - self.shift, np.ones(len(totals))
        limits = boxcox(np.array([1e-3 * self.shift, 10 + self.shift]), self.power)
        means = inv_boxcox(np.clip(scaled, *limits), self.power).mean(axis=1)
        return means - self.shift, np.clip(means, self.shift, 1 + self.shift) ** (1 - self.power)

    @cached_property
    def _units(self) -> tuple[float, float]:
        scaled = boxcox(self.y + self.shift, self.power)
        centre = np.average(scaled, weights=self.weights)
        return float(centre), float(np.sqrt(np.average((scaled - centre) ** 2, weights=self.weights)))


class Logistic(Scale):
    """For a target with a floor or a ceiling: the total is the log odds of its mean."""

    def response(self, y: np.ndarray, weights: np.ndarray) -> Response:
        return Share(y, weights)

    def read(self, totals: np.ndarray, held_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means = expit(totals)
        return means, np.sqrt(means * (1 - means) + 1e-4)


def shift_for(y: np.ndarray, zero: float) -> float:
    """`zero` is the user's zero on this scale. If the target comes near it, it is the logarithm's too."""
    return -zero if -1.0 < zero < -1e-9 else 0.25 * float(y.mean())
