"""How a class is chosen from a row's probabilities. Of equally good classes, the first wins."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from wekaplugin.model.parts import Part


class Rule(Part, ABC):
    @abstractmethod
    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """The position of each row's class, from rows by classes."""


@dataclass(frozen=True, eq=False)
class Likeliest(Rule, kind="likeliest"):
    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        return probabilities.argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Threshold(Rule, kind="threshold"):
    """The `positive` class if its probability reaches `threshold`, or else the likeliest of the others."""

    positive: int
    threshold: float

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        others = np.where(np.arange(probabilities.shape[1]) == self.positive, -1, probabilities)
        is_positive = probabilities[:, self.positive] >= self.threshold
        return np.where(is_positive, self.positive, others.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class LeastCost(Rule, kind="least cost"):
    """The class of least expected cost. `costs` has actual classes by predicted ones."""

    costs: np.ndarray

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        # Not BLAS, whose rounding depends on a row's place in the batch.
        return np.einsum("na,ap->np", probabilities, self.costs).argmin(axis=1)
