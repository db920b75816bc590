"""The effects of Selective Naive Bayes, which its intervals and groups give without any summary."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.effects import (
    Effect,
    effects_table,
    strongest_first,
)
from wekaplugin.explain.sections import Captions
from wekaplugin.schemes.snb.bayes import WeightedBayes
from wekaplugin.schemes.snb.modl.columns import MISSING
from wekaplugin.schemes.snb.modl.partition import Intervals, Partition
from wekaplugin.schemes.snb.text import part_texts

CAPTIONS = Captions(
    "Intervals and groups",
    "How the classes divide within each part of an attribute.",
    "Share of Level \N{MULTIPLICATION SIGN} Weight",
    {"level": ".4f", "weight": ".3f"},
    "Level is what an attribute tells alone, from 0 to 1. Weight is how far the model trusts it.",
)


def part_effects(
    bayes: WeightedBayes, attributes: Sequence[Attribute], importances: np.ndarray, classes: np.ndarray
) -> pd.DataFrame:
    """The `effects` of a global explanation."""
    return effects_table(strongest_first(_part_effects(bayes, attributes, importances)), attributes, classes)


def _part_effects(
    bayes: WeightedBayes, attributes: Sequence[Attribute], importances: np.ndarray
) -> Iterator[Effect]:
    """The effect carries the attribute's Weight. The probability is the class's plain share of the part."""
    outcomes = bayes.model().prior.outcomes
    for j, table in bayes.tables().items():
        partition = bayes.partitions[j]
        sizes = partition.counts.sum(axis=1)
        yield Effect(
            column=j,
            importance=float(importances[j]),
            values=_upper_ends(partition),
            labels=part_texts(partition, attributes[j]),
            shares=sizes / sizes.sum(),
            effects=outcomes.evidence(table),
            probabilities=partition.counts / sizes[:, None],
        )


def _upper_ends(partition: Partition) -> np.ndarray:
    if not isinstance(partition, Intervals):
        return np.full(len(partition.counts), np.nan)
    return np.r_[np.where(partition.cuts > MISSING, partition.cuts, np.nan), np.inf]
