"""From the training rows of one target to the five classifiers."""

import math
from functools import cached_property

import numpy as np

from wekaplugin.schemes.snb.bayes import WeightedBayes
from wekaplugin.schemes.snb.modl.columns import ColumnReader
from wekaplugin.schemes.snb.modl.costs import data_cost
from wekaplugin.schemes.snb.modl.preparation import Preparation
from wekaplugin.schemes.snb.weighting.evidence import Evidence
from wekaplugin.schemes.snb.weighting.fractional import fit_weights, prune
from wekaplugin.schemes.snb.weighting.subsets import SubsetCost, averaged_weights, most_probable

# Both were chosen by cross-validation on training rows: benchmarks/snb_accuracy.py -cv.
FRACTIONAL_SMOOTHING = 0.1
PRICE_SHARE = 0.02


class Training:
    """A target's rows and informative attributes. Arrays over attributes follow the order of `partitions`."""

    def __init__(
        self, columns: ColumnReader, classes: np.ndarray, preparation: Preparation, seed: int, slots: int
    ) -> None:
        self.columns = columns
        self.classes = classes
        self.class_sizes = np.bincount(classes)
        self.partitions = partitions = preparation.partitions
        self.hints = preparation.hints
        self.candidates = np.array(list(partitions), np.intp)
        self.levels = np.array([partition.level for partition in partitions.values()])
        self.paper_smoothing = 1 / (len(classes) + 1)
        self._seed = seed
        self._slots = slots

    def restricted(self, columns: np.ndarray) -> "Training":
        """The same rows, with only these columns to choose from."""
        kept = {
            column: self.partitions[column] for column in np.intersect1d(self.candidates, columns).tolist()
        }
        return Training(self.columns, self.classes, Preparation(kept, self.hints), self._seed, self._slots)

    def by_column(self, values: np.ndarray) -> np.ndarray:
        """An array over the informative attributes, widened to all columns with zeros."""
        widened = np.zeros(self.columns.n_columns, values.dtype)
        widened[self.candidates] = values
        return widened

    @cached_property
    def subset_cost(self) -> SubsetCost:
        return SubsetCost(self._evidence(self.paper_smoothing), self.classes, self.columns.n_columns)

    @cached_property
    def map_subset(self) -> np.ndarray:
        return most_probable(self.subset_cost, self.levels, self._seed, self._slots)

    def merit(self, columns: list[int]) -> float:
        """1 - cost / cost of no attribute, for any columns. The MAP subset maximises it."""
        chosen = np.unique(columns)
        return self.subset_cost.compression(np.flatnonzero(np.isin(self.candidates, chosen)), len(chosen))

    def fit(self, method: str, limit: int | None = None) -> WeightedBayes:
        """A model that would exceed `limit` is fitted again, on the attributes that serve best."""
        weights = self._weights(method)
        if limit is not None and np.count_nonzero(weights) > limit:
            if method == "nb":
                best = np.argsort(-self.levels, kind="stable")[:limit]
            else:
                best = prune(self._evidence(FRACTIONAL_SMOOTHING), self.classes, self._prices(), limit)
            return self.restricted(self.candidates[best]).fit(method)
        used = {column: self.partitions[column] for column in self.candidates[weights > 0].tolist()}
        # The paper's methods are overconfident without their hedge; optimised weights are not.
        smoothing, hedged = (
            (FRACTIONAL_SMOOTHING, False) if method == "fractional" else (self.paper_smoothing, True)
        )
        return WeightedBayes(self.class_sizes, used, weights[weights > 0], smoothing, hedged)

    def _weights(self, method: str) -> np.ndarray:
        if method == "nb" or not self.partitions:
            return np.ones(len(self.partitions))
        if method == "1nb":
            return (np.arange(len(self.levels)) == self.levels.argmax()).astype(float)
        if method == "fractional":
            return fit_weights(self._evidence(FRACTIONAL_SMOOTHING), self.classes, self._prices())
        if method == "snb":
            return averaged_weights(self.subset_cost, self._seed, self._slots)
        return self.map_subset.astype(float)

    def _evidence(self, smoothing: float) -> Evidence:
        return Evidence.of(self.columns, self.partitions, self.class_sizes, smoothing)

    def _prices(self) -> np.ndarray:
        """A share of what it costs to name each attribute and to describe its partition."""
        costs = [partition.cost - data_cost(partition.counts) for partition in self.partitions.values()]
        return PRICE_SHARE * (math.log(self.columns.n_columns) + np.array(costs))
