"""Java scores every kind of model as Python does, and a saved one needs no Python."""

import json
import os
import re
import subprocess
import sys
import zipfile
from copy import deepcopy
from functools import reduce
from operator import getitem

import jpype
import numpy as np
import pytest

from tests.e2e.weka_tools import CSONBR, NBR, POOLED, SNB, printed_by
from tests.export import fitted, generated
from tests.fuzz import scorer as fuzzed
from tests.places import SAMPLES
from tests.words import texts
from wekaplugin import NBRegressor, load_model, read_dataset
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.bridge.packaging.package import write_zip
from wekaplugin.bridge.worker.scoring import java_tables
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.io.bundled import bundled_sets
from wekaplugin.model.expression import FUNCTIONS
from wekaplugin.model.parts import Part
from wekaplugin.model.rules import Likeliest

SENT_AS_STEPS = {
    "expression",
    "odds prior",
    "table prior",
    "exact link",
    "score link",
    "ordinal link",
    "offset",
    "sum",
    "subtotal",
}
NOT_SENT = {"support", "profile", "widening", "hazard link", "floor", "equal"}
SAVED = [
    "model-1-csonb",
    "model-1-csonbr",
    "model-1-nbr",
    "model-1-nbr-binned",
    "model-2-nbr-calibrated",
    "pooled-1",
    "snb-1-classifier",
]


def scorer_and_rows(model, data):
    """The class stands first, so that no attribute is where Python has it."""
    header = (model.target_, *data.attributes)
    rows = to_instances(Dataset(header, np.c_[np.zeros(len(data)), data.values], data.weights), 0)
    tables = fuzzed.for_java(java_tables(model, header, 0))
    return java_class("wekaplugin.scoring.Scorer").of(tables, rows), rows


def assert_scores_alike(model):
    data = generated.rows(model)
    scorer, rows = scorer_and_rows(model, data)
    if model.target_.is_nominal:
        chosen = model.predict(data)[:, None] == model.classes_
        expected = model.predict_proba(data) if isinstance(model.rule_, Likeliest) else chosen
        np.testing.assert_allclose(np.array(scorer.distributions(rows)), expected, 0, 1e-9)
        return
    predicted, intervals = model.predict(data), model.predict_interval(data, 0.8)
    close = {"rtol": 0, "atol": 1e-9 * np.ptp(intervals)}
    np.testing.assert_allclose(np.array(scorer.distributions(rows)).ravel(), predicted, **close)
    np.testing.assert_allclose([list(scorer.interval(row, 0.8)) for row in rows], intervals, **close)
    y = np.r_[np.roll(predicted, 1)[:-1], 1e30]
    densities = [scorer.logDensity(row, value) for row, value in zip(rows, y, strict=True)]
    np.testing.assert_allclose(densities, model.predict_log_density(data, y), 1e-9, 1e-9)


@pytest.mark.parametrize("name", generated.models())
def test_generated_models(name):
    assert_scores_alike(generated.models()[name])


@pytest.mark.parametrize("name", SAVED)
def test_saved_models(name):
    assert_scores_alike(load_model(SAMPLES / f"{name}.json"))


@pytest.mark.parametrize("name", [name for name in fitted.FITS if "survival" not in name])
def test_fitted_models(name):
    assert_scores_alike(fitted.model(name))


def test_the_probabilities_behind_a_decision_rule():
    for name in ("PooledNB for the first class", "PooledNB recalibrated"):
        assert_scores_alike(deepcopy(fitted.model(name)).set_params(threshold=None, cost_matrix=None))


@pytest.mark.parametrize(("prediction", "spread"), [("mean", 1), ("mode", 0), ("mean", 0)])
def test_the_mean_and_a_constant_target(prediction, spread):
    X, y = read_dataset(bundled_sets()["veteran.arff"]).xy()
    assert_scores_alike(NBRegressor(prediction=prediction).fit(X, y * spread))


def fenced():
    X, y = read_dataset(bundled_sets()["veteran.arff"]).xy()
    return NBRegressor().fit(X.assign(age=X["age"].mask(X.index == 0, 9999)), y)


def test_a_far_value_is_pulled_in():
    assert_scores_alike(fenced())


