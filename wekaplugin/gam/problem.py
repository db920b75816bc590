"""What a points model is fitted to, and what its user has asked of it."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from wekaplugin.gam.policy import BLOCK, Deadline

_FOLDS = 10
_FOLDS_IN_ORDER = 5
_SHORTEST_RUNS = 5


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows that belong together, such as one patient's. For each row: its group from 0, and its fold."""

    codes: np.ndarray
    folds: np.ndarray

    @classmethod
    def named(cls, codes: np.ndarray) -> Self:
        codes = np.unique(codes, return_inverse=True)[1]
        return cls(codes, codes % _FOLDS)

    @classmethod
    def in_order(cls, columns: Iterable[np.ndarray], rows: int) -> Self:
        """A group ends where an attribute with long runs of one value changes, or after root n rows."""
        starts = np.zeros(rows - 1, bool)
        for x in columns:
            changes = np.abs(np.diff(x)) > 0
            # A value that nearly all rows share has long runs in any order.
            by_chance = np.count_nonzero(np.abs(x - np.roll(x, rows // 2)) > 0)
            if changes.sum() * _SHORTEST_RUNS < by_chance:
                starts |= changes
        if starts.sum() < _FOLDS_IN_ORDER:
            starts[int(np.sqrt(rows)) - 1 :: int(np.sqrt(rows))] = True
        codes = np.r_[0, np.cumsum(starts)]
        return cls(codes, codes * _FOLDS_IN_ORDER // (codes[-1] + 1))

    @cached_property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(np.unique(self.codes[rows], return_inverse=True)[1], self.folds[rows])

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes, values)


@dataclass(frozen=True, eq=False)
class Whole:
    """The long table of which some rows are a sample. It is only ever passed over.

    `summed` adds up a function of its parts. `labels` gives a column's distinct cells, and the cases of each.
    """

    rows: int
    weight: float
    summed: Callable[[Callable[["Rows"], np.ndarray]], np.ndarray]
    labels: Callable[[int], tuple[np.ndarray, np.ndarray]]

    def in_blocks(self, function: Callable[["Rows"], np.ndarray], size: int = BLOCK) -> np.ndarray:
        """The sum, so many rows at a time. `function` travels to each partition, so it must hold no rows."""

        def of_part(rows: Rows) -> np.ndarray:
            blocks = (rows.take(slice(start, start + size)) for start in range(0, len(rows), size))
            own = (replace(x, X=x.X.tocsc()) if sparse.issparse(x.X) else x for x in blocks)
            return np.asarray(sum(map(function, own)))

        return self.summed(of_part)

    def through(self, change: Callable[["Rows"], "Rows"]) -> Self:
        return replace(self, summed=lambda function: self.summed(lambda rows: function(change(rows))))


@dataclass(frozen=True, eq=False)
class Rows:
    """`y` holds numbers or class codes. Sparse cells are stored by column.

    The weights add up to the evidence: see `weights.evidence`. `offset` is added to each row's total, and
    has a mean of about 0. If it `is_exposure`, it is the logarithm of one.
    """

    X: Any
    is_nominal: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    groups: Groups | None = None
    are_counts: bool = False
    offset: np.ndarray | None = None
    is_exposure: bool = False
    whole: Whole | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def cases(self) -> np.ndarray:
        """How many each row stands for. They are held out one at a time."""
        return np.maximum(self.weights, 1) if self.are_counts else np.ones(len(self))

    @property
    def offsets(self) -> np.ndarray | float:
        return 0.0 if self.offset is None else self.offset

    @property
    def independent(self) -> float:
        """About how many separate pieces of evidence they are."""
        return min(float(self.weights.sum()), self.groups.count if self.groups else math.inf)

    def column(self, j: int) -> np.ndarray:
        if not sparse.issparse(self.X):
            return np.ascontiguousarray(self.X[:, j])
        stored = slice(self.X.indptr[j], self.X.indptr[j + 1])
        return np.bincount(self.X.indices[stored], self.X.data[stored], len(self)).astype(np.float64)

    def take(self, rows: Any) -> Self:
        groups = self.groups and self.groups.take(rows)
        own = {"X": self.X[rows], "y": self.y[rows], "weights": self.weights[rows]}
        return replace(self, groups=groups, offset=None if self.offset is None else self.offset[rows], **own)

    def changed(self, change: Callable[["Rows"], "Rows"]) -> "Rows":
        """And the whole table likewise."""
        return replace(change(self), whole=self.whole and self.whole.through(change))

    def rescaled(self) -> tuple["Rows", float]:
        """With a target whose range is about 1, and the unit of that. A power of two rounds nothing."""
        unit = 2.0 ** math.frexp(np.ptp(self.y))[1]
        return self.changed(lambda rows: replace(rows, y=rows.y / unit)), unit

    def labels(self, j: int) -> tuple[np.ndarray, np.ndarray]:
        """As those of a `Whole`. A sample has the whole table's."""
        if self.whole:
            return self.whole.labels(j)
        cells, places = np.unique(self.column(j), return_inverse=True)
        return cells, np.bincount(places, self.cases)

    def mean(self, values: np.ndarray) -> float:
        return float(self.weights @ values / self.weights.sum())


@dataclass(frozen=True)
class Constraints:
    """By column. `signs` are +1 where the total may only rise, and -1 where it may only fall."""

    signs: Mapping[int, int] = field(default_factory=dict)
    cuts: Mapping[int, tuple[float, ...]] = field(default_factory=dict)
    interactions: tuple[tuple[int, ...], ...] = ()
    keep: tuple[int, ...] = ()
    straight: frozenset[int] = frozenset()
    """The scores of texts. Each must be one straight line and in no pair, or words would not add up."""
    special: Mapping[int, tuple[float, ...]] = field(default_factory=dict)
    offsets: Mapping[int, bool] = field(default_factory=dict)
    """The column that is added to the total, and whether it is an exposure. It gets no table."""

    @property
    def forced(self) -> set[int]:
        return set(self.keep).union(*self.interactions)


@dataclass(frozen=True)
class Settings:
    max_pairs: int = 10
    max_features: int | None = None
    constraints: Constraints = field(default_factory=Constraints)
    seconds: float = math.inf
    seed: int = 1
    slots: int = 1
    family: str = "auto"
    shape: str = "auto"
    max_subtotals: int = 0
    dates: frozenset[int] = frozenset()
    """The columns whose round values are those of the calendar."""
    started: float = field(default_factory=time.monotonic)

    def has_time(self, deadline: Deadline) -> bool:
        return time.monotonic() - self.started < deadline * self.seconds
