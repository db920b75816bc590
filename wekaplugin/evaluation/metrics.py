"""Measures of predictions, as WEKA's Evaluation defines them: weighted, and blind to missing targets.

`actual` holds a target's cells: numbers or class indices, NaN where missing. `probabilities` has a column
per class. A measure that the rows do not define is NaN.
"""

import math

import numpy as np

from wekaplugin.data.units import power_of_two_near
from wekaplugin.evaluation.stakes import NO_STAKES, Stakes

SMALLEST_PROBABILITY = 1e-15
"""Log loss counts anything less as this, or one confident mistake would make it infinite."""

Scores = dict[str, float]


def rmse(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    return _root_mean_square(predicted - actual, _known_weights(actual, weights))


def accuracy(
    actual: np.ndarray,
    probabilities: np.ndarray,
    weights: np.ndarray | None = None,
    stakes: Stakes = NO_STAKES,
) -> float:
    """The share of rows whose chosen class is right. A row with no prediction counts as wrong."""
    return _mean(stakes.choose(probabilities) == actual, _known_weights(actual, weights))


def brier(rmse: float, classes: int) -> float:
    """The squared error of the probabilities: summed over the classes, but of two classes, that of one."""
    return rmse**2 * (1 if classes == 2 else classes)


def log_loss(actual: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None) -> float:
    """In nats."""
    given = (probabilities * _indicators(actual, probabilities.shape[1])).sum(axis=1)
    return _mean(-np.log(np.maximum(given, SMALLEST_PROBABILITY)), _known_weights(actual, weights))


def binary_auc(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The chance that a positive row scores above a negative one; a tie counts half."""
    weights = np.ones(len(scores)) if weights is None else weights
    _, level = np.unique(scores, return_inverse=True)
    positive = np.bincount(level, np.where(is_positive, weights, 0))
    negative = np.bincount(level, np.where(is_positive, 0, weights))
    return _ratio((positive * (np.cumsum(negative) - negative / 2)).sum(), positive.sum() * negative.sum())


def auc(actual: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Each class against the rest, weighted by the class's share of the rows."""
    weights = _known_weights(actual, weights)
    shares = weights @ _indicators(actual, probabilities.shape[1])
    present = np.flatnonzero(shares)
    areas = np.array([binary_auc(actual == k, probabilities[:, k], weights) for k in present])
    return _mean(areas, shares[present])


def confusion_matrix(
    actual: np.ndarray,
    probabilities: np.ndarray,
    weights: np.ndarray | None = None,
    stakes: Stakes = NO_STAKES,
) -> np.ndarray:
    """Weight by actual class (rows) and chosen class (columns)."""
    weights, chosen = _known_weights(actual, weights), stakes.choose(probabilities)
    counted = (weights > 0) & (chosen >= 0)
    matrix = np.zeros((probabilities.shape[1],) * 2)
    np.add.at(matrix, (actual[counted].astype(np.intp), chosen[counted]), weights[counted])
    return matrix


def prior_prediction(actual: np.ndarray, weights: np.ndarray, classes: int | None) -> np.ndarray:
    """What relative errors are relative to: the training mean, or class shares with one added to each."""
    weights = _known_weights(actual, weights)
    if classes is None:
        return np.array(_mean(actual, weights))
    counts = 1 + weights @ _indicators(actual, classes)
    return counts / counts.sum()


def regression_scores(
    actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray, prior: np.ndarray
) -> Scores:
    """WEKA's summary of a numeric target. `prior` is each row's `prior_prediction`."""
    answered = ~np.isnan(predicted)
    used = _known_weights(actual, weights) * answered
    return {
        **_errors(predicted - actual, prior - actual, used),
        "correlation": _correlation(actual, predicted, used),
        **_counts(actual, weights, answered),
    }


def classification_scores(
    actual: np.ndarray,
    probabilities: np.ndarray,
    weights: np.ndarray,
    prior: np.ndarray,
    stakes: Stakes = NO_STAKES,
) -> Scores:
    """WEKA's summary of a nominal target, with AUC, log loss, Brier score, and what `stakes` asks for."""
    answered = np.asarray(probabilities.any(axis=1))
    used = _known_weights(actual, weights) * answered
    truth = _indicators(actual, probabilities.shape[1])
    matrix = confusion_matrix(actual, probabilities, weights, stakes)
    errors = _errors(probabilities - truth, prior - truth, used)
    scores = {
        "accuracy": accuracy(actual, probabilities, weights, stakes),
        "auc": auc(actual, probabilities, weights),
        "log_loss": log_loss(actual, probabilities, weights),
        "brier": brier(errors["rmse"], probabilities.shape[1]),
        "kappa": _kappa(matrix),
        **errors,
        "correct": float(matrix.trace()),
        "incorrect": float(matrix.sum() - matrix.trace()),
        **_counts(actual, weights, answered),
    }
    if stakes.positive is not None:
        scores |= _detection(matrix, stakes.positive)
    if stakes.costs is not None:
        unanswered = (weights * ~answered) @ truth  # WEKA charges such a row its class's greatest cost
        total = float((matrix * stakes.costs).sum() + unanswered @ stakes.costs.max(axis=1))
        scores |= {"total_cost": total, "average_cost": _ratio(total, scores["instances"])}
    return scores


def means(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> Scores:
    """Whether the predictions are right on the whole."""
    weights = _known_weights(actual, weights) * ~np.isnan(predicted)
    return {"mean_actual": _mean(actual, weights), "mean_predicted": _mean(predicted, weights)}


def interval_scores(actual: np.ndarray, intervals: np.ndarray, weights: np.ndarray) -> Scores:
    """The share of rows inside their interval, and the mean width in the target's units."""
    weights = _known_weights(actual, weights)
    low, high = intervals.T
    inside = (low <= actual) & (actual <= high)
    return {"coverage": _mean(inside, weights), "width": _mean(high - low, weights)}


def _errors(errors: np.ndarray, prior_errors: np.ndarray, weights: np.ndarray) -> Scores:
    absolute, root_squared = _mean(np.abs(errors), weights), _root_mean_square(errors, weights)
    return {
        "rmse": root_squared,
        "mae": absolute,
        "rae": _ratio(absolute, _mean(np.abs(prior_errors), weights)),
        "rrse": _ratio(root_squared, _root_mean_square(prior_errors, weights)),
    }


def _counts(actual: np.ndarray, weights: np.ndarray, answered: np.ndarray) -> Scores:
    known = ~np.isnan(actual)
    return {
        "instances": float(weights[known].sum()),
        "unclassified": float(weights[known & ~answered].sum()),
        "missing_target": float(weights[~known].sum()),
    }


def _correlation(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> float:
    used = weights > 0
    if not used.any():
        return math.nan
    first, second, weights = first[used], second[used], weights[used]
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return 0.0
    first, second = first - _mean(first, weights), second - _mean(second, weights)
    first, second = first / _root_mean_square(first, weights), second / _root_mean_square(second, weights)
    return float(np.clip(_mean(first * second, weights), -1, 1))


def _detection(matrix: np.ndarray, positive: int) -> Scores:
    rest = np.arange(len(matrix)) != positive
    found, missed = matrix[positive, positive], matrix[positive, rest].sum()
    false_alarms, cleared = matrix[rest, positive].sum(), matrix[np.ix_(rest, rest)].sum()
    return {
        "sensitivity": _ratio(found, found + missed),
        "specificity": _ratio(cleared, cleared + false_alarms),
        "ppv": _ratio(found, found + false_alarms),
        "npv": _ratio(cleared, cleared + missed),
    }


def _kappa(matrix: np.ndarray) -> float:
    total = matrix.sum()
    if total == 0:
        return math.nan
    by_chance = matrix.sum(axis=0) @ matrix.sum(axis=1) / total**2
    return float((matrix.trace() / total - by_chance) / (1 - by_chance)) if by_chance < 1 else 1.0


def _indicators(actual: np.ndarray, classes: int) -> np.ndarray:
    return actual[:, None] == np.arange(classes)


def _known_weights(actual: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    return np.where(np.isnan(actual), 0.0, 1.0 if weights is None else weights)


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    """Of rows, which are numbers or vectors. A row of no weight may hold anything, even NaN."""
    used = weights > 0
    rows = values[used] if values.ndim == 1 else values[used].mean(axis=1)
    return _ratio((rows * weights[used]).sum(), weights[used].sum())


def _root_mean_square(values: np.ndarray, weights: np.ndarray) -> float:
    used = weights > 0
    unit = power_of_two_near(values[used])
    return unit * math.sqrt(_mean((values[used] / unit) ** 2, weights[used]))


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator > 0 else math.nan
