"""Where an attribute may be cut: at round values, or between its labels."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import count, pairwise
from typing import Self

import numpy as np

from wekaplugin.model.axes import Labels, Steps

_TAIL = np.array([0.005, 0.01, 0.02, 0.035])
_LEVELS = np.r_[_TAIL, np.linspace(0.05, 0.95, 37), 1 - _TAIL[::-1]]
_FEWEST_ROWS = 3  # of a label that is listed, or beyond a cut
_MOST_LABELS = 80
_PRICE_OF_A_DIGIT = 0.5
_CALENDAR = ("Y", "M", "D", "h", "m", "s", "ms")


@dataclass(frozen=True, eq=False)
class Bins:
    """The finest steps that an attribute could have, and each row's line among them.

    `prices` are those of the cuts between bins: 1 for the roundest, and more for each further digit.
    """

    column: int
    axis: Steps | Labels
    lines: np.ndarray
    prices: np.ndarray
    is_given: bool = False

    @classmethod
    def given(cls, column: int, x: np.ndarray, cuts: Sequence[float], special: tuple[float, ...]) -> Self:
        axis = Steps(np.array(cuts), special=special)
        return cls(column, axis, axis.locate(x)[0][0], np.ones(len(cuts)), is_given=True)

    @classmethod
    def of_numbers(
        cls, column: int, x: np.ndarray, weights: np.ndarray, special: tuple[float, ...], *, are_dates: bool
    ) -> Self:
        """`x` starts with the real rows, which have `weights`."""
        known = np.flatnonzero((~np.isnan(x) & ~np.isin(x, special))[: len(weights)])
        roundest = _roundest_date if are_dates else _roundest
        found = dict(roundest(*gap) for gap in _gaps(x[known], weights[known]))
        axis, digits = (
            Steps(np.array([*found], np.float64), special=special),
            np.array([*found.values()], np.float64),
        )
        prices = 1 + _PRICE_OF_A_DIGIT * (digits - digits.min(initial=np.inf))
        return cls(column, axis, axis.locate(x)[0][0], prices)

    @classmethod
    def of_labels(cls, column: int, x: np.ndarray, rows: int) -> Self:
        """`x` starts with so many real rows. The rarest of many labels share the line of new ones."""
        codes, counts = np.unique(x[:rows][x[:rows] >= 0], return_counts=True)
        listed = np.clip(np.count_nonzero(counts >= _FEWEST_ROWS), 10, _MOST_LABELS)
        axis = Labels.apart(np.sort(codes[np.argsort(-counts, kind="stable")[:listed]]))
        return cls(column, axis, axis.locate(x)[0][0], np.ones(len(axis.codes) - 1))

    @property
    def count(self) -> int:
        """Less the lines that stand for no value."""
        return len(self.prices) + 1


@dataclass(frozen=True, eq=False)
class Stairs:
    """An attribute on a card. `steps` has the step of each of its bins."""

    bins: Bins
    steps: np.ndarray

    @property
    def count(self) -> int:
        return int(self.steps.max()) + 1

    @cached_property
    def axis(self) -> Steps | Labels:
        if isinstance(fine := self.bins.axis, Labels):
            return Labels(fine.codes, self.steps.astype(np.int32))
        return replace(fine, cuts=fine.cuts[np.diff(self.steps) > 0])

    @cached_property
    def lines(self) -> np.ndarray:
        """Of the rows."""
        return np.asarray(self.of_bins[self.bins.lines])

    @property
    def of_bins(self) -> np.ndarray:
        """The line of each of the bins' lines."""
        return np.r_[self.steps, self.count : self.axis.lines]

    @property
    def price(self) -> float:
        """1 for being there, and that of its cuts."""
        if isinstance(self.bins.axis, Labels):
            return self.count
        return 1 + float(self.bins.prices[np.diff(self.steps) > 0].sum())


def _gaps(x: np.ndarray, weights: np.ndarray) -> Iterator[tuple[float, float]]:
    """Ranges between values of x, each with a few percent of the rows, in which to look for a round cut."""
    values, places, counts = np.unique(x, return_inverse=True, return_counts=True)
    if len(values) <= len(_LEVELS):
        ends = np.arange(len(values))
    else:
        shares = np.cumsum(np.bincount(places, weights)) / weights.sum()
        at = shares.searchsorted(_LEVELS)
        # A value that many rows share, such as zero, can be cut off on both sides.
        tied = at[1:][np.diff(at) == 0]
        ends = np.unique(np.clip(np.r_[at, tied - 1, tied + 1], 0, len(values) - 1))
    below = np.cumsum(counts)
    ranges = list(pairwise(ends))
    ample = [(low, high) for low, high in ranges if min(below[low], len(x) - below[high - 1]) >= _FEWEST_ROWS]
    return ((float(values[low]), float(values[high])) for low, high in ample or ranges)


def _roundest(low: float, high: float) -> tuple[float, float]:
    """The roundest value from `low` to just below `high`, and its digits. A last 5 is half a digit."""
    if low <= 0 < high:
        return 0.0, 1
    least, bound = Decimal(repr(low)), Decimal(repr(high))
    first = max(abs(least), abs(bound)).adjusted()
    units = (Decimal(size).scaleb(first - place) for place in count() for size in (10, 5))
    multiples = (
        unit * times
        for unit in units
        for times in (round((least + bound) / 2 / unit), math.ceil(least / unit))
    )
    cut = next(each for each in multiples if low <= float(each) < high)
    digits = cut.normalize().as_tuple().digits
    return float(cut), max(len(digits) - (digits[-1] == 5) / 2, 1)


def _roundest_date(low: float, high: float) -> tuple[float, float]:
    """The end of a year if there is one, or else of a month or a day, or an hour's start, and so on.

    Each counts as a digit."""
    for digits, unit in enumerate(_CALENDAR):
        before = unit in "YMD"
        start = np.datetime64(math.ceil(high) - 1 + before, "ms").astype(f"datetime64[{unit}]")
        if low <= (cut := float(start.astype("datetime64[ms]").astype(np.int64)) - before):
            return cut, digits
    return low, len(_CALENDAR)
