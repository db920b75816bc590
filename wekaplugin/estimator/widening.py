"""How much a fitted model's intervals must widen for a row that tells it less than its training rows did."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import ndtri

from wekaplugin.data.checks.outliers import fenced
from wekaplugin.data.dataset import UNSEEN, Dataset
from wekaplugin.data.rounding import outwards
from wekaplugin.explain.summary import sample_rows
from wekaplugin.model.axes import Knots, Labels, Steps
from wekaplugin.model.model import Model
from wekaplugin.model.parts import ascends
from wekaplugin.model.quantiles import TableLink
from wekaplugin.model.tables import Table
from wekaplugin.model.widening import FARTHEST, Widening
from wekaplugin.parallel import checkpoint

_ROWS = 600
_ENOUGH_ROWS = 30
_ROWS_UNDER_A_CURVE = 6
_GRID = 50
_LAGS = np.array([1, 3, 6, 12, 25])
_SMOOTHED = 1.3  # a fitted curve moves less than the truth
_LEVELS = np.array([0.05, 0.5, 0.95])


def widened(model: Model, link: TableLink, data: Dataset, y: np.ndarray, prediction: str) -> TableLink:
    """`link` gives the model's quantiles, and `data` and `y` are its training rows."""
    if not np.ptp(y):
        return link
    probe, tables = _Probe(model, link, data, y, prediction), []
    offsets = {each.columns[0] for each in model.offsets}
    columns = replace(data, values=data.values.tocsc()) if data.is_sparse else data
    for j in (j for j in model.used if data.attributes[j].kind != "string" and j not in offsets):
        checkpoint()
        known, blank = (cells := columns.column(j))[~np.isnan(cells)], probe.deviation(j, np.nan)
        if data.attributes[j].is_nominal:
            codes = np.unique(known[known >= 0])
            axis = Labels(codes, np.zeros(len(codes), np.int32))
            tables.append(Table((j,), (axis,), np.c_[[0, probe.deviation(j, UNSEEN), blank]]))
            continue
        special = data.attributes[j].habits.special
        known, rest = known[~np.isin(known, special)], np.r_[np.zeros(len(special)), blank]
        low, high = outwards(np.quantile(fenced(known), [0, 1]), data.attributes[j].kind == "date")
        distances = (high - low) * np.r_[0, _LAGS / _GRID, FARTHEST]
        if ascends(knots := np.r_[low - distances[::-1], high + distances]):
            curve = probe.curve(j, np.linspace(low, high, _GRID + 1))
            beyond = np.r_[_drift(curve[::-1])[::-1], _drift(curve)]
            tables.append(Table((j,), (Knots(knots, special=special),), np.c_[np.r_[beyond, rest]]))
        else:
            tables.append(Table((j,), (Steps(np.zeros(0), special=special),), np.c_[np.r_[0, rest]]))
    stops = bool(link.low in (0, y.min())), bool(link.high in (0, y.max()))
    return replace(link, widening=Widening(tuple(tables), probe.unit, *stops))


def _drift(curve: np.ndarray) -> np.ndarray:
    """How far a curve may move beyond its last point: as far as it has moved over such a distance before.

    That grows as the distance for a trend, and as its root for a random walk.
    """
    moves = [curve[lag:] - curve[:-lag] for lag in _LAGS]
    found = np.maximum.accumulate([max(np.sqrt(np.mean(each**2)), abs(each[-1])) for each in moves])
    return _SMOOTHED * np.r_[0, found, found[-1] * FARTHEST * _GRID / _LAGS[-1]]


class _Probe:
    """Asks a model about some of its training rows, with one attribute changed. Answers are in `unit`s."""

    def __init__(self, model: Model, link: TableLink, data: Dataset, y: np.ndarray, prediction: str) -> None:
        rows = sample_rows(len(y), _ROWS)
        self._rows, self._y, self._link, self._prediction = data.take(rows), y[rows], link, prediction
        self._model, self._outcomes = model.bound_to(self._rows), model.prior.outcomes
        self.unit = float(outwards(np.array([0, np.ptp(y)]))[1])
        self._totals = self._model.totals(self._rows.values, self._outcomes)
        # A model errs less on its own rows. A blank should leave as many of them covered as there were.
        self._own_shortfalls = self._shortfalls(self._totals)
        covered = np.average(self._own_shortfalls == 0, weights=self._rows.weights)
        self._coverage = np.clip(covered, 0.9, 0.94)
        self._unknown = np.zeros(len(rows))
        for j in model.used:
            cells = self._rows.column(j)
            self._unknown += ~(cells >= 0) if data.attributes[j].is_nominal else np.isnan(cells)
        self._reader = lru_cache(1)(self._reader_of)

    def deviation(self, j: int, cell: float) -> float:
        """That under which 90% intervals hold. Real blanks may mean something, so they judge if they can."""
        own, weights = self._rows.column(j), self._rows.weights
        is_real = np.isnan(own) if np.isnan(cell) else own == cell
        if np.count_nonzero(is_real) < _ENOUGH_ROWS:
            shortfalls = self._shortfalls(self._reader(j)(np.arange(len(own)), cell))
            return float(np.quantile(shortfalls, self._coverage, weights=weights, method="inverted_cdf"))
        # Such a row's other blanks will widen it too.
        shares = self._own_shortfalls[is_real] / np.sqrt(self._unknown[is_real])
        return float(np.quantile(shares, 0.9, weights=weights[is_real], method="inverted_cdf"))

    def curve(self, j: int, values: np.ndarray) -> np.ndarray:
        """The partial dependence."""
        rows = sample_rows(len(self._y), _ROWS_UNDER_A_CURVE)
        totals = self._reader(j)(np.tile(rows, len(values)), np.repeat(values, len(rows)))
        return np.asarray((self._predicted(totals) / self.unit).reshape(len(values), -1).mean(axis=1))

    def _reader_of(self, j: int) -> Callable[[np.ndarray, Any], np.ndarray]:
        """From some rows, and values to put in column j, to their totals."""
        terms = [
            (self._model.reader(term, self._outcomes), self._rows.select(term.columns).dense(), term.columns)
            for term in self._model.covering[j]
        ]
        others = self._totals - sum(read(cells) for read, cells, _ in terms)

        def totals(rows: np.ndarray, values: Any) -> np.ndarray:
            own = (read(np.where(np.equal(at, j), np.c_[values], cells[rows])) for read, cells, at in terms)
            return np.asarray(sum(own, others[rows]))

        return totals

    def _predicted(self, totals: np.ndarray) -> np.ndarray:
        return self._outcomes.point(self._outcomes.log_joint(totals), self._prediction)

    def _shortfalls(self, totals: np.ndarray) -> np.ndarray:
        """The standard deviation that each row's interval lacks to reach its target."""
        totals = totals if self._link is self._model.prior else self._predicted(totals)[:, None]
        low, median, high = self._link.outcomes.quantiles(totals, _LEVELS).T
        error, reach = (
            (self._y - median) / self.unit,
            (np.where(self._y > median, high, low) - median) / self.unit,
        )
        return np.asarray(np.sqrt(np.maximum(error**2 - reach**2, 0)) / ndtri(_LEVELS[-1]))
