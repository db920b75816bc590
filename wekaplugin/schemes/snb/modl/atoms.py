"""A column's class counts per distinct value, and a quick test that spares noise the full search."""

import math

import numpy as np

from wekaplugin.compiling import kernel
from wekaplugin.schemes.snb.modl.costs import span_cost

# A run of values is suspicious when its log Bayes factor is this far above that of the best of as many
# random runs. Lower margins send more noise to the search; higher ones begin to lose faint attributes.
_MARGIN = 2.5


@kernel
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


@kernel
def screen(
    starts: np.ndarray,
    values: np.ndarray,
    classes: np.ndarray,
    class_sizes: np.ndarray,
    entry_prices: np.ndarray,
    log_factorial: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each column of a sorted block, its `_oddest_run` and its number of values. Takes linear time."""
    oddities, n_values = np.empty(len(entry_prices)), np.empty(len(entry_prices), np.int64)
    for k in range(len(entry_prices)):
        start, end = starts[k], starts[k + 1]
        distinct, cumulative = count_atoms(values[start:end], classes[start:end], class_sizes)
        oddities[k], n_values[k] = _oddest_run(cumulative, entry_prices[k], log_factorial), len(distinct)
    return oddities, n_values


@kernel
def _oddest_run(cumulative: np.ndarray, entry_price: float, log_factorial: np.ndarray) -> float:
    """By how many nats some run of atoms differs from the other rows, beyond what is suspicious.

    Tries every prefix, and overlapping runs of 1, 2, 4... atoms.
    """
    n_atoms, last_class = len(cumulative) - 1, cumulative.shape[1] - 1
    n_rows = 0
    for j in range(last_class + 1):
        n_rows += cumulative[n_atoms, j]
    baseline = span_cost(cumulative, np.int64(0), n_atoms, log_factorial) + 2 * log_factorial[last_class]
    enough, oddity = entry_price - 1, -np.inf
    log_rows = log_factorial[n_rows] - log_factorial[n_rows - 1]
    narrowest = _narrowest_run(cumulative, n_rows, enough)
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
            if size < n_rows:
                smaller = min(size, n_rows - size)
                log_runs = log_rows - log_factorial[smaller] + log_factorial[smaller - 1]  # ln(N / smaller)
                oddity = max(oddity, gain - min(enough, _MARGIN + log_runs))
        width = max(2 * width, narrowest)
    return oddity


@kernel
def _narrowest_run(cumulative: np.ndarray, n_rows: int, enough: float) -> int:
    """A power of two. Narrower runs are unremarkable, even if all their rows are of the rarest class."""
    n_atoms, largest_atom, rarest = len(cumulative) - 1, 0, n_rows
    for atom in range(n_atoms):
        size = 0
        for j in range(cumulative.shape[1]):
            size += cumulative[atom + 1, j] - cumulative[atom, j]
        largest_atom = max(largest_atom, size)
    for j in range(cumulative.shape[1]):
        rarest = min(rarest, cumulative[n_atoms, j])
    width = 1
    while width * largest_atom < rarest:
        size = width * largest_atom
        if size * math.log(n_rows / (rarest - size)) > min(enough, _MARGIN + math.log(n_rows / size)):
            break
        width *= 2
    return width
