"""`explain_global` and `explain_local`, for regressors and for classifiers."""

from abc import abstractmethod
from copy import deepcopy
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from wekaplugin.data.dataset import Dataset
from wekaplugin.errors import DataError, OptionError
from wekaplugin.estimator.base import Estimator
from wekaplugin.estimator.inputs import encode_numeric_target, label_text
from wekaplugin.explain.effects import (
    GlobalExplanation,
    class_effects,
    global_tables,
    numeric_effects,
)
from wekaplugin.explain.evidence import (
    LocalExplanation,
    local_tables,
    measure_shifts,
    weigh_evidence,
)
from wekaplugin.explain.summary import Summary
from wekaplugin.explain.terms import Terms
from wekaplugin.explain.text import ATTRIBUTES_SHOWN, effects_text
from wekaplugin.schemes.nbr.posterior import FINE_GRID, Posterior

NO_TERMS = (
    "only naive Bayes splits into one term for each attribute, and this model has another base learner, "
    "so it has no effects or evidence to show"
)


class Explainable(Estimator):
    """Fitting notes a `Summary` of the training rows, so that a saved model explains itself without them."""

    _needs_summary: ClassVar[bool] = True
    _kept_effects: dict[str | None, GlobalExplanation]

    def explain_global(self) -> GlobalExplanation:
        """What the model has learned, as named tables. It needs no data."""
        check_is_fitted(self)
        return replace(deepcopy(self._learned()), **self._row_tables())

    def explain_local(self, X: Any, y: Any = None) -> LocalExplanation:
        """Each attribute's evidence for each row's prediction, or for its value of `y`, or for one `y`.

        ``rows.log_prior + evidence.sum(axis=1) + rows.normaliser == rows.log_posterior``
        """
        check_is_fitted(self)
        if not self._has_terms():
            raise OptionError(NO_TERMS)
        return self._evidence(X, y)

    def describe(self) -> str:
        """The fitted model as text, in the user's names and units. The strongest effects come first."""
        return self._text(ATTRIBUTES_SHOWN)

    def _text(self, most: int) -> str:
        if not self.__sklearn_is_fitted__() or not self._needs_summary:  # SNB's own text is its effects
            return super().describe()
        title, _, details = self._describe().partition("\n\n")
        effects = (
            effects_text(self._learned(), self.target_, most) if self._has_terms() else f"Note: {NO_TERMS}."
        )
        return "\n\n".join(filter(None, [title, effects, details]))

    def _learned(self) -> GlobalExplanation:
        """Kept until the next fit: a text and a report both need it, and a wide model's takes seconds."""
        key = getattr(self, "prediction", None)  # which `set_params` may change without a fit
        if key not in self._kept_effects:
            self._kept_effects[key] = self._effects() if self._has_terms() else GlobalExplanation()
        return self._kept_effects[key]

    def _has_terms(self) -> bool:
        return True

    def _row_tables(self) -> dict[str, pd.DataFrame]:
        """The tables about surrogate rows."""
        return {}

    def _training_rows(
        self, X: Any, y: np.ndarray, sample_weight: Any
    ) -> tuple[Dataset, np.ndarray, np.ndarray]:
        data, y, positions = super()._training_rows(X, y, sample_weight)
        self._kept_effects = {}
        if self._needs_summary:
            self._summary = Summary.of(data, y)
        return data, y, positions

    def _saved(self) -> dict[str, Any]:
        is_kept = self._needs_summary and self._has_terms()
        return super()._saved() | ({"summary": self._summary.state()} if is_kept else {})

    def _load(self, state: dict[str, Any]) -> None:
        super()._load(state)
        self._kept_effects = {}
        if self._needs_summary and self._has_terms():
            self._summary = Summary.restored(state["summary"], self.attributes_)

    @abstractmethod
    def _effects(self) -> GlobalExplanation: ...

    @abstractmethod
    def _evidence(self, X: Any, y: Any) -> LocalExplanation: ...


