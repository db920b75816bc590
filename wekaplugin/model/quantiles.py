"""The link of a numeric target: a table from the total to the prediction and its quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from wekaplugin.model.expression import Expression, Values, interpolated, linear, named, whole
from wekaplugin.model.links import NINETY, Link
from wekaplugin.model.outcomes import Outcomes, between
from wekaplugin.model.parts import are_points, ascends
from wekaplugin.model.widening import Widening

_BLUR = 0.05  # of a row's 90% interval: the window over which a density is averaged
_TITLE = "From the total to the prediction"


@dataclass(frozen=True, eq=False)
class TableLink(Link, kind="table prior"):
    """A table with a line for each of `totals`. It is straight between two, and level beyond the ends.

    `quantiles` has a column for each of `levels`, whose middle one is 0.5. The prediction depends on the
    first total alone. A second one, if there is any, multiplies each quantile's distance from the median
    by exp(total). No quantile passes `low` or `high`, which are those of the levels 0 and 1,
    but by the `widening`, whose variance may follow a row's totals. The quantiles of a count are `is_whole`.
    """

    base: np.ndarray
    totals: np.ndarray
    predictions: np.ndarray
    levels: np.ndarray
    quantiles: np.ndarray
    low: float
    high: float
    widening: Widening = field(default=Widening(), kw_only=True)
    is_whole: bool = field(default=False, kw_only=True)

    @cached_property
    def outcomes(self) -> Outcomes:
        return _Tabled(self.base, np.array([self.low, self.high]), table=self)

    @cached_property
    def all_levels(self) -> np.ndarray:
        return np.r_[0, self.levels, 1]

    def predict(self, totals: np.ndarray) -> np.ndarray:
        """From first totals."""
        return np.asarray(self._read(totals, {})[0])

    def answers(self, totals: Sequence[Values], levels: Sequence[float] | np.ndarray = ()) -> list[Values]:
        lefts, aheads = between(self.all_levels, np.array(levels, np.float64))
        blends = [
            {k: share for k, share in ((left, 1 - ahead), (left + 1, ahead)) if share}
            for left, ahead in zip(lefts, aheads.round(14), strict=True)
        ]
        (first, *spread), variance = totals[: len(self.base)], totals[len(self.base) :]
        last, wanted = len(self.levels) + 1, set[int]().union(*blends)
        needed = sorted(wanted.union([last // 2] * bool(wanted and (spread or variance))) - {0, last})
        curves = {f"quantile {self.all_levels[k]:.4g}": self.quantiles[:, k - 1] for k in needed}
        prediction, *read = self._read(first, curves)
        found = dict(zip(needed, read, strict=True))
        if spread and wanted:
            median, stretch = found[last // 2], named("stretch", np.exp(np.clip(spread[0], -50, 50)))
            found = {k: median + (each - median) * stretch for k, each in found.items()}
        found = {k: np.clip(each, self.low, self.high) for k, each in found.items()}
        found |= {0: self.low, last: self.high}
        if variance and wanted:
            median, ends = named("median", found[last // 2]), (self.low, self.high)
            found = {
                k: self.widening.applied(found[k], self.all_levels[k], median, variance[0], ends)
                for k in wanted
            }
        quantiles = [linear(0, blend.values(), [found[k] for k in blend]) for blend in blends]
        return [prediction, *(map(whole, quantiles) if self.is_whole else quantiles)]

    def table(self, totals: np.ndarray | None = None) -> dict[str, np.ndarray]:
        totals = self.totals if totals is None else totals
        answers = self.answers([totals, *self.base[1:]], NINETY)
        return dict(zip(("total", "prediction", "lower", "upper"), [totals, *answers], strict=True))

    def _read(self, total: Values, curves: dict[str, np.ndarray]) -> list[Values]:
        return interpolated(_TITLE, self.totals, {"prediction": self.predictions} | curves, total)

    def is_sound(self) -> bool:
        lines = self.totals.shape
        fits = self.predictions.shape == lines and self.quantiles.shape == (*lines, self.levels.size)
        has_axes = self.levels.ndim == 1 and ascends(self.totals) and ascends(self.all_levels)
        if not (fits and has_axes and self.base.shape in ((1,), (2,)) and self.totals.size > 1):
            return False
        rises = bool((np.diff(self.quantiles, axis=1) >= 0).all()) and self.low <= self.high
        return rises and self.levels.size % 2 == 1 and are_points(self.base)


@dataclass(frozen=True, eq=False)
class ExactLink(TableLink, kind="exact link"):
    """The prediction is the formula `mean`, and the table's quantiles are in proportion to it.

    Where it is the total itself, they keep their distance from it.
    """

    mean: Expression

    @property
    def is_identity(self) -> bool:
        return self.mean.op == "total"

    @property
    def multiplier(self) -> tuple[str, float]:
        return "factor" * (self.mean.op == "exp"), 1.0

    def _read(self, total: Values, curves: dict[str, np.ndarray]) -> list[Values]:
        exact, (tabled, *quantiles) = self.mean.at([total]), super()._read(total, curves)
        return [exact, *(x - tabled + exact if self.is_identity else x / tabled * exact for x in quantiles)]

    def is_sound(self) -> bool:
        return super().is_sound() and (self.is_identity or bool((self.predictions > 0).all()))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Tabled(Outcomes):
    """Everything is read from the totals themselves, so they stand in for the log joint."""

    table: TableLink

    def __len__(self) -> int:
        return len(self.table.levels)

    def beside(self, log_joint: np.ndarray, X: Any) -> np.ndarray:
        widening = self.table.widening
        return np.column_stack([log_joint, widening.variance(X)]) if widening.tables else log_joint

    def point(self, log_joint: np.ndarray, prediction: str) -> np.ndarray:
        return self.table.predict(log_joint[:, 0])

    def quantiles(self, log_joint: np.ndarray, levels: np.ndarray) -> np.ndarray:
        return np.column_stack(np.broadcast_arrays(*self.table.answers(list(log_joint.T), levels)))[:, 1:]

    def log_density(self, log_joint: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Averaged over a narrow window, so that it has no steps, and is finite where many targets tie."""
        if self.table.is_whole:
            return replace(self.table, is_whole=False).outcomes.log_density(log_joint, y)
        if self.table.low == self.table.high:
            return np.where(np.isnan(y), np.nan, np.where(y == self.table.low, np.inf, -np.inf))
        found = self.quantiles(log_joint, self.table.all_levels)
        low, high = found[:, 0], found[:, -1]
        inside = np.clip(y, low, high)
        reach = np.maximum(_BLUR * np.ptp(self.quantiles(log_joint, NINETY), axis=1), 1e-6 * (high - low))
        # Mass that the window would carry past an end is folded back.
        edges = [(inside - reach, inside + reach), (low - reach, 2 * low + reach - inside)]
        edges.append((2 * high - reach - inside, high + reach))
        mass = sum(np.maximum(self._below(found, b) - self._below(found, a), 0) for a, b in edges)
        logs = np.log(np.maximum(mass, 1e-300) / (2 * reach))
        return np.where(np.isnan(y), np.nan, np.where(y == inside, logs, -np.inf))

    def _below(self, distributions: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each row's probability of a value up to its y."""
        levels, passed = self.table.all_levels, (distributions <= y[:, None]).sum(axis=1)
        left = np.clip(passed - 1, 0, len(levels) - 2)
        start, end = np.take_along_axis(distributions, left[:, None] + [0, 1], axis=1).T
        ahead = np.divide(y - start, end - start, out=(passed > 0).astype(float), where=end > start)
        return levels[left] + np.clip(ahead, 0, 1) * np.diff(levels)[left]
