"""A normal density of one numeric attribute in each class."""

from dataclasses import dataclass

import numpy as np

from wekaplugin.model.outcomes import Outcomes
from wekaplugin.model.parts import Reader, Term

FARTHEST = 1e6
"""Standard deviations. A value further out counts as being this far, which keeps squares finite."""


@dataclass(frozen=True, eq=False)
class Normal(Term, kind="normal"):
    means: np.ndarray
    deviations: np.ndarray

    def reader(self, outcomes: Outcomes) -> Reader:
        def read(x: np.ndarray) -> np.ndarray:
            z = np.minimum(np.abs(x - self.means) / self.deviations, FARTHEST)
            return np.where(np.isnan(x), 0.0, -0.5 * z**2 - np.log(self.deviations))

        return read

    def fits(self, totals: int) -> bool:
        return len(self.means) == totals

    def is_sound(self) -> bool:
        fits = self.means.shape == self.deviations.shape == (self.means.size,)
        return fits and len(self.columns) == 1 and bool((self.deviations > 0).all())
