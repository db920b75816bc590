"""Our estimators and WEKA's classifiers behind one interface. A scheme is a recipe, and can be pickled."""

import typing
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

import wekaplugin
from wekaplugin.data.dataset import Dataset
from wekaplugin.estimator.base import Estimator
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.options.common import BACKEND, BASE_LEARNER, SEED, SLOTS
from wekaplugin.options.option import Option
from wekaplugin.schemes.nbr.options import PREDICTION

COVERAGE = 0.9

_NO_SETTINGS = (SEED.name, SLOTS.name, BACKEND.name)
_COSTS = {"CSONBRegressor": 100, "CSONBClassifier": 100, "PooledNBRegressor": 40}
_FACTS = {"attributes_used": "n_features_used_", "training_rmse": "fitness_"}


class Model(typing.Protocol):
    """What a scheme fits. `note` is what the user should know of the fit, if anything."""

    @property
    def note(self) -> str: ...

    def predict(self, test: Dataset) -> np.ndarray:
        """A number for each row, or a probability for each row and declared class."""

    def describe(self) -> str: ...


@dataclass(frozen=True)
class Scheme(ABC):
    name: str

    @abstractmethod
    def fit(self, train: Dataset, target: int, seed: int | None, slots: int) -> Model: ...

    @property
    @abstractmethod
    def kind(self) -> str:
        """What it is, whatever a table calls it."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """All that decides the result, besides its kind, the rows and the seed."""

    @property
    def flags(self) -> list[str]:
        """The options that the user may set."""
        return []

    @property
    def cost(self) -> float:
        """A rough time for one fit, in units of the quickest. It orders the work and paces progress bars."""
        return 1

    @property
    def in_jvm(self) -> bool:
        return False

    @property
    def is_seeded(self) -> bool:
        return False

    @property
    def takes_slots(self) -> bool:
        return False

    def prepare(self) -> None:
        """Pay the start-up costs, which are no part of a fit's time."""
        if self.in_jvm:
            from wekaplugin.bridge.client import jvm

            jvm.start()

    def intervals(self, model: Model, test: Dataset) -> np.ndarray | None:
        """Shape (rows, 2), from a scheme whose intervals are calibrated."""
        return None

    def facts(self, model: Model) -> Scores:
        return {}


@dataclass(frozen=True)
class EstimatorModel:
    """A fitted estimator of ours. `target` is the target's column in the rows that it is given."""

    estimator: Any
    target: int
    note: str = ""

    def inputs(self, data: Dataset) -> Dataset:
        return data.separate(self.target)[0]

    def predict(self, test: Dataset) -> np.ndarray:
        attribute = test.attributes[self.target]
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
class EstimatorScheme(Scheme):
    """`class_name` is one of the package's public names. Its `fixed` arguments make the scheme what it is."""

    class_name: str
    fixed: Mapping[str, Any] = field(default_factory=dict)
    chosen: Mapping[str, Any] = field(default_factory=dict)

    def estimator(self) -> Estimator:
        return getattr(wekaplugin, self.class_name)(**self.chosen, **self.fixed)

    def configured(self, given: Mapping[str, Any]) -> Self:
        """With those of the `given` flags and values that it takes."""
        options = [*self._settable(), *([BACKEND] if BACKEND in self.estimator()._options else [])]
        return replace(self, chosen={o.name: given[o.flag] for o in options if o.flag in given})

    @property
    def flags(self) -> list[str]:
        return [option.flag for option in self._settable()]

    def _settable(self) -> list[Option]:
        return [o for o in self.estimator()._options if o.name not in (*_NO_SETTINGS, *self.fixed)]

    def fit(self, train: Dataset, target: int, seed: int | None, slots: int) -> EstimatorModel:
        estimator = self.estimator()
        if self.is_seeded:
            estimator.set_params(random_state=seed)
        if self.takes_slots:
            estimator.set_params(n_jobs=slots)
        return EstimatorModel(estimator.fit(*train.separate(target)), target)

    @property
    def kind(self) -> str:
        return self.class_name

    def settings(self) -> dict[str, Any]:
        estimator = self.estimator()
        options = [option for option in estimator._options if option.name not in _NO_SETTINGS]
        return {option.flag: getattr(estimator, option.name) for option in options}

    @property
    def cost(self) -> float:
        return _COSTS.get(self.class_name, 1)

    @property
    def is_seeded(self) -> bool:
        return hasattr(self.estimator(), SEED.name)

    @property
    def takes_slots(self) -> bool:
        return hasattr(self.estimator(), SLOTS.name)

    def prepare(self) -> None:
        self.estimator()

    def intervals(self, model: Model, test: Dataset) -> np.ndarray | None:
        assert isinstance(model, EstimatorModel)
        if self.class_name != "PooledNBRegressor":
            return None
        return model.estimator.predict_interval(model.inputs(test), COVERAGE)

    def facts(self, model: Model) -> Scores:
        assert isinstance(model, EstimatorModel)
        found = {name: getattr(model.estimator, fitted, None) for name, fitted in _FACTS.items()}
        return {name: float(value) for name, value in found.items() if value is not None}


