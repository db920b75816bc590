"""All lines of a points model as one long table, which a person can read and edit."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.words import ANY_TEXT, BLANK
from wekaplugin.model.axes import Axis, Knots, Labels, Steps

BASE = "(base)"
COLUMNS = ("term", "line", "value", "line_2", "value_2", "class", "points", "share")


def long_table(view: PointsModel) -> pd.DataFrame:
    """A `line` is "at" a knot, "up to" a cut, "above", "label", "other", "code", "blank" or "word"."""
    classes = view.favoured if view.link.shown > 1 else [None]
    rows: list[tuple[Any, ...]] = []

    def add(term: str, sides: list[Any], points: np.ndarray, share: float) -> None:
        keys = [*sides, None, None][:4]
        rows.extend((term, *keys, name, x, share) for name, x in zip(classes, points.tolist(), strict=False))

    add(BASE, ["base", None], view.link.base, 1.0)
    for at, (table, support) in enumerate(zip(view.tables, view.supports, strict=True)):
        for cell in product(*map(lines_of, table.axes, view.sides(at))):
            place = tuple(line for line, *_ in cell)
            add(
                view.names[at],
                [key for _, *keys in cell for key in keys],
                table.points[place],
                support.shares[place],
            )
    for name, text in zip(view.names[len(view.tables) :], view.model.texts, strict=False):
        for word, points, share in zip([*text.words, ANY_TEXT, BLANK], text.points, text.shares, strict=True):
            add(name, ["word", word], points, share)
    found = pd.DataFrame(rows, columns=COLUMNS, dtype=object).astype({"points": float, "share": float})
    return found if view.link.shown > 1 else found.drop(columns="class")


def lines_of(axis: Axis, attribute: Attribute) -> list[tuple[int, str, Any]]:
    """Each one's place in the table, its kind and its value. A group of labels gives one for each."""
    if isinstance(axis, Labels):
        found = [
            (k, "label", attribute.labels[int(c)])
            for k, c in zip(axis.groups.tolist(), axis.codes, strict=True)
        ]
        return [*found, (axis.known, "other", None), (axis.lines - 1, "blank", None)]
    assert isinstance(axis, Knots | Steps)
    kind, marks = ("at", axis.values) if isinstance(axis, Knots) else ("up to", axis.cuts)
    values = (
        [pd.Timestamp(round(x), unit="ms") for x in marks] if attribute.kind == "date" else marks.tolist()
    )
    keys = [(kind, value) for value in values] + [("above", None)] * isinstance(axis, Steps)
    keys += [*(("code", code) for code in axis.special), ("blank", None)]
    return [(line, *key) for line, key in enumerate(keys)]
