"""What an expert can tell a Pooled model: directions, cuts, terms, weights, and a new site."""

import numpy as np
import pandas as pd
import pytest

from tests.schemes.pooled.generated import clinic, coverage, outcomes, rmse, trial
from wekaplugin import PooledNBClassifier, PooledNBRegressor, load_model, save_model
from wekaplugin.errors import UserError


@pytest.mark.parametrize("seed", range(8))
def test_no_row_breaches_a_monotone_constraint(seed):
    """The truth is far from monotone, and has pairs."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(600, 4))
    X[:, 3] = rng.integers(0, 3, 600)
    y = np.sin(2 * X[:, 0]) + X[:, 0] * (X[:, 1] + X[:, 3]) + X[:, 1] ** 2 + 0.3 * rng.normal(size=600)
    X[rng.random(X.shape) < 0.05] = np.nan
    signs = {"x0": 1, "x1": -1 if seed % 4 < 2 else 1}
    settings = {"monotonic_cst": signs, "categorical_features": [3], "pairs": [("x0", "x1"), ("x0", "x3")]}
    settings["cuts"] = {"x1": [-1, 0, 1, 9]} if seed > 5 else None
    if seed % 2:
        chances = PooledNBClassifier(**settings).fit(X, y > 1).predict_proba

        def answer(rows):
            return chances(rows)[:, 1]
    else:
        answer = PooledNBRegressor(**settings).fit(X, np.exp(y / 4)).predict
    for j, sign in enumerate(signs.values()):
        rows = np.repeat(X[:60] * [3, 3, 3, 1], 200, axis=0)
        rows[:, j] = np.tile(np.sort(np.r_[rng.normal(size=150), rng.uniform(-12, 12, 50)]), 60)
        found = answer(rows).reshape(60, 200)
        assert (sign * np.diff(found)).min() > -1e-12
        assert j or np.ptp(found, axis=1).max() > 0.1


def test_a_true_constraint_lowers_the_error():
    errors = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = rng.uniform(-2, 2, (1200, 2))
        mean = 2 * (X[:, 0] > 0) - np.maximum(X[:, 1], 0)
        y = mean[:200] + 0.7 * rng.normal(size=200)
        models = PooledNBRegressor(), PooledNBRegressor(increasing=[0], decreasing=[1])
        errors.append([rmse(model.fit(X[:200], y).predict(X[200:]), mean[200:]) for model in models])
    free, constrained = np.mean(errors, axis=0)
    assert constrained < free


def test_knowledge_is_obeyed_saved_and_shown(tmp_path):
    X, y, _ = clinic(400, 0)
    settings = {"cuts": {"age": np.array([40, 65])}, "pairs": [("noise1", "ward")], "keep": ["noise0"]}
    save_model(PooledNBRegressor(monotonic_cst={"age": 1}, **settings).fit(X, y), tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    assert {("noise0",), ("ward", "noise1")} <= set(model.terms_)
    steps = model.points(X[:6].assign(age=[0, 40, 40.01, 65, 65.01, 200]))["age"].to_numpy()
    assert steps[0] == steps[1] < steps[2] == steps[3] < steps[4] == steps[5]
    for sentence in ("never falls with age.", "age is cut at 40, 65.", "any case: noise0, ward & noise1."):
        assert sentence in model.describe()
    assert model.get_params()["cuts"] == {"age": [40, 65]}


def test_a_kept_attribute_counts_towards_the_limit():
    model = PooledNBRegressor(max_features=2, keep="noise0").fit(*trial(400, 0)[:2])
    assert len(model.model_.used) == 2 and ("noise0",) in model.terms_


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"monotonic_cst": {"aeg": 1}}, "monotonic_cst: .*'aeg'"),
        ({"monotonic_cst": {"ward": 1}}, "'ward' is nominal"),
        ({"monotonic_cst": {"age": 2}}, "takes 1, -1 or 0"),
        ({"monotonic_cst": [1, 0]}, "a sign for each of the 7"),
        ({"increasing": ["age"], "decreasing": ["age"]}, "both rise and fall"),
        ({"cuts": {"age": ["old"]}}, "cuts of 'age' must be numbers"),
        ({"cuts": [40]}, "cuts must be values by attribute"),
        ({"pairs": [("age", "age")]}, "not 'age' twice"),
        ({"pairs": ["age", "dose"]}, "must be a list of pairs"),
        ({"keep": ["age", "dose"], "max_features": 1}, "2 attributes are forced in"),
    ],
)
def test_impossible_knowledge_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        PooledNBRegressor(**settings).fit(*clinic(30, 0)[:2])


def test_many_classes_cannot_be_monotone():
    X = clinic(30, 0)[0]
    with pytest.raises(UserError, match="needs two classes, but 'ward' has 3"):
        PooledNBClassifier(increasing=["age"]).fit(X[["age"]], X["ward"])


def test_only_the_ratios_of_weights_count():
    rng = np.random.default_rng(0)
    X, is_heavy = rng.normal(size=(1000, 2)), np.arange(1000) % 2 == 0
    y, weights = X[:, 0] + 4 * is_heavy + rng.normal(size=1000), np.where(is_heavy, 3.0, 1)
    first, scaled = (PooledNBRegressor().fit(X, y, weights * scale).predict(X) for scale in (1, 1234.5))
    assert first.mean() == pytest.approx(np.average(y, weights=weights), abs=0.08)
    np.testing.assert_array_equal(scaled, first)
    first, scaled = (PooledNBClassifier().fit(X, is_heavy, weights * s).predict_proba(X) for s in (1, 0.001))
    assert first[:, 1].mean() == pytest.approx(0.75, abs=0.01)
    np.testing.assert_array_equal(scaled, first)


def test_bands_cover_a_known_curve_at_about_their_rate():
    inside = []
    for seed in range(12):
        X, y, _ = clinic(400, seed)
        lines = (
            PooledNBRegressor().fit(X, y).explain_global().effects.query("attribute == 'dose' and share > 0")
        )
        truth = 3 * np.sin(lines["value"]) - 3 * np.sin(X["dose"]).mean()
        inside.append(truth.between(lines["low"], lines["high"]).mean())
    assert 0.92 < np.mean(inside) < 0.985


def test_recalibrating_keeps_the_points_and_mends_the_predictions(tmp_path):
    model = PooledNBRegressor().fit(*clinic(500, 0)[:2])
    X, y, mean = clinic(2300, 1)
    before, y = model.predict(X), 40 + 3 * y
    save_model(model.recalibrate(X[:300], y[:300]), tmp_path / "new.json")
    new = load_model(tmp_path / "new.json")
    pd.testing.assert_frame_equal(new.points(X), model.points(X))
    np.testing.assert_array_equal(model.predict(X), before)
    assert rmse(new.predict(X), 40 + 3 * mean) < 1.2
    assert coverage(new, X[300:], y[300:]) == pytest.approx(0.9, abs=0.04)


def test_recalibrating_a_classifier_for_a_site_with_fewer_ill():
    model = PooledNBClassifier().fit(*outcomes(1000, 0)[:2])
    X, y, _ = outcomes(4000, 1)
    kept = (y == "well") | (X.index % 5 == 0)
    new = model.recalibrate(X[kept], y[kept])
    pd.testing.assert_frame_equal(new.points(X), model.points(X))
    assert new.predict_proba(X[kept])[:, 0].mean() == pytest.approx((y[kept] == "ill").mean(), abs=0.002)
    totals = new.base_points_ + new.points(X).sum(axis=1)
    np.testing.assert_allclose(new.predict_from_points(totals), new.predict_proba(X))
