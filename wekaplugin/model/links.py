"""What a row's total means. Text, plots, exports and Java ask a link, and never test its type."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise

import numpy as np

from wekaplugin.data.rounding import round_grid
from wekaplugin.model.expression import Values, linear, named
from wekaplugin.model.outcomes import Outcomes
from wekaplugin.model.parts import Prior, are_points, ascends

NINETY = np.array([0.05, 0.95])
# So close that a straight line between two is right to a tenth of a percent.
_LOW = np.array([1, 2, 5, 10, 15, 20, 30, 40, 50, 60, 80, 100, 120, 140, 170, 200, 250, 300, 350, 400]) / 1000
_CHANCES = np.r_[_LOW, 0.5, 1 - _LOW[::-1]].round(3)
_FARTHEST_LOG = 500  # PostgreSQL takes an exp that underflows for an error


class Link(Prior):
    """The prior of a model whose totals are `base` plus a row's points."""

    base: np.ndarray

    @property
    def favoured(self) -> np.ndarray:
        """The class that each total speaks for, by its position. A numeric target has none."""
        return np.zeros(0, np.intp)

    @property
    def shown(self) -> int:
        """How many of the totals bear on the prediction."""
        return max(len(self.favoured), 1)

    @property
    def risks(self) -> dict[str, str]:
        """The names and titles of the probabilities that follow a predicted number, in place of quantiles."""
        return {}

    @property
    def multiplier(self) -> tuple[str, float]:
        """What exp(points * this unit) is called, if points multiply the answer."""
        return "", 1.0

    @property
    def is_score(self) -> bool:
        """Whether its points are on a scale that the user chose, and a higher total is the safer."""
        return False

    def points(self, numbers: np.ndarray) -> np.ndarray:
        """From a term's own numbers."""
        return numbers

    def towards(self, points: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
        """Those for each row's class, or for a greater number. `points` has rows first, and totals last."""
        if classes is None:
            return points[..., 0]
        if self.shown > 1:
            return np.asarray(points[np.arange(len(points)), ..., classes])
        return np.asarray((points[..., 0].T * np.where(classes == self.favoured, 1, -1)).T)

    @abstractmethod
    def answers(self, totals: Sequence[Values], levels: Sequence[float] | np.ndarray = ()) -> list[Values]:
        """Each class's probability, or the prediction and its quantiles at `levels`."""

    @abstractmethod
    def table(self, totals: np.ndarray | None = None) -> dict[str, np.ndarray]:
        """What a reader looks the first total up in: at these, or at telling ones. Empty with many totals."""


@dataclass(frozen=True, eq=False)
class OddsLink(Link, kind="odds prior"):
    """The probabilities are softmax(logs + totals @ curves). Two classes share one total."""

    base: np.ndarray
    logs: np.ndarray
    curves: np.ndarray

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.logs, curves=self.curves, start=self.base)

    @property
    def favoured(self) -> np.ndarray:
        return np.asarray(self.curves.argmax(axis=1))

    def answers(self, totals: Sequence[Values], levels: Sequence[float] | np.ndarray = ()) -> list[Values]:
        def exp(log: Values) -> Values:
            return np.exp(np.clip(log, -_FARTHEST_LOG, _FARTHEST_LOG))

        if len(self.logs) == 2:
            odds = named("odds", exp(linear(np.diff(self.logs)[0], np.diff(self.curves)[:, 0], totals)))
            return [1 / (1 + odds), odds / (1 + odds)]
        logs = [linear(log, curve, totals) for log, curve in zip(self.logs, self.curves.T, strict=True)]
        peak = named("greatest log", reduce(np.maximum, logs))
        masses = [named("mass", exp(log - peak)) for log in logs]
        whole = named("all masses", reduce(np.add, masses))
        return [mass / whole for mass in masses]

    def table(self, totals: np.ndarray | None = None) -> dict[str, np.ndarray]:
        if len(self.curves) > 1 or (totals is None and len(self.logs) == 1):
            return {}
        (own,) = self.favoured
        if totals is not None:
            return {"total": totals, "probability": self.answers([totals])[own]}
        logs = np.log(_CHANCES / (1 - _CHANCES)) - (self.logs[own] - self.logs[1 - own])
        return {"total": logs / self.curves[0, own], "probability": _CHANCES}

    def is_sound(self) -> bool:
        fits = self.base.ndim == self.logs.ndim == 1 and self.curves.shape == (self.base.size, self.logs.size)
        return fits and are_points(self.base, self.logs, self.curves)


