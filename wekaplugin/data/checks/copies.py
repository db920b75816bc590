"""Rows that are alike: by chance, as copies of one row, or never, since the table holds counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from wekaplugin.data.dataset import Dataset

_MARGIN = 10  # times the twins that chance would give, since attributes are never quite independent
_COLUMNS_WEIGHED = 200
_FEWEST_TWINS = 5  # that chance would give a table, before it is telling that there are none
_SHORTEST_SURVEY = 50


@dataclass(frozen=True, eq=False)
class Twins:
    """Among rows with the cells `X`, dense or sparse, and the known targets `y`."""

    X: Any
    is_nominal: np.ndarray
    y: np.ndarray

    @classmethod
    def of(cls, data: Dataset, y: np.ndarray) -> Self:
        return cls(data.values, np.array([attribute.is_nominal for attribute in data.attributes], bool), y)

    def originals(self) -> np.ndarray:
        """For each row, the first of its copies if chance cannot explain them, and otherwise itself."""
        own = np.arange(len(self.y))
        copies = _sizes(self._rows)
        if copies.max(initial=1) == 1:
            return own
        if (times := np.gcd.reduce(copies)) > 1 and self._rows.max() >= _FEWEST_TWINS * 2:  # every row, alike
            order = np.argsort(self._rows, kind="stable")
            return np.asarray(order[::times].repeat(times)[order.argsort()])
        expected = self._expected(copies)
        # A row that comes very often is a common case, as in a price list.
        is_copy = (copies > 1 + _MARGIN * expected) & (copies**2 <= len(own))
        if is_copy.sum() < 3 * expected[_MARGIN * expected < 1].sum():
            return own
        return np.where(is_copy, np.unique(self._rows, return_index=True)[1][self._rows], own)

    def are_counted(self, weights: np.ndarray) -> bool:
        """Whether the weights are counts: rows that chance would make alike have been added up."""
        if not np.ptp(weights):
            return False
        rows = len(self.y)
        by_chance = _pairs(self._cells) * _pairs(self._targets) / (rows * (rows - 1) / 2)
        is_tabulated = not np.ptp(_sizes(self._rows))  # equally often, since a column may have been left out
        is_short = rows <= _SHORTEST_SURVEY and not (weights % 1).any()
        return bool(by_chance >= min(_FEWEST_TWINS, rows / 10) and (is_tabulated or is_short))

    @cached_property
    def _targets(self) -> np.ndarray:
        return _numbered(self.y)

    @cached_property
    def _cells(self) -> np.ndarray:
        """Rows with the same attributes have the same number. A name does not set a row apart."""
        keys, salts = (
            np.zeros(len(self.y), np.uint64),
            _hashed(np.arange(self.X.shape[1]) + 0.5) | np.uint64(1),
        )
        if sparse.issparse(self.X):
            stored = sparse.coo_array(self.X)
            np.add.at(keys, stored.row, _hashed(stored.data) * salts[stored.col])
            return _numbered(keys)
        for j, x in self._columns(np.arange(self.X.shape[1])):
            keys += _hashed(x) * salts[j]
            if j in (0, 3) and len(pd.unique(keys)) == len(keys):  # most tables of measurements end here
                break
        return _numbered(keys)

    @cached_property
    def _rows(self) -> np.ndarray:
        return _numbered(self._cells * len(self.y) + self._targets)

    def _columns(self, wanted: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        for j in wanted.tolist():
            x = self.X[:, [j]].toarray().ravel() if sparse.issparse(self.X) else self.X[:, j]
            if not (self.is_nominal[j] and len(pd.unique(x)) == len(x)):
                yield j, x

    def _expected(self, copies: np.ndarray) -> np.ndarray:
        """How many twins chance would give each row, by the most generous of three accounts."""
        rows, alike = len(self.y), _sizes(self._targets) - copies
        anywhere, in_class = np.full(rows, float(rows)), alike.astype(np.float64)
        fullest = np.argsort(-(self.X != 0).sum(axis=0), kind="stable")[:_COLUMNS_WEIGHED]
        for j, x in self._columns(fullest):
            values = _numbered(x)
            # A label is expected to come again. A measurement is so only if other rows have it.
            anywhere *= (_sizes(values) - copies * (not self.is_nominal[j])) / rows
            in_class *= (_sizes(_numbered(values * rows + self._targets)) - copies) / np.maximum(alike, 1)
        # Where the same attributes come with other targets, it is this target that must have come again.
        others = _sizes(self._cells) - copies
        if np.count_nonzero(others) > _FEWEST_TWINS * 2:  # so it is no price list, whose cells fix the target
            anywhere *= alike > 0
        return np.where(others > 0, others * (alike > 0), np.maximum(anywhere, in_class))


def _hashed(cells: np.ndarray) -> np.ndarray:
    """Zero gives 0, so that a sparse table need not list it."""
    return np.asarray(pd.util.hash_array(np.where(np.isnan(cells), np.inf, cells)) * (cells != 0))


def _numbered(values: np.ndarray) -> np.ndarray:
    return np.asarray(pd.factorize(values, use_na_sentinel=False)[0])


def _sizes(numbers: np.ndarray) -> np.ndarray:
    return np.asarray(np.bincount(numbers)[numbers])


def _pairs(numbers: np.ndarray) -> float:
    return float((_sizes(numbers) - 1).sum() / 2)
