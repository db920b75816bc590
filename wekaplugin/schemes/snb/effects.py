"""The effects of Selective Naive Bayes, which its intervals and groups give without any summary."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from wekaplugin.data.dataset import Attribute
from wekaplugin.estimator.base import Estimator
from wekaplugin.estimator.explainable import ExplainableClassifier
from wekaplugin.explain.effects import (
    Effect,
    GlobalExplanation,
    effects_table,
    importances_table,
    strongest_first,
)
from wekaplugin.explain.terms import Terms
from wekaplugin.schemes.snb.columns import MISSING
from wekaplugin.schemes.snb.model import WeightedBayes
from wekaplugin.schemes.snb.partition import Intervals, Partition
from wekaplugin.schemes.snb.text import part_texts


class ExplainableSNB(ExplainableClassifier):
    _needs_summary = False

    bayes_: WeightedBayes
    levels_: np.ndarray
    weights_: np.ndarray
    feature_importances_: np.ndarray

    def _terms(self) -> Terms:
        return Terms.of_weighted_bayes(self.bayes_)

    def _effects(self) -> GlobalExplanation:
        names, importances = self.attributes_, self.feature_importances_
        found = strongest_first(_part_effects(self.bayes_, names, importances))
        return GlobalExplanation(
            importances_table(names, importances, level=self.levels_, weight=self.weights_),
            effects_table(found, names, self.classes_),
        )


class ExplainableSelector(Estimator):
    """`_refitted` holds each target, and its model on the selected attributes."""

    levels_: np.ndarray
    refitted_weights_: np.ndarray
    ranking_: np.ndarray
    support_: np.ndarray
    feature_importances_: np.ndarray
    _refitted: list[tuple[Attribute, WeightedBayes]]

    def explain_global(self) -> GlobalExplanation:
        """The attributes by rank, and the effects in each target's model on the selected ones.

        `importances` has the mean Level and refitted Weight over the targets. `effects` starts with `target`.
        """
        check_is_fitted(self)
        levels, weights = np.atleast_2d(self.levels_), np.atleast_2d(self.refitted_weights_)
        ranked = importances_table(
            self.attributes_,
            self.feature_importances_,
            level=levels.mean(axis=0),
            weight=weights.mean(axis=0),
            rank=self.ranking_,
            selected=self.support_,
        )
        tables = []
        for (target, bayes), own_importances in zip(self._refitted, levels * weights, strict=True):
            found = strongest_first(_part_effects(bayes, self.attributes_, own_importances))
            tables.append(effects_table(found, self.attributes_, np.array(target.labels, dtype=object)))
            tables[-1].insert(0, "target", target.name)
        return GlobalExplanation(
            ranked.sort_values("rank", ignore_index=True), pd.concat(tables, ignore_index=True)
        )


def _part_effects(
    bayes: WeightedBayes, attributes: Sequence[Attribute], importances: np.ndarray
) -> Iterator[Effect]:
    """The effect carries the attribute's Weight. The probability is the class's plain share of the part."""
    terms = Terms.of_weighted_bayes(bayes)
    for j, table in bayes.tables().items():
        partition = bayes.partitions[j]
        sizes = partition.counts.sum(axis=1)
        yield Effect(
            column=j,
            importance=float(importances[j]),
            values=_upper_ends(partition),
            labels=part_texts(partition, attributes[j]),
            shares=sizes / sizes.sum(),
            effects=terms.evidence(table),
            probabilities=partition.counts / sizes[:, None],
        )


def _upper_ends(partition: Partition) -> np.ndarray:
    if not isinstance(partition, Intervals):
        return np.full(len(partition.counts), np.nan)
    return np.r_[np.where(partition.cuts > MISSING, partition.cuts, np.nan), np.inf]
