"""A classifier's classes as JSON values."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.frames import label_text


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
    classes = np.array(state["classes"])
    return classes.astype(object) if classes.dtype.kind == "U" else classes


def _end(text: str) -> float:
    return int(text) if text.lstrip("-").isdigit() else float(text)
