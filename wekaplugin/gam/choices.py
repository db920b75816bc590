"""The families that a user can ask for. It imports nothing, so that ``-h`` is instant."""

from typing import Any

FAMILY_CHOICES: dict[str, Any] = dict.fromkeys(["auto", "gaussian", "poisson", "gamma", "tweedie"])
"""A `Family` by its name. None stands for the one so named in `families.py`."""
