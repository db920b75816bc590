"""What the worker does for the WEKA classes. Rows reach the estimators just as they do from a file."""

import hashlib
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pkgutil import resolve_name
from typing import Any

import numpy as np
from cachetools import LRUCache
from scipy import sparse

from wekaplugin.bridge.schemes import keywords, scheme_behind
from wekaplugin.bridge.worker.scoring import java_tables
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.errors import DataError, DataWarning
from wekaplugin.options.decisions import refuse_decisions
from wekaplugin.schemes.registry import Target
from wekaplugin.schemes.saving import load_model, model_from_text, model_to_text

AskJava = Callable[[list[Any]], list[Any]]
Cells = Sequence[np.ndarray]

_CACHED_BYTES = 2**27
_BYTES_PER_MODEL = 2**16  # besides its text, so that a long experiment's tiny models do not pile up
_importing = threading.Lock()  # two threads that import one package can see it half made


@dataclass(frozen=True)
class KeptModel:
    """An estimator, the header of WEKA's rows, and where the class stands in it."""

    estimator: Any
    header: tuple[Attribute, ...]
    target: int

    def answer(self, question: str) -> Any:
        if question == "describe":
            return self.estimator.describe()
        return java_tables(self.estimator, self.header, self.target)


class Jobs:
    """Answers requests, on any number of threads. It takes over the process's warnings."""

    def __init__(self) -> None:
        self._cache = LRUCache[str, tuple[Any, int]](_CACHED_BYTES, itemgetter(1))
        self._cache_lock = threading.Lock()
        self._this_thread = threading.local()
        warnings.simplefilter("always", DataWarning)
        warnings.showwarning = self._note

    def run(self, request: list[Any], ask_java: AskJava) -> list[Any]:
        """Java sends `saved` and `job` only after an "unknown model"."""
        self._this_thread.notices = {}
        match request:
            case ["fit", scheme, words, table]:
                return ["done", *self._fit(scheme, words, *_training(*table))]
            case ["describe" | "tables" as question, key, *saved]:
                model = self._restore(key, *saved[0]) if saved else self._cached(key)
                return ["done", model.answer(question)] if model else ["unknown model"]
            case ["job", job]:
                return ["done", *_run_job(job, ask_java), self._notices()]
            case ["score", key, subset, *job]:
                score = self._prepare(key, job[0], ask_java) if job else self._cached(key)
                return ["done", np.array([score(subset)])] if score else ["unknown model"]
        raise ValueError(f"unknown request {request[0]!r}")

    def _fit(self, scheme: str, words: Sequence[str], data: Dataset, target: int) -> list[Any]:
        estimator = _estimator(scheme, words, data, target)
        if path := keywords(scheme, words, data.names).get("saved"):
            estimator = _saved(path, type(estimator), data, target)
        else:
            estimator.fit(*data.separate(target, text=_named_texts(estimator, data)))
        text = model_to_text(estimator)
        key = hashlib.sha256(repr((text, target, data.attributes)).encode()).hexdigest()
        model = KeptModel(estimator, data.attributes, target)
        self._keep(key, model, len(text))
        return [key, text, self._notices(), model.answer("tables")]

    def _restore(self, key: str, text: str, header: list[Any]) -> KeptModel:
        data, target = _training(*header)
        with _importing:
            model = KeptModel(model_from_text(text), data.attributes, target)
        self._keep(key, model, len(text))
        return model

    def _prepare(self, key: str, job: list[Any], ask_java: AskJava) -> Callable[[np.ndarray], float]:
        """The result of a job that returns a function of subsets."""
        score = _run_job(job, ask_java)
        self._keep(key, score, 16 * _training(*job[-1])[0].values.size)
        return score

    def _cached(self, key: str) -> Any:
        with self._cache_lock:
            return self._cache.get(key, (None, 0))[0]

    def _keep(self, key: str, value: Any, size: int) -> None:
        """However large it is, the last value stays."""
        with self._cache_lock:
            self._cache[key] = value, min(size + _BYTES_PER_MODEL, _CACHED_BYTES)

    def _notices(self) -> str:
        return "".join(f"\n\nNotice: {text}" for text in self._this_thread.notices)

    def _note(self, message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        if issubclass(category, DataWarning) and hasattr(self._this_thread, "notices"):
            self._this_thread.notices[str(message)] = None


def _estimator(weka_class: str, words: Sequence[str], data: Dataset, target: int) -> Any:
    """It gets the options that it has. A target of the wrong kind is left for it to refuse."""
    scheme = scheme_behind(weka_class)
    kind: Target = "nominal" if data.attributes[target].is_nominal else "numeric"
    with _importing:
        estimator = scheme.estimator(kind if kind in scheme.estimators else next(iter(scheme.estimators)))()
    arguments, taken = keywords(weka_class, words, data.names) | dict(scheme.fixed), estimator.get_params()
    if kind == "numeric":
        refuse_decisions(arguments, "the target is numeric")
    return estimator.set_params(**{name: value for name, value in arguments.items() if name in taken})


def _saved(path: str, kind: Any, data: Dataset, target: int) -> Any:
    with _importing:
        model = load_model(path)
    if not isinstance(model, kind):
        raise DataError(f"this is a {type(model).__name__}, and the scheme needs a {kind.__name__}", path)
    own, given = model.target_, data.attributes[target]
    if (own.name, own.kind) != (given.name, given.kind) or not set(own.labels) <= set(given.labels):
        raise DataError(f"the model predicts {own.name!r}, which is not this class attribute", path)
    for each in model.attributes_:
        if (found := data.attributes[data.index(each.name)].kind) != each.kind:
            raise DataError(f"attribute {each.name!r} is {found}, but was {each.kind} in training", path)
    return model


def _named_texts(estimator: Any, data: Dataset) -> list[str]:
    """As in any WEKA scheme, an attribute that it cannot handle is an error."""
    texts = estimator.text_features or []
    if others := [data.names[j] for j in data.text_columns if data.names[j] not in texts]:
        raise DataError(f"Cannot handle attribute {others[0]!r}; add it to -text, or remove it.")
    return texts


def _run_job(job: list[Any], ask_java: AskJava) -> Any:
    weka_class, name, words, table = job
    with _importing:
        function = resolve_name(f"{scheme_behind(weka_class).weka_jobs}:{name}")
    data, target = _training(*table)
    return function(keywords(weka_class, words, data.names), data, target, ask_java)


def _training(
    header: list[Any], target: np.ndarray, cells: Cells, weights: np.ndarray
) -> tuple[Dataset, int]:
    attributes = tuple(Attribute(name, kind, tuple(labels)) for name, kind, labels in header)
    return Dataset(attributes, _values(*cells), weights), int(target[0])


def _values(shape: np.ndarray, values: np.ndarray, *compressed: np.ndarray) -> Any:
    if compressed:
        return sparse.csr_array((values, *compressed), shape=tuple(shape))
    return values.reshape(shape)
