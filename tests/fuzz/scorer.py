"""The Java scorer's input: the tables that a WEKA model file keeps."""

import hashlib
import pickle
from contextlib import suppress
from functools import cache

import jpype
import numpy as np

from tests.export import generated
from tests.fuzz.edits import edit
from tests.fuzz.models import MODELS, extremes
from wekaplugin import load_model
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.bridge.worker.scoring import java_tables
from wekaplugin.data.dataset import Dataset


def score_in_java(path):
    """Java gives the fuzzer no coverage to follow, so its bytes only seed a script of one to three edits."""
    which, length, *script = hashlib.sha256(path.read_bytes()).digest()
    original, rows = _inputs()[which % len(_inputs())]
    tables = pickle.loads(original)
    edit(tables, bytes(script[: 5 + length % 3 * 5]))
    with suppress(java_class("weka.core.WekaException")):
        use(tables, rows)


def use(tables, rows):
    """The scorer throws WEKA's own exception, or else gives answers that could be true."""
    scorer = java_class("wekaplugin.scoring.Scorer").of(for_java(tables), rows)
    answers = np.array(scorer.distributions(rows))
    assert np.isfinite(answers).all()
    if rows.classAttribute().isNominal():
        assert (answers >= 0).all()
        assert np.allclose(answers.sum(axis=1), 1)
        return
    for row, (answer,) in zip(rows, answers, strict=True):
        lower, upper = scorer.interval(row, 0.9)
        assert -np.inf < lower <= upper < np.inf
        assert not np.isnan(scorer.logDensity(row, answer))


def tables_and_rows(model):
    """The tables are a tree of dictionaries and lists, in which () is an array of no numbers."""
    data = extremes(model)
    header, cells = (*data.attributes, model.target_), data.values
    rows = to_instances(Dataset(header, np.c_[cells, np.zeros(len(cells))], np.ones(len(cells))), -1)
    return _as_tree(java_tables(model, header, len(header) - 1)), rows


def for_java(value):
    """As the wire delivers it: text, arrays of numbers, lists, and mappings as lists of pairs."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, dict):
        value = [[name, item] for name, item in value.items()]
    if isinstance(value, list) and not (value and all(isinstance(item, int | float) for item in value)):
        return java_class("java.util.ArrayList")([for_java(item) for item in value])
    return jpype.JDouble[:](np.array(value, float, ndmin=1))


def _as_tree(value):
    if not isinstance(value, list):
        return value if isinstance(value, str) else value.tolist() or ()
    is_part = value and all(isinstance(item, list) and isinstance(item[0], str) for item in value)
    return {name: _as_tree(item) for name, item in value} if is_part else list(map(_as_tree, value))


@cache
def _inputs():
    models = [*map(load_model, MODELS), *generated.models().values()]
    scored = (model for model in models if hasattr(model, "model_") and hasattr(model, "predict"))
    small = (model for model in scored if len(model.model_.terms) < 30)
    return [(pickle.dumps(tables), rows) for tables, rows in map(tables_and_rows, small)]
