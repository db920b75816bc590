"""Naive Bayes for regression, fitted to a table of cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from wekaplugin.model.densities.kernels import (
    FINE_GRID,
    LATTICE_STEPS,
    NO_FLOOR,
    KernelPrior,
    Kernels,
    LabelKernels,
    Pairs,
    TargetDensity,
)
from wekaplugin.model.model import Model
from wekaplugin.model.parts import Term
from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.nbr.bandwidth import joint_widths, marginal_width


@dataclass(frozen=True)
class Lattice:
    """The target values that are searched, and the least log of a kernel in y or between two rows."""

    grid_points: int
    floor: float


FINE = Lattice(FINE_GRID, NO_FLOOR)
COARSE = Lattice(32, -56 * np.log(2))
"""For surrogate rows. A swarm exploits any gap between its fitness and the final model, so the final model
keeps the fitness kernel's grid, and the floor that keeps float32 from underflow. Ten rows never reach it."""


def fit_nbr(
    X: np.ndarray,
    y: np.ndarray,
    is_nominal: Sequence[bool],
    resolution: Lattice = FINE,
    *,
    snapped: bool = False,
) -> Model:
    """A row with a missing value is left out of that attribute's estimate. A constant one has no term.

    Values that are `snapped` to a lattice make fitting and predicting linear in the rows.
    """
    y_low, y_span, floor = float(y.min()), float(np.ptp(y)), resolution.floor
    scaled_y = _scaled(y, y_low, y_span or 1.0, snapped)
    terms: list[Term] = []
    for j, nominal in enumerate(is_nominal):
        checkpoint()
        known = ~np.isnan(X[:, j])
        x = X[known, j]
        if not (y_span and len(x) and np.ptp(x)):
            continue
        if nominal:
            terms.append(_label_kernels(j, x, scaled_y[known], floor))
        else:
            low, span = float(x.min()), float(np.ptp(x))
            pairs = Pairs.of(_scaled(x, low, span, snapped), scaled_y[known])
            terms.append(Kernels((j,), low, span, pairs, *joint_widths(pairs, floor), floor, snapped))
    return Model(KernelPrior(y_low, y_span, _density(scaled_y, floor), resolution.grid_points), tuple(terms))


def _label_kernels(column: int, x: np.ndarray, y: np.ndarray, floor: float) -> LabelKernels:
    order = np.lexsort([y, x])
    codes, starts = np.unique(x[order], return_index=True)
    density = cache(lambda targets: _density(np.frombuffer(targets), floor))  # rare labels are often alike
    return LabelKernels(
        (column,), codes, tuple(density(own.tobytes()) for own in np.split(y[order], starts[1:]))
    )


def _density(y: np.ndarray, floor: float) -> TargetDensity:
    pairs = Pairs.of_y(y)
    return TargetDensity(pairs.y, pairs.counts, marginal_width(pairs, floor), floor)


def _scaled(values: np.ndarray, low: float, span: float, snapped: bool) -> np.ndarray:
    scaled = (values - low) / span
    return np.round(scaled * LATTICE_STEPS) / LATTICE_STEPS if snapped else scaled
