"""A fitted model in the form that java/src/wekaplugin/scoring/ reads. A WEKA model file keeps this form."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from wekaplugin.data.alignment import positions
from wekaplugin.data.dataset import Attribute
from wekaplugin.model.parts import to_state
from wekaplugin.model.rules import Likeliest


def java_tables(estimator: Any, header: Sequence[Attribute], target: int) -> list[Any]:
    """WEKA's rows have the class among the attributes, and it may declare labels that never occurred."""
    declared = {label: k for k, label in enumerate(header[target].labels)}
    tables = {
        "model": to_state(estimator.model_),
        "places": np.array(positions([a.name for a in header], estimator.attributes_, None)),
        "classes": np.array([declared[label] for label in estimator.target_.labels]),
        "prediction": getattr(estimator, "prediction", ""),
        "rule": to_state(getattr(estimator, "rule_", Likeliest())),
    }
    return _for_wire(tables)


def _for_wire(value: Any) -> Any:
    """The wire has only text, arrays and lists, so a mapping becomes a list of names with their values."""
    if isinstance(value, dict):
        return [[name, _for_wire(item)] for name, item in value.items() if item is not None]
    if isinstance(value, list) and not (value and isinstance(value[0], Real)):
        return [_for_wire(item) for item in value]
    return value if isinstance(value, str) else np.ravel(value).astype(np.float64)
