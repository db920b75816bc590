"""Curves with few turning points, for a table whose repeated cases would each be given a wiggle."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import isotonic_regression

from wekaplugin.gam.problem import Rows
from wekaplugin.gam.terms.basis import Basis
from wekaplugin.gam.terms.design import Design
from wekaplugin.gam.terms.lookups import line_sums, read_lines
from wekaplugin.model.axes import Knots

MOST_TURNS = 4
_SWEEPS = 4
_FINE, _FEWEST_FINE, _MOST_COMPARED = 30, 4, 100  # values of an attribute; such attributes; all attributes
_REPEATED = 0.6  # distinct cases, as a share of those that chance would give
_MOST_LOST = 0.25  # nats for each row. Turns that are worth half the errors' variance are real.


def columns_of_cases(rows: Rows) -> set[int]:
    """The fine measurements in which groups of rows agree, as for a mix that was tested at several ages."""
    if sparse.issparse(rows.X) or rows.X.shape[1] > _MOST_COMPARED or rows.are_counts:
        return set()
    codes = {j: pd.factorize(rows.column(j))[0] + 1 for j in np.flatnonzero(~rows.is_nominal).tolist()}
    fine = [j for j, own in codes.items() if own.max() > _FINE]
    if len(fine) < _FEWEST_FINE:
        return set()
    random = np.random.default_rng(0)
    hashes = np.array([codes[j] for j in fine], np.uint64) * random.integers(
        2**63, size=(len(fine), 1), dtype=np.uint64
    )
    shuffled = random.permuted(hashes, axis=1)
    sums = hashes.sum(axis=0), shuffled.sum(axis=0)
    for varying, own, by_chance in zip([-1, *fine], [0, *hashes], [0, *shuffled], strict=True):
        if len(pd.unique(sums[0] - own)) < _REPEATED * len(pd.unique(sums[1] - by_chance)):
            return set(fine) - {varying}
    return set()


def calm(design: Design, curves: Mapping[Basis, np.ndarray], costs: np.ndarray) -> None:
    """In place. Each curve in turn also takes over what it can of what the others have given up."""
    repeated = set() if design.is_plain else columns_of_cases(design.table)
    suspects = [
        x for x in curves if isinstance(x.axis, Knots) and any(part.column in repeated for part in x.parts)
    ]
    for total, weights in enumerate(costs.T):
        lost = np.zeros(len(weights))
        for each in suspects * _SWEEPS:
            lookup, old = design.lookups[each.axis], curves[each][:, total].copy()
            masses, sums = (
                line_sums(each.axis, lookup, x)[: each.axis.known] for x in (weights, weights * lost)
            )
            masses += 0.01 * masses.mean()
            new = with_few_turns(wanted := old[: len(masses)] + sums / masses, masses)
            if masses @ (new - wanted) ** 2 < _MOST_LOST * len(weights):
                curves[each][: len(masses), total] = new
                lost -= read_lines((curves[each][:, total] - old)[:, None], lookup)[0]


def with_few_turns(points: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """The wiggle that matters least is levelled, again and again."""
    while True:
        moves = np.flatnonzero(np.diff(points))
        signs = np.sign(np.diff(points)[moves])
        turns = moves[1:][np.diff(signs) != 0]
        if len(turns) <= MOST_TURNS:
            return points
        ends, trials = [0, *turns, len(points) - 1], []
        for run in range(len(ends) - 1):
            own, trial = slice(ends[max(run - 1, 0)], ends[min(run + 2, len(ends) - 1)] + 1), points.copy()
            rises = points[ends[run + 1]] < points[ends[run]]
            trial[own] = isotonic_regression(points[own], weights=masses[own], increasing=rises).x
            trials.append(trial)
        points = min(trials, key=lambda trial: masses @ (trial - points) ** 2)
