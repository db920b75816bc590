"""Short tables. Their variances are so uncertain that one fit is erratic, and flatters its held-out rows."""

from dataclasses import replace

import numpy as np

from wekaplugin.gam import policy
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.response import Response

_FOLDS = 8
_ROUNDS = 4
_HUBER = 2  # mean errors
_LITTLE = 0.1  # of the targets' absolute deviations


def steadied(fit: Fit) -> Fit:
    """Groups are held out in folds already, and a row of counts cannot be held out whole."""
    is_plain = type(fit) is Fit and np.all(fit.response.cases == 1)
    return _Averaged(fit) if is_plain and policy.is_averaged(fit.design.rows) else fit


class _Averaged(Fit):
    """The mean of a fit and of fresh ones that each leave out a fold. It is again a table for each term."""

    def __init__(self, whole: Fit) -> None:
        vars(self).update(vars(whole))
        self._grow()
        if self.response.family.has_dispersion:
            self.response = _with_huber_weights(self.response, whole.held_out())
        y = self.response.y
        ranked = y if len(np.unique(y)) > 2 else y != y[0]  # the same, whichever class is the positive one
        folds = ranked.argsort(kind="stable").argsort() % _FOLDS
        self._out_of_fold, parts = self.totals.copy(), [(self.coefficients, self.variances)]
        for fold in range(_FOLDS):
            part = Fit(self.design, replace(self.response, weights=self.response.weights * (folds != fold)))
            part.exclude(self.excluded)
            self._out_of_fold[folds == fold] = part.run(_ROUNDS).totals[folds == fold]
            parts.append((part.coefficients, part.variances))
        self._mean, self.variances = (np.mean(each, axis=0) for each in zip(*parts, strict=True))
        self.step()

    def step(self) -> None:
        super().step()
        self.move_to(self._mean[self.active])

    def _hold_out(self) -> np.ndarray:
        return self._out_of_fold


def _with_huber_weights(response: Response, held_out: np.ndarray) -> Response:
    """A wild row counts less, unless such rows hold much of the target, as large claims do."""
    means = response.family.mean(held_out + response.offset)
    errors = np.abs(response.y - means)
    sizes = errors / np.sqrt(response.family.variance(means)) + 1e-12
    weights = np.minimum(1, _HUBER * sizes.mean() / sizes)
    if (1 - weights) @ errors > _LITTLE * np.abs(response.y - response.y.mean()).sum():
        return response
    return replace(response, weights=response.weights * weights / weights.mean())
