"""Saved models. The files in samples/ were written by released formats: never regenerate them."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier

from tests.fuzz.models import extremes
from tests.places import SAMPLES
from wekaplugin import CSONBClassifier, CSONBRegressor, NBRegressor, load_model, read_dataset, save_model
from wekaplugin.errors import OptionError
from wekaplugin.schemes.saving import FORMAT_VERSION

NEW_ROWS = pd.DataFrame(
    {"dose": [3, 8, None], "ward": ["a", "b", "new"], "day": pd.date_range("2020-01-03", periods=3, tz="UTC")}
)
PREDICTED_WHEN_SAVED = {
    "model-1-nbr.json": [13.82952812, 28.00045888, 25.65617898],
    "model-1-csonbr.json": [15.09784649, 26.82077156, 16.38716914],
    "model-1-csonbr-ridge.json": [13.79194, 26.66514391, 17.99715947],
    "model-1-csonb.json": [2e-08, 1.0, 0.00367132],
    "model-1-nbr-binned.json": [14.74412857, 23.00508588, 17.85132783],
}
QUICK = {"swarm_size": 6, "max_iter": 3}


def numbers(model, X):
    return model.predict_proba(X)[:, 0] if hasattr(model, "classes_") else model.predict(X)


@pytest.mark.parametrize(("name", "expected"), PREDICTED_WHEN_SAVED.items())
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_released_files_open_whole(name, expected, version):
    model = load_model(SAMPLES / name.replace("-1-", f"-{version}-"))
    assert numbers(model, NEW_ROWS) == pytest.approx(expected, abs=1e-7)
    assert "ward" in model.describe()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pooled-2-regressor", [14.4717839, 27.84290351, 26.13215558]),
        ("pooled-2-classifier", [0.05486812, 0.92093379, 0.56737335]),
        ("pooled-2-classes", [0.05688172, 0.94153463, 0.52865023]),
        ("pooled-2-card", [0.02460735, 0.98777037, 0.58804677]),
        ("pooled-2-card-number", [17.00280689, 26.47108336, 23.58146762]),
        ("pooled-2-words", [0.00360943, 0.96058115, 0.01505538]),
        ("snb-2-words", [0.19685782, 0.99802046, 0.25419274]),
        ("model-2-nbr-calibrated", [21.85300748, 27.0906709, 13.60368522]),
    ],
)
def test_models_that_came_with_format_2_open(name, expected):
    rows = NEW_ROWS.assign(note=["bad", "good", None])
    assert numbers(load_model(SAMPLES / f"{name}.json"), rows) == pytest.approx(expected, abs=1e-7)


@pytest.mark.filterwarnings("ignore:a blank 'years'")
@pytest.mark.parametrize(("name", "expected"), json.loads((SAMPLES / "answers-3.json").read_text()).items())
def test_models_that_came_with_format_3_open(name, expected):
    rows = extremes(model := load_model(SAMPLES / f"pooled-3-{name}.json"))
    answer = getattr(model, "predict_proba", None) or getattr(model, "predict_survival", None)
    found = answer(rows) if answer else np.c_[model.predict(rows), model.predict_interval(rows)]
    np.testing.assert_allclose(found, expected, atol=1e-7)
    assert [each["note"] for each in model.revisions_] == ["Checked"] * (name == "score")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["snb-1-classifier.json", "snb-1-selector.json"])
def test_loading_raises_no_notice_about_rows_that_the_user_never_gave(name):
    assert load_model(SAMPLES / name).n_features_in_ > 0


@pytest.mark.parametrize(
    "path",
    sorted(p for start in ("model-1", "pooled-1", "snb-1-[cs]") for p in SAMPLES.glob(f"{start}*")),
    ids=lambda p: p.stem,
)
def test_a_migrated_model_is_saved_again_whole(path, tmp_path):
    old = load_model(path)
    save_model(old, tmp_path / "again.json")
    new = load_model(tmp_path / "again.json")
    assert (repr(new), new.describe()) == (repr(old), old.describe())


def test_every_format_version_has_a_sample():
    versions = {json.loads(path.read_text())["format_version"] for path in SAMPLES.glob("model-*.json")}
    assert versions == set(range(1, FORMAT_VERSION + 1))


@pytest.mark.parametrize(
    ("estimator", "data"),
    [
        (NBRegressor("mean"), "auto93.arff"),
        (CSONBRegressor(**QUICK), "auto93.arff"),
        (CSONBRegressor("auto", prediction="mean", **QUICK), "veteran.arff"),
        (CSONBClassifier(**QUICK), "iris.arff"),
        (CSONBClassifier(estimator=KNeighborsClassifier(3), **QUICK), "iris.arff"),
    ],
)
def test_a_loaded_model_is_the_saved_one(tmp_path, estimator, data):
    X, y = read_dataset(data).xy()
    model = clone(estimator).fit(X, y)
    save_model(model, tmp_path / "first.json")
    loaded = load_model(tmp_path / "first.json")
    assert numbers(loaded, X).tolist() == numbers(model, X).tolist()
    assert (repr(loaded), loaded.describe()) == (repr(model), model.describe())
    save_model(loaded, tmp_path / "second.json")
    assert (tmp_path / "second.json").read_bytes() == (tmp_path / "first.json").read_bytes()


def test_indenting_a_file_is_no_damage(tmp_path):
    document = json.loads((SAMPLES / "model-1-nbr.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(document, indent=2), "utf-8-sig", newline="\r\n")
    expected = PREDICTED_WHEN_SAVED["model-1-nbr.json"]
    assert load_model(tmp_path / "model.json").predict(NEW_ROWS) == pytest.approx(expected)


def test_what_cannot_be_saved_leaves_the_old_file(tmp_path):
    path = tmp_path / "model.json"
    path.write_text("old")
    forest = CSONBRegressor(estimator=RandomForestRegressor(1), swarm_size=2, max_iter=0)
    with pytest.raises(OptionError, match="RandomForestRegressor cannot be saved"):
        save_model(forest.fit(np.eye(4), np.arange(4.0)), path)
    with pytest.raises(NotFittedError):
        save_model(NBRegressor(), path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("model.json", "old")]
