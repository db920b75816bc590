"""Points, contributions and texts add up to the prediction."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.schemes.pooled.generated import clinic, outcomes, rmse, trial
from wekaplugin import PooledNBClassifier, PooledNBRegressor, load_model, plots, save_model
from wekaplugin.model import model as scoring


@pytest.fixture(scope="module")
def regressor():
    X, y, _ = trial(1500, 0)
    return PooledNBRegressor().fit(X, np.exp(y / 5))


@pytest.fixture(scope="module")
def classifier():
    return PooledNBClassifier().fit(*outcomes(3000, 0)[:2])


@pytest.fixture(scope="module")
def three_classes():
    X, y, _ = trial(1500, 0)
    return PooledNBClassifier().fit(X, pd.qcut(y, 3, ["low", "middle", "high"]))


@pytest.fixture
def rows():
    X = trial(200, 1)[0]
    X.loc[1, "age"], X.loc[2, "dose"], X.loc[3, "ward"] = np.nan, 1e6, np.nan
    return X.set_axis(X.index + 100)


def test_points_add_up_to_the_prediction(regressor, classifier, rows):
    for model, answer in ((regressor, regressor.predict), (classifier, classifier.predict_proba)):
        points = model.points(rows)
        assert list(points.columns) == [" & ".join(term) for term in model.terms_]
        assert points.index.equals(rows.index)
        np.testing.assert_allclose(
            model.predict_from_points(model.base_points_ + points.sum(axis=1)), answer(rows), 1e-12
        )


def test_many_classes_have_a_total_each(three_classes, rows):
    points = three_classes.points(rows)
    totals = three_classes.base_points_ + np.column_stack(
        [points[c].sum(axis=1) for c in three_classes.classes_]
    )
    np.testing.assert_allclose(
        three_classes.predict_from_points(totals), three_classes.predict_proba(rows), 1e-12
    )


def test_contributions_add_up_and_have_the_signs_of_the_points(regressor, rows):
    local = regressor.explain_local(rows)
    np.testing.assert_allclose(
        local.rows.baseline + local.contributions.sum(axis=1), regressor.predict(rows), 1e-12
    )
    assert (local.contributions * regressor.points(rows) >= 0).all(axis=None)


def test_evidence_adds_up_to_the_models_own_posterior(classifier, three_classes, rows):
    for model in (classifier, three_classes):
        local = model.explain_local(rows)
        found = local.rows.log_prior + local.evidence.sum(axis=1) + local.rows.normaliser
        np.testing.assert_allclose(found, model.predict_log_proba(rows).max(axis=1), atol=1e-9)
        assert set(local.evidence) == {name for term in model.terms_ for name in term}


def test_a_shift_is_what_the_prediction_loses_without_the_attributes_points(regressor, rows):
    local, points = regressor.explain_local(rows), regressor.points(rows)
    own = points["age"] + points.filter(regex="age &|& age").sum(axis=1) / 2
    without = regressor.predict_from_points(regressor.base_points_ + points.sum(axis=1) - own)
    np.testing.assert_allclose(local.shifts["age"], regressor.predict(rows) - without, atol=1e-9)
    assert local.evidence is None


def test_a_pair_is_found_and_shows_only_the_interaction():
    X, y, _ = trial(3000, 0)
    X["age"] += 15 * (X["ward"] == "c")  # so that the product has main effects to lose
    model = PooledNBRegressor().fit(X, y)
    points = model.points(X)
    pair = points["age & ward"]
    assert points.filter(like="&").sum(axis=1).corr(pair) > 0.99
    np.testing.assert_allclose(points.mean(), 0, atol=1e-9)
    for groups in (X["ward"], pd.qcut(X["age"], 2)):
        assert pair.groupby(groups, observed=True).mean().abs().max() < 0.1 * pair.std()


def test_pairs_are_used_only_if_they_help_and_are_allowed():
    X, y, _ = trial(1000, 0)
    assert max(map(len, PooledNBRegressor(max_pairs=0).fit(X, y).terms_)) == 1
    assert max(map(len, PooledNBRegressor().fit(*clinic(1000, 0)[:2]).terms_)) == 1


def test_a_pair_of_attributes_that_say_nothing_alone():
    X = np.random.default_rng(0).uniform(-1, 1, (1200, 12))
    model = PooledNBClassifier(max_features=2).fit(X[:600], X[:600, 3] * X[:600, 7] > 0)
    assert model.score(X[600:], X[600:, 3] * X[600:, 7] > 0) > 0.93


def test_the_effects_are_the_points(regressor, rows):
    explanation = regressor.explain_global()
    curve = explanation.effects.query("attribute == 'dose'").dropna(subset="value")
    known = rows.dropna()
    np.testing.assert_allclose(
        np.interp(known["dose"], curve["value"], curve["effect"]), regressor.points(known)["dose"]
    )
    totals = regressor.base_points_ + regressor.points(rows).sum(axis=1)
    np.testing.assert_allclose(
        np.interp(totals, explanation.totals["total"], explanation.totals["prediction"]),
        regressor.predict(rows),
    )


def test_a_row_can_be_added_up_from_the_text():
    X, y, _ = clinic(500, 0)
    model = PooledNBRegressor().fit(X[["dose", "age", "ward"]], np.exp(y / 5))
    tables = {}
    for block in re.split(r"\n\n(?! )", model.describe()):
        title, _, body = block.partition("\n")
        parts = [
            [re.findall(r"-?\b[\d.]+|\b[abc]\b", line) for line in part.split("\n")]
            for part in body.split("\n\n")
        ]
        tables[title] = [
            [cell for part in parts for cell in part[line]] for line in range(min(2, len(parts[0])))
        ]
    total = next(float(title.split()[1]) for title in tables if title.startswith("Base"))
    total += sum(np.interp(X[name], *np.array(tables[name], float)) for name in ("dose", "age"))
    total += X["ward"].map(dict(zip(*tables["ward"], strict=True))).astype(float)
    by_hand = np.interp(total, *np.array(tables["From the total to effect"], float))
    assert rmse(by_hand, model.predict(X)) < 0.01 * by_hand.std()


def test_many_rows_get_the_very_same_sums(regressor, three_classes, rows, monkeypatch):
    few = regressor.predict_interval(rows), three_classes.predict_proba(rows)
    monkeypatch.setattr(scoring, "_BULK_ROWS", 1)
    np.testing.assert_array_equal(regressor.predict_interval(rows), few[0])
    np.testing.assert_array_equal(three_classes.predict_proba(rows), few[1])


def test_a_saved_model_reads_and_draws_the_same(regressor, classifier, three_classes, rows, tmp_path):
    for model in (regressor, classifier, three_classes):
        save_model(model, tmp_path / "model.json")
        loaded = load_model(tmp_path / "model.json")
        assert loaded.describe() == model.describe()
        pd.testing.assert_frame_equal(loaded.points(rows), model.points(rows))
        assert plots.pairs(loaded).axes[0].get_title("left").startswith("age & ward")
        assert len(plots.effects(loaded, ["dose", "ward"]).axes) == 2
