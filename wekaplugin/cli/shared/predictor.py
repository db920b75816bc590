"""A saved model, as ``predict`` and ``explain`` apply it."""

import warnings
from collections import Counter
from dataclasses import replace

import numpy as np

from wekaplugin.data.alignment import align
from wekaplugin.data.dataset import UNSEEN, Attribute, Dataset
from wekaplugin.errors import DataError, DataWarning
from wekaplugin.schemes.saving import load_model


class Predictor:
    """A saved model's answers as columns, and a tally of the cells that it was not trained for."""

    def __init__(self, path: str, coverage: float) -> None:
        self.model = model = load_model(path)
        if not hasattr(model, "predict"):
            raise DataError(f"this {type(model).__name__} selects attributes, and predicts nothing", path)
        self._coverage = coverage if hasattr(model, "model_") else 0
        self.columns = [replace(model.target_, name="prediction")]
        if model.target_.is_nominal:
            self.columns += [Attribute(f"probability_{label}") for label in model.target_.labels]
        elif self._coverage:
            self.columns += [replace(model.target_, name=name) for name in ("lower", "upper")]
        self._is_nominal = np.array([attribute.is_nominal for attribute in model.attributes_], dtype=bool)
        low, high = model.ranges_.T
        margin = np.where(~self._is_nominal & (high > low), high - low, np.inf)
        self._low, self._high = low - margin, high + margin
        self._unseen: Counter[int] = Counter()
        self._far: Counter[int] = Counter()

    def answers(self, data: Dataset) -> np.ndarray:
        """The cells of `columns`, for each row."""
        inputs = align(data, self.model.attributes_)
        self._tally(inputs)
        if self.model.target_.is_nominal:
            probabilities = self.model.predict_proba(inputs)
            return np.column_stack([self.model.rule_.decide(probabilities), probabilities])
        interval = [self.model.predict_interval(inputs, self._coverage)] if self._coverage else []
        return np.column_stack([self.model.predict(inputs), *interval])

    def warn(self, source: str) -> None:
        causes = {
            "labels that training never saw": self._unseen,
            "values far outside the training range": self._far,
        }
        for cause, counts in causes.items():
            if counts:
                listed = ", ".join(
                    f"{n:,} in {self.model.attributes_[j].name!r}" for j, n in counts.most_common(5)
                )
                more = f", and others in {len(counts) - 5:,} more attributes" if len(counts) > 5 else ""
                warnings.warn(
                    f"{source}: {cause}: {counts.total():,} ({listed}{more})", DataWarning, stacklevel=2
                )

    def _tally(self, inputs: Dataset) -> None:
        if inputs.is_sparse:
            cells, columns = inputs.values.data, inputs.values.indices
        else:
            cells, columns = inputs.values.ravel(), np.tile(np.arange(len(self._low)), len(inputs))
        self._unseen.update(columns[self._is_nominal[columns] & (cells == UNSEEN)].tolist())
        self._far.update(columns[(cells < self._low[columns]) | (cells > self._high[columns])].tolist())
