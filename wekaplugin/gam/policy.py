"""Every choice that depends on the table's size or on the clock."""

from enum import Enum
from typing import Any, NamedTuple

import numpy as np

MOST_CLASSES = 500
MOST_SAMPLED = 25_000
MOST_ATTRIBUTES = 6000
MOST_DENSE_LABELS = 100
"""An attribute with more has sparse columns, which stay out of the Gram matrix."""
LEAST_OF_A_CLASS = 300
"""Rows in a sample."""
MOST_PAIRED = 150
PAIRED_IN_DETAIL = 30
"""The strongest attributes, among which pairs are looked for."""
MOST_ON_A_CARD = 100
ROWS_TESTED_FOR_RUNS = 3000
BLOCK = 16_000
"""Rows of a pass. They stay in the cache, and a column is too small for malloc to map fresh pages for."""

_MOST_CELLS = 6e7  # of the design
_MOST_GRAM_CELLS = 1e7  # of all totals together
_SHORT_ROWS = 500
_LONG_ROWS = 1000


class Deadline(float, Enum):
    """The share of a time limit after which a step is left out or cut short."""

    FAMILIES = 0.2
    WORDS = 0.45
    PAIRS = 0.5
    REFINEMENT = 0.6
    AVERAGING = 0.7
    POLISH = 0.8
    EXTRAS = 0.9
    END = 1.0


class Share(float, Enum):
    """Of a time limit, for a fit that only prepares another."""

    BESIDE_WORDS = 0.25
    BEFORE_A_CARD = 0.6


class Resolution(NamedTuple):
    """The most that a design has: `knots` and `labels` are dense columns of one attribute."""

    attributes: int
    knots: int
    labels: int


def sample_size(seconds: float) -> float:
    """The rows on which terms are chosen."""
    return min(MOST_SAMPLED, 1000 + 3000 * seconds)


def resolution(rows: int, attributes: int, seconds: float) -> Resolution:
    columns, fewest_knots = min(_MOST_CELLS / rows, 50_000), 5
    most = int(min(attributes, columns / fewest_knots, MOST_ATTRIBUTES, 30 + 500 * seconds))
    each = columns / max(most, 1)
    return Resolution(most, int(np.clip(each, fewest_knots, 48)), int(min(4 * each, MOST_DENSE_LABELS)))


def interaction_width(rows: int) -> int:
    return int(np.clip(0.15 * rows, 30, 280))


def most_active(totals: int) -> int:
    """Dense columns in one linear solve, whose memory grows with their square and time with their cube."""
    return int(min(700, np.sqrt(_MOST_GRAM_CELLS / totals)))


def precision(rows: int) -> Any:
    """Single precision doubles the speed of long columns."""
    return np.float64 if rows <= _LONG_ROWS else np.float32


def stale_hessian(rows: int) -> float:
    """By what share the rows' Hessian may change before the Gram matrix is built again."""
    return 0 if rows <= _LONG_ROWS else 0.2


def is_averaged(rows: int) -> bool:
    return 6 <= rows <= _SHORT_ROWS


def first_rounds(rows: int) -> int:
    """Updates of the variances. With few rows they are cheap, and settle slowly."""
    return 5 if rows <= _SHORT_ROWS else 3
