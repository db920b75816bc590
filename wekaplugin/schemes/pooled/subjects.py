"""Rows that belong together, such as one patient's. The model is for subjects that it has not seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg, sparse

from wekaplugin.schemes.pooled.design import Design
from wekaplugin.schemes.pooled.fitting import Fit
from wekaplugin.schemes.pooled.responses import Response

_FOLDS = 10
_FOLDS_IN_ORDER = 5
_SHORTEST_RUNS = 5


@dataclass(frozen=True, eq=False)
class Subjects:
    """For each row: its subject, counted from 0, and the fold that it is held out with."""

    codes: np.ndarray
    folds: np.ndarray

    @classmethod
    def named(cls, codes: np.ndarray) -> Self:
        codes = np.unique(codes, return_inverse=True)[1]
        return cls(codes, codes % _FOLDS)

    @classmethod
    def in_order(cls, columns: Iterable[np.ndarray], rows: int) -> Self:
        """A subject ends where an attribute with long runs of one value changes, or after root n rows."""
        starts = np.zeros(rows - 1, bool)
        for x in columns:
            changes = np.abs(np.diff(x)) > 0
            # A value that nearly all rows share has long runs in any order.
            by_chance = np.count_nonzero(np.abs(x - np.roll(x, rows // 2)) > 0)
            if changes.sum() * _SHORTEST_RUNS < by_chance:
                starts |= changes
        if starts.sum() < _FOLDS_IN_ORDER:
            starts[int(np.sqrt(rows)) - 1 :: int(np.sqrt(rows))] = True
        codes = np.r_[0, np.cumsum(starts)]
        return cls(codes, codes * _FOLDS_IN_ORDER // (codes[-1] + 1))

    @cached_property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(np.unique(self.codes[rows], return_inverse=True)[1], self.folds[rows])

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes, values)


def start_fit(design: Design, response: Response, subjects: Subjects | None) -> Fit:
    return Fit(design, response) if subjects is None else SubjectsFit(design, response, subjects)


class SubjectsFit(Fit):
    """Each subject has a random effect, which is solved for as needed and is no part of the model.

    An attribute that only tells subjects apart then has nothing left to explain.
    """

    def __init__(self, design: Design, response: Response, subjects: Subjects) -> None:
        self.subjects = subjects
        self.ratio = 1.0
        """The variance of the subjects' effects, over the noise."""
        super().__init__(design, response)

    def held_out(self) -> np.ndarray:
        """Each row's total from a fit without its fold of subjects, by one Newton step."""
        pulls, whitened, totals = (
            self.slopes(self.totals)[0],
            self.whitened(self._columns),
            self.totals.copy(),
        )
        for fold in np.unique(self.subjects.folds):
            own = self.subjects.folds == fold
            columns, part = self._columns[:, own], whitened[:, own]
            hessian = self.hessian - part @ part.T / self.noise
            totals[own] -= (
                linalg.lu_solve(linalg.lu_factor(hessian), columns @ pulls[own] / self.noise) @ columns
            )
        return totals

    def slopes(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.response.slopes(totals + self._effects(totals)[self.subjects.codes])

    def _loss(self, totals: np.ndarray) -> float:
        effects = self._effects(totals)
        return self.response.loss(totals + effects[self.subjects.codes]) + effects @ effects / self.ratio / 2

    def _noise(self, freedom: float) -> float:
        effects, known = self._effects(self.totals), self.ratio * self.subjects.sums(self._curvatures)
        own_freedom = min((known / (1 + known)).sum(), len(self.totals) - freedom - 1)
        return self.response.noise(self.totals + effects[self.subjects.codes], freedom + own_freedom)

    def _update_variances(self) -> None:
        """The effects are measured against held-out totals, so a fit that learns subjects gains nothing."""
        effects, known = self._effects(self.held_out()), self.ratio * self.subjects.sums(self._curvatures)
        variance = effects @ effects / (known / (1 + known)).sum()
        super()._update_variances()
        self.ratio = float(np.clip(min(variance, self.response.largest_variance) / self.noise, 1e-4, 1e3))
        self._curvatures = np.zeros(0)

    def _effects(self, totals: np.ndarray) -> np.ndarray:
        effects, longest = np.zeros(self.subjects.count), np.inf if self.response.is_linear else 2
        for _ in range(1 if self.response.is_linear else 8):
            pulls, curvatures = map(
                self.subjects.sums, self.response.slopes(totals + effects[self.subjects.codes])
            )
            effects += np.clip(
                (pulls - effects / self.ratio) / (curvatures + 1 / self.ratio), -longest, longest
            )
        return effects

    def whitened(self, columns: np.ndarray) -> np.ndarray:
        """Each column less the part of its subject's mean that the subject's effect could stand in for."""
        codes, sizes = self.subjects.codes, self.subjects.sums(self._curvatures)
        parts = self._curvatures * ((1 - (1 + self.ratio * sizes) ** -0.5) / sizes)[codes]
        means = columns @ sparse.csr_array((parts, (np.arange(len(codes)), codes)))
        return np.asarray((columns - means[:, codes]) * np.sqrt(self._curvatures))
