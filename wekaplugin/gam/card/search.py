"""Which attributes a card has, and where they are cut."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekaplugin.gam.card.bins import Bins, Stairs
from wekaplugin.gam.card.cutting import Wishes
from wekaplugin.gam.card.draft import CardLayout, Draft
from wekaplugin.gam.card.goals import Goal
from wekaplugin.gam.policy import Deadline
from wekaplugin.gam.problem import Settings

_PRICE = 0.00015  # of a step, as a share of all that the full model explains
_LEAST_PRICE = 0.05  # nats
_CHANCE = 10
"""By chance alone, the best cut saves about so many rows' share of the loss that is left."""
_TRIED = 3
_MOST_SWAPS = 16


@dataclass(frozen=True, eq=False)
class Search:
    """`candidates` has the strongest first. A card's cost is its loss, and a price for all that is on it."""

    goal: Goal
    candidates: Mapping[int, Bins]
    most_steps: int
    settings: Settings

    @cached_property
    def price(self) -> float:
        return max(_PRICE * self.goal.loss(self.goal.start), _LEAST_PRICE)

    def run(self) -> Draft:
        forced = sorted(self.settings.constraints.forced & self.candidates.keys())
        draft = self._polished(self._fitted({j: self._halves(j) for j in forced}, self.goal.start), forced)
        most = self.settings.max_features or len(self.candidates)
        if most >= len(self.candidates):
            draft = self._polished(draft, self.candidates)
        else:
            while len(draft.layout.stairs) < most and self._cost(more := self._grown(draft)) < self._cost(
                draft
            ):
                draft = more
            draft = self._swapped(draft)
        draft = self._polished(draft, draft.layout.stairs)
        return self._fitted(draft.layout.stairs, draft.totals, 10)

    def _price(self, draft: Draft) -> float:
        return self.price + _CHANCE * draft.loss / len(self.goal.weights)

    def _cost(self, draft: Draft) -> float:
        return draft.loss + self._price(draft) * sum(each.price for each in draft.layout.stairs.values())

    def _fitted(self, stairs: Mapping[int, Stairs], near: np.ndarray, rounds: int = 2) -> Draft:
        return Draft.fitted(
            CardLayout(stairs, self.settings.constraints, self.goal.weights), self.goal, near, rounds
        )

    def _halves(self, j: int) -> Stairs:
        bins = self.candidates[j]
        return Stairs(bins, np.arange(bins.count) * (bins.count if bins.is_given else 2) // bins.count)

    def _best(self, wishes: Wishes, draft: Draft) -> tuple[Stairs, float]:
        constraints, j = self.settings.constraints, wishes.bins.column
        sign = constraints.signs.get(j, 0)
        return wishes.best(self.most_steps, self._price(draft), sign, is_forced=j in constraints.forced)

    def _grown(self, draft: Draft, excluded: int | None = None) -> Draft:
        """With one more attribute. The likeliest few are tried in full, since the others' points move too."""
        gradient, hessian = self.goal.derivatives(draft.totals)
        left = (bins for j, bins in self.candidates.items() if j not in draft.layout.stairs and j != excluded)
        offers = [self._best(Wishes(bins, -gradient / hessian, hessian), draft) for bins in left]
        offers.sort(key=lambda offer: -offer[1])
        trials = [
            self._fitted({**draft.layout.stairs, stairs.bins.column: stairs}, draft.totals)
            for stairs, gain in offers[: _TRIED if self.settings.has_time(Deadline.POLISH) else 1]
            if gain > 0
        ]
        best = min(trials, key=self._cost, default=draft)
        return self._polished(best, best.layout.stairs, 2 * self.settings.has_time(Deadline.POLISH))

    def _swapped(self, draft: Draft) -> Draft:
        """An attribute that was the best alone may be outdone once the others are in."""
        waiting = [j for j in draft.layout.stairs if j not in self.settings.constraints.forced]
        for _ in range(_MOST_SWAPS):
            if not (waiting and self.settings.has_time(Deadline.EXTRAS)):
                break
            if (leaving := waiting.pop(0)) not in draft.layout.stairs:
                continue
            rest = {j: each for j, each in draft.layout.stairs.items() if j != leaving}
            trial = self._grown(self._fitted(rest, draft.totals), leaving)
            if self._cost(trial) < self._cost(draft):
                draft = trial
        return draft

    def _polished(self, draft: Draft, columns: Iterable[int], sweeps: int = 8) -> Draft:
        for _ in range(sweeps):
            trial = self._fitted(self._recut(draft, columns), draft.totals)
            saving = self._cost(draft) - self._cost(trial)
            draft = trial if saving > 0 else draft
            if saving < self.price / 5 or not self.settings.has_time(Deadline.END):
                break
        return draft

    def _recut(self, draft: Draft, columns: Iterable[int]) -> dict[int, Stairs]:
        """Each in turn gets its best steps, or leaves the card if they do not pay."""
        gradient, hessian = self.goal.derivatives(draft.totals)
        errors, found = -gradient / hessian, dict(draft.layout.stairs)
        for j in columns:
            terms = [term for term in draft.layout.spans if j in term]
            wanted = sum(map(draft.read, terms), errors)
            partners = [found[other] for term in terms for other in term if other != j]
            wishes = Wishes(self.candidates[j], wanted, hessian, partners)
            found[j], gain = self._best(wishes, draft)
            if gain <= 0 and j not in self.settings.constraints.forced:
                errors = wanted
                del found[j]
            elif not partners:
                errors = wanted - wishes.points(found[j])
        return found
