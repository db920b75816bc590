"""What the worker does for the WEKA classes. Rows reach the estimators just as they do from a file."""

import hashlib
import threading
import warnings
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

import wekaplugin
from wekaplugin.bridge.schemes import keywords
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.errors import DataWarning, OptionError
from wekaplugin.estimators.persistence import model_from_text, model_to_text
from wekaplugin.estimators.surrogates import describe_surrogates

AskJava = Callable[[list[Any]], list[Any]]

_CACHED_BYTES = 2**27
_CACHED_MODELS = 2000
_ESTIMATORS = {
    "CSONBR": "CSONBRegressor",
    "NBR": "NBRegressor",
    "PooledNBR": "PooledNBRegressor",
    "SNB": "SNBClassifier",
}


@dataclass(frozen=True)
class Fitted:
    """An estimator, and where the class stands in WEKA's rows. `size` is roughly its bytes."""

    estimator: Any
    target: int
    class_attribute: Attribute
    size: int

    def inputs(self, cells: Sequence[np.ndarray]) -> Dataset:
        values = _values(*cells)
        kept = np.delete(np.arange(values.shape[1]), self.target)
        return Dataset(self.estimator.attributes_, values[:, kept], np.ones(values.shape[0]))

    def predict(self, rows: Dataset) -> np.ndarray:
        """Probabilities follow the declared labels, of which the estimator knows those that occurred."""
        if not self.class_attribute.is_nominal:
            return self.estimator.predict(rows)
        position = {label: k for k, label in enumerate(self.class_attribute.labels)}
        result = np.zeros((len(rows), len(position)))
        result[:, [position[label] for label in self.estimator.target_.labels]] = (
            self.estimator.predict_proba(rows)
        )
        return result


class Cache:
    """The models last used. Java sends a model again if it has been dropped."""

    def __init__(self) -> None:
        self._models: OrderedDict[str, Fitted] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: str) -> Fitted | None:
        with self._lock:
            if key in self._models:
                self._models.move_to_end(key)
            return self._models.get(key)

    def put(self, key: str, model: Fitted) -> Fitted:
        with self._lock:
            self._size += model.size - (self._models.pop(key).size if key in self._models else 0)
            self._models[key] = model
            while len(self._models) > 1 and (
                self._size > _CACHED_BYTES or len(self._models) > _CACHED_MODELS
            ):
                self._size -= self._models.popitem(last=False)[1].size
        return model


class Jobs:
    """Answers requests, on any number of threads. It takes over the process's warnings."""

    def __init__(self) -> None:
        self._cache = Cache()
        self._this_thread = threading.local()
        warnings.simplefilter("always", DataWarning)
        warnings.showwarning = self._note
        for name in _ESTIMATORS.values():  # two threads that import at once can see half a module
            getattr(wekaplugin, name, None) if name in ("CSONBRegressor", "NBRegressor") else None

    def run(self, request: list[Any], ask_java: AskJava) -> list[Any]:
        self._this_thread.notices = {}
        match request:
            case ["fit", scheme, words, table]:
                return self._fit(scheme, words, *_training(*table))
            case ["ask", key, question, cells, arguments, *saved]:
                model = self._restore(key, *saved[0]) if saved else self._cache.get(key)
                return (
                    ["unknown model"]
                    if model is None
                    else ["done", _answer(model, question, cells, arguments)]
                )
            case ["evolve", words, table]:
                return ["done", *_evolve(words, *_training(*table), ask_java)]
        raise ValueError(f"unknown request {request[0]!r}")

    def _fit(self, scheme: str, words: Sequence[str], data: Dataset, target: int) -> list[Any]:
        estimator = _estimator(scheme, words, data.attributes[target]).fit(*data.separate(target))
        text = model_to_text(estimator)
        key = hashlib.sha256(repr((text, target, data.attributes[target])).encode()).hexdigest()
        self._cache.put(key, Fitted(estimator, target, data.attributes[target], len(text)))
        return ["done", key, text, self._describe(estimator)]

    def _restore(self, key: str, text: str, header: list[Any]) -> Fitted:
        data, target = _training(*header)
        return self._cache.put(key, Fitted(model_from_text(text), target, data.attributes[target], len(text)))

    def _describe(self, estimator: Any) -> str:
        return "\n\n".join([estimator.describe(), *(f"Notice: {text}" for text in self._this_thread.notices)])

    def _note(self, message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        if issubclass(category, DataWarning) and hasattr(self._this_thread, "notices"):
            self._this_thread.notices[str(message)] = None


def _estimator(scheme: str, words: Sequence[str], target: Attribute) -> Any:
    arguments = keywords(scheme, words)
    if scheme == "CSONBR" and target.is_nominal:
        arguments.pop("prediction", None)
        return wekaplugin.CSONBClassifier(**arguments)
    return getattr(wekaplugin, _ESTIMATORS[scheme])(**arguments)


def _answer(model: Fitted, question: str, cells: Sequence[np.ndarray], arguments: np.ndarray) -> np.ndarray:
    rows = model.inputs(cells)
    if question == "log density":
        return model.estimator.predict_log_density(rows, arguments)
    if question == "interval":
        return model.estimator.predict_interval(rows, float(arguments[0]))
    return model.predict(rows)


def _evolve(words: Sequence[str], data: Dataset, target: int, ask_java: AskJava) -> list[Any]:
    """The search's tables have the class last, and WEKA's have it in its own column."""
    estimator = _estimator("CSONBR", words, data.attributes[target])
    if estimator.n_surrogates == "auto":
        raise OptionError("-n auto works with the default base learner only; give -n a number")
    inputs, y = data.separate(target)
    order = np.insert(np.arange(len(inputs.attributes)), target, len(inputs.attributes))

    def for_java(tables: np.ndarray) -> list[np.ndarray]:
        return [np.array(tables.shape[:2]), tables[..., order]]

    best = estimator.evolve_rows(inputs, y, lambda tables: ask_java(["fitness", *for_java(tables)])[0])
    return [*for_java(best[None]), describe_surrogates(best, (*inputs.attributes, data.attributes[target]))]


def _training(
    header: list[Any], target: np.ndarray, cells: Sequence[np.ndarray], weights: np.ndarray
) -> tuple[Dataset, int]:
    attributes = tuple(Attribute(name, kind, tuple(labels)) for name, kind, labels in header)
    return Dataset(attributes, _values(*cells), weights), int(target[0])


def _values(shape: np.ndarray, values: np.ndarray, *compressed: np.ndarray) -> Any:
    return (
        sparse.csr_array((values, *compressed), shape=tuple(shape)) if compressed else values.reshape(shape)
    )
