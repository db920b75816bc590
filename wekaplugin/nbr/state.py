"""A fitted NBR model as JSON values and arrays, and back."""

from dataclasses import asdict
from typing import Any

import numpy as np

from wekaplugin.nbr.model import KernelPosterior, Resolution
from wekaplugin.nbr.points import Points
from wekaplugin.nbr.terms import NominalTerm, NumericTerm, TargetDensity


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
    floor = -np.inf if state["floor"] is None else float(state["floor"])
    return KernelPosterior(
        float(state["y_low"]),
        float(state["y_span"]),
        _density(state["prior"]),
        {int(term["attribute"]): _term(term) for term in state["terms"]},
        Resolution(int(state["grid_points"]), floor),
    )


def _density(state: dict[str, Any]) -> TargetDensity:
    return TargetDensity(
        np.array(state["y"], float), np.array(state["counts"], np.int32), float(state["width"])
    )


def _term(state: dict[str, Any]) -> NumericTerm | NominalTerm:
    if "codes" in state:
        return NominalTerm(np.array(state["codes"], float), tuple(map(_density, state["densities"])))
    saved = state["points"]
    points = Points(
        *(np.array(saved[key], float) for key in ("x", "y")),
        *(np.array(saved[key], np.int32) for key in ("x_index", "y_index", "counts")),
    )
    return NumericTerm(
        low=float(state["low"]),
        span=float(state["span"]),
        points=points,
        x_width=float(state["x_width"]),
        y_width=float(state["y_width"]),
        snapped=bool(state["snapped"]),
    )
