"""A first cut of a table that has too many attributes to fit together."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from wekaplugin.parallel import checkpoint

_BINS = 4
_FALSE_DISCOVERIES = 0.5
_LEAST_KEPT = 5


def screen(
    X: np.ndarray, is_nominal: Sequence[bool], targets: np.ndarray, subsets: Sequence[np.ndarray], most: int
) -> list[np.ndarray]:
    """For each subset of the rows, up to `most` attributes that say something about the target on their own.

    Each fold chooses for itself, or its held-out rows would flatter it and the intervals come out too narrow.
    """
    if X.shape[1] <= most:
        return [np.arange(X.shape[1])] * len(subsets)
    inside = np.zeros((len(subsets), len(X)))
    for k, rows in enumerate(subsets):
        inside[k, rows] = 1
    centred = inside * (targets - (inside @ targets / inside.sum(axis=1))[:, None])
    centred /= np.sqrt((centred**2).sum(axis=1) / inside.sum(axis=1) + 1e-30)[:, None]
    p_values = np.empty((len(subsets), X.shape[1]))
    for j, nominal in enumerate(is_nominal):
        checkpoint()
        known = ~np.isnan(X[:, j])
        p_values[:, j] = _p_values(X[known, j], nominal, inside[:, known], centred[:, known])
    return [_discoveries(own, most) for own in p_values]


def _discoveries(p_values: np.ndarray, most: int) -> np.ndarray:
    """Benjamini and Hochberg's rule. The luckiest of many useless attributes would fool the later fits."""
    order = np.argsort(p_values, kind="stable")
    counts = np.arange(1, len(order) + 1)
    passed = counts[p_values[order] <= _FALSE_DISCOVERIES * counts / len(order)].max(initial=_LEAST_KEPT)
    return np.sort(order[: min(passed, most)])


def _p_values(x: np.ndarray, is_nominal: bool, inside: np.ndarray, centred: np.ndarray) -> np.ndarray | float:
    """Chi-squared tests of the target's means by label or quartile, and of its trend."""
    values, codes, counts = np.unique(x, return_inverse=True, return_counts=True)
    if len(values) < 2:
        return 1.0
    rank = (np.cumsum(counts) - counts / 2)[codes] / len(x)
    if not is_nominal and len(values) > _BINS:
        codes = (rank * _BINS).astype(np.intp)
    sizes, totals = (np.array([np.bincount(codes, row) for row in rows]) for rows in (inside, centred))
    freedom = np.maximum((sizes > 0).sum(axis=1) - 1, 1)
    by_group = chdtrc(freedom, (totals**2 / np.maximum(sizes, 1)).sum(axis=1))
    if is_nominal:
        return by_group
    trend = (centred @ (rank - 0.5)) ** 2 / (inside @ (rank - 0.5) ** 2 + 1e-30)
    return 2 * np.minimum(by_group, chdtrc(1, trend))
