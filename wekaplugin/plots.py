"""The plots of the HTML reports, as matplotlib figures. They use no global state and open no window.

>>> from wekaplugin import plots
>>> plots.effects(model).savefig("effects.png")  # doctest: +SKIP
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.utils.validation import check_is_fitted

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.frames import as_pandas, label_text
from wekaplugin.errors import DataError, OptionError
from wekaplugin.estimator.explainable import NO_TERMS
from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.evaluation.calibration import classes_to_show
from wekaplugin.evaluation.metrics import confusion_matrix
from wekaplugin.explain.rows import explain_row
from wekaplugin.explain.text import ATTRIBUTES_SHOWN
from wekaplugin.report import selection
from wekaplugin.report.model import drawable, gallery_of, strongest
from wekaplugin.report.plots import probabilities as probability_plots
from wekaplugin.report.plots import results as result_plots
from wekaplugin.report.plots import surrogates as search_plots
from wekaplugin.report.plots.effects import importance_panel
from wekaplugin.report.plots.panel import HALF, THIRD, Gallery
from wekaplugin.report.plots.points import pair_gallery
from wekaplugin.report.plots.rows import row_panels
from wekaplugin.report.plots.words import word_gallery
from wekaplugin.report.search import surrogates_over

__all__ = [
    "auc_curve",
    "calibration",
    "comparison",
    "convergence",
    "decision_curve",
    "effects",
    "evidence",
    "importances",
    "pairs",
    "precision_recall",
    "predictions",
    "roc",
    "surrogates",
    "words",
]


def importances(model: Any, most: int = 20) -> Figure:
    """A bar for each of the strongest attributes."""
    table, meaning = _learned(model).importances, model.CAPTIONS.importance
    return Gallery([importance_panel(table, model.target_, meaning, most)]).figure()


def effects(model: Any, attributes: Sequence[str] | None = None, target: str | None = None) -> Figure:
    """Each attribute's effect across its range; for SNB, its intervals or groups.

    The default is the strongest twelve. `target` picks one of a selector's targets; the default is its first.
    """
    learned = _learned(model)
    table, chosen = learned.effects, model.target_
    if "target" in table:
        targets = {attribute.name: attribute for attribute in model.targets()}
        (chosen,) = _named([next(iter(targets)) if target is None else target], list(targets.values()))
        table = table[table["target"] == chosen.name]
    in_use = list(table["attribute"].unique())
    if learned.words is not None:
        texts = set(learned.words["attribute"])
        if not in_use or texts.intersection(
            [attributes] if isinstance(attributes, str) else attributes or ()
        ):
            raise OptionError("the effects of a text are those of its words, which plots.words draws")
    shown = _named(in_use[:ATTRIBUTES_SHOWN] if attributes is None else attributes, drawable(learned, model))
    if unused := [attribute.name for attribute in shown if attribute.name not in in_use]:
        raise OptionError(f"the model does not use {unused[0]!r}, so it has no effect to draw")
    if not shown:
        raise OptionError("there is no effect to draw: the model uses no attribute, or none was named")
    return gallery_of(replace(learned, effects=table), shown, chosen).figure()


def pairs(model: Any) -> Figure:
    """A heat map of each pair of a Pooled model. A cross marks a cell with few training rows."""
    table = _learned(model).pairs
    if table is None:
        raise OptionError("there is no pair to draw: the model has none")
    return pair_gallery(table).figure()


def words(model: Any) -> Figure:
    """The words of each text that give and take most points."""
    table = _learned(model).words
    if table is None:
        raise OptionError("there is no word to draw: the model uses no text")
    return word_gallery(table).figure()


def evidence(model: Any, X: Any, row: int = 0, most: int = ATTRIBUTES_SHOWN) -> Figure:
    """Why the model predicts what it does for the row of X at position `row`."""
    _require(model, "explain_local", "a regressor or classifier")
    inputs = model.aligned(X)
    if not -len(inputs) <= row < len(inputs):
        raise OptionError(f"there is no row {row}: X has {len(inputs):,}")
    inputs = inputs.take(np.array([row]))
    title = f"Row {X.index[row] if isinstance(X, pd.DataFrame) else row}"
    found = explain_row(model, model.explain_local(inputs), 0, inputs, title, most)
    return Gallery(row_panels(found, model.target_)).figure()


def surrogates(model: Any, X: Any, y: Any, attributes: Sequence[str] | None = None) -> Figure:
    """CSO-NBR's artificial rows over real ones. A hollow mark lies beyond the edge of its plot."""
    _require(model, "history_", "CSONBRegressor or CSONBClassifier")
    inputs = model.aligned(X)
    cells = np.column_stack([inputs.dense(), _target_cells(model, y, len(inputs))])
    real = Dataset((*model.attributes_, model.target_), cells, inputs.weights)
    if attributes is None:
        shown = strongest(model.explain_global(), model, 6) or model.attributes_[:6]
    else:
        shown = _named(attributes, model.attributes_)
    if not shown:
        raise OptionError("no attribute is named")
    return surrogates_over(model, real, shown).figure()


def convergence(model: Any) -> Figure:
    """The swarm's best training error against the iteration."""
    _require(model, "history_", "CSONBRegressor or CSONBClassifier")
    return Gallery([search_plots.convergence_panel(model.history_, model.target_)]).figure()


