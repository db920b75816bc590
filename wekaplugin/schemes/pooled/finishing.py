"""Long tables and monotone curves. The terms are chosen on a sample, and then their points are settled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekaplugin.schemes.pooled.fitting import Fit
from wekaplugin.schemes.pooled.monotone import constrain
from wekaplugin.schemes.pooled.problem import Rows, Settings, relative
from wekaplugin.schemes.pooled.responses import Response

MOST_SAMPLED = 25_000
_LEAST_OF_A_CLASS = 300
_SAMPLED_PER_SECOND = 3000  # of a time limit


def sample_of(rows: Rows, settings: Settings, *, are_classes: bool = False) -> Rows:
    """In their order. A rare class is given more than its share, and less weight."""
    most = min(MOST_SAMPLED, 1000 + _SAMPLED_PER_SECOND * settings.seconds)
    if len(rows) <= most:
        return rows
    rates = np.full(len(rows), most / len(rows))
    if are_classes:
        rates = np.clip(_LEAST_OF_A_CLASS / np.bincount(rows.y)[rows.y], rates, 1)
    else:
        rates[[rows.y.argmin(), rows.y.argmax()]] = 1  # so that the sample is never constant
    chosen = np.flatnonzero(np.random.default_rng(settings.seed).random(len(rows)) < rates)
    sample = rows.take(chosen)
    return replace(sample, weights=relative(sample.weights / rates[chosen]))


def finish(fits: Sequence[Fit], responses: Sequence[Response], rows: Rows, settings: Settings) -> np.ndarray:
    """The sample's held-out totals, rows by fits. `responses` are those of all `rows`."""
    flattery = np.column_stack([fit.totals - fit.held_out() for fit in fits])
    sampled = fits[0].design.rows / len(rows)
    if sampled < 1 and settings.has_time(0.6):
        from wekaplugin.schemes.pooled.refinement import refine  # only long tables load numba

        refine(fits, responses, rows, settings)
        flattery *= 1 if rows.subjects else sampled
    if settings.knowledge.signs:
        constrain(fits[0], settings.knowledge.signs)
    return np.column_stack([fit.totals for fit in fits]) - flattery