@dataclass(frozen=True, eq=False)
class ScoreLink(OddsLink, kind="score link"):
    """Of two classes, on a lender's scale. The total speaks against the class that the table gives."""

    @property
    def is_score(self) -> bool:
        return True

    def table(self, totals: np.ndarray | None = None) -> dict[str, np.ndarray]:
        usual = super().table()["total"]
        totals = round_grid(usual[0], usual[-1], 25) if totals is None else totals
        return {"total": totals, "probability": self.answers([totals])[1 - self.favoured[0]]}


@dataclass(frozen=True, eq=False)
class OrdinalLink(Link, kind="ordinal link"):
    """Proportional odds: the log odds of a class above the k-th are unit * total - cuts[k].

    `order` lists the classes from the lowest, by their positions.
    """

    base: np.ndarray
    cuts: np.ndarray
    order: tuple[int, ...]
    unit: float = 1.0

    @cached_property
    def outcomes(self) -> Outcomes:
        return _Ordered(np.zeros(len(self.order)), start=self.base, link=self)

    @property
    def favoured(self) -> np.ndarray:
        return np.array(self.order[-1:])

    def towards(self, points: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
        """Points speak for the classes from the median of a row with none upwards."""
        median = max(self.cuts.searchsorted(self.unit * self.base[0]), 1)
        is_high = True if classes is None else np.argsort(self.order)[classes] >= median
        return np.asarray((points[..., 0].T * np.where(is_high, 1, -1)).T)

    def answers(self, totals: Sequence[Values], levels: Sequence[float] | np.ndarray = ()) -> list[Values]:
        """In a form in which nothing cancels, so that a small probability keeps its digits."""
        logs = (np.clip(linear(-cut, [self.unit], totals[:1]), -200, 200) for cut in self.cuts.tolist())
        odds = [named("odds", np.exp(each)) for each in logs]
        shares = -np.expm1(-np.diff(self.cuts))
        inner = (s * a / (1 + a) / (1 + b) for s, (a, b) in zip(shares, pairwise(odds), strict=True))
        found = [1 / (1 + odds[0]), *inner, odds[-1] / (1 + odds[-1])]
        return [found[rank] for rank in np.argsort(self.order)]

    def table(self, totals: np.ndarray | None = None) -> dict[str, np.ndarray]:
        if totals is None:
            totals = round_grid((self.cuts[0] - 4) / self.unit, (self.cuts[-1] + 4) / self.unit, 30)
        answers = self.answers([totals])
        return {"total": totals} | {str(k): answers[k] for k in self.order}

    def is_sound(self) -> bool:
        fits = self.base.shape == (1,) and sorted(self.order) == list(range(self.cuts.size + 1))
        return fits and self.cuts.size > 0 and ascends(self.cuts) and self.unit > 0


@dataclass(frozen=True, eq=False, kw_only=True)
class _Ordered(Outcomes):
    link: OrdinalLink

    def log_joint(self, totals: np.ndarray) -> np.ndarray:
        return np.log(np.column_stack(self.link.answers([totals[:, 0]])))


@dataclass(frozen=True, eq=False)
class ClassPrior(Link, kind="class prior"):
    """Naive Bayes, whose terms hold a log for each class. `hedge` is as in `Outcomes`."""

    logs: np.ndarray
    hedge: float = 0.0

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.logs, hedge=self.hedge)

    @cached_property
    def base(self) -> np.ndarray:  # type: ignore[override]
        return self.points(self.logs)

    @property
    def favoured(self) -> np.ndarray:
        return self._odds.favoured

    def points(self, numbers: np.ndarray) -> np.ndarray:
        """The logs are all below zero. Points count against the first class, or the average."""
        return np.diff(numbers) if len(self.logs) == 2 else numbers - numbers.mean(axis=-1, keepdims=True)

    def answers(self, totals: Sequence[Values], levels: Sequence[float] | np.ndarray = ()) -> list[Values]:
        return [
            linear(self.hedge / len(self.logs), [1 - self.hedge], [p]) for p in self._odds.answers(totals)
        ]

    def table(self, totals: np.ndarray | None = None) -> dict[str, np.ndarray]:
        return self._odds.table(totals)

    @cached_property
    def _odds(self) -> OddsLink:
        count = len(self.logs)
        return OddsLink(self.base, np.zeros(count), np.eye(count)[int(count == 2) :])

    def is_sound(self) -> bool:
        return self.logs.ndim == 1 and are_points(self.logs) and self.logs.max() <= 1 and 0 <= self.hedge < 1
