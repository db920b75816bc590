"""Every classifier in the registry follows a threshold or a cost matrix, and saves it."""

import json

import numpy as np
import pandas as pd
import pytest

from wekaplugin import DataError, load_model, save_model
from wekaplugin.errors import OptionError
from wekaplugin.schemes import registry

KINDS = {s.estimator("nominal"): None for s in registry.SCHEMES if "nominal" in s.estimators}
RANDOM = np.random.default_rng(0)
CODES = RANDOM.integers(3, size=150)
X = pd.DataFrame({"a": CODES + RANDOM.normal(size=150), "b": CODES + RANDOM.normal(size=150)})
Y = pd.Series(pd.Categorical.from_codes(CODES, ["well", "ill", "dying", "unused"]))


@pytest.fixture(params=KINDS)
def make(request):
    quick = {"swarm_size": 6, "max_iter": 3} if hasattr(request.param(), "swarm_size") else {}
    return lambda **arguments: request.param(**quick, **arguments)


def test_a_threshold_is_followed_explained_and_saved(make, tmp_path):
    model = make(positive="ill", threshold=0.2).fit(X, Y)
    p = pd.DataFrame(model.predict_proba(X), columns=model.classes_)
    expected = np.where(p["ill"] >= 0.2, "ill", p[["dying", "well"]].idxmax(axis=1)).tolist()
    assert expected != p.idxmax(axis=1).tolist()
    save_model(model, tmp_path / "model.json")
    saved = json.loads((tmp_path / "model.json").read_text())["fitted"]["rule"]
    assert saved == {"kind": "threshold", "positive": 1, "threshold": 0.2}
    for each in (model, load_model(tmp_path / "model.json")):
        assert each.predict(X).tolist() == each.explain_local(X).rows["prediction"].tolist() == expected
        assert "predicts ill from a probability of 0.2 up" in each.describe()


def test_wekas_text_follows_the_declared_labels_and_an_array_the_classes(make, tmp_path):
    model = make(cost_matrix="[0 1 2 9; 4 0 1 9; 9 3 0 9; 1 1 1 0]").fit(X, Y)
    by_classes = np.array([[0, 3, 9], [1, 0, 4], [2, 1, 0]])
    expected = model.classes_[(model.predict_proba(X) @ by_classes).argmin(axis=1)].tolist()
    for matrix in (model.cost_matrix, by_classes):
        save_model(model.set_params(cost_matrix=matrix), tmp_path / "model.json")
        assert load_model(tmp_path / "model.json").predict(X).tolist() == expected
    assert model.set_params(cost_matrix=None).predict(X).tolist() != expected


@pytest.mark.parametrize("positive", [True, np.True_, "True"])
def test_the_positive_class_need_not_be_text(make, positive):
    assert make(positive=positive, threshold=0).fit(X, CODES == 1).predict(X).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"positive": "sick"}, "'sick' is not one of well, ill"),
        ({"threshold": 0.3}, "needs a positive class"),
        ({"positive": "ill", "threshold": 30}, "from 0 to 1"),
        ({"positive": "ill", "threshold": 0.3, "cost_matrix": 1 - np.eye(3)}, "only one"),
        ({"cost_matrix": [[0, 1], [5, 0]]}, r"each of the 3 classes \(dying, ill, well\), not 2"),
        ({"cost_matrix": np.full((3, 3), np.nan)}, "must be a number"),
        ({"cost_matrix": pd.DataFrame(np.eye(3))}, "must be rows of numbers"),
    ],
)
def test_a_bad_decision_is_refused_before_the_rows_are_looked_at(make, arguments, message):
    with pytest.raises((DataError, OptionError), match=message):
        make(**arguments).fit(None, Y)