class ExplainableRegressor(Explainable):
    _density_points: ClassVar[int | None] = FINE_GRID
    """Of the grid on which the posterior computes densities. None is its own grid."""

    prediction: str
    posterior_: Posterior

    @abstractmethod
    def predict(self, X: Any) -> np.ndarray: ...

    def _effects(self) -> GlobalExplanation:
        terms = Terms.of_posterior(self.posterior_)
        found = numeric_effects(terms, self.prediction, self._summary, self.attributes_, self.ranges_)
        return global_tables(found, self.attributes_)

    def _evidence(self, X: Any, y: Any) -> LocalExplanation:
        """The outcome is the nearest point of the grid of densities, between which the model interpolates."""
        data = self._aligned(X)
        wanted = predicted = self.predict(data)
        if y is not None:
            given = encode_numeric_target(_for_each_row(y, len(data)))[1]
            wanted = np.where(np.isnan(given), predicted, given)
            low, high = self.posterior_.low, self.posterior_.high
            if len(outside := given[(given < low) | (given > high)]):
                raise DataError(f"the model has no density at {outside[0]:g}, only from {low:g} to {high:g}")
        fine = Terms.of_posterior(self.posterior_, self._density_points)
        own = Terms.of_posterior(self.posterior_)
        at = np.searchsorted((fine.outcomes[1:] + fine.outcomes[:-1]) / 2, wanted)
        parts, evidence = weigh_evidence(fine, data, at)
        shifts = measure_shifts(own, data, lambda log_joint, _: own.point(log_joint, self.prediction))
        rows = {"prediction": predicted, "outcome": fine.outcomes[at], **parts}
        return local_tables(X, [self.attributes_[j].name for j in own.used], rows, evidence, shifts)


class ExplainableClassifier(Explainable):
    classes_: np.ndarray

    @abstractmethod
    def predict_proba(self, X: Any) -> np.ndarray: ...

    @abstractmethod
    def _terms(self) -> Terms: ...

    def _effects(self) -> GlobalExplanation:
        found = class_effects(self._terms(), self._summary, self.attributes_, self.ranges_)
        return global_tables(found, self.attributes_, self.classes_)

    def _evidence(self, X: Any, y: Any) -> LocalExplanation:
        data, terms = self._aligned(X), self._terms()
        predicted = self.predict_proba(data).argmax(axis=1)
        at = predicted if y is None else self._class_codes(_for_each_row(y, len(data)), predicted)

        def posterior(log_joint: np.ndarray, rows: slice) -> np.ndarray:
            return np.exp(terms.log_posterior(log_joint)[np.arange(len(log_joint)), at[rows]])

        parts, evidence = weigh_evidence(terms, data, at)
        rows = {
            "prediction": self.classes_[predicted],
            "outcome": self.classes_[at],
            **parts,
            "probability": np.exp(parts["log_posterior"]),
        }
        names = [self.attributes_[j].name for j in terms.used]
        return local_tables(X, names, rows, evidence, measure_shifts(terms, data, posterior))

    def _class_codes(self, y: pd.Series, predicted: np.ndarray) -> np.ndarray:
        codes, labels = pd.factorize(y)
        known = [label_text(label) for label in self.classes_]
        if unknown := [text for text in map(label_text, labels) if text not in known]:
            raise DataError(f"the model knows no class {unknown[0]!r}")
        positions = np.array([*(known.index(label_text(label)) for label in labels), -1])
        return np.where(codes < 0, predicted, positions[codes])


def _for_each_row(y: Any, rows: int) -> pd.Series:
    if np.ndim(y) > 1:
        raise DataError("y must be one value, or one for each row")
    column = pd.Series([y] * rows if np.ndim(y) == 0 else y)
    if len(column) != rows:
        raise DataError(f"X has {rows} rows, but y has {len(column)}")
    return column
