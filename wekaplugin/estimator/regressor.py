"""The predictions that every naive Bayes regressor derives from its posterior."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from wekaplugin.errors import DataError, OptionError
from wekaplugin.estimator.explainable import ExplainableRegressor
from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.schemes.nbr.posterior import Posterior


class PosteriorRegressor(RegressorMixin, ExplainableRegressor):
    """A regressor whose fit sets `posterior_`."""

    prediction: str
    posterior_: Posterior

    def predict(self, X: Any) -> np.ndarray:
        """The posterior's mode or mean, for each row."""
        cells = self._aligned(X).dense()
        return self.posterior_.mode(cells) if self.prediction == "mode" else self.posterior_.mean(cells)

    def predict_log_density(self, X: Any, y: Any) -> np.ndarray:
        """The natural logarithm of `predict_density`."""
        cells = self._aligned(X).dense()
        _, targets = encode_numeric_target(np.full(len(cells), y) if np.ndim(y) == 0 else y)
        if len(targets) != len(cells):
            raise DataError(f"X has {len(cells)} rows, but y has {len(targets)}")
        return self._posterior().log_density(cells, targets)

    def predict_density(self, X: Any, y: Any) -> np.ndarray:
        """The posterior density of each row at its value of `y`, or at one value for all rows."""
        return np.exp(self.predict_log_density(X, y))

    def predict_quantiles(self, X: Any, q: Any) -> np.ndarray:
        """The posterior's quantiles: shape (rows, len(q)), or (rows,) if `q` is one number."""
        levels = np.atleast_1d(np.asarray(q, dtype=np.float64))
        if levels.ndim > 1 or not ((levels >= 0) & (levels <= 1)).all():
            raise OptionError(f"q must hold numbers from 0 to 1, not {q!r}")
        cells = self._aligned(X).dense()
        quantiles = self._posterior().quantiles(cells, levels)
        return quantiles if np.ndim(q) else quantiles[:, 0]

    def predict_interval(self, X: Any, coverage: float = 0.9) -> np.ndarray:
        """The central interval that holds `coverage` of the posterior: shape (rows, 2)."""
        if not 0 < coverage < 1:
            raise OptionError(f"coverage must lie between 0 and 1, not {coverage!r}")
        return self.predict_quantiles(X, [(1 - coverage) / 2, (1 + coverage) / 2])

    def _posterior(self) -> Posterior:
        if not hasattr(self, "posterior_"):
            raise OptionError(
                "only naive Bayes has a posterior density, and this model has another base learner"
            )
        return self.posterior_
