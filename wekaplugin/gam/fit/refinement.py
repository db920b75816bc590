"""The coefficients that were found on a sample, fitted again to all rows of a long table.

No row's columns are ever built: a pass reads the terms' tables, and adds the errors back into their cells.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.optimize import minimize

from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.policy import BLOCK, Deadline
from wekaplugin.gam.problem import Rows, Settings
from wekaplugin.gam.response import Response
from wekaplugin.gam.terms.design import Term
from wekaplugin.model.bulk import Places, add_cells, add_points
from wekaplugin.parallel import checkpoint

_MOST_PASSES = 15
_MOST_TOTALS = 2**22  # of a block


def refine(
    fits: Sequence[Fit], response_of: Callable[[Rows], Response], sample: Rows, settings: Settings
) -> None:
    """By L-BFGS, in coordinates in which the sample's Hessian says that the loss is round.

    `response_of` gives any rows' response: that of all the totals together.
    """
    whole, design = sample.whole, fits[0].design
    assert whole is not None
    coefficients = np.column_stack(
        [np.pad(x.coefficients, (0, design.width - len(x.coefficients))) for x in fits]
    )
    spans = {term: span for term, span in design.spans.items() if coefficients[span].any()}
    # More rows of the same groups are little more evidence, so there the sample's shrinkage stays.
    ratio = whole.weight / sample.weights.sum()
    precisions = [fit.precisions / (1 if sample.groups else ratio) for fit in fits]
    starts = [fit.coefficients[fit.active] for fit in fits]
    size = min(BLOCK, _MOST_TOTALS // len(fits)) if fits[0].response.is_separable else whole.rows

    def moved(move: np.ndarray) -> list[np.ndarray]:
        parts = np.split(move, np.cumsum(list(map(len, starts))))
        return [start + fit.from_white(part) for start, fit, part in zip(starts, fits, parts, strict=False)]

    def one_pass(active: Sequence[np.ndarray], order: int) -> tuple[float, list[np.ndarray]]:
        """The loss, and for each fit's active columns the sums of the rows' gradients (0) or Hessians (1)."""
        for k, (fit, own) in enumerate(zip(fits, active, strict=True)):
            coefficients[fit.active, k] = own
        tables = {t: np.stack(list(map(t.points, coefficients[span].T)), -1) for t, span in spans.items()}
        found = whole.in_blocks(partial(_sums, tables, coefficients[0].copy(), response_of, order), size)
        found = found / (fits[0].dispersion * ratio)
        sums, at = np.zeros_like(coefficients), 1 + len(fits)
        sums[0] = found[1:at]
        for term, table in tables.items():
            cells = found[at : (at := at + table.size)].reshape(len(fits), *table.shape[:-1])
            sums[spans[term]] = np.column_stack(list(map(term.sums, cells)))
        return found[0], [sums[fit.active, k] for k, fit in enumerate(fits)]

    def cost(move: np.ndarray) -> tuple[float, np.ndarray]:
        loss, sums = one_pass(active := moved(move), 0)
        pulls = list(map(np.multiply, precisions, active))
        gradients = [fit.to_white(pull + own) for fit, pull, own in zip(fits, pulls, sums, strict=True)]
        return loss + sum(map(np.dot, pulls, active)) / 2, np.concatenate(gradients)

    def stop_if_late(intermediate_result: object) -> None:
        if not settings.has_time(Deadline.POLISH):
            raise StopIteration

    if any(len(fit.labels) for fit in fits):  # the sample has few rows of each label, or none
        for fit, information, own in zip(fits, one_pass(starts, 1)[1], precisions, strict=True):
            fit.label_errors = (information + own)[len(fit.dense) :] ** -0.5
    start, options = np.zeros(sum(map(len, starts))), {"maxiter": _MOST_PASSES, "ftol": 1e-5}
    best = minimize(cost, start, jac=True, method="L-BFGS-B", callback=stop_if_late, options=options)
    for fit, own in zip(fits, moved(best.x), strict=True):
        fit.move_to(own)
        if not sample.groups:
            fit.root, fit.label_errors = fit.root / np.sqrt(ratio), fit.label_errors / np.sqrt(ratio)


def _sums(
    tables: dict[Term, np.ndarray],
    base: np.ndarray,
    response_of: Callable[[Rows], Response],
    order: int,
    rows: Rows,
) -> np.ndarray:
    """The loss; and a derivative's sum over all rows for each total, and then over those of each cell."""
    checkpoint()
    used = {own for term in tables for own in zip(term.bases, term.axes, strict=True)}
    places = {axis: Places.of(axis, each.cells(rows), np.float32) for each, axis in used}
    totals, response = np.tile(base, (len(rows), 1)), response_of(rows)
    for term, table in tables.items():
        add_points(table, [places[each] for each in term.axes], totals)
    totals = totals.T if len(base) > 1 else totals[:, 0]
    values = np.ascontiguousarray(np.atleast_2d(response.derivatives(totals)[order]))
    cells = (add_cells(own, [places[each] for each in term.axes]) for term in tables for own in values)
    return np.concatenate([response.loss(totals), values.sum(axis=1), *cells], axis=None)
