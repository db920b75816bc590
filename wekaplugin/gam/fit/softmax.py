"""Many classes under one softmax, fitted a class at a time, so that memory grows only with their number.

While the other totals stand still, a class's loss is the binomial one, with an offset.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.policy import Deadline
from wekaplugin.gam.problem import Settings
from wekaplugin.gam.response import Response

_CYCLES = 3
_LARGEST_LOG = 300


class Rivals:
    """The sum over the classes of exp(total), row by row."""

    def __init__(self, totals: Iterable[np.ndarray]) -> None:
        self._masses = sum(map(_mass, totals), np.zeros(1))

    def leave(self, response: Response, totals: np.ndarray) -> Response:
        """A class's response, against all the others."""
        self._masses = np.maximum(self._masses - _mass(totals), 1e-12 * self._masses)
        return replace(response, offset=-np.log(self._masses))

    def join(self, totals: np.ndarray) -> None:
        self._masses = self._masses + _mass(totals)


def fit_jointly(fits: Sequence[Fit], settings: Settings) -> None:
    """Each class against the rest has bent log odds, which pairs would be spent on.

    The rivals' totals are held out, or else a row that they have learned would teach this class nothing.
    """
    for _ in range(_CYCLES):
        if len(fits) == 1 or not settings.has_time(Deadline.AVERAGING):
            return
        rivals = Rivals(fit.held_out() for fit in fits)
        for fit in fits:
            fit.respond_to(rivals.leave(fit.response, fit.held_out()))
            rivals.join(fit.held_out())


def _mass(totals: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(np.clip(totals, -_LARGEST_LOG, _LARGEST_LOG)))
