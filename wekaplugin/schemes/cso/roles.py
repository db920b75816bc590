"""What each surrogate row does: the change in error without it, and the real rows nearest to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.summary import sample_rows
from wekaplugin.explain.text import signed
from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.cso.problem import Objective
from wekaplugin.text.cells import format_numbers
from wekaplugin.text.plain_json import with_nulls

NEIGHBOURS = 3
ERROR_ROWS = 5000
_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class SurrogateRoles:
    """Arrays with a line for each surrogate row. Of a real row only the position is kept, never a value."""

    error_increases: np.ndarray
    nearest: np.ndarray
    distances: np.ndarray

    @classmethod
    def of(cls, problem: Objective, table: np.ndarray, positions: np.ndarray) -> "SurrogateRoles":
        """`positions` are those of the problem's rows among the caller's."""
        nearest, distances = nearest_rows(table, problem.X, problem.y, problem.attributes)
        return cls(_error_increases(problem, table), positions[nearest], distances)

    def tables(self) -> dict[str, pd.DataFrame]:
        surrogates = np.repeat(np.arange(len(self.nearest)), self.nearest.shape[1])
        neighbours = {
            "surrogate": surrogates,
            "row": self.nearest.ravel(),
            "distance": self.distances.ravel(),
        }
        return {
            "surrogates": pd.DataFrame({"error_increase": self.error_increases}),
            "neighbours": pd.DataFrame(neighbours),
        }

    def lines(self) -> list[list[str]]:
        """For the text of the surrogate rows. Rows count from 1 there."""
        return [
            ["Training RMSE added without it", *map(signed, format_numbers(self.error_increases))],
            ["Nearest training row", *(str(row + 1) for row in self.nearest[:, 0])],
        ]

    def state(self) -> dict[str, Any]:
        return {
            "error_increases": with_nulls(self.error_increases),
            "nearest": self.nearest,
            "distances": with_nulls(self.distances),
        }

    @classmethod
    def restored(cls, state: dict[str, Any], count: int) -> "SurrogateRoles":
        nearest = np.array(state["nearest"], np.int64).reshape(count, -1)
        if not nearest.size or nearest.min() < 0:
            raise ValueError("its nearest rows are wrong")
        distances = np.array(state["distances"], np.float64).reshape(nearest.shape)
        return cls(np.array(state["error_increases"], np.float64).reshape(count), nearest, distances)


def nearest_rows(
    table: np.ndarray, X: np.ndarray, y: np.ndarray, columns: Sequence[Attribute]
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and distances, nearest first. As in `table` and `columns`, the target counts as a last column.

    The distance is Gower's: the mean over the columns of the difference as a share of the column's range, or
    of 1 for another label. A missing value is as far away as a value could be.
    """
    nominal = np.array([column.is_nominal for column in columns])
    low, high = (np.nan_to_num(np.r_[pick.reduce(X), pick.reduce(y)]) for pick in (np.fmin, np.fmax))
    # Another label differs by at least 1, which the cap below then cuts down to 1.
    scale = np.where(nominal, 1, np.divide(1, high - low, out=np.zeros(len(low)), where=high > low))
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = np.nan_to_num((table - low) * scale, nan=0.5, posinf=1e300, neginf=-1e300)
    caps = np.where(nominal, 1, np.maximum(scaled, 1 - scaled) * (high > low))
    rows, sums = np.empty((len(table), 0), np.intp), np.empty((len(table), 0))
    size = max(1, _CELLS_AT_ONCE // len(columns))
    for start in range(0, len(y), size):
        checkpoint()
        cells = (np.column_stack([X[start : start + size], y[start : start + size]]) - low) * scale
        found = np.array(
            [np.fmin(np.abs(cells - row), cap).sum(axis=1) for row, cap in zip(scaled, caps, strict=True)]
        )
        worst = sums[:, -1:] if sums.shape[1] == NEIGHBOURS else np.inf
        close = np.flatnonzero((found <= worst).any(axis=0))
        rows, sums = (
            np.hstack([rows, np.tile(start + close, (len(table), 1))]),
            np.hstack([sums, found[:, close]]),
        )
        best = np.argsort(sums, axis=1, kind="stable")[:, :NEIGHBOURS]
        rows, sums = np.take_along_axis(rows, best, axis=1), np.take_along_axis(sums, best, axis=1)
    return rows, np.where(np.isfinite(sums), sums / len(columns), np.nan)


def _error_increases(problem: Objective, table: np.ndarray) -> np.ndarray:
    """NaN where the learner cannot do without the row."""
    if len(table) == 1:
        return np.full(1, np.nan)
    fitness = problem.fitness(sample_rows(len(problem.y), ERROR_ROWS))
    with np.errstate(over="ignore", invalid="ignore"):
        without = np.array([fitness(np.delete(table, k, axis=0)[None])[0] for k in range(len(table))])
        increases = without - fitness(table[None])[0]
    return np.where(np.isfinite(increases), increases, np.nan)
