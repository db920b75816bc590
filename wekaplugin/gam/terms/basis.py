"""One attribute as the fit sees it: the lines of its table, and the shapes that its points may take."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from wekaplugin.data.checks.outliers import fenced
from wekaplugin.data.rounding import outwards, rounded
from wekaplugin.gam.problem import Rows
from wekaplugin.gam.terms.lookups import line_sums
from wekaplugin.model.axes import Axis, Knots, Labels, Steps
from wekaplugin.model.sums import Sum

MOST_FACTORS = 32
_REACH = 0.5  # of the training range: how far a straight line goes on beyond it


class Kind(IntEnum):
    """Of a band: some shapes that share a prior variance. Bands of a kind learn from each other."""

    LINE = 0
    LOG_LINE = 1
    SLOPE = 2
    BEND = 3
    WAVE = 4
    DETAIL = 5
    LABELS = 6
    MISSING = 7
    MANY_LABELS = 8
    JOINT_SLOPE = 9
    JOINT_BEND = 10
    JOINT_WAVE = 11
    JOINT_DETAIL = 12


_CURVE_BANDS = {Kind.SLOPE: slice(0, 1), Kind.BEND: slice(1, 4), Kind.WAVE: slice(4, 12)}
_CURVE_BANDS[Kind.DETAIL] = slice(12, None)


@dataclass(frozen=True, eq=False)
class Basis:
    """Shapes are lines by columns, and are centred on the rows. `mass` is each line's share of the rows.

    `bands` make the attribute's own term, and each has a variance of 1. `factors` make its
    interactions: they are uncorrelated, with the largest first.
    """

    column: int
    axis: Axis
    mass: np.ndarray
    bands: dict[Kind, np.ndarray]
    factors: np.ndarray

    @cached_property
    def shapes(self) -> np.ndarray:
        return np.hstack(list(self.bands.values()))

    @property
    def bases(self) -> tuple["Basis"]:
        """Those that the term reads, as for an interaction."""
        return (self,)

    @property
    def parts(self) -> tuple["Basis", ...]:
        """Those of the attributes that it reads."""
        return (self,)

    def cells(self, rows: Rows) -> np.ndarray:
        return rows.column(self.column)

    @property
    def axes(self) -> tuple[Axis, ...]:
        return (self.axis,)

    @property
    def factor_axis(self) -> Axis:
        return self.axis

    @property
    def sizes(self) -> dict[Kind, int]:
        return {kind: band.shape[1] for kind, band in self.bands.items()}

    def points(self, coefficients: np.ndarray) -> np.ndarray:
        return np.asarray(self.shapes @ coefficients)

    def sums(self, lines: np.ndarray) -> np.ndarray:
        """The transpose of `points`."""
        return np.asarray(lines @ self.shapes)

    @cached_property
    def factor_variances(self) -> np.ndarray:
        return self.mass @ self.factors**2


@dataclass(frozen=True, eq=False)
class SparseBasis(Basis):
    """Many labels, as a random effect: each line has its own coefficient, and no shapes are built.

    Interactions see only the commonest labels, as `coarse` does.
    """

    coarse: Basis

    @property
    def factor_axis(self) -> Axis:
        return self.coarse.axis

    @cached_property
    def factor_variances(self) -> np.ndarray:
        return self.coarse.factor_variances

    @property
    def sizes(self) -> dict[Kind, int]:
        return {Kind.MANY_LABELS: self.axis.lines}

    def points(self, coefficients: np.ndarray) -> np.ndarray:
        return coefficients

    def sums(self, lines: np.ndarray) -> np.ndarray:
        return lines


@dataclass(frozen=True, eq=False)
class SumBasis(Basis):
    """Of a subtotal. It has no column of its own, and its term is an interaction of this basis alone."""

    sum: Sum
    addends: tuple[Basis, ...]

    @property
    def parts(self) -> tuple[Basis, ...]:
        return self.addends

    def cells(self, rows: Rows) -> np.ndarray:
        return np.asarray(self.sum.of([each.cells(rows) for each in self.addends]))


def numeric_basis(
    column: int, x: np.ndarray, most_knots: int, are_dates: bool = False, special: tuple[float, ...] = ()
) -> Basis | None:
    """None if the rows are all alike."""
    known = fenced(x[~np.isnan(x) & ~np.isin(x, special)])
    if not len(known):
        return None
    knots = _round(_knots(known, most_knots), known, are_dates)
    if len(knots) == 1:
        return _basis(column, Steps(np.empty(0), special=special), x, np.zeros((1, 1)))
    axis = Knots(_extended(knots, are_dates), special=special)
    inner = np.clip(axis.values, knots[0], knots[-1])
    scaled = (axis.values - knots[0]) / np.ptp(knots)
    if len(knots) == 2:
        return _basis(column, axis, x, np.outer(scaled, scaled), {Kind.LINE: scaled})
    ordered = np.sort(known)
    ranks = (ordered.searchsorted(inner, "left") + ordered.searchsorted(inner, "right")) / (2 * len(known))
    by_rank = 0.6 * len(known) / (len(known) + 200)  # the ranks of few rows would put kinks in a curve
    places = by_rank * ranks + (1 - by_rank) * np.clip(scaled, 0, 1)
    lines = {Kind.LINE: scaled}
    if knots[0] > 0 and knots[-1] > 3 * knots[0]:
        lines[Kind.LOG_LINE] = np.log(np.maximum(axis.values, knots[0] / 2))
    return _basis(column, axis, x, -np.abs(places[:, None] - places), lines)


def linear_basis(column: int, x: np.ndarray, special: tuple[float, ...]) -> Basis | None:
    """One straight line, through outliers too, and on for the whole range beyond each end."""
    known = x[~np.isnan(x) & ~np.isin(x, special)]
    if not len(known) or not (span := np.ptp(known)):
        return numeric_basis(column, x, 2, special=special)
    axis = Knots(outwards(np.array([known.min() - span, known.max() + span])), special=special)
    return _basis(column, axis, x, np.diag([0.0, 1]), {Kind.LINE: np.array([0.0, 1])})


def stepped_basis(
    column: int, x: np.ndarray, cuts: Sequence[float], special: tuple[float, ...] = ()
) -> Basis | None:
    """Neighbouring steps are thought alike, so one that no row fell in lies between its neighbours."""
    places = np.arange(len(cuts) + 1.0)
    return _basis(
        column, Steps(np.array(cuts, np.float64), special=special), x, -np.abs(places[:, None] - places)
    )


def nominal_basis(column: int, x: np.ndarray, cases: np.ndarray, most_dense: int) -> Basis | None:
    """So many `cases` have each of the distinct cells `x`. A label with only one counts as a new one."""
    codes, counts = x[kept := (x >= 0) & (cases > 1)], cases[kept]
    if not len(codes):
        return None
    axis = Labels.apart(codes)
    if len(codes) <= most_dense:
        return _basis(column, axis, x, np.eye(len(codes)), cases=cases)
    commonest = np.argsort(-counts, kind="stable")[: min(most_dense, MOST_FACTORS) - 1]
    lines = np.full(len(codes), len(commonest), np.int32)
    lines[commonest] = np.arange(len(commonest))
    coarse = _basis(column, Labels(axis.codes, lines), x, np.eye(len(commonest) + 1), cases=cases)
    assert coarse is not None
    mass = line_sums(axis, axis.locate(x), cases / cases.sum())
    return SparseBasis(column, axis, mass, {}, coarse.factors, coarse)


def _knots(known: np.ndarray, most: int) -> np.ndarray:
    """Quantiles, in which a value that many rows share uses up only one."""
    values, counts = np.unique(known, return_counts=True)
    if len(values) <= most:
        return values
    shares = np.cumsum(np.minimum(counts, len(known) / most))
    shares = np.cumsum(np.minimum(counts, shares[-1] / most))
    levels = np.linspace(0, 1, most)
    return np.union1d(values[[0, -1]], values[shares.searchsorted(levels[1:-1] * shares[-1])])


def _round(knots: np.ndarray, known: np.ndarray, are_dates: bool) -> np.ndarray:
    """A value that many rows share is nobody's own, and stays. The ends move outwards."""
    if len(knots) == 1:
        return knots
    ordered, gaps = np.sort(known), np.diff(knots)
    shared = ordered.searchsorted(knots, "right") - ordered.searchsorted(knots)
    steps = np.maximum(np.minimum(np.r_[gaps, np.inf], np.r_[np.inf, gaps]) / 2, np.median(gaps) / 4)
    steps = steps if are_dates else np.minimum(steps, np.abs(knots) / 2)
    found = rounded(knots, steps, are_dates=are_dates)
    for end, way in ((0, np.floor), (-1, np.ceil)):
        found[end] = rounded(knots[end], steps[end], way, are_dates)
    found = np.sort(np.where(shared >= max(2, len(known) / 100), knots, found))
    return np.asarray(found[np.diff(found, prepend=-np.inf) > 1e-6 * steps])


