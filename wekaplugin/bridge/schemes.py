"""Our WEKA classes, and the options of each."""

from collections.abc import Mapping, Sequence
from typing import Any

from wekaplugin.options.cso import CSO_OPTIONS, NBR_OPTIONS
from wekaplugin.options.option import Option

OPTIONS: dict[str, tuple[Option, ...]] = {
    "CSONBR": CSO_OPTIONS,
    "NBR": NBR_OPTIONS,
}


def keywords(scheme: str, words: Sequence[str]) -> dict[str, Any]:
    """A WEKA command line of flags and values, as Python arguments."""
    options = {option.flag: option for option in OPTIONS[scheme]}
    pairs = zip(words[::2], words[1::2], strict=True)
    return {options[flag].name: options[flag].parse(text) for flag, text in pairs}


def surrogate_spec(base: str, given: Mapping[str, Any]) -> str:
    """CSONBR around the WEKA classifier `base`, with those of the `given` flags and values that it takes."""
    name, _, base_options = base.strip().partition(" ")
    flags = [f"{option.flag} {given[option.flag]}" for option in CSO_OPTIONS if option.flag in given]
    ending = ["--", base_options] if base_options else []
    return " ".join(["weka.classifiers.meta.CSONBR", *flags, "-W", name, *ending])
