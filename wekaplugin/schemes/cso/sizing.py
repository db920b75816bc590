"""How many surrogate rows to use, from the training rows alone."""

import math
from dataclasses import replace

from wekaplugin import progress
from wekaplugin.schemes.cso.problem import Problem
from wekaplugin.schemes.cso.search import Outcome, Settings, evolve_best

FEWEST, FEW, USUAL, MOST = 2, 3, 10, 16
_OPTIMISM = 1.5


def evolve_sized(problem: Problem, settings: Settings, runs: int, slots: int, backend: str) -> Outcome:
    """Search with few rows and with the usual number, then go one step further on the better side."""

    def search(n: int, searches_left: int) -> Outcome:
        own = replace(settings.first_of(searches_left), n_surrogates=n)
        with progress.step(advance):
            return evolve_best(problem, own, runs, slots, backend)

    def expected(outcome: Outcome) -> float:
        return expected_log_error(outcome, len(problem.y))

    with progress.task("Choosing n", 3) as advance:
        better = min(search(FEW, 3), search(USUAL, 2), key=expected)
        return min(better, search(FEWEST if len(better.table) == FEW else MOST, 1), key=expected)


def expected_log_error(outcome: Outcome, training_rows: int) -> float:
    """Akaike's correction of the training error: log RMSE + parameters / rows.

    A swarm cannot use every cell of a wide table, so the parameters grow as the root of its columns.
    """
    n, columns = outcome.table.shape
    log_error = math.log(outcome.fitness) if outcome.fitness > 0 else -math.inf
    return log_error + _OPTIMISM * n * math.sqrt(columns) / training_rows
