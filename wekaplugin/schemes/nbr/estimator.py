"""Naive Bayes for regression, fitted on the real rows."""

import warnings
from typing import Any, Self

from wekaplugin.errors import DataWarning
from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.estimator.regressor import PosteriorRegressor
from wekaplugin.schemes.nbr import state
from wekaplugin.schemes.nbr.model import KernelPosterior
from wekaplugin.schemes.nbr.options import NBR_OPTIONS
from wekaplugin.schemes.nbr.terms import NumericTerm
from wekaplugin.text.cells import align_columns, format_numbers


class NBRegressor(PosteriorRegressor):
    """Naive Bayes for regression (Frank, Trigg, Holmes and Witten, 2000), with Gaussian kernel estimates.

    Parameters
    ----------
    prediction : "mode" or "mean"
        The point of the posterior that `predict` returns.
    categorical_features : "from_dtype", names, indices or a mask
        Columns to treat as nominal, besides a DataFrame's categorical, text and boolean ones.
    """

    _options = NBR_OPTIONS
    posterior_: KernelPosterior

    def __init__(self, prediction: str = "mode", categorical_features: Any = "from_dtype") -> None:
        self.prediction = prediction
        self.categorical_features = categorical_features

    def fit(self, X: Any, y: Any) -> Self:
        target, cells = encode_numeric_target(y)
        data, cells = self._start_fit(X, cells)
        if data.is_weighted:
            message = "NBR ignores instance weights, except that it drops rows of weight zero"
            warnings.warn(message, DataWarning, stacklevel=2)
        self.posterior_ = KernelPosterior.fit(data.dense(), cells, [a.is_nominal for a in data.attributes])
        self.target_ = target
        return self

    def _describe(self) -> str:
        model = self.posterior_
        lines = [["Attribute", "Kernel width", f"Width in {self.target_.name}"]]
        for j, term in model.terms.items():
            if isinstance(term, NumericTerm):
                widths = format_numbers([term.x_width * term.span]) + format_numbers(
                    [term.y_width * model.y_span]
                )
            else:
                widths = [f"{len(term.codes)} labels", "by label"]
            lines.append([self.attributes_[j].name, *widths])
        title = (
            f"Naive Bayes for regression: the posterior {self.prediction} of {self.target_.name}, "
            f"from {model.prior.counts.sum():,} rows"
        )
        return f"{title}\n\n{align_columns(lines)}"

    def _state(self) -> dict[str, Any]:
        return {"posterior": state.to_state(self.posterior_)}

    def _restore(self, saved: dict[str, Any]) -> None:
        self.posterior_ = state.from_state(saved["posterior"])
