"""The priors of points models, in which a row's points add up to a total that gives the prediction."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekaplugin.model.outcomes import Outcomes, between
from wekaplugin.model.parts import Prior, ascends, lies_within

_LARGEST = 1e100
LARGEST_LOG = 350  # of a target
_BLUR = 0.05  # of a row's 90% interval: the window over which a density is averaged


@dataclass(frozen=True, eq=False)
class PointsPrior(Prior):
    """A row's totals are `base` plus its points."""

    base: np.ndarray


@dataclass(frozen=True, eq=False)
class OddsPrior(PointsPrior, kind="odds prior"):
    """The probabilities are softmax(logs + totals @ curves).

    Two classes have one total, which speaks for the second. With more, each class has its own.
    """

    logs: np.ndarray
    curves: np.ndarray

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.logs, curves=self.curves, start=self.base)

    def is_sound(self) -> bool:
        fits = self.base.ndim == self.logs.ndim == 1 and self.curves.shape == (self.base.size, self.logs.size)
        return fits and all(
            lies_within(abs(each), 0, _LARGEST) for each in (self.base, self.logs, self.curves)
        )


@dataclass(frozen=True, eq=False)
class TablePrior(PointsPrior, kind="table prior"):
    """A table with a line for each of `totals`. It is straight between two, and level beyond the ends.

    `quantiles` has a column for each of `levels`, whose middle one is 0.5. The prediction depends on the
    first total alone. A second one, if there is any, multiplies each quantile's distance from the median
    by exp(total). No quantile passes `low` or `high`, which are those of the levels 0 and 1.
    """

    totals: np.ndarray
    predictions: np.ndarray
    levels: np.ndarray
    quantiles: np.ndarray
    low: float
    high: float

    @cached_property
    def outcomes(self) -> Outcomes:
        return _Tabled(self.base, np.array([self.low, self.high]), table=self)

    def predict(self, totals: np.ndarray) -> np.ndarray:
        """From first totals."""
        left, ahead = between(self.totals, totals)
        return self.predictions[left] + ahead * np.diff(self.predictions)[left]

    def distributions(self, totals: np.ndarray) -> np.ndarray:
        """Each row's quantiles at `all_levels`, from rows by totals."""
        left, ahead = between(self.totals, totals[:, 0])
        found = self.quantiles[left] + ahead[:, None] * np.diff(self.quantiles, axis=0)[left]
        found = self._stretched(found, totals[:, 0])
        if len(self.base) > 1:
            median = found[:, len(self.levels) // 2, None]
            found = median + (found - median) * np.exp(np.clip(totals[:, 1:], -50, 50))
        ends = np.ones((len(found), 1))
        return np.hstack([self.low * ends, np.clip(found, self.low, self.high), self.high * ends])

    def _stretched(self, quantiles: np.ndarray, totals: np.ndarray) -> np.ndarray:
        return quantiles

    @cached_property
    def all_levels(self) -> np.ndarray:
        return np.r_[0, self.levels, 1]

    def is_sound(self) -> bool:
        lines = self.totals.shape
        fits = self.predictions.shape == lines and self.quantiles.shape == (*lines, self.levels.size)
        has_axes = self.levels.ndim == 1 and ascends(self.totals) and ascends(self.all_levels)
        if not (fits and has_axes and self.base.shape in ((1,), (2,)) and self.totals.size > 1):
            return False
        rises = bool((np.diff(self.quantiles, axis=1) >= 0).all()) and self.low <= self.high
        return rises and self.levels.size % 2 == 1 and lies_within(abs(self.base), 0, _LARGEST)


@dataclass(frozen=True, eq=False)
class LogPrior(TablePrior, kind="log prior"):
    """The prediction is exp(total) exactly, and the table's quantiles are in proportion to it."""

    def predict(self, totals: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(np.clip(totals, -LARGEST_LOG, LARGEST_LOG)))

    def _stretched(self, quantiles: np.ndarray, totals: np.ndarray) -> np.ndarray:
        return np.asarray(quantiles * (self.predict(totals) / super().predict(totals))[:, None])

    def is_sound(self) -> bool:
        return super().is_sound() and bool((self.predictions > 0).all())


@dataclass(frozen=True, eq=False, kw_only=True)
class _Tabled(Outcomes):
    """Everything is read from the totals themselves, so they stand in for the log joint."""

    table: TablePrior

    def __len__(self) -> int:
        return len(self.table.levels)

    def point(self, log_joint: np.ndarray, prediction: str) -> np.ndarray:
        return self.table.predict(log_joint[:, 0])

    def quantiles(self, log_joint: np.ndarray, levels: np.ndarray) -> np.ndarray:
        return self._at(self.table.distributions(log_joint), levels)

    def log_density(self, log_joint: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Averaged over a narrow window, so that it has no steps, and is finite where many targets tie."""
        low, high = self.table.low, self.table.high
        if low == high:
            return np.where(np.isnan(y), np.nan, np.where(y == low, np.inf, -np.inf))
        found, inside = self.table.distributions(log_joint), np.clip(y, low, high)
        reach = np.maximum(
            _BLUR * np.ptp(self._at(found, np.array([0.05, 0.95])), axis=1), 1e-6 * (high - low)
        )
        # Mass that the window would carry past an end is folded back.
        edges = [(inside - reach, inside + reach), (low - reach, 2 * low + reach - inside)]
        edges.append((2 * high - reach - inside, high + reach))
        mass = sum(np.maximum(self._below(found, b) - self._below(found, a), 0) for a, b in edges)
        logs = np.log(np.maximum(mass, 1e-300) / (2 * reach))
        return np.where(np.isnan(y), np.nan, np.where(y == inside, logs, -np.inf))

    def _at(self, distributions: np.ndarray, levels: np.ndarray) -> np.ndarray:
        left, ahead = between(self.table.all_levels, levels)
        return distributions[:, left] + ahead * (distributions[:, left + 1] - distributions[:, left])

    def _below(self, distributions: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each row's probability of a value up to its y."""
        levels, passed = self.table.all_levels, (distributions <= y[:, None]).sum(axis=1)
        left = np.clip(passed - 1, 0, len(levels) - 2)
        start, end = np.take_along_axis(distributions, left[:, None] + [0, 1], axis=1).T
        ahead = np.divide(y - start, end - start, out=(passed > 0).astype(float), where=end > start)
        return levels[left] + np.clip(ahead, 0, 1) * np.diff(levels)[left]
