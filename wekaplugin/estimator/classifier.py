"""The predictions and explanations that every classifier derives from its model."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from wekaplugin.data.dataset import Dataset
from wekaplugin.errors import DataError
from wekaplugin.estimator.explainable import Explainable
from wekaplugin.explain.effects import GlobalExplanation, class_effects, global_tables
from wekaplugin.explain.evidence import Findings, measure_shifts, weigh_evidence
from wekaplugin.text.cells import label_text


class Classifier(ClassifierMixin, Explainable):
    """A classifier whose fit sets `model_` and `classes_`."""

    classes_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows by `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        cells = self._cells(X)
        return self.model_.log_probabilities(cells)

    def _effects(self) -> GlobalExplanation:
        found = class_effects(self.model_, self._summary, self.attributes_, self.ranges_)
        return global_tables(found, self.attributes_, self.classes_)

    def _findings(self, data: Dataset, y: pd.Series | None) -> Findings:
        outcomes, predicted = self.model_.prior.outcomes, self.predict_proba(data).argmax(axis=1)
        at = predicted if y is None else self._class_codes(y, predicted)

        def posterior(log_joint: np.ndarray, rows: slice) -> np.ndarray:
            return np.exp(outcomes.log_posterior(log_joint)[np.arange(len(log_joint)), at[rows]])

        parts, evidence = weigh_evidence(self.model_, data, at)
        rows = {
            "prediction": self.classes_[predicted],
            "outcome": self.classes_[at],
            **parts,
            "probability": np.exp(parts["log_posterior"]),
        }
        return Findings(rows, evidence, measure_shifts(self.model_, data, posterior))

    def _class_codes(self, y: pd.Series, predicted: np.ndarray) -> np.ndarray:
        codes, labels = pd.factorize(y)
        known = [label_text(label) for label in self.classes_]
        if unknown := [text for text in map(label_text, labels) if text not in known]:
            raise DataError(f"the model knows no class {unknown[0]!r}")
        positions = np.array([*(known.index(label_text(label)) for label in labels), -1])
        return np.where(codes < 0, predicted, positions[codes])

    def _saved(self) -> dict[str, Any]:
        return super()._saved() | {"classes": self.classes_}

    def _load(self, state: dict[str, Any], version: int) -> None:
        classes = np.array(state["classes"])
        if classes.shape != (len(self.target_.labels),):
            raise ValueError("its classes do not fit its header")
        self.classes_ = classes.astype(object) if classes.dtype.kind == "U" else classes
        super()._load(state, version)
        if self._has_terms() and len(self.model_.prior.outcomes) != len(classes):
            raise ValueError("its prior does not fit its classes")
