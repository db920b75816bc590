"""A model's body as JSON, and its checksum."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.errors import OptionError


def dump(value: Any, *, sort_keys: bool = False) -> str:
    return json.dumps(value, default=_plain, allow_nan=False, separators=(",", ":"), sort_keys=sort_keys)


def digest(body: dict[str, Any]) -> str:
    """Of the content rather than the bytes, so that a file may be indented or have its line ends changed."""
    return hashlib.sha256(dump(body, sort_keys=True).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, np.random.RandomState):
        return None
    if isinstance(value, pd.Interval):  # a class, as `positive`
        return str(value)
    raise OptionError(f"a model that holds a {type(value).__name__} cannot be saved without code")
