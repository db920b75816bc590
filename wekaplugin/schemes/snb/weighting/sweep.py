"""One pass of the subset search: try adding, or removing, each attribute in turn.

A trial shifts the scores of all rows alike, and those of a few unusual rows further. The common shift is
kept apart from the rows, so only measuring its effect takes a pass over them. For a sparse attribute the
shift is small, and a Taylor expansion with a strict error bound rejects most trials without that pass.
"""

import math
from typing import NamedTuple

import numpy as np

from wekaplugin.compiling import kernel
from wekaplugin.schemes.snb.modl.costs import Whole
from wekaplugin.schemes.snb.weighting.evidence import Evidence

_LANES = 256
_FACTORS_PER_LOG = 16  # a hedged probability exceeds 1e-18, so the product of this many does not underflow
_WIDEST_SHIFT = 100.0
# A row's loss is a difference of two log-sum-exps. Along a step of range r, each has a third derivative
# of at most r^3 / (6 sqrt 3), and Taylor's remainder is a sixth of that.
_REMAINDER = 2 / (6 * math.sqrt(3)) / 6
_ESTIMATE_ERROR = 1e-3  # the share of the cost by which the estimate of a rejected trial may be off


class Parts(NamedTuple):
    """The arrays of an `Evidence`."""

    usual: np.ndarray
    offsets: np.ndarray
    first_part: np.ndarray
    starts: np.ndarray
    rows: np.ndarray


class State(NamedTuple):
    """Row n scores `scores[:, n] + shift`. `odds` is exp(`scores`), scaled so that each row's top is 1."""

    classes: np.ndarray
    scores: np.ndarray
    odds: np.ndarray
    own_odds: np.ndarray
    shift: np.ndarray


def parts_of(evidence: Evidence) -> Parts:
    starts, rows = evidence.members.indptr, evidence.members.indices
    return Parts(
        evidence.usual, evidence.offsets, evidence.first_part, starts.astype(np.int64), rows.astype(np.uint32)
    )


def empty_state(evidence: Evidence, classes: np.ndarray) -> State:
    shape = (len(evidence.log_prior), len(classes))
    return State(
        classes.astype(np.uint32),
        np.zeros(shape),
        np.ones(shape),
        np.ones(shape[1]),
        evidence.log_prior.copy(),
    )