def predictions(model: Any, X: Any, y: Any) -> Figure:
    """Predicted against actual; for a classifier, the confusion matrix."""
    _require(model, "predict", "a regressor or classifier")
    name, target = type(model).__name__, model.target_
    if not target.is_nominal:
        predicted = model.predict(X)
        actual = _target_cells(model, y, len(predicted))
        return result_plots.prediction_gallery(target, actual, {name: predicted}).figure()
    target, actual, probabilities = _classified(model, X, y)
    chosen = np.eye(len(target.labels))[model.rule_.decide(probabilities[:, : len(model.classes_)])]
    return Gallery([result_plots.confusion_panel(name, confusion_matrix(actual, chosen), target)]).figure()


def roc(model: Any, X: Any, y: Any) -> Figure:
    """The ROC curve of the model's `positive` class, or else the rarer of two or the commonest of many."""
    return _class_curves(model, X, y, probability_plots.draw_roc)


def precision_recall(model: Any, X: Any, y: Any) -> Figure:
    """Precision against recall, for the classes of `roc`."""
    return _class_curves(model, X, y, probability_plots.draw_precision_recall)


def calibration(model: Any, X: Any, y: Any) -> Figure:
    """Observed shares against probabilities, with slope, intercept and Brier score. Classes as in `roc`."""
    return _class_curves(model, X, y, probability_plots.draw_calibration)


def decision_curve(model: Any, X: Any, y: Any) -> Figure:
    """The net benefit of acting on the model's probability, by threshold. Classes as in `roc`."""
    return _class_curves(model, X, y, probability_plots.draw_decision_curve)


def auc_curve(selector: Any) -> Figure:
    """The training AUC against the number of attributes."""
    _require(selector, "curve_", "SNBSelector")
    return Gallery(
        selection.auc_panels(*selection.training_curves(selector), selector.support_.sum())
    ).figure()


def comparison(scores: Mapping[str, Any], measure: str = "RMSE", *, higher_is_better: bool = False) -> Figure:
    """Schemes side by side. Each has one score, or one for each fold, of which the dot is the mean."""
    parts = {name: np.atleast_1d(each).tolist() for name, each in scores.items()}
    means = {name: float(np.mean(each)) for name, each in parts.items()}
    return Gallery(
        [result_plots.comparison_panel(measure, means, parts, higher_is_better=higher_is_better)]
    ).figure()


def _require(model: Any, ability: str, kind: str) -> None:
    check_is_fitted(model)
    if not (hasattr(model, ability) and hasattr(model, "attributes_")):
        raise OptionError(f"this plot needs {kind} of wekaplugin, not {type(model).__name__}")


def _learned(model: Any) -> Any:
    _require(model, "explain_global", "an estimator")
    explanation = model.explain_global()
    if explanation.effects is None:
        raise OptionError(NO_TERMS)
    return explanation


def _named(names: Sequence[str], attributes: Sequence[Attribute]) -> list[Attribute]:
    by_name = {attribute.name: attribute for attribute in attributes}
    names = [names] if isinstance(names, str) else names
    if unknown := [name for name in names if name not in by_name]:
        raise OptionError(f"the model has nothing named {unknown[0]!r}")
    return [by_name[name] for name in names]


def _target_cells(model: Any, y: Any, rows: int, labels: Sequence[str] | None = None) -> np.ndarray:
    if len(y) != rows:
        raise DataError(f"X has {rows} rows, but y has {len(y)}")
    if not model.target_.is_nominal:
        return encode_numeric_target(y)[1]
    codes = {text: code for code, text in enumerate(labels or model.target_.labels)}
    return np.array(
        [np.nan if pd.isna(value) else codes.get(label_text(value), np.nan) for value in as_pandas(y)]
    )


def _class_curves(model: Any, X: Any, y: Any, draw: probability_plots.Draw) -> Figure:
    _require(model, "predict_proba", "a classifier")
    target, actual, probabilities = _classified(model, X, y)
    positive = {text: code for code, text in enumerate(target.labels)}.get(label_text(model.positive))
    weights = np.ones(len(actual))
    shown = classes_to_show(actual, weights, None if model.positive is None else positive)
    if not shown:
        raise DataError("this curve needs rows of at least two classes")
    named = {type(model).__name__: probabilities}
    curves = probability_plots.ClassCurves(target.labels, shown, actual, named, weights, model.threshold)
    return curves.gallery(draw, HALF if len(shown) == 1 else THIRD).figure()


def _classified(model: Any, X: Any, y: Any) -> tuple[Attribute, np.ndarray, np.ndarray]:
    """A class that training never saw is added, with no probability: its rows are mistakes, not gaps."""
    seen = map(label_text, pd.Series(as_pandas(y)).dropna().unique())
    labels = tuple(dict.fromkeys([*model.target_.labels, *seen]))
    probabilities = model.predict_proba(X)
    probabilities = np.pad(probabilities, [(0, 0), (0, len(labels) - probabilities.shape[1])])
    actual = _target_cells(model, y, len(probabilities), labels)
    return replace(model.target_, labels=labels), actual, probabilities
