"""How large each band of shapes is expected to be: the fit's only smoothing and selection.

A band's variance is not optimised, which overfits small tables, nor sampled, which makes the model depend
on the processor's rounding. It is averaged over a grid of levels, under a prior that its kind has learned.
Variances are in units of the response's `total_variance`.
"""

from functools import cache

import numpy as np

from wekaplugin.gam.terms.basis import Kind
from wekaplugin.gam.terms.design import Design

_LEVELS = np.r_[0, np.exp(np.arange(-14, 7.1, 1))]  # the first is a band that does nothing
_CAP = 25  # under a curved link, rows that are cleanly apart would ask for points without end
_FIRST = {Kind.LINE: 0.5, Kind.LOG_LINE: 0.2, Kind.SLOPE: 0.3, Kind.BEND: 0.1, Kind.LABELS: 0.5}
_FIRST |= {Kind.MISSING: 0.1}
_FORCED = 0.01
_BUSY = 0.15  # effective degrees of freedom


def first_variances(design: Design) -> np.ndarray:
    """The coarse bands are active, unless even they are too many."""
    found = np.array([_FIRST.get(kind, 0) for kind in Kind])[design.kinds] / max(len(design.bases), 1)
    if np.count_nonzero(found[design.band_of]) > min(design.most_active, 2 * design.rows + 50):
        found[:] = 0
    return np.asarray(np.maximum(found, _FORCED * design.is_forced))


def next_variances(
    design: Design,
    old: np.ndarray,
    excluded: np.ndarray,
    information: np.ndarray,
    scores: np.ndarray,
    edf: np.ndarray,
    *,
    is_capped: bool,
) -> np.ndarray:
    """With all others allowed for, a column's log likelihood is `score * w - information * w^2 / 2`.

    Each band is judged as if the others stood still, so a whole step would overshoot: two that say the same
    would both fall to zero. `edf` are the columns' effective degrees of freedom so far.
    """
    best, expected, gains = _posterior(design, information, scores, _CAP if is_capped else np.inf)
    used, sizes = np.bincount(design.band_of, edf), np.bincount(design.band_of)
    is_busy = used > _BUSY
    damped = np.clip(old**0.3 * best**0.7, old / np.where(is_busy, 6, 30), old * 8)
    wanted = expected > np.maximum(0.02, 0.004 * sizes)
    wanted = (wanted & ((old > 0) | (gains > 0.3)) | is_busy) & ~excluded
    order = np.argsort(-np.where(wanted, np.maximum(expected, used) / sizes, 0), kind="stable")
    order = order[~design.is_sparse[order]]
    wanted[order[np.cumsum(sizes[order]) > design.most_active]] = False
    found = np.where(wanted, np.where(old > 0, damped, best), 0)
    return np.asarray(np.maximum(found, _FORCED * (design.is_forced & ~excluded)))


def _posterior(
    design: Design, information: np.ndarray, scores: np.ndarray, cap: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each band: its variance, its expected degrees of freedom, and the most nats that it could gain."""
    starts = np.flatnonzero(np.diff(design.band_of, prepend=-1))
    signal = information[:, None] * _LEVELS
    shrunk, prices = _LEVELS / (1 + signal), np.add.reduceat(np.log1p(signal), starts) / 2
    logs = np.add.reduceat(scores[:, None] ** 2 * shrunk, starts) / 2 - prices
    logs[:, cap < _LEVELS] = -np.inf
    edf = np.add.reduceat(information[:, None] * shrunk, starts)
    gains = logs.max(axis=1)
    posterior = np.exp(np.maximum(logs - gains[:, None], -500))
    priors, log_odds = _priors()
    marginals, prior = posterior @ priors.T, np.empty_like(posterior)
    # The attributes that screening left out are evidence too: that most attributes do little.
    idle = np.zeros_like(marginals)
    if design.left_out:
        idle = design.left_out * np.log(np.exp(edf / 4 - prices) @ priors.T)
        idle[design.kinds >= Kind.JOINT_SLOPE] = 0
    for kind in np.unique(design.kinds):
        own = design.kinds == kind
        belief = log_odds + (np.log(marginals[own]) + idle[own]).sum(axis=0)
        if kind in (Kind.LINE, Kind.LOG_LINE):  # most attributes have some slope
            belief += 2 * np.log(1 - priors[:, 0])
        belief = np.exp(belief - belief.max())
        prior[own] = (belief / marginals[own]) @ priors  # learned from the other bands alone
    posterior *= prior
    expected = (posterior * edf).sum(axis=1) / posterior.sum(axis=1)
    return _level_with(expected, edf), expected, gains


@cache
def _priors() -> tuple[np.ndarray, np.ndarray]:
    """Candidates for a kind's prior, by levels, and their log odds. Each has a typical level, and a share of
    bands that do anything."""
    typical, share = (
        each.ravel() for each in np.meshgrid(np.arange(-12.0, 4), [0.9, 0.5, 0.15, 0.02, 0.002])
    )
    slabs = np.exp(-np.abs(np.log(_LEVELS[1:]) - typical[:, None]) / 1.5)
    priors = np.column_stack([1 - share, share[:, None] * slabs / slabs.sum(axis=1, keepdims=True)])
    return priors, -(((typical + 4) / 3) ** 2) / 2 + 0.5 * np.log(share)


def _level_with(wanted: np.ndarray, edf: np.ndarray) -> np.ndarray:
    """The variance that gives each band so many degrees of freedom, and so about its averaged points."""
    left = np.clip((edf < wanted[:, None]).sum(axis=1) - 1, 0, len(_LEVELS) - 2)
    low, high = np.take_along_axis(edf, left[:, None] + [0, 1], axis=1).T
    ahead = np.clip((wanted - low) / np.maximum(high - low, 1e-300), 0, 1)
    return np.asarray(_LEVELS[left] + ahead * np.diff(_LEVELS)[left])
