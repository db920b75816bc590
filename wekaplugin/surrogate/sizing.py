"""How many surrogate rows to use, from the training rows alone."""

from dataclasses import replace

from wekaplugin.surrogate.problem import Problem
from wekaplugin.surrogate.search import Outcome, Settings, evolve_all


def evolve_sized(problem: Problem, settings: Settings, runs: int, slots: int, backend: str) -> Outcome:
    variants = [
        replace(settings, n_surrogates=n, seed=(settings.seed + run) % 2**32)
        for n in (3, 5, 10)
        for run in range(runs)
    ]
    outcomes = evolve_all(problem, variants, slots, backend)
    return min(outcomes, key=lambda outcome: outcome.fitness * (1 + outcome.table.size / len(problem.y)))
