"""Models that earlier releases saved, as today's format would hold them. Nothing else knows the old ones."""

from typing import Any

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.estimator.base import saved_attribute
from wekaplugin.model.axes import Knots, Labels
from wekaplugin.model.densities import kernels
from wekaplugin.model.model import Model
from wekaplugin.model.parts import to_state
from wekaplugin.model.tables import Table
from wekaplugin.schemes import registry

State = dict[str, Any]

_OPTIONS_OF_VERSION_1 = {
    "NBRegressor": {"exact_rows": 3000, "calibrate": False},
    "CSONBRegressor": {"batch_rows": 0, "calibrate": False},
    "CSONBClassifier": {"batch_rows": 0},
}


def migrated(body: State, version: int) -> tuple[Any, State]:
    """The estimator's class, or None if there is no such class, and the document's body."""
    name, fitted = body["class"], body["fitted"]
    if version == 1:
        options = _OPTIONS_OF_VERSION_1.get(name, {}) | body["options"]
        if name in _MODELS_OF_VERSION_1 and "learner" not in fitted:
            fitted = fitted | {"model": _MODELS_OF_VERSION_1[name](fitted, body["header"])}
        body = body | {"options": options, "fitted": fitted}
    if version < 3:  # 35% in a CSV file was 35
        *attributes, target = (
            each | {"habits": {"keeps_percent": True}} if each["kind"] == "numeric" else each
            for each in (*body["header"]["attributes"], body["header"]["target"])
        )
        body = body | {"header": body["header"] | {"attributes": attributes, "target": target}}
    if name == "PooledNBRegressor" and fitted["model"]["prior"]["kind"] == kernels.CurvePrior.kind:
        from wekaplugin.schemes.pooled.curves import PooledNBRegressor

        return PooledNBRegressor, body
    return registry.class_named(name), body


def _kernels(fitted: State, _: State) -> State:
    posterior = fitted["posterior"]
    floor = kernels.NO_FLOOR if posterior["floor"] is None else posterior["floor"]

    def density(saved: State) -> State:
        return saved | {"kind": kernels.TargetDensity.kind, "floor": floor}

    def term(saved: State) -> State:
        saved = saved | {"columns": [saved["attribute"]], "floor": floor}
        if "codes" in saved:
            return saved | {"kind": kernels.LabelKernels.kind, "densities": map(density, saved["densities"])}
        return saved | {"kind": kernels.Kernels.kind, "pairs": saved["points"] | {"kind": kernels.Pairs.kind}}

    prior = posterior | {"kind": kernels.KernelPrior.kind, "density": density(posterior["prior"])}
    return {"kind": Model.kind, "prior": prior, "terms": map(term, posterior["terms"])}


def _curves(fitted: State, _: State) -> State:
    posterior = fitted["posterior"]

    def term(saved: State) -> State:
        knots = np.array(saved["knots"], float)
        axis = Labels.apart(knots) if saved["nominal"] else Knots(knots)
        points = np.array(saved["table"], float).reshape(len(knots), len(posterior["curves"]))
        return to_state(Table.of_known(saved["attribute"], axis, points))

    prior = posterior | {"kind": kernels.CurvePrior.kind, "logs": posterior["prior"]}
    return {"kind": Model.kind, "prior": prior, "terms": map(term, posterior["terms"])}


def _selective(fitted: State, header: State) -> State:
    from wekaplugin.schemes.snb.saved import restore_bayes

    *attributes, target = _columns(header)
    return to_state(restore_bayes(fitted, attributes, target).model())


def _surrogates(fitted: State, header: State) -> State:
    from wekaplugin.schemes.cso.class_bayes import class_model

    columns = _columns(header)
    return to_state(class_model(np.array(fitted["surrogates"], float).reshape(-1, len(columns)), columns))


def _columns(header: State) -> tuple[Attribute, ...]:
    return tuple(map(saved_attribute, [*header["attributes"], header["target"]]))


_MODELS_OF_VERSION_1 = {
    "NBRegressor": _kernels,
    "CSONBRegressor": _kernels,
    "CSONBClassifier": _surrogates,
    "PooledNBRegressor": _curves,
    "SNBClassifier": _selective,
}
