"""Leave-one-out sums for many points, without visiting every pair.

The kernel is a product, so the points are blurred along y first and along x second, each time over the
few neighbours that matter. A point that finds next to nothing that way is summed again, in logs.
"""

import numpy as np

from wekaplugin.compiling import kernel

_REACH = 10.0  # widths; the kernel there is e^-50
_LONELY = np.exp(-28.0)  # what the reach leaves out is far below this
_NEGLIGIBLE = 40.0  # nats


@kernel
def near_pairs(
    x: np.ndarray,
    y: np.ndarray,
    x_index: np.ndarray,
    y_index: np.ndarray,
    counts: np.ndarray,
    x_widths: np.ndarray,
    y_widths: np.ndarray,
) -> np.ndarray:
    """For each pair of widths, the sum over rows of the log of the other rows' kernels."""
    result = np.zeros((len(x_widths), len(y_widths)))
    x_bands = [_bands(x, width) for width in x_widths]
    for b, y_width in enumerate(y_widths):
        y_first, y_size, y_kernel = _bands(y, y_width)
        # A cell's own rows stay out until its sum over the same x is noted: subtracting them would cancel.
        blurred = np.zeros((len(x), len(y)))
        for c in range(len(counts)):
            i, j = x_index[c], y_index[c]
            near, bell = blurred[i, y_first[j] :], y_kernel[j]
            for step in range(y_size[j]):
                near[step] += counts[c] * bell[step]
        same_x = np.empty(len(counts))
        for c in range(len(counts)):
            same_x[c] = blurred[x_index[c], y_index[c]] + (counts[c] - 1)
            blurred[x_index[c], y_index[c]] += counts[c]
        by_y = blurred.T.copy()
        for a, (x_first, x_size, x_kernel) in enumerate(x_bands):
            for c in range(len(counts)):
                i, j = x_index[c], y_index[c]
                total = same_x[c] + _dot(x_kernel[i], by_y[j, x_first[i] :], x_size[i])
                if total > _LONELY:
                    result[a, b] += counts[c] * np.log(total)
                else:
                    result[a, b] += _lonely_log_sum(c, x, y, x_index, y_index, counts, x_widths[a], y_width)
    return result


@kernel
def _bands(values: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each sorted value: its first neighbour in reach, their number, and their kernels (its own is 0)."""
    first, size = np.empty(len(values), np.int64), np.empty(len(values), np.int64)
    start = end = widest = 0
    for i, value in enumerate(values):
        while values[start] < value - _REACH * width:
            start += 1
        while end < len(values) and values[end] <= value + _REACH * width:
            end += 1
        first[i], size[i] = start, end - start
        widest = max(widest, end - start)
    bells = np.empty((len(values), widest))
    for i, value in enumerate(values):
        for step in range(size[i]):
            bells[i, step] = np.exp(-0.5 * ((values[first[i] + step] - value) / width) ** 2)
        bells[i, i - first[i]] = 0.0
    return first, size, bells


@kernel(fastmath={"reassoc", "contract"})
def _dot(left: np.ndarray, right: np.ndarray, size: int) -> float:
    total = 0.0
    for i in range(size):
        total += left[i] * right[i]
    return total


@kernel
def _lonely_log_sum(
    cell: int,
    x: np.ndarray,
    y: np.ndarray,
    x_index: np.ndarray,
    y_index: np.ndarray,
    counts: np.ndarray,
    x_width: float,
    y_width: float,
) -> float:
    """Walks outwards through the cells, which are sorted by x, until x alone puts them out of reach."""
    nearest, total = np.inf, 0.0
    for direction in (-1, 1):
        other = cell + direction
        while 0 <= other < len(counts):
            cost = 0.5 * ((x[x_index[other]] - x[x_index[cell]]) / x_width) ** 2
            if cost > nearest + _NEGLIGIBLE:
                break
            cost += 0.5 * ((y[y_index[other]] - y[y_index[cell]]) / y_width) ** 2
            if cost < nearest:
                nearest, total = cost, total * np.exp(cost - nearest) + counts[other]
            elif cost < nearest + _NEGLIGIBLE:
                total += counts[other] * np.exp(nearest - cost)
            other += direction
    return np.log(total) - nearest
