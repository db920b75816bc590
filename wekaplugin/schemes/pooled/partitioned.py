"""From a table's partitions: its header, the sample that a fit in memory would draw, and passes over it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wekaplugin.data.checks.codes import codes_in
from wekaplugin.data.checks.personal import without_personal_labels
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.partitions import Partition, Partitions
from wekaplugin.data.schema.alignment import align
from wekaplugin.data.schema.spellings import java_number
from wekaplugin.errors import DataError
from wekaplugin.estimator import inputs
from wekaplugin.estimator.base import ranges_of
from wekaplugin.estimator.classes import encode_classes
from wekaplugin.estimator.names import column_keys, column_names
from wekaplugin.gam.fit.finishing import class_rates
from wekaplugin.gam.policy import MOST_CLASSES
from wekaplugin.gam.problem import Rows, Whole

_SURE_ROWS, _MOSTLY = 50_000, 0.9  # so many rows, of which this share have labels of their own


class _Usable(NamedTuple):
    """The rows of a partition that have a target and a weight, and their `places` in it."""

    data: Dataset
    target: Attribute
    y: np.ndarray
    places: np.ndarray
    codes: Counter[float]


@dataclass(frozen=True)
class Reader:
    """It leaves out targets that are `codes`. Given a `header`, it gives every partition that one."""

    categorical_features: Any
    has_classes: bool
    codes: tuple[float, ...] = ()
    header: tuple[Attribute, ...] = ()

    def usable(self, part: Partition) -> _Usable:
        table = inputs.as_table(part.X, accept_sparse=False)
        names = column_names(table) or [f"x{j}" for j in range(table.shape[1])]
        nominal = inputs.nominal_columns(self.categorical_features, table, names)
        if isinstance(table, pd.DataFrame):  # identifiers are slow to read, and tell nothing
            table = table.copy(deep=False)
            for j in (j for j, each in enumerate(self.header) if each.is_nominal and not each.labels):
                table.isetitem(j, np.full(len(table), np.nan))
        data = inputs.encode_weights(part.weights, inputs.encode(table, names, nominal, order="F"))
        data = align(data, self.header) if self.header else data
        target, y = (
            encode_classes(part.y, "PooledNB")[:2]
            if self.has_classes
            else inputs.encode_numeric_target(part.y)
        )
        is_known, is_code = ~np.isnan(y) & (data.weights > 0), np.isin(y, self.codes)
        places, codes = np.flatnonzero(is_known & ~is_code), Counter(y[is_known & is_code].tolist())
        return _Usable(data.take(places) if len(places) < len(y) else data, target, y[places], places, codes)


@dataclass(frozen=True)
class _Survey:
    """Of one partition. `counts` has the rows of each label, by column, but for a column of identifiers."""

    given: int
    rows: int
    header: tuple[Attribute, ...]
    is_blank: np.ndarray
    counts: Mapping[int, pd.Series]
    target: Attribute
    classes: Counter[str]
    extremes: tuple[tuple[float, int], ...]
    """The least target and minus the greatest, with the first place of each."""
    weights: np.ndarray
    """Their sum, and that of their squares."""
    codes: Counter[float]
    keys: Sequence[str] | None
    """None if its columns have names."""


@dataclass(frozen=True)
class LongTable:
    """`labels` is as for a `Whole`, by column. Weights times `unit` add up to the evidence."""

    parts: Partitions
    reader: Reader
    rows: int
    weight: float
    unit: float
    labels: Mapping[int, tuple[np.ndarray, np.ndarray]]
    ranges: np.ndarray
    codes: Mapping[float, int]
    keys: Sequence[str] | None

    def whole(self, target: Attribute, exposures: Sequence[int]) -> Whole:
        reading, parts = partial(_rows, self.reader, target, exposures, self.unit), self.parts

        def summed(function: Callable[[Rows], np.ndarray]) -> np.ndarray:
            return np.asarray(parts.summed(lambda part: function(reading(part))))

        return Whole(self.rows, self.weight, summed, self.labels.__getitem__)


@dataclass(frozen=True, eq=False)
class Sample(Dataset):
    """Some rows of a `table`, which has them at these `places`."""

    table: LongTable = field(kw_only=True)
    places: np.ndarray = field(kw_only=True)


Check = Callable[[Dataset, np.ndarray, Attribute, np.ndarray], Dataset]
"""Raises about a partition's rows at their places in the table, and gives their attributes' habits."""


def sampled(
    parts: Partitions,
    reader: Reader,
    most: float,
    seed: int,
    checker: Callable[[Sequence[Attribute], Attribute], Check],
) -> tuple[Sample, pd.Series]:
    """About `most` rows and their targets, in two passes."""
    surveys = parts.each(partial(_surveyed, reader))
    if not (rows := sum(each.rows for each in surveys)):
        raise DataError("there is no row with a known target and a weight above zero")
    header, labels = _header(surveys, rows)
    classes = sum((each.classes for each in surveys), Counter[str]())
    target = replace(next(each.target for each in surveys if each.rows), labels=tuple(classes))
    if len(classes) > MOST_CLASSES:
        raise DataError(
            f"{target.name!r} has {len(classes):,} classes, but PooledNB takes at most {MOST_CLASSES}"
        )
    sizes = np.array([*classes.values()] or [rows])
    rates = dict(zip(classes or [""], class_rates(sizes, most), strict=True))
    ends = [
        min((s.extremes[end][0], at, s.extremes[end][1]) for at, s in enumerate(surveys) if s.rows)
        for end in (0, 1)
    ]
    forced = [[place for _, own, place in ends if own == at and not classes] for at in range(len(surveys))]
    above = np.cumsum([(0, 0), *((each.rows, each.given) for each in surveys)], axis=0).tolist()
    drawing = partial(_drawn, replace(reader, header=header), checker(header, target), rates, seed)
    found, ys, places, ranges = zip(*filter(None, parts.each(drawing, above, forced)), strict=True)
    y = pd.concat(ys, ignore_index=True)
    if not classes and len(codes := codes_in(*inputs.encode_numeric_target(y))):
        return sampled(parts, replace(reader, codes=(*reader.codes, *codes)), most, seed, checker)
    weight, squares = np.sum([each.weights for each in surveys], axis=0)
    table = LongTable(
        parts, replace(reader, header=header), rows, weight**2 / squares, weight / squares, labels,
        np.column_stack([np.fmin.reduce(ranges)[:, 0], np.fmax.reduce(ranges)[:, 1]]),
        sum((each.codes for each in surveys), Counter[float]()), surveys[0].keys,
    )  # fmt: skip
    noted = tuple(
        min(own, key=lambda a: a.habits.is_flag) for own in zip(*(x.attributes for x in found), strict=True)
    )
    cells, weights = (
        np.concatenate([getattr(each, name) for each in found]) for name in ("values", "weights")
    )
    return Sample(noted, cells, weights, table=table, places=np.concatenate(places)), y


def _surveyed(reader: Reader, part: Partition) -> _Survey:
    data, target, y, _, codes = reader.usable(part)
    counts = {j: _counted(a, data.column(j)) for j, a in enumerate(data.attributes) if a.is_nominal}
    is_named = column_names(part.X) is not None
    return _Survey(
        len(part.y),
        len(y),
        tuple(replace(a, labels=a.labels if len(a.labels) < _SURE_ROWS else ()) for a in data.attributes),
        np.isnan(data.values).all(axis=0),
        {j: x for j, x in counts.items() if x.sum() < _SURE_ROWS or len(x) < _MOSTLY * x.sum()},
        replace(target, labels=()),
        Counter(_counted(target, y).to_dict() if reader.has_classes else {}),
        tuple((own.min(), int(own.argmin())) for own in (y, -y) if len(y)),
        np.array([data.weights.sum(), data.weights @ data.weights]),
        codes,
        None if is_named else column_keys(part.X),
    )


def _counted(attribute: Attribute, cells: np.ndarray) -> pd.Series:
    counts = np.bincount(cells[cells >= 0].astype(np.intp), minlength=len(attribute.labels))
    return pd.Series(counts, pd.Index(attribute.labels, dtype=object))[counts > 0]


def _header(
    surveys: Sequence[_Survey], rows: int
) -> tuple[tuple[Attribute, ...], dict[int, tuple[np.ndarray, np.ndarray]]]:
    """Without labels that would name a person. An empty column has no kind of its own."""
    header, labels = [], {}
    for j, first in enumerate(surveys[0].header):
        filled = [each for each in surveys if not each.is_blank[j]]
        attribute = filled[0].header[j] if filled else first
        if attribute.is_nominal:
            is_counted = filled and all(j in each.counts for each in filled)
            counts = (
                pd.concat([x.counts[j] for x in filled]).groupby(level=0).sum() if is_counted else pd.Series()
            )
            order = attribute.labels
            if any(each.header[j].labels != order for each in filled) or not order:
                order = tuple(sorted(counts.index, key=lambda text: (java_number(text) or 0, text)))
            cases = np.r_[counts.reindex(order, fill_value=0), rows - counts.sum()].astype(np.float64)
            cells = np.r_[np.arange(len(order)), np.nan][:, None]
            alone = Dataset((replace(attribute, labels=order),), cells, cases)
            alone = without_personal_labels(alone, cases, cases, 2)
            attribute, labels[j] = alone.attributes[0], (alone.column(0), cases)
        header.append(attribute)
    return tuple(header), labels


def _drawn(
    reader: Reader, check: Check, rates: Mapping[str, float], seed: int, part: Partition,
    above: Sequence[int], forced: Sequence[int],
) -> tuple[Dataset, pd.Series, np.ndarray, np.ndarray] | None:  # fmt: skip
    """So many usable and so many given rows lie `above` the partition."""
    data, target, y, places, _ = reader.usable(part)
    if not len(y):
        return None
    data = check(data, y, target, places + above[1])
    own = (
        np.array([rates.get(label, 0) for label in target.labels])[y.astype(np.intp)]
        if target.labels
        else np.full(len(y), rates[""])
    )
    own[forced] = 1
    chosen = np.flatnonzero(np.random.Generator(np.random.PCG64(seed).advance(above[0])).random(len(y)) < own)
    sample = replace(data.take(chosen), weights=data.weights[chosen] / own[chosen])
    return sample, part.y.iloc[places[chosen]], places[chosen] + above[1], ranges_of(data)


def _rows(reader: Reader, target: Attribute, exposures: Sequence[int], unit: float, part: Partition) -> Rows:
    data, own, y, *_ = reader.usable(part)
    if reader.has_classes:
        y = pd.Index(target.labels).get_indexer(own.labels)[y.astype(np.intp)]
    rows = Rows(data.values, np.array([a.is_nominal for a in data.attributes]), y, data.weights * unit)
    return rows.take(data.column(exposures[0]) > 0) if exposures else rows
