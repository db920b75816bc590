"""The training rows in the form that every fit reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.pooled import kernels
from wekaplugin.schemes.pooled.knots import Knots
from wekaplugin.schemes.pooled.shapes import Shape, shapes_of

MOST_KNOTS = 64
MOST_LABELS = 256
_PRODUCTS_AT_ONCE = 20_000_000  # rows x attributes^2: a tenth of a second, in which Ctrl-C has to wait


@dataclass(frozen=True, eq=False)
class Column:
    """An attribute that varies. `mass` is the share of all rows that each knot stands for."""

    attribute: int
    knots: Knots
    mass: np.ndarray
    shapes: list[Shape]


@dataclass(frozen=True, eq=False)
class Design:
    """A *table* has a row for each knot of each column, and a last one that applies to every training row.

    Column j's knots begin at starts[j]. `left` and `share`, both (rows, columns), are from `Knots.locate`.
    """

    columns: list[Column]
    left: np.ndarray
    share: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, is_nominal: Sequence[bool], attributes: np.ndarray, room: float) -> "Design":
        """`room` is about how many weights one of `attributes` may have; fitting time grows with its cube."""
        most_knots = int(min(np.clip(1.5 * np.sqrt(len(X)), 8, MOST_KNOTS), max(2 * room, 4)))
        labels = np.array([len(np.unique(X[:, j])) for j in attributes if is_nominal[j]])
        most_labels = MOST_LABELS
        while most_labels > 8 and np.minimum(labels, most_labels).sum() > room * len(attributes):
            most_labels = most_labels * 3 // 4
        left = np.empty((len(X), len(attributes)), np.int32)
        share = np.empty(left.shape, np.float32)
        columns: list[Column] = []
        for j in attributes:
            checkpoint()
            knots = Knots.of(X[:, j], is_nominal[j], most_labels if is_nominal[j] else most_knots)
            if len(knots):
                here = len(columns)
                left[:, here], share[:, here] = knots.locate(X[:, j])
                columns.append(_column(int(j), knots, left[:, here], share[:, here], max(int(room) - 2, 2)))
        return cls(columns, left, share).select(np.arange(len(columns)))

    def __len__(self) -> int:
        return len(self.left)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum([0, *(len(column.knots) for column in self.columns)])

    def block(self, column: int) -> slice:
        """A column's rows of a table."""
        return slice(self.starts[column], self.starts[column + 1])

    def slots(self, columns: np.ndarray) -> np.ndarray:
        """The rows of a table that make up a table of `select(columns)`."""
        return np.r_[(*map(self.block, columns), self.starts[-1])]

    def extrapolated(self, table: np.ndarray, guide: np.ndarray) -> np.ndarray:
        """`table`, with the slopes of the table `guide` beyond the ends of each numeric column."""
        numeric = np.array([not column.knots.is_nominal for column in self.columns], bool)
        first, last = self.starts[:-1][numeric], self.starts[1:][numeric] - 1
        outer, inner = np.r_[first, last], np.r_[first + 1, last - 1]
        result = table.copy()
        result[outer] = table[inner] + guide[outer] - guide[inner]
        return result

    def take(self, rows: np.ndarray | slice) -> "Design":
        return replace(self, left=self.left[rows], share=self.share[rows])

    def select(self, columns: np.ndarray) -> "Design":
        left, share = (cells.take(columns, axis=1) for cells in (self.left, self.share))
        return Design([self.columns[j] for j in columns], left, share)

    def sums(self, table: np.ndarray) -> np.ndarray:
        """For each row, the sum of `table` at its values: shape (rows, the table's columns)."""
        result = np.empty((len(self), table.shape[1]), np.float32)
        kernels.gather(self.left, self.share, self.starts, np.ascontiguousarray(table, np.float32), result)
        return result

    def products(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """H'H and H'values, where H holds each row's share of each knot."""
        size = self.starts[-1] + 1
        half, moments = np.zeros((size, size)), np.zeros((size, values.shape[1]))
        at_once = int(np.clip(_PRODUCTS_AT_ONCE // (1 + len(self.columns) ** 2), 16, 1024))
        for first in range(0, len(self), at_once):
            checkpoint()
            rows = slice(first, first + at_once)
            kernels.add_products(self.left[rows], self.share[rows], self.starts, values[rows], half, moments)
        return half[:-1, :-1] + half[:-1, :-1].T, moments[:-1]


def _column(attribute: int, knots: Knots, left: np.ndarray, share: np.ndarray, most_columns: int) -> Column:
    known, size = left >= 0, len(knots) + 1
    ahead = share[known].astype(float)
    counts = (np.bincount(left[known], 1 - ahead, size) + np.bincount(left[known] + 1, ahead, size))[:-1]
    return Column(
        attribute, knots, counts / len(left), shapes_of(knots, counts, int((~known).sum()), most_columns)
    )
