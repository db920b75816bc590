"""Options of PooledNBR and PooledNB. None of them needs tuning."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from wekaplugin.errors import OptionError
from wekaplugin.gam.choices import FAMILY_CHOICES
from wekaplugin.options.common import MAX_FEATURES, ORDERED, SEED, SLOTS, TIME_LIMIT
from wekaplugin.options.data import TEXT
from wekaplugin.options.option import ColumnList, Option

Namer = Callable[[str], list[str]]


class _Cuts(Option):
    """``age:40,65,dose:2.5``. In Python, a dictionary."""

    def resolve(self, value: Any, columns: Namer) -> dict[str, list[str]]:
        cuts: dict[str, list[str]] = {}
        for part in re.split("[,;]", value):
            name, has_name, cut = part.strip().rpartition(":" if ":" in part else "=")
            if not (has_name or cuts):
                raise OptionError(f"{self.flag} takes attributes and their cut points, as in age:40,65")
            if has_name:
                names = columns(name)
            for each in names:
                cuts.setdefault(each, []).append(cut)
        return cuts

    def accepts(self, value: Any) -> bool:
        return super().accepts(value) or isinstance(value, Mapping)

    @property
    def expected(self) -> str:
        return 'cut points by attribute, such as {"age": [40, 65]}'


class _Pairs(Option):
    """``age:sex,dose:weight``. In Python, a list of pairs."""

    def resolve(self, value: Any, columns: Namer) -> list[list[str]]:
        pairs = [[name for side in part.split(":") for name in columns(side)] for part in value.split(",")]
        if not self.accepts(pairs):
            raise OptionError(f"{self.flag} takes pairs of attributes, as in age:sex,dose:weight")
        return pairs

    def accepts(self, value: Any) -> bool:
        if not isinstance(value, list | tuple):
            return super().accepts(value)
        return all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in value)

    @property
    def expected(self) -> str:
        return 'a list of pairs, such as [("age", "sex")]'


MAX_PAIRS = Option(
    "-pairs", "max_pairs", int, 10, "At most this many terms for pairs of attributes; 0 for none.",
    low=0, high=200, weka_name="maxPairs",
)  # fmt: skip
MAX_STEPS = Option(
    "-steps", "max_steps", int, None,
    "Fit a score card: at most this many steps for each attribute, and whole points.",
    low=2, high=20, weka_name="maxSteps",
)  # fmt: skip
FAMILY = Option(
    "-family", "family", str, "auto",
    "How the target varies about its mean. poisson, gamma and tweedie have a log link: points multiply.",
    choices=FAMILY_CHOICES.keys(),
)  # fmt: skip
INCREASING = ColumnList(
    "-increasing", "increasing", str, None, "The prediction may only rise with these.", metavar="COLUMNS"
)
DECREASING = ColumnList(
    "-decreasing", "decreasing", str, None, "The prediction may only fall with these.", metavar="COLUMNS"
)
CUTS = _Cuts("-cuts", "cuts", str, None, "Make terms steps at these values, as in age:40,65,dose:2.5.")
FORCED_PAIRS = _Pairs(
    "-force-pairs", "pairs", str, None, "Pairs that get a term in any case, as in age:sex.", metavar="PAIRS"
)
KEEP = ColumnList("-keep", "keep", str, None, "Attributes that get a term in any case.", metavar="COLUMNS")

KNOWLEDGE_OPTIONS = (INCREASING, DECREASING, CUTS, FORCED_PAIRS, KEEP)
POOLED_OPTIONS = (
    TIME_LIMIT,
    MAX_FEATURES,
    ORDERED,
    SEED,
    SLOTS,
    MAX_PAIRS,
    MAX_STEPS,
    *KNOWLEDGE_OPTIONS,
    TEXT,
)
