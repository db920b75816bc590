import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference

from wekaplugin.evaluation import metrics
from wekaplugin.evaluation.catalogue import parse_names
from wekaplugin.evaluation.significance import corrected_paired_test, runs_test, two_sided
from wekaplugin.text.tables import number_format

seeds = st.integers(0, 10**6)


@given(seeds, st.integers(2, 5))
def test_class_measures_equal_scikit_learns_with_ties_weights_and_missing_targets(seed, classes):
    random = np.random.default_rng(seed)
    actual = np.r_[np.arange(classes), random.integers(classes, size=30), np.nan]
    votes = random.integers(1, 4, (len(actual), classes))
    probabilities, weights = votes / votes.sum(axis=1, keepdims=True), random.uniform(0.1, 3, len(actual))
    y, p, w = actual[:-1], probabilities[:-1], weights[:-1]

    auc = reference.roc_auc_score(np.eye(classes)[y.astype(int)], p, average="weighted", sample_weight=w)
    assert metrics.auc(actual, probabilities, weights) == pytest.approx(auc)
    assert metrics.log_loss(actual, probabilities, weights) == pytest.approx(
        reference.log_loss(y, p, sample_weight=w)
    )
    accuracy = reference.accuracy_score(y, p.argmax(axis=1), sample_weight=w)
    assert metrics.accuracy(actual, probabilities, weights) == pytest.approx(accuracy)


def test_one_class_has_no_auc_and_a_certain_mistake_a_finite_loss():
    actual, probabilities = np.zeros(2), np.array([[0.0, 1.0], [1.0, 0.0]])
    assert math.isnan(metrics.auc(actual, probabilities))
    assert metrics.log_loss(actual, probabilities) == pytest.approx(-math.log(1e-15) / 2)


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9), (1e140, 0), (1e-200, 0)])
def test_regression_scores_do_not_depend_on_units(scale, offset):
    actual, noise = np.random.default_rng(0).normal(size=(2, 50))
    plain = metrics.regression_scores(actual, actual + noise, np.ones(50), np.zeros(50))
    moved = [values * scale + offset for values in (actual, actual + noise, np.zeros(50))]
    scores = metrics.regression_scores(moved[0], moved[1], np.ones(50), moved[2])
    assert scores["correlation"] == pytest.approx(np.corrcoef(actual, actual + noise)[0, 1])
    assert (scores["rmse"] / scale, scores["rrse"]) == pytest.approx((plain["rmse"], plain["rrse"]))


def test_intervals_are_scored_by_weight_on_known_targets():
    intervals = np.array([[0.0, 2.0], [0.0, 6.0], [0.0, 99.0]])
    scores = metrics.interval_scores(np.array([1, 7, np.nan]), intervals, np.array([3.0, 1.0, 1.0]))
    assert scores == {"coverage": 0.75, "width": 3.0}


def test_t_tests_do_not_depend_on_units():
    errors = np.random.default_rng(0).uniform(size=(2, 10))
    assert runs_test(*errors * 1e-200) == pytest.approx(runs_test(*errors))
    assert corrected_paired_test(*errors * 1e-200, 0.1) == pytest.approx(corrected_paired_test(*errors, 0.1))


@given(seeds)
def test_t_tests_equal_scipys(seed):
    first, second = np.random.default_rng(seed).normal(size=(2, 10)) * [[1], [3]]
    assert runs_test(first, second[:1]) == pytest.approx(
        stats.ttest_1samp(first, second[0], alternative="less")[1]
    )
    welch = stats.ttest_ind(first, second[:6], equal_var=False, alternative="less")
    assert runs_test(first, second[:6]) == pytest.approx(welch.pvalue)
    assert two_sided(corrected_paired_test(first, second, 0)) == pytest.approx(
        stats.ttest_rel(first, second)[1]
    )


def test_t_tests_without_spread_or_repeats():
    ones = np.ones(3)
    assert math.isnan(runs_test(ones / 10, np.array([2.0])))
    assert corrected_paired_test(ones, 2 * ones, 1 / 9) == 0
    assert two_sided(corrected_paired_test(ones, ones, 1 / 9)) == 1
    assert math.isnan(runs_test(ones[:1], ones[:1]))


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([5.8578, 11.081], ["5.86", "11.08"]),
        ([0.08123, 0.1], ["0.0812", "0.1000"]),
        ([1.5e-12, 2e-12], ["1.500e-12", "2.000e-12"]),
        ([3e12, math.nan], ["3.000e+12", "-"]),
        ([0.0], ["0.00"]),
    ],
)
def test_figures_keep_three_digits_at_any_size(values, texts):
    assert list(map(number_format(values), values)) == texts


def test_commas_inside_a_weka_schemes_options_do_not_end_it():
    filtered = 'meta.FilteredClassifier -F "Remove -R 1,a"'
    text = f"lr, 1NB,{filtered},functions.MultilayerPerceptron -H 3,2,cso-nbr,LR"
    assert parse_names(text) == ["LR", "1NB", filtered, "functions.MultilayerPerceptron -H 3,2", "CSONBR"]
