"""Intervals from the errors that models make on training rows which they have not seen."""

from collections.abc import Callable

import numpy as np

from wekaplugin import progress
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.rounding import outwards
from wekaplugin.estimator.widening import widened
from wekaplugin.explain.summary import sample_rows
from wekaplugin.model.densities.kernels import MARGIN
from wekaplugin.model.model import FEWEST_ROWS, CalibratedModel, Model
from wekaplugin.model.quantiles import TableLink

FOLDS = 4
ENOUGH_ERRORS = 2000
_LEVELS = np.arange(1, 200) / 200
_DOUBT = 2
_BAND_ROWS = 100
_MOST_BANDS = 8
_NARROWEST_BAND = 0.05  # of the mean error


def calibrated(
    model: Model,
    fit: Callable[[np.ndarray], Model],
    data: Dataset,
    y: np.ndarray,
    prediction: str,
    *,
    are_rough: bool = False,
) -> Model:
    """``fit(rows)`` is called without each fold in turn. Its models may be rougher than the real one."""
    if len(y) < FEWEST_ROWS:
        return model
    X, weights = data.dense(), data.weights

    def error(model: Model, rows: np.ndarray) -> float:
        rows = rows[sample_rows(len(rows), ENOUGH_ERRORS)]
        return float(np.average(np.abs(model.predict(X[rows], prediction) - y[rows]), weights=weights[rows]))

    folds = np.array_split(np.random.default_rng(0).permutation(len(y)), FOLDS)
    folds = [fold[:ENOUGH_ERRORS] for fold in folds[: -(-ENOUGH_ERRORS // len(folds[-1]))]]
    everything, held_out, found, own_errors = np.arange(len(y)), np.concatenate(folds), [], []
    with progress.task("Calibrating", len(folds)) as advance:
        for fold in folds:
            with progress.step(advance):
                other = fit(rows := np.delete(everything, fold))
                found.append(other.predict(X[fold], prediction))
                own_errors += [error(other, rows)] if are_rough else []
    predicted = np.concatenate(found)
    errors = y[held_out] - predicted
    if are_rough and (size := np.average(np.abs(errors), weights=weights[held_out])):
        # The real model fits its rows better. That holds for new rows as far as the others did not overfit.
        predicted = model.predict(X[held_out], prediction)
        errors, rough = y[held_out] - predicted, np.mean(own_errors)
        real = np.average(np.abs(errors), weights=weights[held_out])
        expected = size - min(rough / size, 1) ** _DOUBT * (rough - real)
        errors = errors * max(expected / (real or expected), 1)
    margin = MARGIN * np.ptp(y)
    reach = np.r_[model.prior.outcomes.values, y.min() - margin, y.max() + margin]
    low, high = outwards(np.quantile(np.clip(reach, *model.prior.outcomes.limits), [0, 1]))
    table = error_table(predicted, errors, weights[held_out], low, high)
    return CalibratedModel(model.prior, model.terms, prediction, widened(model, table, data, y, prediction))


def error_table(
    predicted: np.ndarray, errors: np.ndarray, weights: np.ndarray, low: float, high: float
) -> TableLink:
    """From a prediction to quantiles. Errors have one shape, and a size that follows the prediction."""
    order = np.argsort(predicted, kind="stable")
    bands = np.array_split(order, np.clip(len(errors) // _BAND_ROWS, 1, _MOST_BANDS))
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