def _extended(knots: np.ndarray, are_dates: bool) -> np.ndarray:
    """With a knot beyond each end, unless there are only two. What was never negative stops at zero."""
    if len(knots) == 2:
        return knots
    reach = _REACH * np.ptp(knots)
    ends = np.array([max(knots[0] - reach, 0 if knots[0] >= 0 else -np.inf), knots[-1] + reach])
    return np.union1d(knots, outwards(ends, are_dates))


def _basis(
    column: int,
    axis: Axis,
    x: np.ndarray,
    kernel: np.ndarray,
    lines: dict[Kind, np.ndarray] | None = None,
    cases: np.ndarray | None = None,
) -> Basis | None:
    """`kernel` says how alike the known lines are. A new label, and a blank that was never seen, get 0."""
    mass = line_sums(
        axis, axis.locate(x), np.full(len(x), 1 / len(x)) if cases is None else cases / cases.sum()
    )
    known = len(kernel)
    shares = mass[:known] / mass[:known].sum()

    def padded(shapes: np.ndarray) -> np.ndarray:
        centred = np.zeros((axis.lines, shapes.shape[1]))
        centred[:known] = shapes - shares @ shapes
        return centred

    factors = padded(_principal_shapes(kernel, shares))
    bands = {kind: padded(line[:, None]) for kind, line in (lines or {}).items()}
    if isinstance(axis, Labels):
        bands[Kind.LABELS] = factors
    elif known > 2 or not lines:
        bands |= {kind: factors[:, part] for kind, part in _CURVE_BANDS.items()}
    if factors.size:
        factors = factors / np.sqrt(mass @ factors**2 @ np.ones(factors.shape[1]))
    apart = np.arange(axis.lines - 1 if isinstance(axis, Labels) else known, axis.lines)
    if len(apart := apart[mass[apart] > 0]):
        bands[Kind.MISSING] = blank = (np.arange(axis.lines)[:, None] == apart) - mass[apart]
        factors = np.hstack([factors, blank])
        factors = factors[:, np.argsort(-(mass @ factors**2), kind="stable")]
    bands = {kind: each / np.sqrt((mass @ each**2).sum()) for kind, each in bands.items() if each.size}
    return Basis(column, axis, mass, bands, factors) if bands else None


def _principal_shapes(kernel: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The kernel's eigenfunctions under the rows' distribution, each as large as the kernel expects it."""
    means, roots = kernel @ shares, np.sqrt(shares)
    weighted = (kernel - means - means[:, None] + means @ shares) * roots
    sizes, vectors = np.linalg.eigh(roots[:, None] * weighted)
    kept = np.flatnonzero(sizes > 1e-9 * max(sizes[-1], 1e-6))[::-1]
    return weighted @ vectors[:, kept] / np.sqrt(sizes[kept])
