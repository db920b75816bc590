"""Saved models: one JSON document, whose loading runs no code."""

import json
import warnings
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from wekaplugin import __version__
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.estimator.base import Estimator
from wekaplugin.estimator.checksums import digest, dump
from wekaplugin.files import StrPath, write_text
from wekaplugin.model import hazards  # noqa: F401
from wekaplugin.model.densities import kernels, normal  # noqa: F401  (a kind is known once imported)
from wekaplugin.schemes import registry
from wekaplugin.schemes.migrations import migrated

FORMAT = "wekaplugin-model"
FORMAT_VERSION = 3
MAX_FILE_BYTES = 2**31


def save_model(model: Estimator, path: StrPath) -> None:
    """Write a fitted model. The file appears whole or not at all."""
    write_text(path, model_to_text(model))
    if model.saving_notice:
        warnings.warn(f"{path}: {model.saving_notice}", DataWarning, stacklevel=2)


def load_model(path: StrPath) -> Any:
    """Read a model that this or an earlier release has saved."""
    try:
        with Path(path).open("rb") as stream:
            if Path(path).stat().st_size > MAX_FILE_BYTES:
                raise DataError(f"it is larger than the limit for a model, {MAX_FILE_BYTES:,} bytes", path)
            start = stream.read(4096)
            if start.startswith(b"\xac\xed"):
                raise DataError("this is a model saved by WEKA; open it in WEKA", path)
            if not start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
                raise DataError("this is not a wekaplugin model", path)
            text = (start + stream.read()).decode("utf-8-sig")
    except OSError as error:
        raise DataError(error.strerror or "it cannot be read", path) from None
    except UnicodeDecodeError:
        raise DataError("the model is damaged: it is not UTF-8 text", path) from None
    return model_from_text(text, path)


def check_ours(model: object) -> None:
    if not isinstance(model, Estimator) or type(model).__name__ not in registry.classes():
        raise OptionError(f"only wekaplugin's own estimators can be saved, not {type(model).__name__}")
    check_is_fitted(model)


def model_to_text(model: Estimator) -> str:
    check_ours(model)
    body = model.saved_form()
    text = dump(body)
    envelope = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
    return f"{dump(envelope | {'sha256': digest(json.loads(text))})[:-1]},{text[1:]}\n"


def model_from_text(text: str, source: StrPath | None = None) -> Any:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise DataError(f"the model is damaged or cut short ({error.msg})", source, error.lineno) from None
    except (RecursionError, ValueError):
        raise DataError("this is not a wekaplugin model", source) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise DataError("this is not a wekaplugin model", source)
    version = document.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise DataError(
            f"the model has format version {version}, which is newer than this release's {FORMAT_VERSION}; "
            "upgrade wekaplugin",
            source,
        )
    try:
        body = {key: document[key] for key in ("class", "options", "header", "fitted")}
        if version not in range(1, FORMAT_VERSION + 1) or digest(body) != document["sha256"]:
            raise ValueError("its version or checksum is wrong")
        kind, body = migrated(body, document["format_version"])
        if kind is None:
            raise ValueError(f"{body['class']!r} is not one of our estimators")
        return kind.from_saved(body, document["sha256"] * (version != FORMAT_VERSION))
    except KeyError as error:
        raise DataError(f"the model is damaged: it lacks {error}", source) from None
    except (
        ArithmeticError,
        AssertionError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise DataError(f"the model is damaged: {error}", source) from None
