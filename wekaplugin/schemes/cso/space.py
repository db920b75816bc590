"""How a particle becomes a table of artificial rows."""

from dataclasses import dataclass

import numpy as np

from wekaplugin.schemes.cso.problem import Problem


@dataclass(frozen=True, eq=False)
class TableSpace:
    """Coordinates 0 and 1 stand for a column's least and greatest training value.

    The swarms treat each coordinate on its own, so this scaling changes nothing but rounding errors.
    """

    low: np.ndarray
    high: np.ndarray
    whole: np.ndarray  # the columns that are rounded
    limits: np.ndarray  # two rows: the least and the greatest value of each of those
    is_bounded: bool

    @classmethod
    def of(cls, problem: Problem, *, bounded: bool) -> "TableSpace":
        """A column with no known value stays missing."""
        low, high = (np.r_[pick.reduce(problem.X), pick.reduce(problem.y)] for pick in (np.fmin, np.fmax))
        if bounded:
            whole = np.flatnonzero([not (cells % 1 > 0).any() for cells in (*problem.X.T, problem.y)])
            return cls(low, high, whole, np.array([low[whole], high[whole]]), bounded)
        whole = np.flatnonzero([attribute.is_nominal for attribute in problem.attributes])
        last_labels = [len(problem.attributes[j].labels) - 1.0 for j in whole]
        return cls(low, high, whole, np.array([np.zeros(len(whole)), last_labels]), bounded)

    @property
    def columns(self) -> int:
        return len(self.low)

    def decode(self, positions: np.ndarray) -> np.ndarray:
        """Shape (particles, rows, columns). A nominal coordinate becomes the nearest legal label."""
        tables = positions.reshape(len(positions), -1, self.columns) * (self.high - self.low)
        tables += self.low
        if self.is_bounded:
            tables.clip(self.low, self.high, out=tables)
        if len(self.whole):
            rounded = np.rint(tables[..., self.whole]).clip(*self.limits)
            tables[..., self.whole] = rounded + 0.0  # no negative zero
        return tables

    def encode(self, tables: np.ndarray) -> np.ndarray:
        """The positions of tables. A missing value, or one of a constant column, has NaN."""
        with np.errstate(invalid="ignore"):
            return ((tables - self.low) / (self.high - self.low)).reshape(len(tables), -1)


def origin_of_rows(*, bounded: bool) -> str:
    """What a reader of the rows is told of them."""
    values = "keep within the training ranges" if bounded else "may hold impossible values"
    return f"were evolved, not observed, and {values}."
