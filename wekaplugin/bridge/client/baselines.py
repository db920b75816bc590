"""WEKA's own classifiers, fitted on a `Dataset`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, Self

import jpype
import numpy as np

from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import finish, java_class
from wekaplugin.data.dataset import UNSEEN, Attribute, Dataset
from wekaplugin.data.schema.alignment import align
from wekaplugin.errors import DataError, OptionError, SetupError


class WekaModel:
    """`spec` is a class name with options, as in ``trees.J48 -C 0.1``. `note` qualifies the result.

    Dates count as numbers, and string attributes are set aside unless the scheme takes them.
    """

    def __init__(self, spec: str, note: str = "") -> None:
        self.spec = spec
        self.note = note

    def fit(self, train: Dataset, target: int) -> Self:
        self._classifier = make_classifier(self.spec)
        train, self._target = _usable_columns(self._classifier, train, target)
        self._header = train.attributes
        with explained(self.spec, train):
            instances = as_input(train, self._target)
            finish(java_class("wekaplugin.Job").build(self._classifier, instances))
        return self

    def predict(self, test: Dataset) -> np.ndarray:
        """Shape (rows,), or (rows, declared classes) for a nominal target. NaN where WEKA gives no answer."""
        target = self._header[self._target]
        with explained(self.spec, test):
            instances = as_input(align(test, self._header), self._target)
            distributions = np.array(
                finish(java_class("wekaplugin.Job").predict(self._classifier, instances))
            )
        if target.is_nominal:
            return distributions.reshape(len(test), len(target.labels))
        return distributions.reshape(len(test))

    def describe(self) -> str:
        return str(self._classifier.toString())


def check_spec(spec: str, data: Dataset, target: int) -> None:
    """Raise now, before the long work, if the class is unknown or cannot take its options or the data."""
    classifier = make_classifier(spec)
    data, target = _usable_columns(classifier, data, target)
    with explained(spec, data):
        classifier.getCapabilities().testWithFail(as_input(data, target))


def make_classifier(spec: str) -> Any:
    """The unfitted Java object that `spec` stands for."""
    utils = java_class("weka.core.Utils")
    try:
        name, *words = list(utils.splitOptions(spec)) or [""]
        classifier = _find_class(name).getConstructor().newInstance()
        options = jpype.JString[:](words)
        if words and isinstance(classifier, java_class("weka.core.OptionHandler")):
            _load_packages()  # options may name further classes
            classifier.setOptions(options)
        utils.checkForRemainingOptions(options)
    except jpype.JException as error:
        raise OptionError(f"{spec}: {_message(error)}") from None
    return classifier


def as_input(data: Dataset, target: int) -> Any:
    """Instances in which dates are numbers, and labels that the header lacks are missing."""
    attributes = tuple(Attribute(a.name) if a.kind == "date" else a for a in data.attributes)
    has_labels = np.array([a.kind in ("nominal", "string") for a in attributes])
    values = data.values.copy()
    if data.is_sparse:
        values.data[(values.data == UNSEEN) & has_labels[values.indices]] = np.nan
    else:
        values[(values == UNSEEN) & has_labels] = np.nan
    return to_instances(replace(data, attributes=attributes, values=values), target)


@contextmanager
def explained(spec: str, data: Dataset) -> Iterator[None]:
    """Turn Java's exceptions into ours."""
    try:
        yield
    except jpype.JException as error:
        if isinstance(error, java_class("java.lang.OutOfMemoryError")):
            advice = "set JAVA_TOOL_OPTIONS=-Xmx8g or the like, or use fewer rows or slots"
            raise SetupError(f"Java ran out of memory in {spec}; {advice}") from None
        name = spec.split()[0].rpartition(".")[2]
        raise DataError(f"WEKA's {name} cannot use this data: {_message(error)}", data.source) from None


def takes_strings(classifier: Any) -> bool:
    strings = java_class("weka.core.Capabilities$Capability").STRING_ATTRIBUTES
    return bool(classifier.getCapabilities().handles(strings))


def _usable_columns(classifier: Any, data: Dataset, target: int) -> tuple[Dataset, int]:
    target = data.index(target)
    if not data.text_columns or takes_strings(classifier):
        return data, target
    kept = [j for j, attribute in enumerate(data.attributes) if attribute.kind != "string" or j == target]
    return data.select(kept), kept.index(target)


@cache
def _find_class(name: str) -> Any:
    base = java_class("weka.classifiers.Classifier").class_
    try:
        found = java_class(name).class_  # far quicker than WEKA's search of every jar
    except (TypeError, jpype.JException):
        _load_packages()
        matches = list(java_class("weka.Run").findSchemeMatch(base, name, False, True)) if name else []
        matches = [match for match in matches if match.endswith(f".{name.lstrip('.')}")] or matches
        if len(matches) != 1:
            hint = f"; it may be {' or '.join(matches)}" if matches else ""
            raise OptionError(f"WEKA has no classifier named {name!r}{hint}") from None
        found = java_class("weka.core.WekaPackageClassLoaderManager").forName(matches[0])
    if not base.isAssignableFrom(found):
        raise OptionError(f"{name} is not a WEKA classifier")
    return found


@cache
def _load_packages() -> None:
    java_class("weka.core.WekaPackageManager").loadPackages(False, False, False)


def _message(error: Any) -> str:
    """The first paragraph of a Java exception, since WEKA appends pages of usage."""
    text = (error.getMessage() or "").strip().split("\n\n")[0]
    return " ".join(text.split()) or str(error.getClass().getSimpleName())
