"""Kernel widths, chosen by leave-one-out likelihood (Frank, Trigg, Holmes and Witten, 2000)."""

import numpy as np

from wekaplugin.model.kernels import NO_FLOOR, Pairs, log_kernel
from wekaplugin.model.outcomes import log_sum_exp

FACTORS = (0.4, 0.5, 0.6, 0.7, 0.8)
"""A width is one of these over the square root of the rows."""

WIDEST_SAMPLE = 25_000
"""Widths stop shrinking here, where the narrowest is one step of the grid that predictions are read from."""

_DENSE_CELLS = 128  # so few take milliseconds, and the compiled search takes seconds to load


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
    with np.errstate(divide="ignore"):
        log_others = np.log(points.counts - np.eye(len(x)))
    along_x = log_kernel(x[:, None] - x, x_widths[:, None, None], floor) + log_others
    along_y = log_kernel(y[:, None] - y, y_widths[:, None, None], floor)
    return log_sum_exp(along_x[:, None] + along_y, axis=-1) @ points.counts
