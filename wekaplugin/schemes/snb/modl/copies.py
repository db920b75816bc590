"""Weighted rows as copies, since the costs of intervals and groups count whole rows."""

import warnings

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Dataset
from wekaplugin.errors import DataWarning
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


def _copies(data: Dataset, labels: np.ndarray) -> np.ndarray:
    """Whole weights are their own answer.

    A fraction is carried on to the next row of the same labels, so each class keeps its total. Weights that
    average below 1 are scaled up to that, and those too large for memory are scaled down.
    """
    rows, total = np.count_nonzero(data.weights), data.weights.sum()
    most = min(_MOST_ROWS, _MOST_CELLS * rows // max(1, data.values.size))
    counted = max(rows, min(total, most))
    if total > min(counted, _SUSPECT_MEAN * rows):
        message = (
            "SNB counts a weight as so many copies of its row, and these weights are large; "
            "if they are not counts, divide them by their mean"
        )
        warnings.warn(message, DataWarning, stacklevel=2)
    classes = np.unique(np.nan_to_num(labels, nan=-1), axis=0, return_inverse=True)[1].ravel()
    running = pd.Series(data.weights / (total or 1) * counted).groupby(classes).cumsum()
    whole = np.maximum(np.ceil(running - 1e-6), running > 0)
    return whole.groupby(classes).diff().fillna(whole).to_numpy(np.intp)
