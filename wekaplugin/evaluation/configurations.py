"""Our estimators and WEKA's classifiers behind one interface. A configuration can be pickled."""

import typing
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.estimator.base import Estimator
from wekaplugin.estimator.decision import Decision
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.options.common import BACKEND, BASE_LEARNER, SEED, SLOTS
from wekaplugin.options.data import TEXT
from wekaplugin.options.decisions import DECISION_OPTIONS
from wekaplugin.options.option import Option
from wekaplugin.schemes.registry import Scheme, Target, revisions_in

COVERAGE = 0.9

Groups = np.ndarray | None
"""The subject of each training row, for a scheme that can use it."""

# A decision changes no fit. It belongs to the problem, which applies it to every scheme alike.
# Which columns are text belongs to the data.
_NO_SETTINGS = [option.name for option in (SEED, SLOTS, BACKEND, TEXT, *DECISION_OPTIONS)]


class Fitted(typing.Protocol):
    """What a scheme fits. `note` is what the user should know of the fit, if anything."""

    @property
    def note(self) -> str: ...

    def predict(self, test: Dataset) -> np.ndarray:
        """A number for each row, or a probability for each row and declared class."""

    def describe(self) -> str: ...


@dataclass(frozen=True)
class Configuration(ABC):
    """A scheme with its settings, under the name that tables give it."""

    name: str

    @abstractmethod
    def fit(
        self, train: Dataset, target: int, seed: int | None, slots: int, groups: Groups = None
    ) -> Fitted: ...

    @property
    @abstractmethod
    def kind(self) -> str:
        """What it is, whatever a table calls it."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """All that decides the result, besides its kind, the rows and the seed."""

    def reported(self, target: Attribute) -> dict[str, Any]:
        """The settings, with the defaults that depend on the target filled in."""
        return self.settings()

    @property
    def flags(self) -> list[str]:
        """The options that the user may set."""
        return []

    @property
    @abstractmethod
    def entry(self) -> Scheme:
        """What the registry says of it, or would say."""

    @property
    def cost(self) -> float:
        return self.entry.cost

    @property
    def in_jvm(self) -> bool:
        return False

    @property
    def is_compiled(self) -> bool:
        return self.entry.is_compiled

    @property
    def is_seeded(self) -> bool:
        return False

    @property
    def takes_slots(self) -> bool:
        return False

    @property
    def takes_text(self) -> bool:
        return TEXT in self.entry.options

    def prepare(self) -> None:
        """Pay the start-up costs, which are no part of a fit's time."""
        if self.in_jvm:
            from wekaplugin.bridge.client import jvm

            jvm.start()

    def intervals(self, model: Fitted, test: Dataset) -> np.ndarray | None:
        """Shape (rows, 2), from a scheme whose intervals are calibrated."""
        return None

    def in_passing(self) -> Self:
        """For a fit of which only the predictions are kept."""
        return self

    def facts(self, model: Fitted) -> Scores:
        return {}

    def common_note(self, note: str) -> str:
        """What of one fold's note holds for the other folds too."""
        return note


@dataclass(frozen=True)
class FittedEstimator:
    """A fitted estimator of ours. `target` is the target's column in the rows that it is given.

    With `times`, it predicts a total and the survival at each. That stays level beyond its follow-up.
    """

    estimator: Any
    target: int
    times: tuple[float, ...] = ()
    note: str = ""

    def inputs(self, data: Dataset) -> Dataset:
        return data.separate(self.target, text=data.text_columns)[0]

    def predict(self, test: Dataset) -> np.ndarray:
        attribute = test.attributes[self.target]
        if self.times:
            totals = self.estimator.predict(self.inputs(test))
            return np.column_stack([totals, *self.estimator.model_.prior.survival(totals, self.times)])
        if not attribute.is_nominal:
            return self.estimator.predict(self.inputs(test))
        known = self.estimator.target_.labels
        probabilities = np.zeros((len(test), len(attribute.labels)))
        columns = [attribute.labels.index(label) for label in known]
        probabilities[:, columns] = self.estimator.predict_proba(self.inputs(test))
        return probabilities

    def describe(self) -> str:
        return self.estimator.describe()


