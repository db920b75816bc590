"""PooledNBRegressor as a user meets it."""

import time

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import cumulative_trapezoid

from tests.places import ROOT, SAMPLES
from tests.schemes.pooled.generated import clinic, coverage, rmse, trial, visits
from wekaplugin import DataWarning, PooledNBRegressor, load_model, read_dataset, save_model
from wekaplugin.gam import policy

SAMPLE = SAMPLES / "pooled-1.json"


@pytest.fixture(scope="module")
def model():
    return PooledNBRegressor().fit(*clinic(1000, 0)[:2])


def test_the_density_integrates_to_the_intervals(model):
    X, grid = clinic(1, 1)[0], np.linspace(-15, 30, 3000)
    below = cumulative_trapezoid(model.predict_density(X.loc[[0] * len(grid)], grid), grid, initial=0)
    assert below[-1] == pytest.approx(1, abs=0.01)
    np.testing.assert_allclose(np.interp(model.predict_interval(X)[0], grid, below), [0.05, 0.95], atol=0.01)


def test_it_finds_the_true_mean(model):
    X, _, mean = clinic(1000, 1)
    assert rmse(model.predict(X), mean) < 0.25


@pytest.mark.parametrize("claim", [0.5, 0.9])
def test_intervals_cover_what_they_claim(model, claim):
    X, y, _ = clinic(3000, 1)
    assert y.between(*model.predict_interval(X, claim).T).mean() == pytest.approx(claim, abs=0.05)


def test_intervals_follow_noise_that_grows_with_the_target():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 2, 500)
    fitted = PooledNBRegressor().fit(x[:, None], np.exp(x + 0.3 * rng.normal(size=500)))
    true = np.exp(np.array([[0.3], [1.7]]) + 0.3 * np.array([-1.645, 1.645]))
    np.testing.assert_allclose(fitted.predict_interval([[0.3], [1.7]]), true, rtol=0.12)


def test_useless_attributes_get_no_term(model):
    assert model.model_.used == [0, 1, 2]
    assert "with 3 of 7 attributes" in model.describe()


def test_max_features_skips_a_copy_of_the_best_attribute():
    X, y, _ = clinic(300, 0)
    limited = PooledNBRegressor(max_features=2).fit(X.assign(copy=2 * X["dose"] + 1), y)
    assert limited.model_.used in ([0, 1], [1, 7])


def test_a_power_law_is_learned_from_few_rows():
    X = np.random.default_rng(0).uniform(1, 5, (200, 2))
    y = X[:, 0] ** 2 * X[:, 1]
    assert PooledNBRegressor().fit(X[:50], y[:50]).score(X[50:], y[50:]) > 0.995


def test_a_trend_goes_on_for_half_the_range_and_then_levels_off():
    x = np.linspace(0, 10, 50)[:, None]
    near, far, farthest = PooledNBRegressor().fit(x, 2 * x[:, 0] - 5).predict([[13], [15], [1e100]])
    assert (near, far) == pytest.approx((21, 25), abs=0.3)
    assert farthest == far


@pytest.mark.filterwarnings("error")
def test_ordered_rows_give_honest_intervals_for_new_patients():
    X, y = visits(500, 1)
    with pytest.warns(DataWarning, match="errs alike on neighbouring rows"):
        shuffled = PooledNBRegressor().fit(*visits(30, 0))
    ordered = PooledNBRegressor(ordered=True).fit(*visits(30, 0))
    too_few, enough = (pd.Series(y).between(*m.predict_interval(X).T).mean() for m in (shuffled, ordered))
    assert too_few < 0.7 and enough > 0.82
    assert rmse(ordered.predict(X), y) < 0.9 * rmse(shuffled.predict(X), y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("key", ["chance", "target", "dose"])
def test_independent_rows_get_no_notice_however_they_are_sorted(key):
    X, y, _ = clinic(300, 0)
    order = np.argsort({"chance": X["noise0"], "target": y, "dose": X["dose"]}[key])
    assert PooledNBRegressor().fit(X.iloc[order], y.iloc[order]).score(X, y) > 0.8


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1e-100, 0), (1e100, 0), (1, 1e12)])
def test_units_do_not_matter(scale, offset):
    """An offset moves zero, and with it the logarithms, so it gives a model that is only as good."""
    X, y, _ = clinic(100, 0)
    X = X[["dose", "age"]]
    plain = PooledNBRegressor().fit(X, y).predict(X)
    moved = PooledNBRegressor().fit(X * scale + offset, y * scale + offset).predict(X * scale + offset)
    assert rmse((moved - offset) / scale, plain) < (
        0.3 if offset else 0.05
    )  # a row on a round knot may fall on either side


def test_a_gross_error_in_the_training_rows_does_little_harm():
    X, y, _ = clinic(300, 0)
    X.loc[0, "dose"], y[1] = 1e9, -999
    new, _, mean = clinic(500, 1)
    with pytest.warns(DataWarning, match="do not learn from row 2, "):
        assert rmse(PooledNBRegressor().fit(X, y).predict(new), mean) < 0.6


@pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")
def test_an_unseen_label_counts_as_missing(model):
    X = clinic(5, 1)[0]
    unseen, missing = (
        model.predict(X.assign(ward=pd.Categorical([label] * 5, ["z"]))) for label in ("z", None)
    )
    np.testing.assert_array_equal(unseen, missing)
    assert (model.predict(X.assign(ward="a")) < missing).all() and (
        missing < model.predict(X.assign(ward="b"))
    ).all()


