"""A saved model, as ``predict`` and ``explain`` apply it."""

import warnings
from collections import Counter
from typing import Any

import numpy as np

from wekaplugin.data.dataset import UNSEEN, Dataset
from wekaplugin.data.schema.alignment import align, without_codes
from wekaplugin.errors import DataError, DataWarning
from wekaplugin.explain.adverse import Adverse
from wekaplugin.explain.points import answers_for
from wekaplugin.export.columns import points_columns
from wekaplugin.export.reasons import in_words
from wekaplugin.model.links import Link
from wekaplugin.model.model import TOO_FEW_ROWS
from wekaplugin.schemes.saving import load_model


class Predictor:
    """A saved model's answers as columns, and a tally of the cells that it was not trained for."""

    def __init__(
        self, path: str, coverage: float, *, points: bool = False, reasons: int = 0, against: Any = False
    ) -> None:
        """Reasons are those `against` a row if that is true, or is a file of their wordings."""
        self.model = model = load_model(path)
        if not hasattr(model, "predict"):
            raise DataError(f"this {type(model).__name__} selects attributes, and predicts nothing", path)
        self._is_omitted = bool(coverage) and getattr(model, "lacks_rows_for_intervals", False)
        self._coverage = coverage if hasattr(model, "model_") and not self._is_omitted else 0
        link = model.model_.prior if hasattr(model, "model_") else None
        self._view = (
            model.points_model() if isinstance(link, Link) and (link.risks or link.is_score) else None
        )
        columns = self._view.columns(0) if self._view else answers_for(model.target_, self._coverage)
        self._answers, self._rows = [each.column for each in columns], 0
        wordings = None if against is True else against
        self._adverse = Adverse.of(model.points_model(), reasons, wordings) if against else None
        self._points = model.points_model() if points or reasons else None
        self._shown = points_columns(self._points) if self._points else []
        self._shows_points, self._reasons = points, reasons
        self.cells_per_row = len(self._answers) + len(self._shown)
        is_nominal = np.array([attribute.is_nominal for attribute in model.attributes_], dtype=bool)
        self._has_labels = np.array([bool(attribute.labels) for attribute in model.attributes_], dtype=bool)
        low, high = model.ranges_.T
        margin = np.where(~is_nominal & (high > low), high - low, np.inf)
        margin[[each.columns[0] for each in (model.model_.offsets if link else ())]] = np.inf
        self._low, self._high = low - margin, high + margin
        self._unseen: Counter[int] = Counter()
        self._far: Counter[int] = Counter()

    def answers(self, data: Dataset) -> Dataset:
        """The columns to add to these rows."""
        inputs = align(data, self.model.attributes_)
        self._tally(inputs)
        try:
            self.model.check_new_rows(inputs, self._rows + np.arange(len(inputs)))
        except DataError as error:
            raise DataError(error.cause, data.source) from None
        self._rows += len(inputs)
        columns, cells = [*self._answers], [self._predicted(inputs)]
        if points := self._points:
            found = points.read(inputs)
            if self._shows_points:
                columns += self._shown
                cells += [
                    np.tile(points.link.base[: points.link.shown], (len(found), 1)),
                    *found.swapaxes(0, 1),
                ]
            if self._reasons:
                worded = (
                    self._adverse.columns_for(found)
                    if self._adverse
                    else in_words(points, inputs, found, cells[0][:, 0], self._reasons)
                )
                columns += worded.attributes
                cells.append(worded.values)
        return Dataset(tuple(columns), np.hstack(cells), inputs.weights)

    def warn(self, source: str) -> None:
        causes = {
            "labels that training seldom or never saw": self._unseen,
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

    def _predicted(self, inputs: Dataset) -> np.ndarray:
        if self._view:
            return np.asarray(self._view.answer_rows(inputs, 0))
        if self.model.target_.is_nominal:
            probabilities = self.model.predict_proba(inputs)
            return np.column_stack([self.model.rule_.decide(probabilities), probabilities])
        interval = [self.model.predict_interval(inputs, self._coverage)] if self._coverage else []
        return np.column_stack([self.model.predict(inputs), *interval])

    def mention_uncalibrated(self) -> None:
        if self._is_omitted:
            warnings.warn(f"there are no intervals: {TOO_FEW_ROWS}", DataWarning, stacklevel=2)
        if self._coverage and not getattr(self.model, "has_calibrated_intervals", True):
            warnings.warn(
                f"this model's intervals are uncalibrated, and may hold far fewer or more than "
                f"{self._coverage * 100:g}% of the targets; "
                "fit it again, or omit them with -coverage 0",
                DataWarning,
                stacklevel=2,
            )

    def _tally(self, inputs: Dataset) -> None:
        special = {j: a.habits.special for j, a in enumerate(self.model.attributes_) if a.habits.special}
        inputs = without_codes(inputs, special)
        if inputs.is_sparse:
            cells, columns = inputs.values.data, inputs.values.indices
        else:
            cells, columns = inputs.values.ravel(), np.tile(np.arange(len(self._low)), len(inputs))
        self._unseen.update(columns[self._has_labels[columns] & (cells == UNSEEN)].tolist())
        self._far.update(columns[(cells < self._low[columns]) | (cells > self._high[columns])].tolist())