@dataclass(frozen=True)
class EstimatorConfiguration(Configuration):
    """One of our schemes. `chosen` are the arguments that the user gave."""

    scheme: Scheme
    target: Target
    chosen: Mapping[str, Any] = field(default_factory=dict)
    times: tuple[float, ...] = ()

    @property
    def entry(self) -> Scheme:
        return self.scheme

    def estimator(self) -> Estimator:
        return self.scheme.estimator(self.target)(**self.chosen, **self.scheme.fixed)

    def configured(self, given: Mapping[str, Any]) -> Self:
        """With those of the `given` flags and values that it takes."""
        options = [*self._settable(), *([BACKEND] if BACKEND in self.estimator().OPTIONS else [])]
        return replace(self, chosen={o.name: given[o.flag] for o in options if o.flag in given})

    def in_passing(self) -> Self:
        taken = self.estimator().get_params()
        spared = {name: value for name, value in self.scheme.fold_settings.items() if name in taken}
        return replace(
            self, chosen=spared | {k: v for k, v in self.chosen.items() if spared.get(k, v) is not None}
        )

    def deciding(self, decision: Decision) -> Self:
        """With the rule that its models are to keep."""
        given = {name: value for name, value in asdict(decision).items() if value is not None}
        return replace(self, chosen={**self.chosen, **given})

    @property
    def flags(self) -> list[str]:
        return [option.flag for option in self._settable()]

    def _settable(self) -> list[Option]:
        return [o for o in self.estimator().OPTIONS if o.name not in (*_NO_SETTINGS, *self.scheme.fixed)]

    def fit(
        self, train: Dataset, target: int, seed: int | None, slots: int, groups: Groups = None
    ) -> FittedEstimator:
        estimator = self.estimator()
        if self.is_seeded:
            estimator.set_params(random_state=seed)
        if self.takes_slots:
            estimator.set_params(n_jobs=slots)
        extra = {"groups": groups} if groups is not None and has_fit_parameter(estimator, "groups") else {}
        texts = train.text_columns
        rows = train.separate(target, text=texts) if self.takes_text else train.separate(target, texts)
        return FittedEstimator(estimator.fit(*rows, **extra), target, self.times)

    @property
    def kind(self) -> str:
        return type(self.estimator()).__name__

    def settings(self) -> dict[str, Any]:
        estimator = self.estimator()
        options = [option for option in estimator.OPTIONS if option.name not in _NO_SETTINGS]
        return {option.flag: getattr(estimator, option.name) for option in options}

    def reported(self, target: Attribute) -> dict[str, Any]:
        return self.settings() | self.estimator().implied_options(target)

    @property
    def is_seeded(self) -> bool:
        return hasattr(self.estimator(), SEED.name)

    @property
    def takes_slots(self) -> bool:
        return hasattr(self.estimator(), SLOTS.name)

    def prepare(self) -> None:
        self.estimator()

    def intervals(self, model: Fitted, test: Dataset) -> np.ndarray | None:
        assert isinstance(model, FittedEstimator)
        if not getattr(model.estimator, "has_calibrated_intervals", False):
            return None
        return model.estimator.predict_interval(model.inputs(test), COVERAGE)

    def facts(self, model: Fitted) -> Scores:
        assert isinstance(model, FittedEstimator)
        return {name: float(value) for name, value in model.estimator.facts().items()}


@dataclass(frozen=True)
class SavedConfiguration(EstimatorConfiguration):
    """Stands for a model that is fitted already."""

    fitted: Any = None

    def estimator(self) -> Estimator:
        return self.fitted

    def fit(
        self, train: Dataset, target: int, seed: int | None, slots: int, groups: Groups = None
    ) -> FittedEstimator:
        return FittedEstimator(self.fitted, target, self.times)


@dataclass(frozen=True)
class WekaConfiguration(Configuration):
    """`spec` is a WEKA class with its options."""

    spec: str
    uses_every_attribute: bool = False

    @property
    def entry(self) -> Scheme:
        scheme = Scheme(self.name, {}, precedence=-1, uses_every_attribute=self.uses_every_attribute)
        return replace(scheme, revision=1 + revisions_in(self.spec))

    def fit(self, train: Dataset, target: int, seed: int | None, slots: int, groups: Groups = None) -> Fitted:
        from wekaplugin.bridge.client.baselines import WekaModel

        return WekaModel(self.spec).fit(train, target)

    @property
    def kind(self) -> str:
        return self.spec

    def settings(self) -> dict[str, Any]:
        return {}

    @property
    def takes_text(self) -> bool:
        from wekaplugin.bridge.client.baselines import make_classifier, takes_strings

        return takes_strings(make_classifier(self.spec))

    @property
    def in_jvm(self) -> bool:
        return True


@dataclass(frozen=True)
class AroundWeka(Configuration):
    """`search` around a WEKA learner, by way of our class in WEKA. `learner` is a class and its options."""

    search: EstimatorConfiguration
    learner: tuple[str, str]

    def fit(self, train: Dataset, target: int, seed: int | None, slots: int, groups: Groups = None) -> Fitted:
        chosen = {
            f: value
            for f, value in self.search.settings().items()
            if value is not None and value is not False
        }
        given = " ".join(flag if value is True else f"{flag} {value}" for flag, value in chosen.items())
        java_seed = ((seed or 0) + 2**31) % 2**32 - 2**31
        spec = f"{self.kind} {given} {SEED.flag} {java_seed} {BASE_LEARNER.flag} {' -- '.join(self.learner)}"
        return WekaConfiguration(self.name, spec).fit(train, target, seed, slots)

    @property
    def kind(self) -> str:
        return str(self.entry.weka_class)

    @property
    def entry(self) -> Scheme:
        revision = self.search.entry.revision + revisions_in(" ".join(self.learner))
        return replace(self.search.entry, cost=50 * self.search.cost, revision=revision)

    def settings(self) -> dict[str, Any]:
        return {**self.search.settings(), BASE_LEARNER.flag: " ".join(self.learner).strip()}

    def reported(self, target: Attribute) -> dict[str, Any]:
        return self.search.reported(target) | {BASE_LEARNER.flag: self.settings()[BASE_LEARNER.flag]}

    @property
    def flags(self) -> list[str]:
        return [
            *(o.flag for o in self.entry.options_around_weka if o.flag in self.search.flags),
            BASE_LEARNER.flag,
        ]

    @property
    def in_jvm(self) -> bool:
        return True

    @property
    def is_seeded(self) -> bool:
        return True
