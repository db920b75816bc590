"""What a PooledNBR of format version 1 opens as: naive Bayes over curves, with no points that add up."""

from typing import Any

from wekaplugin.estimator.regressor import Regressor
from wekaplugin.explain.sections import Captions
from wekaplugin.schemes.pooled import regressor


class PooledNBRegressor(regressor.PooledNBRegressor):
    """It is explained and saved like any other naive Bayes. Fitted again, it becomes a points model."""

    _needs_summary, CAPTIONS = True, Captions()
    is_explained_in_points = False
    _attributes_described = Regressor._attributes_described
    _effects_text, _effects = Regressor._effects_text, Regressor._effects
    _findings, _state, _load = Regressor._findings, Regressor._state, Regressor._load

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Any:
        self.__class__ = regressor.PooledNBRegressor  # type: ignore[assignment]
        return self.fit(X, y, sample_weight, groups)

    def _describe(self) -> str:
        return (
            f"PooledNBR: naive Bayes for regression (posterior mean of {self.target_.name}), "
            f"with {len(self.model_.used):,} of {len(self.attributes_):,} attributes"
        )
