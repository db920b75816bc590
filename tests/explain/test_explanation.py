"""Explanations from the estimators, against their own predictions and against plain computations."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression

from wekaplugin import (
    CSONBClassifier,
    CSONBRegressor,
    DataError,
    NBRegressor,
    PooledNBRegressor,
    SNBClassifier,
    SNBSelector,
    load_model,
    save_model,
)
from wekaplugin.errors import OptionError
from wekaplugin.explain import evidence as explanation_local

QUICK = {"max_iter": 40, "swarm_size": 30}


def make_rows(count=240):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "dose": random.uniform(0, 10, count),
            "site": pd.Categorical(random.choice(["east", "west"], count)),
            "noise": random.normal(size=count),
            "constant": 1.0,
        }
    )
    y = (3 * X["dose"] + 10 * (X["site"] == "west") + random.normal(size=count)).rename("response")
    X.loc[::11, "dose"] = np.nan
    return X, y


X, Y = make_rows()
CLASSES = pd.qcut(Y, 3, labels=["low", "middle", "high"]).astype(str)
NEW = pd.DataFrame(
    {"dose": [1, 9, np.nan, 500], "site": ["east", "west", "north", None], "noise": 0.0, "constant": 1.0},
    index=[7, 3, 5, 9],
)
REGRESSORS = {
    "NBR": NBRegressor(),
    "CSO mode": CSONBRegressor(**QUICK),
    "CSO mean": CSONBRegressor(prediction="mean", **QUICK),
    "Pooled": PooledNBRegressor(),
}
CLASSIFIERS = {
    "CSO classes": CSONBClassifier(**QUICK),
    "SNB": SNBClassifier(),
    "SNB hedged": SNBClassifier(method="snb"),
}


def fitted(name):
    model = (REGRESSORS | CLASSIFIERS)[name]
    return model if model.__sklearn_is_fitted__() else model.fit(X, Y if name in REGRESSORS else CLASSES)


def total(local):
    return local.rows["log_prior"] + local.evidence.sum(axis=1) + local.rows["normaliser"]


@pytest.mark.parametrize("name", [name for name in REGRESSORS if name != "Pooled"])
def test_evidence_adds_up_to_the_log_density(name):
    model, normalisers = fitted(name), []
    for y in (None, 12.0, [5, 30, 20, np.nan]):
        local = model.explain_local(NEW, y)
        expected = model.predict_log_density(NEW, local.rows["outcome"])
        np.testing.assert_allclose(total(local), expected, rtol=1e-9, atol=1e-9)
        np.testing.assert_allclose(local.rows["log_posterior"], expected, rtol=1e-9, atol=1e-9)
        np.testing.assert_array_equal(local.rows["prediction"], model.predict(NEW))
        normalisers.append(local.rows["normaliser"])
    assert np.ptp(normalisers, axis=0).max() == 0
    np.testing.assert_allclose(local.rows["outcome"][:3], [5, 30, 20], atol=0.5)
    assert list(local.evidence.index) == [7, 3, 5, 9]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_evidence_adds_up_to_the_log_probability_of_each_class(name):
    model = fitted(name)
    rows = NEW.drop(9)  # so far out that a probability underflows
    for column, label in enumerate(model.classes_):
        local = model.explain_local(rows, label)
        np.testing.assert_allclose(total(local), np.log(model.predict_proba(rows)[:, column]), atol=1e-9)
    local = model.explain_local(rows)
    assert list(local.rows["outcome"]) == list(model.predict(rows))
    np.testing.assert_allclose(local.rows["probability"], model.predict_proba(rows).max(axis=1))


@pytest.mark.parametrize("name", ["NBR", "CSO mode", "CSO mean"])
def test_evidence_and_shifts_are_what_hiding_attributes_gives(name):
    model, rows = fitted(name), NEW[:2]
    local = model.explain_local(rows)
    at, blank = local.rows["outcome"], pd.DataFrame(np.nan, rows.index, rows.columns)
    for attribute in local.evidence:
        alone = model.predict_log_density(blank.assign(**{attribute: rows[attribute]}), at)
        np.testing.assert_allclose(
            local.evidence[attribute], alone - model.predict_log_density(blank, at), atol=1e-8
        )
        without = model.predict(rows.assign(**{attribute: np.nan}))
        np.testing.assert_allclose(local.shifts[attribute], model.predict(rows) - without, atol=1e-8)
    assert model.explain_local(NEW).evidence.loc[5, ["dose", "site"]].abs().max() < 1e-12


def test_rows_are_explained_alike_in_any_batch(monkeypatch):
    whole = fitted("NBR").explain_local(X[:9])
    monkeypatch.setattr("wekaplugin.model.model.CELLS_AT_ONCE", 1000)
    monkeypatch.setattr(explanation_local, "_CELLS_KEPT", 0)
    pieces = fitted("NBR").explain_local(X[:9])
    for table in ("rows", "evidence", "shifts"):
        pd.testing.assert_frame_equal(getattr(whole, table), getattr(pieces, table), atol=1e-9)


@pytest.mark.parametrize("name", REGRESSORS)
def test_effects_recover_the_formula_in_the_targets_units(name):
    explanation = fitted(name).explain_global()
    importances = explanation.importances.set_index("attribute")["importance"]
    assert list(importances.index[:2]) == ["dose", "site"]
    assert importances["constant"] == 0
    dose, site = (explanation.effects.query("attribute == @each") for each in ("dose", "site"))
    dose = dose[(dose["label"] != "missing") & dose["value"].between(0, 10)]
    assert np.polyfit(dose["value"], dose["effect"], 1)[0] == pytest.approx(3, rel=0.25)
    assert dose["value"].min() <= X["dose"].min() < X["dose"].max() <= dose["value"].max()
    assert np.diff(site.set_index("label")["effect"][["east", "west"]]) == pytest.approx(10, rel=0.35)
    np.testing.assert_allclose(site["share"], X["site"].value_counts(normalize=True, sort=False))


@pytest.mark.parametrize("name", ["NBR", "Pooled"])
def test_effects_are_close_to_partial_dependence_on_all_rows(name):
    model = fitted(name)
    dose = model.explain_global().effects.query("attribute == 'dose'")
    means = np.array([model.predict(X.assign(dose=value)).mean() for value in dose["value"]])
    exact = means - dose["share"] @ means
    assert dose["share"] @ np.abs(exact - dose["effect"]) < 0.1 * dose["share"] @ np.abs(exact)


@pytest.mark.parametrize("name", ["NBR", "CSO mode", "CSO mean", "CSO classes"])
def test_the_text_leads_with_the_effects(name):
    title, effects, *_ = fitted(name).describe().split("\n\n")
    assert "\n" not in title
    assert effects.splitlines()[2].startswith(fitted(name).explain_global().importances["attribute"][0])
    assert "west: " in effects


def test_snb_shows_the_class_shares_of_its_intervals():
    lines = SNBClassifier().fit(X.dropna(), CLASSES[X.dropna().index]).explain_global().effects
    dose = lines[lines["attribute"] == "dose"]
    parts = pd.cut(X["dose"], [-np.inf, *dose["value"].unique()])
    np.testing.assert_allclose(dose["probability"], pd.crosstab(parts, CLASSES, normalize="index").stack())


def test_snb_explains_a_sparse_matrix_as_its_dense_twin():
    cells = sparse.random_array((300, 400), density=0.2, format="csr", random_state=0)
    y = cells[:, [17]].toarray().ravel() > 0
    model = SNBClassifier().fit(cells, y)
    assert model.explain_global().importances["attribute"][0] == "x17"
    pd.testing.assert_frame_equal(
        model.explain_local(cells).evidence, model.explain_local(cells.toarray()).evidence
    )


def test_a_selector_explains_each_target(tmp_path):
    targets = pd.DataFrame({"much": X["dose"] > 5, "far": X["site"] == "west"})
    save_model(SNBSelector().fit(X, targets), tmp_path / "model.json")
    explanation = load_model(tmp_path / "model.json").explain_global()
    assert set(explanation.importances.query("selected")["attribute"]) == {"dose", "site"}
    assert explanation.effects.groupby("target")["attribute"].agg(set).to_dict() == {
        "much": {"dose"},
        "far": {"site"},
    }


@pytest.mark.parametrize("name", [*REGRESSORS, *CLASSIFIERS])
def test_a_saved_model_explains_itself_without_the_data(name, tmp_path):
    model = fitted(name)
    save_model(model, tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert loaded.describe() == model.describe()
    for table, expected in vars(model.explain_global()).items():
        if expected is not None:
            pd.testing.assert_frame_equal(
                getattr(loaded.explain_global(), table), expected, check_dtype=False
            )


def test_a_refit_or_an_edited_table_leaves_no_trace():
    model = NBRegressor().fit(X[:60], Y[:60])
    first = model.explain_global().effects
    expected, first["effect"] = first["effect"].copy(), 0.0
    np.testing.assert_array_equal(model.explain_global().effects["effect"], expected)
    np.testing.assert_allclose(
        model.fit(X[:60], 2 * Y[:60]).explain_global().effects["effect"], 2 * expected, atol=1e-6
    )


def test_surrogate_rows_have_their_loss_and_nearest_rows():
    inputs = X[["dose", "noise"]].fillna(5)
    y = Y.mask(np.arange(len(Y)) % 3 == 0)  # dropped rows must not shift the positions
    model = CSONBRegressor(estimator=LinearRegression(), n_surrogates=6, swarm_size=6, max_iter=2).fit(
        inputs, y
    )
    explanation, evolved = model.explain_global(), model.surrogates_.to_numpy()
    real = inputs.assign(y=y).dropna()

    def error(rows):
        line = LinearRegression().fit(rows[:, :-1], rows[:, -1])
        return np.sqrt(np.mean((line.predict(real.to_numpy()[:, :-1]) - real["y"]) ** 2))

    for k, row in enumerate(evolved):
        loss = error(np.delete(evolved, k, axis=0)) - error(evolved)
        assert explanation.surrogates["error_increase"][k] == pytest.approx(loss, abs=1e-6)
        nearest = ((real - row).abs() / (real.max() - real.min())).mean(axis=1).nsmallest(3)
        found = explanation.neighbours[explanation.neighbours["surrogate"] == k]
        assert list(found["row"]) == list(nearest.index)
        np.testing.assert_allclose(found["distance"], nearest)
    assert explanation.effects is None
    with pytest.raises(OptionError, match="another base learner"):
        model.explain_local(inputs)


def test_bad_requests_are_named():
    with pytest.raises(NotFittedError):
        NBRegressor().explain_global()
    with pytest.raises(DataError, match="no class 'huge'"):
        fitted("SNB").explain_local(NEW[:2], "huge")
    with pytest.raises(DataError, match="4 rows, but y has 2"):
        fitted("NBR").explain_local(NEW, [1, 2])
    with pytest.raises(DataError, match="missing attribute 'site'"):
        fitted("NBR").explain_local(NEW.drop(columns="site"))
    with pytest.raises(DataError, match="no density at 1e\\+06"):
        fitted("NBR").explain_local(NEW, 1e6)


@settings(max_examples=25)
@given(st.data(), st.integers(1, 12), st.sampled_from([1e-9, 1, 1e12]))
def test_any_small_table_is_explained(data, count, scale):
    def column(values):
        return data.draw(st.lists(st.sampled_from(values), min_size=count, max_size=count))

    rows = pd.DataFrame({"a": np.array(column([0, 1, 2.5, np.nan])) * scale, "b": column(["u", "v", None])})
    model = NBRegressor().fit(rows, np.array(column([0.0, 1, 7])) * scale)
    explanation, local = model.explain_global(), model.explain_local(rows)
    assert np.isfinite(explanation.effects[["share", "effect"]]).all(axis=None)
    np.testing.assert_allclose(explanation.effects.groupby("attribute")["share"].sum(), 1)
    np.testing.assert_allclose(total(local), local.rows["log_posterior"], atol=1e-8)
    assert "nan" not in model.describe()
