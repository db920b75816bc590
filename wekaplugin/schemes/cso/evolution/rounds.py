"""Many rounds of the competitive swarm in one call, so that other threads have the interpreter meanwhile."""

from typing import Any

import numpy as np

from wekaplugin.compiling import by_address, lean_kernel
from wekaplugin.schemes.cso.evolution.space import TableSpace, decode_into
from wekaplugin.schemes.cso.kernel.scoring import score
from wekaplugin.schemes.cso.problem import Fitness, KernelFitness
from wekaplugin.schemes.cso.swarm.base import Swarm
from wekaplugin.schemes.cso.swarm.cso import Arena, CompetitiveSwarm, compete

_MOST_ROUNDS = 50  # progress and the time limit are seen to between calls


class CompiledRounds:
    """A short cut for one search. It leaves the swarm just as `ask` and `tell` would."""

    def __init__(self, swarm: Swarm, space: TableSpace) -> None:
        self._swarm, self._space = swarm, space
        self.surrogate_cells_ = np.empty((1, swarm.positions.shape[1] // space.columns, space.columns))
        self._score: Any = None

    def play(self, fitness: Fitness, most: int) -> list[float]:
        """The best fitness after each of up to `most` rounds.

        It plays none with another swarm or fitness, or if one round is long enough to keep Ctrl-C waiting.
        """
        if not (isinstance(self._swarm, CompetitiveSwarm) and isinstance(fitness, KernelFitness)):
            return []
        arena, shape = self._swarm.arena, self.surrogate_cells_.shape[1:]
        history = np.empty(min(most, _MOST_ROUNDS, fitness.tables_at_once(shape) // len(arena.losers)))
        if len(history):
            scoring = self.surrogate_cells_, fitness.layout, fitness.workspace(shape[0]), fitness.use_mean
            self._score = self._score or by_address(score, *scoring, history)
            _play(arena, self._space, self._score, scoring, history)
        return history.tolist()


@lean_kernel
def _play(arena: Arena, space: TableSpace, judge: Any, scoring: tuple[Any, ...], history: np.ndarray) -> None:
    table, layout, work, use_mean = scoring
    for turn in range(len(history)):
        compete(arena)
        for loser in arena.losers:
            decode_into(table, arena.positions[loser : loser + 1], space)
            judge(table, layout, work, use_mean, arena.fitness[loser:])
        history[turn] = np.inf
        for fitness in arena.fitness:
            if fitness < history[turn]:
                history[turn] = fitness
