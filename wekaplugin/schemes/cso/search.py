"""The search for surrogate rows (Mayo and Frank, section 3)."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from wekaplugin import progress
from wekaplugin.errors import DataError, OptionError
from wekaplugin.parallel import Pool
from wekaplugin.schemes.cso.problem import Problem
from wekaplugin.schemes.cso.space import TableSpace
from wekaplugin.schemes.cso.spreading import SpreadFitness
from wekaplugin.schemes.cso.swarm.base import Swarm

FINALISTS = 5
MAX_SWARM_CELLS = 100_000_000
"""Positions, velocities, noise and decoded tables then take about 4 GB."""


@dataclass(frozen=True)
class Settings:
    n_surrogates: int
    phi: float
    swarm_size: int
    max_iter: int
    optimizer: str
    sample_size: int
    time_limit: float | None
    seed: int


@dataclass(frozen=True, eq=False)
class Outcome:
    """`fitness` is the model's error on all rows, and `history` the swarm's best at each iteration."""

    table: np.ndarray
    fitness: float
    history: np.ndarray


def evolve_best(problem: Problem, settings: Settings, runs: int, slots: int, backend: str) -> Outcome:
    """The fittest outcome of several runs. Run i has seed + i. Together they keep to the time limit."""
    if runs == 1:
        return evolve(problem, settings, slots, backend)
    slots = min(slots, runs)
    time_limit = settings.time_limit and settings.time_limit / math.ceil(runs / slots)
    variants = [
        replace(settings, seed=(settings.seed + i) % 2**32, time_limit=time_limit) for i in range(runs)
    ]
    with Pool(problem, slots, backend) as pool, progress.task("Runs", runs) as advance:
        return min(pool.map(evolve, variants, advance), key=lambda outcome: outcome.fitness)


def evolve(problem: Problem, settings: Settings, slots: int = 1, backend: str = "threads") -> Outcome:
    deadline = time.monotonic() + (settings.time_limit or np.inf)
    rng = np.random.default_rng(settings.seed)
    space = TableSpace.of(problem.extremes(), problem.attributes)
    swarm = _create_swarm(settings, space.columns, rng)
    rows = _sample(len(problem.y), settings.sample_size, rng)
    history: list[float] = []
    with (
        SpreadFitness(problem.fitness(rows), slots, backend) as fitness,
        progress.task("Evolving rows", settings.max_iter + 1) as advance,
        np.errstate(over="ignore", invalid="ignore"),  # particles that fly off simply lose
    ):
        while len(history) <= settings.max_iter and (not history or time.monotonic() < deadline):
            swarm.tell(fitness(space.decode(swarm.ask())))
            history.append(swarm.fitness.min())
            if history[0] == np.inf:
                problem.explain_failure(space.decode(swarm.positions[:1])[0])
                raise DataError("the base learner gave no usable predictions for any table of surrogate rows")
            advance()
    ranking = np.argsort(swarm.fitness, kind="stable")[:FINALISTS]
    finalists = space.decode(swarm.positions[ranking[swarm.fitness[ranking] < np.inf]])
    # Rows are sorted by target for the reader. That comes before judging, since a learner may mind the order.
    finalists = np.take_along_axis(finalists, finalists[..., -1:].argsort(axis=1, kind="stable"), axis=1)
    errors = problem.judge(finalists)
    return Outcome(finalists[errors.argmin()], float(errors.min()), np.array(history))


def check_size(swarm_size: int, n_surrogates: int, columns: int) -> None:
    if swarm_size * n_surrogates * columns > MAX_SWARM_CELLS:
        raise OptionError(
            f"{swarm_size:,} particles of {n_surrogates:,} rows by {columns:,} columns exceed the limit "
            f"of {MAX_SWARM_CELLS:,} numbers; use a smaller swarm or fewer surrogate rows"
        )


def _create_swarm(settings: Settings, columns: int, rng: np.random.Generator) -> Swarm:
    from wekaplugin.schemes.cso.swarm.cso import CompetitiveSwarm  # predicting alone should not load numba
    from wekaplugin.schemes.cso.swarm.spso import StandardSwarm

    check_size(settings.swarm_size, settings.n_surrogates, columns)
    dimensions = settings.n_surrogates * columns
    if settings.optimizer == "spso":
        return StandardSwarm(dimensions, settings.swarm_size, rng)
    return CompetitiveSwarm(dimensions, settings.swarm_size, rng, float(settings.phi))


def _sample(rows: int, size: int, rng: np.random.Generator) -> np.ndarray | slice:
    return np.sort(rng.choice(rows, size, replace=False)) if 0 < size < rows else slice(None)
