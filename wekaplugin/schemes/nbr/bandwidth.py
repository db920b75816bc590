"""Kernel widths, chosen by leave-one-out likelihood (Frank, Trigg, Holmes and Witten, 2000)."""

import numpy as np

from wekaplugin.model.densities.kernels import NO_FLOOR, Pairs
from wekaplugin.model.outcomes import log_sum_exp

FACTORS = (0.4, 0.5, 0.6, 0.7, 0.8)
"""A width is one of these over the square root of the rows."""

WIDEST_SAMPLE = 25_000
"""Widths stop shrinking here, where the narrowest is one step of the grid that predictions are read from."""

_DENSE_CELLS = 500  # so few take milliseconds, and the compiled search takes seconds to load
_PAIRS_AT_ONCE = 3000  # they stay in the cache
_LEAST_LOG = -300.0  # a product of two such kernels is far from underflow
_LONELY = np.exp(_LEAST_LOG + 60)  # below this, a sum may owe something to that floor


def candidate_widths(rows: int) -> np.ndarray:
    return np.array(FACTORS) / np.sqrt(min(rows, WIDEST_SAMPLE))


def joint_widths(points: Pairs, floor: float) -> tuple[float, float]:
    """The widths of x and y. Ties go to the narrowest."""
    widths = candidate_widths(points.rows)
    scores = leave_one_out(points, widths, widths, floor)
    x_choice, y_choice = np.unravel_index(scores.argmax(), scores.shape)
    return float(widths[x_choice]), float(widths[y_choice])


def marginal_width(points: Pairs, floor: float) -> float:
    """The width of y, for points whose x is constant."""
    widths = candidate_widths(points.rows)
    if points.rows == 1:
        return float(widths[-1])
    return float(widths[leave_one_out(points, np.ones(1), widths, floor).argmax()])


def leave_one_out(points: Pairs, x_widths: np.ndarray, y_widths: np.ndarray, floor: float) -> np.ndarray:
    """The log likelihood of each pair of widths, up to a constant: shape (x widths, y widths)."""
    if len(points.counts) <= _DENSE_CELLS or floor > NO_FLOOR:
        log_sums = _all_pairs(points, x_widths, y_widths, floor)
    else:
        from wekaplugin.schemes.nbr.neighbours import near_pairs

        log_sums = near_pairs(
            points.x, points.y, points.x_index, points.y_index, points.counts, x_widths, y_widths
        )
    return log_sums - points.rows * np.log(np.outer(x_widths, y_widths))


def _all_pairs(points: Pairs, x_widths: np.ndarray, y_widths: np.ndarray, floor: float) -> np.ndarray:
    """The sum over rows of the log of the other rows' kernels."""
    x, y = points.x[points.x_index], points.y[points.y_index]
    x_steepness, y_steepness = -0.5 / x_widths[:, None] ** 2, -0.5 / y_widths[:, None] ** 2
    cells, step = np.arange(len(x)), 1 + _PAIRS_AT_ONCE // len(x)
    log_sums = np.empty((len(x), len(x_widths), len(y_widths)))
    for start in range(0, len(x), step):
        part = slice(start, start + step)
        others = points.counts - (cells[part, None, None] == cells)
        along_x = np.square(x[part, None, None] - x) * x_steepness  # (cell, width, other cell)
        along_y = np.square(y[part, None, None] - y) * y_steepness
        x_kernels, y_kernels = (np.exp(np.maximum(a, max(floor, _LEAST_LOG))) for a in (along_x, along_y))
        sums = (x_kernels * others) @ y_kernels.transpose(0, 2, 1)
        log_sums[part] = np.log(sums)
        for k in np.flatnonzero(sums.min(axis=(1, 2)) < _LONELY):
            logs = np.maximum(along_x[k, :, None], floor) + np.maximum(along_y[k], floor)
            with np.errstate(divide="ignore"):
                log_sums[start + k] = log_sum_exp(logs + np.log(others[k]), axis=-1)
    return np.tensordot(points.counts, log_sums, 1)
