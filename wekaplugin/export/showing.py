"""How the workbook and the page show numbers."""

import math
from dataclasses import dataclass

import numpy as np

from wekaplugin.data.dataset import DAY, Attribute
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.rows import value_text
from wekaplugin.model.axes import Knots
from wekaplugin.model.rules import LeastCost, Threshold
from wekaplugin.model.tables import Table

_MOST_DECIMALS = 20


@dataclass(frozen=True)
class Precision:
    """`target` and `points` count decimals. `has_times` is whether a predicted date needs its time of day."""

    target: int
    points: int
    has_times: bool
    largest_points: float

    @classmethod
    def of(cls, view: PointsModel) -> "Precision":
        tables = [_usual_points(view, term) for term in view.model.terms if isinstance(term, Table)]
        tables += [view.link.points(text.points) for text in view.model.texts]
        numbers = np.concatenate([[0], *(table[..., : view.link.shown].ravel() for table in tables)])
        largest, width = float(np.abs(numbers).max()), 1.0
        if "upper" in (last := view.link.table()):
            # The narrower rows' noise, since a skewed target's range would hide their differences.
            width = float(np.quantile(last["upper"] - last["lower"], 0.25) or abs(last["upper"]).max() or 1)
            width = min(width, float(np.median(last["prediction"]))) if view.link.multiplier[0] else width
        are_whole = view.has_whole_points
        return cls(_decimals(width), 0 if are_whole else _decimals(largest or 1), width < 7 * DAY, largest)


def is_daily(low: float, high: float) -> bool:
    """Whether a date attribute with this range seems to have no times of day."""
    return low % DAY == high % DAY == 0


def range_text(attribute: Attribute, ends: np.ndarray) -> str:
    return "" if np.isnan(ends).any() else " to ".join(value_text(attribute, end) for end in ends)


def remark(view: PointsModel) -> str:
    """Why a prediction may not be the likeliest class; or nothing."""
    if not view.favoured:
        return ""
    if isinstance(view.rule, LeastCost):
        return "It predicts the class of least expected cost."
    if isinstance(view.rule, Threshold):
        return f"It predicts {view.target.labels[view.rule.positive]} from {100 * view.rule.threshold:g}% up."
    return ""


def _usual_points(view: PointsModel, table: Table) -> np.ndarray:
    """Without the knots beyond the training range, whose points would dwarf the others."""
    numbers = view.link.points(table.points)
    for side, (axis, j) in enumerate(zip(table.axes, table.columns, strict=False)):
        if isinstance(axis, Knots) and len(table.axes) == len(table.columns):
            low, high = view.ranges[j]
            numbers = np.delete(numbers, np.flatnonzero((axis.values < low) | (axis.values > high)), side)
    return numbers


def _decimals(size: float) -> int:
    """For three digits of a number of this size."""
    return min(max(2 - math.floor(math.log10(size)), 0), _MOST_DECIMALS)
