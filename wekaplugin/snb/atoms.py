"""A column's class counts per distinct value, and a quick test that spares noise the full search."""

import math

import numpy as np
from numba import njit

from wekaplugin.snb.costs import span_cost

# A run of values is suspicious when its log Bayes factor is this far above that of the best of as many
# random runs. Lower margins send more noise to the search; higher ones begin to lose faint attributes.
_MARGIN = 2.5


@njit(nogil=True, cache=True)
def count_atoms(
    values: np.ndarray, classes: np.ndarray, class_sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of a sorted column, and the class counts before each of them and in all.

    The rows that `values` and `classes` leave out form one atom, of value zero.
    """
    n_classes = len(class_sizes)
    zeros = np.empty(n_classes, np.int64)
    n_zeros = -len(values)
    for j in range(n_classes):
        zeros[j] = class_sizes[j]
        n_zeros += class_sizes[j]
    most = 2
    for i in range(len(values)):
        zeros[classes[i]] -= 1
        most += i > 0 and values[i] != values[i - 1]
    distinct = np.empty(most)
    cumulative = np.empty((most + 1, n_classes), np.int64)
    for j in range(n_classes):
        cumulative[0, j] = 0
    n_atoms = 0
    for i in range(len(values) + 1):
        if n_zeros and (i == len(values) or values[i] > 0):
            for j in range(n_classes):
                cumulative[n_atoms + 1, j] = cumulative[n_atoms, j] + zeros[j]
            distinct[n_atoms] = 0.0
            n_atoms += 1
            n_zeros = 0
        if i == len(values):
            break
        if i == 0 or values[i] != values[i - 1]:
            for j in range(n_classes):
                cumulative[n_atoms + 1, j] = cumulative[n_atoms, j]
            distinct[n_atoms] = values[i]
            n_atoms += 1
        cumulative[n_atoms, classes[i]] += 1
    return distinct[:n_atoms], cumulative[: n_atoms + 1]


@njit(nogil=True, cache=True)
def screen(
    starts: np.ndarray,
    values: np.ndarray,
    classes: np.ndarray,
    class_sizes: np.ndarray,
    nominal: np.ndarray,
    entry_prices: np.ndarray,
    log_factorial: np.ndarray,
) -> np.ndarray:
    """Which columns of a sorted block deserve a search. Takes linear time.

    Beyond three values, runs no longer cover a nominal column's groupings, so it is always searched.
    """
    promising = np.empty(len(nominal), np.bool_)
    for k in range(len(nominal)):
        start, end = starts[k], starts[k + 1]
        distinct, cumulative = count_atoms(values[start:end], classes[start:end], class_sizes)
        promising[k] = (nominal[k] and len(distinct) > 3) or _has_odd_run(
            cumulative, entry_prices[k], log_factorial
        )
    return promising


@njit(nogil=True, cache=True)
def _has_odd_run(cumulative: np.ndarray, entry_price: float, log_factorial: np.ndarray) -> bool:
    """Whether some run of atoms differs from the other rows. Tries every prefix, and runs of 1, 2, 4..."""
    n_atoms, last_class = len(cumulative) - 1, cumulative.shape[1] - 1
    n_rows = 0
    for j in range(last_class + 1):
        n_rows += cumulative[n_atoms, j]
    baseline = span_cost(cumulative, np.int64(0), n_atoms, log_factorial) + 2 * log_factorial[last_class]
    enough = entry_price - 1
    width = 0  # stands for the prefixes
    while width < n_atoms:
        for end in range(max(width, 1), n_atoms + 1, max(width >> 2, 1)):
            start = end - width if width else 0
            size, gain = 0, baseline
            for j in range(last_class + 1):
                count = cumulative[end, j] - cumulative[start, j]
                size += count
                gain += log_factorial[count] + log_factorial[cumulative[n_atoms, j] - count]
            gain -= log_factorial[size + last_class] + log_factorial[n_rows - size + last_class]
            if gain < min(enough, _MARGIN) or size == n_rows:  # most runs are spared the logarithm
                continue
            if gain > min(enough, _MARGIN + math.log(n_rows / min(size, n_rows - size))):
                return True
        width = max(2 * width, 1)
    return False
