"""The coefficients that were found on a sample, fitted again to all rows of a long table.

No row's columns are ever built: a pass reads the terms' tables, and adds the errors back into their cells.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from wekaplugin.model.bulk import Places, add_cells, add_points
from wekaplugin.parallel import Pool, checkpoint
from wekaplugin.schemes.pooled.design import Pair
from wekaplugin.schemes.pooled.fitting import Fit
from wekaplugin.schemes.pooled.inputs import Input
from wekaplugin.schemes.pooled.problem import Rows, Settings
from wekaplugin.schemes.pooled.responses import Response

_MOST_PASSES = 15


def refine(fits: Sequence[Fit], responses: Sequence[Response], rows: Rows, settings: Settings) -> None:
    used = {each for fit in fits for term in _terms(fit) for each in _inputs(term)}
    places = {each: Places.of(each.axis, rows.column(each.column), np.float32) for each in used}
    with Pool(places, min(settings.slots, len(fits))) as pool:
        pool.map(lambda places, job: _refine(*job, places, rows, settings), zip(fits, responses, strict=True))


def _refine(
    fit: Fit, response: Response, places: dict[Input, Places], rows: Rows, settings: Settings
) -> None:
    """By L-BFGS, in coordinates in which the sample's Hessian says that the loss is round."""
    design, start, terms = fit.design, fit.coefficients[fit.awake], _terms(fit)
    # More rows of the same subjects are little more evidence, so there the sample's shrinkage stays.
    ratio = response.weights.sum() / fit.response.weights.sum()
    precisions = fit.precisions / (1 if rows.subjects else ratio)

    def cost(moves: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients, totals = np.zeros(design.width), np.zeros((len(rows), 1))
        coefficients[fit.awake] = own = start + fit.root.T @ moves
        for term in terms:
            checkpoint()
            table = term.points(coefficients[design.spans[term]])
            add_points(table[..., None], [places[each] for each in _inputs(term)], totals)
        pulls = response.slopes(totals[:, 0] + own[0])[0]
        sums = np.r_[pulls.sum(), np.zeros(design.width - 1)]
        for term in terms:
            sums[design.spans[term]] = term.sums(add_cells(pulls, [places[each] for each in _inputs(term)]))
        loss = response.loss(totals[:, 0] + own[0]) / fit.noise / ratio + precisions @ own**2 / 2
        return loss, fit.root @ (precisions * own - sums[fit.awake] / fit.noise / ratio)

    def stop_if_late(intermediate_result: object) -> None:
        if not settings.has_time(0.8):
            raise StopIteration

    options = {"maxiter": _MOST_PASSES, "ftol": 1e-6}
    best = minimize(
        cost, np.zeros(len(start)), jac=True, method="L-BFGS-B", callback=stop_if_late, options=options
    )
    fit.move_to(start + fit.root.T @ best.x)
    if not rows.subjects:
        fit.root = fit.root / np.sqrt(ratio)


def _terms(fit: Fit) -> list[Input | Pair]:
    return [term for term, span in fit.design.spans.items() if fit.coefficients[span].any()]


def _inputs(term: Input | Pair) -> Sequence[Input]:
    return term.inputs if isinstance(term, Pair) else [term]
