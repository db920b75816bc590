"""The coefficients that were found on a sample, fitted again to all rows of a long table.

No row's columns are ever built: a pass reads the terms' tables, and adds the errors back into their cells.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from wekaplugin.gam.fit.softmax import Rivals
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.policy import Deadline
from wekaplugin.gam.problem import Rows, Settings
from wekaplugin.gam.response import Response
from wekaplugin.gam.terms.design import Term
from wekaplugin.model.axes import Axis
from wekaplugin.model.bulk import Places, add_cells, add_points
from wekaplugin.parallel import checkpoint

_MOST_PASSES = 15


def refine(
    fits: Sequence[Fit], response_of: Callable[[int], Response], rows: Rows, settings: Settings
) -> None:
    """`response_of` gives a fit's response on all `rows`, by its place. They are too long to keep."""
    used = {own for fit in fits for term in _terms(fit) for own in zip(term.bases, term.axes, strict=True)}
    places = {axis: Places.of(axis, each.cells(rows), np.float32) for each, axis in used}
    if len(fits) == 1:
        _refine(fits[0], response_of(0), places, rows, settings)
        return

    def totals(fit: Fit) -> np.ndarray:
        return _totals(fit, fit.coefficients[fit.active], places, len(rows))

    rivals = Rivals(map(totals, fits))
    for at, fit in enumerate(fits):
        _refine(fit, rivals.leave(response_of(at), totals(fit)), places, rows, settings)
        rivals.join(totals(fit))


def _totals(fit: Fit, active: np.ndarray, places: dict[Axis, Places], rows: int) -> np.ndarray:
    """Under these coefficients of its active columns."""
    coefficients, totals = np.zeros(fit.design.width), np.full((rows, 1), active[0])
    coefficients[fit.active] = active
    for term in _terms(fit):
        checkpoint()
        table = term.points(coefficients[fit.design.spans[term]])
        add_points(table[..., None], [places[each] for each in term.axes], totals)
    return totals[:, 0]


def _refine(fit: Fit, response: Response, places: dict[Axis, Places], rows: Rows, settings: Settings) -> None:
    """By L-BFGS, in coordinates in which the sample's Hessian says that the loss is round."""
    design, start, terms = fit.design, fit.coefficients[fit.active], _terms(fit)
    # More rows of the same groups are little more evidence, so there the sample's shrinkage stays.
    ratio = response.weights.sum() / fit.response.weights.sum()
    precisions, dispersion = fit.precisions / (1 if rows.groups else ratio), fit.dispersion * ratio

    def sums_of(values: np.ndarray) -> np.ndarray:
        sums = np.r_[values.sum(), np.zeros(design.width - 1)]
        for term in terms:
            sums[design.spans[term]] = term.sums(add_cells(values, [places[each] for each in term.axes]))
        return np.asarray(sums[fit.active] / dispersion)

    def cost(move: np.ndarray) -> tuple[float, np.ndarray]:
        totals = _totals(fit, own := start + fit.from_white(move), places, len(rows))
        loss = response.loss(totals) / dispersion + precisions @ own**2 / 2
        return loss, fit.to_white(precisions * own + sums_of(response.derivatives(totals)[0]))

    def stop_if_late(intermediate_result: object) -> None:
        if not settings.has_time(Deadline.POLISH):
            raise StopIteration

    if len(fit.labels):  # the sample has few rows of each label, or none
        information = sums_of(response.derivatives(_totals(fit, start, places, len(rows)))[1]) + precisions
        fit.label_errors = information[len(fit.dense) :] ** -0.5
    options = {"maxiter": _MOST_PASSES, "ftol": 1e-6}
    best = minimize(
        cost, np.zeros(len(start)), jac=True, method="L-BFGS-B", callback=stop_if_late, options=options
    )
    fit.move_to(start + fit.from_white(best.x))
    if not rows.groups:
        fit.root, fit.label_errors = fit.root / np.sqrt(ratio), fit.label_errors / np.sqrt(ratio)


def _terms(fit: Fit) -> list[Term]:
    return [term for term, span in fit.design.spans.items() if fit.coefficients[span].any()]
