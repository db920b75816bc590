"""Short tables. Their variances are so uncertain that one fit is erratic, and flatters its held-out rows."""

from dataclasses import replace

import numpy as np

from wekaplugin.schemes.pooled.fitting import Fit

MOST_ROWS_AVERAGED = 500
_FEWEST_ROWS = 6
_FOLDS = 8
_ROUNDS = 4


def steadied(fit: Fit) -> Fit:
    """Subjects are held out in folds already."""
    return (
        _Averaged(fit) if type(fit) is Fit and _FEWEST_ROWS <= fit.design.rows <= MOST_ROWS_AVERAGED else fit
    )


class _Averaged(Fit):
    """The mean of a fit and of fresh ones that each leave out a fold. It is again a table for each term."""

    def __init__(self, whole: Fit) -> None:
        vars(self).update(vars(whole))
        self._grow()
        y = self.response.y
        if self.response.is_linear:  # by Huber's weights, since one wild row can turn a short table
            sizes = np.abs(y - whole.held_out()) + 1e-12
            care = np.minimum(1, 2 * sizes.mean() / sizes)
            self.response = replace(self.response, weights=self.response.weights * care / care.mean())
        ranked = y if len(np.unique(y)) > 2 else y != y[0]  # the same, whichever class is the positive one
        folds = ranked.argsort(kind="stable").argsort() % _FOLDS
        parts = []
        for fold in range(_FOLDS):
            part = Fit(self.design, replace(self.response, weights=self.response.weights * (folds != fold)))
            part.bar(self.barred)
            parts.append(part.run(_ROUNDS))
        self._held_out = np.choose(folds, [part.totals for part in parts])
        self._mean = np.mean([each.coefficients for each in (self, *parts)], axis=0)
        self.variances = np.mean([each.variances for each in (self, *parts)], axis=0)
        self.step()

    def step(self) -> None:
        super().step()
        self.move_to(self._mean[self.awake])

    def held_out(self) -> np.ndarray:
        return self._held_out
