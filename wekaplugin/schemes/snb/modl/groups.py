"""The cheapest way to deal a nominal attribute's values into groups."""

import math

import numpy as np

from wekaplugin.compiling import kernel
from wekaplugin.schemes.snb.modl.costs import Whole
from wekaplugin.schemes.snb.modl.intervals import LEAST_GAIN, best_intervals

_POLISHED_GROUPS = 30
_MOST_SWEEPS = 50
_LEAST_MERGED_ATOMS = 200


def most_groups(counts: np.ndarray) -> int:
    """How many groups the search considers for a table of values by classes."""
    return min(len(counts), max(_LEAST_MERGED_ATOMS, math.isqrt(counts.sum()), counts.shape[1] + 1))


def best_groups(counts: np.ndarray, heads: np.ndarray, log_factorial: np.ndarray) -> np.ndarray:
    """The group, from 0, of each row of a table of values by classes. `heads` has `most_groups` entries."""
    if counts.shape[1] == 2 or len(counts) == 2:
        return _cut_by_share(counts, heads, log_factorial)
    atom_of = _atoms(counts, len(heads))
    groups = _merge_groups(add_up(counts, atom_of), heads, log_factorial)[atom_of]
    _move_values(counts, groups, add_up(counts, groups), log_factorial, _MOST_SWEEPS)
    return np.unique(groups, return_inverse=True)[1]


def add_up(counts: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The table of groups by classes."""
    totals = np.zeros((groups.max() + 1, counts.shape[1]), np.int64)
    np.add.at(totals, groups, counts)
    return totals


def cumulate(counts: np.ndarray) -> np.ndarray:
    cumulative = np.zeros((len(counts) + 1, counts.shape[1]), np.int64)
    np.cumsum(counts, axis=0, out=cumulative[1:])
    return cumulative


def _cut_by_share(counts: np.ndarray, heads: np.ndarray, log_factorial: np.ndarray) -> np.ndarray:
    """With two classes, the best groups are intervals of the values sorted by class share."""
    order = np.argsort(counts[:, 0] / counts.sum(axis=1), kind="stable")
    bounds = best_intervals(cumulate(counts[order]), heads, log_factorial)
    groups = np.empty(len(counts), np.int64)
    groups[order] = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    return groups


def _atoms(counts: np.ndarray, most: int) -> np.ndarray:
    """Fuse the values that are pure in one class. Past `most`, the rarest join their commonest class."""
    n_values, n_classes = counts.shape
    sizes = counts.sum(axis=1)
    pooled = counts.max(axis=1) == sizes
    if n_values > most:
        by_size = np.argsort(-np.where(pooled, 0, sizes), kind="stable")
        pooled[by_size[most - n_classes :]] = True
    keys = np.where(pooled, counts.argmax(axis=1), n_classes + np.arange(n_values))
    return np.unique(keys, return_inverse=True)[1]


def _merge_groups(counts: np.ndarray, heads: np.ndarray, log_factorial: np.ndarray) -> np.ndarray:
    """Merge the best pair down to one group, polishing a copy at each count. Returns the cheapest met."""
    groups = np.arange(len(counts))
    totals = counts.copy()
    rises = np.full((len(counts), len(counts)), np.inf)
    for group in range(len(counts)):
        _price_merges(totals, group, rises, log_factorial)
    best, best_cost = groups, np.inf
    for n_groups in range(len(counts), 0, -1):
        trial = groups.copy()
        sweeps = _MOST_SWEEPS if n_groups <= _POLISHED_GROUPS else 0
        cost, n_left = _move_values(counts, trial, totals.copy(), log_factorial, sweeps)
        if cost + heads[n_left - 1] < best_cost + LEAST_GAIN:
            best, best_cost = trial, cost + heads[n_left - 1]
        if n_groups > 1:
            kept, gone = divmod(int(rises.argmin()), len(counts))
            groups[groups == gone] = kept
            totals[kept] += totals[gone]
            totals[gone] = 0
            rises[gone] = rises[:, gone] = np.inf
            _price_merges(totals, kept, rises, log_factorial)
    return best


@kernel
def _joint_cost(group: np.ndarray, other: np.ndarray, times: Whole, log_factorial: np.ndarray) -> float:
    """The cost of a part with the class counts `group` + `times` * `other`; exactly 0 if it is empty."""
    last_class = len(group) - 1
    size = 0
    cost = -log_factorial[last_class]
    for j in range(last_class + 1):
        count = group[j] + times * other[j]
        size += count
        cost -= log_factorial[count]
    return cost + log_factorial[size + last_class]


@kernel
def _price_merges(totals: np.ndarray, group: int, rises: np.ndarray, log_factorial: np.ndarray) -> None:
    own = _joint_cost(totals[group], totals[group], np.int64(0), log_factorial)
    for other in range(len(totals)):
        apart = _joint_cost(totals[other], totals[other], np.int64(0), log_factorial)
        if other != group and apart > 0:
            together = _joint_cost(totals[group], totals[other], np.int64(1), log_factorial)
            rises[group, other] = rises[other, group] = together - own - apart


@kernel
def _move_values(
    counts: np.ndarray, groups: np.ndarray, totals: np.ndarray, log_factorial: np.ndarray, sweeps: int
) -> tuple[float, int]:
    """Move single values to their best group, in place. Returns the parts' cost and their number."""
    costs = np.empty(len(totals))
    for group in range(len(totals)):
        costs[group] = _joint_cost(totals[group], totals[group], np.int64(0), log_factorial)
    for _ in range(sweeps):
        moved = False
        for value in range(len(counts)):
            home = best = groups[value]
            left = _joint_cost(totals[home], counts[value], np.int64(-1), log_factorial)
            least_rise = costs[home] - left - LEAST_GAIN
            for group in range(len(totals)):
                if group != home and costs[group] > 0:
                    rise = (
                        _joint_cost(totals[group], counts[value], np.int64(1), log_factorial) - costs[group]
                    )
                    if rise < least_rise:
                        best, least_rise = group, rise
            if best != home:
                for j in range(counts.shape[1]):
                    totals[home, j] -= counts[value, j]
                    totals[best, j] += counts[value, j]
                costs[home] = left
                costs[best] += least_rise
                groups[value] = best
                moved = True
        if not moved:
            break
    cost, n_groups = 0.0, 0
    for group in range(len(totals)):
        cost += costs[group]
        n_groups += costs[group] > 0
    return cost, n_groups
