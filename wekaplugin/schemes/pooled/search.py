"""Which terms a points model has. `fits` share a design, and are the totals of one model."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import compress, islice

import numpy as np

from wekaplugin.parallel import Pool
from wekaplugin.schemes.pooled.design import Pair
from wekaplugin.schemes.pooled.fitting import Fit, stakes_of
from wekaplugin.schemes.pooled.folds import steadied
from wekaplugin.schemes.pooled.inputs import Input
from wekaplugin.schemes.pooled.pairs import best_pairs, rank_pairs
from wekaplugin.schemes.pooled.problem import Settings
from wekaplugin.schemes.pooled.selection import best_inputs

_SHORTLIST = 25  # of pairs, for one total
_UNSETTLED = 20  # nats: pairs that cost so much have not been fitted yet
_LOSS_TO_SPARE = 0.0005  # as a share, for the sake of fewer terms

Judge = Callable[[Sequence[Fit]], float]
"""The held-out loss of some fits, in nats."""


def run_all(fits: Sequence[Fit], rounds: int, settings: Settings) -> None:
    with Pool(rounds, min(settings.slots, len(fits))) as pool:
        pool.map(lambda rounds, fit: fit.run(rounds), fits)


def choose_terms(fits: list[Fit], judge: Judge, settings: Settings) -> list[Fit]:
    """From additive fits to those with pairs, and without the terms that do nothing."""
    design = fits[0].design
    if settings.max_features is not None and settings.max_features < len(design.inputs):
        chosen = best_inputs(fits, settings.max_features, settings.knowledge.forced)
        _bar(fits, set(design.inputs) - chosen)
        run_all(fits, 3, settings)
    fits = _with_pairs(fits, judge, settings)
    if settings.has_time(0.7):
        run_all(fits, 1, settings)
        fits = [steadied(fit) for fit in fits]
    prune(fits, 0.35 + _LOSS_TO_SPARE * sum(fit.response.loss(fit.totals) / fit.noise for fit in fits))
    return fits


def prune(fits: Sequence[Fit], spare: float, least: float = 0) -> None:
    """Drop the weakest terms that are together worth `spare` nats, and any worth less than `least`."""
    design, stakes = fits[0].design, stakes_of(fits)
    order, terms = np.argsort(stakes, kind="stable"), list(design.spans)
    weak = order[(np.cumsum(stakes[order]) <= spare) | (stakes[order] < least)]
    _bar(fits, {terms[at] for at in np.setdiff1d(weak, design.term_of[design.is_forced])})


def _bar(fits: Sequence[Fit], terms: set[Input | Pair] | set[Input] | set[Pair]) -> None:
    bands = fits[0].design.bands_of(terms)
    for fit in fits:
        fit.bar(bands)
        fit.step()


def _with_pairs(fits: list[Fit], judge: Judge, settings: Settings) -> list[Fit]:
    """A few at a time, for as long as they help held-out rows."""
    design, loss = fits[0].design, np.nan
    for batch in [3, 3, 4, 2, *[5] * (settings.max_pairs // 5 - 2)]:
        stakes = dict(zip(design.spans, stakes_of(fits), strict=True))
        room = settings.max_pairs - sum(stakes[pair] > 0 for pair in design.pairs)
        if room <= 0 or not settings.has_time(0.5):
            break
        new = _candidates(fits, stakes, min(batch, room), settings)
        if not new:
            break
        loss = judge(fits) if np.isnan(loss) else loss
        for pair in new:
            design.add(pair)
        trials = [copy(fit) for fit in fits]
        run_all(trials, 2, settings)
        if (found := judge(trials)) > loss + _UNSETTLED:
            run_all(trials, 2, settings)
            found = judge(trials)
        if found > loss - len(new):
            _bar(fits, set(new))
            break
        fits, loss = trials, found
        asleep = set(compress(design.spans, stakes_of(fits) == 0)).intersection(new)
        for fit in fits:
            fit.bar(design.bands_of(asleep))
    return fits


def _candidates(
    fits: Sequence[Fit], stakes: dict[Input | Pair, float], most: int, settings: Settings
) -> list[Pair]:
    design = fits[0].design
    inputs = sorted(design.inputs, key=lambda each: -stakes[each])
    inputs = [each for each in inputs if each.column not in settings.knowledge.straight]
    tried = {frozenset(pair.inputs) for pair in design.pairs}
    used = {each for pair in design.pairs if stakes[pair] for each in pair.inputs}
    used |= {each for each, barred in zip(design.inputs, _barred_terms(fits[0]), strict=False) if not barred}
    room = max(settings.max_features or np.inf, len(used))

    def has_room(inputs: Sequence[Input]) -> bool:
        return len(used.union(inputs)) <= room

    ranked = (each for each in rank_pairs(fits, inputs) if frozenset(each) not in tried and has_room(each))
    shortlist = [
        Pair.of(*each, design.rows) for each in islice(ranked, max(_SHORTLIST // len(fits), 2 * most))
    ]
    # The more pairs are looked at, the more the best of them promises by chance.
    least = 2 * np.log(max(len(inputs), 2))
    found = []
    for pair in islice(best_pairs(fits, shortlist, least, lambda pair: has_room(pair.inputs)), most):
        found.append(pair)
        used.update(pair.inputs)
    return found


def _barred_terms(fit: Fit) -> np.ndarray:
    return np.bincount(fit.design.term_of, ~fit.barred) == 0
