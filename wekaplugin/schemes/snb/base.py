"""What the Selective Naive Bayes classifier and selector share."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.errors import DataError
from wekaplugin.estimator.base import Estimator, resolve_seed
from wekaplugin.estimator.inputs import encode_nominal_target
from wekaplugin.parallel import count_slots
from wekaplugin.schemes.snb.bayes import WeightedBayes
from wekaplugin.schemes.snb.columns import Columns
from wekaplugin.schemes.snb.effects import CAPTIONS
from wekaplugin.schemes.snb.preparation import prepare
from wekaplugin.schemes.snb.training import Training

_FEW_CLASSES = 100
_MOST_SCORES = 2**28  # rows times classes: several such arrays of float64 are held at once


class SNBEstimator(Estimator):
    _accepts_sparse = True
    _captions = CAPTIONS

    method: str
    prior: str
    random_state: Any
    n_jobs: int | None

    def _train(self, columns: Columns, classes: np.ndarray) -> Training:
        """Partition the attributes. `classes` count from 0, without gaps."""
        nominal = np.array([attribute.is_nominal for attribute in self.attributes_], bool)
        slots = count_slots(self.n_jobs)
        preparation = prepare(columns, nominal, classes, self.prior, slots)
        return Training(columns, classes, preparation, resolve_seed(self.random_state), slots)


def encode_target(y: Any) -> tuple[Attribute, np.ndarray, np.ndarray]:
    """As `encode_nominal_target`, but a numeric target is pointed to the regression schemes."""
    try:
        return encode_nominal_target(y)
    except ValueError as error:
        if "continuous" not in str(error):
            raise
    name = f" {y.name!r}" if isinstance(y, pd.Series) and y.name else ""
    raise DataError(
        f"Unknown label type: the target{name} is continuous, but SNB needs classes; "
        "use CSONBRegressor, PooledNBRegressor or NBRegressor"
    )


def seen_classes(target: Attribute, cells: np.ndarray) -> tuple[Attribute, np.ndarray, np.ndarray]:
    """The target without the labels that no row has, the old codes of the others, and each row's new code."""
    seen, classes = np.unique(cells.astype(np.intp), return_inverse=True)
    if len(seen) > max(_FEW_CLASSES, len(cells) / 2) or len(cells) * len(seen) > _MOST_SCORES:
        raise DataError(
            f"the target {target.name!r} has {len(seen):,} classes in {len(cells):,} rows, too many; "
            "is it an identifier, or a number?"
        )
    return replace(target, labels=tuple(target.labels[j] for j in seen)), seen, classes


def column_weights(bayes: WeightedBayes, n_columns: int) -> np.ndarray:
    weights = np.zeros(n_columns)
    weights[list(bayes.partitions)] = bayes.weights
    return weights


def importances(levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Level times Weight, over all targets, scaled to add up to 1. All zero if no attribute is used."""
    products = np.atleast_2d(levels * weights).sum(axis=0)
    return products / (products.sum() or 1)
