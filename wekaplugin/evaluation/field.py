"""What a kind of target adds to an evaluation."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
import pandas as pd

from wekaplugin.evaluation.metrics import Scores


class Field(ABC):
    """It holds what it needs of all a problem's rows. The first of its `measures` is tested."""

    kind: ClassVar[str]
    schemes: ClassVar[tuple[str, ...]]
    measures: ClassVar[tuple[str, ...]]

    @property
    def times(self) -> tuple[float, ...]:
        """Those at which the survival must follow each predicted total."""
        return ()

    @abstractmethod
    def scores(self, rows: np.ndarray, predicted: np.ndarray) -> Scores: ...

    @abstractmethod
    def details(self, rows: np.ndarray, predicted: np.ndarray) -> dict[str, pd.DataFrame]:
        """Named tables, for text, JSON and plots."""


def ranked_groups(values: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """From 0, of about equal weight. Equal values share one."""
    levels = np.arange(1, count) / count
    cuts = np.quantile(values, levels, weights=weights, method="inverted_cdf")
    return np.asarray(np.unique(cuts.searchsorted(values), return_inverse=True)[1])
