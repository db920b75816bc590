"""How a model did on rows whose targets are known, from sums that any number of batches add up to."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.frames import as_pandas, label_text
from wekaplugin.data.schema.matching import respelled
from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.evaluation.metrics import SMALLEST_PROBABILITY, binary_auc
from wekaplugin.explain.points import PointsModel

FIGURES = {
    "rows_with_target": "Rows with a target",
    "accuracy": "Accuracy",
    "auc": "AUC",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "rmse": "RMSE",
    "mae": "MAE",
    "coverage": "Within 90% intervals",
    "mean_actual": "Mean actual",
    "mean_predicted": "Mean predicted",
    "actual_over_expected": "Actual/expected",
}
_LEVELS = 4000  # of log odds from -20 to 20, among which the AUC tells rows apart


def outcome_attributes(model: Any) -> list[Attribute]:
    """The columns of a file that hold what happened, with the target last."""
    event = [Attribute(model.event or "event", "nominal")] if hasattr(model, "predict_survival") else []
    return [*event, model.target_]


def outcomes_in(model: Any, data: Dataset) -> Any:
    """As the model's `fit` takes them. None if the rows lack them."""
    names = [each.name for each in outcome_attributes(model)]
    if not set(names) <= set(data.names):
        return None
    columns = [data.attributes[j].decode(data.column(j)) for j in map(data.index, names)]
    return pd.DataFrame({"event": columns[0], "time": columns[1]}) if columns[1:] else columns[0]


def row_figures(model: Any, view: PointsModel, answers: np.ndarray, y: Any) -> dict[str, np.ndarray]:
    """Each row's part of each figure. "mean_actual" is NaN where the target is not known."""
    if view.link.risks:  # a row is expected to have as many events as its hazard adds up to
        _, times, events = model.outcomes(None, y, needs_events=False)
        link: Any = view.link
        hazards = np.r_[0, link.hazards][link.times.searchsorted(times, "right")]
        expected = hazards * np.exp(link.unit * answers[:, 0])
        return {"mean_actual": events * (times <= link.times[-1]) + 0 * times, "mean_predicted": expected}
    if not (labels := view.target.labels):
        actual, (predicted, lower, upper) = encode_numeric_target(y)[1], answers.T
        errors, is_covered = predicted - actual, (lower <= actual) & (actual <= upper)
        found = {"rmse": errors**2, "mae": np.abs(errors), "coverage": is_covered}
        return found | {"mean_actual": actual, "mean_predicted": predicted}
    codes, given = pd.factorize(pd.Series(as_pandas(y)))
    header = Attribute("", "nominal", tuple(map(label_text, given)))
    header = respelled(
        Dataset((header,), np.zeros((0, 1)), np.zeros(0)), [replace(view.target, name="")]
    ).attributes[0]
    actual = np.r_[pd.Index(labels).get_indexer(header.labels), -1][codes]
    chances, truth = answers[:, 1 : 1 + len(labels)], actual[:, None] == np.arange(len(labels))
    own = labels.index(view.adverse)
    return {
        "accuracy": answers[:, 0] == actual,
        "log_loss": -np.log(np.maximum((chances * truth).sum(axis=1), SMALLEST_PROBABILITY)),
        "brier": ((chances - truth) ** 2).sum(axis=1) / (1 + (len(labels) == 2)),
        "mean_actual": np.where(codes < 0, np.nan, truth[:, own]),
        "mean_predicted": chances[:, own],
    }


def levels_of(rows: dict[str, np.ndarray], weights: np.ndarray) -> np.ndarray:
    """The weight of the negative and of the positive rows, by level of probability."""
    chances = rows["mean_predicted"].clip(1e-9, 1 - 1e-9)
    levels = np.clip(_LEVELS * (np.log(chances / (1 - chances)) + 20) / 40, 0, _LEVELS - 1).astype(np.intp)
    return np.bincount(levels + _LEVELS * (rows["mean_actual"] == 1), weights, 2 * _LEVELS)


def figures_of(sums: dict[str, Any]) -> dict[str, float]:
    found = {name: float(sums[name] / sums["known"]) for name in FIGURES if name in sums}
    found["rows_with_target"] = float(sums["rows_with_target"])
    if "rmse" in found:
        found["rmse"] **= 0.5
    if "levels" in sums:
        places = np.arange(2 * _LEVELS)
        found["auc"] = binary_auc(places >= _LEVELS, places % _LEVELS, sums["levels"])
    found["actual_over_expected"] = found["mean_actual"] / (found["mean_predicted"] or np.nan)
    return {name: found[name] for name in FIGURES if name in found}
