"""The memory that one thread of the kernel works in."""

import math
from typing import NamedTuple

import numpy as np

from wekaplugin.schemes.cso.kernel.layout import BATCH, NEUTRAL, KernelLayout
from wekaplugin.schemes.nbr.bandwidth import FACTORS
from wekaplugin.schemes.nbr.fitting import COARSE

GRID = COARSE.grid_points
WIDTHS = len(FACTORS)
_MOST_LANES = 16  # room for `simd.LANES` on any processor

WIDTH_LANES = 8
"""The candidate widths, side by side in one vector."""

ONE = 2.0**31
"""Factors are probabilities times this, which puts a quad's product in the middle of float32's range."""


class Workspace(NamedTuple):
    """k and i count surrogate rows; j counts attributes; a last axis of GRID runs over the target grid."""

    y: np.ndarray  # [k] scaled targets
    x: np.ndarray  # [k, j] scaled numeric values, or label codes
    x_scale: np.ndarray  # [j] from the layout's units to the table's; 0 for a constant attribute
    x_shift: np.ndarray
    width_choice: np.ndarray  # [j] WIDTHS * choice for x + choice for y
    log_prior: np.ndarray  # [GRID]
    shares: np.ndarray  # [choice for y, k, GRID] W
    label_factors: np.ndarray  # [nominal attribute, first k with the label, GRID]
    first_of_label: np.ndarray  # [nominal attribute, k] whether k is that first row
    members: np.ndarray  # the targets of the rows with one label
    x_pairs: np.ndarray  # [i, k, attribute] kernels between two rows
    y_pairs: np.ndarray  # [i, k, WIDTH_LANES]
    slopes: np.ndarray  # [k] one attribute's exponents, as lines in x
    intercepts: np.ndarray
    x_kernels: np.ndarray  # [k, BATCH values]
    table: np.ndarray  # [entry, GRID]
    log_posteriors: np.ndarray  # [row of the block, GRID]


def allocate(layout: KernelLayout, n: int) -> Workspace:
    attributes = len(layout.columns)
    nominal = attributes - layout.numeric_count
    padded = attributes + _MOST_LANES
    work = Workspace(
        y=_aligned(n),
        x=_aligned(n, padded),
        x_scale=_aligned(padded),
        x_shift=_aligned(padded),
        width_choice=_aligned(padded),
        log_prior=_aligned(GRID),
        shares=_aligned(WIDTHS, n, GRID),
        label_factors=_aligned(nominal, n, GRID),
        first_of_label=np.zeros((nominal, n), bool),
        members=_aligned(n),
        x_pairs=_aligned(n, n, _MOST_LANES),
        y_pairs=_aligned(n, n, WIDTH_LANES),
        slopes=_aligned(n),
        intercepts=_aligned(n),
        x_kernels=_aligned(n, BATCH),
        table=_aligned(layout.table_size, GRID),
        log_posteriors=_aligned(int(layout.panels[:, 2].max()), GRID),
    )
    work.table[NEUTRAL] = 1
    return work


def _aligned(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    padded = np.zeros(size + 32, np.float32)
    start = -padded.ctypes.data % 64 // 4
    return padded[start : start + size].reshape(shape)
