"""The counts and weights behind a selective naive Bayes model."""

from dataclasses import dataclass

import numpy as np

from wekaplugin.model.axes import Axis, Labels, Steps
from wekaplugin.model.links import ClassPrior
from wekaplugin.model.model import Model
from wekaplugin.model.tables import Table
from wekaplugin.schemes.snb.modl.columns import MISSING
from wekaplugin.schemes.snb.modl.partition import Intervals, LabelGroups, Partition
from wekaplugin.schemes.snb.weighting.evidence import log_likelihoods, with_no_evidence


@dataclass(frozen=True, eq=False)
class WeightedBayes:
    """`partitions` holds the attributes in use, by column, and `weights` follows its order."""

    class_sizes: np.ndarray
    partitions: dict[int, Partition]
    weights: np.ndarray
    smoothing: float
    hedged: bool

    def tables(self) -> dict[int, np.ndarray]:
        """For each attribute in use, weight * ln P(part | class), parts by classes."""
        return {
            column: weight * log_likelihoods(partition.counts, self.smoothing)
            for (column, partition), weight in zip(self.partitions.items(), self.weights, strict=True)
        }

    def model(self) -> Model:
        """If it is `hedged`, half a row is spread over the classes."""
        rows = self.class_sizes.sum()
        prior = ClassPrior(np.log(self.class_sizes / rows), 0.5 / (rows + 1.5) if self.hedged else 0.0)
        return Model(prior, tuple(_term(j, self.partitions[j], logs) for j, logs in self.tables().items()))


def _term(column: int, partition: Partition, logs: np.ndarray) -> Table:
    """A partition counts a missing value as the lowest, where a table has a line for it."""
    axis: Axis
    if isinstance(partition, Intervals):
        axis = Steps(partition.cuts[partition.cuts > MISSING])
        parts = list(range(len(partition.cuts) - len(axis.cuts), len(logs)))
    else:
        assert isinstance(partition, LabelGroups)
        known = partition.values > MISSING
        axis = Labels(partition.values[known], partition.groups[known].astype(np.int32))
        parts = [*range(axis.lines - 2), len(logs)]
    return Table((column,), (axis,), with_no_evidence(logs)[[*parts, int(partition.locate(MISSING))]])
