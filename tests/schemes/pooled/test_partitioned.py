"""Tables on Dask, against the same tables in memory."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import wekaplugin
from tests.schemes.pooled.long_tables import long_table
from wekaplugin import NBRegressor, PooledNBClassifier, PooledNBRegressor, PooledSurvival
from wekaplugin.errors import DataError, OptionError


def on_dask(X, y, parts=5):
    table = dd.from_pandas(X.assign(**{y.name: y}), npartitions=parts)
    return table.drop(columns=y.name), table[y.name]


@pytest.fixture(scope="module")
def table():
    return long_table(120_000)


@pytest.fixture(scope="module")
def fitted(table):
    return PooledNBRegressor().fit(*on_dask(*table))


def test_the_model_is_the_one_fitted_in_memory(table, fitted):
    X, y = table
    held = PooledNBRegressor().fit(X, y)
    assert fitted.terms_ == held.terms_
    assert fitted.attributes_ == held.attributes_
    np.testing.assert_allclose(fitted.ranges_, held.ranges_, rtol=0.1)
    np.testing.assert_allclose(fitted.predict(X), held.predict(X), atol=1e-4)
    assert np.median(np.abs(fitted.predict_interval(X) - held.predict_interval(X))) < 1e-3


def test_no_number_of_workers_changes_it(table, fitted):
    with dask.config.set(scheduler="synchronous"):
        assert PooledNBRegressor().fit(*on_dask(*table)).checksum() == fitted.checksum()


def test_points_and_intervals_come_from_all_rows():
    """Each of 2,000 shops has 12 rows in the sample, which would leave an error of 0.28."""
    random = np.random.default_rng(1)
    shop, effects = random.integers(2000, size=400_000), random.normal(size=2000)
    X = pd.DataFrame({"shop": [f"s{k}" for k in shop]})
    y = pd.Series(effects[shop] + random.exponential(size=len(X)) - 1, name="y")
    model = PooledNBRegressor().fit(*on_dask(X, y))
    assert np.std(model.predict(X) - effects[shop]) < 0.085
    assert model.predict(X).mean() == pytest.approx(y.mean(), abs=1e-3)
    below = (y.to_numpy()[:, None] <= model.predict_quantiles(X, [0.05, 0.5, 0.95])).mean(axis=0)
    np.testing.assert_allclose(below, [0.05, 0.5, 0.95], atol=0.002)


@pytest.mark.parametrize("options", [{}, {"max_steps": 4}, {"ordinal": ["low", "middle", "high"]}])
def test_classes_that_some_partitions_lack(table, options):
    X, y = (each.iloc[np.argsort(table[1][:40_000])].reset_index(drop=True) for each in table)
    y = pd.cut(y, [-np.inf, 9, 16, np.inf], labels=["low", "middle", "high"]).astype(str)
    found, held = (PooledNBClassifier(**options).fit(*rows) for rows in (on_dask(X, y), (X, y)))
    assert list(found.classes_) == list(held.classes_)
    difference = np.abs(found.predict_proba(X) - held.predict_proba(X)).max()
    assert difference < (0.02 if "ordinal" in options else 1e-4)  # on Dask the cut points are the sample's


def test_weights_exposures_and_targets_that_are_unknown(table):
    X, random = table[0][:40_000].assign(years=lambda X: 0.1 + X["b"]), np.random.default_rng(2)
    y = pd.Series(random.poisson(X["years"] * np.exp(X["b"] - (X["kind"] == "k1"))) * 1.0, name="claims")
    y[::50], y[1::70], weights = np.nan, -999, pd.Series(random.integers(3, size=len(X)) / 2)
    found = PooledNBRegressor(exposure="years").fit(*on_dask(X, y), dd.from_pandas(weights, npartitions=5))
    with pytest.warns(UserWarning, match="code"):
        held = PooledNBRegressor(exposure="years").fit(X, y, weights)
    np.testing.assert_allclose(found.predict(X), held.predict(X), rtol=1e-3)
    assert f"-999 in {np.count_nonzero((y == -999) & (weights > 0))} rows" in found.describe()
    X.loc[31_000, "years"], y[31_000] = -1, 0
    with pytest.raises(DataError, match="'years' is -1 in row 31,001"):
        PooledNBRegressor(exposure="years").fit(*on_dask(X, y))


def test_a_short_table_and_an_empty_partition(table):
    X, y = on_dask(table[0][:1000], table[1][:1000])
    found = PooledNBRegressor().fit(*(each.map_partitions(lambda x: x.loc[400:]) for each in (X, y)))
    held = PooledNBRegressor().fit(table[0][400:1000], table[1][400:1000])
    np.testing.assert_allclose(found.predict(table[0][:400]), held.predict(table[0][:400]), atol=1e-6)


@pytest.mark.parametrize("parts", [2, 9])
def test_no_name_reaches_the_model(table, parts):
    X = table[0][["a"]].assign(name=[f"person {k}" for k in range(len(table[0]))])
    assert PooledNBRegressor().fit(*on_dask(X, table[1], parts)).attributes_[1].labels == ()


def test_answers_are_lazy_and_keep_the_index(table, fitted):
    X, y = (each[1000:3000] for each in table)
    lazy = on_dask(X, y, 3)
    found = fitted.predict(lazy[0])
    assert isinstance(found, dd.Series)
    pd.testing.assert_series_equal(found.compute(), pd.Series(fitted.predict(X), X.index))
    np.testing.assert_array_equal(fitted.predict_interval(lazy[0]).compute(), fitted.predict_interval(X))
    pd.testing.assert_frame_equal(fitted.points(lazy[0]).compute(), fitted.points(X))
    model = PooledNBClassifier().fit(X, np.where(y > 10, "yes", "no"))
    assert model.predict(lazy[0]).compute().tolist() == model.predict(X).tolist()
    np.testing.assert_array_equal(model.predict_proba(lazy[0]).compute(), model.predict_proba(X))
    watched, held = (wekaplugin.monitor(fitted, *rows, by="kind") for rows in (lazy, (X, y)))
    assert watched.whole.figures == pytest.approx(held.whole.figures)
    assert watched.periods["k1"].psi == pytest.approx(held.periods["k1"].psi)


def test_what_cannot_be_done_says_so(table):
    X, y = on_dask(table[0][:100], table[1][:100])
    for other in (table[1][:100], y.repartition(npartitions=2), None):
        with pytest.raises(DataError, match="must be a Dask Series with its partitions"):
            PooledNBRegressor().fit(X, other)
    with pytest.raises(DataError, match="does not have the rows"):
        PooledNBRegressor().fit(X, y[y > 10])
    with pytest.raises(OptionError, match="need the table in memory"):
        PooledNBRegressor(ordered=True).fit(X, y)
    for model in (NBRegressor(), PooledSurvival()):
        with pytest.raises(DataError, match=r"X\.compute\(\)"):
            model.fit(X, y)
