"""The rows on which each iteration's particles are compared. Rivals need only meet on the same rows."""

import threading
from dataclasses import replace

import numpy as np

from wekaplugin.schemes.cso.problem import Fitness, Objective

ROWS_PER_SURROGATE = 100
SMALLEST_AUTOMATIC = 1000
RENEWED_EVERY = 20
"""Iterations. A new batch costs as much as one more of them, since the winners are judged again too."""
GROWTH = 4.0
"""From the first batch to the last: as the swarm closes in, it takes more rows to tell rivals apart."""


class Batches:
    """Without a batch, which is None, the fitness is on all of `rows`."""

    def __init__(self, problem: Objective, rows: np.ndarray | slice, size: int, iterations: int) -> None:
        self._rows = np.arange(len(problem.y))[rows]
        self._size, self._iterations = size, iterations
        self.are_used = 0 < size < len(self._rows)
        if self.are_used:
            self._rows = self._rows[np.argsort(problem.y[self._rows], kind="stable")]
            self._ends = np.cumsum(problem.weights[self._rows])

    def is_due(self, iteration: int) -> bool:
        return self.are_used and iteration % RENEWED_EVERY == 0

    def iterations_left(self, iteration: int) -> int:
        """Until the next batch is due, or the search ends."""
        to_end = self._iterations + 1 - iteration
        return min(to_end, -iteration % RENEWED_EVERY) if self.are_used else to_end

    def draw(self, iteration: int, rng: np.random.Generator) -> np.ndarray:
        """A row from each equal slice of the weight, in order of the target, so that no tail is missed."""
        size = int(np.ceil(self._size * GROWTH ** (iteration / (self._iterations + 1) - 1)))
        marks = (np.arange(size) + rng.random(size)) * (self._ends[-1] / size)
        return self._rows[np.searchsorted(self._ends[:-1], marks, side="right")]

    def work_before(self, iteration: int) -> float:
        """As a share of the whole search."""
        share = iteration / (self._iterations + 1)
        return (GROWTH**share - 1) / (GROWTH - 1) if self.are_used else share


class BatchFitness:
    """The fitness on any batch. Each process prepares a batch once, when it first meets it."""

    def __init__(self, problem: Objective, rows: np.ndarray | slice) -> None:
        self._problem, self._rows = problem, rows
        self._evenly = replace(problem, weights=np.ones(len(problem.y)))  # a batch is drawn by weight
        self._prepared: tuple[bytes, Fitness] | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self._problem, self._rows)

    def __call__(self, batch: np.ndarray | None, tables: np.ndarray) -> np.ndarray:
        return self.on(batch)(tables)

    def on(self, batch: np.ndarray | None) -> Fitness:
        key = b"" if batch is None else batch.tobytes()
        with self._lock:
            if self._prepared is None or self._prepared[0] != key:
                fitness = self._problem.fitness(self._rows) if batch is None else self._evenly.fitness(batch)
                self._prepared = key, fitness
            return self._prepared[1]


def automatic_size(n_surrogates: int) -> int:
    return max(SMALLEST_AUTOMATIC, ROWS_PER_SURROGATE * n_surrogates)
