"""The competitive swarm optimiser (Cheng and Jin, 2015).

Line numbers are those of Mayo and Frank's Algorithm 1.
"""

from typing import NamedTuple

import numpy as np

from wekaplugin.compiling import lean_kernel
from wekaplugin.schemes.cso.swarm.base import Swarm
from wekaplugin.schemes.cso.swarm.draws import Draws, fill_with_bits, fill_with_permutation


class Arena(NamedTuple):
    """A swarm as compiled code sees it, with room for one round's work."""

    positions: np.ndarray
    velocities: np.ndarray
    fitness: np.ndarray
    phi: float
    source: Draws
    order: np.ndarray
    bits: np.ndarray
    noise: np.ndarray  # `bits` as uniform 16-bit integers: doubles would take a tenth of a whole fit
    centre: np.ndarray
    losers: np.ndarray


class CompetitiveSwarm(Swarm):
    """Particles meet in random pairs. The loser learns from the winner; only losers are evaluated again."""

    def __init__(self, positions: np.ndarray, rng: np.random.Generator, phi: float) -> None:
        super().__init__(positions, rng)
        size, dimensions = positions.shape
        draws = size // 2 * 3 * dimensions
        bits = np.empty(-(-draws // 4), np.int64)
        self.arena = Arena(
            self.positions,
            self._velocities,
            self.fitness,
            phi,
            Draws.of(rng),
            order=np.empty(size, np.int64),
            bits=bits,
            noise=bits.view(np.uint16)[:draws].reshape(-1, 3, dimensions),
            centre=np.empty(dimensions),
            losers=np.empty(size // 2, np.int64),
        )
        self._moved: np.ndarray | None = None

    def ask(self) -> np.ndarray:
        if self._moved is not None:
            compete(self.arena)
        is_whole = self._moved is None or self._is_stale
        self._moved, self._is_stale = np.arange(len(self.positions)) if is_whole else self.arena.losers, False
        return self.positions[self._moved]

    def tell(self, fitness: np.ndarray) -> None:
        self.fitness[self._moved] = fitness


@lean_kernel
def compete(arena: Arena) -> None:
    """Move the loser of each pair, and note it in `losers`. An odd particle sits the round out."""
    positions, velocities, fitness, phi, source, order, bits, noise, centre, losers = arena
    size, dimensions = positions.shape
    fill_with_permutation(order, source)
    fill_with_bits(bits, source)  # line 15
    for d in range(dimensions):
        centre[d] = 0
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
