"""What the optimisers have in common."""

from abc import ABC, abstractmethod

import numpy as np


class Swarm(ABC):
    """Minimises a function that it never calls: `ask` for positions, then `tell` their fitness.

    Particles start at rest, and nothing bounds them. The first `ask` gives them all.
    `positions` and `fitness` are the candidates for a result, and are valid after each `tell`.
    """

    def __init__(self, positions: np.ndarray, rng: np.random.Generator) -> None:
        self._rng = rng
        self.positions = positions
        self.fitness = np.full(len(positions), np.inf)
        self._velocities = np.zeros_like(positions)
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
