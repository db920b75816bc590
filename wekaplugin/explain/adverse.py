"""The reasons for a refusal: the terms on which a row lost most points from their best lines."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io.reading import open_table, read_table
from wekaplugin.data.io.source import Format, ReadingPlan
from wekaplugin.data.schema.texts import cell_texts
from wekaplugin.errors import DataError, OptionError
from wekaplugin.explain.points import PointsModel
from wekaplugin.model.expression import Values, linear, named, whole

_STEPS = 1e8  # in the greatest loss. Languages that differ in their last digits must agree on a tie.


@dataclass(frozen=True, eq=False)
class Adverse:
    """A table loses `sign` * (its points - its one of `bests`). `texts` has its wording and code."""

    most: int
    sign: int
    bests: np.ndarray
    unit: float
    texts: Mapping[str, Sequence[str]]

    @classmethod
    def of(cls, view: PointsModel, most: int, codes: Any = None) -> Self:
        if view.link.shown > 1 or not view.supports:
            raise OptionError(
                "reasons against a row need a Pooled model with one total, and a table of points"
            )
        if most < 1:
            raise OptionError(f"the number of reasons must be at least 1, not {most}")
        sign = -1 if view.link.is_score else 1
        seen = [
            sign * t.points[..., 0][s.shares > 0] for t, s in zip(view.tables, view.supports, strict=True)
        ]
        texts = {"reason": view.names[: len(seen)]} if codes is None else _worded(view, codes)
        unit = 10 ** np.ceil(np.log10(max(map(np.ptp, seen)) or 1)) / _STEPS
        return cls(most, sign, sign * np.array([each.min() for each in seen]), float(unit), texts)

    @property
    def names(self) -> list[str]:
        return [f"{stem}_{rank}" for rank in range(1, self.most + 1) for stem in (*self.texts, "points_lost")]

    def ranked(self, points: Sequence[Values]) -> list[tuple[Values, Values]]:
        """For each rank: the table's position, and its loss. With no further reason, that is one too many."""
        losses = [
            named("loss", whole(linear(-self.sign * best / self.unit, [self.sign / self.unit], [own])))
            for own, best in zip(points, self.bests.tolist(), strict=False)
        ]
        found, none = [], len(losses)
        for _ in range(self.most):
            peak = named("greatest loss", reduce(np.maximum, losses, 0))
            first = reduce(np.minimum, (np.where(x >= peak, at, none) for at, x in enumerate(losses)))
            found.append((place := named("reason", np.where(peak >= 1, first, none)), peak / (1 / self.unit)))
            losses = [np.where(np.equal(place, at), 0, x) for at, x in enumerate(losses)]
        return found

    def columns_for(self, points: np.ndarray) -> Dataset:
        """`points` is as from `PointsModel.read`."""
        kinds, cells, none = [], [], len(self.bests)
        for place, loss in self.ranked(list(points[..., 0].T)):
            for texts in self.texts.values():
                kinds.append(("string", labels := tuple(dict.fromkeys(texts))))
                cells.append(np.r_[list(map(labels.index, texts)), np.nan][place])
            kinds.append(("numeric", ()))
            cells.append(np.where(place < none, loss, np.nan))
        header = tuple(Attribute(name, *kind) for name, kind in zip(self.names, kinds, strict=True))  # type: ignore[arg-type]
        return Dataset(header, np.column_stack(cells), np.ones(len(points)))


def _worded(view: PointsModel, codes: Any) -> dict[str, list[str]]:
    """A pair or a subtotal that is not listed takes the entry of its first attribute that is."""
    source = os.fspath(codes) if isinstance(codes, str | os.PathLike) else None
    given = (
        _read(source)
        if source
        else {k: [v] if isinstance(v, str) else list(map(str, v)) for k, v in codes.items()}
    )
    if unknown := [name for name in given if name not in {*view.names, *(a.name for a in view.attributes)}]:
        raise DataError(f"the model has no attribute or term {unknown[0]!r}", source)
    entries = []
    for name, own in zip(view.names[: len(view.tables)], view.terms, strict=False):
        if not (listed := [given[key] for key in (name, *own) if key in given]):
            raise DataError(f"there is no reason for {name!r}, which the model uses", source)
        entries.append(listed[0])
    has_codes = all(len(entry) > 1 for entry in entries)
    return {"reason": [x[-1] for x in entries]} | (
        {"reason_code": [x[0] for x in entries]} if has_codes else {}
    )


def _read(path: str) -> dict[str, list[str]]:
    with open_table(path, Format(header_line=1, missing="")) as table:
        data = read_table(table, ReadingPlan(unused=frozenset(range(len(table.names)))))
    if len(data.attributes) not in (2, 3):
        raise DataError("its columns must be an attribute, a code if you like, and a wording", path)
    columns = [cell_texts(attribute, data.column(j)) for j, attribute in enumerate(data.attributes)]
    found: dict[str, list[str]] = {}
    for line, (name, *rest) in enumerate(zip(*columns, strict=True), 2):
        if name in found or not all(rest):
            raise DataError(f"{name!r} is listed twice" if name in found else "a cell is empty", path, line)
        found[name] = rest
    return found
