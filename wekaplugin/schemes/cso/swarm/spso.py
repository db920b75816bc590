"""Standard particle swarm optimisation, with the constants of Mayo and Frank's comparison."""

import numpy as np

from wekaplugin.schemes.cso.swarm.base import Swarm

INERTIA = 0.6
COGNITIVE = SOCIAL = 1.7


class StandardSwarm(Swarm):
    """Every particle moves towards its own best position and the swarm's. `positions` are the own bests."""

    def __init__(self, positions: np.ndarray, rng: np.random.Generator) -> None:
        super().__init__(positions, rng)
        self._current = self.positions.copy()
        self._started = False

    def ask(self) -> np.ndarray:
        if self._started:
            own, social = self._rng.random((2, *self._current.shape), dtype=np.float32)
            self._velocities *= INERTIA
            self._velocities += COGNITIVE * own * (self.positions - self._current)
            self._velocities += SOCIAL * social * (self.positions[self.fitness.argmin()] - self._current)
            self._current += self._velocities
        self._started = True
        return np.vstack([self._current, self.positions]) if self._is_stale else self._current

    def tell(self, fitness: np.ndarray) -> None:
        if self._is_stale:
            fitness, self.fitness = np.split(fitness, 2)
            self._is_stale = False
        improved = fitness < self.fitness
        self.positions[improved] = self._current[improved]
        self.fitness[improved] = fitness[improved]
