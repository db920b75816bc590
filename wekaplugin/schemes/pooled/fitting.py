"""One total of a points model: Newton's steps on its coefficients, in turn with updates of its variances."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack

from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.pooled.design import Design
from wekaplugin.schemes.pooled.inputs import Kind
from wekaplugin.schemes.pooled.responses import Response
from wekaplugin.schemes.pooled.variances import Verdict, judge

MOST_AWAKE = 1200
"""Columns in one linear solve, whose time grows with their cube."""

_FIRST_VARIANCES = {Kind.LINE: 0.5, Kind.LOG_LINE: 0.2, Kind.SLOPE: 0.3, Kind.BEND: 0.1, Kind.LABELS: 0.5}
_FIRST_VARIANCES |= {Kind.MISSING: 0.1}
_FORCED_VARIANCE = 0.01
_BASE_PRECISION = 1e-4
_BUSY = 0.15  # effective parameters
_SETTLED = 3  # nats that a step may still promise


class Fit:
    """A band with a variance of 0 is asleep: its columns are in no linear solve until the errors wake it.

    After a step, `hessian` is the precision of the `awake` coefficients, and root' root is its inverse.
    Arrays are replaced, never written to, so a copy shares them.
    """

    def __init__(self, design: Design, response: Response) -> None:
        self.design, self.response = design, response
        first = np.array([_FIRST_VARIANCES.get(kind, 0) for kind in Kind])[design.kinds]
        self.variances = first / max(len(design.inputs), 1)
        if np.count_nonzero(self.variances[design.band_of]) > min(MOST_AWAKE, 2 * design.rows + 50):
            self.variances[:] = 0
        self.variances = np.maximum(self.variances, _FORCED_VARIANCE * design.is_forced)
        self.barred = np.zeros(len(first), bool)
        self.awake = np.zeros(0, np.intp)
        self._curvatures, self._gram = np.zeros(0), np.zeros((0, 0))
        self._columns = np.zeros((0, design.rows), design.dtype)
        self._start()

    def turned_to(self, response: Response) -> Self:
        """A new fit, which starts from these variances."""
        other = copy(self)
        other.response = response
        other._start()
        other.noise = self.noise
        return other

    def run(self, rounds: int) -> Self:
        self._grow()
        if not self._has_stepped:
            for _ in range(1 if self.response.is_linear else 3):
                self.step()
        for _ in range(rounds if self.design.width > 1 else 0):
            self._update_variances()
            self.step()
        for _ in range(self.response.last_steps):
            if self._promise > _SETTLED:
                self.step()
        return self

    def bar(self, bands: np.ndarray) -> None:
        """Put them to sleep for good, from the next step on."""
        self._grow()
        self.barred = self.barred | bands
        self.variances = np.where(self.barred, 0, self.variances)

    def step(self) -> None:
        """Towards the likeliest coefficients under the present variances."""
        checkpoint()
        awake = np.flatnonzero(np.r_[1, self.variances[self.design.band_of]])
        precisions = np.r_[_BASE_PRECISION, 1 / self.variances[self.design.band_of[awake[1:] - 1]]]
        old = self.coefficients[awake]
        known = self._wake(awake)
        totals = self._totals(old)
        pulls, curvatures = self.slopes(totals)
        self._weigh(curvatures, known)
        hessian = self._gram / self.noise
        rounding = 20 * np.finfo(self.design.dtype).eps
        hessian.flat[:: len(awake) + 1] += precisions + rounding * hessian.diagonal()
        self.hessian, self.root, self.precisions = hessian, _inverse_root(hessian), precisions
        gradient = self._columns @ pulls.astype(self.design.dtype) / self.noise - precisions * old
        change = self.root.T @ (self.root @ gradient)
        self._promise = gradient @ change / 2
        moved, length = self._totals(change), 1.0

        def cost(length: float) -> float:
            penalty = precisions @ (old + length * change) ** 2 / 2
            return self._loss(totals + length * moved) / self.noise + float(penalty)

        if not self.response.is_linear:
            before = cost(0)
            while length > 1e-3 and not cost(length) <= before:
                length /= 2
        self.move_to(old + length * change, totals + length * moved)
        self._has_stepped = True

    def move_to(self, coefficients: np.ndarray, totals: np.ndarray | None = None) -> None:
        """Of the awake columns."""
        self.coefficients = np.zeros(self.design.width)
        self.coefficients[self.awake] = coefficients
        self.totals = self._totals(coefficients) if totals is None else totals

    def slopes(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.response.slopes(totals)

    def held_out(self) -> np.ndarray:
        """Each row's total from a fit without it, by one Newton step."""
        multiply = blas.get_blas_funcs("trmm", (self._columns,))
        white = multiply(1, self.root.astype(self.design.dtype), self._columns.T, side=1, lower=1, trans_a=1)
        variances = np.einsum("rc,rc->r", white, white).astype(np.float64) / self.noise
        pulls = self.slopes(self.totals)[0]
        return self.totals - pulls * variances / np.maximum(1 - self._curvatures * variances, 0.02)

    def whitened(self, columns: np.ndarray) -> np.ndarray:
        """So that their products are the loss's second derivatives."""
        if (self._curvatures == 1).all():
            return columns
        return np.asarray(columns * np.sqrt(self._curvatures).astype(columns.dtype))

    def precision_beside(self, columns: np.ndarray) -> np.ndarray:
        """What the rows can say of further columns, once the awake ones have said what they can."""
        whitened = self.whitened(columns)
        shared = self.root.astype(whitened.dtype) @ (self.whitened(self._columns) @ whitened.T)
        return np.asarray(whitened @ whitened.T - shared.T @ shared / self.noise, np.float64) / self.noise

    def stakes(self) -> np.ndarray:
        """For each term of the design, the nats by which the fit would be worse if only it were taken out."""
        terms = self.design.term_of[self.design.band_of[self.awake[1:] - 1]]
        own = self.coefficients[self.awake[1:]]
        products = (self._gram[1:, 1:] * (terms[:, None] == terms)) @ own * own
        return np.bincount(terms, products, len(self.design.spans)) / self.noise / 2

    def _start(self) -> None:
        self.coefficients = np.zeros(self.design.width)
        self.coefficients[0] = self.response.start()
        self.totals = np.full(self.design.rows, self.coefficients[0])
        self.noise = self.response.first_noise(self.totals)
        self._has_stepped = False

    def _update_variances(self) -> None:
        design, awake = self.design, self.awake
        uncertainties = np.einsum("ij,ij->j", self.root, self.root)
        freedoms = 1 - self.precisions * uncertainties
        noise = self._noise(freedoms.sum())
        pulls, curvatures = self.slopes(self.totals)
        precisions, pulls = design.sums(curvatures, 2) / noise, design.sums(pulls) / noise
        precisions[awake] = np.maximum(freedoms / uncertainties, 1e-9)
        pulls[awake] = self.coefficients[awake] / uncertainties
        verdict = judge(precisions[1:], pulls[1:], design, self.response.largest_variance)
        used = np.bincount(design.band_of[awake[1:] - 1], freedoms[1:], len(self.variances))
        self.variances, self.noise = self._towards(verdict, used), noise

    def _towards(self, verdict: Verdict, used: np.ndarray) -> np.ndarray:
        """Each band is judged as if the others stood still, so a whole step would overshoot: two that say
        the same would both fall asleep. `used` are the bands' effective parameters so far."""
        old, sizes, is_busy = self.variances, np.bincount(self.design.band_of), used > _BUSY
        lowest = old / np.where(is_busy, 6, 30)
        damped = np.clip(old**0.3 * verdict.variances**0.7, lowest, old * 8)
        wanted = verdict.freedoms > np.maximum(0.02, 0.004 * sizes)
        wanted = (wanted & ((old > 0) | (verdict.gains > 0.3)) | is_busy) & ~self.barred
        order = np.argsort(-np.where(wanted, np.maximum(verdict.freedoms, used) / sizes, 0), kind="stable")
        wanted[order[np.cumsum(sizes[order]) > MOST_AWAKE]] = False
        variances = np.where(wanted, np.where(old > 0, damped, verdict.variances), 0)
        return np.maximum(variances, _FORCED_VARIANCE * (self.design.is_forced & ~self.barred))

    def _loss(self, totals: np.ndarray) -> float:
        return self.response.loss(totals)

    def _noise(self, freedom: float) -> float:
        return self.response.noise(self.totals, freedom)

    def _grow(self) -> None:
        """To take in the design's new pairs, asleep."""
        more = (0, len(self.design.kinds) - len(self.variances))
        self.variances, self.barred = np.pad(self.variances, more), np.pad(self.barred, more)
        self.coefficients = np.pad(self.coefficients, (0, self.design.width - len(self.coefficients)))

    def _wake(self, awake: np.ndarray) -> np.ndarray:
        """Each column's place among those that were awake before, or -1."""
        known = np.where(np.isin(awake, self.awake), self.awake.searchsorted(awake), -1)
        if not np.array_equal(awake, self.awake):
            self.awake, self._columns = awake, self.design.columns(awake)
        return known

    def _weigh(self, curvatures: np.ndarray, known: np.ndarray) -> None:
        """Under the same curvatures, most of the Gram matrix still holds."""
        holds, self._curvatures = curvatures is self._curvatures, curvatures
        whitened, is_old = self.whitened(self._columns), known >= 0
        if not holds:
            self._gram = (whitened @ whitened.T).astype(np.float64)
            return
        gram = self._gram.take(known, 0).take(known, 1)
        gram[~is_old] = whitened[~is_old] @ whitened.T
        gram[:, ~is_old] = gram[~is_old].T
        self._gram = gram

    def _totals(self, coefficients: np.ndarray) -> np.ndarray:
        return (coefficients.astype(self.design.dtype) @ self._columns).astype(np.float64)


def stakes_of(fits: Sequence[Fit]) -> np.ndarray:
    return np.asarray(np.sum([fit.stakes() for fit in fits], axis=0))


def _inverse_root(hessian: np.ndarray) -> np.ndarray:
    """A lower triangle R with R'R = the inverse. A matrix that rounding has spoilt is lifted."""
    for lift in 10.0 ** np.arange(-6, 1):
        root, failed = lapack.dpotrf(hessian.T, lower=True)
        if not failed:
            break
        hessian = hessian + np.diag(lift * hessian.diagonal())
    return np.asarray(lapack.dtrtri(root, lower=True, overwrite_c=True)[0])
