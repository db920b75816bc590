"""Forward selection by evidence, on each fit's quadratic picture of its loss. Nothing is fitted again."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from wekaplugin.schemes.pooled.design import Pair
from wekaplugin.schemes.pooled.fitting import Fit, stakes_of
from wekaplugin.schemes.pooled.inputs import Input


class Equations:
    """The normal equations of the columns not yet taken, with the taken ones solved out."""

    def __init__(self, matrix: np.ndarray, pulls: np.ndarray) -> None:
        self.matrix, self.pulls = matrix, pulls

    def take(self, own: slice, precisions: np.ndarray | float = 0.0) -> None:
        """`precisions` are those of the columns' prior, unless the matrix has them already."""
        if own.stop > own.start:
            block = self.matrix[own, own] + precisions * np.eye(own.stop - own.start)
            shares = linalg.lu_solve(linalg.lu_factor(block), self.matrix[own])
            self.pulls = self.pulls - self.pulls[own] @ shares
            self.matrix = self.matrix - self.matrix[:, own] @ shares


def best_inputs(fits: Sequence[Fit], most: int, forced: set[int]) -> set[Input]:
    """It stops at what chance would offer, and so leaves room for a pair that says nothing apart."""
    design = fits[0].design
    systems = [_Awake(fit) for fit in fits]
    chosen = {each for each in design.inputs if each.column in forced}
    for term in (term for term in design.spans if term in chosen or isinstance(term, Pair)):
        for system in systems:
            system.take(system.places(term))
    stakes = stakes_of(fits)
    left = [each for each, stake in zip(design.inputs, stakes, strict=False) if stake and each not in chosen]
    while left and len(chosen) < most:
        gains = [sum(system.gain(each) for system in systems) for each in left]
        if max(gains) < np.log(len(design.inputs)):
            break
        chosen.add(best := left.pop(int(np.argmax(gains))))
        for system in systems:
            system.take(system.places(best))
    return chosen


class _Awake(Equations):
    def __init__(self, fit: Fit) -> None:
        super().__init__(fit.hessian, fit.hessian @ fit.coefficients[fit.awake])
        self.fit = fit
        self.take(slice(0, 1))

    def gain(self, term: Input) -> float:
        own = self.places(term)
        block = self.matrix[own, own]
        price = np.linalg.slogdet(block)[1] - np.log(self.fit.precisions[own]).sum()
        return float(self.pulls[own] @ np.linalg.solve(block, self.pulls[own]) - price) / 2

    def places(self, term: Input | Pair) -> slice:
        span = self.fit.design.spans[term]
        return slice(*self.fit.awake.searchsorted([span.start, span.stop]))
