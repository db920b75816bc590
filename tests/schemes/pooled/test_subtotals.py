"""Curves of a weighted sum or a ratio, and curves that do not zigzag."""

import numpy as np
import pandas as pd
import pytest

from tests.schemes.pooled.generated import bodies
from wekaplugin import PooledNBRegressor, read_dataset
from wekaplugin.model.sums import Subtotal


def subtotals(model):
    return [term for term in model.model_.terms if isinstance(term, Subtotal)]


@pytest.mark.parametrize(("target", "addends"), [("ratio", {"weight", "height"}), ("sum", {"a", "b", "c"})])
def test_a_subtotal_is_found_and_beats_the_pairs(target, addends):
    (X, y), (new, truth) = bodies(1500), bodies(2000, 1)
    model, without = (PooledNBRegressor(max_subtotals=most).fit(X, y[target]) for most in (3, 0))
    assert set(X.columns[list(subtotals(model)[0].columns)]) == addends
    assert not subtotals(without)
    known = new.notna().all(axis=1)
    found, plain = (np.std((each.predict(new) - truth[target])[known]) for each in (model, without))
    assert found < min(0.36, plain)
    np.testing.assert_allclose(
        model.predict_from_points(model.base_points_ + model.points(new).sum(axis=1)), model.predict(new)
    )


def test_a_ratio_is_written_as_one():
    X, y = bodies(1500)
    assert any("/" in name and "ln" not in name for name in PooledNBRegressor().fit(X, y["ratio"]).points(X))


def test_an_edit_reaches_a_subtotal():
    X, y = bodies(1500)
    model = PooledNBRegressor().fit(X, y["sum"])
    lines, name = model.tables(), model.points(X).std().idxmax()
    lines.loc[lines["term"] == name, "points"] *= 2
    pd.testing.assert_series_equal(model.with_tables(lines).points(X)[name], 2 * model.points(X)[name])


def test_a_constraint_holds_and_a_card_has_none():
    X, y = bodies(1500)
    model = PooledNBRegressor(increasing=["a"]).fit(X, y["sum"])
    assert (model.predict(X.assign(a=X["a"] + 0.3)) >= model.predict(X) - 1e-9).all()
    assert not subtotals(PooledNBRegressor(max_steps=4).fit(X, y["sum"]))


def test_no_curve_of_concrete_turns_more_than_four_times():
    lines = PooledNBRegressor().fit(*read_dataset("concrete.arff").xy()).tables()
    for _, curve in lines[(lines["line"] == "at") & lines["value_2"].isna()].groupby("term"):
        steps = np.diff(curve["points"])
        assert np.count_nonzero(np.diff(np.sign(steps[np.abs(steps) > 1e-9]))) <= 4
