"""What an edit does to the rest of a model: to the shares of the rows, the last table and the constraints."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from wekaplugin.gam.terms.lookups import read_lines
from wekaplugin.model.axes import Axis, Knots, Labels, Steps
from wekaplugin.model.model import Model
from wekaplugin.model.quantiles import ExactLink, TableLink
from wekaplugin.model.support import Support
from wekaplugin.model.tables import Table

Tabled = tuple[Table, Support]


def reshaped(
    old: Tabled | None, columns: tuple[int, ...], axes: tuple[Axis, ...], points: np.ndarray, totals: int
) -> Tabled:
    """A table of these `points`. Other totals, its shares and its errors are read from the old one."""
    shape = points.shape[:-1]
    if old is None:
        table = Table(columns, axes, np.pad(points, [(0, 0)] * len(axes) + [(0, totals - points.shape[-1])]))
        return table, Support(
            np.full(shape, 1 / np.prod(shape)), np.zeros((shape[0] * (len(axes) == 1), totals))
        )
    (table, support), regrouped = old, list(axes)
    for side, (before, after) in enumerate(zip(table.axes, axes, strict=True)):
        if isinstance(after, Labels):  # those that shared a line still do, unless their points now differ
            own = np.moveaxis(points, side, 0)[:-2].reshape(after.known, -1)
            keys = np.column_stack([before.locate(after.codes)[0][0], own])
            _, first, groups = np.unique(keys, return_index=True, return_inverse=True, axis=0)
            regrouped[side] = Labels(after.codes, groups.ravel().astype(np.int32))
            points = points.take([*first, -2, -1], side)
    hidden = _moved(table.points[..., points.shape[-1] :], list(map(_reading, table.axes, regrouped)))
    shares = _moved(support.shares, [_reading(*each).T for each in zip(regrouped, table.axes, strict=True)])
    errors = _reading(table.axes[0], regrouped[0]) @ support.errors if len(axes) == 1 else support.errors
    return replace(table, axes=tuple(regrouped), points=np.concatenate([points, hidden], axis=-1)), Support(
        shares, errors
    )


def _typical(axis: Axis) -> np.ndarray:
    """A value on each line."""
    if isinstance(axis, Labels):
        return np.r_[[codes[0] for codes in axis.members], -1, np.nan]
    assert isinstance(axis, Knots | Steps)
    known = axis.values if isinstance(axis, Knots) else np.r_[axis.cuts, np.finfo(float).max]
    return np.r_[known, axis.special, np.nan]


def _reading(axis: Axis, reader: Axis) -> np.ndarray:
    """The lines of `reader` by those of `axis`: how much the value of one takes of the other."""
    return read_lines(np.eye(axis.lines), axis.locate(_typical(reader))).T


def _moved(cells: np.ndarray, matrices: Sequence[np.ndarray]) -> np.ndarray:
    for side, matrix in enumerate(matrices):
        cells = np.moveaxis(np.tensordot(matrix, cells, (1, side)), 0, side)
    return cells


def broken_step(tables: Sequence[Table], j: int, sign: int) -> tuple[Table, int] | None:
    """Where some row's total would go the wrong way with attribute j: the table to blame, and its line."""
    own = [(table, table.columns.index(j)) for table in tables if j in table.columns]
    axes = [table.axes[side] for table, side in own if len(table.axes) == len(table.columns)]
    marks = (axis.codes if isinstance(axis, Labels) else _typical(axis)[: axis.known] for axis in axes)
    values = reduce(np.union1d, marks, np.zeros(0))
    if not any(isinstance(axis, Labels) for axis in axes):
        values = np.union1d(values, np.nextafter(values[:-1], np.inf))
    rises = []
    for (table, side), axis in zip(own, axes, strict=False):
        lines = np.moveaxis(table.points[..., 0], side, 0).reshape(axis.lines, -1)
        rises.append(
            (sign * np.diff(read_lines(lines, replace(axis, **_no_codes(axis)).locate(values)))).min(axis=0)
        )
    slack = 1e-9 * sum(np.abs(table.points[..., 0]).max() for table, _ in own)
    if len(values) < 2 or not (is_broken := np.sum(rises, axis=0) < -slack).any():
        return None
    at = np.argmin([each[step := is_broken.argmax()] for each in rises])
    marked = _typical(axes[at])[: axes[at].known]
    is_labels = isinstance(axes[at], Labels)
    return own[at][0], int(
        axes[at].locate(values[step + 1 :])[0][0][0] if is_labels else marked.searchsorted(values[step + 1])
    )


def _no_codes(axis: Axis) -> dict[str, tuple[float, ...]]:
    return {} if isinstance(axis, Labels) else {"special": ()}


def with_link_for(model: Model, tables: Sequence[Table]) -> Model:
    """A last table is level beyond its ends, so it is carried on to the totals that a row can now have."""
    if not isinstance(link := model.prior, TableLink):
        return model
    widened = tuple(table for table in link.widening.tables if table.columns[0] in model.used)
    link = replace(link, widening=replace(link.widening, tables=widened))
    for end, inner, extreme in ((0, 1, np.min), (-1, -2, np.max)) * (not isinstance(link, ExactLink)):
        total = link.base[0] + sum(extreme(table.points[..., 0]) for table in tables)
        ahead = (total - link.totals[end]) / (link.totals[end] - link.totals[inner])
        if ahead > 1e-3:
            moved = ahead * (link.predictions[end] - link.predictions[inner])
            lines = {
                "totals": total,
                "predictions": link.predictions[end] + moved,
                "quantiles": link.quantiles[end] + moved,
            }
            place = len(link.totals) * -end
            link = replace(
                link, **{name: np.insert(getattr(link, name), place, x, 0) for name, x in lines.items()}
            )
            link = replace(link, predictions=np.clip(link.predictions, link.low, link.high))
    return replace(model, prior=link)