def test_every_kind_of_part_is_compared():
    models = [*generated.models().values(), *(load_model(SAMPLES / f"{name}.json") for name in SAVED)]
    models += [texts.model("SNB"), fenced(), fitted.model("a tariff")]
    sent = repr([java_tables(model, (model.target_, *model.attributes_), 0) for model in models])
    assert (
        set(re.findall(r"\['kind', '(.+?)'\]", sent))
        >= set(Part.kinds).union(FUNCTIONS) - SENT_AS_STEPS - NOT_SENT
    )


def test_bad_rows_are_refused_by_name():
    model = generated.models()["two classes"]
    data = generated.rows(model)
    scorer, rows = scorer_and_rows(model, data)
    rows.get(7).setValue(1, float("inf"))
    with pytest.raises(jpype.JException, match="'select' holds an infinity"):
        scorer.distributions(rows)
    with pytest.raises(jpype.JException, match="has 9 attributes, but these rows have 8"):
        scorer.distributions(to_instances(data))


@pytest.mark.parametrize(
    ("name", "place", "replacement", "cause"),
    [
        ("two classes", ("classes", 1), 0, "it names a class twice"),
        ("two classes", ("model", "prior", "hedge", 0), -1, "its hedge is out of range"),
        ("two classes", ("model", "terms", 0, "kind"), "tree", "this package knows no 'tree'"),
        ("two classes", ("model", "terms", 0, "points"), [1], "the size of its points is wrong"),
        ("dates", ("model", "prior", "answers", 3), 1, "its quantiles are out of order"),
        ("dates", ("model", "prior", "steps", 1, "arguments", 0), 1, "its arguments are out of range"),
        ("dates", ("model", "prior", "levels", -1), 2, "its levels are out of range"),
    ],
)
def test_damaged_tables_are_refused(name, place, replacement, cause):
    tables, rows = fuzzed.tables_and_rows(generated.models()[name])
    fuzzed.use(tables, rows)
    reduce(getitem, place[:-1], tables)[place[-1]] = replacement
    with pytest.raises(jpype.JException, match=f"WekaException: The model is damaged.*: {cause}"):
        fuzzed.use(tables, rows)


def test_saved_models_give_the_same_output_with_no_python(tmp_path):
    """One is a file of the first release, which is saved again."""
    files, options = bundled_sets(), ["-I", "5", "-swarm-size", "8"]
    runs = [
        (CSONBR, files["veteran.arff"], options),
        (CSONBR, files["iris.arff"], options),
        (NBR, files["veteran.arff"], []),
        (POOLED, files["veteran.arff"], ["-batch-size", "1", "-force-pairs", "2:4,4:6", "-cuts", "6:50,65"]),
        ("weka.classifiers.bayes.PooledNB", files["iris.arff"], ["-force-pairs", "3:4"]),
        (
            "weka.classifiers.bayes.PooledNB",
            files["biopsy.arff"],
            ["-positive", "benign", "-threshold", "0.9"],
        ),
        (SNB, files["biopsy.arff"], []),
    ]
    helper, lines = java_class("weka.core.SerializationHelper"), []
    for number, (scheme, data, words) in enumerate(runs):
        printed_by(scheme, "-t", data, "-no-cv", "-d", tmp_path / f"{number}.model", *words)
        lines.append([scheme, "-l", tmp_path / f"{number}.model", "-T", data, "-toggle", "Coverage"])
    helper.write(str(tmp_path / "old.model"), helper.read(str(SAMPLES / "weka-1-snb.model")))
    data = files[json.loads((SAMPLES / "weka-1.json").read_text())["weka-1-snb.model"]["data"]]
    lines.append([SNB, "-l", tmp_path / "old.model", "-T", data])

    alone = subprocess.run(
        [sys.executable, "-m", "tests.e2e.weka_tools"],
        input=json.dumps(lines, default=str),
        env=os.environ
        | {"WEKAPLUGIN_PYTHON": str(tmp_path / "nowhere"), "WEKA_HOME": str(installed(tmp_path))},
        capture_output=True,
        text=True,
        check=True,
    )
    for line, printed in zip(lines, json.loads(alone.stdout), strict=True):
        assert "Root mean squared error" in printed
        assert "cannot be shown" not in printed
        assert without_times(printed) == without_times(printed_by(*line))


def installed(folder):
    """A WEKA home that holds the package, and no record of a Python."""
    home = folder / "wekafiles"
    write_zip(folder / "package.zip")
    with zipfile.ZipFile(folder / "package.zip") as package:
        package.extractall(home / "packages" / "wekaplugin")
    return home


def without_times(text):
    return re.sub(r"Time taken.*", "", text)
