"""Whether new rows are like those that a model learned from, and whether it still predicts well."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import UNSEEN, Attribute, Dataset
from wekaplugin.data.partitions import Partition, Partitions, is_partitioned
from wekaplugin.data.schema.frames import as_pandas, label_text
from wekaplugin.errors import DataError, OptionError
from wekaplugin.evaluation.monitoring.outcomes import figures_of, levels_of, row_figures
from wekaplugin.evaluation.monitoring.stability import Bins
from wekaplugin.explain.points import PointsModel

SHIFTED = 0.1
"""The index from which, by custom, a population is said to have shifted. From 0.25 it has done so much."""
PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_MOST_PERIODS = 1000
_TOTAL = "(total)"


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows beside the training rows.

    Attributes
    ----------
    rows : their number
    total_psi : the index of the total; of several totals, the greatest. NaN for a model of format version 2.
    attributes : for each in use: psi, shift (in its mean points), blank, blank_in_training, new_labels
    bins : attribute, bin, expected, actual, psi: what each index adds up
    figures : of accuracy and calibration, if targets were given
    calibration : for each bin of the total: rows, predicted and actual
    """

    rows: int
    total_psi: float
    attributes: pd.DataFrame
    bins: pd.DataFrame
    figures: dict[str, float]
    calibration: pd.DataFrame | None

    @property
    def psi(self) -> dict[str, float]:
        """By attribute."""
        return dict(self.attributes["psi"].items())

    @property
    def greatest_psi(self) -> float:
        return float(np.nanmax([0, self.total_psi, *self.psi.values()]))

    def to_json(self) -> dict[str, Any]:
        columns = {name: dict(column.items()) for name, column in self.attributes.items()}
        calibration = {} if self.calibration is None else {"calibration": self.calibration.to_dict("records")}
        start = {
            "rows": self.rows,
            "total_psi": self.total_psi,
            "total_shift": self.attributes["shift"].sum(),
        }
        return start | columns | self.figures | calibration | {"bins": self.bins.to_dict("records")}


@dataclass(frozen=True, eq=False)
class Monitoring:
    """`whole` is all the rows, and `periods` has those of each period, in order. Both are a `Batch`."""

    whole: Batch
    periods: dict[str, Batch]

    @property
    def psi(self) -> dict[str, float]:
        return self.whole.psi

    def to_json(self) -> dict[str, Any]:
        return self.whole.to_json() | {
            "periods": {name: each.to_json() for name, each in self.periods.items()}
        }


def monitor(model: Any, X: Any, y: Any = None, *, by: Any = None, period: str = "month") -> Monitoring:
    """Compare rows with the shares that a Pooled model has saved of its training rows.

    `by` is a column of X, or has a value for each row. Dates count by their `period`: "day", "week", "month",
    "quarter" or "year".
    """
    if not is_partitioned(X):
        return _watched(model, period, by, Partition(X, y)).result()
    if not isinstance(by, str | None):
        raise OptionError("X is a Dask DataFrame, so by must name one of its columns")
    found: Watch = Partitions.of(X, y).summed(partial(_watched, model, period, by))
    return found.result()


def _watched(model: Any, period: str, by: Any, part: Partition) -> "Watch":
    watch = Watch(model, period)
    watch.add(part.X, part.y, as_pandas(part.X)[by] if isinstance(by, str) else by)
    return watch


