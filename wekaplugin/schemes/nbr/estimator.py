"""Naive Bayes for regression, fitted on the real rows."""

import warnings
from typing import Any, Self

from wekaplugin.errors import DataWarning
from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.estimator.regressor import Regressor
from wekaplugin.model.kernels import KernelPrior, Kernels, LabelKernels
from wekaplugin.model.model import Model
from wekaplugin.model.saved import version_1_kernels
from wekaplugin.schemes.nbr.fitting import fit_nbr
from wekaplugin.schemes.nbr.options import NBR_OPTIONS
from wekaplugin.text.cells import format_numbers
from wekaplugin.text.tables import align_columns


class NBRegressor(Regressor):
    """Naive Bayes for regression (Frank, Trigg, Holmes and Witten, 2000), with Gaussian kernel estimates.

    Parameters
    ----------
    prediction : "mode" or "mean"
        The point of the posterior that `predict` returns.
    categorical_features : "from_dtype", names, indices or a mask
        Columns to treat as nominal, besides a DataFrame's categorical, text and boolean ones.
    """

    _options = NBR_OPTIONS

    def __init__(self, prediction: str = "mode", categorical_features: Any = "from_dtype") -> None:
        self.prediction = prediction
        self.categorical_features = categorical_features

    def fit(self, X: Any, y: Any) -> Self:
        target, cells = encode_numeric_target(y)
        data, cells = self._start_fit(X, cells)
        if data.is_weighted:
            message = "NBR ignores instance weights, except that it drops rows of weight zero"
            warnings.warn(message, DataWarning, stacklevel=2)
        self.model_ = fit_nbr(data.dense(), cells, [a.is_nominal for a in data.attributes])
        self.target_ = target
        return self

    def _describe(self) -> str:
        prior = self.model_.prior
        assert isinstance(prior, KernelPrior)
        lines = [["Attribute", "Kernel width", f"Width in {self.target_.name}"]]
        for term in self.model_.terms:
            name = self.attributes_[term.columns[0]].name
            if isinstance(term, Kernels):
                widths = term.x_width * term.span, term.y_width * prior.y_span
                lines.append([name, *(format_numbers([width])[0] for width in widths)])
            elif isinstance(term, LabelKernels):
                lines.append([name, f"{len(term.codes)} labels", "by label"])
        title = (
            f"Naive Bayes for regression: the posterior {self.prediction} of {self.target_.name}, "
            f"from {prior.density.counts.sum():,} rows"
        )
        return f"{title}\n\n{align_columns(lines)}"

    def _model_of_version_1(self, state: dict[str, Any]) -> Model:
        return version_1_kernels(state["posterior"])
