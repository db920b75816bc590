"""Weighted rows as copies, since the costs of intervals and groups count whole rows."""

import numpy as np
import pandas as pd

from wekaplugin.data.checks.copies import Twins
from wekaplugin.data.dataset import Dataset
from wekaplugin.gam.weights import evidence
from wekaplugin.schemes.snb.modl.columns import ColumnReader

_MOST_ROWS = 2_000_000
_MOST_CELLS = 50_000_000
_SUSPECT_MEAN = 5


def counted_columns(data: Dataset, labels: np.ndarray) -> tuple[ColumnReader, np.ndarray]:
    """The cells and labels, with a row for each unit of weight. `labels` may have a column per target."""
    if not data.is_weighted:
        return ColumnReader(data.values), labels
    rows = np.repeat(np.arange(len(data)), _copies(data, labels))
    return ColumnReader(data.values[rows]), labels[rows]


def are_copies(data: Dataset, labels: np.ndarray) -> bool:
    """Large weights that are no counts, such as a survey's, would make noise look like evidence."""
    if data.weights.sum() <= _SUSPECT_MEAN * np.count_nonzero(data.weights):
        return True
    return evidence(Twins.of(data, _classes(labels).astype(float)), data.weights)[1]


def _classes(labels: np.ndarray) -> np.ndarray:
    return np.unique(np.nan_to_num(labels, nan=-1), axis=0, return_inverse=True)[1].ravel()


def _copies(data: Dataset, labels: np.ndarray) -> np.ndarray:
    """Whole weights are their own answer.

    A fraction is carried on to the next row of the same labels, so each class keeps its total. Weights that
    average below 1 are scaled up to that, and those too large for memory are scaled down.
    """
    rows, total = np.count_nonzero(data.weights), data.weights.sum()
    most = min(_MOST_ROWS, _MOST_CELLS * rows // max(1, data.values.size))
    counted = max(rows, min(total, most))
    if not are_copies(data, labels):
        counted = rows
    classes = _classes(labels)
    running = pd.Series(data.weights / (total or 1) * counted).groupby(classes).cumsum()
    whole = np.maximum(np.ceil(running - 1e-6), running > 0)
    return whole.groupby(classes).diff().fillna(whole).to_numpy(np.intp)
