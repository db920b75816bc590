"""A fitted NBR model as JSON values and arrays, and back."""

from dataclasses import asdict
from typing import Any

import numpy as np

from wekaplugin.schemes.nbr.model import KernelPosterior, Resolution
from wekaplugin.schemes.nbr.points import Points
from wekaplugin.schemes.nbr.posterior import FINE_GRID
from wekaplugin.schemes.nbr.terms import NominalTerm, NumericTerm, TargetDensity

_LARGEST = 1e300


def to_state(model: KernelPosterior) -> dict[str, Any]:
    floor = model.resolution.floor
    return {
        "y_low": model.y_low,
        "y_span": model.y_span,
        "grid_points": model.grid_points,
        "floor": floor if np.isfinite(floor) else None,
        "prior": asdict(model.prior),
        "terms": [{"attribute": attribute, **asdict(term)} for attribute, term in model.terms.items()],
    }


def from_state(state: dict[str, Any]) -> KernelPosterior:
    """Raises ValueError for numbers that no fit could have given."""
    floor = -np.inf if state["floor"] is None else _within(state["floor"], -np.inf, 0)
    return KernelPosterior(
        _within(state["y_low"], -_LARGEST, _LARGEST),
        _within(state["y_span"], 0, _LARGEST),
        _density(state["prior"]),
        {int(_within(term["attribute"], 0, np.inf)): _term(term) for term in state["terms"]},
        Resolution(int(_within(state["grid_points"], 3, FINE_GRID)), floor),
    )


def _density(state: dict[str, Any]) -> TargetDensity:
    y = _all_within(state["y"], 0, 1)
    return TargetDensity(y, _counts(state["counts"]).reshape(y.shape), _width(state["width"]))


def _term(state: dict[str, Any]) -> NumericTerm | NominalTerm:
    if "codes" in state:
        densities = tuple(map(_density, state["densities"]))
        return NominalTerm(_all_within(state["codes"], 0, _LARGEST).reshape(len(densities)), densities)
    saved = state["points"]
    x, y, counts = _all_within(saved["x"], 0, 1), _all_within(saved["y"], 0, 1), _counts(saved["counts"])
    x_index, y_index = (
        _all_within(saved[key], 0, len(values) - 1).astype(np.int32).reshape(counts.shape)
        for key, values in (("x_index", x), ("y_index", y))
    )
    return NumericTerm(
        low=_within(state["low"], -_LARGEST, _LARGEST),
        span=_within(state["span"], np.nextafter(0, 1), _LARGEST),
        points=Points(x, y, x_index, y_index, counts),
        x_width=_width(state["x_width"]),
        y_width=_width(state["y_width"]),
        snapped=bool(state["snapped"]),
    )


def _counts(saved: list[int]) -> np.ndarray:
    return _all_within(saved, 1, np.iinfo(np.int32).max).astype(np.int32)


def _width(saved: float) -> float:
    return _within(saved, 1e-100, 1e100)


def _within(saved: float, low: float, high: float) -> float:
    return float(_all_within([saved], low, high)[0])


def _all_within(saved: list[Any], low: float, high: float) -> np.ndarray:
    numbers = np.array(saved, np.float64)
    if numbers.ndim != 1 or not low <= numbers.min() <= numbers.max() <= high:
        raise ValueError("one of its kernel estimates holds an impossible number")
    return numbers
