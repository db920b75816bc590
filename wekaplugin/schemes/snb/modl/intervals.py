"""The cheapest way to cut a sequence of atoms into intervals.

Row i of `cumulative` counts the classes in the atoms before i. A partition is its `bounds`: the rows at
which its intervals start, and then the last row.
"""

from itertools import pairwise

import numpy as np

from wekaplugin.compiling import kernel
from wekaplugin.schemes.snb.modl.costs import span_cost

EXACT_ATOMS = 48
"""The search is exact up to this many atoms, counted after fusing pure neighbours."""
LEAST_GAIN = 1e-6


def best_intervals(cumulative: np.ndarray, heads: np.ndarray, log_factorial: np.ndarray) -> np.ndarray:
    """The bounds of the cheapest partition found. `heads` also limits the number of intervals.

    A greedy merge ranks the cuts, a dynamic programme chooses among the best, and local moves polish.
    """
    useful = _impure_bounds(cumulative)
    cumulative = cumulative[useful]
    n_atoms = len(useful) - 1
    if n_atoms <= EXACT_ATOMS:
        return useful[_choose_exactly(cumulative, heads, log_factorial)]
    ranked_cuts, n_cuts = _merge_greedily(cumulative, heads, log_factorial)
    bounds = np.sort(np.append(ranked_cuts[: n_cuts + EXACT_ATOMS], (0, n_atoms)))
    if n_cuts <= 4 * EXACT_ATOMS:  # the programme's time is cubic
        bounds = bounds[_choose_exactly(cumulative[bounds], heads, log_factorial)]
    else:
        bounds = np.sort(np.append(ranked_cuts[:n_cuts], (0, n_atoms)))
    return useful[_polish(cumulative, bounds, heads, log_factorial)]


@kernel
def _impure_bounds(cumulative: np.ndarray) -> np.ndarray:
    """All bounds but those between two atoms of one and the same class, where no best cut lies."""
    n_atoms = len(cumulative) - 1
    bounds = np.empty(n_atoms + 1, np.int64)
    bounds[0] = 0
    count = 1
    for i in range(1, n_atoms):
        present = 0
        for j in range(cumulative.shape[1]):
            present += cumulative[i + 1, j] > cumulative[i - 1, j]
        bounds[count] = i
        count += present > 1
    bounds[count] = n_atoms
    return bounds[: count + 1]


@kernel
def _choose_exactly(cumulative: np.ndarray, heads: np.ndarray, log_factorial: np.ndarray) -> np.ndarray:
    """F(end, cuts) = min over start of F(start, cuts - 1) + the cost of the span. Ties: fewer parts."""
    n_atoms = len(cumulative) - 1
    most = min(n_atoms, len(heads))
    cheapest = np.empty((n_atoms + 1, most))
    last_start = np.empty((n_atoms + 1, most), np.int64)
    for end in range(1, n_atoms + 1):
        cheapest[end, 0] = span_cost(cumulative, np.int64(0), end, log_factorial)
        last_start[end, 0] = 0
        for cuts in range(1, most):
            cheapest[end, cuts] = np.inf
        for start in range(1, end):
            span = span_cost(cumulative, start, end, log_factorial)
            for cuts in range(1, min(start + 1, most)):
                if cheapest[start, cuts - 1] + span < cheapest[end, cuts]:
                    cheapest[end, cuts] = cheapest[start, cuts - 1] + span
                    last_start[end, cuts] = start
    best = 0
    for cuts in range(1, most):
        if cheapest[n_atoms, cuts] + heads[cuts] < cheapest[n_atoms, best] + heads[best] - LEAST_GAIN:
            best = cuts
    bounds = np.empty(best + 2, np.int64)
    bounds[best + 1] = n_atoms
    for cuts in range(best, -1, -1):
        bounds[cuts] = last_start[bounds[cuts + 1], cuts]
    return bounds


