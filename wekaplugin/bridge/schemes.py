"""Our WEKA classes, and the options of each."""

from collections.abc import Sequence
from typing import Any

from wekaplugin.schemes import registry

OPTIONS = {name.rpartition(".")[2]: options for name, options in registry.weka_classes().items()}


def keywords(scheme: str, words: Sequence[str]) -> dict[str, Any]:
    """A WEKA command line, as Python arguments."""
    options = {option.flag: option for option in OPTIONS[scheme]}
    remaining = iter(words)
    given = (options[flag] for flag in remaining)
    return {option.name: option.kind is bool or option.parse(next(remaining)) for option in given}
