"""Attribute weights from 0 to 1 that minimise the log loss + sum_k (price_k w_k + RIDGE w_k^2)."""

import numpy as np
from scipy.optimize import Bounds, minimize

from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.snb.weighting.evidence import Evidence

RIDGE = 5.0
"""Shares weight among near copies, as averaging does. Chosen by benchmarks/snb_accuracy.py -cv."""

_LEAST_WEIGHT = 1e-4
_REFITTED_SIZE = 10


def fit_weights(
    evidence: Evidence, classes: np.ndarray, prices: np.ndarray, start: np.ndarray | None = None
) -> np.ndarray:
    """The problem is convex, so the result needs no seed and no restarts."""
    if not len(evidence):
        return np.zeros(0)
    scale = _scale(evidence)

    def cost_and_gradient(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        checkpoint()
        weights = scaled / scale
        loss, slopes = _log_loss(evidence.scores(weights), classes)
        gradient = evidence.pull_back(slopes) + prices + 2 * RIDGE * weights
        return loss + _penalty(weights, prices), gradient / scale

    start = np.zeros(len(evidence)) if start is None else start
    options = {"ftol": 1e-9, "gtol": 1e-3, "maxiter": 500}
    best = minimize(
        cost_and_gradient,
        start * scale,
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(0, scale),
        options=options,
    )
    weights = best.x / scale
    return np.where(weights < _LEAST_WEIGHT, 0, weights)


def prune(evidence: Evidence, classes: np.ndarray, prices: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` attributes: drop the one that is missed least, refit the others, and repeat.

    Far above the limit, a quarter of the surplus goes at a time. Among the last few, an attribute is judged
    after the others have been refitted to make up for it.
    """
    kept = np.arange(len(evidence))
    weights = fit_weights(evidence, classes, prices)
    while np.count_nonzero(weights) > limit:
        kept, weights = kept[weights > 0], weights[weights > 0]
        if len(kept) <= _REFITTED_SIZE:
            losses = _refitted_costs_without(evidence.select(kept), classes, prices[kept], weights)
        else:
            losses = _losses_without(evidence.select(kept), classes, weights)
        leaving = max(1, (len(kept) - max(limit, _REFITTED_SIZE)) // 4)
        staying = np.sort(losses.argsort(kind="stable")[leaving:])
        kept = kept[staying]
        weights = fit_weights(evidence.select(kept), classes, prices[kept], weights[staying])
    return kept[weights > 0]


def _penalty(weights: np.ndarray, prices: np.ndarray) -> float:
    return float(((prices + RIDGE * weights) * weights).sum())


def _log_loss(scores: np.ndarray, classes: np.ndarray) -> tuple[float, np.ndarray]:
    """The loss and its gradient with respect to the scores, which are overwritten."""
    own = classes * len(classes) + np.arange(len(classes))
    scores -= scores.max(axis=0)
    loss = -scores.ravel()[own].sum()
    slopes = np.exp(scores, out=scores)
    totals = slopes.sum(axis=0)
    slopes /= totals
    slopes.ravel()[own] -= 1
    return float(loss + np.log(totals).sum()), slopes


def _losses_without(evidence: Evidence, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = evidence.scores(weights)
    losses = np.empty(len(weights))
    for k, weight in enumerate(weights):
        checkpoint()
        rows, parts = evidence.unusual_rows(k)
        without = scores - weight * evidence.usual[k][:, None]
        without[:, rows] -= weight * evidence.offsets[parts].T
        losses[k] = _log_loss(without, classes)[0]
    return losses


def _refitted_costs_without(
    evidence: Evidence, classes: np.ndarray, prices: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    costs = np.empty(len(weights))
    for k in range(len(weights)):
        others = np.delete(np.arange(len(weights)), k)
        rest = evidence.select(others)
        refitted = fit_weights(rest, classes, prices[others], weights[others])
        costs[k] = _log_loss(rest.scores(refitted), classes)[0] + _penalty(refitted, prices[others])
    return costs


def _scale(evidence: Evidence) -> np.ndarray:
    """The root of the loss's curvature in each weight, at zero. Dividing it out speeds up the solver."""
    prior = np.exp(evidence.log_prior)

    def variance(table: np.ndarray) -> np.ndarray:
        return ((table - (table * prior).sum(axis=1, keepdims=True)) ** 2 * prior).sum(axis=1)

    sizes = np.diff(evidence.members.indptr)
    in_largest = evidence.n_rows - np.bincount(evidence.owners, sizes)
    elsewhere = np.bincount(
        evidence.owners, sizes * variance(evidence.offsets + evidence.usual[evidence.owners])
    )
    return np.sqrt(2 * RIDGE + 1 + elsewhere + in_largest * variance(evidence.usual))
