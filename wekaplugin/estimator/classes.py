"""A classifier's classes: from a target, and as JSON values."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.frames import label_text
from wekaplugin.errors import DataError
from wekaplugin.estimator.inputs import encode_nominal_target

_FEW_CLASSES = 100
_MOST_SCORES = 2**28  # rows times classes: several such arrays of float64 are held at once


def encode_classes(y: Any, scheme: str = "SNB") -> tuple[Attribute, np.ndarray, np.ndarray]:
    """As `encode_nominal_target`, but a numeric target is pointed to the regression schemes."""
    try:
        return encode_nominal_target(y)
    except ValueError as error:
        if "continuous" not in str(error):
            raise
    name = f" {y.name!r}" if isinstance(y, pd.Series) and y.name else ""
    raise DataError(
        f"Unknown label type: the target{name} is continuous, but {scheme} needs classes; "
        "use CSONBRegressor, PooledNBRegressor or NBRegressor"
    )


def seen_classes(target: Attribute, cells: np.ndarray) -> tuple[Attribute, np.ndarray, np.ndarray]:
    """The target without the labels that no row has, the old codes of the others, and each row's new code."""
    seen, classes = np.unique(cells.astype(np.intp), return_inverse=True)
    if len(seen) > max(_FEW_CLASSES, len(cells) / 2) or len(cells) * len(seen) > _MOST_SCORES:
        raise DataError(
            f"the target {target.name!r} has {len(seen):,} classes in {len(cells):,} rows, too many; "
            "is it an identifier, or a number?"
        )
    return replace(target, labels=tuple(target.labels[j] for j in seen)), seen, classes


def classes_state(classes: np.ndarray) -> dict[str, Any]:
    """Texts, numbers and the intervals of ``pd.cut`` come back as they are. Other classes become texts."""
    if all(isinstance(label, str | Real | np.bool_) for label in classes) and classes.dtype.kind != "m":
        return {"classes": classes}
    state: dict[str, Any] = {"classes": list(map(label_text, classes))}
    if all(isinstance(label, pd.Interval) and isinstance(label.left, Real) for label in classes):
        # As texts, since an end may be infinite, and JSON has no such number.
        state["intervals"] = [[str(label.left), str(label.right), label.closed] for label in classes]
    return state


def restored_classes(state: dict[str, Any]) -> np.ndarray:
    if "intervals" in state:
        return np.array(
            [pd.Interval(_end(low), _end(high), closed) for low, high, closed in state["intervals"]]
        )
    if not all(isinstance(label, str | Real) for label in state["classes"]):
        raise ValueError("one of its classes is neither a text nor a number")
    classes = np.array(state["classes"])
    return classes.astype(object) if classes.dtype.kind == "U" else classes


def _end(text: str) -> float:
    return int(text) if text.lstrip("-").isdigit() else float(text)
