"""What the optimisers have in common."""

from abc import ABC, abstractmethod

import numpy as np


class Swarm(ABC):
    """Minimises a function that it never calls: `ask` for positions, then `tell` their fitness.

    Particles start uniformly in the unit cube, at rest, and are free to leave it. The first `ask` gives
    them all. `positions` and `fitness` are the candidates for a result, and are valid after each `tell`.
    """

    def __init__(self, dimensions: int, size: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self.positions = rng.random((size, dimensions))
        self.fitness = np.full(size, np.inf)
        self._velocities = np.zeros((size, dimensions))
        self._is_stale = False

    def forget(self) -> None:
        """The function has changed, so the next `ask` also gives every position whose fitness is kept."""
        self._is_stale = True

    @abstractmethod
    def ask(self) -> np.ndarray:
        """Positions to evaluate: shape (particles, dimensions). Valid until the next call."""

    @abstractmethod
    def tell(self, fitness: np.ndarray) -> None:
        """The fitness of the positions last asked for. None may be NaN."""
