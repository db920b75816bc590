"""Saved models. A script's first byte picks a sample, and the rest edit it."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.fuzz.edits import edit
from tests.places import SAMPLES
from wekaplugin import export_model
from wekaplugin.data.dataset import Dataset
from wekaplugin.errors import OptionError
from wekaplugin.estimator.checksums import digest
from wekaplugin.schemes import saving

BODY = ("class", "options", "header", "fitted")
MODELS = sorted(path for path in SAMPLES.glob("*.json") if saving.FORMAT.encode() in path.read_bytes()[:50])


def sealed(document):
    """The checksum is renewed, as a program that rewrote the file would renew it."""
    return json.dumps(document | {"sha256": digest({key: document.get(key) for key in BODY})})


def extremes(model):
    """Rows of the least values, of the greatest, and of missing ones."""
    cells = np.vstack([model.ranges_.T, np.full(len(model.attributes_), np.nan)])
    header = list(model.attributes_)
    for j in (j for j, attribute in enumerate(header) if attribute.kind == "string"):
        header[j], cells[:2, j] = replace(header[j], labels=("", "Very good, not bad!")), (0, 1)
    return Dataset(tuple(header), cells, np.ones(3))


def use(model):
    """Ask the model all that the commands ask."""
    rows = extremes(model)
    assert model.describe()
    model.explain_global()
    if hasattr(model, "predict"):
        assert len(model.predict(rows)) == 3
    if hasattr(model, "model_") and hasattr(model, "explain_local"):
        model.explain_local(rows)
    if hasattr(model, "model_") and hasattr(model, "predict_interval"):
        assert not np.isnan(model.predict_interval(rows)).any()
    if hasattr(model, "predict_proba"):
        np.testing.assert_allclose(model.predict_proba(rows).sum(axis=1), 1)
    with suppress(OptionError), TemporaryDirectory() as folder:
        for name in ("model.sql", "model.html"):
            export_model(model, Path(folder, name))


def load_and_use(path):
    """A model of format 2 is refused, or else works."""
    script = path.read_bytes() or b"\0"
    document = json.loads(_texts()[script[0] % len(_texts())])
    body = {key: document[key] for key in BODY}
    edit(body, script[1:])
    envelope = {key: value for key, value in document.items() if key not in BODY}
    with np.errstate(all="ignore"):
        use(saving.model_from_text(sealed(envelope | body)))


@cache
def _texts():
    return [text for path in MODELS if json.loads(text := path.read_bytes())["format_version"] == 2]
