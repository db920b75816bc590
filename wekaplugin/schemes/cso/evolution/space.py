"""How a particle becomes a table of artificial rows."""

from typing import NamedTuple

import numpy as np

from wekaplugin.compiling import lean_kernel
from wekaplugin.schemes.cso.problem import Objective


class TableSpace(NamedTuple):
    """Coordinates 0 and 1 stand for a column's least and greatest training value.

    The swarms treat each coordinate on its own, so this scaling changes nothing but rounding errors.
    """

    low: np.ndarray
    span: np.ndarray
    least: np.ndarray  # that a cell may hold
    most: np.ndarray
    whole: np.ndarray  # the columns that are rounded

    @classmethod
    def of(cls, problem: Objective, *, bounded: bool) -> "TableSpace":
        """A column with no known value stays missing."""
        low, high = (np.r_[pick.reduce(problem.X), pick.reduce(problem.y)] for pick in (np.fmin, np.fmax))
        if bounded:
            whole = np.flatnonzero([not (cells % 1 > 0).any() for cells in (*problem.X.T, problem.y)])
            return cls(low, high - low, low, high, whole)
        whole = np.flatnonzero([attribute.is_nominal for attribute in problem.attributes])
        least, most = np.full(len(low), -np.inf), np.full(len(low), np.inf)
        least[whole], most[whole] = 0, [len(problem.attributes[j].labels) - 1 for j in whole]
        return cls(low, high - low, least, most, whole)

    @property
    def columns(self) -> int:
        return len(self.low)

    def decode(self, positions: np.ndarray) -> np.ndarray:
        """Shape (particles, rows, columns). A nominal coordinate becomes the nearest legal label."""
        tables = np.empty((len(positions), positions.shape[1] // self.columns, self.columns))
        decode_into(tables, positions, self)
        return tables

    def encode(self, tables: np.ndarray) -> np.ndarray:
        """The positions of tables. A missing value, or one of a constant column, has NaN."""
        with np.errstate(invalid="ignore"):
            return ((tables - self.low) / self.span).reshape(len(tables), -1)


@lean_kernel
def decode_into(tables: np.ndarray, positions: np.ndarray, space: TableSpace) -> None:
    low, span, least, most, whole = space
    for particle in range(len(tables)):
        for row in range(tables.shape[1]):
            cells, coordinates = tables[particle, row], positions[particle, row * len(low) :]
            for j in range(len(low)):
                cell = coordinates[j] * span[j] + low[j]
                cell = least[j] if cell < least[j] else cell  # unlike `max`, this keeps NaN
                cells[j] = most[j] if cell > most[j] else cell
            for j in whole:
                cells[j] = np.rint(cells[j]) + 0.0  # no negative zero


def origin_of_rows(*, bounded: bool) -> str:
    """What a reader of the rows is told of them."""
    if bounded:
        return "were evolved, not observed, and keep within the training ranges."
    return "were evolved, not observed, and may hold impossible values. A * marks one beyond the data."
