"""A fitted naive Bayes classifier with a weight per attribute."""

from dataclasses import dataclass

import numpy as np

from wekaplugin.schemes.snb.columns import Columns
from wekaplugin.schemes.snb.evidence import Evidence, locate_rows, log_likelihoods, log_softmax
from wekaplugin.schemes.snb.partition import Partition


@dataclass(frozen=True, eq=False)
class WeightedBayes:
    """ln P(class | row) = `log_prior` + the sum of the row's `terms`, less a constant per row.

    `partitions` holds the attributes in use, by column, and `weights` follows its order.
    """

    class_sizes: np.ndarray
    partitions: dict[int, Partition]
    weights: np.ndarray
    smoothing: float
    hedged: bool

    @property
    def log_prior(self) -> np.ndarray:
        return np.log(self.class_sizes / self.class_sizes.sum())

    def tables(self) -> dict[int, np.ndarray]:
        """For each attribute in use, weight * ln P(part | class), parts by classes."""
        return {
            column: weight * log_likelihoods(partition.counts, self.smoothing)
            for (column, partition), weight in zip(self.partitions.items(), self.weights, strict=True)
        }

    def parts(self, columns: Columns) -> np.ndarray:
        """Where each row falls: rows by attributes in use."""
        parts = np.empty((columns.n_rows, len(self.partitions)), np.intp)
        for k, (column, partition) in enumerate(self.partitions.items()):
            parts[:, k] = locate_rows(partition, columns, column)
        return parts

    def terms(self, columns: Columns) -> np.ndarray:
        """Each row's weighted evidence: rows by attributes in use by classes."""
        parts = self.parts(columns)
        terms = np.empty((*parts.shape, len(self.class_sizes)))
        for k, table in enumerate(self.tables().values()):
            terms[:, k] = table[parts[:, k]]
        return terms

    def log_posterior(self, columns: Columns) -> np.ndarray:
        """Rows by classes."""
        evidence = Evidence.of(columns, self.partitions, self.class_sizes, self.smoothing)
        return log_softmax(evidence.scores(self.weights)).T

    def log_probabilities(self, columns: Columns) -> np.ndarray:
        """What is reported: the posterior, with half a row spread over the classes if `hedged`."""
        log_posterior = self.log_posterior(columns)
        if not self.hedged:
            return log_posterior
        n_rows = self.class_sizes.sum()
        return np.log(((n_rows + 1) * np.exp(log_posterior) + 0.5 / len(self.class_sizes)) / (n_rows + 1.5))
