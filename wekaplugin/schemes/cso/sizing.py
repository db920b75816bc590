"""How many surrogate rows to use, from the training rows alone."""

import math
from dataclasses import replace

from wekaplugin import progress
from wekaplugin.schemes.cso.classes import FEW_CLASSES
from wekaplugin.schemes.cso.evolution.search import Outcome, SearchSettings, evolve_best
from wekaplugin.schemes.cso.problem import Objective

_SIZES = 2, 3, 10, 16
_SIZES_PER_CLASS = 1, 2, 3, 5
_OPTIMISM = 1.5


def evolve_sized(
    problem: Objective, settings: SearchSettings, runs: int, slots: int, backend: str
) -> Outcome:
    """Search with few rows and with the usual number, then go one step further on the better side."""

    def search(n: int, searches_left: int) -> Outcome:
        own = replace(settings.first_of(searches_left), n_surrogates=n)
        with progress.step(advance):
            return evolve_best(problem, own, runs, slots, backend)

    def expected(outcome: Outcome) -> float:
        return expected_log_error(outcome, len(problem.y))

    is_by_class = problem.classes > FEW_CLASSES
    fewest, few, usual, most = (problem.classes * n for n in _SIZES_PER_CLASS) if is_by_class else _SIZES
    with progress.task("Choosing n", 3) as advance:
        better = min(search(few, 3), search(usual, 2), key=expected)
        return min(better, search(fewest if len(better.table) == few else most, 1), key=expected)


def expected_log_error(outcome: Outcome, training_rows: int) -> float:
    """Akaike's correction of the training error: log RMSE + parameters / rows.

    A swarm cannot use every cell of a wide table, so the parameters grow as the root of its columns.
    """
    n, columns = outcome.table.shape
    log_error = math.log(outcome.fitness) if outcome.fitness > 0 else -math.inf
    return log_error + _OPTIMISM * n * math.sqrt(columns) / training_rows
