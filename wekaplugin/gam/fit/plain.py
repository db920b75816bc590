"""A generalised linear model as the textbooks have it: the likeliest coefficients, with no shrinkage."""

from typing import Self

import numpy as np

from wekaplugin.gam.fit.solver import Fit

_VARIANCE = 1e3  # next to no prior, but a label with no event gets finite points
_MOST_STEPS = 100
_CONVERGED = 1e-7  # nats


class PlainFit(Fit):
    def run(self, rounds: int) -> Self:
        self._grow()
        self.variances = np.where(self.excluded, 0, _VARIANCE)
        for _ in range(_MOST_STEPS):
            self._gram_holds = False
            self.step()
            if self._promise < _CONVERGED:
                break
        self.dispersion = self._dispersion(len(self.active))
        self.step()
        return self
