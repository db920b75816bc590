"""What each row's parts say about its class, laid out so that sparse attributes stay cheap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from wekaplugin.schemes.snb.modl.columns import ColumnReader
from wekaplugin.schemes.snb.modl.partition import Partition


def log_likelihoods(counts: np.ndarray, smoothing: float) -> np.ndarray:
    """ln P(part | class), parts by classes, with `smoothing` rows added to each cell."""
    return np.log((counts + smoothing) / (counts.sum(axis=0) + len(counts) * smoothing))


def with_no_evidence(logs: np.ndarray) -> np.ndarray:
    """With a last line for what training never had; see `Partition.locate`."""
    return np.vstack([logs, np.zeros(logs.shape[1])])


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """Scores, classes by rows, as log probabilities."""
    scores = scores - scores.max(axis=0)
    return scores - np.log(np.exp(scores).sum(axis=0))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Attribute k adds `usual[k]` to every row's class scores, and `offsets[p]` to the rows of its part p.

    Its parts are `first_part[k]` to `first_part[k + 1]` - 1. Column p of `members` marks the rows of part p,
    but is empty for the attribute's largest part, whose offset is zero.
    """

    log_prior: np.ndarray
    usual: np.ndarray
    offsets: np.ndarray
    first_part: np.ndarray
    members: sparse.csc_array

    @classmethod
    def of(
        cls,
        columns: ColumnReader,
        partitions: dict[int, Partition],
        class_sizes: np.ndarray,
        smoothing: float,
    ) -> "Evidence":
        """The evidence of the rows of `columns`. Attribute k is the k-th of `partitions`."""
        n_classes = len(class_sizes)
        usual = np.empty((len(partitions), n_classes))
        offsets, rows, sizes = [np.empty((0, n_classes))], [np.empty(0, np.int32)], [np.zeros(1, np.int64)]
        for k, (column, partition) in enumerate(partitions.items()):
            table = log_likelihoods(partition.counts, smoothing)
            largest = int(partition.counts.sum(axis=1).argmax())
            unusual, parts = _rows_outside(largest, partition, columns, column)
            if len(table) in parts:
                table = with_no_evidence(table)
            usual[k] = table[largest]
            offsets.append(table - usual[k])
            rows.append(unusual[parts.astype(np.min_scalar_type(len(table))).argsort(kind="stable")])
            sizes.append(np.bincount(parts, minlength=len(table)))
        starts = np.concatenate(sizes).cumsum()
        members = sparse.csc_array(
            (np.ones(starts[-1]), np.concatenate(rows), starts), shape=(columns.n_rows, len(starts) - 1)
        )
        first_part = np.cumsum([len(table) for table in offsets])
        return cls(np.log(class_sizes / class_sizes.sum()), usual, np.vstack(offsets), first_part, members)

    def __len__(self) -> int:
        return len(self.usual)

    @property
    def n_rows(self) -> int:
        return int(self.members.shape[0])

    @cached_property
    def owners(self) -> np.ndarray:
        """The attribute of each part."""
        return np.repeat(np.arange(len(self)), np.diff(self.first_part))

    def select(self, attributes: Sequence[int] | np.ndarray) -> "Evidence":
        """The evidence of some attributes, in their given order."""
        chosen = np.asarray(attributes, np.int64)
        widths = np.diff(self.first_part)[chosen]
        first_part = np.append(0, widths.cumsum())
        parts = np.arange(first_part[-1]) + np.repeat(self.first_part[chosen] - first_part[:-1], widths)
        members = self.members[:, parts]
        return Evidence(self.log_prior, self.usual[chosen], self.offsets[parts], first_part, members)

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """ln P(class) + sum_k w_k ln P(part | class), classes by rows."""
        everyone = self.log_prior + (weights[:, None] * self.usual).sum(axis=0)
        own = self.members @ (weights[self.owners, None] * self.offsets)
        return np.add(own.T, everyone[:, None], order="C")

    def pull_back(self, slopes: np.ndarray) -> np.ndarray:
        """A gradient with respect to `scores`, as one with respect to the weights."""
        by_part = ((self.members.T @ slopes.T) * self.offsets).sum(axis=1)
        return np.bincount(self.owners, by_part, len(self)) + (self.usual * slopes.sum(axis=1)).sum(axis=1)

    def unusual_rows(self, attribute: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows outside an attribute's largest part, and their parts."""
        first, end = self.first_part[attribute : attribute + 2]
        starts = self.members.indptr[first : end + 1]
        return self.members.indices[starts[0] : starts[-1]], np.repeat(np.arange(first, end), np.diff(starts))


def locate_rows(partition: Partition, columns: ColumnReader, column: int) -> np.ndarray:
    """The part of every row."""
    rows, values = columns.stored(column)
    parts = np.full(columns.n_rows, partition.locate(0.0))
    parts[rows] = partition.locate(values)
    return parts


def _rows_outside(
    part: int, partition: Partition, columns: ColumnReader, column: int
) -> tuple[np.ndarray, np.ndarray]:
    if partition.locate(0.0) == part:
        rows, values = columns.stored(column)
        parts = partition.locate(values)
    else:
        rows, parts = np.arange(columns.n_rows), locate_rows(partition, columns, column)
    outside = np.flatnonzero(parts != part)
    return rows[outside].astype(np.int32), parts[outside]
