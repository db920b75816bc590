"""The competitive swarm optimiser (Cheng and Jin, 2015).

Line numbers are those of Mayo and Frank's Algorithm 1.
"""

import numpy as np

from wekaplugin.compiling import kernel
from wekaplugin.schemes.cso.swarm.base import Swarm


class CompetitiveSwarm(Swarm):
    """Particles meet in random pairs. The loser learns from the winner; only losers are evaluated again."""

    def __init__(self, positions: np.ndarray, rng: np.random.Generator, phi: float) -> None:
        super().__init__(positions, rng)
        self._phi = phi
        self._moved: np.ndarray | None = None

    def ask(self) -> np.ndarray:
        size, dimensions = self.positions.shape
        if self._moved is None:
            self._moved = np.arange(size)
        else:
            order = self._rng.permutation(size)
            noise = uniform_noise(self._rng, (size // 2, 3, dimensions))  # line 15
            self._moved, centre = np.empty(size // 2, np.int64), np.zeros(dimensions)
            _compete(
                self.positions, self._velocities, self.fitness, order, noise, self._phi, centre, self._moved
            )
        if self._is_stale:
            self._moved, self._is_stale = np.arange(size), False
        return self.positions[self._moved]

    def tell(self, fitness: np.ndarray) -> None:
        self.fitness[self._moved] = fitness


def uniform_noise(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Uniform 16-bit integers. Four come from each draw: doubles would take a tenth of a whole fit."""
    count = shape[0] * shape[1] * shape[2]
    return rng.bit_generator.random_raw(-(-count // 4)).view(np.uint16)[:count].reshape(shape)


@kernel
def _compete(
    positions: np.ndarray,
    velocities: np.ndarray,
    fitness: np.ndarray,
    order: np.ndarray,
    noise: np.ndarray,
    phi: float,
    centre: np.ndarray,
    losers: np.ndarray,
) -> None:
    """Move the loser of each pair in `order`, and note it in `losers`. An odd particle sits the round out.

    `centre` starts as zeros. Allocating arrays here would double the time to compile.
    """
    size, dimensions = positions.shape
    for particle in range(size):
        for d in range(dimensions):
            centre[d] += positions[particle, d] * (1 / size)
    for pair in range(size // 2):
        first, second = order[2 * pair], order[2 * pair + 1]
        winner, loser = (first, second) if fitness[first] <= fitness[second] else (second, first)  # line 9
        x, v, goal, r = positions[loser], velocities[loser], positions[winner], noise[pair]
        for d in range(dimensions):
            pull = r[0, d] * v[d] + r[1, d] * (goal[d] - x[d]) + phi * r[2, d] * (centre[d] - x[d])
            v[d] = pull * (1 / 65535)  # line 16
        for d in range(dimensions):
            x[d] += v[d]  # line 17
        losers[pair] = loser
