"""The predictions and explanations that every classifier derives from its model."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.partitions import by_partition
from wekaplugin.data.schema.frames import as_pandas, label_text
from wekaplugin.errors import DataError
from wekaplugin.estimator.classes import classes_state, restored_classes
from wekaplugin.estimator.decision import Decision, rule_text
from wekaplugin.estimator.explainable import Explainable
from wekaplugin.explain.effects import GlobalExplanation, class_effects, global_tables
from wekaplugin.explain.evidence import Findings, measure_shifts, weigh_evidence
from wekaplugin.model.parts import to_state
from wekaplugin.model.rules import Rule


class Classifier(ClassifierMixin, Explainable):
    """A classifier whose fit calls `_note_classes`, and sets `model_` and `classes_`.

    `positive` with `threshold`, or `cost_matrix`, decide what `predict` chooses. They change no probability,
    so `set_params` may change them without a fit.
    """

    positive: Any = None
    threshold: float | None = None
    cost_matrix: Any = None
    classes_: np.ndarray
    declared_labels_: tuple[str, ...]
    """The target's labels in the file's order, which WEKA's cost matrices follow. Old models have none."""

    @property
    def rule_(self) -> Rule:
        """How `predict` chooses from the probabilities."""
        return self.decision().rule(self.target_.labels, self.declared_labels_)

    @by_partition
    def predict(self, X: Any) -> np.ndarray:
        probabilities = self.predict_proba(X)
        return self.classes_[self.rule_.decide(probabilities)]

    @by_partition
    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows by `classes_`."""
        return np.exp(self.predict_log_proba(X))

    @by_partition
    def predict_log_proba(self, X: Any) -> np.ndarray:
        model, cells = self._applied(X)
        return model.log_probabilities(cells)

    def _note_classes(self, y: Any, target: Attribute) -> None:
        """Raises now, before the long work, if the decision does not suit these classes."""
        self.check_options()
        labels = getattr(getattr(as_pandas(y), "dtype", None), "categories", None)
        self.declared_labels_ = target.labels if labels is None else tuple(map(label_text, labels))
        self.decision().rule(target.labels, self.declared_labels_)

    def decision(self) -> Decision:
        return Decision(self.positive, self.threshold, self.cost_matrix)

    def _text(self, most: int) -> str:
        return self._with_rule(super()._text(most))

    def _with_rule(self, text: str) -> str:
        title, _, details = text.partition("\n\n")
        return "\n\n".join(filter(None, [title, rule_text(self.rule_, self.target_.labels), details]))

    def _effects(self) -> GlobalExplanation:
        found = class_effects(self.model_, self._summary, self.attributes_, self.ranges_)
        return global_tables(found, self.attributes_, self.classes_)

    def _findings(self, data: Dataset, y: pd.Series | None) -> Findings:
        model = self.model_.bound_to(data)
        outcomes, predicted = model.prior.outcomes, self.rule_.decide(self.predict_proba(data))
        at = predicted if y is None else self._class_codes(y, predicted)

        def posterior(log_joint: np.ndarray, rows: slice) -> np.ndarray:
            return np.exp(outcomes.log_posterior(log_joint)[np.arange(len(log_joint)), at[rows]])

        parts, evidence = weigh_evidence(model, data, at)
        rows = {
            "prediction": self.classes_[predicted],
            "outcome": self.classes_[at],
            **parts,
            "probability": np.exp(parts["log_posterior"]),
        }
        return Findings(rows, evidence, measure_shifts(model, data, posterior), classes=at)

    def _class_codes(self, y: pd.Series, predicted: np.ndarray) -> np.ndarray:
        codes, labels = pd.factorize(y)
        known = [label_text(label) for label in self.classes_]
        if unknown := [text for text in map(label_text, labels) if text not in known]:
            raise DataError(f"the model knows no class {unknown[0]!r}")
        positions = np.array([*(known.index(label_text(label)) for label in labels), -1])
        return np.where(codes < 0, predicted, positions[codes])

    def _saved(self) -> dict[str, Any]:
        return super()._saved() | {
            **classes_state(self.classes_),
            "declared": self.declared_labels_,
            "rule": to_state(self.rule_),
        }

    def _load(self, state: dict[str, Any]) -> None:
        classes = restored_classes(state)
        if classes.shape != (len(self.target_.labels),):
            raise ValueError("its classes do not fit its header")
        self.classes_ = classes
        self.declared_labels_ = tuple(map(str, state.get("declared", ())))
        super()._load(state)
        if self._has_terms() and len(self.model_.prior.outcomes) != len(classes):
            raise ValueError("its prior does not fit its classes")
