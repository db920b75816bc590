"""One swarm's fitness, spread over several slots whenever that is faster."""

import threading
import time
from collections import deque
from concurrent.futures import CancelledError
from contextlib import suppress
from statistics import median
from typing import Any, Self

import numpy as np

from wekaplugin.parallel import Abandoned, Pool
from wekaplugin.schemes.cso.evolution.batches import BatchFitness

_RETRY_EVERY = 128
_ADAPTATION = 0.15


class SpreadFitness:
    """Times both ways as it goes, so that small tables, the GIL or a busy machine never make slots a loss.

    A table's error does not depend on who computes it, so the choice cannot change the result.
    """

    def __init__(self, fitness: BatchFitness, slots: int, backend: str) -> None:
        self._fitness = fitness
        self._slots = slots
        self._pool = Pool(fitness, slots, backend)
        self._started = threading.Event()
        self._calls = 0
        self._own_share = 1 / slots
        self._seconds = {way: deque[float](maxlen=5) for way in (self._fitness, self.in_parallel)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.__exit__()

    def __call__(self, batch: np.ndarray | None, tables: np.ndarray) -> np.ndarray:
        self._calls += 1
        if not self._started.is_set():
            errors = self._fitness(batch, tables)
            if self._calls == 1 and self._slots > 1:
                threading.Thread(target=self._start_pool, args=(batch, tables[:1]), daemon=True).start()
            return errors
        faster, slower = sorted(self._seconds, key=self._typical_seconds)
        way = slower if self._calls % _RETRY_EVERY == 0 else faster
        start = time.perf_counter()
        errors = way(batch, tables)
        self._seconds[way].append(time.perf_counter() - start)
        return errors

    def in_parallel(self, batch: np.ndarray | None, tables: np.ndarray) -> np.ndarray:
        """This thread's share adapts, so that it ends just after the others, however fast their cores are."""
        size = min(max(round(self._own_share * len(tables)), 1), len(tables))
        step = -(-(len(tables) - size) // (self._slots - 1)) or 1
        shares = [(batch, tables[start : start + step]) for start in range(size, len(tables), step)]
        pending, started = self._pool.completed(_evaluate, shares), time.perf_counter()
        own, own_end = _evaluate(self._fitness, (batch, tables[:size]))
        others = dict(pending)
        lateness = max((end for _, end in others.values()), default=started) - own_end
        # Ending last by one table is cheaper than going to sleep and being woken.
        tables_behind = size * lateness / (own_end - started + 1e-9) + 1
        self._own_share += _ADAPTATION * min(max(tables_behind, -4), 4) / len(tables)
        self._own_share = min(max(self._own_share, 0.5 / self._slots), 0.9)
        return np.concatenate([own, *(others[index][0] for index in range(len(shares)))])

    def _typical_seconds(self, way: Any) -> float:
        return median(self._seconds[way]) if len(self._seconds[way]) >= 3 else 0.0

    def _start_pool(self, batch: np.ndarray | None, table: np.ndarray) -> None:
        """A process takes seconds to start, and the search goes on meanwhile. It may well end first."""
        with suppress(RuntimeError, CancelledError, Abandoned):
            self._pool.map(_evaluate, [(batch, table)] * (self._slots - 1))
            self._started.set()


def _evaluate(fitness: BatchFitness, share: tuple[np.ndarray | None, np.ndarray]) -> tuple[np.ndarray, float]:
    """The errors, and when they were ready, by a clock that all processes share."""
    return fitness(*share), time.perf_counter()
