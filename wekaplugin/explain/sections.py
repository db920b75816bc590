"""How a scheme adds what is particular to it to a model's text and pages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wekaplugin.data.dataset import Dataset


@dataclass(frozen=True)
class Captions:
    """What a scheme's effects and importances mean. An empty text stands for the usual one."""

    heading: str = "Effects"
    effects: str = ""
    importance: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Further columns of the table of importances, and their number formats. `note` explains them."""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Context:
    """What a command knows besides the model."""

    most: int
    """Attributes to show."""
    rows: Dataset | None = None
    """Real rows, with the model's attributes and target among their columns."""
    row_numbers: np.ndarray = field(default_factory=lambda: np.arange(0))
    other_fits: Sequence[Any] = ()
