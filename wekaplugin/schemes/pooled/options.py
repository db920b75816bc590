"""Options of PooledNBR and PooledNB. None of them needs tuning."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from wekaplugin.errors import OptionError
from wekaplugin.gam.choices import FAMILY_CHOICES
from wekaplugin.options.common import MAX_FEATURES, ORDERED, SEED, SLOTS, TIME_LIMIT
from wekaplugin.options.data import TEXT
from wekaplugin.options.decisions import DECISION_OPTIONS, POSITIVE
from wekaplugin.options.option import ColumnList, Numbers, OneColumn, Option

Namer = Callable[[str], list[str]]


class _Cuts(Option):
    """``age:40,65,dose:2.5``. In Python, a dictionary."""

    def resolve(self, value: Any, columns: Namer) -> dict[str, list[str]]:
        cuts: dict[str, list[str]] = {}
        for part in re.split("[,;]", value):
            name, has_name, cut = part.strip().rpartition(":" if ":" in part else "=")
            if not (has_name or cuts):
                raise OptionError(f"{self.flag} takes attributes and their values, as in age:40,65")
            if has_name:
                names = columns(name)
            for each in names:
                cuts.setdefault(each, []).append(cut)
        return cuts

    def accepts(self, value: Any) -> bool:
        return super().accepts(value) or isinstance(value, Mapping)

    @property
    def expected(self) -> str:
        return 'values by attribute, such as {"age": [40, 65]}'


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


class _Order(Option):
    """``poor,fair,good``. In Python, a list of classes, or True if they have an order of their own."""

    def accepts(self, value: Any) -> bool:
        return value is None or isinstance(value, str | bool | list | tuple)

    @property
    def expected(self) -> str:
        return "True, or the classes from the lowest"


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
SPECIAL = _Cuts(
    "-special", "special_values", str, None, "Codes that get a line of their own, as in bureau:-999,-998.",
    metavar="CODES",
)  # fmt: skip
MAX_SUBTOTALS = Option(
    "-subtotals", "max_subtotals", int, 6, "At most this many curves of a weighted sum or ratio; 0 for none.",
    low=0, high=20, weka_name="maxSubtotals",
)  # fmt: skip
SHAPE = Option(
    "-shape", "shape", str, "auto", "linear fits straight lines with no smoothing, and constant no terms.",
    choices=("auto", "linear", "constant"),
)  # fmt: skip
OFFSET = OneColumn("-offset", "offset", str, None, "A column that is added to the total.", metavar="COLUMN")
EXPOSURE = OneColumn(
    "-exposure", "exposure", str, None, "A column, such as years, to which the prediction is proportional.",
    metavar="COLUMN",
)  # fmt: skip
ORDINAL = _Order(
    "-ordinal", "ordinal", str, None, "The classes in order, as in poor,fair,good. They share one total.",
    metavar="CLASSES",
)  # fmt: skip
SCORE_SCALE = Numbers(
    "-score-scale", "score_scale", str, None,
    "A score: its points at given odds against the positive class, and the points that double them.",
    low=0, metavar="600,50,20",
)  # fmt: skip
EVENT = OneColumn(
    "-event", "event", str, None,
    "The column that says whether a time ended in the event. -positive names it.",
    metavar="COLUMN",
)  # fmt: skip
HORIZONS = Numbers(
    "-horizon", "horizons", str, None, "The times by which risks are given.", low=0, metavar="365,1825"
)
SAVED = Option(
    "-saved", "saved", str, None, "Use this saved model (.json) in place of fitting one.", metavar="FILE"
)

KNOWLEDGE_OPTIONS = (INCREASING, DECREASING, CUTS, FORCED_PAIRS, KEEP, SPECIAL, OFFSET)
_SHARED = (TIME_LIMIT, MAX_FEATURES, ORDERED, SEED, SLOTS, MAX_PAIRS, MAX_SUBTOTALS, MAX_STEPS, SHAPE)
REGRESSOR_OPTIONS = (*_SHARED, *KNOWLEDGE_OPTIONS, TEXT, FAMILY, EXPOSURE)
CLASSIFIER_OPTIONS = (*_SHARED, *KNOWLEDGE_OPTIONS, TEXT, ORDINAL, SCORE_SCALE, *DECISION_OPTIONS)
SURVIVAL_OPTIONS = (*_SHARED, *KNOWLEDGE_OPTIONS, EVENT, HORIZONS, POSITIVE)
