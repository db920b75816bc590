"""From coefficients to the tables that a person reads: few lines, centred, and pairs that only interact."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.linalg import khatri_rao

from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.terms.basis import Basis, SparseBasis, SumBasis
from wekaplugin.gam.terms.design import Design, Term
from wekaplugin.gam.terms.interaction import Interaction
from wekaplugin.gam.terms.lookups import cell_sums, line_sums, read_lines
from wekaplugin.gam.turns import calm
from wekaplugin.model.axes import Axis, Knots, Labels
from wekaplugin.model.sums import Subtotal
from wekaplugin.model.support import Support
from wekaplugin.model.tables import Table

_WIDER = 1.25  # the posterior takes the curve's smoothness as known, and alone covers too little


@dataclass(frozen=True, eq=False)
class Points:
    """A row's totals are `base` plus what it reads in `tables`."""

    base: np.ndarray
    tables: tuple[Table, ...]
    supports: tuple[Support, ...]

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(1), (), ())

    def totals(self, column: Callable[[int], np.ndarray], rows: int) -> np.ndarray:
        """Rows by totals. `column` gives an attribute's cells."""
        parts = (table.read(np.column_stack([column(j) for j in table.columns])) for table in self.tables)
        return np.asarray(sum(parts, np.tile(self.base, (rows, 1))))

    def reach(self) -> tuple[float, float]:
        """The least and greatest first total that any row could have."""
        low, high = (sum(end(table.points[..., 0]) for table in self.tables) for end in (np.min, np.max))
        return self.base[0] + low, self.base[0] + high

    def times(self, units: np.ndarray | float) -> Self:
        tables = tuple(replace(table, points=table.points * units + 0.0) for table in self.tables)
        supports = tuple(replace(each, errors=each.errors * np.abs(units)) for each in self.supports)
        return type(self)(self.base * units, tables, supports)


@dataclass(frozen=True, eq=False)
class _Lines:
    """Those that a table keeps. `spread` is all lines of the basis by these, and interpolates."""

    kept: np.ndarray
    axis: Axis
    spread: Any

    @classmethod
    def of(cls, each: Basis, axis: Axis, knots: np.ndarray | None) -> Self:
        """`axis` is one of the basis's two."""
        if isinstance(axis, Knots) and knots is not None:
            fewer = replace(axis, values=axis.values[knots])
            spread = read_lines(np.eye(fewer.lines), fewer.locate(np.r_[axis.values, axis.special, np.nan])).T
            return cls(np.r_[knots, axis.known : axis.lines], fewer, spread)
        lines = np.r_[axis.groups, -2, -1] if isinstance(axis, Labels) else np.arange(axis.lines)
        spread = sparse.eye_array(axis.lines, format="csr")[lines]
        return cls(np.arange(axis.lines), axis, spread if axis is each.axis else spread.toarray())


def tabulate(fits: Sequence[Fit], weights: np.ndarray, signs: Mapping[int, int]) -> Points:
    """A total for each fit, with terms centred under the rows' `weights`. `signs` hold for the first."""
    design = fits[0].design
    coefficients = np.column_stack(
        [np.pad(fit.coefficients, (0, design.width - len(fit.coefficients))) for fit in fits]
    )
    used = [term for term, span in design.spans.items() if coefficients[span].any()]
    bases = sorted(
        {each for term in used for each in term.bases if each in design.spans}, key=lambda each: each.column
    )
    weights = weights / weights.sum()
    costs = np.column_stack([fit.derivatives(fit.totals)[1] / fit.dispersion / 2 for fit in fits])
    costs += 0.02 * costs.mean(axis=0)  # a row that the model is sure of still counts
    loss = sum(fit.response.loss(fit.totals) / fit.dispersion for fit in fits)
    spare = 0.03 + 0.001 * min(loss, len(weights) * len(fits)) / max(len(used), 1)
    curves = {each: each.points(coefficients[design.spans[each]]) for each in bases}

    owners: dict[Basis, Term] = {each: each for each in bases}
    for term in (term for term in used if isinstance(term.bases[0], SumBasis)):
        owners[term.bases[0]] = term
        curves[term.bases[0]] = np.column_stack(
            [term.points(own) for own in coefficients[design.spans[term]].T]
        )

    joint = {}
    for term in (term for term in used if len(term.bases) > 1):
        assert isinstance(term, Interaction)
        grid = np.stack([term.points(own) for own in coefficients[design.spans[term]].T], axis=-1)
        joint[term] = _joint_table(design, term, grid, weights, costs, spare, curves)

    calm(design, curves, costs)

    base, found = coefficients[0].copy(), []
    for each, owner in owners.items():
        sign, lookup = signs.get(each.column, 0), design.lookups[each.axis]
        own = [(term.bases.index(each), *joint[term]) for term in joint if sign and each in term.bases]
        line_costs = np.column_stack([line_sums(each.axis, lookup, column) for column in costs.T])
        needed = [lines[side].kept[: lines[side].axis.known] for side, lines, *_ in own]
        lines = _Lines.of(each, each.axis, _fewest_knots(each, curves[each], line_costs, spare, needed))
        points, shares = curves[each][lines.kept], line_sums(each.axis, lookup, weights) @ lines.spread
        known = lines.axis.known
        if sign:
            beside = [
                along[side].spread[lines.kept[:known]] @ _along(table.points[..., 0], side)
                for side, along, table, _ in own
            ]
            points[:known, 0] = _repaired(points[:known, 0], shares[:known], beside, sign)
        # What was never seen, a blank or a new label, is no evidence: it stays at zero.
        is_seen = (shares > 0) | (np.arange(len(shares)) < known)
        base += (centre := shares @ points)
        left_out = np.sqrt(each.mass @ (curves[each] - lines.spread @ points) ** 2)  # with the other knots
        errors = np.hypot(np.column_stack([_errors(fit, owner, lines.kept) for fit in fits]), left_out)
        table = Table((each.column,), (lines.axis,), (points - centre) * is_seen[:, None])
        if isinstance(each, SumBasis):
            table = Subtotal(tuple(part.column for part in each.parts), table.axes, table.points, each.sum)
        found.append((table, Support(shares, errors)))
    found += [(table, support) for _, table, support in joint.values()]
    return Points(base, tuple(table for table, _ in found), tuple(support for _, support in found))


