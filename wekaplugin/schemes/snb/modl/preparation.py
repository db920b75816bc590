"""The partitions of all attributes for one target."""

from dataclasses import dataclass

import numpy as np

from wekaplugin import progress
from wekaplugin.data.dataset import UNSEEN
from wekaplugin.parallel import Pool, checkpoint
from wekaplugin.schemes.snb.modl.atoms import count_atoms, screen
from wekaplugin.schemes.snb.modl.columns import ColumnReader
from wekaplugin.schemes.snb.modl.costs import ClassicPrior, PartitionPrior, RefinedPrior, log_binomial
from wekaplugin.schemes.snb.modl.partition import Partition, discretise, group

SCREENED_WIDTH = 100
"""In a table of more attributes, those that look like noise are not searched."""


@dataclass(frozen=True)
class Preparation:
    """`partitions` are those of the columns whose Level is above 0.

    `hints` has a rough score for every column, which orders the others: higher is less like noise.
    """

    partitions: dict[int, Partition]
    hints: np.ndarray


@dataclass(frozen=True)
class _Job:
    columns: ColumnReader
    nominal: np.ndarray
    classes: np.ndarray
    class_sizes: np.ndarray
    prior: PartitionPrior


def prepare(
    columns: ColumnReader, nominal: np.ndarray, classes: np.ndarray, prior_name: str, slots: int = 1
) -> Preparation:
    """`classes` count from 0, without gaps."""
    class_sizes = np.bincount(classes)
    if len(class_sizes) < 2 or not columns.n_columns:
        return Preparation({}, np.zeros(columns.n_columns))
    kind = RefinedPrior if prior_name == "refined" else ClassicPrior
    job = _Job(columns, nominal, classes, class_sizes, kind(len(classes), len(nominal), len(class_sizes)))
    blocks = columns.blocks()
    with progress.task("Partitioning attributes", len(blocks)) as advance, Pool(job, slots) as pool:
        found = pool.map(_prepare_block, blocks, advance)
    partitions = {column: partition for block in found for column, partition in block.partitions.items()}
    if prior_name == "guarded":
        partitions = _beyond_chance(partitions, len(nominal))
    return Preparation(partitions, np.concatenate([block.hints for block in found]))


def _prepare_block(job: _Job, block: range) -> Preparation:
    cells = job.columns.sorted_block(block)
    classes = job.classes[cells.rows]
    nominal = job.nominal[block.start : block.stop]
    prices = np.where(nominal, job.prior.entry_price(nominal=True), job.prior.entry_price(nominal=False))
    hints, n_values = screen(
        cells.starts, cells.values, classes, job.class_sizes, prices, job.prior.log_factorial
    )
    # Beyond three values, runs no longer cover the ways to group a nominal attribute.
    searched = (hints > 0) | (nominal & (n_values > 3)) | (len(job.nominal) <= SCREENED_WIDTH)
    partitions: dict[int, Partition] = {}
    for k in np.flatnonzero(searched).tolist():
        checkpoint()
        span = slice(cells.starts[k], cells.starts[k + 1])
        values, cumulative = count_atoms(cells.values[span], classes[span], job.class_sizes)
        if nominal[k]:  # a label that was too rare to be kept is no evidence
            counts, is_kept = np.diff(cumulative, axis=0, prepend=0), np.r_[True, values != UNSEEN]
            values, cumulative = values[is_kept[1:]], counts[is_kept].cumsum(axis=0)
        if partition := (group if nominal[k] else discretise)(values, cumulative, job.prior):
            partitions[block[k]] = partition
    return Preparation(partitions, hints)


def _beyond_chance(partitions: dict[int, Partition], n_attributes: int) -> dict[int, Partition]:
    """Keep the m best attributes, for the m whose gains best repay ln C(K, m), the cost of naming them.

    Among noise an attribute must gain about ln K nats; where most are informative, nothing more.
    """
    ranked = sorted(partitions, key=lambda column: -partitions[column].gain)
    gains = np.cumsum([0.0, *(partitions[column].gain for column in ranked)])
    count = np.argmax(gains - log_binomial(n_attributes, np.arange(len(gains))))
    return {column: partitions[column] for column in sorted(ranked[:count])}
