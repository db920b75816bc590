"""A term that is only a table: a person can look it up, and so can a spreadsheet or a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.model.axes import Axis
from wekaplugin.model.expression import Values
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
        return self.at(self.along(list(cells.T)))

    def at(self, values: Sequence[np.ndarray]) -> np.ndarray:
        """Given a value along each axis."""
        lookups = [axis.locate(x) for axis, x in zip(self.axes, values, strict=True)]
        return reduce(np.add, map(self._corner, product(*lookups)))

    def along(self, cells: Sequence[Values]) -> Sequence[Values]:
        """What its axes measure, from its attributes' cells."""
        return cells

    def sides(self, header: Sequence[Attribute]) -> list[Attribute]:
        """The same as attributes."""
        return [header[j] for j in self.columns]

    def name(self, header: Sequence[Attribute]) -> str:
        return " & ".join(side.name for side in self.sides(header))

    def _corner(self, picks: tuple[tuple[np.ndarray, np.ndarray | None], ...]) -> np.ndarray:
        points = self.points[tuple(lines for lines, _ in picks)]
        return reduce(np.multiply, (share[:, None] for _, share in picks if share is not None), points)

    def fits(self, totals: int) -> bool:
        return self.points.shape[-1] == totals

    def suits(self, header: Sequence[Attribute]) -> bool:
        if not super().suits(header):
            return False
        return all(axis.suits(side) for axis, side in zip(self.axes, self.sides(header), strict=True))

    def is_sound(self) -> bool:
        fits = self.points.shape[:-1] == tuple(axis.lines for axis in self.axes)
        return fits and are_points(self.points) and 0 < len(self.axes) <= len(set(self.columns))
