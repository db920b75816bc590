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
from wekaplugin.estimator.base import Estimator
from wekaplugin.evaluation.baselines import configuration_of
from wekaplugin.evaluation.configurations import (
    AroundWeka,
    Configuration,
    EstimatorConfiguration,
    SavedConfiguration,
    WekaConfiguration,
)
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.options.common import BASE_LEARNER
from wekaplugin.options.data import TEXT
from wekaplugin.schemes import registry

_QUOTED_OR_COMMA = re.compile(r'"(?:\\.|[^"\\])*"|(,)(?!\s*(?:\d+|first|last)\b)')


def parse_names(text: str) -> list[str]:
    """The schemes in a list such as ``LR,weka.classifiers.lazy.IBk -K 3``.

    A comma inside quotes, or inside a WEKA range, belongs to that scheme's options.
    """
    commas = [match.start() for match in _QUOTED_OR_COMMA.finditer(text) if match[1]]
    parts = [text[start + 1 : end] for start, end in zip([-1, *commas], [*commas, len(text)], strict=True)]
    return list(dict.fromkeys(_canonical(part.strip()) for part in parts))


def default_names(problem: Problem) -> list[str]:
    """All that suit the target and take its text, but for a baseline that would take too long."""
    if problem.field:
        return list(problem.field.schemes)
    names = registry.names_for(problem.kind, by_default=True)
    if problem.data.text_columns:
        return [scheme.name for scheme in registry.SCHEMES if scheme.name in names and TEXT in scheme.options]
    widths = [max(1, len(attribute.labels) - 1) for attribute in problem.data.attributes]
    coefficients = (sum(widths) - widths[problem.target]) * widths[problem.target]
    rows = len(problem.folds[0].train)
    for baseline in (baseline for baseline in registry.BASELINES if baseline.name in names):
        if coefficients > min(baseline.most_coefficients, baseline.most_work / rows):
            size = f"{coefficients:,} coefficients and {rows:,} rows"
            notice = f"{baseline.name} is left out, being slow with {size}"
            warnings.warn(
                f"{problem.data.source}: {notice}; -schemes can ask for it", DataWarning, stacklevel=2
            )
            names.remove(baseline.name)
    return names


def with_feature(names: Sequence[str], feature: str) -> tuple[list[str], str]:
    """The schemes to run, which gain the one of -feature if they lack it, and that one's name among them."""
    wanted = _canonical(feature.strip(), "-feature")
    found = next((name for name in names if wanted in (name, short_name(name))), wanted)
    return list(dict.fromkeys([*names, found])), found


def build_scheme(name: str, problem: Problem, given: Mapping[str, Any], *, paper: bool) -> Configuration:
    """The scheme for this target, with those of the `given` flags and values that it takes."""
    configuration, data = _configuration(name, problem, given, paper), problem.data
    if data.text_columns and not configuration.takes_text:
        cause = f"{short_name(name)} takes no text"
        if len(data.text_columns) + 1 == len(data.attributes):
            raise DataError(f"{cause}, and there is no other attribute", data.source)
        warnings.warn(f"{cause}, so it gets only the other attributes", DataWarning, stacklevel=2)
    return configuration


def _configuration(name: str, problem: Problem, given: Mapping[str, Any], paper: bool) -> Configuration:
    data, target = problem.data, problem.target
    attribute = data.attributes[target]
    if problem.kind == "survival" and name not in (suitable := registry.names_for("survival")):
        raise OptionError(
            f"{name} knows no censored times; with -event the schemes are {', '.join(suitable)}"
        )
    if problem.kind != "survival" and name in registry.names_for("survival"):
        raise OptionError(f"{name} needs a time as its target, and -event COLUMN")
    if name not in _known().values():
        return _any_weka_class(name, data, target)
    if name not in (suitable := registry.names_for(problem.kind)):
        needed = "numeric" if attribute.is_nominal else "nominal"
        raise DataError(
            f"{name} needs a {needed} target, but {attribute.name!r} is {attribute.kind}; "
            f"choose another target with -c, or one of {', '.join(suitable)}",
            data.source,
        )
    for baseline in registry.BASELINES:
        if baseline.name == name:
            return configuration_of(baseline, paper=paper)
    scheme = registry.named(name)
    configuration = EstimatorConfiguration(
        name, scheme, problem.kind, times=problem.field.times if problem.field else ()
    )
    configuration = configuration.configured({**scheme.paper_settings, **given} if paper else given)
    configuration = configuration.deciding(problem.stakes.decision)
    estimator = configuration.estimator()
    estimator.check_options()
    estimator.check_header([each for each in data.attributes if each is not attribute], attribute)
    if configuration.entry.options_around_weka and BASE_LEARNER.flag in given:
        return AroundWeka(name, configuration, _base_learner(given[BASE_LEARNER.flag], data, target))
    check_rows(estimator, problem)
    return configuration


