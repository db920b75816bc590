"""Which pairs of attributes to try: a rough test of all at once, and then a careful one of the best."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from wekaplugin.gam import policy
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.search.selection import Equations
from wekaplugin.gam.terms.basis import Basis
from wekaplugin.gam.terms.interaction import Interaction

_STRENGTHS = np.array([3, 15, 100, 1000, 1e4])  # of an interaction, in units of the least that rows can show
_COLUMNS_TESTED = 20
_PRICE_OF_A_WEIGHT = 3
_FINE_STRENGTHS = np.array([3, 10, 30, 100, 300, 1000, 3000, 1e4, 1e5])
_ROUGHNESSES = (0.3, 3)  # the size of all but a pair's first three columns


def rank_pairs(fits: Sequence[Fit], bases: Sequence[Basis]) -> Iterator[tuple[Basis, Basis]]:
    """By a score test on the errors that the fits leave, the best first. `bases` has the strongest first."""
    design, bases = fits[0].design, bases[: policy.MOST_PAIRED]
    if len(bases) < 2:
        return
    parts = [
        design.factors(each)[: 8 if at < policy.PAIRED_IN_DETAIL else 2] for at, each in enumerate(bases)
    ]
    factors, starts = np.vstack(parts), np.cumsum([0, *map(len, parts[:-1])])
    gains = np.zeros((len(bases), len(bases)))
    for fit in fits:
        gradient, hessian = (each / fit.dispersion for each in fit.derivatives(fit.totals))
        # Half the model's variance and half the errors' own, so that a few wild rows promise little.
        weights = (hessian + gradient**2 / fit.response.cases) / 2
        sums = (factors * gradient.astype(design.dtype)) @ factors.T
        weighted = factors**2 * np.sqrt(weights).astype(design.dtype)
        precisions, best = weighted @ weighted.T, np.zeros_like(gains)
        for variance in (_STRENGTHS / weights.sum()).astype(design.dtype):
            logs = sums**2 * (variance / (1 + variance * precisions)) - np.log1p(variance * precisions)
            best = np.maximum(best, np.add.reduceat(np.add.reduceat(logs, starts, 0), starts, 1) / 2)
        gains += best
    first, second = np.triu_indices(len(bases), 1)
    for at in np.argsort(-gains[first, second], kind="stable"):
        yield bases[first[at]], bases[second[at]]


def best_pairs(
    fits: Sequence[Fit], pairs: Sequence[Interaction], least: float, is_allowed: Callable[[Interaction], bool]
) -> Iterator[Interaction]:
    """Each adds most, and at least `least` nats, to the fits and to the pairs before it.

    The rough test cannot tell: where attributes go together, many pairs say the same.
    """
    blocks = [fits[0].design.products(pair, slice(_COLUMNS_TESTED)) for pair in pairs]
    ends = pairwise(np.cumsum([0, *map(len, blocks)]))
    spans = {pair: slice(*each) for pair, each in zip(pairs, ends, strict=True)}
    systems = [_Offer(fit, np.vstack(blocks)) for fit in fits] if pairs else []
    while spans := {pair: span for pair, span in spans.items() if is_allowed(pair)}:
        offers = {pair: [system.gain(span) for system in systems] for pair, span in spans.items()}
        gains = {pair: sum(gain for gain, _ in own) - _price(pair) for pair, own in offers.items()}
        best = max(gains, key=gains.__getitem__)
        if gains[best] < least:
            return
        yield best
        span = spans.pop(best)
        for system, (_, variances) in zip(systems, offers[best], strict=True):
            system.take(span, 1 / variances)


def _price(term: Interaction) -> float:
    """A subtotal's weights were fitted to these rows, and a reader must work it out."""
    return _PRICE_OF_A_WEIGHT * len(term.parts) * (len(term.bases) == 1)


class _Offer(Equations):
    """What further columns could add to a fit."""

    def __init__(self, fit: Fit, columns: np.ndarray) -> None:
        gradient, hessian = (
            (each / fit.dispersion).astype(columns.dtype) for each in fit.derivatives(fit.totals)
        )
        super().__init__(fit.beside()(columns), -(columns @ gradient).astype(np.float64))
        self.unit = 1 / float(hessian.sum())
        self.expected, self.seen = np.array([hessian, gradient**2 / fit.response.cases]) @ (columns**2).T

    def gain(self, own: slice) -> tuple[float, np.ndarray]:
        """In nats, under the best of some priors, and that prior's variances."""
        trust = 2 * self.expected[own].sum() / (self.expected[own] + self.seen[own] + 1e-30).sum()
        variances, best = self.unit * _FINE_STRENGTHS[:, None], (0.0, np.full(own.stop - own.start, 1e-12))
        for roughness in _ROUGHNESSES:
            sizes = np.where(np.arange(own.stop - own.start) < 3, 1, roughness)
            precisions, turn = np.linalg.eigh(self.matrix[own, own] * sizes * sizes[:, None])
            squares, signal = (self.scores[own] * sizes @ turn) ** 2, variances * np.maximum(precisions, 0)
            gains = (trust * squares * variances / (1 + signal) - np.log1p(signal)).sum(axis=1) / 2
            if gains.max() > best[0]:
                best = float(gains.max()), sizes**2 * variances[gains.argmax()]
        return best
