"""The members of the pool, and the folds on which each is fitted and judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekaplugin.schemes.pooled.design import Design

FOLDS = 5
MOST_HELD_ROWS = 1000
"""In each fold. More would cost time, and take rows from training, for little."""

Split = tuple[np.ndarray, np.ndarray]
"""Training rows and held-out rows."""


@dataclass(frozen=True, eq=False)
class Fold:
    """One fit's rows, and the columns of the design that it may use. The last fold holds no row out."""

    train: np.ndarray
    held: np.ndarray
    columns: np.ndarray


@dataclass(frozen=True, eq=False)
class Member:
    """A naive Bayes model, fitted once for each fold. Up to a constant, a row's log posterior in fold k is

        base + design.sums(tables[k]) @ curves

    with curves that all members share. `precision` tells, at each node, how sharp a posterior there is.
    """

    tables: np.ndarray
    base: np.ndarray
    precision: np.ndarray

    @classmethod
    def pooled(
        cls, members: Sequence["Member"], weights: np.ndarray, extra_base: np.ndarray | float = 0
    ) -> "Member":
        """A weighted sum of log posteriors is again a prior plus one term for each attribute."""
        return cls(
            np.tensordot(weights, [member.tables for member in members], 1),
            weights @ [member.base for member in members] + extra_base,
            weights @ [member.precision for member in members],
        )

    def scaled(self, factor: float) -> "Member":
        return Member(factor * self.tables, factor * self.base, factor * self.precision)

    def widened(self, curves: int) -> "Member":
        """The same model over that many more curves."""
        return Member(np.pad(self.tables, [(0, 0), (0, 0), (0, curves)]), self.base, self.precision)


def split_at_random(targets: np.ndarray, random: np.random.Generator) -> list[Split]:
    """A split for each fold, with held-out rows spread over the target's range, and then all rows."""
    rows, folds = np.arange(len(targets)), min(FOLDS, len(targets))
    parts = max(folds, len(rows) // MOST_HELD_ROWS)
    part = np.empty(len(rows), np.intp)
    deals = random.permuted(np.tile(np.arange(parts), (len(rows) // parts + 1, 1)), axis=1)
    part[np.lexsort((random.random(len(rows)), targets))] = deals.ravel()[: len(rows)]
    return [*((rows[part != k], rows[part == k]) for k in range(folds)), (rows, rows[:0])]


def split_in_order(count: int) -> list[Split]:
    """Likewise, but each fold holds out consecutive rows, so that a row's neighbours cannot give it away."""
    rows = np.arange(count)
    blocks = np.array_split(rows, min(FOLDS, count))
    splits = [(np.delete(rows, block), block[:: -(-len(block) // MOST_HELD_ROWS)]) for block in blocks]
    return [*splits, (rows, rows[:0])]


def held_out_sums(design: Design, folds: Sequence[Fold], tables: np.ndarray) -> np.ndarray:
    """Each held-out row's sums, from the fit that has not seen it. Rows are in the order of the folds."""
    return np.concatenate(
        [design.take(fold.held).sums(table) for fold, table in zip(folds, tables, strict=True)], dtype=float
    )
