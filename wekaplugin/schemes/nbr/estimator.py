"""Naive Bayes for regression, fitted on the real rows."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.errors import DataWarning
from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.estimator.regressor import Regressor
from wekaplugin.model.densities.kernels import KernelPrior, Kernels, LabelKernels
from wekaplugin.model.model import Model
from wekaplugin.model.parts import Fenced
from wekaplugin.schemes.nbr.calibration import calibrated
from wekaplugin.schemes.nbr.fitting import fit_nbr
from wekaplugin.schemes.nbr.options import NBR_OPTIONS
from wekaplugin.schemes.nbr.screening import pulled_in, pulled_in_notices, with_fences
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
    calibrate : bool
        Calibrate quantiles and intervals on held-out training rows. Predictions and densities do not change.
    exact_rows : int
        A longer table's values are snapped to a fine lattice, which keeps the cost linear in the rows.
    robust : bool
        Leave out identifiers and codes for an unknown target, and pull far values in. The paper does not.
    """

    OPTIONS = NBR_OPTIONS
    saving_notice = "an NBR model is its training rows, so share it only with those who may see them"
    exact_rows: int

    def __init__(
        self,
        prediction: str = "mode",
        categorical_features: Any = "from_dtype",
        calibrate: bool = True,
        exact_rows: int = 500,
        robust: bool = True,
    ) -> None:
        self._store_arguments(locals())

    def fit(self, X: Any, y: Any) -> Self:
        target, cells = encode_numeric_target(y)
        data, cells, positions = self._training_rows(X, cells, None)
        self._mention_rows(data, cells, target, positions)
        data, cells, _ = self._without_codes(target, (data, cells, positions))
        data, cells, fences = pulled_in(data, cells, target) if self.robust else (data, cells, {})
        if data.is_weighted:
            message = "NBR ignores instance weights, except that it drops rows of weight zero"
            warnings.warn(message, DataWarning, stacklevel=2)
        inputs, is_nominal = data.dense(), [attribute.is_nominal for attribute in data.attributes]

        def fit(rows: np.ndarray | slice) -> Model:
            return fit_nbr(inputs[rows], cells[rows], is_nominal, snapped=len(cells) > self.exact_rows)

        model = fit(slice(None))
        if self.calibrate:
            model = calibrated(model, fit, replace(data, weights=np.ones(len(data))), cells, self.prediction)
        self.model_, self.target_ = with_fences(model, fences), target
        return self

    def check_rows(self, data: Dataset, y: np.ndarray, target: Attribute, places: np.ndarray) -> list[str]:
        notices = super().check_rows(data, y, target, places)
        return notices + pulled_in_notices(data, y, target, places) if self.robust else notices

    def _describe(self) -> str:
        prior = self.model_.prior
        assert isinstance(prior, KernelPrior)
        lines = [["Attribute", "Kernel width", f"Width in {self.target_.name}"]]
        for term in (each.term if isinstance(each, Fenced) else each for each in self.model_.terms):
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
