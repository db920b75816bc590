"""Columns that the fit sees otherwise than the user: offsets, and ordered labels under a constraint."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.errors import DataError
from wekaplugin.gam.problem import Constraints, Rows
from wekaplugin.gam.tabulation import Points
from wekaplugin.model.axes import Labels, Steps
from wekaplugin.model.sums import Offset
from wekaplugin.model.support import Support
from wekaplugin.model.tables import Table


def refuse_rows(is_wrong: np.ndarray, cells: np.ndarray, name: str, places: np.ndarray, rule: str) -> None:
    if is_wrong.any():
        cell = "blank" if np.isnan(cells[row := is_wrong.argmax()]) else f"{cells[row]:g}"
        raise DataError(f"{name!r} is {cell} in row {places[row] + 1:,}, but {rule}")


def check_offsets(
    data: Dataset, offsets: Mapping[int, bool], places: np.ndarray, y: np.ndarray | None
) -> None:
    """Only training rows have targets `y`. A new row may leave its offset blank."""
    for j, is_exposure in offsets.items():
        x, name = data.column(j), data.attributes[j].name
        refuse_rows((x < 0) & is_exposure, x, name, places, "an exposure cannot be negative")
        if y is not None:
            refuse_rows(np.isnan(x), x, name, places, "every training row needs one")
            rule = "its target is not 0: there can be no claim with no exposure"
            refuse_rows((x == 0) & (y != 0) & is_exposure, x, name, places, rule)


def with_offsets(rows: Rows, offsets: Mapping[int, bool]) -> tuple[Rows, float]:
    """And the offsets' level, which has been taken off them."""
    if not offsets:
        return rows, 0.0

    def added(rows: Rows) -> np.ndarray:
        return np.asarray(
            np.sum([Offset((j,), flag).of(rows.column(j)) for j, flag in offsets.items()], axis=0)
        )

    is_exposure, peak = any(offsets.values()), (found := added(rows)).max()
    level = peak + np.log(rows.mean(np.exp(found - peak))) if is_exposure else rows.mean(found)
    return rows.changed(lambda x: replace(x, offset=added(x) - level, is_exposure=is_exposure)), float(level)


def as_ranks(
    rows: Rows, asked: Constraints, attributes: Sequence[Attribute], *, is_card: bool
) -> tuple[Rows, Constraints]:
    """Labels that may only raise or lower the total become numbers, with a step for each."""
    ranked = [j for j in asked.signs if rows.is_nominal[j]]
    if not ranked:
        return rows, asked

    def as_numbers(rows: Rows) -> Rows:
        X, is_nominal = rows.X.copy(), rows.is_nominal.copy()
        X[:, ranked], is_nominal[ranked] = np.where(X[:, ranked] < 0, np.nan, X[:, ranked]), False
        return replace(rows, X=X, is_nominal=is_nominal)

    cuts = {j: tuple(np.arange(len(attributes[j].labels) - 1) + 0.5) for j in ranked if not is_card}
    return rows.changed(as_numbers), replace(asked, cuts={**asked.cuts, **cuts})


def as_labels(points: Points, attributes: Sequence[Attribute]) -> Points:
    """Undo `as_ranks`."""

    def undone(table: Table, support: Support) -> tuple[Table, Support]:
        for side, (axis, attribute) in enumerate(zip(table.axes, table.sides(attributes), strict=True)):
            if attribute.is_nominal and isinstance(axis, Steps):
                codes = np.arange(float(len(attribute.labels)))
                labels = Labels(codes, axis.locate(codes)[0][0].astype(np.int32))
                axes = (*table.axes[:side], labels, *table.axes[side + 1 :])
                table = replace(table, axes=axes, points=np.insert(table.points, -1, 0, side))
                errors = np.insert(support.errors, -1, 0, 0) if len(axes) == 1 else support.errors
                support = Support(np.insert(support.shares, -1, 0, side), errors)
        return table, support

    found = list(map(undone, points.tables, points.supports))
    return Points(points.base, tuple(each for each, _ in found), tuple(each for _, each in found))


def with_habits(data: Dataset, special: Mapping[int, tuple[float, ...]]) -> tuple[Attribute, ...]:
    """The header, with what a reader of its tables needs to know."""
    cells = data.values.tocsc() if data.is_sparse else data.values
    found = list(data.attributes)
    for j, attribute in enumerate(found):
        x = cells.data[cells.indptr[j] : cells.indptr[j + 1]] if data.is_sparse else cells[:, j]
        is_flag = attribute.kind == "numeric" and all(
            (np.isnan(v) | (v == 0) | (v == 1)).all() for v in (x[:50], x)
        )
        habits = replace(attribute.habits, is_flag=is_flag, special=special.get(j, ()))
        found[j] = replace(attribute, habits=habits)
    return tuple(found)
