"""Which terms a points model has. `fits` share a design, and are the totals of one model."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import compress, islice

import numpy as np
from scipy import linalg

from wekaplugin.parallel import Pool
from wekaplugin.schemes.pooled.design import Pair
from wekaplugin.schemes.pooled.fitting import Fit
from wekaplugin.schemes.pooled.inputs import Input
from wekaplugin.schemes.pooled.pairs import rank_pairs
from wekaplugin.schemes.pooled.problem import Settings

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
        chosen = _best_inputs(fits, settings.max_features, settings.knowledge.forced)
        _bar(fits, set(design.inputs) - chosen)
        run_all(fits, 3, settings)
    fits = _with_pairs(fits, judge, settings)
    if settings.has_time(0.7):
        run_all(fits, 1, settings)
    prune(fits, 0.1 + _LOSS_TO_SPARE * sum(fit.response.loss(fit.totals) / fit.noise for fit in fits))
    return fits


def prune(fits: Sequence[Fit], spare: float, least: float = 0) -> None:
    """Drop the weakest terms that are together worth `spare` nats, and any worth less than `least`."""
    design, stakes = fits[0].design, _stakes(fits)
    order, terms = np.argsort(stakes, kind="stable"), list(design.spans)
    weak = order[(np.cumsum(stakes[order]) <= spare) | (stakes[order] < least)]
    _bar(fits, {terms[at] for at in np.setdiff1d(weak, design.term_of[design.is_forced])})


def _stakes(fits: Sequence[Fit]) -> np.ndarray:
    return np.asarray(np.sum([fit.stakes() for fit in fits], axis=0))


def _bar(fits: Sequence[Fit], terms: set[Input | Pair] | set[Input] | set[Pair]) -> None:
    bands = fits[0].design.bands_of(terms)
    for fit in fits:
        fit.bar(bands)
        fit.step()


def _with_pairs(fits: list[Fit], judge: Judge, settings: Settings) -> list[Fit]:
    """A few at a time, for as long as they help held-out rows."""
    design, loss = fits[0].design, np.nan
    for batch in [3, 3, 4, 2, *[5] * (settings.max_pairs // 5 - 2)]:
        stakes = dict(zip(design.spans, _stakes(fits), strict=True))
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
        if (found := judge(trials)) > loss - len(new):
            _bar(fits, set(new))
            break
        fits, loss = trials, found
        asleep = set(compress(design.spans, _stakes(fits) == 0)).intersection(new)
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
    # The more pairs are looked at, the more the best of them promises by chance.
    least = 2 * np.log(max(len(inputs), 2))
    found: list[Pair] = []
    for gain, first, second in islice(rank_pairs(fits, inputs), 1000):
        if gain < least or len(found) == most:
            break
        has_room = len(used | {first, second}) <= max(settings.max_features or np.inf, len(used))
        if has_room and frozenset((first, second)) not in tried:
            found.append(Pair.of(first, second, design.rows))
            used |= {first, second}
    return found


def _barred_terms(fit: Fit) -> np.ndarray:
    return np.bincount(fit.design.term_of, ~fit.barred) == 0


def _best_inputs(fits: Sequence[Fit], most: int, forced: set[int]) -> set[Input]:
    """Forward selection by evidence, on each fit's quadratic picture of its loss."""
    design = fits[0].design
    systems = [_System(fit) for fit in fits]
    chosen = {each for each in design.inputs if each.column in forced}
    for term in (term for term in design.spans if term in chosen or isinstance(term, Pair)):
        for system in systems:
            system.take(design.spans[term])
    stakes = _stakes(fits)
    left = [each for each, stake in zip(design.inputs, stakes, strict=False) if stake and each not in chosen]
    while left and len(chosen) < most:
        gains = [sum(system.gain(design.spans[each]) for system in systems) for each in left]
        if max(gains) <= 0:
            break
        chosen.add(best := left.pop(int(np.argmax(gains))))
        for system in systems:
            system.take(design.spans[best])
    return chosen


class _System:
    """The normal equations of the columns not yet taken, with the taken ones solved out."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.matrix = fit, fit.hessian.copy()
        self.pulls = self.matrix @ fit.coefficients[fit.awake]
        self.take(slice(0, 1))

    def gain(self, span: slice) -> float:
        own = self._places(span)
        block = self.matrix[own, own]
        price = np.linalg.slogdet(block)[1] - np.log(self.fit.precisions[own]).sum()
        return float(self.pulls[own] @ np.linalg.solve(block, self.pulls[own]) - price) / 2

    def take(self, span: slice) -> None:
        own = self._places(span)
        if own.stop > own.start:
            shares = linalg.lu_solve(linalg.lu_factor(self.matrix[own, own]), self.matrix[own])
            self.pulls = self.pulls - self.pulls[own] @ shares
            self.matrix = self.matrix - self.matrix[:, own] @ shares

    def _places(self, span: slice) -> slice:
        return slice(*self.fit.awake.searchsorted([span.start, span.stop]))
