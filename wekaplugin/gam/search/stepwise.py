"""Which terms a points model has. `fits` share a design, and are the totals of one model."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from copy import copy
from itertools import compress, islice

import numpy as np

from wekaplugin.gam.fit.averaging import steadied
from wekaplugin.gam.fit.solver import Fit, drops_of
from wekaplugin.gam.policy import Deadline
from wekaplugin.gam.problem import Settings
from wekaplugin.gam.search.pairs import best_pairs, rank_pairs
from wekaplugin.gam.search.selection import best_bases
from wekaplugin.gam.search.subtotals import Pursuit
from wekaplugin.gam.terms.design import Term
from wekaplugin.gam.terms.interaction import Interaction
from wekaplugin.parallel import Pool

_SHORTLIST = 20  # of pairs, for one total
_TOTALS_PURSUED = 3
_UNSETTLED = 20  # nats: pairs that cost so much have not been fitted yet
_LOSS_TO_SPARE = 0.0005  # as a share, for the sake of fewer terms

Judge = Callable[[Sequence[Fit]], float]
"""The held-out loss of some fits, in nats."""


def run_all(fits: Sequence[Fit], rounds: int, settings: Settings) -> None:
    with Pool(rounds, min(settings.slots, len(fits))) as pool:
        pool.map(lambda rounds, fit: fit.run(rounds), fits)


def add_terms(fits: list[Fit], judge: Judge, settings: Settings) -> list[Fit]:
    """From additive fits to those with pairs."""
    design = fits[0].design
    if settings.max_features is not None and settings.max_features < len(design.bases):
        chosen = best_bases(fits, settings.max_features, settings.constraints.forced)
        _exclude(fits, set(design.bases) - chosen)
        run_all(fits, 3, settings)
    return with_pairs(fits, judge, settings)


def settle_terms(fits: list[Fit], settings: Settings) -> list[Fit]:
    """The last variances, and without the terms that do nothing."""
    if settings.has_time(Deadline.AVERAGING):
        run_all(fits, 1, settings)
        fits = [steadied(fit) for fit in fits]
    loss = sum(fit.response.loss(fit.totals) / fit.dispersion for fit in fits)
    _prune(fits, 0.35 + _LOSS_TO_SPARE * min(loss, fits[0].design.rows * len(fits)))
    return fits


def _prune(fits: Sequence[Fit], spare: float) -> None:
    """Drop the weakest terms that are together worth `spare` nats."""
    design, drops = fits[0].design, drops_of(fits)
    order, terms = np.argsort(drops, kind="stable"), list(design.spans)
    weak = order[np.cumsum(drops[order]) <= spare]
    _exclude(fits, {terms[at] for at in np.setdiff1d(weak, design.term_of[design.is_forced])})


def _exclude(fits: Sequence[Fit], terms: Collection[Term]) -> None:
    bands = fits[0].design.bands_of(terms)
    for fit in fits:
        fit.exclude(bands)
        fit.step()


def with_pairs(fits: list[Fit], judge: Judge, settings: Settings) -> list[Fit]:
    """And subtotals. A few at a time, for as long as they help held-out rows."""
    design, loss = fits[0].design, np.nan
    batches = [3, 3, 4, 3, *[5] * ((settings.max_pairs + settings.max_subtotals) // 5 - 2)]
    first = int(len(design.interactions) > len(settings.constraints.interactions))
    for at, batch in enumerate(batches[first:], first):
        drops = dict(zip(design.spans, drops_of(fits), strict=True))
        taken = Counter(len(term.bases) for term in design.interactions if drops[term] > 0)
        # A round that finds no subtotal ends the search for them.
        room = {1: (settings.max_subtotals - taken[1]) * (taken[1] >= at), 2: settings.max_pairs - taken[2]}
        if max(room.values()) <= 0 or not settings.has_time(Deadline.PAIRS):
            break
        new = _candidates(fits, drops, batch, room, settings)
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
            _exclude(fits, set(new))
            break
        fits, loss = trials, found
        idle = set(compress(design.spans, drops_of(fits) == 0)).intersection(new)
        for fit in fits:
            fit.exclude(design.bands_of(idle))
    return fits


def _candidates(
    fits: Sequence[Fit], drops: dict[Term, float], most: int, room: dict[int, int], settings: Settings
) -> list[Interaction]:
    """`room` is that for subtotals and for pairs, by their number of axes. The two compete."""
    design, asked = fits[0].design, settings.constraints
    bases = [
        each for each in sorted(design.bases, key=lambda x: -drops[x]) if each.column not in asked.straight
    ]
    tried = {frozenset(pair.bases) for pair in design.interactions}
    used = {each for term in design.interactions if drops[term] for each in term.parts}
    used |= {
        each for each, excluded in zip(design.bases, _excluded_terms(fits[0]), strict=False) if not excluded
    }
    most_used = max(settings.max_features or np.inf, len(used))

    def is_allowed(term: Interaction) -> bool:
        return room[len(term.bases)] > 0 and len(used.union(term.parts)) <= most_used

    shortlist = []
    if room[2] > 0:
        ranked = (
            x
            for x in rank_pairs(fits, bases)
            if frozenset(x) not in tried and len(used.union(x)) <= most_used
        )
        shortlist = [
            Interaction.of(x, design.rows) for x in islice(ranked, max(_SHORTLIST // len(fits), 2 * most))
        ]
    if room[1] > 0:
        # A constraint, a code or a date's calendar would not survive a sum.
        barred = {*asked.signs, *asked.special, *settings.dates}
        pursuit = Pursuit(fits[0], [each for each in bases if each.column not in barred])
        worst = sorted(fits, key=lambda fit: -fit.response.loss(fit.totals))[:_TOTALS_PURSUED]
        shortlist += [term for fit in worst for term in pursuit.proposals(fit)]
    # The more pairs are looked at, the more the best of them promises by chance.
    least = 2 * np.log(max(len(bases), 2))
    found = []
    for term in islice(best_pairs(fits, shortlist, least, is_allowed), most):
        found.append(term)
        used.update(term.parts)
        room[len(term.bases)] -= 1
    return found


def _excluded_terms(fit: Fit) -> np.ndarray:
    return np.bincount(fit.design.term_of, ~fit.excluded) == 0
