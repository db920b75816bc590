"""The schemes that ``-schemes`` can name."""

import difflib
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from wekaplugin.data.dataset import Dataset
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.evaluation.recipes import (
    EstimatorScheme,
    SavedScheme,
    Scheme,
    TunedGaussianProcess,
    WekaScheme,
    WekaSurrogates,
)
from wekaplugin.options.common import BASE_LEARNER

FOR_NUMBERS = ("GPR", "LR", "NBR", "CSONBR", "PooledNBR")
FOR_CLASSES = ("WekaNB", "1NB", "NB", "MNB", "SNB")

MOST_COLUMNS_FOR_LR = 400
"""Its elimination of attributes takes time to the fourth power of their number."""

_FEATURED_FIRST = ("CSONBR", "PooledNBR", "SNB", "MNB", "NBR", "NB", "1NB")
_WEKA_CLASSES = {
    "LR": "weka.classifiers.functions.LinearRegression",
    "WekaNB": "weka.classifiers.bayes.NaiveBayes",
}
_REGRESSORS = {"NBR": "NBRegressor", "CSONBR": "CSONBRegressor", "PooledNBR": "PooledNBRegressor"}
_BY_PLAIN_NAME = {name.lower(): name for name in (*FOR_NUMBERS, *FOR_CLASSES)}
_ALL_SCHEMES = f"the schemes are {', '.join(_BY_PLAIN_NAME.values())}, and WEKA classes such as trees.M5P"
_QUOTED_OR_COMMA = re.compile(r'"(?:\\.|[^"\\])*"|(,)(?!\s*(?:\d+|first|last)\b)')


def parse_names(text: str) -> list[str]:
    """The schemes in a list such as ``LR,weka.classifiers.lazy.IBk -K 3``.

    A comma inside quotes, or inside a WEKA range, belongs to that scheme's options.
    """
    commas = [match.start() for match in _QUOTED_OR_COMMA.finditer(text) if match[1]]
    parts = [text[start + 1 : end] for start, end in zip([-1, *commas], [*commas, len(text)], strict=True)]
    return list(dict.fromkeys(_canonical(part.strip()) for part in parts))


def default_names(problem: Problem) -> list[str]:
    """All that suit the target, but for WEKA's LinearRegression where it would take hours."""
    if problem.classes is not None:
        return list(FOR_CLASSES)
    columns = sum(max(1, len(attribute.labels) - 1) for attribute in problem.data.attributes) - 1
    if columns <= MOST_COLUMNS_FOR_LR:
        return list(FOR_NUMBERS)
    notice = f"LR is left out, being very slow on {columns:,} attributes and labels; -schemes can ask for it"
    warnings.warn(f"{problem.data.source}: {notice}", DataWarning, stacklevel=2)
    return [name for name in FOR_NUMBERS if name != "LR"]


def build_scheme(name: str, problem: Problem, given: Mapping[str, Any], *, paper: bool) -> Scheme:
    """The scheme for this target, with those of the `given` flags and values that it takes."""
    data, target = problem.data, problem.target
    attribute = data.attributes[target]
    if name not in (*FOR_NUMBERS, *FOR_CLASSES):
        return _any_weka_class(name, data, target)
    suitable = [*FOR_CLASSES, "CSONBR"] if attribute.is_nominal else FOR_NUMBERS
    if name not in suitable:
        needed = "numeric" if attribute.is_nominal else "nominal"
        raise DataError(
            f"{name} needs a {needed} target, but {attribute.name!r} is {attribute.kind}; "
            f"choose another target with -c, or one of {', '.join(suitable)}",
            data.source,
        )
    if name in _WEKA_CLASSES:
        return WekaScheme(name, _WEKA_CLASSES[name])
    if name == "GPR":
        return TunedGaussianProcess(name, exact=paper)
    if not attribute.is_nominal:
        class_name = _REGRESSORS[name]
    else:
        class_name = "CSONBClassifier" if name == "CSONBR" else "SNBClassifier"
    fixed = {"method": name.lower()} if name in ("1NB", "NB", "MNB") else {}
    scheme = EstimatorScheme(name, class_name, fixed).configured(given)
    scheme.estimator()._check_options()
    if name == "CSONBR" and BASE_LEARNER.flag in given:
        return WekaSurrogates(name, scheme, _base_learner(given[BASE_LEARNER.flag], data, target))
    return scheme


def scheme_grid(
    name: str,
    problem: Problem,
    given: Mapping[str, Sequence[Any]],
    *,
    paper: bool,
    title: str | None = None,
    named: Collection[str] = (),
) -> list[Scheme]:
    """A scheme for each combination of the `given` values that it takes.

    Their names show the settings that differ between them, and those in `named`.
    """
    taken = build_scheme(
        name, problem, {flag: values[0] for flag, values in given.items()}, paper=paper
    ).flags
    flags = [flag for flag in given if flag in taken]
    schemes = []
    for values in product(*(dict.fromkeys(given[flag]) for flag in flags)):
        settings = dict(zip(flags, values, strict=True))
        shown = [f"{f} {_text(v)}" for f, v in settings.items() if f in named or len(set(given[f])) > 1]
        scheme = build_scheme(name, problem, settings, paper=paper)
        schemes.append(replace(scheme, name=" ".join([title or name, *shown])))
    return schemes


def saved_scheme(estimator: Any) -> Scheme:
    class_name = type(estimator).__name__
    names = {kind: name for name, kind in _REGRESSORS.items()} | {"CSONBClassifier": "CSONBR"}
    return SavedScheme(names.get(class_name, "SNB"), class_name, fitted=estimator)


def featured(names: Sequence[str]) -> str:
    """The scheme whose model is shown and saved, and which the others are tested against."""
    return next((name for name in _FEATURED_FIRST if name in names), names[0])


def short_name(name: str) -> str:
    """A WEKA scheme without its packages, for tables."""
    return re.sub(r"\bweka\.(?:\w+\.)+(?=[A-Z])", "", name)


def _text(value: Any) -> str:
    return str(value).removesuffix(".0")


def _canonical(name: str) -> str:
    if not name:
        raise OptionError(f"-schemes holds an empty name; {_ALL_SCHEMES}")
    return _BY_PLAIN_NAME.get(name.lower().replace("-", ""), name)


def _base_learner(spec: str, data: Dataset, target: int) -> tuple[str, str]:
    from wekaplugin.bridge.client.baselines import check_spec, make_classifier

    check_spec(spec, data, target)
    return str(make_classifier(spec).getClass().getName()), spec.strip().partition(" ")[2]


def _any_weka_class(spec: str, data: Dataset, target: int) -> Scheme:
    from wekaplugin.bridge.client.baselines import check_spec

    try:
        check_spec(spec, data, target)
    except OptionError:
        if not spec.replace("-", "").isalnum():
            raise
        close = difflib.get_close_matches(spec.lower(), _BY_PLAIN_NAME, n=1)
        hint = f"did you mean {_BY_PLAIN_NAME[close[0]]}?" if close else _ALL_SCHEMES
        raise OptionError(f"unknown scheme {spec!r}; {hint}") from None
    return WekaScheme(spec, spec)
