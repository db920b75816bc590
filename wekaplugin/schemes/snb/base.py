"""What the Selective Naive Bayes classifier and selector share."""

from typing import Any

import numpy as np

from wekaplugin.data.dataset import Dataset
from wekaplugin.estimator.base import Estimator, resolve_seed
from wekaplugin.parallel import count_slots
from wekaplugin.schemes.snb.bayes import WeightedBayes
from wekaplugin.schemes.snb.effects import CAPTIONS
from wekaplugin.schemes.snb.modl.columns import ColumnReader
from wekaplugin.schemes.snb.modl.copies import are_copies
from wekaplugin.schemes.snb.modl.preparation import prepare
from wekaplugin.schemes.snb.training import Training


class SNBEstimator(Estimator):
    _accepts_sparse = True
    _least_cases = 2
    CAPTIONS = CAPTIONS

    method: str
    prior: str
    random_state: Any
    n_jobs: int | None

    def _cases(self, data: Dataset, y: np.ndarray) -> np.ndarray:
        return super()._cases(data, y) if are_copies(data, y) else np.ones(len(data))

    def _train(self, columns: ColumnReader, classes: np.ndarray) -> Training:
        """Partition the attributes. `classes` count from 0, without gaps."""
        nominal = np.array([attribute.is_nominal for attribute in self.attributes_], bool)
        nominal = np.pad(nominal, (0, columns.n_columns - len(nominal)))  # words follow the attributes
        slots = count_slots(self.n_jobs)
        preparation = prepare(columns, nominal, classes, self.prior, slots)
        return Training(columns, classes, preparation, resolve_seed(self.random_state), slots)


def column_weights(bayes: WeightedBayes, n_columns: int) -> np.ndarray:
    weights = np.zeros(n_columns)
    weights[list(bayes.partitions)] = bayes.weights
    return weights


def importances(levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Level times Weight, over all targets, scaled to add up to 1. All zero if no attribute is used."""
    products = np.atleast_2d(levels * weights).sum(axis=0)
    return products / (products.sum() or 1)
