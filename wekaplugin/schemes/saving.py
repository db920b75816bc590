"""Saved models: one JSON document, whose loading runs no code."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from wekaplugin import __version__
from wekaplugin.errors import DataError, OptionError
from wekaplugin.estimator.base import Estimator
from wekaplugin.estimator.inputs import LARGEST_VALUE
from wekaplugin.files import StrPath, write_text
from wekaplugin.model import calibrated, kernels, normal  # noqa: F401  (a kind is known once imported)
from wekaplugin.schemes import registry
from wekaplugin.schemes.migrations import migrated, saved_attribute
from wekaplugin.text.plain_json import with_nulls

FORMAT = "wekaplugin-model"
FORMAT_VERSION = 3
MAX_FILE_BYTES = 2**31


def save_model(model: Estimator, path: StrPath) -> None:
    """Write a fitted model. The file appears whole or not at all."""
    write_text(path, model_to_text(model))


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


def model_to_text(model: Estimator) -> str:
    if not isinstance(model, Estimator) or type(model).__name__ not in registry.classes():
        raise OptionError(f"only wekaplugin's own estimators can be saved, not {type(model).__name__}")
    check_is_fitted(model)
    body = {
        "class": type(model).__name__,
        "options": model._saved_options(),
        "header": {
            "attributes": [asdict(attribute) for attribute in model.attributes_],
            "target": asdict(model.target_),
            "ranges": with_nulls(model.ranges_),
            "named": hasattr(model, "feature_names_in_"),
            **({"keys": model._keys} if model._keys else {}),
        },
        "fitted": model._saved(),
    }
    text = _dump(body)
    envelope = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
    return f"{_dump(envelope | {'sha256': _digest(json.loads(text))})[:-1]},{text[1:]}\n"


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
        if version not in range(1, FORMAT_VERSION + 1) or _digest(body) != document["sha256"]:
            raise ValueError("its version or checksum is wrong")
        return _build(*migrated(body, document["format_version"]))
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


def _build(kind: Any, body: dict[str, Any]) -> Estimator:
    if kind is None:
        raise ValueError(f"{body['class']!r} is not one of our estimators")
    model, header = kind._from_options(body["options"]), body["header"]
    model._check_options()
    attributes = tuple(map(saved_attribute, header["attributes"]))
    model._set_header(attributes, named=header["named"], keys=list(map(str, header.get("keys", ()))))
    model.ranges_ = np.array(header["ranges"], np.float64).reshape(len(model.attributes_), 2)
    model.target_ = saved_attribute(header["target"])
    _check_header(model)
    model._load(body["fitted"])
    json.dumps(model._saved(), default=_check_finite, allow_nan=False)
    # Parts that do not fit together should fail now, under the file's name, rather than on the user's rows.
    model._try_out()
    if not hasattr(model, "predict"):  # most of a selector serves only to explain it
        model.describe()
        model.explain_global()
    return model


def _check_header(model: Estimator) -> None:
    names = {attribute.name for attribute in model.attributes_}
    has_stray_keys = len(set(model._keys)) not in (0, len(names)) or len(model._keys) > len(names)
    if len(names) < len(model.attributes_) or has_stray_keys or (abs(model.ranges_) > LARGEST_VALUE).any():
        raise ValueError("its header is malformed")
    for attribute, ends in zip(model.attributes_, model.ranges_, strict=True):
        if attribute.is_nominal and (ends >= len(attribute.labels)).any():
            raise ValueError(f"its header lacks labels of {attribute.name!r}")
    if hasattr(model, "predict") and model.target_.is_nominal != is_classifier(model):
        raise ValueError("its target is of the wrong kind")


def _check_finite(numbers: Any) -> None:
    """numpy reads a null as NaN, which no fit leaves in an array that is saved."""
    if isinstance(numbers, np.ndarray) and numbers.dtype.kind == "f" and not np.isfinite(numbers).all():
        raise ValueError("one of its numbers is missing")


def _dump(value: Any, *, sort_keys: bool = False) -> str:
    return json.dumps(value, default=_plain, allow_nan=False, separators=(",", ":"), sort_keys=sort_keys)


def _digest(body: dict[str, Any]) -> str:
    """Of the content rather than the bytes, so that a file may be indented or have its line ends changed."""
    return hashlib.sha256(_dump(body, sort_keys=True).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, np.random.RandomState):
        return None
    if isinstance(value, pd.Interval):  # a class, as `positive`
        return str(value)
    raise OptionError(f"a model that holds a {type(value).__name__} cannot be saved without code")