@kernel
def _merge_greedily(
    cumulative: np.ndarray, heads: np.ndarray, log_factorial: np.ndarray
) -> tuple[np.ndarray, int]:
    """Remove the cheapest cut until none is left.

    Returns the cuts, the last removed first, and how many of them the cheapest partition met had.
    """
    n_atoms = len(cumulative) - 1
    leaves = n_atoms + 1
    before = np.empty(leaves, np.int64)
    after = np.empty(leaves, np.int64)
    rise = np.empty(leaves)
    winners = np.empty(2 * leaves, np.int64)  # a tournament tree: node 1 holds the cut of least rise
    for cut in range(leaves):
        before[cut], after[cut], winners[leaves + cut] = cut - 1, cut + 1, cut
        rise[cut] = _merge_rise(cumulative, cut - 1, cut, cut + 1, log_factorial)
    for node in range(leaves - 1, 0, -1):
        left, right = winners[2 * node], winners[2 * node + 1]
        winners[node] = left if rise[left] <= rise[right] else right

    ranked = np.empty(n_atoms - 1, np.int64)
    cost, best_cost, best_cuts = 0.0, np.inf, 0
    for n_cuts in range(n_atoms - 1, -1, -1):
        if n_cuts < len(heads) and cost + heads[n_cuts] <= best_cost:
            best_cost, best_cuts = cost + heads[n_cuts], n_cuts
        if n_cuts == 0:
            break
        gone = ranked[n_cuts - 1] = winners[1]
        cost += rise[gone]
        after[before[gone]], before[after[gone]] = after[gone], before[gone]
        for cut in (gone, before[gone], after[gone]):
            rise[cut] = (
                np.inf
                if cut == gone
                else _merge_rise(cumulative, before[cut], cut, after[cut], log_factorial)
            )
            node = (leaves + cut) >> 1
            while node:
                left, right = winners[2 * node], winners[2 * node + 1]
                winners[node] = left if rise[left] <= rise[right] else right
                node >>= 1
    return ranked, best_cuts


@kernel
def _merge_rise(cumulative: np.ndarray, start: int, cut: int, end: int, log_factorial: np.ndarray) -> float:
    """What removing `cut` adds to the cost of the parts. The two outer bounds cannot be removed."""
    if start < 0 or end >= len(cumulative):
        return np.inf
    apart = span_cost(cumulative, start, cut, log_factorial) + span_cost(cumulative, cut, end, log_factorial)
    return span_cost(cumulative, start, end, log_factorial) - apart


def _polish(
    cumulative: np.ndarray, start: np.ndarray, heads: np.ndarray, log_factorial: np.ndarray
) -> np.ndarray:
    """Recut each run of one, two or three intervals into the best two, until nothing gains."""
    bounds = start.tolist()
    best_cuts: dict[tuple[int, int], tuple[int, float]] = {}
    improved = True
    while improved:
        improved = False
        for width in (2, 3, 1):
            first = 0
            while first + width < len(bounds):
                run = bounds[first : first + width + 1]
                n_cuts = len(bounds) - 2
                if (run[0], run[-1]) not in best_cuts:
                    best_cuts[run[0], run[-1]] = _best_cut(cumulative, run[0], run[-1], log_factorial)
                cut, cost = best_cuts[run[0], run[-1]]
                if n_cuts + 2 - width < len(heads):
                    old = sum(span_cost(cumulative, a, b, log_factorial) for a, b in pairwise(run))
                    if cost + heads[n_cuts + 2 - width] < old + heads[n_cuts] - LEAST_GAIN:
                        bounds[first + 1 : first + width] = [cut]
                        improved = True
                first += 1
    return np.array(bounds)


@kernel
def _best_cut(cumulative: np.ndarray, start: int, end: int, log_factorial: np.ndarray) -> tuple[int, float]:
    best, best_cost = start, np.inf
    for cut in range(start + 1, end):
        cost = span_cost(cumulative, start, cut, log_factorial) + span_cost(
            cumulative, cut, end, log_factorial
        )
        if cost < best_cost:
            best, best_cost = cut, cost
    return best, best_cost
