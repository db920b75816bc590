"""Numbers that stand for "unknown", such as -999: a run of nines, beyond a wide gap."""

import re

import numpy as np

from wekaplugin.data.dataset import Attribute

_NINES = re.compile(r"-?99+[78]?(\.9+)?")
_FEWEST_ROWS = 10
_TAIL = 10  # distinct values, whose spread shows how far apart real extremes lie
_WIDE = 3
_ROWS_NAMED = 10


def codes_in(attribute: Attribute, cells: np.ndarray) -> np.ndarray:
    """The values that are codes. They may be any share of the rows."""
    values = np.unique(cells[~np.isnan(cells)])
    leading = np.abs(values) / 10 ** np.ceil(np.log10(np.maximum(np.abs(values), 1)))
    nines = np.array([value for value in values[leading > 0.989] if _NINES.fullmatch(f"{value:.15g}")])
    if attribute.kind != "numeric" or not len(nines):
        return np.zeros(0)
    rest, values = cells[~np.isnan(cells) & ~np.isin(cells, nines)], np.setdiff1d(values, nines)
    if len(rest) < _FEWEST_ROWS or len(values) < 2:
        return np.zeros(0)
    middle = np.ptp(np.quantile(rest, [0.25, 0.75]))
    low, high = (_WIDE * max(np.ptp(tail), middle) for tail in (values[:_TAIL], values[-_TAIL:]))
    floor = 0 if values[0] >= 0 else values[0] - low  # a change of sign is a wide gap
    are_prices = np.mean([f"{value:.15g}".endswith("9") for value in values[-100:]]) > 0.5
    return np.asarray(nines[(nines < floor) | (nines > values[-1] + high) & ~are_prices])


def is_code(attribute: Attribute, cells: np.ndarray) -> np.ndarray:
    return np.isin(cells, codes_in(attribute, cells))


def codes_notice(attribute: Attribute, cells: np.ndarray, row_numbers: np.ndarray) -> str | None:
    """If any of a target's `cells` is a code."""
    if not (count := int((found := is_code(attribute, cells)).sum())):
        return None
    rows = ", ".join(map(str, row_numbers[found][:_ROWS_NAMED]))
    more = f" and {count - _ROWS_NAMED:,} more" * (count > _ROWS_NAMED)
    values = " or ".join(f"{value:.15g}" for value in np.unique(cells[found]))
    return (
        f"our schemes do not learn from row{'s' * (count > 1)} {rows}{more}, where {attribute.name!r} "
        f"is {values}: that looks like a code for an unknown value"
    )
