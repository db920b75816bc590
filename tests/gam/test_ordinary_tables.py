"""A slice of the generated tables, and the simplest tables of all."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import rel_entr, softmax

from benchmarks.generated_tables import examine, generate
from tests.schemes.pooled.generated import clinic, coverage, rmse
from wekaplugin import DataWarning, PooledNBClassifier, PooledNBRegressor, load_model, save_model
from wekaplugin.data.checks.codes import codes_in
from wekaplugin.data.dataset import Attribute
from wekaplugin.errors import DataError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("seed", range(30))
def test_no_model_is_plainly_wrong(seed):
    assert examine(generate(seed))["fault"] == ""


def test_two_groups_get_their_own_means(rng):
    X = rng.integers(0, 2, (5000, 1))
    y = 300 + 120 * X[:, 0] + rng.normal(0, 20, 5000)
    model = PooledNBRegressor().fit(X, y)
    assert model.predict([[0], [1]]) == pytest.approx([300, 420], abs=1.5)
    assert coverage(model, X, y) == pytest.approx(0.9, abs=0.015)


@pytest.mark.parametrize("kind", ["a square", "a value of each shop"])
def test_a_target_with_no_noise_is_covered(kind, rng):
    x = rng.integers(18, 66, 3000) if kind == "a square" else rng.zipf(1.3, 3000) % 1500
    X = pd.DataFrame({"x": x if kind == "a square" else pd.Categorical(x)})
    y = x**2.0 if kind == "a square" else rng.integers(1, 200, 1500)[x]
    assert coverage(PooledNBRegressor().fit(X[:2000], y[:2000]), X[2000:], y[2000:]) > 0.85


def test_rare_large_claims_count_towards_the_mean(rng):
    X = rng.normal(size=(3000, 2))
    y = rng.gamma(4, 100 * np.exp(0.3 * X[:, 0])) * np.where(rng.random(3000) < 0.01, 100, 1)
    assert PooledNBRegressor().fit(X, y).predict(X).mean() == pytest.approx(y.mean(), rel=0.005)


@pytest.mark.parametrize("share", [0.005, 0.03, 0.4])
def test_codes_are_left_out_at_any_share(share, rng, tmp_path):
    X, y, _ = clinic(400, 0)
    coded = np.arange(400) < 400 * share
    with pytest.warns(DataWarning, match="do not learn from rows 1, 2") as notices:
        model = PooledNBRegressor().fit(X, y.mask(coded, -999))
    assert len(notices) == 1
    np.testing.assert_array_equal(model.predict(X), PooledNBRegressor().fit(X[~coded], y[~coded]).predict(X))
    save_model(model, tmp_path / "model.json")
    assert f"unknown effect: -999 in {coded.sum()} rows." in load_model(tmp_path / "model.json").describe()


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ([99999, -998, -999], [-999, -998, 99999]),
        ([999], []),
        ([50_000] * 9, []),
        ([-1], []),
        ([9999.9], [9999.9]),
    ],
)
def test_a_code_is_a_run_of_nines_beyond_a_wide_gap(added, expected, rng):
    cells = np.r_[rng.exponential(120, 137).round(), added]
    assert codes_in(Attribute("days"), cells).tolist() == expected


@pytest.mark.parametrize("times", [2, 3])
def test_repeated_rows_give_the_model_of_the_single_ones(times):
    X, y, _ = clinic(200, 0)
    repeated = np.tile(np.arange(200), times)
    once, again = PooledNBRegressor().fit(X, y), PooledNBRegressor().fit(X.iloc[repeated], y.iloc[repeated])
    np.testing.assert_allclose(again.predict_interval(X), once.predict_interval(X))


def test_repeats_are_found_where_the_attributes_are_coarse(rng):
    X, y = rng.integers(0, 4, (90, 4)), rng.normal(size=90)
    for rows, target in ((np.r_[:90, :90], y.round()), (np.r_[:90, :45], y)):
        assert PooledNBRegressor().fit(X[rows], target[rows]).predict(X).std() < 0.15


def test_honest_copies_keep_the_base_rate(rng):
    X = np.where(rng.random((2000, 1)) < 0.5, 0, rng.normal(size=(2000, 3)))
    y = X.any(axis=1) & (X[:, 0] + rng.logistic(size=2000) > 1)
    assert PooledNBClassifier().fit(X, y).predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.005)


@pytest.mark.parametrize("unit", [1, 1 / 8000])
def test_a_table_of_counts_or_shares_gives_its_rates(unit):
    rates = np.array([0.06, 0.12, 0.21, 0.34, 0.5, 0.66, 0.79, 0.88])
    X, y = np.tile(np.arange(8), 2)[:, None], np.repeat([1, 0], 8)
    model = PooledNBClassifier().fit(X, y, np.r_[rates, 1 - rates] * 1000 * unit)
    np.testing.assert_allclose(model.predict_proba(X[:8])[:, 1], rates, atol=0.02)


def test_survey_weights_are_no_more_evidence_than_their_rows(rng):
    X, y = rng.normal(size=(300, 5)), rng.random(300) < 0.5
    model = PooledNBClassifier().fit(X, y, rng.integers(500, 3000, 300))
    assert model.predict_proba(X)[:, 1].std() < 0.05


def test_names_get_no_term():
    X, y, _ = clinic(300, 0)
    assert ("name",) not in PooledNBRegressor().fit(X.assign(name=[f"P{k}" for k in X.index]), y).terms_


def test_a_thousand_shops_are_all_used(rng):
    shops, effects = np.arange(20_000) % 1000, rng.normal(0, 2, 1000)
    X, y = pd.DataFrame({"shop": pd.Categorical(shops)}), effects[shops] + rng.normal(size=20_000)
    plain = rmse(np.bincount(shops, y) / 20, effects)
    assert rmse(PooledNBRegressor().fit(X, y).predict(X[:1000]), effects) < 1.01 * plain


@pytest.mark.parametrize(("rows", "most"), [(2000, 0.0125), (40_000, 0.002)])
def test_many_classes_get_the_chances_of_a_true_softmax(rows, most, rng):
    X = rng.normal(size=(rows, 4))
    logs = X @ rng.normal(size=(4, 5))
    model = PooledNBClassifier().fit(X, (logs + rng.gumbel(size=logs.shape)).argmax(axis=1))
    divergence = rel_entr(softmax(logs, axis=1), model.predict_proba(X)).sum(axis=1).mean()
    assert divergence < most


def test_too_many_classes_are_refused(rng):
    with pytest.raises(DataError, match="has 501 classes, but PooledNB takes at most 500"):
        PooledNBClassifier().fit(rng.normal(size=(5010, 10)), np.arange(5010) % 501)


@pytest.mark.parametrize("family", ["poisson", "gamma", "tweedie"])
def test_under_a_log_link_the_points_multiply(family, rng):
    X = rng.integers(0, 2, (4000, 2))
    y = rng.gamma(5, 20 * 2.0 ** X[:, 0] * 1.5 ** X[:, 1])
    model = PooledNBRegressor(family=family).fit(X, y)
    np.testing.assert_allclose(np.exp(model.base_points_ + model.points(X).sum(axis=1)), model.predict(X))
    assert model.predict([[0, 0], [1, 0], [1, 1]]) == pytest.approx([100, 200, 300], rel=0.03)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=1e-6)
    assert coverage(model, X, y) == pytest.approx(0.9, abs=0.02)
    assert model.family_ == family and "is exp(total)" in model.describe()
    dearer = model.recalibrate(X, 3 * y)
    np.testing.assert_allclose(
        np.exp(dearer.base_points_ + model.points(X).sum(axis=1)), 3 * model.predict(X)
    )
    np.testing.assert_allclose(dearer.predict(X), 3 * model.predict(X))
    assert coverage(dearer, X, 3 * y) == pytest.approx(0.9, abs=0.02)


def test_otherwise_a_point_is_about_one_unit_of_the_target(rng):
    X = rng.normal(size=(1000, 2))
    model = PooledNBRegressor().fit(X, rng.gamma(9, 100 * np.exp(0.3 * X.sum(axis=1))))
    assert model.points(X).sum(axis=1).std() == pytest.approx(model.predict(X).std(), rel=0.02)
    assert "with a log link.\nA point is worth about one unit of y." in model.describe()


@pytest.mark.parametrize(("family", "value"), [("gamma", 0), ("poisson", -1), ("tweedie", -0.5)])
def test_a_target_that_the_family_cannot_have_is_refused(family, value):
    with pytest.raises(DataError, match=f"'y' is {value} in row 3, but under the {family} family"):
        PooledNBRegressor(family=family).fit([[1], [2], [3], [4]], [1, np.nan, value, 2])


def test_an_empty_step_of_a_card_follows_its_neighbour(rng):
    X = pd.DataFrame({"arrears": rng.integers(0, 12, 1500)})
    y = 0.6 * X["arrears"] + rng.logistic(size=1500) > 3
    card = PooledNBClassifier(max_steps=5, cuts={"arrears": [-5, 3, 6, 30]}).fit(X, y)
    below, first, last, above = card.predict_proba(pd.DataFrame({"arrears": [-9, 0, 30, 31]}))[:, 1]
    assert below == first < 0.2 and above == last > 0.8


def test_a_series_is_read_by_name(rng):
    X = pd.DataFrame({"up": rng.normal(size=300), "down": rng.integers(0, 3, 300)})
    y = X["up"] - X["down"] + rng.normal(0, 0.3, 300)
    assert PooledNBRegressor(monotonic_cst=pd.Series({"down": -1, "up": 1})).fit(X, y).score(X, y) > 0.9
    masked = PooledNBRegressor(categorical_features=pd.Series({"down": True, "up": False})).fit(X, y)
    assert [attribute.is_nominal for attribute in masked.attributes_] == [False, True]
