"""Splits that keep each subject's rows together: WEKA's own splits, of subjects in place of rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wekaplugin.data.splits.folds import Split


@dataclass(frozen=True, eq=False)
class GroupIndex:
    """`codes` gives each row's subject, numbered from 0 in order of first appearance."""

    codes: np.ndarray

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes)

    @cached_property
    def _rows_by_subject(self) -> np.ndarray:
        return np.argsort(self.codes, kind="stable")

    def strata(self, classes: np.ndarray) -> np.ndarray:
        """Each subject's rarest class, so that the few subjects with an event are spread over the folds."""
        known = ~np.isnan(classes)
        labels, codes, counts = np.unique(classes[known], return_inverse=True, return_counts=True)
        by_rarity = np.argsort(counts, kind="stable")
        rarest = np.full(len(self), len(labels))
        np.minimum.at(rarest, self.codes[known], np.argsort(by_rarity)[codes])
        return np.append(labels[by_rarity], np.nan)[rarest]

    def split_rows(self, split: Split) -> Split:
        """A split of subjects as one of rows. Training rows that only acted as an array still do."""
        train: Any = _RowsOf(self, split[0], len(self.codes) - int(self.sizes[split[1]].sum()))
        return np.asarray(train) if isinstance(split[0], np.ndarray) else train, self.rows(split[1])

    def rows(self, subjects: np.ndarray) -> np.ndarray:
        """Subject by subject, and in the file's order within each."""
        sizes = self.sizes[subjects]
        shifts = np.cumsum(self.sizes)[subjects] - np.cumsum(sizes)
        return self._rows_by_subject[np.arange(sizes.sum()) + np.repeat(shifts, sizes)]


@dataclass(frozen=True, eq=False)
class _RowsOf:
    subjects: GroupIndex
    chosen: Any
    count: int

    def __len__(self) -> int:
        return self.count

    def __array__(self, dtype: Any = None, **_: object) -> np.ndarray:
        return np.asarray(self.subjects.rows(np.asarray(self.chosen)), dtype)
