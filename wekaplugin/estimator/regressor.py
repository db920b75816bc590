"""The predictions and explanations that every regressor derives from its model."""

import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from wekaplugin.data.checks.codes import codes_notice, is_code
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.partitions import by_partition
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.estimator.base import TrainingRows
from wekaplugin.estimator.explainable import Explainable
from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.explain.effects import GlobalExplanation, global_tables, numeric_effects
from wekaplugin.explain.evidence import Findings, measure_shifts, weigh_evidence
from wekaplugin.model.model import TOO_FEW_ROWS, CalibratedModel
from wekaplugin.text.tables import counted


class Regressor(RegressorMixin, Explainable):
    """A regressor whose fit sets `model_`."""

    prediction: str = "mean"
    calibrate: bool = False
    _codes: Mapping[float, int] = {}

    @by_partition
    def predict(self, X: Any) -> np.ndarray:
        """The posterior's mode or mean, for each row."""
        model, cells = self._applied(X)
        return model.predict(cells, self.prediction)

    def predict_log_density(self, X: Any, y: Any) -> np.ndarray:
        """The natural logarithm of `predict_density`."""
        model, cells = self._applied(X)
        _, targets = encode_numeric_target(np.full(cells.shape[0], y) if np.ndim(y) == 0 else y)
        if len(targets) != cells.shape[0]:
            raise DataError(f"X has {cells.shape[0]} rows, but y has {len(targets)}")
        return model.log_density(cells, targets)

    def predict_density(self, X: Any, y: Any) -> np.ndarray:
        """The posterior density of each row at its value of `y`, or at one value for all rows."""
        return np.exp(self.predict_log_density(X, y))

    @by_partition
    def predict_quantiles(self, X: Any, q: Any) -> np.ndarray:
        """The posterior's quantiles: shape (rows, len(q)), or (rows,) if `q` is one number."""
        levels = np.atleast_1d(np.asarray(q, dtype=np.float64))
        if levels.ndim > 1 or not ((levels >= 0) & (levels <= 1)).all():
            raise OptionError(f"q must hold numbers from 0 to 1, not {q!r}")
        model, cells = self._applied(X)
        if self.lacks_rows_for_intervals:
            warnings.warn(f"{TOO_FEW_ROWS}, so these may be far too narrow", DataWarning, stacklevel=2)
        quantiles = model.quantiles(cells, levels)
        return quantiles if np.ndim(q) else quantiles[:, 0]

    def predict_interval(self, X: Any, coverage: float = 0.9) -> np.ndarray:
        """The central interval that holds `coverage` of the posterior: shape (rows, 2)."""
        if not 0 < coverage < 1:
            raise OptionError(f"coverage must lie between 0 and 1, not {coverage!r}")
        return self.predict_quantiles(X, [(1 - coverage) / 2, (1 + coverage) / 2])

    @property
    def has_calibrated_intervals(self) -> bool:
        return isinstance(getattr(self, "model_", None), CalibratedModel)

    @property
    def lacks_rows_for_intervals(self) -> bool:
        return self.calibrate and hasattr(self, "model_") and not self.has_calibrated_intervals

    def check_rows(self, data: Dataset, y: np.ndarray, target: Attribute, places: np.ndarray) -> list[str]:
        return list(filter(None, [codes_notice(target, y, places + 1)])) * self.robust

    def _without_codes(self, target: Attribute, rows: TrainingRows) -> TrainingRows:
        """A target such as -999 stands for an unknown one."""
        data, y, places = rows
        coded = is_code(target, y) & self.robust
        self._codes = dict(Counter(y[coded].tolist()))
        kept = np.flatnonzero(~coded)
        return (data.take(kept), y[kept], places[kept]) if coded.any() else rows

    def _codes_sentences(self) -> list[str]:
        codes = [f"{code:.15g} in {counted(rows, 'row')}" for code, rows in sorted(self._codes.items())]
        return [f"Left out, as codes for an unknown {self.target_.name}: {', '.join(codes)}."] * bool(codes)

    def _text(self, most: int) -> str:
        title, gap, rest = super()._text(most).partition("\n\n")
        return "\n".join([title, *self._codes_sentences()]) + gap + rest

    def _saved(self) -> dict[str, Any]:
        return super()._saved() | {"codes": list(self._codes.items())}

    def _load(self, state: dict[str, Any]) -> None:
        super()._load(state)
        self._codes = {float(code): int(rows) for code, rows in state.get("codes", ())}

    def _effects(self) -> GlobalExplanation:
        found = numeric_effects(self.model_, self.prediction, self._summary, self.attributes_, self.ranges_)
        return global_tables(found, self.attributes_)

    def _findings(self, data: Dataset, y: pd.Series | None) -> Findings:
        """The outcome is the nearest point of the grid of densities, between which the model interpolates."""
        prior = self.model_.prior
        wanted = predicted = self.predict(data)
        grid = prior.fine_outcomes.values
        if y is not None:
            given, low, high = encode_numeric_target(y)[1], grid[0], grid[-1]
            wanted = np.where(np.isnan(given), predicted, given)
            if len(outside := given[(given < low) | (given > high)]):
                raise DataError(f"the model has no density at {outside[0]:g}, only from {low:g} to {high:g}")
        at = np.searchsorted((grid[1:] + grid[:-1]) / 2, wanted)
        parts, evidence = weigh_evidence(self.model_, data, at)
        shifts = measure_shifts(
            self.model_, data, lambda logs, _: prior.outcomes.point(logs, self.prediction)
        )
        return Findings({"prediction": predicted, "outcome": grid[at], **parts}, evidence, shifts)
