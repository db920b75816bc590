"""A model from its saved form, and from that of format version 1."""

from typing import Any

import numpy as np

from wekaplugin.model import calibrated, kernels, normal, support, tables, totals  # noqa: F401  (known once imported)
from wekaplugin.model.model import Model
from wekaplugin.model.parts import from_state, to_state


def restored_model(state: dict[str, Any]) -> Model:
    """Raises if no fit could have given these numbers."""
    return from_state(state, Model)


def version_1_kernels(posterior: dict[str, Any]) -> Model:
    """The "posterior" of NBR and CSO-NBR."""
    floor = kernels.NO_FLOOR if posterior["floor"] is None else posterior["floor"]

    def density(saved: dict[str, Any]) -> dict[str, Any]:
        return saved | {"kind": kernels.TargetDensity.kind, "floor": floor}

    def term(saved: dict[str, Any]) -> dict[str, Any]:
        saved = saved | {"columns": [saved["attribute"]], "floor": floor}
        if "codes" in saved:
            return saved | {"kind": kernels.LabelKernels.kind, "densities": map(density, saved["densities"])}
        return saved | {"kind": kernels.Kernels.kind, "pairs": saved["points"] | {"kind": kernels.Pairs.kind}}

    prior = posterior | {"kind": kernels.KernelPrior.kind, "density": density(posterior["prior"])}
    return restored_model({"kind": Model.kind, "prior": prior, "terms": map(term, posterior["terms"])})


def version_1_curves(posterior: dict[str, Any]) -> Model:
    """The "posterior" of PooledNBR."""

    def term(saved: dict[str, Any]) -> dict[str, Any]:
        knots = np.array(saved["knots"], float)
        axis = tables.Labels.apart(knots) if saved["nominal"] else tables.Knots(knots)
        points = np.array(saved["table"], float).reshape(len(knots), len(posterior["curves"]))
        return to_state(tables.Table.of_known(saved["attribute"], axis, points))

    prior = posterior | {"kind": tables.CurvePrior.kind, "logs": posterior["prior"]}
    return restored_model({"kind": Model.kind, "prior": prior, "terms": map(term, posterior["terms"])})
