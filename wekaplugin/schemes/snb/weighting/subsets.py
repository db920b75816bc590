"""Boullé's search for the most probable subset of attributes, and his average over all that it tries."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wekaplugin import progress
from wekaplugin.parallel import Pool, checkpoint
from wekaplugin.schemes.snb.modl.costs import log_binomial
from wekaplugin.schemes.snb.weighting import sweep
from wekaplugin.schemes.snb.weighting.evidence import Evidence, log_softmax

_MOST_ROUNDS = 5
_TRIAL_STARTS = 5
_HOPELESS_EXCESS = 0.01
_HOPELESS_DEVIATIONS = 6

_Start = Callable[[np.ndarray, int], np.ndarray]
"""Puts the attributes of a forward (1) or backward (-1) pass in the order in which they are tried."""


class SubsetCost:
    """ln(K+1) + ln C(K+m-1, m) + the training rows' log loss, for naive Bayes on m of K attributes."""

    def __init__(self, evidence: Evidence, classes: np.ndarray, n_attributes: int) -> None:
        self.evidence = evidence
        self.classes = classes
        self.n_attributes = n_attributes
        sizes = np.arange(n_attributes + 1)
        self.size_costs = math.log(n_attributes + 1) + log_binomial(n_attributes + sizes - 1, sizes)
        self.empty_cost = self.size_costs[0] + hedged_loss(evidence.select([]), np.empty(0), classes)

    def compression(self, attributes: np.ndarray, size: int) -> float:
        """The share of the empty subset's cost that `attributes` save. `size` counts useless ones too."""
        loss = hedged_loss(self.evidence.select(attributes), np.ones(len(attributes)), self.classes)
        return float(1 - (self.size_costs[size] + loss) / self.empty_cost)


def hedged_loss(evidence: Evidence, weights: np.ndarray, classes: np.ndarray) -> float:
    """-sum ln((N p + 0.5/J) / (N + 0.5)) over the rows, where p is the probability of the row's class."""
    n_rows = len(classes)
    own = np.exp(log_softmax(evidence.scores(weights))[classes, np.arange(n_rows)])
    return float(-np.log((n_rows * own + 0.5 / len(evidence.log_prior)) / (n_rows + 0.5)).sum())


def most_probable(problem: SubsetCost, levels: np.ndarray, seed: int, slots: int = 1) -> np.ndarray:
    """The flags of the cheapest subset that the paper's random starts, and one more by Level, lead to.

    A random start tends to take a weak echo of an attribute first, and can then never swap it for the
    original. Where that leaves the first few far behind, the rest are not worth making.
    """
    if not len(levels):
        return np.zeros(0, bool)

    def strongest_in_weakest_out(attributes: np.ndarray, sign: int) -> np.ndarray:
        return attributes[np.argsort(-sign * levels[attributes], kind="stable")]

    starts = [strongest_in_weakest_out, *_random_starts(problem, seed)]
    with progress.task("Searching subsets", len(starts)) as advance, Pool(problem, slots) as pool:
        by_level, *walks = pool.map(_walk, starts[: 1 + _TRIAL_STARTS], advance)
        excess = np.array([walk.cost / by_level.cost - 1 for walk in walks])
        if excess.mean() < _HOPELESS_EXCESS + _HOPELESS_DEVIATIONS * excess.std():
            walks += pool.map(_walk, starts[1 + _TRIAL_STARTS :], advance)
    return min([by_level, *walks], key=lambda walk: walk.cost).selected


def averaged_weights(problem: SubsetCost, seed: int, slots: int = 1) -> np.ndarray:
    """Compression-based averaging over every subset that the paper's random starts try."""
    starts = _random_starts(problem, seed)
    with progress.task("Averaging subsets", len(starts)) as advance, Pool(problem, slots) as pool:
        walks = pool.map(_walk, starts, advance)
    total = sum(walk.total_credit for walk in walks)
    weights = np.minimum(1, np.sum([walk.credits for walk in walks], axis=0) / (total or 1))
    return np.where(weights < 1 / (len(problem.classes) + 1), 0, weights)


def _random_starts(problem: SubsetCost, seed: int) -> list[_Start]:
    def shuffling(random: np.random.Generator) -> _Start:
        return lambda attributes, _: random.permutation(attributes)

    count = math.ceil(math.log2(len(problem.classes) * problem.n_attributes))
    return [shuffling(random) for random in np.random.default_rng(seed).spawn(count)]


@dataclass
class _Walk:
    """One start. A subset tried earns its compression, which is credited to each attribute in it."""

    selected: np.ndarray
    cost: float
    credits: np.ndarray
    total_credit: float = 0.0

    def record(self, order: np.ndarray, earned: np.ndarray, kept: np.ndarray, *, adding: bool) -> None:
        so_far = earned.cumsum()
        later = so_far[-1] - so_far
        if adding:
            self.credits[self.selected] += so_far[-1]
            self.credits[order] += earned + later * kept
        else:
            self.credits[order] += so_far - earned + later * ~kept
        self.total_credit += so_far[-1]
        self.selected[order[kept]] = adding


def _walk(problem: SubsetCost, arrange: _Start) -> _Walk:
    """Fast forward and backward passes, until a round gains nothing."""
    evidence = problem.evidence
    tolerance = 0.01 * (1 + problem.empty_cost) / (len(problem.classes) + 1)
    state = sweep.empty_state(evidence, problem.classes)
    parts = sweep.parts_of(evidence)
    walk = _Walk(np.zeros(len(evidence), bool), problem.empty_cost, np.zeros(len(evidence)))
    for _ in range(_MOST_ROUNDS):
        cost_before = walk.cost
        for sign in (1, -1):
            checkpoint()
            order = arrange(np.flatnonzero(walk.selected != (sign > 0)), sign)
            if not len(order):
                continue
            size_costs = problem.size_costs[walk.selected.sum() :: sign].copy()
            costs, kept = sweep.try_each(order, sign, parts, state, size_costs, walk.cost, tolerance)
            walk.record(order, np.maximum(0, 1 - costs / problem.empty_cost), kept, adding=sign > 0)
            walk.cost = float(costs[kept][-1]) if kept.any() else walk.cost
        if walk.cost >= cost_before - tolerance:
            break
    return walk
