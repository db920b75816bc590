"""Free text in WEKA, in the Java scorer, in DuckDB and in the calculator."""

import json
import os
import re
import subprocess
import sys
import unicodedata
from dataclasses import replace
from functools import cache

import duckdb
import jpype
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.e2e.test_browser import browser  # noqa: F401
from tests.e2e.test_java_scorer import installed, scorer_and_rows, without_times
from tests.e2e.weka_tools import NBR, POOLED, SNB, printed_by
from tests.words import texts
from wekaplugin import SNBClassifier, export_model, read_dataset
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.data.io.writing import write_arff
from wekaplugin.data.schema.words import Vocabulary
from wekaplugin.model.words import Words
from wekaplugin.schemes.saving import model_from_text, model_to_text

POOLED_NB = "weka.classifiers.bayes.PooledNB"
TYPE = """texts => texts.map(text => {
    document.querySelector("textarea").value = text;
    document.querySelector("form").dispatchEvent(new Event("input"));
    return [...document.querySelectorAll("#answer data")].map(each => Number(each.value));
})"""


def assert_scores_alike(model, X):
    scorer, rows = scorer_and_rows(model, model.aligned(X))
    expected = model.predict_proba(X) if model.target_.is_nominal else model.predict(X)[:, None]
    np.testing.assert_allclose(np.array(scorer.distributions(rows)), expected, 0, 1e-9)
    return scorer, rows


@pytest.mark.parametrize("name", texts.FITS)
def test_java_scores_as_python_does(name):
    model, X = texts.model(name), texts.new_rows()
    scorer, rows = assert_scores_alike(model, X)
    if name == "PooledNBR":
        intervals = [list(scorer.interval(row, 0.9)) for row in rows]
        np.testing.assert_allclose(intervals, model.predict_interval(X), 0, 1e-9)


@cache
def every_character():
    """A model and its rows: those of Unicode 3.2, which any program knows, and all emoji."""
    known = (
        c for c in map(chr, range(0x11000)) if unicodedata.ucd_3_2_0.category(c) not in ("Cn", "Cs", "Co")
    )
    samples = [f"{c} A{c}Σ" for c in (*known, *map(chr, range(0x1F300, 0x1FB00)))]
    samples = [" ".join(samples[at : at + 10]) for at in range(0, len(samples), 10)]
    words = tuple(
        sorted(
            {
                w
                for at in range(0, len(samples), 500)
                for w in Vocabulary.of(samples[at : at + 500] * 2, with_phrases=False).words
            }
        )
    )
    points = np.random.default_rng(0).normal(0, 0.1, (len(words) + 2, 2))
    model = model_from_text(model_to_text(texts.model("SNB")))
    model.model_ = replace(model.model_, terms=(Words((1,), words, points, np.zeros(len(points)), 0),))
    return model, pd.DataFrame({"price": 0, "review": samples, "shop": "north"})


def case(name):
    return every_character() if name == "every character" else (texts.model(name), texts.new_rows())


def expected_of(model, X):
    """What follows the predicted class, or the prediction and its interval."""
    return (
        model.predict_proba(X)
        if model.target_.is_nominal
        else np.c_[model.predict(X), model.predict_interval(X)]
    )


def test_java_reads_every_character_alike():
    assert_scores_alike(*every_character())


@pytest.mark.parametrize("name", [*texts.FITS, "every character"])
def test_duckdb_scores_as_python_does(name, tmp_path):
    model, X = case(name)
    export_model(model, tmp_path / "model.sql", dialect="duckdb", table="words")
    with duckdb.connect() as database:
        database.register("words", pa.Table.from_pandas(X.reset_index()))
        found = database.sql((tmp_path / "model.sql").read_text("utf-8")).df().sort_values("index")
    expected = expected_of(model, X)
    np.testing.assert_allclose(found.iloc[:, -expected.shape[1] :], expected, 0, 1e-7)


@pytest.mark.parametrize("name", ["PooledNBR", "PooledNB of three", "SNB", "every character"])
def test_the_calculator_scores_as_python_does(browser, name, tmp_path):  # noqa: F811
    model, X = case(name)
    X = X[X["review"].fillna("").str.strip() != ""].assign(
        price=np.nan, shop=None
    )  # an empty form has no answer
    export_model(model, tmp_path / "model.html")
    with browser.new_page(offline=True) as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "model.html").as_uri())
        found = page.evaluate(TYPE, X["review"].fillna("").tolist())
        page.get_by_label("review").fill("Awful, not SUPERB")
        assert name == "every character" or "superb" in page.locator("#hint1").inner_text()
    expected = expected_of(model, X)
    np.testing.assert_allclose(np.array(found)[:, -expected.shape[1] :], expected, 0, 1e-7)
    assert not errors