class Watch:
    def __init__(self, model: Any, period: str) -> None:
        if not hasattr(model, "with_tables"):
            raise OptionError(f"only a Pooled model has saved its shares of rows, not {type(model).__name__}")
        if period not in PERIODS:
            raise OptionError(f"period must be {' or '.join(PERIODS)}, not {period!r}")
        self._model, self._period = model, PERIODS[period]
        self._view: PointsModel = model.points_model()
        view, profile = self._view, self._view.profile
        # A model of format version 2 has only the shares of its own lines.
        own = zip(view.tables, view.supports, strict=True)
        shares = {t.columns[0]: (t.axes[0], s.shares) for t, s in own if len(t.columns) == 1}
        shares |= {t.columns[0]: (t.axes[0], t.points[:, 0]) for t in profile.attributes}
        count = profile.rows or np.inf
        self._bins = {j: Bins.of(*shares[j], view.attributes[j], count) for j in sorted(shares)}
        self._totals = [Bins.of(t.axes[0], t.points[:, 0], Attribute(_TOTAL), count) for t in profile.totals]
        self._sums: dict[str | None, dict[Any, Any]] = defaultdict(partial(defaultdict, float))

    def __add__(self, other: "Watch") -> "Watch":
        both = deepcopy(self)
        for period, sums in other._sums.items():
            for key, part in sums.items():
                both._sums[period][key] += part
        return both

    def add(self, X: Any, y: Any = None, by: Any = None) -> None:
        if not len(data := self._model.aligned(X)):
            return
        for name, given in (("y", y), ("by", by)):
            if given is not None and len(given) != len(data):
                raise DataError(f"X has {len(data)} rows, but {name} has {len(given)}")
        view, points = self._view, self._view.read(data)
        figures = {} if y is None else row_figures(self._model, view, view.answer_rows(data, 0.9), y)
        self._add(None, data, points, figures)
        for name, rows in {} if by is None else self._periods(by).items():
            self._add(name, data.take(rows), points[rows], {key: each[rows] for key, each in figures.items()})
        if len(self._sums) > _MOST_PERIODS + 1:
            raise DataError(f"there are over {_MOST_PERIODS:,} periods; take longer ones", data.source)

    def result(self) -> Monitoring:
        if not self._sums[None]["weight"]:
            raise DataError("there are no rows to compare")
        names = sorted(filter(None, self._sums), key=lambda name: (name.isdigit() and len(name), name))
        periods = {name: self._batch(self._sums[name]) for name in names if self._sums[name]["weight"]}
        return Monitoring(self._batch(self._sums[None]), periods)

    def _periods(self, by: Any) -> dict[str, np.ndarray]:
        column = pd.Series(as_pandas(by)).reset_index(drop=True)
        if column.dtype.kind == "M":
            column = pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.to_period(self._period)
        codes, values = pd.factorize(column)
        names = [*map(label_text, values), "(blank)"]
        return {names[code]: rows for code, rows in pd.Series(codes).groupby(codes).indices.items()}

    def _add(
        self, period: str | None, data: Dataset, points: np.ndarray, figures: dict[str, np.ndarray]
    ) -> None:
        sums, weights, totals = self._sums[period], data.weights, points.sum(axis=1)
        sums["rows"] += len(data)
        sums["weight"] += weights.sum()
        sums["points"] += np.tensordot(weights, points, 1)
        for j, bins in self._bins.items():
            sums["counts", j] += bins.counts(x := data.column(j), weights)
            sums["new", j] += weights @ (x == UNSEEN) * bins.attribute.is_nominal
        for k, bins in enumerate(self._totals):
            sums["total", k] += bins.counts(totals[:, k], weights)
        if figures and (is_known := ~np.isnan(figures["mean_actual"])).any():
            figures, weights = {name: x[is_known] for name, x in figures.items()}, weights[is_known]
            parts = {name: weights @ x for name, x in figures.items()} | {"known": weights.sum()}
            parts |= {"levels": levels_of(figures, weights)} if len(self._view.target.labels) == 2 else {}
            for bins in self._totals[:1]:
                masses = (weights * x for x in (1, figures["mean_predicted"], figures["mean_actual"]))
                parts["calibration"] = np.array([bins.counts(totals[is_known, 0], each) for each in masses])
            for name, part in (parts | {"rows_with_target": len(weights)}).items():
                sums[name] += part

    def _batch(self, sums: dict[Any, Any]) -> Batch:
        view, weight = self._view, sums["weight"]
        totals = [
            bins.table(sums["total", k]).assign(attribute=_TOTAL) for k, bins in enumerate(self._totals)
        ]
        totals = sorted(totals, key=lambda table: -table["psi"].sum())[:1]
        tables = {
            j: b.table(sums["counts", j]).assign(attribute=b.attribute.name) for j, b in self._bins.items()
        }
        moves = sums["points"][: len(view.tables)] / weight
        for at, (table, support) in enumerate(zip(view.tables, view.supports, strict=True)):
            moves[at] -= np.tensordot(support.shares, table.points[..., : view.link.shown], len(table.axes))
        shifts, total = defaultdict[int, float](float), np.abs(moves).sum(axis=0).argmax()
        for table, move in zip(view.tables, moves[:, total], strict=True):
            for j in table.columns:
                shifts[j] += move / len(table.columns)
        lines = [
            (
                tables[j]["psi"].sum(),
                shifts[j],
                sums["counts", j][-1] / weight,
                bins.expected[-1],
                sums["new", j] / weight,
            )
            for j, bins in self._bins.items()
        ]
        names = pd.Index([bins.attribute.name for bins in self._bins.values()], name="attribute")
        attributes = pd.DataFrame(
            lines, names, ["psi", "shift", "blank", "blank_in_training", "new_labels"], float
        )
        calibration = None
        if "calibration" in sums:
            masses, predicted, actual = sums["calibration"][:, sums["calibration"][0] > 0]
            calibration = pd.DataFrame(
                {"rows": masses, "predicted": predicted / masses, "actual": actual / masses}
            )
        columns = ["attribute", "bin", "expected", "actual", "psi"]
        bins_table = pd.concat(
            [*totals, *tables.values()] or [pd.DataFrame(columns=columns)], ignore_index=True
        )
        return Batch(
            int(sums["rows"]),
            totals[0]["psi"].sum() if totals else np.nan,
            attributes.sort_values("psi", ascending=False, kind="stable"),
            bins_table[columns],
            figures_of(sums) if sums.get("known") else {},
            calibration,
        )