def _joint_table(
    design: Design,
    term: Interaction,
    grid: np.ndarray,
    weights: np.ndarray,
    costs: np.ndarray,
    spare: float,
    curves: dict[Basis, np.ndarray],
) -> tuple[list[_Lines], Table, Support]:
    """What an attribute can express alone is moved into its curve, among `curves`."""
    lookups = [design.lookups[axis] for axis in term.axes]
    cell_costs = np.stack([cell_sums(term.axes, lookups, column) for column in costs.T], axis=-1)
    lines = [
        _Lines.of(each, axis, _fewest_knots(each, _along(grid, side), _along(cell_costs, side), spare * 2))
        for side, (each, axis) in enumerate(zip(term.bases, term.axes, strict=True))
    ]
    grid = grid[np.ix_(*(own.kept for own in lines))]
    reading = [
        read_lines(own.spread @ np.eye(own.axis.lines), design.lookups[each.axis])
        for each, own in zip(term.bases, lines, strict=True)
    ]
    first, rest, alone = reading[0], reduce(khatri_rao, reading[1:]), np.vstack(reading)
    values = np.column_stack(
        [(_along(own, 0).T @ first * rest).sum(axis=0) for own in np.moveaxis(grid, -1, 0)]
    )
    gram = (alone * weights) @ alone.T
    ridge = np.diag(1e-3 * gram.diagonal() + 1e-12)  # attributes that go together could offset each other
    moved = np.linalg.solve(gram + ridge, (alone * weights) @ values)
    moved[: len(first)] += weights @ (values - alone.T @ moved)
    for side, part in enumerate(np.split(moved, np.cumsum(grid.shape[:-2]))):
        curves[term.bases[side]] = curves[term.bases[side]] + lines[side].spread @ part
        grid = grid - np.expand_dims(part, [other for other in range(len(lines)) if other != side])
    table = Table(tuple(each.column for each in term.bases), tuple(own.axis for own in lines), grid)
    shares = ((first * weights) @ rest.T).reshape(grid.shape[:-1])
    return lines, table, Support(shares, np.zeros((0, grid.shape[-1])))


def _along(cells: np.ndarray, side: int) -> np.ndarray:
    """The lines of one axis by everything else."""
    return np.moveaxis(cells, side, 0).reshape(cells.shape[side], -1)


def _fewest_knots(
    each: Basis, points: np.ndarray, costs: np.ndarray, spare: float, needed: Sequence[np.ndarray] = ()
) -> np.ndarray | None:
    """Knots are added where they save most, until straight lines between them lose under `spare` nats."""
    if not isinstance(each.axis, Knots):
        return None
    x, points, costs = each.axis.values, points[: each.axis.known], costs[: each.axis.known]
    first, last = np.flatnonzero(each.mass[: len(x)] > 0)[[0, -1]]
    kept = np.zeros(len(x), bool)
    kept[np.concatenate([[first, last], *needed])] = True
    kept[[0, -1]] |= ~np.isclose(points[[0, -1]], points[[first, last]], atol=0).all(axis=1)
    while True:
        knots = np.flatnonzero(kept)
        place = np.interp(x, x[knots], np.arange(len(knots)))
        left = np.minimum(place.astype(int), len(knots) - 2)
        straight = points[knots[left]] + (place - left)[:, None] * np.diff(points[knots], axis=0)[left]
        losses = (costs * (points - straight) ** 2).sum(axis=1) * ~kept
        if not losses.sum() > spare:
            return knots
        kept[losses.argmax()] = True


def _repaired(points: np.ndarray, shares: np.ndarray, pairs: Sequence[np.ndarray], sign: int) -> np.ndarray:
    """Each step is made just steep enough to outweigh its pairs' steps the other way, and rounding."""
    needed = np.maximum(-sum((sign * np.diff(grid, axis=0)).min(axis=1) for grid in pairs), 0)
    steps = np.maximum(sign * np.diff(points), needed * (1 + 1e-9))
    repaired = np.r_[0, sign * np.cumsum(steps)]
    return np.asarray(repaired + shares @ (points - repaired) / shares.sum())


def _errors(fit: Fit, each: Term, lines: np.ndarray) -> np.ndarray:
    """The posterior standard deviation of the term's curve."""
    span = fit.design.spans[each]
    if isinstance(each, SparseBasis):
        return np.bincount(fit.labels, fit.label_errors, span.stop)[span]
    own = slice(*fit.dense.searchsorted([span.start, span.stop]))
    shapes = each.shapes if isinstance(each, Basis) else each.factors[0] * each.scales
    shapes = shapes[np.ix_(lines, fit.dense[own] - span.start)]
    return np.asarray(_WIDER * np.linalg.norm(fit.root[:, own] @ shapes.T, axis=0))
