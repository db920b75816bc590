"""Values so far from the rest of their column that scaling by its range leaves the rest as one."""

from collections.abc import Iterable, Sequence

import numpy as np

from wekaplugin.data.dataset import Attribute

_FEWEST_ROWS = 20
_RARE = 0.01  # of the rows, at each end
_STRETCH = 20  # the rest then spans about one kernel of a small table, and six of a table of 5,000 rows
_NAMED = 3


def stray_notice(
    attributes: Sequence[Attribute], columns: Iterable[np.ndarray], row_numbers: np.ndarray
) -> str | None:
    """What to say of the columns that hold such a value. The worst come first."""
    found = []
    for attribute, cells in zip(attributes, columns, strict=True):
        known = cells[~np.isnan(cells)]
        if attribute.labels or len(known) < _FEWEST_ROWS:
            continue
        rare = max(1, int(_RARE * len(known)))
        low, high = np.partition(known, [rare, -1 - rare])[[rare, -1 - rare]]
        if 0 < _STRETCH * (high - low) < np.ptp(known):
            row = np.nanargmax(np.abs(cells - (low + high) / 2))
            stray, low_text, high_text = (_text(attribute, value) for value in (cells[row], low, high))
            text = f"{attribute.name!r} is {stray} in row {row_numbers[row]:,}"
            found.append(((high - low) / np.ptp(known), f"{text}, and mostly from {low_text} to {high_text}"))
    if not found:
        return None
    named = [text for _, text in sorted(found)[:_NAMED]]
    more = [f"and so on in {len(found) - _NAMED:,} more"] if len(found) > _NAMED else []
    return (
        f"{'; '.join(named + more)}. NBR and CSO-NBR scale by the range, so they can hardly tell the other "
        "values apart. If it is a mistake or a code, make it a missing value"
    )


def _text(attribute: Attribute, value: float) -> str:
    return (
        str(np.datetime64(round(value), "ms").astype("datetime64[s]"))
        if attribute.kind == "date"
        else f"{value:g}"
    )
