"""The link of a time to an event, under proportional hazards."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekaplugin.data.rounding import round_grid
from wekaplugin.model.expression import Values, linear, named
from wekaplugin.model.links import Link
from wekaplugin.model.outcomes import Outcomes
from wekaplugin.model.parts import are_points, ascends


@dataclass(frozen=True, eq=False)
class HazardLink(Link, kind="hazard link"):
    """A row survives to a time with probability exp(-H exp(unit * total)).

    H steps up to each of `hazards` at `times`, the last of which ends the follow-up. The prediction is the
    total itself, and the risk by each of `horizons` follows it. Nearly all totals lie within `reach`.
    """

    base: np.ndarray
    times: np.ndarray
    hazards: np.ndarray
    horizons: tuple[float, ...]
    reach: np.ndarray
    unit: float = 1.0

    @cached_property
    def outcomes(self) -> Outcomes:
        return _Totals(self.base)

    @property
    def risks(self) -> dict[str, str]:
        return {f"risk_{each:.15g}": f"Risk by {each:.15g}" for each in self.horizons}

    @property
    def multiplier(self) -> tuple[str, float]:
        return "hazard ratio", self.unit

    def survival(self, total: Values, times: Sequence[float] | np.ndarray) -> list[Values]:
        ratio = named("hazard ratio", np.exp(np.clip(linear(0, [self.unit], [total]), -100, 100)))
        hazards = np.r_[0, self.hazards][self.times.searchsorted(times, "right")]
        return [np.exp(-np.minimum(float(each) * ratio, 500)) for each in hazards]

    def answers(self, totals: Sequence[Values], levels: Sequence[float] | np.ndarray = ()) -> list[Values]:
        return [totals[0], *(1 - each for each in self.survival(totals[0], self.horizons))]

    def table(self, totals: np.ndarray | None = None) -> dict[str, np.ndarray]:
        totals = round_grid(self.reach[0], self.reach[1], 20) if totals is None else totals
        return dict(zip(["total", *self.risks], self.answers([totals]), strict=True))

    def is_sound(self) -> bool:
        fits = self.base.shape == (1,) and self.reach.shape == (2,) and self.hazards.shape == self.times.shape
        if not (fits and self.times.size and ascends(self.times) and self.unit > 0):
            return False
        if not (self.horizons and are_points(self.reach) and self.reach[0] <= self.reach[1]):
            return False
        return bool((np.diff(self.hazards, prepend=0) >= 0).all()) and are_points(self.base, self.hazards)


class _Totals(Outcomes):
    def point(self, log_joint: np.ndarray, prediction: str) -> np.ndarray:
        return log_joint[:, 0]
