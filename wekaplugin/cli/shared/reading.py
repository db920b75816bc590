"""How a command is asked to read its files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Reading:
    """Columns are as the user wrote them, since each file resolves them."""

    target: str | None = None
    ignore: str | None = None
    nominal: str | None = None
    numeric: str | None = None
    text_features: str | None = None
    group: str | None = None
    weight: str | None = None
    by: str | None = None
    has_classes: bool = False
    """Whether the target is to be read as labels."""
    file_format: Mapping[str, Any] = field(default_factory=dict)
