"""Tables of one or two attributes, read for very many rows. The sums equal `Table.read`'s bit for bit."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wekaplugin.compiling import kernel
from wekaplugin.model.axes import Axis, Knots
from wekaplugin.model.tables import Table


class Places(NamedTuple):
    """Each row lies `ahead` of the way from line `left` to the next, of an axis with so many `lines`."""

    left: np.ndarray
    ahead: np.ndarray
    lines: int

    @classmethod
    def of(cls, axis: Axis, x: np.ndarray, dtype: Any = np.float64) -> "Places":
        left, ahead = np.empty(len(x), np.int32), np.zeros(len(x))
        if isinstance(axis, Knots):
            _locate(axis.values, np.ascontiguousarray(x), left, ahead)
            if axis.special:
                left[:], ahead[:] = np.where(apart := axis.apart(x), apart, left), ahead * (apart == 0)
        else:
            left[:] = axis.locate(x)[0][0]
        return cls(left, ahead.astype(dtype, copy=False), axis.lines)


def add_tables(tables: Sequence[Table], column: Callable[[int], np.ndarray], totals: np.ndarray) -> None:
    """`column` gives an attribute's cells."""
    for table in tables:
        cells = list(map(column, table.columns))
        if len(table.axes) > 2:
            totals += table.read(np.column_stack(cells))
        else:
            add_points(table.points, list(map(Places.of, table.axes, table.along(cells))), totals)


def add_points(points: np.ndarray, places: Sequence[Places], totals: np.ndarray) -> None:
    """To `totals`, which is rows by totals."""
    padded = np.pad(points, [(0, 1)] * len(places) + [(0, 0)])
    if len(places) == 1:
        _add_lines(padded, *places[0][:2], totals)
    else:
        _add_grid(padded, *places[0][:2], *places[1][:2], totals)


def add_cells(values: np.ndarray, places: Sequence[Places]) -> np.ndarray:
    """The transpose of reading a table: the sum of the rows' `values` that falls on each line or cell."""
    sums = np.zeros([each.lines + 1 for each in places])
    if len(places) == 1:
        _spread_lines(values, *places[0][:2], sums)
        return sums[:-1]
    _spread_grid(values, *places[0][:2], *places[1][:2], sums)
    return sums[:-1, :-1]


@kernel(error_model="numpy")
def _locate(knots: np.ndarray, x: np.ndarray, left: np.ndarray, ahead: np.ndarray) -> None:
    for start in range(
        0, len(x), 512
    ):  # a block stays in the cache, and counting vectorises where search does not
        inside, found = (
            np.minimum(np.maximum(x[start : start + 512], knots[0]), knots[-1]),
            left[start : start + 512],
        )
        found[:] = 0
        for at in range(1, len(knots) - 1):
            knot = knots[at]
            for row in range(len(inside)):
                found[row] += inside[row] >= knot
        for row in range(len(inside)):
            at = found[row]
            if np.isnan(inside[row]):
                found[row] = len(knots)
            else:
                ahead[start + row] = (inside[row] - knots[at]) / (knots[at + 1] - knots[at])


@kernel
def _add_lines(points: np.ndarray, left: np.ndarray, ahead: np.ndarray, totals: np.ndarray) -> None:
    for total in range(totals.shape[1]):
        for row in range(len(left)):
            at, share = left[row], ahead[row]
            totals[row, total] += points[at, total] * (1 - share) + points[at + 1, total] * share


@kernel
def _add_grid(
    points: np.ndarray,
    top: np.ndarray,
    down: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    totals: np.ndarray,
) -> None:
    for total in range(totals.shape[1]):
        for row in range(len(left)):
            i, j, u, v = top[row], left[row], down[row], right[row]
            upper = points[i, j, total] * (1 - u) * (1 - v) + points[i, j + 1, total] * (1 - u) * v
            totals[row, total] += (
                upper + points[i + 1, j, total] * u * (1 - v) + points[i + 1, j + 1, total] * u * v
            )


@kernel
def _spread_lines(values: np.ndarray, left: np.ndarray, ahead: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(left)):
        sums[left[row]] += values[row] * (1 - ahead[row])
        sums[left[row] + 1] += values[row] * ahead[row]


@kernel
def _spread_grid(
    values: np.ndarray,
    top: np.ndarray,
    down: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row in range(len(left)):
        i, j, v = top[row], left[row], right[row]
        upper, lower = values[row] * (1 - down[row]), values[row] * down[row]
        sums[i, j] += upper * (1 - v)
        sums[i, j + 1] += upper * v
        sums[i + 1, j] += lower * (1 - v)
        sums[i + 1, j + 1] += lower * v
