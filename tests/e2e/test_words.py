"""Free text in WEKA, and in the Java scorer."""

import json
import os
import re
import subprocess
import sys
import unicodedata
from dataclasses import replace

import jpype
import numpy as np
import pandas as pd
import pytest

from tests.e2e.test_java_scorer import installed, scorer_and_rows, without_times
from tests.e2e.weka_tools import NBR, POOLED, SNB, printed_by
from tests.words import texts
from wekaplugin import read_dataset
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.data.words import Vocabulary
from wekaplugin.data.writing import write_arff
from wekaplugin.model.words import Words
from wekaplugin.schemes.saving import model_from_text, model_to_text

POOLED_NB = "weka.classifiers.bayes.PooledNB"


def assert_scores_alike(model, X):
    scorer, rows = scorer_and_rows(model, model._aligned(X))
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


def test_java_reads_every_character_alike():
    """Those of Unicode 3.2 and all emoji, which any Java knows. Each word has points of its own."""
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
    model.model_ = replace(model.model_, terms=(Words((1,), words, points, points[:, 0], 0),))
    assert_scores_alike(model, pd.DataFrame({"price": 0, "review": samples, "shop": "north"}))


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
