"""Noting how the training rows were spread, for plots and for comparing later rows with them."""

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.rounding import rounded
from wekaplugin.explain.summary import sample_rows
from wekaplugin.model.axes import Axis, Labels, Steps
from wekaplugin.model.links import Link
from wekaplugin.model.model import Model
from wekaplugin.model.support import Profile
from wekaplugin.model.tables import Table

_MOST_CELLS = 2_000_000
_PARTS = 20
_FEWEST_ROWS = 5  # in a part


def profile_of(model: Model, data: Dataset, count: float) -> Profile:
    """The rows stand for `count` independent ones."""
    link = model.prior
    assert isinstance(link, Link)
    rows = data.take(sample_rows(len(data), int(np.clip(_MOST_CELLS / (len(model.used) + 1), 1000, 50_000))))
    used = [j for j in model.used if data.attributes[j].kind != "string"]
    parts = int(np.clip(count / _FEWEST_ROWS, 2, _PARTS))
    columns = zip(used, rows.select(used).dense().T, strict=True)
    attributes = tuple(_spread(j, data.attributes[j], x, rows.weights, parts) for j, x in columns)
    sums = (model.bound_to(rows).totals(rows.values, link.outcomes) - link.base).T[: link.shown]
    totals = tuple(_spread(k, Attribute(""), x, rows.weights, parts) for k, x in enumerate(sums))
    return Profile(min(count, count * len(rows) / len(data) + 1), attributes, totals)


def _spread(j: int, attribute: Attribute, x: np.ndarray, weights: np.ndarray, parts: int) -> Table:
    axis: Axis
    if attribute.is_nominal:
        sizes = np.bincount(x[x >= 0].astype(np.intp), weights[x >= 0], 1)
        axis = Labels.apart(np.sort(np.argsort(-sizes, kind="stable")[:parts]))
    else:
        known = ~np.isnan(x) & ~np.isin(x, attribute.habits.special)
        cuts = _round_quantiles(x[known], weights[known], parts, attribute.kind == "date")
        axis = Steps(cuts, special=attribute.habits.special)
    shares = np.bincount(axis.locate(x)[0][0], weights / weights.sum(), axis.lines)
    return Table((j,), (axis,), shares.round(8)[:, None])


def _round_quantiles(x: np.ndarray, weights: np.ndarray, parts: int, are_dates: bool) -> np.ndarray:
    """Rounded upwards, so that none is somebody's own value and tied rows stay below it."""
    if not len(x):
        return np.zeros(0)
    found = np.unique(np.quantile(x, np.arange(1, parts + 1) / parts, weights=weights, method="inverted_cdf"))
    gaps = np.diff(found)
    steps = np.minimum(gaps, np.r_[np.inf, gaps[:-1]][: len(gaps)]) / 2
    cuts = rounded(found[:-1], steps, np.ceil, are_dates)
    return np.unique(np.where(cuts < found[:-1], rounded(cuts + steps, steps, are_dates=are_dates), cuts))
