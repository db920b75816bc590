"""A model whose intervals come from its errors on rows that it had not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaplugin.model.model import Model
from wekaplugin.model.quantiles import TableLink


@dataclass(frozen=True, eq=False)
class CalibratedModel(Model, kind="calibrated model"):
    """Quantiles are read from `calibration`, at the posterior's `prediction`. All else is as in `Model`."""

    prediction: str
    calibration: TableLink

    def quantiles(self, X: Any, levels: np.ndarray) -> np.ndarray:
        return self.calibration.outcomes.quantiles(self.predict(X, self.prediction)[:, None], levels)

    def is_sound(self) -> bool:
        fits = self.prediction in ("mode", "mean") and self.calibration.base.shape == (1,)
        return fits and super().is_sound()
