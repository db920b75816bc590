"""How a class is chosen from a row's probabilities. Of equally good classes, the first wins."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekaplugin.model.expression import Values, linear
from wekaplugin.model.parts import Part


class Rule(Part, ABC):
    @abstractmethod
    def merits(self, probabilities: Sequence[Values]) -> Sequence[Values]:
        """For each class. The greatest is chosen."""

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """The position of each row's class, from rows by classes."""
        return np.asarray(np.argmax(np.broadcast_arrays(*self.merits(list(probabilities.T))), axis=0))


@dataclass(frozen=True, eq=False)
class Likeliest(Rule, kind="likeliest"):
    def merits(self, probabilities: Sequence[Values]) -> Sequence[Values]:
        return probabilities


@dataclass(frozen=True, eq=False)
class Threshold(Rule, kind="threshold"):
    """The `positive` class if its probability reaches `threshold`, or else the likeliest of the others."""

    positive: int
    threshold: float

    def merits(self, probabilities: Sequence[Values]) -> Sequence[Values]:
        own = np.where(probabilities[self.positive] >= self.threshold, 2, -1)
        return [own if k == self.positive else each for k, each in enumerate(probabilities)]


@dataclass(frozen=True, eq=False)
class LeastCost(Rule, kind="least cost"):
    """The class of least expected cost. `costs` has actual classes by predicted ones."""

    costs: np.ndarray

    def merits(self, probabilities: Sequence[Values]) -> Sequence[Values]:
        return [
            linear(0, -costs, probabilities) if costs.any() else 0 * probabilities[0]
            for costs in self.costs.T
        ]
