"""Our WEKA classes, and the options of each."""

from collections.abc import Sequence
from typing import Any

from wekaplugin.options.common import SLOTS
from wekaplugin.options.cso import CSO_OPTIONS, NBR_OPTIONS
from wekaplugin.options.option import Option
from wekaplugin.options.pooled import POOLED_OPTIONS
from wekaplugin.options.snb import PRIOR, SELECTOR_OPTIONS, SNB_OPTIONS

MEASURE = Option(
    "-measure", "measure", str, "weight",
    "An attribute's merit: its Weight in the model, or its Level, which it earns on its own.",
    choices=("weight", "level"),
)  # fmt: skip

OPTIONS: dict[str, tuple[Option, ...]] = {
    "CSONBR": CSO_OPTIONS,
    "NBR": NBR_OPTIONS,
    "PooledNBR": POOLED_OPTIONS,
    "SNB": SNB_OPTIONS,
    "SNBAttributeEval": (MEASURE, *SNB_OPTIONS),
    "SNBSubsetEval": (PRIOR, SLOTS),
    "SNBSearch": tuple(option for option in SELECTOR_OPTIONS if option != PRIOR),  # the evaluator has that
}


def keywords(scheme: str, words: Sequence[str]) -> dict[str, Any]:
    """A WEKA command line, as Python arguments."""
    options = {option.flag: option for option in OPTIONS[scheme]}
    remaining = iter(words)
    given = (options[flag] for flag in remaining)
    return {option.name: option.kind is bool or option.parse(next(remaining)) for option in given}
