"""From a draft to small whole numbers of points."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from wekaplugin.gam.card.draft import CardLayout, Draft
from wekaplugin.gam.card.goals import Goal
from wekaplugin.gam.tabulation import Points
from wekaplugin.model.axes import Labels, Steps
from wekaplugin.model.support import Support
from wekaplugin.model.tables import Table

MOST_POINTS = 20
_PRICE_OF_A_POINT = 2.5  # more on the largest line, in steps
_SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 15, MOST_POINTS)


@dataclass(frozen=True, eq=False)
class Rounded:
    """The goal's totals are `base` + `unit` * the card's, which start from 0."""

    points: Points
    base: np.ndarray
    unit: float


def rounded(
    draft: Draft, goal: Goal, price: float, independent: float, fixed: float | None = None
) -> Rounded:
    """Larger numbers lose less, but cost more than a step's `price`. `independent` is a share of rows.

    A `fixed` unit leaves no choice.
    """
    layout, largest = draft.layout, max(np.abs(draft.points[:, 1:]).max(initial=0), 1e-9)
    hessians = [layout.gram(each) for each in goal.derivatives(draft.totals)[1]]

    def trial(size: int) -> tuple[float, np.ndarray, np.ndarray, float]:
        exact = draft.points * size / largest
        whole = np.array([_nearest(*own, layout.order, size) for own in zip(exact, hessians, strict=True)])
        loss, base, unit = _scaled(layout.totals(whole), goal, draft.points[:, 0], largest / size)
        return loss + _PRICE_OF_A_POINT * price * size, whole, base, unit

    if fixed:
        whole = np.array([_nearest(draft.points[0] / fixed, hessians[0], layout.order, np.inf)])
        _, base, unit = _scaled(layout.totals(whole), goal, draft.points[:, 0], fixed, 1)
    else:
        _, whole, base, unit = min(map(trial, _SIZES), key=lambda found: found[0])
    variances = np.array([np.linalg.inv(layout.centred(each)).diagonal() for each in hessians])
    pinned = np.array([1 / each[0, 0] for each in hessians])[
        :, None
    ]  # what `centred` leaves of a term's mean
    errors = np.sqrt(np.maximum(variances - pinned, 0) / independent) / unit
    terms = list(_terms(layout, whole, errors))
    points = Points(np.zeros(len(base)), tuple(each for each, _ in terms), tuple(each for _, each in terms))
    return Rounded(points, base, unit)


def _nearest(exact: np.ndarray, hessian: np.ndarray, order: np.ndarray, size: float) -> np.ndarray:
    """Rounded, and then moved a point at a time, so that one line's rounding makes up for another's."""
    whole = np.r_[0, np.rint(exact[1:])]
    while (whole[order[:, 0]] > whole[order[:, 1]]).any():  # a tie, which rounding errors have split
        np.maximum.at(whole, order[:, 1], whole[order[:, 0]])
    form = hessian - np.outer(hessian[0], hessian[0] / hessian[0, 0])  # with the base free to follow
    while True:
        gains = np.outer([1, -1], form @ (exact - whole)) - form.diagonal() / 2
        tied = order[whole[order[:, 0]] == whole[order[:, 1]]]
        gains[0, tied[:, 0]] = gains[1, tied[:, 1]] = gains[:, 0] = 0
        gains[0, whole >= size] = gains[1, whole <= -size] = 0
        way, place = np.unravel_index(gains.argmax(), gains.shape)
        if gains[way, place] <= 1e-9 * hessian[0, 0]:
            return np.asarray(whole + 0.0)  # no negative zeros
        whole[place] += 1 - 2 * way


def _scaled(
    whole: np.ndarray, goal: Goal, base: np.ndarray, unit: float, leeway: float = 5
) -> tuple[float, np.ndarray, float]:
    """The least loss of these totals, with its base and unit."""
    everything = goal.weights.sum() + 1e-300

    def cost(guess: np.ndarray) -> tuple[float, np.ndarray]:
        totals = guess[1:, None] + guess[0] * unit * whole
        gradient = goal.derivatives(totals)[0] / everything
        return goal.loss(totals) / everything, np.r_[unit * (gradient * whole).sum(), gradient.sum(axis=1)]

    bounds = [(1 / leeway, leeway), *[(None, None)] * len(base)]
    best = minimize(cost, np.r_[1, base], jac=True, method="L-BFGS-B", bounds=bounds)
    return best.fun * everything, best.x[1:], float(best.x[0] * unit)


def _terms(layout: CardLayout, whole: np.ndarray, errors: np.ndarray) -> Iterator[tuple[Table, Support]]:
    """Steps that have come to the same points are joined, and an attribute with none is left out."""
    for term in sorted(layout.spans, key=lambda term: (len(term), term)):
        span, shape = layout.spans[term], layout.shapes[term]
        axes = tuple(layout.stairs[j].axis for j in term)
        table = Table(term, axes, whole[:, span].T.reshape(*shape, -1))
        own = errors[:, span].T if len(term) == 1 else np.zeros((0, len(whole)))
        support = Support(layout.shares[span].reshape(shape), own)
        is_paired = any(term[0] in pair for pair in layout.constraints.interactions)
        if table.points.any() or term[0] in layout.constraints.forced:
            is_fixed = is_paired or layout.stairs[term[0]].bins.is_given
            yield (table, support) if is_fixed else _joined(table, support)


def _joined(table: Table, support: Support) -> tuple[Table, Support]:
    (axis,) = table.axes
    if isinstance(axis, Labels):
        steps = np.unique(table.points[:-2], axis=0, return_inverse=True)[1].ravel()
        axis, lines = (
            Labels(axis.codes, steps[axis.groups].astype(np.int32)),
            np.r_[steps, steps.max() + 1, steps.max() + 2],
        )
    else:
        assert isinstance(axis, Steps)
        moves = np.diff(table.points[: axis.known], axis=0).any(axis=1)
        axis, lines = (
            replace(axis, cuts=axis.cuts[moves]),
            np.cumsum(np.r_[0, moves, [1] * (axis.lines - axis.known)]),
        )
    first, errors = (
        np.unique(lines, return_index=True)[1],
        np.full((axis.lines, table.points.shape[1]), np.inf),
    )
    np.minimum.at(errors, lines, support.errors)
    return Table(table.columns, (axis,), table.points[first]), Support(
        np.bincount(lines, support.shares), errors
    )
