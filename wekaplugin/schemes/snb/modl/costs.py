"""What a MODL partition costs, in nats: a head for its shape, plus a term for each part."""

import math
from abc import ABC, abstractmethod
from functools import cache

import numpy as np
from scipy.special import gammaln, logsumexp

from wekaplugin.compiling import kernel

LN_2 = math.log(2)
# Khiops charges one more bit for a grouping of this many atoms: whether it has a "garbage" group.
_GARBAGE_ATOMS = 8

Whole = int | np.int64
"""Compiled code passes a constant as np.int64, or numba would compile its callee again for that literal."""


@kernel
def span_cost(cumulative: np.ndarray, start: Whole, end: int, log_factorial: np.ndarray) -> float:
    """ln C(n+J-1, J-1) + ln n! - sum_j ln n_j! for the part that holds atoms `start` to `end` - 1.

    Row i of `cumulative` counts the classes in the atoms before i.
    """
    last_class = cumulative.shape[1] - 1
    size = 0
    cost = -log_factorial[last_class]
    for j in range(last_class + 1):
        count = cumulative[end, j] - cumulative[start, j]
        size += count
        cost -= log_factorial[count]
    return cost + log_factorial[size + last_class]


def data_cost(counts: np.ndarray) -> float:
    """The share of a partition's cost that encodes the rows' classes: sum_i (ln n_i! - sum_j ln n_ij!)."""
    return float(gammaln(counts.sum(axis=1) + 1).sum() - gammaln(counts + 1).sum())


def log_binomial(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


@cache
def log_groupings(n_values: int, most: int) -> np.ndarray:
    """ln B(V, I) for I = 1..`most`: the ways to deal V values into at most I groups.

    B(V, I) = sum_k k^V / k! * d(I - k), with d(m) = sum_{i<=m} (-1)^i / i!. No term is negative, so this
    is stable in logs, and unlike Stirling's recurrence it takes no longer for a million values.
    """
    k = np.arange(1, most + 1)
    d = np.cumsum((-1.0) ** (k - 1) * np.exp(-gammaln(k)))
    gaps = k[:, None] - k
    terms = np.where(gaps >= 0, n_values * np.log(k) - gammaln(k + 1), -np.inf)
    return logsumexp(terms, b=d[np.abs(gaps)], axis=1)


def bounded_code_lengths(most: int) -> np.ndarray:
    """U(n, most) for n = 1..`most`: Rissanen's code for integers, renormalised to that range."""
    lengths = _iterated_log(np.arange(1.0, most + 1))
    return lengths + math.log(np.exp(-lengths).sum())


def _iterated_log(numbers: np.ndarray) -> np.ndarray:
    bits = np.zeros_like(numbers)
    while (numbers := np.log2(np.maximum(numbers, 1))).any():
        bits += numbers
    return bits * LN_2


class PartitionPrior(ABC):
    """The heads of one table. Entry I - 1 of an array of heads is that of a partition into I parts."""

    granularities: range
    """The values of g to search. At g, parts are built from about 2^g atoms, or from all if 2^g >= N."""

    def __init__(self, n_rows: int, n_attributes: int, n_classes: int) -> None:
        self.n_rows = n_rows
        self.n_attributes = n_attributes
        self.log_factorial = gammaln(np.arange(1.0, n_rows + n_classes + 1))
        self.finest = max(1, math.ceil(math.log2(n_rows)))
        self._interval_heads: dict[int, np.ndarray] = {}

    def interval_heads(self, granularity: int) -> np.ndarray:
        if granularity not in self._interval_heads:
            self._interval_heads[granularity] = self._make_interval_heads(granularity)
        return self._interval_heads[granularity]

    @abstractmethod
    def _make_interval_heads(self, granularity: int) -> np.ndarray: ...

    @abstractmethod
    def group_heads(self, granularity: int, n_atoms: int, most: int) -> np.ndarray: ...

    def parts_cost(self, counts: np.ndarray) -> float:
        """The cost of a table of parts by classes, without its head."""
        last_class = counts.shape[1] - 1
        sizes = self.log_factorial[counts.sum(axis=1) + last_class] - self.log_factorial[last_class]
        return float(sizes.sum() - self.log_factorial[counts].sum())

    def entry_price(self, *, nominal: bool) -> float:
        """The least that a second part adds to the head."""
        coarsest = self.granularities[0]
        heads = self.group_heads(coarsest, 2, 2) if nominal else self.interval_heads(coarsest)
        return float(heads[1] - heads[0])


class ClassicPrior(PartitionPrior):
    """Boullé's published priors for groups (2005) and intervals (2006)."""

    def __init__(self, n_rows: int, n_attributes: int, n_classes: int) -> None:
        super().__init__(n_rows, n_attributes, n_classes)
        self.granularities = range(self.finest, self.finest + 1)

    def _make_interval_heads(self, granularity: int) -> np.ndarray:
        cuts = np.arange(self.n_rows)
        return math.log(self.n_rows) + log_binomial(self.n_rows + cuts, cuts)

    def group_heads(self, granularity: int, n_atoms: int, most: int) -> np.ndarray:
        return math.log(n_atoms) + log_groupings(n_atoms, most)


class RefinedPrior(PartitionPrior):
    """The prior of Khiops 11, which also pays for choosing the attribute and a granularity."""

    def __init__(self, n_rows: int, n_attributes: int, n_classes: int) -> None:
        super().__init__(n_rows, n_attributes, n_classes)
        self.granularities = range(1, self.finest + 1)
        self._choices = LN_2 + math.log(n_attributes) + bounded_code_lengths(self.finest)

    def _make_interval_heads(self, granularity: int) -> np.ndarray:
        places = min(2**granularity, self.n_rows) - 1
        cuts = np.arange(1, places + 1)
        shapes = bounded_code_lengths(places) + cuts * math.log(places) - self.log_factorial[cuts]
        return np.append(LN_2, self._choices[granularity - 1] + shapes)

    def group_heads(self, granularity: int, n_atoms: int, most: int) -> np.ndarray:
        shapes = bounded_code_lengths(n_atoms - 1)[: most - 1] + log_groupings(n_atoms, most)[1:]
        garbage = LN_2 if n_atoms >= _GARBAGE_ATOMS else 0.0
        return np.append(LN_2, self._choices[granularity - 1] + shapes + garbage)