def test_it_learns_what_a_missing_value_means():
    rng = np.random.default_rng(0)
    x = np.where(rng.random(100) < 0.3, np.nan, rng.normal(size=100))
    fitted = PooledNBRegressor().fit(x[:, None], np.nan_to_num(x, nan=5) + 0.1 * rng.normal(size=100))
    assert fitted.predict([[np.nan], [1]]) == pytest.approx([5, 1], abs=0.15)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1]], [3]),
        ([[1], [2]], [3, 3]),
        ([[1], [2]], [3, 4]),
        ([[1], [2], [3]], [0, 0, 1]),
        ([[1, np.nan]] * 4, [1, 2, 3, 4]),
        ([[1, np.nan], [np.nan, 2], [2, 3], [np.nan, np.nan]], [-1, 2, -3, 4]),
        ([[k] for k in range(30)], [0] * 29 + [1]),
        ([[k % 2] for k in range(30)], [k % 2 for k in range(30)]),
        ([[k] for k in range(10)], [*range(9), 1e30]),
        ([[10.0**k] for k in range(-100, 100, 20)], [-(10.0**k) for k in range(10)]),
    ],
)
@pytest.mark.parametrize("ordered", [False, True])
def test_degenerate_tables(X, y, ordered, tmp_path):
    save_model(PooledNBRegressor(ordered=ordered).fit(X, y), tmp_path / "model.json")
    fitted = load_model(tmp_path / "model.json")
    low, high = fitted.predict_interval(X).T
    assert (low <= high).all()
    assert rmse(fitted.predict(X), np.array(y, float)) <= 1.3 * np.std(np.array(y, float))


def test_a_wide_table_is_screened_without_flattering_the_intervals():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(560, 300))
    y = 2 * X[:, 200] + rng.normal(size=560)
    fitted = PooledNBRegressor().fit(X[:60], y[:60])
    low, high = fitted.predict_interval(X[60:]).T
    assert rmse(fitted.predict(X[60:]), y[60:]) < 1.4
    assert np.mean((low < y[60:]) & (y[60:] < high)) > 0.8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(3))
def test_groups_give_honest_intervals_for_new_patients(seed):
    (X, y), (new_X, new_y) = visits(30, seed), visits(500, 9)
    order = np.random.default_rng(0).permutation(300)
    grouped = PooledNBRegressor().fit(X[order], y[order], groups=[f"P{row // 10}" for row in order])
    assert coverage(grouped, new_X, new_y) > 0.8
    assert rmse(grouped.predict(new_X), new_y) < 1.15


def test_a_long_table_is_fitted_on_all_its_rows(monkeypatch):
    monkeypatch.setattr(policy, "MOST_SAMPLED", 1000)
    (X, y, _), (new, _, mean) = trial(20_000, 0), trial(2000, 1)
    known = new["dose"].notna()
    long, short = (PooledNBRegressor().fit(X[:rows], y[:rows]).predict(new[known]) for rows in (None, 1000))
    assert rmse(long, mean[known]) < 0.8 * rmse(short, mean[known])
    np.testing.assert_array_equal(PooledNBRegressor(n_jobs=3).fit(X, y).predict(new[known]), long)
    assert (PooledNBRegressor(random_state=2).fit(X, y).predict(new[known]) != long).any()


def test_a_label_with_ten_thousand_values():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"id": pd.Categorical(np.arange(12_000) % 10_000), "x": rng.normal(size=12_000)})
    fitted = PooledNBRegressor().fit(X, X["x"] + rng.normal(size=12_000))
    assert rmse(fitted.predict(X), X["x"]) < 0.1


def test_a_time_limit_that_has_run_out_still_gives_a_calibrated_model(monkeypatch):
    X, y, _ = clinic(1000, 0)
    seconds = iter(range(10**9))
    monkeypatch.setattr(time, "monotonic", lambda: next(seconds))
    hurried = PooledNBRegressor(time_limit=1).fit(X, y)
    new, new_y, mean = clinic(1000, 1)
    assert rmse(hurried.predict(new), mean) < 0.8
    assert new_y.between(*hurried.predict_interval(new).T).mean() == pytest.approx(0.9, abs=0.05)


def test_it_beats_a_linear_fit_on_real_rows():
    X, y = read_dataset(ROOT / "datasets" / "concrete.arff").xy()
    train = np.random.default_rng(0).random(len(y)) < 0.25
    line = np.linalg.lstsq(X[train].assign(one=1), y[train])[0]
    predicted = PooledNBRegressor().fit(X[train], y[train]).predict(X[~train])
    assert rmse(predicted, y[~train]) < 0.65 * rmse(X[~train].assign(one=1) @ line, y[~train])


def test_a_saved_model_predicts_the_same(model, tmp_path):
    X = clinic(50, 1)[0]
    save_model(model, tmp_path / "model.json")
    np.testing.assert_array_equal(load_model(tmp_path / "model.json").predict(X), model.predict(X))


def test_the_first_format_still_opens():
    rows = pd.DataFrame({"dose": [1.5, 8], "ward": ["a", "b"]})
    assert load_model(SAMPLE).predict(rows) == pytest.approx([1.5721742, 11.0295565])


def test_the_first_format_has_no_points_and_says_so(tmp_path):
    old, rows = load_model(SAMPLE), pd.DataFrame({"dose": [1.5, 8], "ward": ["a", "b"]})
    for reading in (lambda: old.points(rows), lambda: old.terms_, lambda: old.recalibrate(rows, [1, 2])):
        with pytest.raises(ValueError, match="newly fitted"):
            reading()
    save_model(old, tmp_path / "again.json")
    again = load_model(tmp_path / "again.json")
    assert again.describe() == old.describe()
    pd.testing.assert_frame_equal(again.explain_local(rows).evidence, old.explain_local(rows).evidence)