@kernel(error_model="numpy")
def try_each(
    order: np.ndarray,
    sign: int,
    parts: Parts,
    state: State,
    size_costs: np.ndarray,
    cost: float,
    tolerance: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Add (`sign` 1) or remove (-1) each attribute, and undo that unless it pays. Updates `state`.

    `size_costs[i]` is the prior cost of the subset after i changes. Returns each trial's cost, and
    whether it was kept.
    """
    n_classes, n_rows = state.odds.shape
    costs, kept = np.empty(len(order)), np.empty(len(order), np.bool_)
    step, factors = np.empty(n_classes), np.empty(n_classes)
    slope, curvature = np.empty(n_classes), np.empty((n_classes, n_classes))
    changes, wasted_passes, expanded = 0, 0, False
    for trial, k in enumerate(order):
        for j in range(n_classes):
            step[j] = sign * parts.usual[k, j]
        _exponentiate(state.shift, step, 1.0, factors)
        others = size_costs[changes + 1] + _unusual_change(k, sign, parts, state, factors)
        limit = cost - sign * tolerance
        error = _REMAINDER * n_rows * _range(step) ** 3
        if error < _ESTIMATE_ERROR * cost:
            if not expanded and wasted_passes > 1 + n_classes // 4:  # about what an expansion costs
                _expand(state, slope, curvature)
                expanded = True
            if expanded:
                estimate = cost - size_costs[changes] + others + _quadratic(step, slope, curvature)
                if estimate - error > limit:
                    costs[trial], kept[trial] = estimate, False
                    continue
            wasted_passes += 1
        costs[trial] = others + _loss(state, factors)
        kept[trial] = costs[trial] < limit
        if kept[trial]:
            _apply(k, sign, parts, state)
            cost, changes, wasted_passes, expanded = costs[trial], changes + 1, 0, False
    return costs, kept


@kernel
def _range(numbers: np.ndarray) -> float:
    low = high = numbers[0]
    for j in range(len(numbers)):
        low, high = min(low, numbers[j]), max(high, numbers[j])
    return high - low


@kernel
def _exponentiate(shift: np.ndarray, step: np.ndarray, times: float, factors: np.ndarray) -> None:
    """`factors` = exp(`shift` + `times` * `step`), scaled so that the first is 1."""
    for j in range(len(shift)):
        factors[j] = math.exp(shift[j] - shift[0] + times * (step[j] - step[0]))


@kernel(error_model="numpy")
def _loss(state: State, factors: np.ndarray) -> float:
    """The data cost of all rows under a common shift. Written in lanes, so that it compiles to SIMD."""
    n_classes, n_rows = state.odds.shape
    floor = 0.5 / (n_classes * n_rows)
    totals, own, products = np.empty(_LANES), np.empty(_LANES), np.empty(_LANES)
    loss = n_rows * math.log1p(0.5 / n_rows)
    for batch in range(0, n_rows, _LANES * _FACTORS_PER_LOG):
        for lane in range(_LANES):
            products[lane] = 1.0
        for first in range(batch, min(batch + _LANES * _FACTORS_PER_LOG, n_rows), _LANES):
            for lane in range(_shifted_odds(state, factors, first, totals, own)):
                products[lane] *= own[lane] / totals[lane] + floor
        for lane in range(min(_LANES, n_rows - batch)):
            loss -= math.log(products[lane])
    return loss


@kernel
def _shifted_odds(state: State, factors: np.ndarray, first: int, totals: np.ndarray, own: np.ndarray) -> int:
    """Fill the lanes with the total and own odds of the rows from `first`. Returns how many there are."""
    own_odds, classes = state.own_odds[first : first + _LANES], state.classes[first : first + _LANES]
    for lane in range(len(classes)):
        own[lane] = own_odds[lane] * factors[classes[lane]]
    for lane in range(_LANES):
        totals[lane] = 0.0
    for j in range(len(factors)):
        odds, factor = state.odds[j, first : first + _LANES], factors[j]
        for lane in range(len(odds)):
            totals[lane] += odds[lane] * factor
    return len(classes)


@kernel(error_model="numpy")
def _unusual_change(k: int, sign: int, parts: Parts, state: State, factors: np.ndarray) -> float:
    """What the rows outside attribute k's largest part add to `_loss`."""
    n_classes, n_rows = state.odds.shape
    floor = 0.5 / (n_classes * n_rows)
    moved = np.empty(n_classes)
    change, ratio = 0.0, 1.0
    for part in range(parts.first_part[k], parts.first_part[k + 1]):
        for j in range(n_classes):
            moved[j] = factors[j] * math.exp(sign * parts.offsets[part, j])
        for entry in range(parts.starts[part], parts.starts[part + 1]):
            row = parts.rows[entry]
            total = moved_total = 0.0
            for j in range(n_classes):
                total += state.odds[j, row] * factors[j]
                moved_total += state.odds[j, row] * moved[j]
            own, label = state.own_odds[row], state.classes[row]
            ratio *= (own * factors[label] / total + floor) / (own * moved[label] / moved_total + floor)
            if not 1e-200 < ratio < 1e200:
                change, ratio = change + math.log(ratio), 1.0
    return change + math.log(ratio)


@kernel(error_model="numpy", fastmath={"reassoc"})
def _expand(state: State, slope: np.ndarray, curvature: np.ndarray) -> None:
    """The gradient and the lower triangle of the Hessian of `_loss`, with respect to the shift.

    A row with probabilities p, and q = p_y / (p_y + floor), has the gradient q (p - e_y) and the Hessian
    q (diag(p) - p p') - q (1 - q) (p - e_y)(p - e_y)'.
    """
    n_classes, n_rows = state.odds.shape
    floor = 0.5 / (n_classes * n_rows)
    factors, totals, q = np.empty(n_classes), np.empty(_LANES), np.empty(_LANES)
    p, residuals = np.empty((n_classes, _LANES)), np.empty((n_classes, _LANES))
    _exponentiate(state.shift, state.shift, 0.0, factors)
    for i in range(n_classes):
        slope[i] = 0.0
        for j in range(n_classes):
            curvature[i, j] = 0.0
    for first in range(0, n_rows, _LANES):
        classes = state.classes[first : first + _LANES]
        width = _shifted_odds(state, factors, first, totals, q)
        for lane in range(width):
            q[lane] /= q[lane] + floor * totals[lane]
            totals[lane] = 1 / totals[lane]
        for i in range(n_classes):
            odds, factor = state.odds[i, first : first + _LANES], factors[i]
            for lane in range(width):
                p[i, lane] = odds[lane] * factor * totals[lane]
                residuals[i, lane] = p[i, lane] - (classes[lane] == i)
            rise = diagonal = 0.0
            for lane in range(width):
                rise += q[lane] * residuals[i, lane]
                diagonal += q[lane] * p[i, lane]
            slope[i] += rise
            curvature[i, i] += diagonal
            for j in range(i + 1):
                cross = 0.0
                for lane in range(width):
                    hedge = (1 - q[lane]) * residuals[i, lane] * residuals[j, lane]
                    cross += q[lane] * (p[i, lane] * p[j, lane] + hedge)
                curvature[i, j] -= cross


@kernel
def _quadratic(step: np.ndarray, slope: np.ndarray, curvature: np.ndarray) -> float:
    change = 0.0
    for i in range(len(step)):
        change += step[i] * (slope[i] + 0.5 * curvature[i, i] * step[i])
        for j in range(i):
            change += step[i] * curvature[i, j] * step[j]
    return change


@kernel
def _apply(k: int, sign: int, parts: Parts, state: State) -> None:
    for part in range(parts.first_part[k], parts.first_part[k + 1]):
        _add_to_rows(
            parts.rows[parts.starts[part] : parts.starts[part + 1]], parts.offsets[part], sign, state
        )
    for j in range(len(state.shift)):
        state.shift[j] += sign * parts.usual[k, j]
    if _range(state.shift) > _WIDEST_SHIFT:  # hand it to the rows before exp() overflows
        everyone = np.empty(len(state.classes), np.uint32)
        for row in range(len(everyone)):
            everyone[row] = row
        _add_to_rows(everyone, state.shift, np.int64(1), state)
        for j in range(len(state.shift)):
            state.shift[j] = 0.0


@kernel
def _add_to_rows(rows: np.ndarray, step: np.ndarray, sign: Whole, state: State) -> None:
    scores, odds = state.scores, state.odds
    for row in rows:
        top = -np.inf
        for j in range(len(step)):
            scores[j, row] += sign * step[j]
            top = max(top, scores[j, row])
        for j in range(len(step)):
            odds[j, row] = math.exp(scores[j, row] - top) if scores[j, row] < top else 1.0
        state.own_odds[row] = odds[state.classes[row], row]
