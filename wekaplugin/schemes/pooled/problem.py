"""What a points model is fitted to, and what its user has asked of it."""

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from wekaplugin.schemes.pooled.knowledge import Knowledge
from wekaplugin.schemes.pooled.subjects import Subjects


@dataclass(frozen=True, eq=False)
class Rows:
    """`y` holds numbers or class codes. Sparse cells are stored by column."""

    X: Any
    is_nominal: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    subjects: Subjects | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def independent(self) -> float:
        """About how many separate pieces of evidence they are."""
        return min(float(self.weights.sum()), self.subjects.count if self.subjects else math.inf)

    def column(self, j: int) -> np.ndarray:
        if not sparse.issparse(self.X):
            return np.ascontiguousarray(self.X[:, j])
        stored = slice(self.X.indptr[j], self.X.indptr[j + 1])
        return np.bincount(self.X.indices[stored], self.X.data[stored], len(self)).astype(np.float64)

    def take(self, rows: np.ndarray) -> Self:
        subjects = self.subjects and self.subjects.take(rows)
        return replace(self, X=self.X[rows], y=self.y[rows], weights=self.weights[rows], subjects=subjects)

    def mean(self, values: np.ndarray) -> float:
        return float(self.weights @ values / self.weights.sum())


@dataclass(frozen=True)
class Settings:
    max_pairs: int = 10
    max_features: int | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)
    seconds: float = math.inf
    seed: int = 1
    slots: int = 1
    started: float = field(default_factory=time.monotonic)

    def has_time(self, share: float) -> bool:
        """Whether less than this share of the time limit has gone."""
        return time.monotonic() - self.started < share * self.seconds


def relative(weights: np.ndarray) -> np.ndarray:
    """Only their ratios count. They add up to Kish's effective number of rows."""
    ratios = np.maximum(weights / weights.max(), 1e-12).astype(np.float32).astype(np.float64)
    return np.asarray(ratios * (ratios.sum() / (ratios @ ratios)))
