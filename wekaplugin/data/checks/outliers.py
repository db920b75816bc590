"""Values so far from the rest of their column that scaling by its range would leave the rest as one."""

from collections.abc import Iterable, Sequence

import numpy as np

from wekaplugin.data.checks.codes import codes_in
from wekaplugin.data.dataset import Attribute
from wekaplugin.data.rounding import outwards
from wekaplugin.data.schema.texts import cell_texts

OPEN = 1e300
"""The side of a fence that stops nothing."""
_FEWEST_ROWS = 20
_ROOM_FOR_CODES = 0.1  # of the range, so that they stay apart from the real values
_NAMED = 3


def fenced(values: np.ndarray) -> np.ndarray:
    """`values` with gross errors pulled in: the odd one that lies three ranges beyond all the others."""
    if len(values) < _FEWEST_ROWS:
        return values
    odd = 1 + len(values) // 500
    low, high = np.partition(values, [odd, -1 - odd])[[odd, -1 - odd]]
    if low == high:
        return values
    inside = values[(values >= low - 3 * (high - low)) & (values <= high + 3 * (high - low))]
    return np.clip(values, inside.min(), inside.max())


def fences(attributes: Sequence[Attribute], columns: Iterable[np.ndarray]) -> dict[int, np.ndarray]:
    """For each column that has gross errors or codes, the two limits to which they are pulled in."""
    found = {}
    for j, (attribute, cells) in enumerate(zip(attributes, columns, strict=True)):
        if attribute.is_nominal or len(known := cells[~np.isnan(cells)]) < _FEWEST_ROWS:
            continue
        codes = codes_in(attribute, known)
        rest = fenced(known[~np.isin(known, codes)])
        low, high = rest.min(), rest.max()
        if any(is_passed := [known.min() < low, known.max() > high]):
            room = _ROOM_FOR_CODES * (high - low) * np.array([-1 * any(codes < low), any(codes > high)])
            limits = outwards(room + np.array([low, high]), attribute.kind == "date")
            found[j] = np.where(is_passed, limits, [-OPEN, OPEN])
    return found


def outliers_notice(
    attributes: Sequence[Attribute], columns: Sequence[np.ndarray], row_numbers: np.ndarray
) -> str | None:
    """What to say of the columns that have `fences`."""
    named = []
    for j, limits in fences(attributes, columns).items():
        row = np.nanargmax(np.abs(columns[j] - np.clip(columns[j], *limits)))
        (value,) = cell_texts(attributes[j], columns[j][[row]])
        named.append(f"{attributes[j].name!r} is {value} in row {row_numbers[row]:,}")
    if not named:
        return None
    more = [f"and so on in {len(named) - _NAMED:,} more"] * (len(named) > _NAMED)
    return f"{'; '.join(named[:_NAMED] + more)}. NBR and CSO-NBR pull such far values in towards the others"
