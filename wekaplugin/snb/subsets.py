"""Boullé's search for the most probable subset of attributes, and his average over all that it tries."""

import math
from dataclasses import dataclass

import numpy as np

from wekaplugin import progress
from wekaplugin.parallel import Pool, checkpoint
from wekaplugin.snb import sweep
from wekaplugin.snb.costs import log_binomial
from wekaplugin.snb.evidence import Evidence, log_softmax

_MOST_ROUNDS = 5


@dataclass(frozen=True)
class Subsets:
    """`best` marks the MAP subset, of cost `cost`; `weights` are those of compression-based averaging."""

    best: np.ndarray
    cost: float
    weights: np.ndarray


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


def search_subsets(problem: SubsetCost, seed: int, slots: int = 1) -> Subsets:
    """Fast forward and backward selection from log2(N K) random starts."""
    n_rows, n_candidates = len(problem.classes), len(problem.evidence)
    if not n_candidates:
        return Subsets(np.zeros(0, bool), problem.empty_cost, np.zeros(0))
    seeds = np.random.SeedSequence(seed).spawn(math.ceil(math.log2(n_rows * problem.n_attributes)))
    with progress.task("Searching subsets", len(seeds)) as advance, Pool(problem, slots) as pool:
        walks = pool.map(_walk, seeds, advance)
    cheapest = min(walks, key=lambda walk: walk.cost)
    total = sum(walk.total_credit for walk in walks)
    weights = np.minimum(1, sum(walk.credits for walk in walks) / total) if total else np.zeros(n_candidates)
    return Subsets(cheapest.selected, cheapest.cost, np.where(weights < 1 / (n_rows + 1), 0, weights))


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


def _walk(problem: SubsetCost, seed: np.random.SeedSequence) -> _Walk:
    evidence, random = problem.evidence, np.random.default_rng(seed)
    tolerance = 0.01 * (1 + problem.empty_cost) / (len(problem.classes) + 1)
    state = sweep.empty_state(evidence, problem.classes)
    parts = sweep.parts_of(evidence)
    walk = _Walk(np.zeros(len(evidence), bool), problem.empty_cost, np.zeros(len(evidence)))
    for _ in range(_MOST_ROUNDS):
        cost_before = walk.cost
        for sign in (1, -1):
            checkpoint()
            order = random.permutation(np.flatnonzero(walk.selected != (sign > 0)))
            if not len(order):
                continue
            size_costs = problem.size_costs[walk.selected.sum() :: sign].copy()
            costs, kept = sweep.try_each(order, sign, parts, state, size_costs, walk.cost, tolerance)
            walk.record(order, np.maximum(0, 1 - costs / problem.empty_cost), kept, adding=sign > 0)
            walk.cost = float(costs[kept][-1]) if kept.any() else walk.cost
        if walk.cost >= cost_before - tolerance:
            break
    return walk
