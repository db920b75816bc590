"""One total of a points model: Newton's steps on its coefficients, in turn with updates of its variances."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse.linalg import LinearOperator, cg

from wekaplugin.gam import policy
from wekaplugin.gam.fit.smoothing import first_variances, next_variances
from wekaplugin.gam.response import Response
from wekaplugin.gam.terms.design import Columns, Design
from wekaplugin.parallel import checkpoint

_INTERCEPT_VARIANCE = 1e4
_SETTLED = 3  # nats that a step may still promise
_FAR = 30  # nats that a fit with a dispersion may still promise when it is judged
_MORE_STEPS = 3
_FIRST_STEPS = 8  # a numeric target's families are compared, so each must have come near its optimum
_MOST_ASKED = 150
_MOST_LEVERAGE = 0.98


class Fit:
    """A band with a variance of 0 is inactive: its columns are in no solve until the errors call for it.

    The `active` columns are the `dense` ones, and then the `labels` of sparse bases. After a step, root' root
    is the dense coefficients' covariance, and `label_errors` are the others' standard errors.
    Arrays are replaced, never written to, so a copy shares them. Columns are never kept: with many classes,
    they would take far more memory than the model.
    """

    def __init__(self, design: Design, response: Response) -> None:
        self.design, self.response = design, response
        self.variances = first_variances(design)
        self.excluded = np.zeros(len(self.variances), bool)
        self.active = self.dense = self.labels = np.zeros(0, np.intp)
        self._hessian, self._gram, self._gram_holds = np.zeros(0), np.zeros((0, 0)), False
        self.coefficients = np.r_[response.intercept(), np.zeros(design.width - 1)]
        self.totals = np.full(design.rows, self.coefficients[0])
        # Before any fit, the guess is that the attributes will explain half.
        self.dispersion = response.dispersion(self.totals, 1) / (1 + response.family.has_dispersion)
        self._promise = np.inf
        self._held_out: np.ndarray | None = None

    def turned_to(self, response: Response) -> Self:
        """A fit under another family, which starts from these terms, variances and predictions."""
        self._grow()
        other, columns, family, y = copy(self), self._columns(), response.family, response.y
        means = np.clip(
            (self.response.family.predict(self.totals) - family.origin) / family.unit, y.min(), y.max()
        )
        wanted = family.link(0.98 * means + 0.02 * y.mean())
        other.move_to(self._solve(columns, columns.sums(self._gradient_after(wanted)) / self.dispersion))
        other.restart(response)
        return other

    def restart(self, response: Response) -> None:
        self.response, self._promise, self._gram_holds = response, np.inf, False
        self.dispersion = self._dispersion(1)

    def respond_to(self, response: Response) -> None:
        """The same target under another offset."""
        self.response = response
        self.step()
        self._settle()

    def run(self, rounds: int) -> Self:
        self._grow()
        family = self.response.family
        if self._promise == np.inf:
            self._settle(_FIRST_STEPS if family.has_dispersion else _MORE_STEPS)
        for _ in range(rounds if self.design.width > 1 else 0):
            self._update_variances()
            self.step()
        # A log link is not hurried: where its zeros are cleanly apart, its points would grow without end.
        if not family.has_dispersion or (family.is_bounded and self._promise > _FAR):
            self._settle()
        return self

    def exclude(self, bands: np.ndarray) -> None:
        """For good, from the next step on."""
        self._grow()
        self.excluded = self.excluded | bands
        self.variances = np.where(self.excluded, 0, self.variances)

    def step(self) -> None:
        """Towards the likeliest coefficients under the present variances."""
        checkpoint()
        design, were_dense = self.design, self.dense
        variances = np.r_[_INTERCEPT_VARIANCE, self.variances[design.band_of]] * self.response.total_variance
        is_sparse = np.r_[False, design.is_sparse[design.band_of]]
        self.dense, self.labels = (
            np.flatnonzero(variances * ~is_sparse),
            np.flatnonzero(variances * is_sparse),
        )
        self.active = np.r_[self.dense, self.labels]
        self.precisions = precisions = 1 / variances[self.active]
        columns, old = self._columns(), self.coefficients[self.active]
        totals = columns.totals(old)
        gradient, hessian = self.derivatives(totals)
        self._factorise(columns, hessian, were_dense)
        descent = -columns.sums(gradient) / self.dispersion - precisions * old
        change = self._solve(columns, descent)
        moved, length = columns.totals(change), 1.0

        def cost(length: float) -> float:
            penalty = precisions @ (old + length * change) ** 2 / 2
            return self._loss(totals + length * moved) / self.dispersion + float(penalty)

        self._promise = 0 if self.response.family.is_quadratic else descent @ change / 2
        if self._promise:
            before = cost(0)
            while length > 1e-3 and not cost(length) <= before:
                length /= 2
        self.move_to(old + length * change, totals + length * moved)

    def move_to(self, coefficients: np.ndarray, totals: np.ndarray | None = None) -> None:
        """Of the active columns."""
        self.coefficients = np.zeros(self.design.width)
        self.coefficients[self.active], self._held_out = coefficients, None
        self.totals = self._columns().totals(coefficients) if totals is None else totals

    def derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.response.derivatives(totals)

    def held_out(self) -> np.ndarray:
        """Each row's total as if the fit had not seen it."""
        if self._held_out is None:
            self._held_out = self._hold_out()
        return self._held_out

    def _hold_out(self) -> np.ndarray:
        """Leave-one-out, by one Newton step."""
        columns = self._columns()
        multiply = blas.get_blas_funcs("trmm", (columns.dense,))
        white = multiply(1, self.root, columns.dense.T, side=1, lower=1, trans_a=1, overwrite_b=True)
        return self._left_out(np.einsum("rc,rc->r", white, white).astype(np.float64), columns)

    def to_white(self, gradient: np.ndarray) -> np.ndarray:
        """For the coordinates in which the loss is about round, from those of the active coefficients."""
        count = len(self.dense)
        return np.r_[
            self.root @ gradient[:count].astype(self.root.dtype), self.label_errors * gradient[count:]
        ]

    def from_white(self, move: np.ndarray) -> np.ndarray:
        """The transpose of `to_white`."""
        count = len(self.dense)
        return np.r_[move[:count].astype(self.root.dtype) @ self.root, self.label_errors * move[count:]]

    def information(self) -> np.ndarray:
        """The posterior precision of the dense coefficients, and a little more for the Gram's rounding."""
        found = self._gram / float(self.dispersion)
        rounding = 20 * np.finfo(self.design.dtype).eps
        found.flat[:: len(found) + 1] += self.precisions[: len(found)] + rounding * found.diagonal()
        return found

    def beside(self) -> Callable[[np.ndarray], np.ndarray]:
        """From further columns to what the rows can say of them, once the dense ones have said what they can.

        Only the least shrunk of those are asked. The others could take little.
        """
        signals = self._gram.diagonal() / self.precisions[: len(self.dense)]
        kept = np.sort(np.argsort(-signals, kind="stable")[:_MOST_ASKED])
        own = self._weighted(self.design.columns(self.dense[kept], self.labels[:0]).dense)
        root = _inverse_root(self.information()[np.ix_(kept, kept)])

        def information(columns: np.ndarray) -> np.ndarray:
            new = self._weighted(columns)
            shared = root @ (own @ new.T)
            return np.asarray(new @ new.T - shared.T @ shared / self.dispersion, np.float64) / self.dispersion

        return information

    def drops(self) -> np.ndarray:
        """For each term of the design, the drop in log likelihood if only it were taken out."""
        terms = self.design.term_of[self.design.band_of[self.active[1:] - 1]]
        own, count = self.coefficients[self.active[1:]], len(self.dense) - 1
        dense = (self._gram[1:, 1:] * (terms[:count, None] == terms[:count])) @ own[:count] / self.dispersion
        labels = (self.label_errors**-2 - self.precisions[1 + count :]) * own[count:]
        return np.bincount(terms, np.r_[dense, labels] * own, len(self.design.spans)) / 2

    def _settle(self, steps: int = _MORE_STEPS) -> None:
        for _ in range(steps):
            if self._promise > _SETTLED:
                self.step()

    def _update_variances(self) -> None:
        design, active = self.design, self.active
        uncertainties = np.r_[np.einsum("ij,ij->j", self.root, self.root), self.label_errors**2]
        edf = np.zeros(design.width)
        edf[active] = 1 - self.precisions * uncertainties
        dispersion = self._dispersion(edf.sum())
        gradient, hessian = self.derivatives(self.totals)
        information, scores = design.sums(hessian, 2) / dispersion, -design.sums(gradient) / dispersion
        information[active] = np.maximum(edf[active] / uncertainties, 0)
        scores[active] = self.coefficients[active] / uncertainties
        unit, is_capped = self.response.total_variance, not self.response.family.is_quadratic
        evidence = information[1:] * unit, scores[1:] * np.sqrt(unit), edf[1:]
        self.variances = next_variances(design, self.variances, self.excluded, *evidence, is_capped=is_capped)
        self.dispersion = dispersion

    def _loss(self, totals: np.ndarray) -> float:
        return self.response.loss(totals)

    def _dispersion(self, edf: float) -> float:
        return self.response.dispersion(self.totals, edf)

    def _weighted(self, columns: np.ndarray) -> np.ndarray:
        """So that their products are the loss's second derivatives."""
        if (self._hessian == 1).all():
            return columns
        return np.asarray(columns * np.sqrt(self._hessian).astype(columns.dtype))

    def _gradient_after(self, move: np.ndarray) -> np.ndarray:
        """How the rows' gradients change as their totals move."""
        return np.asarray(self._hessian * move)

    def _columns(self) -> Columns:
        return self.design.columns(self.dense, self.labels)

    def _grow(self) -> None:
        """To take in the design's new interactions, inactive."""
        more = (0, len(self.design.kinds) - len(self.variances))
        self.variances, self.excluded = np.pad(self.variances, more), np.pad(self.excluded, more)
        self.coefficients = np.pad(self.coefficients, (0, self.design.width - len(self.coefficients)))

    def _factorise(self, columns: Columns, hessian: np.ndarray, were_dense: np.ndarray) -> None:
        stale = policy.stale_hessian(len(hessian)) * hessian.sum()
        holds = self._gram_holds and np.abs(hessian - self._hessian).sum() <= stale
        hessian = self._hessian if holds else hessian
        self._hessian, self._gram_holds = hessian, True
        weighted = self._weighted(columns.dense)
        if holds:  # so most of the Gram matrix does too
            is_new = ~np.isin(self.dense, were_dense)
            places = np.where(is_new, 0, were_dense.searchsorted(self.dense))
            self._gram = self._gram.take(places, 0).take(places, 1)
            self._gram[is_new] = weighted[is_new] @ weighted.T
            self._gram[:, is_new] = self._gram[is_new].T
        else:
            self._gram = weighted @ weighted.T
        self.root = _inverse_root(self.information())
        seen = 0 if columns.labels is None else columns.labels @ hessian / self.dispersion
        self.label_errors = (seen + self.precisions[len(self.dense) :]) ** -0.5

    def _solve(self, columns: Columns, descent: np.ndarray) -> np.ndarray:
        """Newton's equations. Sparse columns are not factorised, so they take conjugate gradients."""

        def curved(white: np.ndarray) -> np.ndarray:
            move = self.from_white(white)
            of_rows = columns.sums(self._gradient_after(columns.totals(move))) / self.dispersion
            return self.to_white(of_rows + self.precisions * move)

        white = self.to_white(descent)
        if len(self.labels):
            white = cg(LinearOperator((len(white),) * 2, curved, dtype=float), white, rtol=1e-3, maxiter=40)[
                0
            ]
        return self.from_white(white)

    def _left_out(self, variances: np.ndarray, columns: Columns) -> np.ndarray:
        """The totals without one case of each row. `variances` are those of the totals' dense parts."""
        share = 1 / self.response.cases / self.dispersion
        hessian = self._hessian * share
        if columns.labels is not None:  # each label explains its part of what the terms before it leave
            for own in columns.labels.tocsc().indices.reshape(len(hessian), -1).T:
                errors = self.label_errors[own] ** 2
                variances = variances + errors * (1 - hessian * variances)
        kept = np.maximum(1 - hessian * variances, 1 - _MOST_LEVERAGE)
        return np.asarray(self.totals + self.derivatives(self.totals)[0] * share * variances / kept)


def drops_of(fits: Sequence[Fit]) -> np.ndarray:
    return np.asarray(np.sum([fit.drops() for fit in fits], axis=0))


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    """A lower triangle R with R'R = the inverse. A matrix that rounding has spoilt is lifted."""
    factorise, invert = lapack.get_lapack_funcs(("potrf", "trtri"), (matrix,))
    for lift in 10.0 ** np.arange(-6, 1):
        root, failed = factorise(matrix.T, lower=True)
        if not failed:
            break
        matrix.flat[:: len(matrix) + 1] *= 1 + lift
    return np.asarray(invert(root, lower=True, overwrite_c=True)[0])
