"""The regressor that we recommend: many fits pooled into one naive Bayes model."""

import warnings
from typing import Any, Self

import numpy as np

from wekaplugin.errors import DataWarning
from wekaplugin.estimator.base import resolve_seed
from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.estimator.regressor import Regressor
from wekaplugin.model.model import Model
from wekaplugin.model.saved import version_1_curves
from wekaplugin.parallel import count_slots
from wekaplugin.schemes.pooled.options import POOLED_OPTIONS

_NOTABLE_CORRELATION = 0.25


class PooledNBRegressor(Regressor):
    """Naive Bayes for regression, pooled from many fits and calibrated on held-out training rows.

    It predicts the posterior mean, and has nothing to tune.

    Parameters
    ----------
    time_limit : float or None
        Seconds after which the fit settles for its best so far.
    max_features : int or None
        Use at most this many attributes. Those that do not help are left out in any case.
    ordered : bool
        The rows are in order of time or subject, and the model is for later times or new subjects.
        Consecutive rows are then held out together, which gives a smoother model and wider intervals.
    categorical_features : "from_dtype", names, indices or a mask
        Columns to treat as nominal, besides a DataFrame's categorical, text and boolean ones.
    random_state : int, RandomState or None
    n_jobs : int or None
        Cores; -1 means all. The result is the same for any number.
    """

    _options = POOLED_OPTIONS
    _has_calibrated_intervals = True
    prediction = "mean"

    def __init__(
        self,
        time_limit: float | None = None,
        max_features: int | None = None,
        ordered: bool = False,
        categorical_features: Any = "from_dtype",
        random_state: Any = 1,
        n_jobs: int | None = 1,
    ) -> None:
        self.time_limit = time_limit
        self.max_features = max_features
        self.ordered = ordered
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        from wekaplugin.schemes.pooled.training import (  # predicting alone should not load numba
            Settings,
            train,
        )

        target, cells = encode_numeric_target(y)
        data, cells = self._start_fit(X, cells)
        if data.is_weighted:
            message = "PooledNBR ignores instance weights, except that it drops rows of weight zero"
            warnings.warn(message, DataWarning, stacklevel=2)
        seed, slots = resolve_seed(self.random_state), count_slots(self.n_jobs)
        settings = Settings(self.time_limit, self.max_features, self.ordered, seed, slots)
        is_nominal = [attribute.is_nominal for attribute in data.attributes]
        self.model_, correlation = train(data.dense(), cells, is_nominal, settings)
        if correlation > _NOTABLE_CORRELATION and not self.ordered and not _is_sorted(cells):
            message = (
                "PooledNBR errs alike on neighbouring rows. If they are in order of time or subject, its "
                "intervals may be too narrow for later times or new subjects: use -ordered, or ordered=True"
            )
            warnings.warn(message, DataWarning, stacklevel=2)
        self.target_ = target
        return self

    def _describe(self) -> str:
        return (
            f"PooledNBR: naive Bayes for regression (posterior mean of {self.target_.name}), "
            f"with {len(self.model_.used):,} of {len(self.attributes_):,} attributes"
        )

    def _model_of_version_1(self, state: dict[str, Any]) -> Model:
        return version_1_curves(state["posterior"])


def _is_sorted(targets: np.ndarray) -> bool:
    """Sorting by the target makes neighbouring errors alike too, but says nothing of time or subject."""
    steps = np.diff(targets)
    return bool((steps >= 0).all() or (steps <= 0).all())
