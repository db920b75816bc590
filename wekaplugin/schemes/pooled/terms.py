"""From coefficients to the tables that a person reads: few lines, centred, and pairs that only interact."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from wekaplugin.model.support import Support
from wekaplugin.model.tables import Axis, Knots, Lookup, Table
from wekaplugin.schemes.pooled.design import Pair
from wekaplugin.schemes.pooled.fitting import Fit
from wekaplugin.schemes.pooled.inputs import Input, line_sums, read_lines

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

    def reach(self) -> tuple[float, float]:
        """The least and greatest first total that any row could have."""
        low, high = (sum(end(table.points[..., 0]) for table in self.tables) for end in (np.min, np.max))
        return self.base[0] + low, self.base[0] + high

    def times(self, units: np.ndarray | float) -> Self:
        tables = tuple(replace(table, points=table.points * units) for table in self.tables)
        supports = tuple(replace(each, errors=each.errors * units) for each in self.supports)
        return type(self)(self.base * units, tables, supports)


@dataclass(frozen=True, eq=False)
class _Lines:
    """Some of an input's lines. `spread` is all its lines by these, and interpolates between them."""

    kept: np.ndarray
    axis: Axis
    spread: np.ndarray

    @classmethod
    def of(cls, each: Input, knots: np.ndarray | None = None) -> Self:
        if knots is None or not isinstance(each.axis, Knots):
            return cls(np.arange(each.axis.lines), each.axis, np.eye(each.axis.lines))
        axis = Knots(each.axis.values[knots])
        spread = read_lines(np.eye(axis.lines), axis.locate(np.r_[each.axis.values, np.nan])).T
        return cls(np.r_[knots, len(spread) - 1], axis, spread)


def tabulate(fits: Sequence[Fit], weights: np.ndarray, signs: Mapping[int, int]) -> Points:
    """A total for each fit, with terms centred under the rows' `weights`. `signs` hold for the first."""
    design = fits[0].design
    coefficients = np.column_stack(
        [np.pad(f.coefficients, (0, design.width - len(f.coefficients))) for f in fits]
    )
    used = [term for term, span in design.spans.items() if coefficients[span].any()]
    pairs = [term for term in used if isinstance(term, Pair)]
    inputs = [each for each in design.inputs if each in used or any(each in pair.inputs for pair in pairs)]
    weights = weights / weights.sum()
    stakes = np.column_stack([fit.slopes(fit.totals)[1] / fit.noise / 2 for fit in fits])
    stakes += 0.02 * stakes.mean(axis=0)  # a row that the model is sure of still counts
    spare = 0.03 + 0.001 * sum(max(fit.response.loss(fit.totals), 0) / fit.noise for fit in fits) / max(
        len(used), 1
    )
    curves = {each: each.shapes @ coefficients[design.spans[each]] for each in inputs}

    grids = {}
    for pair in pairs:
        grid = np.stack([pair.points(own) for own in coefficients[design.spans[pair]].T], axis=-1)
        lookups = [design.lookups[each] for each in pair.inputs]
        grids[pair] = _pair_table(pair, grid, lookups, weights, stakes, spare, curves)

    base, found = coefficients[0].copy(), []
    for each in inputs:
        own = [(pair.inputs.index(each), *grids[pair]) for pair in pairs if each in pair.inputs]
        sign, lookup = signs.get(each.column, 0), design.lookups[each]
        needed = [lines[side].kept[:-1] for side, lines, *_ in own] if sign else []
        line_stakes = np.column_stack([line_sums(each.axis, lookup, column) for column in stakes.T])
        lines = _Lines.of(each, _fewest_knots(each, curves[each], line_stakes, spare, needed, is_own=True))
        points, shares = curves[each][lines.kept], line_sums(each.axis, lookup, weights) @ lines.spread
        if sign:
            beside = [
                along[side].spread[lines.kept] @ np.moveaxis(t.points[..., 0], side, 0)
                for side, along, t, _ in own
            ]
            points[:-1, 0] = _repaired(points[:-1, 0], shares[:-1], beside, sign)
        # What was never seen, a blank or a new label, is no evidence: it stays at zero.
        is_seen = (shares > 0) | (np.arange(len(shares)) < len(shares) - each.unknown_lines)
        base += (centre := shares @ points)
        left_out = np.sqrt(each.mass @ (curves[each] - lines.spread @ points) ** 2)  # with the other knots
        errors = np.hypot(np.column_stack([_errors(fit, each, lines.kept) for fit in fits]), left_out)
        table = Table((each.column,), (lines.axis,), (points - centre) * is_seen[:, None])
        found.append((table, Support(shares, errors)))
    found += [(table, support) for _, table, support in grids.values()]
    return Points(base, tuple(table for table, _ in found), tuple(support for _, support in found))


