"""The functions of one attribute that its term is built from: lines, label effects, curves and steps."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from wekaplugin.schemes.pooled.knots import Knots, rounded

CURVE_COLUMNS = 5
STEP_COLUMNS = 24


class Kind(IntEnum):
    """Shapes of one kind share a prior, so the data decide how common curves or steps are."""

    LINE = 0
    LABELS = 1
    CURVE = 2
    STEPS = 3


@dataclass(frozen=True, eq=False)
class Shape:
    """Functions of one attribute, as columns over its knots. Standard normal weights give variance one."""

    kind: Kind
    columns: np.ndarray


def shapes_of(knots: Knots, counts: np.ndarray, missing: int, most_columns: int) -> list[Shape]:
    """`counts` are the rows that each knot stands for. `most_columns` limits the curves and steps."""
    mass = counts / counts.sum()
    if knots.is_nominal:
        kind = Kind.LABELS if len(knots) > 2 else Kind.LINE
        shapes = [Shape(kind, _unit_variance(np.eye(len(knots)) - mass, mass))]
    else:
        shapes = _numeric_shapes(knots.values, mass, most_columns)
    if missing >= 3:  # a missing value adds nothing, so a constant tells it from a known one
        shapes.append(Shape(Kind.LABELS, np.ones((len(knots), 1))))
    return shapes


def principal_components(columns: np.ndarray, mass: np.ndarray, most: int) -> np.ndarray:
    """The leading combinations of `columns` that are uncorrelated over the rows."""
    variances, directions = np.linalg.eigh(columns.T @ (mass[:, None] * columns))
    return columns @ directions[:, np.flatnonzero(variances > 1e-9 * variances[-1])[::-1][:most]]


def _numeric_shapes(values: np.ndarray, mass: np.ndarray, most_columns: int) -> list[Shape]:
    """The first and last knot lie outside the data. Lines go on to them; curves and steps stay level."""
    position = rounded((values - values[1]) / (values[-2] - values[1]))
    line = _line(position, mass)
    shapes = [Shape(Kind.LINE, line)]
    if len(values) == 4:
        return shapes
    if values[1] > 0 and values[-2] > 1.5 * values[1]:
        logarithm = _line(rounded(np.log(np.maximum(values, values[1] / 2) / values[-2])), mass)
        if mass @ (line * logarithm)[:, 0] < 0.99:
            shapes.append(Shape(Kind.LINE, logarithm))
    rank = np.cumsum(mass) - mass / 2
    rank[[0, -1]] = rank[[1, -2]]
    place = (np.clip(position, 0, 1) + rank) / 2
    distance = np.abs(place[:, None] - place)
    scaled = np.sqrt(5) * distance / 0.7
    matern = (1 + scaled + scaled**2 / 3) * np.exp(-scaled)
    shapes.append(Shape(Kind.CURVE, _process(matern, mass, min(CURVE_COLUMNS, most_columns))))
    if len(values) > 5 and most_columns > 2 * CURVE_COLUMNS:
        steps = _process(np.exp(-2 * distance), mass, min(STEP_COLUMNS, most_columns - CURVE_COLUMNS))
        shapes.append(Shape(Kind.STEPS, steps))
    return shapes


def _line(values: np.ndarray, mass: np.ndarray) -> np.ndarray:
    return _unit_variance((values - mass @ values)[:, None], mass)


def _process(covariance: np.ndarray, mass: np.ndarray, most: int) -> np.ndarray:
    """The leading functions of a Gaussian process, centred over the rows."""
    variances, directions = np.linalg.eigh(covariance)
    root = directions * np.sqrt(np.maximum(variances, 0))
    return _unit_variance(principal_components(root - mass @ root, mass, most), mass)


def _unit_variance(columns: np.ndarray, mass: np.ndarray) -> np.ndarray:
    return columns / np.sqrt((mass @ columns**2).sum())
