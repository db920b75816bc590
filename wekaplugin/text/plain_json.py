"""JSON that any parser reads: a figure that is not finite becomes null."""

import json
import math
from typing import Any

import numpy as np


def json_text(document: Any) -> str:
    return json.dumps(_finite(document), indent=1, allow_nan=False) + "\n"


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def with_nulls(cells: np.ndarray) -> list[Any]:
    """For JSON, which has no NaN. ``np.array(..., float)`` undoes it."""
    return np.where(np.isnan(cells), None, cells.astype(object)).tolist()  # type: ignore[call-overload]
