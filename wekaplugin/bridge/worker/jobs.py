"""What the worker does for the WEKA classes. Rows reach the estimators just as they do from a file."""

import hashlib
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from wekaplugin.bridge.schemes import keywords
from wekaplugin.bridge.worker.cache import Cache
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.errors import DataWarning
from wekaplugin.schemes.cso.base import describe_surrogates
from wekaplugin.schemes.cso.estimators import CSONBClassifier, CSONBRegressor
from wekaplugin.schemes.nbr.estimator import NBRegressor
from wekaplugin.schemes.pooled.estimator import PooledNBRegressor
from wekaplugin.schemes.saving import model_from_text, model_to_text
from wekaplugin.schemes.snb.classifier import SNBClassifier
from wekaplugin.schemes.snb.options import MEASURE
from wekaplugin.schemes.snb.selector import SNBSelector

AskJava = Callable[[list[Any]], list[Any]]
Cells = Sequence[np.ndarray]

_CACHED_BYTES = 2**27
_BYTES_PER_MODEL = 2**16  # besides its text, so that a long experiment's tiny models do not pile up
_ESTIMATORS = {
    "CSONBR": CSONBRegressor,
    "NBR": NBRegressor,
    "PooledNBR": PooledNBRegressor,
    "SNB": SNBClassifier,
}


@dataclass(frozen=True)
class Fitted:
    """An estimator, and where the class stands in WEKA's rows."""

    estimator: Any
    target: int
    class_attribute: Attribute

    def answer(self, question: str, cells: Cells, arguments: np.ndarray) -> np.ndarray:
        values = _values(*cells)
        inputs = values[:, np.delete(np.arange(values.shape[1]), self.target)]
        rows = Dataset(self.estimator.attributes_, inputs, np.ones(values.shape[0]))
        if question == "log density":
            return self.estimator.predict_log_density(rows, arguments)
        if question == "interval":
            return self.estimator.predict_interval(rows, float(arguments[0]))
        return self._probabilities(rows) if self.class_attribute.is_nominal else self.estimator.predict(rows)

    def _probabilities(self, rows: Dataset) -> np.ndarray:
        """For the declared labels, of which the estimator knows only those that occurred."""
        position = {label: k for k, label in enumerate(self.class_attribute.labels)}
        known = [position[label] for label in self.estimator.target_.labels]
        result = np.zeros((len(rows), len(position)))
        result[:, known] = self.estimator.predict_proba(rows)
        return result