def check_rows(estimator: Estimator, problem: Problem) -> None:
    """A fold's fit would name the rows by their places in that fold."""
    data, rows = problem.data, problem.training_rows
    target = data.attributes[problem.target]
    try:
        notices = estimator.check_rows(problem.inputs(rows), problem.targets[rows], target, rows)
    except DataError as error:
        raise DataError(error.cause, data.source) from None
    for notice in notices:
        warnings.warn(f"{data.source}: {notice}", DataWarning, stacklevel=2)


def scheme_grid(
    name: str,
    problem: Problem,
    given: Mapping[str, Sequence[Any]],
    *,
    paper: bool,
    title: str | None = None,
    named: Collection[str] = (),
) -> list[Configuration]:
    """A scheme for each combination of the `given` values that it takes.

    Their names show the settings that differ between them, and those in `named`.
    """
    taken = build_scheme(
        name, problem, {flag: values[0] for flag, values in given.items()}, paper=paper
    ).flags
    distinct = {f: [v for k, v in enumerate(given[f]) if v not in given[f][:k]] for f in given if f in taken}
    schemes = []
    for values in product(*distinct.values()):
        settings = dict(zip(distinct, values, strict=True))
        shown = [f"{f} {_text(v)}" for f, v in settings.items() if f in named or len(distinct[f]) > 1]
        scheme = build_scheme(name, problem, settings, paper=paper)
        schemes.append(replace(scheme, name=" ".join([title or name, *shown])))
    return schemes


def saved_scheme(estimator: Any, problem: Problem) -> Configuration:
    scheme = registry.scheme_of(estimator)
    times = problem.field.times if problem.field else ()
    return SavedConfiguration(scheme.name, scheme, problem.kind, times=times, fitted=estimator)


def featured(
    schemes: Sequence[Configuration], chosen: str | None = None, *, has_text: bool = False
) -> Configuration:
    """The scheme whose model is shown and saved, and which the others are tested against."""
    return max(
        schemes,
        key=lambda scheme: (scheme.name == chosen, has_text and scheme.takes_text, scheme.entry.precedence),
    )


def short_name(name: str) -> str:
    """A WEKA scheme without its packages, for tables."""
    return re.sub(r"\bweka\.(?:\w+\.)+(?=[A-Z])", "", name)


def _known() -> dict[str, str]:
    """The short names, by their lower case."""
    return {name.lower(): name for target in registry.TARGETS for name in registry.names_for(target)}


def _all_schemes() -> str:
    return f"the schemes are {', '.join(_known().values())}, and WEKA classes such as trees.M5P"


def _text(value: Any) -> str:
    return str(value).removesuffix(".0")


def _canonical(name: str, flag: str = "-schemes") -> str:
    if not name:
        raise OptionError(f"{flag} holds an empty name; {_all_schemes()}")
    return _known().get(name.lower().replace("-", ""), name)


def _base_learner(spec: str, data: Dataset, target: int) -> tuple[str, str]:
    from wekaplugin.bridge.client.baselines import check_spec, make_classifier

    check_spec(spec, data, target)
    return str(make_classifier(spec).getClass().getName()), spec.strip().partition(" ")[2]


def _any_weka_class(spec: str, data: Dataset, target: int) -> Configuration:
    from wekaplugin.bridge.client.baselines import check_spec

    try:
        check_spec(spec, data, target)
    except OptionError:
        if not spec.replace("-", "").isalnum():
            raise
        close = difflib.get_close_matches(spec.lower(), _known(), n=1)
        hint = f"did you mean {_known()[close[0]]}?" if close else _all_schemes()
        raise OptionError(f"unknown scheme {spec!r}; {hint}") from None
    return WekaConfiguration(spec, spec)
