"""Long tables and monotone curves. The terms are chosen on a sample, and then their points are settled."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from wekaplugin.gam import policy
from wekaplugin.gam.fit.monotone import constrain
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.problem import Rows, Settings
from wekaplugin.gam.response import Response
from wekaplugin.gam.weights import effective


def sample_of(rows: Rows, settings: Settings, *, are_classes: bool = False) -> Rows:
    """In their order. A rare class is given more than its share, and less weight."""
    most = policy.sample_size(settings.seconds)
    if len(rows) <= most:
        return rows
    rates = np.full(len(rows), most / len(rows))
    if are_classes:
        sizes = np.bincount(rows.y)
        rates = np.clip(min(policy.LEAST_OF_A_CLASS, most / len(sizes)) / sizes[rows.y], rates, 1)
    else:
        rates[[rows.y.argmin(), rows.y.argmax()]] = 1  # so that the sample is never constant
    chosen = np.flatnonzero(np.random.default_rng(settings.seed).random(len(rows)) < rates)
    sample = rows.take(chosen)
    weights = sample.weights * rates.min() / rates[chosen]
    return replace(sample, weights=weights if rows.are_counts else effective(weights))


def finish(
    fits: Sequence[Fit], response_of: Callable[[int], Response], rows: Rows, settings: Settings
) -> np.ndarray:
    """The sample's held-out totals, as fits by rows. `response_of` is as in `refine`."""
    optimism = np.array([fit.totals - fit.held_out() for fit in fits])
    sampled = fits[0].design.rows / len(rows)
    if sampled < 1 and settings.has_time(policy.Deadline.REFINEMENT):
        from wekaplugin.gam.fit.refinement import refine  # only long tables load numba

        refine(fits, response_of, rows, settings)
        optimism *= 1 if rows.groups else sampled
    if settings.constraints.signs:
        constrain(fits[0], settings.constraints.signs)
    return np.asarray(np.array([fit.totals for fit in fits]) - optimism)
