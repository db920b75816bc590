"""Accurate naive Bayes models that people can read, for WEKA and Python.

The names in ``__all__`` and in ``wekaplugin.plots`` are the public interface; other submodules are private.
They load on first use, so importing the package starts no JVM and compiles nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "DataError": "errors",
    "DataWarning": "errors",
    "read_dataset": "data.reading",
    "save_model": "estimators.persistence",
    "load_model": "estimators.persistence",
    "start_jvm": "bridge.jvm",
    "NBRegressor": "estimators.nbr",
    "CSONBRegressor": "estimators.cso",
    "CSONBClassifier": "estimators.cso",
    "PooledNBRegressor": "estimators.pooled",
    "SNBClassifier": "estimators.snb",
    "SNBSelector": "estimators.snb_selector",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
