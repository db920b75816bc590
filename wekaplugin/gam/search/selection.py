"""Forward selection by evidence, on each fit's quadratic picture of its loss. Nothing is fitted again."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from wekaplugin.gam.fit.solver import Fit, drops_of
from wekaplugin.gam.terms.basis import Basis, SparseBasis
from wekaplugin.gam.terms.design import Term
from wekaplugin.gam.terms.interaction import Interaction


class Equations:
    """The normal equations of the columns not yet taken, with the taken ones solved out."""

    def __init__(self, matrix: np.ndarray, scores: np.ndarray) -> None:
        self.matrix, self.scores = matrix, scores

    def take(self, own: slice, precisions: np.ndarray | float = 0.0) -> None:
        """`precisions` are those of the columns' prior, unless the matrix has them already."""
        if own.stop > own.start:
            block = self.matrix[own, own] + precisions * np.eye(own.stop - own.start)
            shares = linalg.lu_solve(linalg.lu_factor(block), self.matrix[own])
            self.scores = self.scores - self.scores[own] @ shares
            self.matrix = self.matrix - self.matrix[:, own] @ shares


def best_bases(fits: Sequence[Fit], most: int, forced: set[int]) -> set[Basis]:
    """It stops at what chance would offer, and so leaves room for a pair that says nothing apart."""
    design = fits[0].design
    systems = [_Active(fit) for fit in fits]
    chosen = {each for each in design.bases if each.column in forced}
    for term in (term for term in design.spans if term in chosen or isinstance(term, Interaction)):
        for system in systems:
            system.take(system.places(term))
    drops = drops_of(fits)
    left = [each for each, drop in zip(design.bases, drops, strict=False) if drop and each not in chosen]
    while left and len(chosen) < most:
        gains = [sum(system.gain(each) for system in systems) for each in left]
        if max(gains) < np.log(len(design.bases)):
            break
        chosen.add(best := left.pop(int(np.argmax(gains))))
        for system in systems:
            system.take(system.places(best))
    return chosen


class _Active(Equations):
    def __init__(self, fit: Fit) -> None:
        information = fit.information().astype(np.float64)
        super().__init__(information, information @ fit.coefficients[fit.dense])
        self.fit = fit
        self.take(slice(0, 1))

    def gain(self, term: Basis) -> float:
        if isinstance(term, SparseBasis):
            span = self.fit.design.spans[term]
            labels = slice(*self.fit.labels.searchsorted([span.start, span.stop]))
            variances = self.fit.label_errors[labels] ** 2
            priors, points = (
                self.fit.precisions[len(self.fit.dense) :],
                self.fit.coefficients[self.fit.labels],
            )
            return float((points[labels] ** 2 / variances + np.log(variances * priors[labels])).sum()) / 2
        own = self.places(term)
        block = self.matrix[own, own]
        price = np.linalg.slogdet(block)[1] - np.log(self.fit.precisions[own]).sum()
        return float(self.scores[own] @ np.linalg.solve(block, self.scores[own]) - price) / 2

    def places(self, term: Term) -> slice:
        span = self.fit.design.spans[term]
        return slice(*self.fit.dense.searchsorted([span.start, span.stop]))