def _pair_table(
    pair: Pair,
    grid: np.ndarray,
    lookups: Sequence[Lookup],
    weights: np.ndarray,
    stakes: np.ndarray,
    spare: float,
    curves: dict[Input, np.ndarray],
) -> tuple[list[_Lines], Table, Support]:
    """What either attribute can express alone is moved into its curve, among `curves`."""
    cell_stakes = np.stack([_cell_sums(grid.shape[:2], lookups, column) for column in stakes.T], axis=-1)
    lines = [
        _Lines.of(
            each,
            _fewest_knots(each, np.moveaxis(grid, side, 0), np.moveaxis(cell_stakes, side, 0), spare / 2),
        )
        for side, each in enumerate(pair.inputs)
    ]
    grid = grid[np.ix_(*(each.kept for each in lines))]
    first, second = (read_lines(own.spread, lookup).T for own, lookup in zip(lines, lookups, strict=True))
    values = np.column_stack(
        [((first @ grid[..., total]) * second).sum(axis=1) for total in range(grid.shape[2])]
    )
    both = np.hstack([first, second])
    gram = (both.T * weights) @ both
    ridge = np.diag(1e-3 * gram.diagonal() + 1e-12)  # two attributes that go together could offset each other
    left, right = np.split(np.linalg.solve(gram + ridge, (both.T * weights) @ values), [first.shape[1]])
    left = left + weights @ (values - first @ left - second @ right)
    for each, own, moved in zip(pair.inputs, lines, (left, right), strict=True):
        curves[each] = curves[each] + own.spread @ moved
    columns, axes = tuple(each.column for each in pair.inputs), tuple(each.axis for each in lines)
    table = Table(columns, axes, grid - left[:, None] - right)
    return lines, table, Support((first.T * weights) @ second, np.zeros((0, grid.shape[2])))


def _cell_sums(shape: tuple[int, ...], lookups: Sequence[Lookup], values: np.ndarray) -> np.ndarray:
    sums = np.zeros(shape[0] * shape[1])
    for (row, down), (column, across) in product(*lookups):
        own = values * (1 if down is None else down) * (1 if across is None else across)
        sums += np.bincount(row * shape[1] + column, own, len(sums))
    return sums.reshape(shape)


def _fewest_knots(
    each: Input,
    points: np.ndarray,
    stakes: np.ndarray,
    spare: float,
    needed: Sequence[np.ndarray] = (),
    *,
    is_own: bool = False,
) -> np.ndarray | None:
    """Knots are added where they save most, until straight lines between them lose under `spare` nats."""
    if not isinstance(each.axis, Knots):
        return None
    x = each.axis.values
    points, stakes = points[:-1].reshape(len(x), -1), stakes[:-1].reshape(len(x), -1)
    first, last = np.flatnonzero(each.mass[:-1] > 0)[[0, -1]]
    kept = np.zeros(len(x), bool)
    kept[np.concatenate([[first, last], *needed])] = True
    if is_own:
        kept[[0, -1]] |= (points[[0, -1]] != points[[first, last]]).any(axis=1)
    while True:
        knots = np.flatnonzero(kept)
        place = np.interp(x, x[knots], np.arange(len(knots)))
        left = np.minimum(place.astype(int), len(knots) - 2)
        straight = points[knots[left]] + (place - left)[:, None] * np.diff(points[knots], axis=0)[left]
        losses = (stakes * (points - straight) ** 2).sum(axis=1) * ~kept
        if not losses.sum() > spare:
            return knots
        kept[losses.argmax()] = True


def _repaired(points: np.ndarray, shares: np.ndarray, pairs: Sequence[np.ndarray], sign: int) -> np.ndarray:
    """Each step is made just steep enough to outweigh its pairs' steps the other way, and rounding."""
    needed = np.maximum(-sum((sign * np.diff(grid[:-1], axis=0)).min(axis=1) for grid in pairs), 0)
    steps = np.maximum(sign * np.diff(points), needed * (1 + 1e-9))
    repaired = np.r_[0, sign * np.cumsum(steps)]
    return np.asarray(repaired + shares @ (points - repaired) / shares.sum())


def _errors(fit: Fit, each: Input, lines: np.ndarray) -> np.ndarray:
    """The posterior standard deviation of the attribute's own curve."""
    span = fit.design.spans[each]
    own = slice(*fit.awake.searchsorted([span.start, span.stop]))
    shapes = each.shapes[np.ix_(lines, fit.awake[own] - span.start)]
    return np.asarray(_WIDER * np.linalg.norm(fit.root[:, own] @ shapes.T, axis=0))
