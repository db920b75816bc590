"""A term that is only a table: a person can look it up, and so can a spreadsheet or a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.model.axes import Axis
from wekaplugin.model.outcomes import Outcomes
from wekaplugin.model.parts import Reader, Term, are_points


@dataclass(frozen=True, eq=False)
class Table(Term, kind="table"):
    """`points` has a dimension for each of `axes`, and a last one for the totals."""

    axes: tuple[Axis, ...]
    points: np.ndarray

    @classmethod
    def of_known(cls, column: int, axis: Axis, points: np.ndarray) -> "Table":
        """One attribute's, in which a missing value and a new label give no points."""
        return cls((column,), (axis,), np.pad(points, [(0, axis.lines - len(points)), (0, 0)]))

    def reader(self, outcomes: Outcomes) -> Reader:
        return self.read

    def read(self, cells: np.ndarray) -> np.ndarray:
        lookups = [axis.locate(x) for axis, x in zip(self.axes, cells.T, strict=True)]
        return reduce(np.add, map(self._corner, product(*lookups)))

    def _corner(self, picks: tuple[tuple[np.ndarray, np.ndarray | None], ...]) -> np.ndarray:
        points = self.points[tuple(lines for lines, _ in picks)]
        return reduce(np.multiply, (share[:, None] for _, share in picks if share is not None), points)

    def fits(self, totals: int) -> bool:
        return self.points.shape[-1] == totals

    def suits(self, header: Sequence[Attribute]) -> bool:
        sides = zip(self.axes, self.columns, strict=True)
        return super().suits(header) and all(axis.suits(header[j]) for axis, j in sides)

    def is_sound(self) -> bool:
        fits = self.points.shape[:-1] == tuple(axis.lines for axis in self.axes)
        return fits and are_points(self.points) and 0 < len(self.axes) == len(set(self.columns))
