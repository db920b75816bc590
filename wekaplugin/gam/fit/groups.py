"""A fit to rows that come in groups, such as one patient's. The model is for groups that it has not seen."""

import numpy as np
from scipy import linalg, sparse

from wekaplugin.gam.fit.plain import PlainFit
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.problem import Groups
from wekaplugin.gam.response import Response
from wekaplugin.gam.terms.design import Design

_LARGEST_VARIANCE = 25


def start_fit(design: Design, response: Response, groups: Groups | None) -> Fit:
    if design.is_plain:
        return PlainFit(design, response)
    return Fit(design, response) if groups is None else GroupedFit(design, response, groups)


class GroupedFit(Fit):
    """Each group has a random effect, which is solved for as needed and is no part of the model.

    An attribute that only tells groups apart then has nothing left to explain.
    """

    def __init__(self, design: Design, response: Response, groups: Groups) -> None:
        self.groups = groups
        self.ratio = 1.0
        """The variance of the groups' effects, over the dispersion."""
        super().__init__(design, response)

    def _hold_out(self) -> np.ndarray:
        """Each row's total from a fit without its fold of groups, by one Newton step."""
        columns, information = self._columns(), self.information()
        gradient, weighted = self.derivatives(self.totals)[0], self._weighted(columns.dense)
        totals = self._left_out(np.zeros(len(gradient)), columns)
        for fold in np.unique(self.groups.folds):
            own = self.groups.folds == fold
            dense, part = columns.dense[:, own], weighted[:, own]
            rest = linalg.lu_factor(information - part @ part.T / self.dispersion)
            totals[own] += linalg.lu_solve(rest, dense @ gradient[own] / self.dispersion) @ dense
        return totals

    def derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.response.derivatives(totals + self._effects(totals)[self.groups.codes])

    def _loss(self, totals: np.ndarray) -> float:
        effects = self._effects(totals)
        penalty = float(effects @ effects) / self.ratio / 2
        return self.response.loss(totals + effects[self.groups.codes]) + penalty

    def _dispersion(self, edf: float) -> float:
        totals = self.totals + self._effects(self.totals)[self.groups.codes]
        return self.response.dispersion(totals, min(edf + self._own_edf(), self.response.weights.sum() - 1))

    def _update_variances(self) -> None:
        """The effects are measured against held-out totals, so a fit that learns groups gains nothing."""
        effects = self._effects(self.held_out())
        variance = min(effects @ effects / self._own_edf(), _LARGEST_VARIANCE)
        super()._update_variances()
        self.ratio = float(np.clip(variance / self.dispersion, 1e-4, 1e3))
        self._gram_holds = False

    def _own_edf(self) -> float:
        known = self.ratio * self.groups.sums(self._hessian)
        return float((known / (1 + known)).sum())

    def _effects(self, totals: np.ndarray) -> np.ndarray:
        steps, longest = (1, np.inf) if self.response.family.is_quadratic else (8, 2)
        effects = np.zeros(self.groups.count)
        for _ in range(steps):
            moved = totals + effects[self.groups.codes]
            gradient, hessian = map(self.groups.sums, self.response.derivatives(moved))
            effects -= np.clip(
                (self.ratio * gradient + effects) / (self.ratio * hessian + 1), -longest, longest
            )
        return effects

    def _weighted(self, columns: np.ndarray) -> np.ndarray:
        """Each column less the part of its group's mean that the group's effect could stand in for."""
        codes, sizes = self.groups.codes, self.groups.sums(self._hessian)
        parts = self._hessian * ((1 - (1 + self.ratio * sizes) ** -0.5) / sizes)[codes]
        means = columns @ sparse.csr_array((parts, (np.arange(len(codes)), codes)))
        return np.asarray((columns - means[:, codes]) * np.sqrt(self._hessian), columns.dtype)

    def _gradient_after(self, move: np.ndarray) -> np.ndarray:
        absorbed = self.groups.sums(self._hessian * move) / (self.groups.sums(self._hessian) + 1 / self.ratio)
        return np.asarray(self._hessian * (move - absorbed[self.groups.codes]))
