"""A table means the same whatever holds it."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wekaplugin import (
    CSONBClassifier,
    DataError,
    DataWarning,
    NBRegressor,
    SNBClassifier,
    SNBSelector,
    load_model,
    save_model,
)
from wekaplugin.schemes import registry
from wekaplugin.schemes.saving import model_from_text, model_to_text

pytestmark = pytest.mark.filterwarnings("error::wekaplugin.errors.DataWarning")


def table(seed=1, rows=60, gaps=0.1):
    """Inputs of every kind, on each of which the target depends."""
    random = np.random.default_rng(seed)
    size, count, days, hours = random.integers(50, size=(4, rows))
    town, is_open = random.integers(3, size=rows), random.random(rows) < 0.5
    X = pd.DataFrame(
        {
            "size": size / 10,
            "count": count,
            "town": np.array(["Rome", "Oslo", "Zürich"])[town],
            "open": is_open,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"),
            "wait": pd.to_timedelta(hours, "h"),
        }
    )
    y = pd.Series(size + count + days + hours + 30.0 * town + 50 * is_open, name="y")
    return X.mask(random.random(X.shape) < gaps), y


def as_a_database_returns_it(X):
    objects = X.assign(size=X["size"].map(lambda size: Decimal(str(size))), day=X["day"].dt.date)
    return objects.astype(object).where(X.notna(), None)


HOLDERS = {
    "NumPy": lambda X: X,
    "nullable": lambda X: X.convert_dtypes(),
    "Arrow dtypes": lambda X: pa.table(X).to_pandas(types_mapper=pd.ArrowDtype),
    "objects": lambda X: X.astype(object),
    "database": as_a_database_returns_it,
    "categorical": lambda X: X.astype({"town": "category"}),
    "zoned": lambda X: X.assign(day=X["day"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "polars": pl.from_pandas,
    "polars, typed": lambda X: pl.from_pandas(X).cast(
        {"town": pl.Categorical, "day": pl.Date, "count": pl.Int8, "size": pl.Decimal(5, 1)}
    ),
    "Arrow": pa.table,
    "Arrow, typed": lambda X: pa.record_batch(as_a_database_returns_it(X)),
}
holders = st.sampled_from(list(HOLDERS))


def answers(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


@settings(max_examples=25)
@given(st.integers(0, 1000), st.sampled_from([0, 0.1]), holders, holders, st.permutations(range(6)))
def test_any_holder_and_order_give_the_same_predictions(seed, gaps, trained_on, given_as, order):
    X, y = table(seed, gaps=gaps)
    expected = NBRegressor().fit(X, y).predict(X)
    model = NBRegressor().fit(HOLDERS[trained_on](X), y)
    assert [attribute.kind[:3] for attribute in model.attributes_] == [
        "num",
        "num",
        "nom",
        "nom",
        "dat",
        "num",
    ]
    np.testing.assert_array_equal(model.predict(HOLDERS[given_as](X.iloc[:, order])), expected)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(registry.classes()) - {"SNBSelector"}))
def test_every_estimator_takes_every_holder(name):
    X, y = table()
    y = (y > y.median()).map({True: "high", False: "low"}) if "Classifier" in name else y
    model = registry.class_named(name)(**({"swarm_size": 4, "max_iter": 2} if "CSO" in name else {}))
    y = pd.DataFrame({"time": y - y.min(), "event": X.index % 4 > 0}) if "Survival" in name else y
    expected = answers(model.fit(X, y), X)
    assert np.ptp(expected, axis=0).all()
    for hold in HOLDERS.values():
        np.testing.assert_array_equal(answers(model, hold(X.iloc[:, ::-1])), expected)
    model.fit(HOLDERS["polars, typed"](X), pl.from_pandas(y))
    np.testing.assert_array_equal(answers(model, X), expected)


def test_one_row_and_an_array_of_objects():
    X, y = table(gaps=0.3)
    for columns in (X, X[["size", "day", "wait"]]):
        model = NBRegressor().fit(columns, y)
        singly = [model.predict(columns.iloc[i].to_frame().T)[0] for i in range(8)]
        np.testing.assert_allclose(singly, model.predict(columns[:8]), rtol=1e-12)
        np.testing.assert_array_equal(model.predict(columns.to_numpy()), model.predict(columns))


@pytest.mark.parametrize("hold", [pd.DataFrame, lambda X: X.astype(object), lambda X: X.to_numpy(object)])
def test_a_period_is_the_date_on_which_it_starts(hold):
    X, y = table(gaps=0.3)
    months = X.assign(day=X["day"].dt.to_period("M"))[["size", "day"]]
    starts = months.assign(day=months["day"].dt.to_timestamp())
    found = NBRegressor().fit(hold(months), y).predict(hold(months))
    np.testing.assert_array_equal(found, NBRegressor().fit(starts, y).predict(starts))


@pytest.mark.parametrize("trained_on", [bool, int, float])
@pytest.mark.parametrize("given_as", [bool, int, float, "boolean", object])
def test_true_is_one(trained_on, given_as):
    X, y = table(gaps=0)
    X = X[["open"]]
    model = NBRegressor().fit(X.astype(trained_on), y)
    np.testing.assert_array_equal(model.predict(X.astype(given_as)), model.predict(X.astype(trained_on)))


def test_labels_made_of_numbers_and_dates_match_across_holders():
    X, y = table()
    model = NBRegressor(categorical_features=["size", "day"]).fit(pl.from_pandas(X), y)
    assert model.attributes_[0].is_nominal
    np.testing.assert_array_equal(model.predict(as_a_database_returns_it(X)), model.predict(X))


@pytest.mark.parametrize("hold", [pl.DataFrame, pa.table])
def test_long_codes_stay_apart_beside_a_null(hold):
    X = hold({"code": [None, 2**60 + 1, 2**60 + 2] * 5})
    model = NBRegressor(categorical_features=["code"]).fit(X, np.arange(15.0))
    assert model.attributes_[0].labels == (str(2**60 + 1), str(2**60 + 2))


@pytest.mark.parametrize(
    "hold", [pl.from_pandas, pa.array, lambda y: y.astype(object), lambda y: y.to_numpy(), list]
)
@pytest.mark.parametrize("target", ["size", "day", "wait"])
def test_any_holder_of_a_target(hold, target):
    X, _ = table()
    expected = NBRegressor().fit(X[["count"]], X[target]).predict(X)
    np.testing.assert_array_equal(NBRegressor().fit(X[["count"]], hold(X[target])).predict(X), expected)


@pytest.mark.parametrize("hold", [pl.Series, pa.array])
def test_whole_classes_beside_a_null(hold):
    X, _ = table(gaps=0)
    assert SNBClassifier().fit(X, hold([None, 10, 2] * 20)).classes_.tolist() == [2, 10]


@pytest.mark.parametrize("names", [[0, 1, 2], [2, 0, 1], [2021, 2022, 2023], ["a", 1, (2, 3)]])
def test_names_that_are_not_texts_are_matched_after_saving(names):
    X, y = table()
    X = X.iloc[:, :3].set_axis(names, axis=1)
    model = NBRegressor().fit(X, y)
    expected = model.predict(X)
    for each in (model, model_from_text(model_to_text(model))):
        for same in (X.iloc[:, ::-1], X.assign(more=1), X.to_numpy()):
            np.testing.assert_array_equal(each.predict(same), expected)


def test_numbered_columns_that_do_not_match():
    X, y = table()
    years = X.iloc[:, :2].set_axis([2021, 2022], axis=1)
    model = NBRegressor().fit(years, y)
    with pytest.raises(DataError, match="missing attribute '2021'"):
        model.predict(years.set_axis([2022, 2023], axis=1))
    np.testing.assert_array_equal(model.predict(pd.DataFrame(years.to_numpy())), model.predict(years))
    by_order = NBRegressor().fit(years.to_numpy(), y)
    np.testing.assert_array_equal(by_order.predict(years.set_axis([1, 0], axis=1)), model.predict(years))


def test_categorical_features_among_numbered_columns():
    X, y = table()

    def nominal(names, chosen):
        model = NBRegressor(categorical_features=chosen).fit(X.iloc[:, :2].set_axis(names, axis=1), y)
        return [attribute.is_nominal for attribute in model.attributes_]

    assert nominal([2021, 2022], [2022]) == nominal([1, 0], ["0"]) == nominal([0, 1], [1]) == [False, True]
    with pytest.warns(DataWarning, match="taken as positions"):
        assert nominal([1, 0], [0]) == [True, False]


@pytest.mark.parametrize("hold", [pd.DataFrame, pl.from_pandas, pa.table])
def test_a_selector_gives_back_what_it_was_given(hold):
    X, _ = table(gaps=0)
    selector = SNBSelector(max_features=2, fill=True).fit(hold(X), hold(X[["town", "open"]]))
    assert selector.get_feature_names_out().tolist() == ["town", "open"]
    assert selector.transform(hold(X.iloc[:, ::-1])).equals(hold(X[["town", "open"]]))


@pytest.mark.parametrize("bins", [3, [0, 150, 999], [-np.inf, 150.5, np.inf]])
@pytest.mark.parametrize("model", [SNBClassifier(), CSONBClassifier(swarm_size=4, max_iter=1)])
def test_classes_from_cut_are_saved(model, bins, tmp_path):
    X, y = table()
    y = pd.cut(y, bins)
    save_model(model.set_params(positive=y[0]).fit(X, y), tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").predict(X).tolist() == model.predict(X).tolist()
    assert str(y[0]) in json.loads((tmp_path / "model.json").read_text())["fitted"]["classes"]


def test_other_classes_are_saved_as_their_texts():
    X, _ = table(gaps=0)
    model = SNBClassifier().fit(X, X["day"].dt.to_period("M").astype("category"))
    assert model_from_text(model_to_text(model)).predict(X).tolist() == list(map(str, model.predict(X)))


def test_what_cannot_be_read_as_meant_is_pointed_out():
    X, y = table(gaps=0)
    with pytest.warns(DataWarning, match="'size' holds text, so values such as '0.* are read as labels"):
        NBRegressor().fit(X.assign(size=[*X["size"][1:], "unknown"]), y)
    with pytest.raises(DataError, match="such as Int128; cast it"):
        NBRegressor().fit(pl.from_pandas(X).cast({"count": pl.Int128}), y)
    with pytest.raises(DataError, match="lazy frame"):
        NBRegressor().fit(pl.from_pandas(X).lazy(), y)
    for nested in (X.assign(tags=[[1]] * len(X)), pl.DataFrame({"tags": [{"a": 1}] * len(X)})):
        with pytest.raises(DataError, match="'tags' holds lists or other nested values"):
            NBRegressor().fit(nested, y)
