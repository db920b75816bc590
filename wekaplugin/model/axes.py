"""How an attribute's cells pick the lines of a table."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wekaplugin.data.dataset import LABELLED, Attribute
from wekaplugin.model.outcomes import between
from wekaplugin.model.parts import Indices, Part, ascends

Lookup = list[tuple[np.ndarray, np.ndarray | None]]
"""The lines of a table that each cell reads, and the share that it takes of each. None is all of it."""


class Axis(Part, ABC):
    """How one attribute's cells pick lines of a table. The last line is for a missing value."""

    @property
    @abstractmethod
    def lines(self) -> int: ...

    @abstractmethod
    def locate(self, x: np.ndarray) -> Lookup: ...

    @property
    @abstractmethod
    def known(self) -> int:
        """How many of the first lines are for ordinary values."""

    def suits(self, attribute: Attribute) -> bool:
        return attribute.kind not in LABELLED


@dataclass(frozen=True, eq=False)
class Scale(Axis):
    """Of numbers. Each `special` code has a line of its own, before that of a missing value."""

    special: tuple[float, ...] = field(default=(), kw_only=True)

    @property
    def lines(self) -> int:
        return self.known + len(self.special) + 1

    def apart(self, x: np.ndarray) -> np.ndarray:
        """The line of each cell that is no ordinary value, and 0 for the others."""
        lines = np.isnan(x) * (self.lines - 1)
        for line, code in enumerate(self.special, self.known):
            lines[x == code] = line
        return lines


@dataclass(frozen=True, eq=False)
class Knots(Scale, kind="knots"):
    """A line for each of `values`. The term is straight between two, and level beyond the ends."""

    values: np.ndarray

    @property
    def known(self) -> int:
        return len(self.values)

    def locate(self, x: np.ndarray) -> Lookup:
        apart = self.apart(x)
        left, ahead = between(self.values, np.where(apart, self.values[0], x))
        return [(left + apart, 1 - ahead), (left + 1, ahead)]

    def is_sound(self) -> bool:
        return ascends(self.values) and len(self.values) > 1


@dataclass(frozen=True, eq=False)
class Steps(Scale, kind="steps"):
    """Line i is for (cuts[i - 1], cuts[i]]. The first and the last interval are endless."""

    cuts: np.ndarray

    @property
    def known(self) -> int:
        return len(self.cuts) + 1

    def locate(self, x: np.ndarray) -> Lookup:
        return [(np.where(apart := self.apart(x), apart, self.cuts.searchsorted(x)), None)]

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

    @property
    def known(self) -> int:
        return self.lines - 2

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
