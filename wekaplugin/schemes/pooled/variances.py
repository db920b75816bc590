"""How large each band of shapes is expected to be: the fit's only smoothing and selection.

A band's variance is not optimised, which overfits small tables, nor sampled, which makes the model depend
on the processor's rounding. It is averaged over a grid of levels, under a prior that its kind has learned.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from wekaplugin.schemes.pooled.design import Design
from wekaplugin.schemes.pooled.inputs import Kind

LEVELS = np.r_[0, np.exp(np.arange(-14, 7.1, 1))]
"""Variances, in units of the scaled target's. The first is a band that does nothing."""


class Verdict(NamedTuple):
    """For each band. `gains` are in nats, and `freedoms` in effective parameters."""

    variances: np.ndarray
    freedoms: np.ndarray
    gains: np.ndarray


def judge(precisions: np.ndarray, pulls: np.ndarray, design: Design, top: float) -> Verdict:
    """With all other columns allowed for, a column's log likelihood is `pull * w - precision * w^2 / 2`."""
    starts = np.flatnonzero(np.diff(design.band_of, prepend=-1))
    signal = precisions[:, None] * LEVELS
    shrunk = LEVELS / (1 + signal)
    logs = np.add.reduceat(pulls[:, None] ** 2 * shrunk - np.log1p(signal), starts) / 2
    logs[:, top < LEVELS] = -np.inf
    freedoms = np.add.reduceat(precisions[:, None] * shrunk, starts)
    best = logs.max(axis=1)
    posterior = np.exp(np.maximum(logs - best[:, None], -500))
    priors, log_odds = _priors()
    marginals, prior = posterior @ priors.T, np.empty_like(posterior)
    # The attributes that screening left out are evidence too: that most attributes do little.
    idle = np.zeros_like(marginals)
    if design.left_out:
        weak = np.add.reduceat(precisions[:, None] * shrunk / 2 - np.log1p(signal), starts) / 2
        idle = design.left_out * np.log(np.exp(weak) @ priors.T) * (design.kinds < Kind.PAIR_SLOPE)[:, None]
    for kind in np.unique(design.kinds):
        own = design.kinds == kind
        belief = log_odds + (np.log(marginals[own]) + idle[own]).sum(axis=0)
        if kind in (Kind.LINE, Kind.LOG_LINE):  # most attributes have some slope
            belief += 2 * np.log(1 - priors[:, 0])
        belief = np.exp(belief - belief.max())
        prior[own] = (belief / marginals[own]) @ priors  # learned from the other bands alone
    posterior *= prior
    posterior /= posterior.sum(axis=1, keepdims=True)
    expected = (posterior * freedoms).sum(axis=1)
    return Verdict(_level_with(expected, freedoms), expected, best)


@cache
def _priors() -> tuple[np.ndarray, np.ndarray]:
    """Candidates for a kind's prior, by levels, and their log odds. Each has a typical level, and a share of
    bands that do anything."""
    typical, share = (
        each.ravel() for each in np.meshgrid(np.arange(-12.0, 4), [0.9, 0.5, 0.15, 0.02, 0.002])
    )
    slabs = np.exp(-np.abs(np.log(LEVELS[1:]) - typical[:, None]) / 1.5)
    priors = np.column_stack([1 - share, share[:, None] * slabs / slabs.sum(axis=1, keepdims=True)])
    return priors, -(((typical + 4) / 3) ** 2) / 2 + 0.5 * np.log(share)


def _level_with(wanted: np.ndarray, freedoms: np.ndarray) -> np.ndarray:
    """The variance that gives each band so many effective parameters, and so about its averaged points."""
    left = np.clip((freedoms < wanted[:, None]).sum(axis=1) - 1, 0, len(LEVELS) - 2)
    low, high = np.take_along_axis(freedoms, left[:, None] + [0, 1], axis=1).T
    ahead = np.clip((wanted - low) / np.maximum(high - low, 1e-300), 0, 1)
    return LEVELS[left] + ahead * np.diff(LEVELS)[left]
