"""Long tables and monotone curves. The terms are chosen on a sample, and then their points are settled."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from wekaplugin.gam import policy
from wekaplugin.gam.fit.monotone import constrain
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.problem import Rows, Settings, Whole
from wekaplugin.gam.response import Response
from wekaplugin.gam.weights import effective


def sample_of(rows: Rows, settings: Settings, *, are_classes: bool = False) -> Rows:
    """In their order, and with the `whole` table behind them."""
    most = policy.sample_size(settings.seconds)
    if rows.whole or len(rows) <= most:
        return rows
    rates = np.full(len(rows), most / len(rows))
    if are_classes:
        rates = class_rates(np.bincount(rows.y), most)[rows.y]
    else:
        rates[[rows.y.argmin(), rows.y.argmax()]] = 1  # so that the sample is never constant
    chosen = np.flatnonzero(np.random.default_rng(settings.seed).random(len(rows)) < rates)
    sample = rows.take(chosen)
    weights = sample.weights * rates.min() / rates[chosen]
    held = replace(rows, X=rows.X.tocsr() if sparse.issparse(rows.X) else rows.X, groups=None)
    whole = Whole(len(rows), float(rows.weights.sum()), lambda function: function(held), rows.labels)
    return replace(sample, weights=weights if rows.are_counts else effective(weights), whole=whole)


def class_rates(sizes: np.ndarray, most: float) -> np.ndarray:
    """For a sample of about `most` rows. A rare class is given more than its share, and so less weight."""
    least = min(policy.LEAST_OF_A_CLASS, most / len(sizes))
    return np.asarray(np.clip(least / np.maximum(sizes, 1), min(most / sizes.sum(), 1), 1))


def finish(
    fits: Sequence[Fit], response_of: Callable[[Rows], Response], sample: Rows, settings: Settings
) -> np.ndarray:
    """The sample's held-out totals, as fits by rows. `response_of` is as in `refine`."""
    optimism = np.array([fit.totals - fit.held_out() for fit in fits])
    if sample.whole and settings.has_time(policy.Deadline.REFINEMENT):
        from wekaplugin.gam.fit.refinement import refine  # only long tables load numba

        refine(fits, response_of, sample, settings)
        optimism *= 1 if sample.groups else len(sample) / sample.whole.rows
    if settings.constraints.signs:
        constrain(fits[0], settings.constraints.signs)
    return np.asarray(np.array([fit.totals for fit in fits]) - optimism)
