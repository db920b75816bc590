"""The saved form of a weighted naive Bayes model."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.schemes.snb.bayes import WeightedBayes
from wekaplugin.schemes.snb.modl.columns import MISSING
from wekaplugin.schemes.snb.modl.partition import Intervals, LabelGroups, Partition


def bayes_state(bayes: WeightedBayes) -> dict[str, Any]:
    used = zip(bayes.partitions.items(), bayes.weights, strict=True)
    return {
        "class_sizes": bayes.class_sizes,
        "smoothing": bayes.smoothing,
        "hedged": bayes.hedged,
        "used": [{"column": column, "weight": weight, **asdict(parts)} for (column, parts), weight in used],
    }


def restore_bayes(state: dict[str, Any], attributes: Sequence[Attribute], target: Attribute) -> WeightedBayes:
    """Undo `bayes_state`. Raises ValueError if the numbers do not fit together."""
    sizes = np.array(state["class_sizes"], np.int64)
    if sizes.shape != (len(target.labels),) or sizes.min() < 1:
        raise ValueError(f"the class counts of {target.name!r} are wrong")
    partitions = {
        used["column"]: _restore_partition(used, attributes[used["column"]], sizes) for used in state["used"]
    }
    weights = np.array([used["weight"] for used in state["used"]], np.float64)
    return WeightedBayes(sizes, partitions, weights, float(state["smoothing"]), bool(state["hedged"]))


def _restore_partition(saved: dict[str, Any], attribute: Attribute, class_sizes: np.ndarray) -> Partition:
    counts = np.array(saved["counts"], np.int64)
    if (
        counts.ndim != 2
        or len(counts) < 2
        or counts.min() < 0
        or counts.shape[1] != len(class_sizes)
        or (counts.sum(axis=0) > class_sizes).any()
    ):
        raise ValueError(f"the class counts of {attribute.name!r} are wrong")
    costs = float(saved["cost"]), float(saved["null_cost"])
    if not attribute.is_nominal:
        cuts = np.array(saved["cuts"], np.float64)
        if cuts.shape != (len(counts) - 1,) or (np.diff(cuts) <= 0).any() or cuts[0] < MISSING:
            raise ValueError(f"the cuts of {attribute.name!r} are wrong")
        return Intervals(counts, *costs, cuts, bool(saved["saw_missing"]))
    values, groups = np.array(saved["values"], np.float64), np.array(saved["groups"], np.int64)
    in_order = (
        values.shape == groups.shape and (np.diff(values) > 0).all() and values[-1] < len(attribute.labels)
    )
    if not in_order or set(groups.tolist()) != set(range(len(counts))):
        raise ValueError(f"the groups of {attribute.name!r} are wrong")
    return LabelGroups(counts, *costs, values, groups)
