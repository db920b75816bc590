"""How many surrogate rows to use, from the training rows alone."""

import math
from dataclasses import replace

from wekaplugin.schemes.cso.problem import Problem
from wekaplugin.schemes.cso.search import Outcome, Settings, evolve_best

FEWEST, FEW, USUAL, MOST = 2, 3, 10, 16
_SEARCHES = 3
_OPTIMISM = 1.5


def evolve_sized(problem: Problem, settings: Settings, runs: int, slots: int, backend: str) -> Outcome:
    """Search with few rows and with the usual number, then go one step further on the better side."""
    settings = replace(settings, time_limit=settings.time_limit and settings.time_limit / _SEARCHES)

    def search(n: int) -> Outcome:
        return evolve_best(problem, replace(settings, n_surrogates=n), runs, slots, backend)

    def expected(outcome: Outcome) -> float:
        return expected_log_error(outcome, len(problem.y))

    better = min(search(FEW), search(USUAL), key=expected)
    return min(better, search(FEWEST if len(better.table) == FEW else MOST), key=expected)


def expected_log_error(outcome: Outcome, training_rows: int) -> float:
    """Akaike's correction of the training error: log RMSE + parameters / rows.

    A swarm cannot use every cell of a wide table, so the parameters grow as the root of its columns.
    """
    n, columns = outcome.table.shape
    log_error = math.log(outcome.fitness) if outcome.fitness > 0 else -math.inf
    return log_error + _OPTIMISM * n * math.sqrt(columns) / training_rows
