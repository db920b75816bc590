"""The search for surrogate rows (Mayo and Frank, section 3)."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from wekaplugin import progress
from wekaplugin.errors import DataError, OptionError
from wekaplugin.parallel import Pool
from wekaplugin.schemes.cso.classes import Referee, are_dealt, dealt_tables
from wekaplugin.schemes.cso.evolution.batches import Batches, BatchFitness, automatic_size
from wekaplugin.schemes.cso.evolution.rounds import CompiledRounds
from wekaplugin.schemes.cso.evolution.space import TableSpace
from wekaplugin.schemes.cso.evolution.spreading import SpreadFitness
from wekaplugin.schemes.cso.problem import Objective
from wekaplugin.schemes.cso.swarm.base import Swarm
from wekaplugin.schemes.cso.swarm.cso import CompetitiveSwarm
from wekaplugin.schemes.cso.swarm.spso import StandardSwarm

FINALISTS = 5
_AFTER_BATCHES = 30
_WATCHED_EVERY = 10
MAX_SWARM_CELLS = 100_000_000
"""Positions, velocities, noise and decoded tables then take about 4 GB."""


@dataclass(frozen=True)
class SearchSettings:
    n_surrogates: int
    phi: float
    swarm_size: int
    max_iter: int
    optimizer: str
    sample_size: int
    batch_rows: int | None  # None is automatic
    seed: int
    bounded: bool = False
    deadline: float = math.inf  # by `time.monotonic`

    def first_of(self, searches: float) -> "SearchSettings":
        """With an equal part of the time that is left."""
        now = time.monotonic()
        return replace(self, deadline=now + (self.deadline - now) / searches)


@dataclass(frozen=True, eq=False)
class Outcome:
    """`fitness` is the model's error on all rows, and `history` the best on each iteration's rows."""

    table: np.ndarray
    fitness: float
    history: np.ndarray


def evolve_best(problem: Objective, settings: SearchSettings, runs: int, slots: int, backend: str) -> Outcome:
    """The fittest outcome of several runs. Run i has seed + i.

    None begins after the deadline. They do not share the time, since many runs of a few rounds find nothing.
    """
    if runs == 1:
        return evolve(problem, settings, slots, backend)
    turns = [(replace(settings, seed=(settings.seed + i) % 2**32), i == 0) for i in range(runs)]
    outcomes: dict[int, Outcome] = {}
    with Pool(problem, min(slots, runs), backend) as pool, progress.task("Runs", runs) as advance:
        ended = pool.completed(_take_turn, turns)
        for _ in turns:
            with progress.step(advance):
                run, outcome = next(ended)
            if outcome is not None:
                outcomes[run] = outcome
            elif outcomes:
                break
    return outcomes[min(outcomes, key=lambda run: (outcomes[run].fitness, run))]


def _take_turn(problem: Objective, turn: tuple[SearchSettings, bool]) -> Outcome | None:
    settings, is_first = turn
    if not is_first and time.monotonic() >= settings.deadline:
        return None
    return evolve(problem, settings)


def evolve(problem: Objective, settings: SearchSettings, slots: int = 1, backend: str = "threads") -> Outcome:
    rng = np.random.default_rng(settings.seed)
    space = TableSpace.of(problem, bounded=settings.bounded)
    swarm = _create_swarm(settings, _start(problem, space, settings, rng), rng)
    rows = _sample(len(problem.y), settings.sample_size, rng)
    referee = None
    if are_dealt(settings.n_surrogates, problem.classes) and problem.owns_rows:
        referee = Referee(problem, rows, rng)
        rows = referee.searched
    size = automatic_size(settings.n_surrogates) if settings.batch_rows is None else settings.batch_rows
    batches, batch = Batches(problem, rows, size, settings.max_iter), None
    history: list[float] = []
    alone, rounds = BatchFitness(problem, rows), CompiledRounds(swarm, space)
    with (
        SpreadFitness(alone, slots, backend) as fitness,
        progress.task("Evolving rows", 1) as advance,
        np.errstate(over="ignore", invalid="ignore"),  # particles that fly off simply lose
    ):
        while (iteration := len(history)) <= settings.max_iter:
            if batches.is_due(iteration):
                batch = batches.draw(iteration, rng)
                swarm.forget()
            if iteration and slots == 1:
                history += rounds.play(alone.on(batch), batches.iterations_left(iteration))
            if len(history) == iteration:
                swarm.tell(fitness(batch, space.decode(swarm.ask())))
                history.append(swarm.fitness.min())
            if history[0] == np.inf:
                problem.explain_failure(space.decode(swarm.positions[:1])[0])
                raise DataError("the base learner gave no usable predictions for any table of surrogate rows")
            if referee and iteration % _WATCHED_EVERY == 0:
                referee.watch(space.decode(_leaders(swarm, 1, with_centre=True)))
            advance(batches.work_before(len(history)) - batches.work_before(iteration))
            if time.monotonic() >= settings.deadline:
                break
        if referee:
            referee.watch(space.decode(_leaders(swarm, 1, with_centre=True)))
            finalists = _sorted_by_target(referee.best[None])
        else:
            finalists = _finalists(problem, swarm, space, after_batches=batches.are_used)
    errors = problem.judge(finalists)
    return Outcome(finalists[errors.argmin()], float(errors.min()), np.array(history))


def _finalists(problem: Objective, swarm: Swarm, space: TableSpace, *, after_batches: bool) -> np.ndarray:
    # Batches jostle the particles about the optimum, so their centre is often better than any of them.
    positions = _leaders(swarm, _AFTER_BATCHES if after_batches else FINALISTS, with_centre=after_batches)
    tables = _sorted_by_target(space.decode(positions))
    return tables[[problem.fitness(slice(None))(tables).argmin()]] if after_batches else tables


def _leaders(swarm: Swarm, count: int, *, with_centre: bool) -> np.ndarray:
    ranking = np.argsort(swarm.fitness, kind="stable")
    usable = swarm.positions[ranking[swarm.fitness[ranking] < np.inf]]
    return np.vstack([usable[:count], usable.mean(axis=0)]) if with_centre else usable[:count]


def _sorted_by_target(tables: np.ndarray) -> np.ndarray:
    """For the reader. It comes before judging, since a learner may mind the order."""
    return np.take_along_axis(tables, tables[..., -1:].argsort(axis=1, kind="stable"), axis=1)


def check_size(swarm_size: int, n_surrogates: int, columns: int) -> None:
    if swarm_size * n_surrogates * columns > MAX_SWARM_CELLS:
        raise OptionError(
            f"{swarm_size:,} particles of {n_surrogates:,} rows by {columns:,} columns exceed the limit "
            f"of {MAX_SWARM_CELLS:,} numbers; use a smaller swarm or fewer surrogate rows"
        )


def _start(
    problem: Objective, space: TableSpace, settings: SearchSettings, rng: np.random.Generator
) -> np.ndarray:
    particles, rows = settings.swarm_size, settings.n_surrogates
    check_size(particles, rows, space.columns)
    uniform = rng.random((particles, rows * space.columns))
    if not are_dealt(rows, problem.classes):
        return uniform
    dealt = space.encode(dealt_tables(problem, particles, rows, rng))
    return np.where(np.isnan(dealt), uniform, dealt)


def _create_swarm(settings: SearchSettings, positions: np.ndarray, rng: np.random.Generator) -> Swarm:
    if settings.optimizer == "spso":
        return StandardSwarm(positions, rng)
    return CompetitiveSwarm(positions, rng, float(settings.phi))


def _sample(rows: int, size: int, rng: np.random.Generator) -> np.ndarray | slice:
    return np.sort(rng.choice(rows, size, replace=False)) if 0 < size < rows else slice(None)