@pytest.fixture
def files(tmp_path):
    """With numbers and with classes. The target is first, so that -text counts past it."""
    X, y = texts.reviews()
    for name, target in (("stars", y), ("verdicts", texts.classes(y))):
        X.assign(y=target).iloc[:, [3, 0, 1, 2]].to_csv(tmp_path / "rows.csv", index=False)
        write_arff(read_dataset(tmp_path / "rows.csv").with_texts([2]), tmp_path / f"{name}.arff")
    return tmp_path / "stars.arff", tmp_path / "verdicts.arff"


@pytest.mark.parametrize("kind", ["string", "nominal"])
@pytest.mark.parametrize(("scheme", "name"), [(POOLED, "PooledNBR"), (POOLED_NB, "PooledNB"), (SNB, "SNB")])
def test_a_weka_class_fits_the_model_of_python(files, scheme, name, kind):
    data = read_dataset(files[scheme != POOLED], nominal=[2] * (kind == "nominal"))
    rows, classifier = to_instances(data, 0), java_class(scheme)()
    classifier.setOptions(["-text", "3"])
    classifier.buildClassifier(rows)
    found, model = np.array(classifier.distributionsForInstances(rows)), texts.model(name)
    X = texts.reviews()[0]
    if scheme == POOLED:
        np.testing.assert_allclose(found[:, 0], model.predict(X), atol=1e-3)
    else:
        np.testing.assert_allclose(
            found[:, data.attributes[0].labels.index("good")], model.predict_proba(X)[:, 1], atol=1e-3
        )


def test_strings_are_refused_unless_they_are_named(files):
    rows = to_instances(read_dataset(files[0]), 0)
    for scheme, options, message in [
        (POOLED, [], "Cannot handle string attributes! Name them in -text"),
        (POOLED, ["-text", "shop"], "Cannot handle attribute 'review'; add it to -text"),
        (POOLED, ["-text", "price,review"], "'price' is numeric, so it cannot be text"),
        (NBR, [], "Cannot handle string attributes!$"),
    ]:
        classifier = java_class(scheme)()
        classifier.setOptions(options)
        with pytest.raises(jpype.JException, match=message):
            classifier.buildClassifier(rows)


def test_a_model_file_scores_new_texts_with_no_python(files, tmp_path):
    lines = []
    for scheme, data in ((POOLED, files[0]), (SNB, files[1])):
        saved, new = tmp_path / f"{scheme}.model", tmp_path / f"{scheme}.arff"
        assert "superb +" in printed_by(scheme, "-t", data, "-c", 1, "-x", 2, "-text", "review", "-d", saved)
        assert (
            texts.reviews()[0]["review"].str.extract(r"^([ -~]{20,})$")[0].dropna().iloc[0].encode()
            not in saved.read_bytes()
        )
        write_arff(read_dataset(data).take(np.arange(99, 0, -1)), new)
        lines.append([scheme, "-l", saved, "-T", new, "-c", 1])
    alone = subprocess.run(
        [sys.executable, "-m", "tests.e2e.weka_tools"],
        input=json.dumps([list(map(str, line)) for line in lines]),
        env=os.environ
        | {"WEKAPLUGIN_PYTHON": str(tmp_path / "nowhere"), "WEKA_HOME": str(installed(tmp_path))},
        capture_output=True,
        text=True,
        check=True,
    )
    printed = json.loads(alone.stdout)
    assert float(re.search(r"Correlation coefficient +(\S+)", printed[0])[1]) > 0.9
    assert list(map(without_times, printed)) == [without_times(printed_by(*line)) for line in lines]


@pytest.mark.parametrize("name", ["word", "pair", "points", "said", "vocabulary", "known", 'a"b; --'])
def test_the_name_of_a_text_is_none_of_the_query(name, tmp_path):
    X, y = texts.reviews()
    X = X[["review"]].set_axis([name], axis=1)
    model = SNBClassifier(text_features=[name]).fit(X, texts.classes(y))
    export_model(model, tmp_path / "model.sql", dialect="duckdb", table="said")
    with duckdb.connect() as database:
        database.register("said", pa.Table.from_pandas(X.reset_index()))
        found = database.sql((tmp_path / "model.sql").read_text("utf-8")).df().sort_values("index")
    assert model.model_.texts
    np.testing.assert_allclose(found.iloc[:, -2:], model.predict_proba(X), 0, 1e-7)