@dataclass(frozen=True)
class SavedScheme(EstimatorScheme):
    """Stands for a model that is fitted already."""

    fitted: Any = None

    def estimator(self) -> Estimator:
        return self.fitted

    def fit(self, train: Dataset, target: int, seed: int | None, slots: int) -> EstimatorModel:
        return EstimatorModel(self.fitted, target)


@dataclass(frozen=True)
class WekaScheme(Scheme):
    """`spec` is a WEKA class with its options."""

    spec: str

    def fit(self, train: Dataset, target: int, seed: int | None, slots: int) -> Model:
        from wekaplugin.bridge.client.baselines import WekaModel

        return WekaModel(self.spec).fit(train, target)

    @property
    def kind(self) -> str:
        return self.spec

    def settings(self) -> dict[str, Any]:
        return {}

    @property
    def in_jvm(self) -> bool:
        return True


@dataclass(frozen=True)
class WekaSurrogates(Scheme):
    """`search` around a WEKA learner, by way of our class in WEKA. `learner` is a class and its options."""

    search: EstimatorScheme
    learner: tuple[str, str]

    def fit(self, train: Dataset, target: int, seed: int | None, slots: int) -> Model:
        given = " ".join(
            f"{flag} {value}" for flag, value in self.search.settings().items() if value is not None
        )
        java_seed = ((seed or 0) + 2**31) % 2**32 - 2**31
        spec = f"{self.kind} {given} {SEED.flag} {java_seed} {BASE_LEARNER.flag} {' -- '.join(self.learner)}"
        return WekaScheme(self.name, spec).fit(train, target, seed, slots)

    @property
    def kind(self) -> str:
        return "weka.classifiers.meta.CSONBR"

    def settings(self) -> dict[str, Any]:
        return {**self.search.settings(), BASE_LEARNER.flag: " ".join(self.learner).strip()}

    @property
    def flags(self) -> list[str]:
        return [*(flag for flag in self.search.flags if flag != PREDICTION.flag), BASE_LEARNER.flag]

    @property
    def cost(self) -> float:
        return 5000

    @property
    def in_jvm(self) -> bool:
        return True

    @property
    def is_seeded(self) -> bool:
        return True


@dataclass(frozen=True)
class TunedGaussianProcess(Scheme):
    """With `exact`, WEKA itself searches the grid, as in the paper."""

    exact: bool = False

    def fit(self, train: Dataset, target: int, seed: int | None, slots: int) -> Model:
        from wekaplugin.bridge.client.gaussian_process import tuned_gaussian_process

        return tuned_gaussian_process(train, target, exact=self.exact, seed=1)

    @property
    def kind(self) -> str:
        return "GPR"

    def settings(self) -> dict[str, Any]:
        return {"exact": self.exact}

    @property
    def cost(self) -> float:
        return 300 if self.exact else 5

    @property
    def in_jvm(self) -> bool:
        return True
