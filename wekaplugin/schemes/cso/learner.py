"""Any scikit-learn estimator as the base learner."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from wekaplugin.data.dataset import Attribute
from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.cso.problem import Fitness, Objective, rmse


@dataclass(frozen=True, eq=False)
class Learner:
    """The estimator sees plain numbers: an indicator for each label, and `fill` for a missing value.

    Surrogate rows are complete, so no estimator could learn from them what a missing value means.
    """

    estimator: Any
    attributes: tuple[Attribute, ...]
    fill: np.ndarray

    @classmethod
    def of(cls, estimator: Any, attributes: tuple[Attribute, ...], X: np.ndarray, seed: int) -> "Learner":
        """Missing values take the means of `X`. An unseeded estimator takes `seed`."""
        unseeded = [
            key
            for key, value in estimator.get_params().items()
            if key.endswith("random_state") and value is None
        ]
        known = ~np.isnan(X)
        means = np.where(known, X, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        return cls(clone(estimator).set_params(**dict.fromkeys(unseeded, seed)), attributes, means)

    def features(self, X: np.ndarray) -> np.ndarray:
        filled = np.where(np.isnan(X), self.fill, X)
        columns = (
            X[:, [j]] == np.arange(len(attribute.labels)) if attribute.is_nominal else filled[:, [j]]
            for j, attribute in enumerate(self.attributes[:-1])
        )
        return np.hstack([np.empty((len(X), 0)), *columns])

    def fit(self, table: np.ndarray) -> Any:
        features, y = self.features(table[:, :-1]), table[:, -1]
        if not self.attributes[-1].is_nominal:
            return clone(self.estimator).fit(features, y)
        estimator = clone(self.estimator) if np.ptp(y) else DummyClassifier()  # most refuse a single class
        return estimator.fit(features, y.astype(np.intp))

    def predict(self, fitted: Any, features: np.ndarray) -> np.ndarray:
        """Numbers, or for a nominal target the probability of each class."""
        if not self.attributes[-1].is_nominal:
            return np.ravel(fitted.predict(features))
        indicators = np.eye(len(self.attributes[-1].labels))
        if hasattr(fitted, "predict_proba"):
            return fitted.predict_proba(features) @ indicators[fitted.classes_]
        return indicators[fitted.predict(features)]


@dataclass(frozen=True, eq=False)
class LearnerProblem(Objective):
    learner: Learner

    def fitness(self, rows: np.ndarray | slice) -> Fitness:
        target, y = self.attributes[-1], self.y[rows]
        wanted = y[:, None] == np.arange(len(target.labels)) if target.is_nominal else y
        return partial(_errors, self.learner, self.learner.features(self.X[rows]), wanted, self.weights[rows])

    def explain_failure(self, table: np.ndarray) -> None:
        self.learner.predict(self.learner.fit(table), self.learner.features(self.X[:1]))


def _errors(
    learner: Learner, features: np.ndarray, wanted: np.ndarray, weights: np.ndarray, tables: np.ndarray
) -> np.ndarray:
    """A table that the estimator refuses loses its contest."""
    errors = np.full(len(tables), np.inf)
    for index, table in enumerate(tables):
        checkpoint()
        try:
            errors[index] = rmse(learner.predict(learner.fit(table), features) - wanted, weights)
        except ValueError:
            continue
    return errors
