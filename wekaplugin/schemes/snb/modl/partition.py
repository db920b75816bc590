"""An attribute's intervals or groups, and the search for them under a prior."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaplugin.schemes.snb.modl.columns import MISSING
from wekaplugin.schemes.snb.modl.costs import PartitionPrior
from wekaplugin.schemes.snb.modl.groups import add_up, best_groups, most_groups
from wekaplugin.schemes.snb.modl.intervals import LEAST_GAIN, best_intervals


@dataclass(frozen=True, eq=False)
class Partition(ABC):
    """`counts` is the training table of parts by classes. Costs are in nats."""

    counts: np.ndarray
    cost: float
    null_cost: float

    @property
    def gain(self) -> float:
        return self.null_cost - self.cost

    @property
    def level(self) -> float:
        return 1 - self.cost / self.null_cost

    @abstractmethod
    def locate(self, values: Any) -> np.ndarray:
        """The part of each value, in which a missing one is `MISSING`.

        What training never had, be it a label or a gap, is no evidence: its part is one past the last.
        """


@dataclass(frozen=True, eq=False)
class Intervals(Partition):
    """Part i is (cuts[i-1], cuts[i]]. Training's gaps are in the first; a cut at `MISSING` isolates them."""

    cuts: np.ndarray
    saw_missing: bool

    def locate(self, values: Any) -> np.ndarray:
        parts = self.cuts.searchsorted(values)
        return parts if self.saw_missing else np.where(values == MISSING, len(self.counts), parts)


@dataclass(frozen=True, eq=False)
class LabelGroups(Partition):
    """`groups` holds the part of each of the sorted training `values`."""

    values: np.ndarray
    groups: np.ndarray

    def locate(self, values: Any) -> np.ndarray:
        places = np.minimum(self.values.searchsorted(values), len(self.values) - 1)
        return np.where(self.values[places] == values, self.groups[places], len(self.counts))


def discretise(values: np.ndarray, cumulative: np.ndarray, prior: PartitionPrior) -> Intervals | None:
    """The best intervals of a column's atoms, or None if one interval is best."""
    null_cost = prior.interval_heads(prior.granularities[0])[0] + prior.parts_cost(cumulative[-1:])
    best, best_cost, searched = None, null_cost, np.array([0, len(values)])
    for granularity in prior.granularities:
        allowed = _quantile_bounds(cumulative, granularity, prior.n_rows)
        if np.array_equal(allowed, searched):  # the same cuts at a higher price
            continue
        searched = allowed
        heads = prior.interval_heads(granularity)
        bounds = allowed[best_intervals(cumulative[allowed], heads, prior.log_factorial)]
        cost = heads[len(bounds) - 2] + prior.parts_cost(np.diff(cumulative[bounds], axis=0))
        if cost < best_cost - LEAST_GAIN:
            best, best_cost = bounds, cost
        if len(allowed) == len(cumulative):
            break
    if best is None:
        return None
    cuts = np.array([_cut_between(*values[bound - 1 : bound + 1].tolist()) for bound in best[1:-1]])
    counts = np.diff(cumulative[best], axis=0)
    return Intervals(counts, float(best_cost), float(null_cost), cuts, bool(values[0] == MISSING))


def group(values: np.ndarray, cumulative: np.ndarray, prior: PartitionPrior) -> LabelGroups | None:
    """The best groups of a column's atoms, or None if one group is best."""
    if len(values) < 2:
        return None
    counts = np.diff(cumulative, axis=0)
    sizes = counts.sum(axis=1)
    null_cost = prior.group_heads(prior.finest, len(values), 1)[0] + prior.parts_cost(cumulative[-1:])
    best, best_cost, n_atoms = None, null_cost, 1
    for granularity in prior.granularities:
        common = sizes >= math.ceil(prior.n_rows / 2**granularity)
        if min(common.sum() + 1, len(values)) == n_atoms:
            continue
        atom_of = np.where(common, common.cumsum() - 1, common.sum())
        atoms = add_up(counts, atom_of)
        n_atoms = len(atoms)
        heads = prior.group_heads(granularity, n_atoms, most_groups(atoms))
        groups = best_groups(atoms, heads, prior.log_factorial)
        cost = heads[groups.max()] + prior.parts_cost(add_up(atoms, groups))
        if cost < best_cost - LEAST_GAIN:
            best, best_cost = groups[atom_of], cost
        if n_atoms == len(values):
            break
    if best is None:
        return None
    first_values = np.unique(best, return_index=True)[1]
    best = first_values.argsort().argsort()[best]  # number the groups in the order of their labels
    return LabelGroups(add_up(counts, best), float(best_cost), float(null_cost), values, best)


def _cut_between(below: float, above: float) -> float:
    """The middle, to a thousandth of the gap: few enough digits for a model's text to show them all."""
    if below == MISSING:
        return below
    middle = round((below + above) / 2, 3 - math.floor(math.log10(above - below)))
    return middle if below <= middle < above else below


def _quantile_bounds(cumulative: np.ndarray, granularity: int, n_rows: int) -> np.ndarray:
    """The bounds nearest to the 2^g quantiles; of two equally near, the one further from the median."""
    n_quantiles = 2**granularity
    if n_quantiles >= n_rows:
        return np.arange(len(cumulative))
    rows_before = cumulative.sum(axis=1)
    wanted = np.arange(1, n_quantiles) * (n_rows / n_quantiles)
    upper = rows_before.searchsorted(wanted)
    excess = rows_before[upper] + rows_before[upper - 1] - 2 * wanted
    nearest = upper - ((excess > 0) | ((excess == 0) & (wanted <= n_rows / 2)))
    return np.unique(np.append(nearest, (0, len(cumulative) - 1)))
