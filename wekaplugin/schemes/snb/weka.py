"""What WEKA's attribute selection classes ask for. They count the class among the attributes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wekaplugin.data.dataset import Dataset
from wekaplugin.schemes.snb.classifier import SNBClassifier
from wekaplugin.schemes.snb.options import MEASURE
from wekaplugin.schemes.snb.selector import SNBSelector


def rank(arguments: dict[str, Any], data: Dataset, target: int, _: object) -> list[Any]:
    by_level = arguments.pop(MEASURE.name) == "level"
    model = SNBClassifier(**arguments).fit(*data.separate(target))
    return [np.insert(model.levels_ if by_level else model.weights_, target, 0)]


def select(arguments: dict[str, Any], data: Dataset, target: int, _: object) -> list[Any]:
    selector = SNBSelector(**arguments).fit(*data.separate(target))
    return [np.flatnonzero(np.insert(selector.get_support(), target, False)), selector.describe()]


def merit(arguments: dict[str, Any], data: Dataset, target: int, _: object) -> Callable[[np.ndarray], float]:
    training = SNBClassifier(**arguments).partitioned(*data.separate(target))[0]
    return lambda subset: training.merit([j - (j > target) for j in subset.tolist() if j != target])
