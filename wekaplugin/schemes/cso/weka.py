"""What WEKA's CSONBR asks for when its base learner lives in Java."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wekaplugin.data.dataset import Dataset
from wekaplugin.options.decisions import refuse_decisions
from wekaplugin.schemes.cso.base import describe_surrogates
from wekaplugin.schemes.cso.estimators import CSONBClassifier, CSONBRegressor
from wekaplugin.schemes.nbr.options import CALIBRATE, PREDICTION, ROBUST


def evolve(arguments: dict[str, Any], data: Dataset, target: int, ask_java: Callable[..., Any]) -> list[Any]:
    """The search's tables have the class last, and WEKA's have it in its own column."""
    for option in (PREDICTION, CALIBRATE):  # the base learner predicts
        arguments.pop(option.name, None)
    refuse_decisions(arguments, "with -W, put this scheme inside meta.CostSensitiveClassifier")
    arguments[ROBUST.name] = False  # the rows that it is judged on are Java's
    estimator = (CSONBClassifier if data.attributes[target].is_nominal else CSONBRegressor)(**arguments)
    inputs, y = data.separate(target)
    order = np.insert(np.arange(len(inputs.attributes)), target, len(inputs.attributes))

    def for_java(tables: np.ndarray) -> list[np.ndarray]:
        return [np.array(tables.shape[:2]), tables[..., order]]

    def fitness(tables: np.ndarray, batch: Any = ()) -> np.ndarray:
        return ask_java(["fitness", *for_java(tables), np.array(batch, np.int32)])[0]

    best = estimator.evolve_rows(inputs, y, fitness, takes_batches=True)
    columns = (*inputs.attributes, data.attributes[target])
    return [
        *for_java(best[None]),
        describe_surrogates(best, columns, estimator.ranges_, bounded=estimator.bounded),
    ]
