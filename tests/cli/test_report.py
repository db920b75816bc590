"""The public figures: each must draw the numbers that the model or scikit-learn gives."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import auc, confusion_matrix, roc_auc_score

from wekaplugin import CSONBClassifier, CSONBRegressor, NBRegressor, SNBClassifier, SNBSelector, plots
from wekaplugin.errors import OptionError
from wekaplugin.report.plots.style import label

RANDOM = np.random.default_rng(0)
ODD = r"cost $x$ per \frac{"
X = pd.DataFrame(
    {
        ODD: RANDOM.normal(size=200),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(RANDOM.integers(0, 900, 200), "D"),
        "kind": RANDOM.choice(["$a$", "_b"], 200),
    }
)
Y = (4 * X[ODD] + 5 * (X["kind"] == "_b") + X["day"].dt.year * 2 + RANDOM.normal(size=200)).rename(
    "price ($)"
)
CLASSES = pd.qcut(Y, 3, labels=["$low$", "_middle", "high"]).astype(str)


@pytest.fixture(scope="module")
def regressor():
    return CSONBRegressor(max_iter=30, swarm_size=20).fit(X, Y)


@pytest.fixture(scope="module")
def classifier():
    return SNBClassifier().fit(X, CLASSES)


def drawn(figure):
    """Its axes, after a real rendering, which is when matplotlib would trip over a name."""
    figure.savefig(io.BytesIO(), format="svg")
    assert all(axes.get_xlabel() for axes in figure.axes)
    return figure.axes


def test_effects_and_importances_are_the_tables(regressor):
    explanation = regressor.explain_global()
    curve, bars, days = drawn(plots.effects(regressor, [ODD, "kind", "day"]))
    lines = dict(list(explanation.effects.groupby("attribute")))
    np.testing.assert_array_equal(curve.lines[-1].get_xydata(), lines[ODD][["value", "effect"]])
    np.testing.assert_array_equal([bar.get_width() for bar in bars.patches], lines["kind"]["effect"])
    assert "2021" in [text.get_text() for text in days.get_xticklabels()]
    assert curve.get_ylim() == days.get_ylim()
    (axes,) = drawn(plots.importances(regressor))
    np.testing.assert_array_equal(
        [bar.get_width() for bar in axes.patches], explanation.importances["importance"]
    )


def test_evidence_is_that_of_the_chosen_row(regressor):
    local = regressor.explain_local(X[4:5])
    for axes, table in zip(
        drawn(plots.evidence(regressor, X, row=4)), (local.shifts, local.evidence), strict=True
    ):
        np.testing.assert_allclose(sorted(bar.get_width() for bar in axes.patches), sorted(table.iloc[0]))


def test_the_search_is_drawn_over_the_real_rows(regressor):
    (axes,) = drawn(plots.surrogates(regressor, X, Y, ODD))
    real, evolved = (points.get_offsets() for points in axes.collections)
    np.testing.assert_array_equal(real, np.c_[X[ODD], Y])
    is_filled = axes.collections[1].get_facecolors()[:, 2] < 1
    assert is_filled.any()
    np.testing.assert_array_equal(evolved[is_filled], regressor.surrogates_[[ODD, Y.name]][is_filled])
    np.testing.assert_array_equal(
        drawn(plots.convergence(regressor))[0].lines[0].get_ydata(), regressor.history_
    )


def test_predictions_against_actual(regressor, classifier):
    (axes,) = drawn(plots.predictions(regressor, X, Y))
    np.testing.assert_array_equal(axes.collections[0].get_offsets(), np.c_[Y, regressor.predict(X)])
    actual = CLASSES.where(X.index > 4, "unseen")
    (axes,) = drawn(plots.predictions(classifier, X, actual))
    counts = confusion_matrix(actual, classifier.predict(X))
    assert [int(text.get_text()) for text in axes.texts] == list(counts[counts > 0])


def test_roc_curves_enclose_the_auc(classifier):
    for k, axes in enumerate(drawn(plots.roc(classifier, X, CLASSES))):
        expected = roc_auc_score(CLASSES.eq(classifier.classes_[k]), classifier.predict_proba(X)[:, k])
        assert auc(*axes.lines[-1].get_data()) == pytest.approx(expected)
        assert axes.get_legend().get_texts()[0].get_text().endswith(f"{expected:.3f}")
    assert k == 2


def test_intervals_show_each_class_share(classifier):
    (axes,) = drawn(plots.effects(classifier, ["kind"]))
    shares = np.reshape([bar.get_width() for bar in axes.patches], (3, 2)).T
    expected = pd.crosstab(X["kind"], CLASSES, normalize="index")
    np.testing.assert_allclose(np.sort(shares, axis=0), np.sort(expected, axis=0))


def test_a_selector_has_a_curve_and_effects_for_each_target():
    selector = SNBSelector().fit(X, pd.DataFrame({"size": CLASSES, "late": X["day"] > "2021"}))
    mean, _, late = drawn(plots.auc_curve(selector))
    np.testing.assert_array_equal(mean.lines[0].get_ydata(), selector.curve_.mean(axis=0))
    np.testing.assert_array_equal(late.lines[0].get_ydata(), selector.curve_[1])
    assert [axes.get_title("left") for axes in drawn(plots.effects(selector, target="late"))] == ["day"]


def test_a_comparison_marks_the_mean():
    (axes,) = drawn(plots.comparison({"ours": [1, 2, 6], "theirs": 4}))
    assert [line.get_xdata()[0] for line in axes.lines if line.get_marker() == "o"] == [3, 4]


@pytest.mark.parametrize("scale", [1e-12, 1e40])
def test_extreme_values_and_dates_can_be_drawn(scale):
    days = pd.Series(np.array(["1900-01-01", "9999-12-31"] * 100, "datetime64[s]"))
    inputs = pd.DataFrame({"size": X[ODD] * scale, "end": days, "empty": np.nan})
    model = CSONBClassifier(max_iter=2, swarm_size=4).fit(inputs, CLASSES)
    assert len(drawn(plots.effects(model))) >= 2
    assert len(drawn(plots.surrogates(model, inputs, CLASSES, list(inputs)))) == 3


def test_a_plot_that_does_not_apply_says_why(regressor, classifier):
    for draw, message in [
        (lambda: plots.convergence(classifier), "needs CSONBRegressor"),
        (lambda: plots.roc(regressor, X, Y), "needs a classifier"),
        (lambda: plots.effects(regressor, ["absent"]), "nothing named 'absent'"),
        (lambda: plots.effects(NBRegressor().fit(X, 0 * Y)), "no effect to draw"),
        (lambda: plots.surrogates(regressor, X, Y, []), "no attribute"),
        (lambda: plots.evidence(regressor, X, row=200), "no row 200"),
    ]:
        with pytest.raises(OptionError, match=message):
            draw()


def test_long_names_keep_both_ends():
    assert label("Temperature at the inlet of reactor 7", 24) == "Temperature at…eactor 7"
    assert label("温度" * 10, 10) == "温度温…度"
    assert label("one two three four", 10, lines=2) == "one two\nthree four"
