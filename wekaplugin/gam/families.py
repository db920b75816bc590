"""What a fit needs to know of a target: how a total gives its mean, and what a miss costs.

Every family fits the mean itself, by quasi-likelihood, so that predictions add up to the targets.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit, logit, xlogy

from wekaplugin.gam.choices import FAMILY_CHOICES
from wekaplugin.model.expression import Values, linear
from wekaplugin.model.outcomes import log_sum_exp

LOG_LINK = "exp(total)"
_KNEE = 0.05  # where a square root bends, so that no mean is zero
_LARGEST_LOG = 40  # so that a wild step overflows nothing, even in single precision


@dataclass(frozen=True)
class Family(ABC):
    """Methods work cell by cell, on a target that is measured in `unit`s from `origin`."""

    is_quadratic: ClassVar[bool] = False
    """Whether one Newton step finds the best points."""
    has_dispersion: ClassVar[bool] = True
    is_bounded: ClassVar[bool] = False
    """Whether no total, however large, gives a mean far beyond the targets."""
    formula: ClassVar[str] = ""
    """The mean in words, if it is positive and `mean` can be given an expression. A model for which the
    family was asked then has the link exactly, and not as a table."""

    title: str = ""
    origin: float = 0.0
    unit: float = 1.0

    @abstractmethod
    def mean(self, totals: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def link(self, means: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def variance(self, means: np.ndarray) -> np.ndarray:
        """Of the target, at a dispersion of 1."""

    @abstractmethod
    def loss(self, y: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Half the deviance."""

    def derivatives(self, y: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and Hessian of the loss. These hold for a canonical link."""
        means = self.mean(totals)
        return means - y, self.variance(means)

    def scaled_to(self, y: np.ndarray, weights: np.ndarray) -> Self:
        """With the origin and unit that suit this target."""
        return self

    def total_variance(self, y: np.ndarray, weights: np.ndarray) -> float:
        """About that of totals which explain all of the target. Priors are stated in this unit."""
        return 1.0

    def predict(self, totals: np.ndarray) -> np.ndarray:
        """The mean in the target's own units."""
        return self.origin + self.unit * self.mean(totals)

    def inverse_link(self, total: Values) -> tuple[Values, float]:
        """The mean in the target's own units, for totals that have been shifted by so much."""
        return linear(self.origin, [self.unit], [self.mean(total)]), 0.0

    def refusal(self, y: np.ndarray) -> tuple[np.ndarray, str]:
        """The targets that it cannot have, and what they must be."""
        return (y < 0) & bool(self.formula), "zero or more"


class Gaussian(Family):
    is_quadratic = True

    def mean(self, totals: np.ndarray) -> np.ndarray:
        return totals

    def link(self, means: np.ndarray) -> np.ndarray:
        return means

    def variance(self, means: np.ndarray) -> np.ndarray:
        return np.ones_like(means)

    def loss(self, y: np.ndarray, totals: np.ndarray) -> np.ndarray:
        return np.asarray((y - totals) ** 2 / 2)

    def scaled_to(self, y: np.ndarray, weights: np.ndarray) -> Self:
        mean = float(np.average(y, weights=weights))
        span = float(np.ptp(y)) or 1.0  # squares of the target itself could overflow
        deviation = span * np.average(((y - mean) / span) ** 2, weights=weights) ** 0.5
        return replace(self, origin=mean, unit=float(deviation) or 1)


@dataclass(frozen=True, kw_only=True)
class Tweedie(Family):
    """A log link, and a variance of mean^`power`: 1 is Poisson's family, and 2 the gamma."""

    formula = LOG_LINK

    power: float

    def inverse_link(self, total: Values) -> tuple[Values, float]:
        return np.exp(np.clip(total, -350, 350)), float(np.log(self.unit))

    def refusal(self, y: np.ndarray) -> tuple[np.ndarray, str]:
        return (y <= 0, "above zero") if self.power >= 2 else super().refusal(y)

    def mean(self, totals: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(np.clip(totals, -_LARGEST_LOG, _LARGEST_LOG)))

    def link(self, means: np.ndarray) -> np.ndarray:
        return np.asarray(np.log(means))

    def variance(self, means: np.ndarray) -> np.ndarray:
        return means**self.power

    def loss(self, y: np.ndarray, totals: np.ndarray) -> np.ndarray:
        means, up, down = self.mean(totals), 2 - self.power, 1 - self.power
        if self.power == 1:
            return np.asarray(xlogy(y, y / means) - y + means)
        if self.power == 2:
            return np.asarray(y / means - np.log(y / means) - 1)
        return np.asarray(y**up / (up * down) + means**down * (means / up - y / down))

    def derivatives(self, y: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means = self.mean(totals)
        factors = means ** (1 - self.power)
        return factors * (means - y), factors * ((2 - self.power) * means + (self.power - 1) * y)

    def scaled_to(self, y: np.ndarray, weights: np.ndarray) -> Self:
        return replace(self, unit=float(np.average(y, weights=weights)))

    def total_variance(self, y: np.ndarray, weights: np.ndarray) -> float:
        """That of a log-normal target's logarithm."""
        mean = np.average(y, weights=weights)
        return float(np.log1p(np.average((y / mean - 1) ** 2, weights=weights) + 1e-12))


@dataclass(frozen=True, kw_only=True)
class SquareRoot(Tweedie):
    """The total is twice the root of the mean, which halves the way from Gauss's family to the gamma."""

    formula = ""

    def mean(self, totals: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(self._logs(totals)[0]))

    def link(self, means: np.ndarray) -> np.ndarray:
        return np.asarray(2 * np.sqrt(means) - _KNEE**2 / np.sqrt(means) / 2)

    def derivatives(self, y: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logs, slopes = self._logs(totals)
        gradient, hessian = Tweedie(power=self.power).derivatives(y, logs)
        return gradient * slopes, (hessian + np.maximum(-gradient, 0) / 2) * slopes**2

    def _logs(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the mean, and their slopes."""
        return 2 * (np.arcsinh(totals / 2 / _KNEE) + np.log(_KNEE / 2)), 2 / np.hypot(totals, 2 * _KNEE)


class Binomial(Family):
    """The total is the log odds of a class."""

    has_dispersion = False
    is_bounded = True

    def mean(self, totals: np.ndarray) -> np.ndarray:
        return np.asarray(expit(totals))

    def link(self, means: np.ndarray) -> np.ndarray:
        return np.asarray(logit(means))

    def variance(self, means: np.ndarray) -> np.ndarray:
        return np.asarray(means * (1 - means) + 1e-9)

    def loss(self, y: np.ndarray, totals: np.ndarray) -> np.ndarray:
        return np.asarray(np.logaddexp(0, totals) - y * totals + xlogy(y, y) + xlogy(1 - y, 1 - y))


class QuasiBinomial(Binomial):
    """For a number with a floor or a ceiling: the log odds of its place from the least to the greatest."""

    has_dispersion = True

    def scaled_to(self, y: np.ndarray, weights: np.ndarray) -> Self:
        return replace(self, origin=float(y.min()), unit=float(np.ptp(y)))


class Multinomial(Binomial):
    """A total for each class, along the first axis. The Hessian is the diagonal of the whole one."""

    def mean(self, totals: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(totals - log_sum_exp(totals, axis=0)))

    def link(self, means: np.ndarray) -> np.ndarray:
        return np.asarray(np.log(means) - np.log(means).mean(axis=0))

    def loss(self, y: np.ndarray, totals: np.ndarray) -> np.ndarray:
        return np.asarray(xlogy(y, y) - y * (totals - log_sum_exp(totals, axis=0)))


FAMILIES: dict[str, Family] = {
    "gaussian": Gaussian("Gaussian, with the identity link"),
    "poisson": Tweedie("Poisson, with a log link", power=1),
    "sqrt": SquareRoot("Poisson, with a square-root link", power=1),
    "gamma": Tweedie("gamma, with a log link", power=2),
    "tweedie": Tweedie("Tweedie of power 1.5, with a log link", power=1.5),
    "quasibinomial": QuasiBinomial("quasi-binomial, with a logit link between the least and greatest target"),
}
"""For a numeric target."""


def family_named(name: str) -> Family:
    return FAMILY_CHOICES.get(name) or FAMILIES[name]


def asked_formula(choice: str) -> str:
    return "" if choice == "auto" else family_named(choice).formula


def class_family(totals: int) -> Family:
    """Two classes have one total."""
    return Binomial() if totals == 1 else Multinomial()
