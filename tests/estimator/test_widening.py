import numpy as np
import pandas as pd
import pytest

from wekaplugin import CSONBRegressor, NBRegressor, PooledNBRegressor, read_dataset

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")
MODELS = [PooledNBRegressor(), PooledNBRegressor(max_steps=5), NBRegressor(), CSONBRegressor(max_iter=100)]


def table(rows, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"main": rng.uniform(0, 10, rows), "shop": rng.choice(list("abcdef"), rows)})
    return X, 10 * X["main"] + X["shop"].map(dict(zip("abcdef", range(0, 30, 5), strict=True))) + rng.normal(
        0, 2, rows
    )


def covered(model, X, y):
    low, high = model.predict_interval(X).T
    return np.mean((low <= y) & (y <= high))


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_blanks_new_labels_and_far_values_are_covered(model):
    model.fit(*table(600, 0))
    X, y = table(2000, 1)
    for changed in (X, X.assign(main=np.nan), X.assign(shop=None), X.assign(shop="new")):
        assert 0.82 < covered(model, changed, y) < 0.97
    assert covered(model, X.assign(main=X["main"] + 25), y + 250) > 0.9


def test_blanks_that_training_had_are_not_counted_twice():
    X, y = table(3000, 0)
    X.loc[::4, "main"] = np.nan
    model = PooledNBRegressor().fit(X[:1000], y[:1000])
    assert 0.85 < covered(model, X[1000::4], y[1000::4]) < 0.95


def test_the_next_days_of_random_walks_are_covered():
    shares, X = [], pd.DataFrame({"day": pd.date_range("2020", periods=600)})
    for seed in range(12):
        rng = np.random.default_rng(seed)
        y = rng.normal(size=600).cumsum() + rng.normal(size=600)
        shares.append(covered(PooledNBRegressor().fit(X[:500], y[:500]), X[500:], y[500:]))
    assert np.mean(shares) > 0.8


def test_no_interval_of_a_continuous_target_is_a_point():
    X, y = read_dataset("concrete.arff").xy()
    model = PooledNBRegressor().fit(X, y)
    rows = pd.DataFrame(
        np.random.default_rng(0).choice([0, 1, 2], (2000, X.shape[1])) * X.max().to_numpy(), columns=X.columns
    )
    assert np.ptp(model.predict_interval(rows), axis=1).min() > 1
    last = model.explain_global().totals
    assert (last["upper"] - last["lower"]).min() > 1


def test_factors_that_no_training_row_had_together_may_or_may_not_compound():
    rng = np.random.default_rng(0)
    X, together = rng.uniform(size=(1500, 8)), rng.uniform(0.9, 1, (500, 8))
    y = np.exp(X.sum(axis=1) + rng.normal(0, 0.1, 1500))
    model, noise = PooledNBRegressor().fit(X, y), np.exp(rng.normal(0, 0.1, 500))
    for each in (model, model.recalibrate(X, y)):
        assert covered(each, together, 1.3 * y.max() * noise) > 0.8
    assert covered(model, together, np.minimum(np.exp(together.sum(axis=1)) * noise, 1.9 * y.max())) > 0.8
