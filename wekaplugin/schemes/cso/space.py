"""How a particle becomes a table of artificial rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekaplugin.data.dataset import Attribute


@dataclass(frozen=True, eq=False)
class TableSpace:
    """Coordinates 0 and 1 stand for a column's least and greatest training value.

    The swarms treat each coordinate on its own, so this scaling changes nothing but rounding errors.
    """

    low: np.ndarray
    span: np.ndarray
    nominal: np.ndarray
    last_label: np.ndarray

    @classmethod
    def of(cls, cells: np.ndarray, attributes: Sequence[Attribute]) -> "TableSpace":
        """A column with no known value stays missing."""
        low, high = np.fmin.reduce(cells), np.fmax.reduce(cells)
        nominal = np.flatnonzero([attribute.is_nominal for attribute in attributes])
        return cls(
            low, high - low, nominal, np.array([len(a.labels) - 1.0 for a in attributes if a.is_nominal])
        )

    @property
    def columns(self) -> int:
        return len(self.low)

    def decode(self, positions: np.ndarray) -> np.ndarray:
        """Shape (particles, rows, columns). A nominal coordinate becomes the nearest legal label."""
        tables = positions.reshape(len(positions), -1, self.columns) * self.span
        tables += self.low
        if len(self.nominal):
            labels = np.abs(np.maximum(np.rint(tables[..., self.nominal]), 0.0))  # abs: no negative zero
            tables[..., self.nominal] = np.minimum(labels, self.last_label)
        return tables