class Jobs:
    """Answers requests, on any number of threads. It takes over the process's warnings."""

    def __init__(self) -> None:
        self._cache = Cache(_CACHED_BYTES)
        self._this_thread = threading.local()
        warnings.simplefilter("always", DataWarning)
        warnings.showwarning = self._note

    def run(self, request: list[Any], ask_java: AskJava) -> list[Any]:
        """Java sends `saved` and `prepared` only after an "unknown model"."""
        self._this_thread.notices = {}
        match request:
            case ["fit", scheme, words, table]:
                return ["done", *self._fit(scheme, words, *_training(*table))]
            case ["ask", key, question, cells, arguments, *saved]:
                model = self._restore(key, *saved[0]) if saved else self._cache.get(key)
                return ["done", model.answer(question, cells, arguments)] if model else ["unknown model"]
            case ["describe", key, *saved]:
                model = self._restore(key, *saved[0]) if saved else self._cache.get(key)
                return ["done", model.estimator.describe()] if model else ["unknown model"]
            case ["evolve", words, table]:
                return ["done", *_evolve(words, *_training(*table), ask_java)]
            case ["rank", words, table]:
                return ["done", _rank(words, *_training(*table))]
            case ["select", words, prior, table]:
                return ["done", *self._select(words, prior, *_training(*table))]
            case ["merit", key, subset, *prepared]:
                merit = self._prepare(key, *prepared[0]) if prepared else self._cache.get(key)
                return ["done", np.array([merit(subset)])] if merit else ["unknown model"]
        raise ValueError(f"unknown request {request[0]!r}")

    def _fit(self, scheme: str, words: Sequence[str], data: Dataset, target: int) -> list[str]:
        estimator = _estimator(scheme, words, data.attributes[target]).fit(*data.separate(target))
        text = model_to_text(estimator)
        key = hashlib.sha256(repr((text, target, data.attributes[target])).encode()).hexdigest()
        self._cache.put(key, Fitted(estimator, target, data.attributes[target]), len(text) + _BYTES_PER_MODEL)
        return [key, text, self._notices()]

    def _restore(self, key: str, text: str, header: list[Any]) -> Fitted:
        data, target = _training(*header)
        model = Fitted(model_from_text(text), target, data.attributes[target])
        self._cache.put(key, model, len(text) + _BYTES_PER_MODEL)
        return model

    def _select(self, words: Sequence[str], prior: str, data: Dataset, target: int) -> list[Any]:
        selector = SNBSelector(prior=prior, **keywords("SNBSearch", words)).fit(*data.separate(target))
        chosen = np.flatnonzero(np.insert(selector.get_support(), target, False))
        return [chosen, selector.describe() + self._notices()]

    def _prepare(self, key: str, words: Sequence[str], table: list[Any]) -> Callable[[np.ndarray], float]:
        data, target = _training(*table)
        training = SNBClassifier(**keywords("SNBSubsetEval", words))._prepare(*data.separate(target))[0]

        def merit(subset: np.ndarray) -> float:
            return training.merit([j - (j > target) for j in subset.tolist() if j != target])

        self._cache.put(key, merit, 16 * data.values.size + _BYTES_PER_MODEL)
        return merit

    def _notices(self) -> str:
        return "".join(f"\n\nNotice: {text}" for text in self._this_thread.notices)

    def _note(self, message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        if issubclass(category, DataWarning) and hasattr(self._this_thread, "notices"):
            self._this_thread.notices[str(message)] = None


def _estimator(scheme: str, words: Sequence[str], target: Attribute) -> Any:
    arguments = keywords(scheme, words)
    if scheme == "CSONBR" and target.is_nominal:
        arguments.pop("prediction", None)
        return CSONBClassifier(**arguments)
    return _ESTIMATORS[scheme](**arguments)


def _evolve(words: Sequence[str], data: Dataset, target: int, ask_java: AskJava) -> list[Any]:
    """The search's tables have the class last, and WEKA's have it in its own column."""
    estimator = _estimator("CSONBR", words, data.attributes[target])
    inputs, y = data.separate(target)
    order = np.insert(np.arange(len(inputs.attributes)), target, len(inputs.attributes))

    def for_java(tables: np.ndarray) -> list[np.ndarray]:
        return [np.array(tables.shape[:2]), tables[..., order]]

    best = estimator.evolve_rows(inputs, y, lambda tables: ask_java(["fitness", *for_java(tables)])[0])
    return [*for_java(best[None]), describe_surrogates(best, (*inputs.attributes, data.attributes[target]))]


def _rank(words: Sequence[str], data: Dataset, target: int) -> np.ndarray:
    arguments = keywords("SNBAttributeEval", words)
    by_level = arguments.pop(MEASURE.name) == "level"
    model = SNBClassifier(**arguments).fit(*data.separate(target))
    return np.insert(model.levels_ if by_level else model.weights_, target, 0)


def _training(
    header: list[Any], target: np.ndarray, cells: Cells, weights: np.ndarray
) -> tuple[Dataset, int]:
    attributes = tuple(Attribute(name, kind, tuple(labels)) for name, kind, labels in header)
    return Dataset(attributes, _values(*cells), weights), int(target[0])


def _values(shape: np.ndarray, values: np.ndarray, *compressed: np.ndarray) -> Any:
    if compressed:
        return sparse.csr_array((values, *compressed), shape=tuple(shape))
    return values.reshape(shape)
