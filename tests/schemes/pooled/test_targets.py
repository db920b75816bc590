"""Times to an event, claims with exposure, and ordered classes."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import log_loss
from statsmodels.miscmodels.ordinal_model import OrderedModel

from tests.schemes.pooled.generated import lending
from wekaplugin import (
    DataError,
    DataWarning,
    PooledNBClassifier,
    PooledNBRegressor,
    PooledSurvival,
    load_model,
    save_model,
)
from wekaplugin.errors import OptionError

X, Y = lending(900)
NEW_X, NEW_Y = lending(4000, 1)
LIVES, PLAIN, CODES = Y[["time", "event"]], X[["age", "owner", "years"]], {"bureau": [-999, -998]}


def slopes(model):
    """The points that one more of each attribute gives."""
    moved = model.points(PLAIN[:1] + 1) - model.points(PLAIN[:1])
    return moved.filter(list(PLAIN)).iloc[0].to_numpy()


def test_straight_lines_are_coxs_model():
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.util import Surv

    y = Surv.from_arrays(Y["event"], Y["time"], "dead", "days")
    assert (y["days"] == 0).any()
    ours, theirs = PooledSurvival(shape="linear").fit(PLAIN, y), CoxPHSurvivalAnalysis().fit(PLAIN, y)
    assert slopes(ours) == pytest.approx(theirs.coef_, abs=2e-4)
    curves = [each([0, 1, 2.55, 7]) for each in theirs.predict_survival_function(PLAIN[:20])]
    np.testing.assert_allclose(ours.predict_survival(PLAIN[:20], [0, 1, 2.55, 7]), curves, atol=2e-4)
    assert ours.score(PLAIN, y) == pytest.approx(theirs.score(PLAIN, y), abs=2e-4)


def test_straight_lines_are_the_usual_regressions():
    design, logs = sm.add_constant(PLAIN[["age", "owner"]]), np.log(X["years"])
    theirs = sm.GLM(Y["claims"], design, sm.families.Poisson(), offset=logs).fit()
    ours = PooledNBRegressor(shape="linear", exposure="years").fit(PLAIN, Y["claims"])
    np.testing.assert_allclose(ours.predict(PLAIN), theirs.predict(), 1e-4)
    theirs = sm.OLS(Y["spend"] - X["years"], design).fit()
    ours = PooledNBRegressor(shape="linear", offset="years").fit(PLAIN, Y["spend"])
    np.testing.assert_allclose(ours.predict(PLAIN), theirs.predict() + X["years"], atol=1e-4)
    theirs = sm.GLM(Y["default"] == "yes", design, sm.families.Binomial(), offset=X["years"]).fit()
    ours = PooledNBClassifier(shape="linear", offset="years").fit(PLAIN, Y["default"])
    np.testing.assert_allclose(ours.predict_proba(PLAIN)[:, 1], theirs.predict(), atol=1e-4)
    theirs = OrderedModel(Y["grade"], PLAIN, distr="logit").fit(
        method="bfgs", gtol=1e-8, maxiter=500, disp=False
    )
    ours = PooledNBClassifier(shape="linear", ordinal=True).fit(PLAIN, Y["grade"])
    assert slopes(ours) == pytest.approx(theirs.params[:3].to_numpy(), abs=2e-4)
    found = pd.DataFrame(ours.predict_proba(PLAIN), columns=ours.classes_)[list(Y["grade"].cat.categories)]
    np.testing.assert_allclose(found, theirs.predict(), atol=2e-4)


@pytest.mark.parametrize("options", [{}, {"max_steps": 5}, {"decreasing": ["age", "bureau"]}])
def test_survival_finds_the_true_risks(options, tmp_path):
    model = PooledSurvival(horizons=2, special_values=CODES, **options).fit(
        X, LIVES, groups=np.arange(900) // 2
    )
    truth = np.exp(-2.05 / 4 * np.exp(NEW_Y["total"]))
    assert np.abs(model.predict_survival(NEW_X)[:, 0] - truth).mean() < 0.06
    assert not model.changing_ and "Risk by 2" in model.describe()
    later = NEW_Y[["time", "event"]].assign(time=2 * NEW_Y["time"])
    save_model(model.recalibrate(NEW_X, later), tmp_path / "model.json")
    assert (
        np.abs(load_model(tmp_path / "model.json").predict_survival(NEW_X, [4])[:, 0] - truth).mean() < 0.06
    )


def test_counts_of_lives_are_so_many_rows():
    rows = pd.concat([X[["owner"]], LIVES.round()], axis=1)
    counted = rows.value_counts().reset_index()
    fits = (rows[["owner"]], rows), (counted[["owner"]], counted, counted["count"])
    whole, weighted = (
        PooledSurvival(shape="linear").fit(*each).predict_survival(X[["owner"]], [2]) for each in fits
    )
    np.testing.assert_allclose(weighted, whole, atol=1e-3)


def test_an_effect_that_fades_is_pointed_out():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"treated": rng.integers(2, size=1500), "age": rng.normal(size=1500)})
    early = rng.exponential(np.exp(-1.5 * frame["treated"] - frame["age"] / 2))
    times = np.where(early < 0.25, early, 0.25 + rng.exponential(np.exp(-frame["age"] / 2)))
    with pytest.warns(DataWarning, match="treated clearly fades with time"):
        model = PooledSurvival().fit(frame, pd.DataFrame({"time": times, "event": 1}))
    assert model.changing_ == {"treated": -1}


def test_an_event_is_named_unless_it_is_1_or_true():
    expected = PooledSurvival().fit(PLAIN, LIVES).predict(PLAIN)
    for events, name in ((Y["event"] + 1, 2), (np.where(Y["event"], "dead", "alive"), "dead")):
        with pytest.raises(DataError, match=r"'event' is '.*' in row \d+.*-positive"):
            PooledSurvival().fit(PLAIN, LIVES.assign(event=events))
        named = PooledSurvival(positive=name, event="status").fit(PLAIN.assign(status=events), Y["time"])
        assert (named.predict(PLAIN) == expected).all()


def changed(table, column, value):
    return table.assign(**{column: (table[column] * 1).mask(table.index == 4, value)})


@pytest.mark.parametrize(
    ("model", "rows", "cause"),
    [
        (PooledSurvival(), (X, changed(LIVES, "time", -1)), "'time' is -1 in row 5"),
        (PooledSurvival(), (X, changed(LIVES, "event", 2)), "'event' is '2' in row 5"),
        (PooledSurvival(), (X, LIVES.assign(event=0)), "'event' has no event"),
        (PooledSurvival(horizons=[1, 9]), (X, LIVES), "no risk is known by 9"),
        (
            PooledNBRegressor(exposure="years"),
            (changed(X, "years", -1), Y["claims"]),
            "'years' is -1 in row 5",
        ),
        (
            PooledNBRegressor(exposure="years"),
            (changed(X, "years", 0), Y["claims"] + 1),
            "'years' is 0 in row 5",
        ),
        (
            PooledNBRegressor(exposure="years"),
            (changed(X, "years", None), Y["claims"]),
            "'years' is blank in row 5",
        ),
        (PooledNBClassifier(ordinal=True), (X, Y["grade"].astype(str)), "no order of their own"),
        (PooledNBClassifier(ordinal=["poor", "fair"]), (X, Y["grade"]), "which ordinal does not list"),
    ],
)
def test_bad_targets_are_refused_with_their_column_and_row(model, rows, cause):
    with pytest.raises(DataError, match=cause):
        model.fit(*rows)


@pytest.mark.parametrize("family", ["poisson", "tweedie"])
def test_a_tariff_multiplies(family):
    rng, rows = np.random.default_rng(0), changed(X, "years", 0)
    y = Y["claims"].mask(X.index == 4, 0) * (1 if family == "poisson" else rng.gamma(5, 200, 900))
    model = PooledNBRegressor(exposure="years", special_values=CODES).fit(rows, y)
    assert model.family_ == family
    predicted = model.predict(NEW_X)
    assert model.predict(rows).sum() == pytest.approx(y.sum())
    assert model.predict(NEW_X.assign(years=7 * NEW_X["years"])) == pytest.approx(7 * predicted)
    assert model.relativities(NEW_X).prod(axis=1).to_numpy() == pytest.approx(predicted)
    factors = model.relativities().query("term == 'owner' and line == 'at'")["factor"]
    assert factors.iloc[1] / factors.iloc[0] == pytest.approx(np.exp(-0.35), abs=0.12)
    low, high = model.predict_interval(NEW_X, 0.83).T
    assert (np.r_[low, high] % 1 == 0).all() == (family == "poisson")
    assert family == "tweedie" or np.mean((low <= NEW_Y["claims"]) & (NEW_Y["claims"] <= high)) > 0.83
    with pytest.raises(OptionError, match="only under a log link"):
        PooledNBRegressor().fit(PLAIN, y).relativities()


def test_an_order_helps_on_few_rows():
    fits = (PooledNBClassifier(ordinal=flag).fit(X[:400], Y["grade"][:400]) for flag in (True, False))
    ordered, usual = (log_loss(NEW_Y["grade"].astype(str), each.predict_proba(NEW_X)) for each in fits)
    assert ordered < usual


@pytest.mark.parametrize("steps", [None, 3])
def test_ordered_labels_take_a_constraint(steps):
    bands = pd.cut(X["age"], 6, labels=list("fbdace"))
    model = PooledNBClassifier(ordinal=True, decreasing=["age"], keep=["age"], max_steps=steps)
    model.fit(X.assign(age=bands), Y["grade"])
    points = model.points(X[:6].assign(age=list("fbdace")))["age"]
    assert points.is_monotonic_decreasing and points.iloc[0] > points.iloc[-1]
    with pytest.raises(OptionError, match="no order"):
        model.fit(X.assign(age=bands.cat.as_unordered()), Y["grade"])
