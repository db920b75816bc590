"""Any of our naive Bayes models as a prior and a sum of terms. Every explanation is read from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.nbr.bandwidth import log_sum_exp
from wekaplugin.schemes.nbr.posterior import Posterior, peak_position
from wekaplugin.schemes.snb.columns import MISSING

if TYPE_CHECKING:
    from wekaplugin.schemes.cso.class_bayes import ClassBayes
    from wekaplugin.schemes.snb.model import WeightedBayes


@dataclass(frozen=True, eq=False)
class Terms:
    """`outcomes` are class codes, or a grid of target values. `widths` turn a density there into a mass.

    `log_term(attribute, x)` has shape (x, outcomes). Like `log_prior` it may be off by a constant.
    `hedge` is a share of the probability that the model spreads evenly over the classes, last of all.
    """

    outcomes: np.ndarray
    widths: np.ndarray
    log_prior: np.ndarray
    used: Sequence[int]
    log_term: Callable[[int, np.ndarray], np.ndarray]
    hedge: float = 0.0

    @classmethod
    def of_posterior(cls, posterior: Posterior, points: int | None = None) -> "Terms":
        if posterior.low == posterior.high:
            return cls(
                np.array([posterior.low]), np.ones(1), np.zeros(1), (), lambda _, x: np.zeros((len(x), 1))
            )
        grid = posterior.grid(points)
        widths = np.convolve(np.diff(grid), [0.5, 0.5])
        prior = posterior.log_prior(grid)
        return cls(grid, widths, prior, posterior.used, lambda j, x: posterior.log_term(j, x, grid))

    @classmethod
    def of_class_bayes(cls, bayes: "ClassBayes") -> "Terms":
        return cls._of_classes(bayes.log_prior, np.flatnonzero(bayes.informative).tolist(), bayes.log_term)

    @classmethod
    def of_weighted_bayes(cls, bayes: "WeightedBayes") -> "Terms":
        tables = bayes.tables()

        def log_term(attribute: int, x: np.ndarray) -> np.ndarray:
            return tables[attribute][bayes.partitions[attribute].locate(np.fmax(x, MISSING))]

        hedge = 0.5 / (bayes.class_sizes.sum() + 1.5) if bayes.hedged else 0.0
        return replace(cls._of_classes(bayes.log_prior, sorted(tables), log_term), hedge=hedge)

    @classmethod
    def _of_classes(
        cls, log_prior: np.ndarray, used: Sequence[int], log_term: Callable[[int, np.ndarray], np.ndarray]
    ) -> "Terms":
        return cls(np.arange(float(len(log_prior))), np.ones(len(log_prior)), log_prior, used, log_term)

    def log_total(self, logs: np.ndarray) -> np.ndarray:
        """The log of the sum or integral over the outcomes, which the last axis runs along."""
        return log_sum_exp(logs + np.log(self.widths), axis=-1)

    def normalised(self, logs: np.ndarray) -> np.ndarray:
        return logs - self.log_total(logs)[..., None]

    def log_posterior(self, log_joint: np.ndarray) -> np.ndarray:
        """As the model reports it."""
        logs = self.normalised(log_joint)
        if not self.hedge:
            return logs
        return np.logaddexp(logs + np.log1p(-self.hedge), np.log(self.hedge / len(self.outcomes)))

    def evidence(self, term: np.ndarray) -> np.ndarray:
        """A term with its constant fixed: ln(posterior from this attribute alone / prior)."""
        return term - (self.log_total(term + self.log_prior) - self.log_total(self.log_prior))[:, None]

    def log_joint(self, cells: np.ndarray) -> np.ndarray:
        """`cells` has a column for each attribute in `used`."""
        total = np.tile(self.log_prior, (len(cells), 1))
        for attribute, x in zip(self.used, cells.T, strict=True):
            checkpoint()
            total += self.log_term(attribute, x)
        return total

    def point(self, log_joint: np.ndarray, prediction: str) -> np.ndarray:
        """The mode or the mean of each row."""
        if prediction == "mode" and len(self.outcomes) > 1:
            return np.interp(peak_position(log_joint), np.arange(len(self.outcomes)), self.outcomes)
        mass = np.exp(log_joint - log_joint.max(axis=1, keepdims=True)) * self.widths
        return self.outcomes[0] + mass @ (self.outcomes - self.outcomes[0]) / mass.sum(axis=1)
