"""Round numbers and dates, which stand in a model for values that could be one person's."""

from collections.abc import Callable

import numpy as np

_CALENDAR = {"s": 1e3, "m": 6e4, "h": 36e5, "D": 864e5, "M": 31 * 864e5, "Y": 365 * 864e5}
_STEPS_IN_A_RANGE = 20


def rounded(
    values: np.ndarray,
    steps: np.ndarray | float,
    way: Callable[[np.ndarray], np.ndarray] = np.rint,
    are_dates: np.ndarray | bool = False,
) -> np.ndarray:
    """To the largest power of ten, or unit of the calendar, within each step. Dates go down, unless up."""
    with np.errstate(all="ignore"):
        digits = -np.floor(np.log10(steps) + 1e-9)
        power = 10 ** np.abs(digits)
        whole = way(np.round(np.where(digits > 0, values * power, values / power), 6))
        found = np.where(digits > 0, whole / power, whole * power)
    found = np.where(np.isfinite(found), found, values) + 0.0
    if np.any(dated := are_dates & (np.abs(values) < 1e18)):
        moments = np.where(dated, values - (way is np.ceil), 0).astype("datetime64[ms]")
        for unit, length in _CALENDAR.items():
            starts = (moments.astype(f"datetime64[{unit}]") + (way is np.ceil)).astype("datetime64[ms]")
            found = np.where(dated & (steps >= length), starts.astype(np.int64), found)
    return found


def outwards(ranges: np.ndarray, are_dates: np.ndarray | bool = False) -> np.ndarray:
    """Ranges with round ends, which hold these. The last axis has the two ends."""
    low, high = np.moveaxis(ranges, -1, 0)
    steps = np.where(high > low, high - low, np.abs(low) * ~np.asarray(are_dates)) / _STEPS_IN_A_RANGE
    ends = rounded(low, steps, np.floor, are_dates), rounded(high, steps, np.ceil, are_dates)
    return np.stack([np.minimum(ends[0], low), np.maximum(ends[1], high)], axis=-1)


def round_grid(low: float, high: float, most: int) -> np.ndarray:
    """Up to about so many evenly spaced round values, from `low` or below to `high` or above."""
    least = ((high - low) or 1) / most
    power = 10 ** np.floor(np.log10(least))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= least)
    return rounded(step * np.arange(np.floor(low / step), np.floor(high / step) + 2), power)
