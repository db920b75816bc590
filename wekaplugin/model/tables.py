"""Parts that are only tables: a person can look them up, and so can a spreadsheet or a query."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product

import numpy as np

from wekaplugin.data.dataset import LABELLED, Attribute
from wekaplugin.model.outcomes import Outcomes, between
from wekaplugin.model.parts import Indices, Part, Prior, Reader, Term, ascends, lies_within

Lookup = list[tuple[np.ndarray, np.ndarray | None]]
"""The lines of a table that each cell reads, and the share that it takes of each. None is all of it."""

_LARGEST_POINTS = 1e100


@dataclass(frozen=True, eq=False)
class ClassPrior(Prior, kind="class prior"):
    """Each class has its own total. `hedge` is as in `Outcomes`."""

    logs: np.ndarray
    hedge: float = 0.0

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.logs, hedge=self.hedge)

    @staticmethod
    def as_points(logs: np.ndarray) -> np.ndarray:
        """Naive Bayes' logs are all below zero. Points count against the first class, or the average."""
        return np.diff(logs) if logs.shape[-1] == 2 else logs - logs.mean(axis=-1, keepdims=True)

    def is_sound(self) -> bool:
        return self.logs.ndim == 1 and lies_within(self.logs, -_LARGEST_POINTS, 1) and 0 <= self.hedge < 1


@dataclass(frozen=True, eq=False)
class CurvePrior(Prior, kind="curve prior"):
    """A numeric target's log density at some nodes, and a curve for each total; see `Outcomes`."""

    origin: float
    nodes: np.ndarray
    logs: np.ndarray
    curves: np.ndarray

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.logs, self.nodes, self.origin, self.curves.reshape(-1, len(self.nodes)))

    def is_sound(self) -> bool:
        are_small = all(lies_within(np.abs(each), 0, _LARGEST_POINTS) for each in (self.logs, self.curves))
        return are_small and ascends(self.nodes) and self.logs.shape == self.nodes.shape


class Axis(Part, ABC):
    """How one attribute's cells pick lines of a table. The last line is for a missing value."""

    @property
    @abstractmethod
    def lines(self) -> int: ...

    @abstractmethod
    def locate(self, x: np.ndarray) -> Lookup: ...

    def suits(self, attribute: Attribute) -> bool:
        return attribute.kind not in LABELLED


@dataclass(frozen=True, eq=False)
class Knots(Axis, kind="knots"):
    """A line for each of `values`. The term is straight between two, and level beyond the ends."""

    values: np.ndarray

    @property
    def lines(self) -> int:
        return len(self.values) + 1

    def locate(self, x: np.ndarray) -> Lookup:
        missing = np.isnan(x)
        left, ahead = between(self.values, np.where(missing, self.values[0], x))
        return [(np.where(missing, len(self.values), left), 1 - ahead), (left + 1, ahead)]

    def is_sound(self) -> bool:
        return ascends(self.values) and len(self.values) > 1


@dataclass(frozen=True, eq=False)
class Steps(Axis, kind="steps"):
    """Line i is for (cuts[i - 1], cuts[i]]. The first and the last interval are endless."""

    cuts: np.ndarray

    @property
    def lines(self) -> int:
        return len(self.cuts) + 2

    def locate(self, x: np.ndarray) -> Lookup:
        return [(np.where(np.isnan(x), self.lines - 1, self.cuts.searchsorted(x)), None)]

    def is_sound(self) -> bool:
        return ascends(self.cuts)


@dataclass(frozen=True, eq=False)
class Labels(Axis, kind="labels"):
    """The label with `codes[i]` reads line `groups[i]`. Any other reads the line before the last."""

    codes: np.ndarray
    groups: Indices

    @classmethod
    def apart(cls, codes: np.ndarray) -> "Labels":
        """A line for each label."""
        return cls(np.asarray(codes, np.float64), np.arange(len(codes), dtype=np.int32))

    @cached_property
    def lines(self) -> int:
        return int(self.groups.max()) + 3

    def locate(self, x: np.ndarray) -> Lookup:
        places = np.minimum(self.codes.searchsorted(x), len(self.codes) - 1)
        return [(np.where(self.codes[places] == x, self.groups[places], self.lines - 2 + np.isnan(x)), None)]

    @cached_property
    def members(self) -> list[np.ndarray]:
        """The codes of each line but the last two."""
        ends = np.cumsum(np.bincount(self.groups))[:-1]
        return np.split(self.codes[np.argsort(self.groups, kind="stable")], ends)

    def suits(self, attribute: Attribute) -> bool:
        return attribute.is_nominal and bool(np.isin(self.codes, np.arange(len(attribute.labels))).all())

    def is_sound(self) -> bool:
        return ascends(self.codes) and self.codes.shape == self.groups.shape and len(self.codes) > 0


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
        is_small = lies_within(np.abs(self.points), 0, _LARGEST_POINTS)
        return fits and is_small and 0 < len(self.axes) == len(set(self.columns))
