"""Artificial rows of its own for each class of a nominal target."""

import warnings

import numpy as np

from wekaplugin.data.units import power_of_two_near
from wekaplugin.errors import DataWarning
from wekaplugin.schemes.cso.problem import Objective

USUAL_ROWS = 10
ROWS_PER_CLASS = 3
FEW_CLASSES = USUAL_ROWS // ROWS_PER_CLASS
_FEWEST_PER_CLASS = 2  # one row has no spread
_JITTER = 0.25  # of a class's spread
_LEAST_SPREAD = 0.1  # of the column's; particles that all agreed could never move
_HELD_OUT_EVERY = 5


def default_rows(classes: int) -> int:
    return max(USUAL_ROWS, ROWS_PER_CLASS * classes)


def mention_too_few(rows: int, classes: int) -> None:
    if rows < _FEWEST_PER_CLASS * classes:
        warnings.warn(
            f"{classes:,} classes need {_FEWEST_PER_CLASS} artificial rows each, and -n (n_surrogates) gives "
            f"{rows} in all; without it there would be {default_rows(classes):,}",
            DataWarning,
            stacklevel=2,
        )


def are_dealt(rows: int, classes: int) -> bool:
    """A swarm can share ten rows among a few classes by itself. Of many classes, it would lose most."""
    return rows > USUAL_ROWS and FEW_CLASSES < classes <= rows


def dealt_tables(problem: Objective, tables: int, rows: int, rng: np.random.Generator) -> np.ndarray:
    """Tables in which the classes take turns. A class's rows have about its means, spreads and labels.

    Particles move only towards each other, so a swarm that starts from these keeps each row's class.
    """
    classes, is_numeric = np.unique(problem.y), ~np.array([*problem.is_nominal, True])
    cells, dealt = np.column_stack([problem.X, problem.y]), np.empty((tables, rows, len(is_numeric)))
    least_spreads = _LEAST_SPREAD * _moments(cells, problem.weights)[1]
    for turn, label in enumerate(classes):
        own, members = dealt[:, turn :: len(classes)], problem.y == label
        weights, count = problem.weights[members], own.shape[1]
        means, spreads = _moments(cells[members], weights)
        steps = np.arange(count) - (count - 1) / 2
        steps *= np.sqrt((count + 1) / (steps @ steps or 1))  # naive Bayes then finds that spread
        jitter = _JITTER * np.maximum(spreads, least_spreads) * rng.standard_normal(own.shape)
        real = rng.choice(cells[members], own.shape[:2], p=weights / weights.sum())
        own[:] = np.where(is_numeric, means + spreads * steps[:, None] + jitter, real)
    return dealt


def _moments(cells: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation. NaN if it has no known value."""
    units = np.array([power_of_two_near(column) for column in np.nan_to_num(cells).T])
    known = np.ma.masked_invalid(cells / units)
    means = np.ma.average(known, axis=0, weights=weights)
    variances = np.ma.average((known - means) ** 2, axis=0, weights=weights)
    return units * np.ma.filled(means, np.nan), units * np.sqrt(np.ma.filled(variances, np.nan))


class Referee:
    """Holds rows out of the search, and finds the moment at which the swarm predicted them best.

    With rows for many classes, a swarm has enough freedom to learn the noise of a few thousand real ones.
    """

    def __init__(self, problem: Objective, rows: np.ndarray | slice, rng: np.random.Generator) -> None:
        shuffled = rng.permutation(np.arange(len(problem.y))[rows])
        by_class = shuffled[np.argsort(problem.y[shuffled], kind="stable")]
        is_held = np.arange(len(by_class)) % _HELD_OUT_EVERY == 0
        self.searched = np.sort(by_class[~is_held]) if len(by_class) > 1 else by_class
        self._fitness = problem.fitness(np.sort(by_class[is_held]))
        self._best: tuple[float, np.ndarray] | None = None

    def watch(self, tables: np.ndarray) -> None:
        errors = self._fitness(tables)
        if self._best is None or errors.min() < self._best[0]:
            self._best = errors.min(), tables[errors.argmin()]

    @property
    def best(self) -> np.ndarray:
        assert self._best is not None
        return self._best[1]
