"""A time to an event, as a caller gives it."""

from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.schema.frames import as_pandas, label_text
from wekaplugin.errors import DataError

_TRUTHS = {"1": 1.0, "true": 1.0, "0": 0.0, "false": 0.0}


def time_and_event(y: Any) -> tuple[pd.Series, pd.Series]:
    """From a table with those two columns, or a structured array as scikit-survival's."""
    table = (
        pd.DataFrame(y)
        if getattr(getattr(y, "dtype", None), "names", None) or isinstance(y, dict)
        else as_pandas(y)
    )
    if isinstance(table, pd.DataFrame):
        if {"time", "event"} <= set(table):
            return table["time"], table["event"]
        if table.shape[1] == 2 and (are_truths := (table.dtypes == "bool").to_numpy()).sum() == 1:
            return table.iloc[:, are_truths.argmin()], table.iloc[:, are_truths.argmax()]
    raise DataError(
        "y must be a table with the columns 'time' and 'event', or else event= must name a column of X"
    )


def event_cells(column: pd.Series, positive: Any) -> np.ndarray:
    """1 for an event, 0 for a censored time, and NaN where that is not known."""
    codes, values = pd.factorize(column)
    texts, name = [label_text(value) for value in values], column.name
    if len(texts) > 2:
        row = (codes == 2).argmax() + 1
        cause = f"{name!r} is {texts[2]!r} in row {row:,}, beside {texts[0]!r} and {texts[1]!r}"
        raise DataError(f"{cause}, but an event has two values: it happened, or the time is censored")
    if positive is not None:
        wanted = label_text(positive)
        found = [
            float(text == wanted or _TRUTHS.get(text.lower(), 2) == _TRUTHS.get(wanted.lower()))
            for text in texts
        ]
        if len(texts) == 2 and not any(found):
            raise DataError(
                f"{name!r} has {texts[0]!r} and {texts[1]!r}, and neither is the event {wanted!r}"
            )
    elif odd := [at for at, text in enumerate(texts) if text.lower() not in _TRUTHS]:
        cause = (
            f"{name!r} is {texts[odd[0]]!r} in row {(codes == odd[0]).argmax() + 1:,}, which is not 1 or 0"
        )
        raise DataError(f"{cause}; -positive (positive=) names the value that is the event")
    else:
        found = [_TRUTHS[text.lower()] for text in texts]
    return np.array([*found, np.nan])[codes]


def check_outcomes(times: np.ndarray, events: np.ndarray, names: tuple[Any, Any]) -> None:
    if (times < 0).any():
        row = (times < 0).argmax()
        raise DataError(f"{names[0]!r} is {times[row]:g} in row {row + 1:,}, but a time cannot be negative")
    if not (events[~np.isnan(times)] == 1).any():
        raise DataError(
            f"{names[1]!r} has no event in any of its rows, 1 to {len(events):,}: all times are censored"
        )


def check_horizons(horizons: Any, last: float) -> None:
    if beyond := [each for each in np.ravel(horizons) if not 0 <= each <= last]:
        raise DataError(f"no risk is known by {beyond[0]:g}: the follow-up runs from 0 to {last:g}")


def concordance(times: np.ndarray, events: np.ndarray, totals: np.ndarray, weights: np.ndarray) -> float:
    """Harrell's C: the share that the totals order, of the pairs whose first event is known."""
    places = 2 * np.unique(times, return_inverse=True)[1] + (events == 0)
    ranks = np.unique(totals, return_inverse=True)[1]

    def later(groups: np.ndarray, masses: np.ndarray) -> np.ndarray:
        """For each row, the sum of the masses of its group's rows that outlast it."""
        keys = groups * (width := places.max() + 1) + places
        order = np.argsort(keys)
        sums = np.r_[0, np.cumsum(masses[order])]
        ends = (keys[order].searchsorted(key, "right") for key in (keys - places + width - 1, keys))
        return np.asarray(sums[next(ends)] - sums[next(ends)])

    # Of two ranks, the lower has a 0 in the first bit in which they differ.
    bits = (((ranks >> bit) & 1, ranks >> (bit + 1)) for bit in range(int(ranks.max()).bit_length()))
    right = sum((own * later(groups, weights * (1 - own)) for own, groups in bits), later(ranks, weights) / 2)
    pairs = (weights * events) @ later(0 * ranks, weights)
    return float((weights * events) @ right / pairs) if pairs > 0 else np.nan
