"""The registry as Java sees it: by the short names of our WEKA classes."""

from collections.abc import Sequence
from typing import Any

from wekaplugin.data.schema.columns import column_namer
from wekaplugin.errors import OptionError
from wekaplugin.schemes import registry

OPTIONS = {name.rpartition(".")[2]: options for name, options in registry.weka_classes().items()}


def scheme_behind(weka_class: str) -> registry.Scheme:
    for scheme in registry.SCHEMES:
        names = (scheme.weka_class or "", *scheme.weka_selectors)
        if any(name.endswith(f".{weka_class}") for name in names):
            return scheme
    raise OptionError(f"unknown scheme {weka_class!r}; our WEKA classes are {', '.join(OPTIONS)}")


def keywords(weka_class: str, words: Sequence[str], names: Sequence[str] = ()) -> dict[str, Any]:
    """A WEKA command line, as Python arguments. A selector may pass on any option of its scheme.

    `names` are those of WEKA's attributes, the class among them.
    """
    options = {option.flag: option for option in (*scheme_behind(weka_class).options, *OPTIONS[weka_class])}
    negations = {option.negation: option for option in options.values()}
    remaining = iter(words)
    given = (options[flag] for flag in remaining if flag not in negations)
    return {negations[word].name: False for word in words if word in negations} | {
        o.name: o.kind is bool or o.resolve(o.parse(next(remaining)), column_namer(names, o.flag))
        for o in given
    }
