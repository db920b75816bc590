"""An estimator whose fit ends in a `Model`. It is explained, shown and saved the same way in any scheme."""

from abc import abstractmethod
from copy import deepcopy
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from wekaplugin.data.dataset import Dataset
from wekaplugin.data.schema.frames import as_pandas
from wekaplugin.errors import DataError, OptionError
from wekaplugin.estimator.base import Estimator
from wekaplugin.explain.effects import GlobalExplanation
from wekaplugin.explain.evidence import Findings, LocalExplanation, local_tables
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.summary import Summary
from wekaplugin.explain.text import effects_text
from wekaplugin.explain.words import learned_words, words_in
from wekaplugin.model.links import Link
from wekaplugin.model.model import Model
from wekaplugin.model.parts import from_state, to_state
from wekaplugin.model.rules import Likeliest
from wekaplugin.model.support import Profile, Support

NO_TERMS = (
    "only naive Bayes splits into one term for each attribute, and this model has another base learner, "
    "so it has no effects or evidence to show"
)


class Explainable(Estimator):
    """Fitting notes a `Summary` of the training rows, so that a saved model explains itself without them."""

    _needs_summary: ClassVar[bool] = True
    _supports: tuple[Support, ...] = ()
    _profile = Profile()
    is_explained_in_points: Any = False
    _kept_effects: dict[Any, GlobalExplanation]

    model_: Model

    def explain_global(self) -> GlobalExplanation:
        """What the model has learned, as named tables. It needs no data."""
        check_is_fitted(self)
        return replace(deepcopy(self._learned()), **self._own_tables(), words=self._words())

    def explain_local(self, X: Any, y: Any = None) -> LocalExplanation:
        """Each attribute's evidence for each row's prediction, or for its value of `y`, or for one `y`.

        ``rows.log_prior + evidence.sum(axis=1) + rows.normaliser == rows.log_posterior``
        """
        check_is_fitted(self)
        if not self._has_terms():
            raise OptionError(NO_TERMS)
        data = self.aligned(X)
        found = self._findings(data, None if y is None else _for_each_row(as_pandas(y), len(data)))
        local = local_tables(X, [self.attributes_[j].name for j in self.model_.used], found)
        if not self.model_.texts:
            return local
        return replace(local, words=words_in(self.points_model(), data, found.classes))

    def points_model(self) -> PointsModel:
        check_is_fitted(self)
        if not (self._has_terms() and isinstance(link := self.model_.prior, Link)):
            return super().points_model()
        rule, classes = getattr(self, "rule_", Likeliest()), getattr(self, "classes_", None)
        header = self.attributes_, self.ranges_, self.target_
        return PointsModel(
            self.model_, link, *header, rule, classes, self._supports, self._profile, self._history()
        )

    def _history(self) -> list[str]:
        return []

    def _text(self, most: int) -> str:
        """The effects follow the first paragraph of the scheme's own text."""
        title, _, details = self._describe().partition("\n\n")
        effects = self._effects_text(most) if self._has_terms() else f"Note: {NO_TERMS}."
        return "\n\n".join(filter(None, [title, effects, details]))

    def _effects_text(self, most: int) -> str:
        return effects_text(self._learned(), self.target_, most)

    def _words(self) -> pd.DataFrame | None:
        if not (self._has_terms() and self.model_.texts):
            return None
        return learned_words(self.points_model())

    def _learned(self) -> GlobalExplanation:
        """Kept until the next fit: a text and a report both need it, and a wide model's takes seconds."""
        key = (
            getattr(self, "model_", None),
            getattr(self, "prediction", None),
        )  # which `set_params` may change without a fit
        if key not in self._kept_effects:
            self._kept_effects[key] = self._effects() if self._has_terms() else GlobalExplanation()
        return self._kept_effects[key]

    def _has_terms(self) -> bool:
        """False for a scheme that has trained somebody else's learner in place of a `Model`."""
        return True

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        """The scheme's further tables of `GlobalExplanation`."""
        return {}

    def _applied(self, X: Any) -> tuple[Model, Any]:
        """The model for new rows, and their cells as it takes them."""
        data = self.aligned(X)
        return self._posterior().bound_to(data), data.values if self._accepts_sparse else data.dense()

    def _posterior(self) -> Model:
        if not self._has_terms():
            raise OptionError(
                "only naive Bayes has a posterior density, and this model has another base learner"
            )
        return self.model_

    def _training_rows(
        self, X: Any, y: np.ndarray, sample_weight: Any
    ) -> tuple[Dataset, np.ndarray, np.ndarray]:
        data, y, positions = super()._training_rows(X, y, sample_weight)
        self._kept_effects = {}
        self.__dict__.pop("model_", None)
        if self._needs_summary:
            self._summary = Summary.of(data, y)
        return data, y, positions

    def _saved(self) -> dict[str, Any]:
        if not self._has_terms():
            return super()._saved()
        summary = {"summary": self._summary.state()} if self._needs_summary else {}
        return {"model": to_state(self.model_), **summary, **super()._saved()}

    def _load(self, state: dict[str, Any]) -> None:
        super()._load(state)
        self._kept_effects = {}
        if self._has_terms():
            self.model_ = from_state(state["model"], Model)
            if not self.model_.suits(self.attributes_):
                raise ValueError("its terms do not fit its header")
            if self._needs_summary:
                self._summary = Summary.restored(state["summary"], self.attributes_)

    @abstractmethod
    def _effects(self) -> GlobalExplanation: ...

    @abstractmethod
    def _findings(self, data: Dataset, y: pd.Series | None) -> Findings: ...


def _for_each_row(y: Any, rows: int) -> pd.Series:
    if np.ndim(y) > 1:
        raise DataError("y must be one value, or one for each row")
    column = pd.Series([y] * rows if np.ndim(y) == 0 else y)
    if len(column) != rows:
        raise DataError(f"X has {rows} rows, but y has {len(column)}")
    return column
