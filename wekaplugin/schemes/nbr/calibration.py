"""Intervals from the errors that models make on training rows which they have not seen."""

from collections.abc import Callable

import numpy as np

from wekaplugin import progress
from wekaplugin.errors import DataError
from wekaplugin.model.calibrated import CalibratedModel
from wekaplugin.model.kernels import MARGIN
from wekaplugin.model.model import Model
from wekaplugin.model.quantiles import TableLink

FEWEST_ROWS = 20
"""With fewer errors, even their whole range would hold less than 90% of new ones."""
FOLDS = 4
ENOUGH_ERRORS = 2000
_LEVELS = np.arange(1, 200) / 200
_BAND_ROWS = 100
_MOST_BANDS = 8
_NARROWEST_BAND = 0.05  # of the mean error


def calibrated(
    fit: Callable[[np.ndarray, int], Model],
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    prediction: str,
) -> CalibratedModel:
    """``fit(rows, fits left)`` is called without each fold in turn, and last of all with every row."""
    if len(y) < FEWEST_ROWS:
        raise DataError(f"-calibrate needs at least {FEWEST_ROWS} training rows, and there are {len(y)}")
    everything = np.arange(len(y))
    folds = [
        fold[:ENOUGH_ERRORS] for fold in np.array_split(np.random.default_rng(0).permutation(len(y)), FOLDS)
    ]
    folds = folds[: -(-ENOUGH_ERRORS // len(folds[-1]))]
    predicted = []
    with progress.task("Calibrating", len(folds) + 1) as advance:
        for done, fold in enumerate(folds):
            with progress.step(advance):
                predicted.append(
                    fit(np.delete(everything, fold), len(folds) + 1 - done).predict(X[fold], prediction)
                )
        with progress.step(advance):
            model = fit(everything, 1)
    held_out, margin = np.concatenate(folds), MARGIN * np.ptp(y)
    reach = np.r_[model.prior.outcomes.values, y.min() - margin, y.max() + margin]
    table = error_table(np.concatenate(predicted), y[held_out], weights[held_out], reach.min(), reach.max())
    return CalibratedModel(model.prior, model.terms, prediction, table)


def error_table(
    predicted: np.ndarray, y: np.ndarray, weights: np.ndarray, low: float, high: float
) -> TableLink:
    """From a prediction to quantiles. Errors have one shape, and a size that follows the prediction."""
    errors, order = y - predicted, np.argsort(predicted, kind="stable")
    bands = np.array_split(order, np.clip(len(y) // _BAND_ROWS, 1, _MOST_BANDS))
    centres = [np.median(predicted[band]) for band in bands]
    sizes = np.array([np.average(np.abs(errors[band]), weights=weights[band]) for band in bands])
    lines = np.unique([low, *centres, high, np.nextafter(high, np.inf)][: None if low == high else -1])
    size_at = np.interp(lines, centres, np.maximum(sizes, _NARROWEST_BAND * sizes.mean() or 1.0))
    shape = _quantiles(errors / np.interp(predicted, lines, size_at), weights)
    quantiles = lines[:, None] + size_at[:, None] * shape
    return TableLink(np.zeros(1), lines, lines, _LEVELS, quantiles, float(low), float(high))


def _quantiles(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A new value falls below the k-th of n with probability k / (n + 1)."""
    order = np.argsort(values)
    shares = weights[order] / weights.mean()
    return np.interp(_LEVELS, (np.cumsum(shares) - shares / 2 + 0.5) / (len(values) + 1), values[order])
