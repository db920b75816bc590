"""Models that a person can add up by hand, and accurate naive Bayes, for WEKA and Python.

The names in ``__all__`` and in ``wekaplugin.plots`` are the public interface; other submodules are private.
They load on first use, so importing the package starts no JVM and compiles nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

_HOMES = {
    "DataError": "errors",
    "DataWarning": "errors",
    "read_dataset": "data.io.reading",
    "save_model": "schemes.saving",
    "load_model": "schemes.saving",
    "export_model": "export.exporting",
    "monitor": "evaluation.monitoring.watching",
    "start_jvm": "bridge.client.jvm",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name == "__all__":
        return [*_HOMES, *_registry().classes()]
    if name[:1].isupper() and (estimator := _registry().class_named(name)):
        return estimator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]


def _registry() -> Any:
    return import_module(f"{__name__}.schemes.registry")
