"""How an attribute's cells pick the lines of a table."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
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
