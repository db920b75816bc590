"""Which pairs of attributes to try: a score test of all at once, on the errors that a fit leaves."""

from collections.abc import Iterator, Sequence

import numpy as np

from wekaplugin.schemes.pooled.fitting import Fit
from wekaplugin.schemes.pooled.inputs import Input

_STRENGTHS = np.array([3, 15, 100, 1000, 1e4])  # of an interaction, in units of the least that rows can show
_MOST_INPUTS = 150
_INPUTS_IN_DETAIL = 30


def rank_pairs(fits: Sequence[Fit], inputs: Sequence[Input]) -> Iterator[tuple[float, Input, Input]]:
    """The gain in nats that each pair promises, the greatest first. `inputs` has the strongest first."""
    design, inputs = fits[0].design, inputs[:_MOST_INPUTS]
    if len(inputs) < 2:
        return
    parts = [design.factors(each)[: 8 if at < _INPUTS_IN_DETAIL else 2] for at, each in enumerate(inputs)]
    factors, starts = np.vstack(parts), np.cumsum([0, *map(len, parts[:-1])])
    gains = np.zeros((len(inputs), len(inputs)))
    for fit in fits:
        pulls, curvatures = (each / fit.noise for each in fit.slopes(fit.totals))
        # Half the model's variance and half the errors' own, so that a few wild rows promise little.
        weights = (curvatures + pulls**2) / 2
        sums = (factors * pulls.astype(design.dtype)) @ factors.T
        weighted = factors**2 * np.sqrt(weights).astype(design.dtype)
        precisions, best = weighted @ weighted.T, np.zeros_like(gains)
        for variance in (_STRENGTHS / weights.sum()).astype(design.dtype):
            logs = sums**2 * (variance / (1 + variance * precisions)) - np.log1p(variance * precisions)
            best = np.maximum(best, np.add.reduceat(np.add.reduceat(logs, starts, 0), starts, 1) / 2)
        gains += best
    first, second = np.triu_indices(len(inputs), 1)
    for at in np.argsort(-gains[first, second], kind="stable"):
        yield float(gains[first[at], second[at]]), inputs[first[at]], inputs[second[at]]
