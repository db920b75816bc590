"""PooledNBClassifier as a user meets it, and scikit-learn's checks of both estimators."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import check_estimator

from tests.schemes.pooled.generated import outcomes, rmse, visits
from wekaplugin import PooledNBClassifier, PooledNBRegressor, load_model, save_model
from wekaplugin.gam import policy

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_it_finds_the_true_chances():
    X, _, chances = outcomes(2000, 1)
    known = X["dose"].notna()
    found = PooledNBClassifier().fit(*outcomes(3000, 0)[:2]).predict_proba(X[known])[:, 1]
    assert rmse(found, chances[known]) < 0.06


def test_it_is_nearly_as_good_as_logistic_regression_where_that_is_the_truth():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 5))
    y = (X @ rng.normal(size=(5, 4)) + rng.gumbel(size=(4000, 4))).argmax(axis=1)
    ours, theirs = (
        log_loss(y[800:], model.fit(X[:800], y[:800]).predict_proba(X[800:]))
        for model in (PooledNBClassifier(), LogisticRegression())
    )
    assert ours < 1.03 * theirs


def test_the_total_speaks_for_the_positive_class():
    X, y, _ = outcomes(500, 0)
    well, ill = PooledNBClassifier().fit(X, y), PooledNBClassifier(positive="ill").fit(X, y)
    np.testing.assert_allclose(ill.points(X), -well.points(X), atol=1e-4)
    np.testing.assert_allclose(ill.predict_proba(X), well.predict_proba(X), atol=1e-4)
    assert "probability of ill" in ill.describe()


def test_sparse_cells_give_the_same_model_as_dense_ones():
    X = sparse.random_array((400, 30), density=0.2, random_state=0).tocsr()
    y = (X @ np.r_[3, -3, 2, np.zeros(27)] + np.random.default_rng(0).logistic(size=400) / 3) > 0
    dense = PooledNBClassifier().fit(X.toarray(), y).predict_proba(X.toarray())
    np.testing.assert_array_equal(PooledNBClassifier().fit(X, y).predict_proba(X), dense)


def test_the_slots_do_not_change_the_result():
    X = outcomes(400, 0)[0]
    y = pd.qcut(X["age"] + 5 * X["noise0"], 4, labels=False)
    np.testing.assert_array_equal(*(PooledNBClassifier(n_jobs=n).fit(X, y).predict_proba(X) for n in (1, 3)))


def test_separable_classes_get_sure_but_finite_odds():
    X = np.random.default_rng(0).normal(size=(600, 2))
    model = PooledNBClassifier().fit(X[:300], X[:300, 0] > 0)
    assert model.score(X[300:], X[300:, 0] > 0) > 0.98
    assert -200 < model.predict_log_proba([[2, 0]])[0, 0] < -4


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1]], ["a"]),
        ([[1], [2], [3]], ["a", "a", "a"]),
        ([[1], [2], [3]], ["a", "a", "b"]),
        ([[1], [2], [3]], ["a", "b", "c"]),
        ([[1, np.nan]] * 4, ["a", "b", "b", "b"]),
        ([[k] for k in range(41)], ["a"] * 20 + ["b"] * 20 + ["c"]),
    ],
)
def test_degenerate_tables(X, y, tmp_path):
    save_model(PooledNBClassifier().fit(X, y), tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    chances = model.predict_proba(X)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert chances[np.arange(len(y)), model.classes_.searchsorted(y)].mean() >= 0.99 / len(set(y))
    assert "PooledNB" in model.describe() and len(model.explain_local(X).rows) == len(y)


def test_screening_a_wide_table_of_noise_finds_nothing(monkeypatch):
    monkeypatch.setattr(policy, "MOST_ATTRIBUTES", 200)
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 3000)), rng.random(300) < 0.5
    model = PooledNBClassifier().fit(X[:100], y[:100])
    assert log_loss(y[100:], model.predict_proba(X[100:])) < 0.75


def test_a_rare_class_in_a_long_table_keeps_its_share(monkeypatch):
    monkeypatch.setattr(policy, "MOST_SAMPLED", 1000)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30_000, 2))
    y = 2 * X[:, 0] + rng.logistic(size=30_000) > 6
    chances = PooledNBClassifier().fit(X, y).predict_proba(X)[:, 1]
    assert chances.mean() == pytest.approx(y.mean(), rel=0.1)
    assert log_loss(y, chances) < 1.02 * log_loss(y, 1 / (1 + np.exp(6 - 2 * X[:, 0])))


def test_groups_keep_it_from_learning_the_patients():
    (X, y), (new_X, new_y) = visits(30, 0), visits(300, 1)
    plain, grouped = (
        log_loss(new_y > 0, PooledNBClassifier().fit(X, y > 0, groups=groups).predict_proba(new_X))
        for groups in (None, np.arange(300) // 10)
    )
    assert grouped < 0.58 < 0.9 * plain


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [PooledNBRegressor(), PooledNBClassifier()], ids=["numbers", "classes"])
def test_scikit_learn_checks(estimator):
    reason = "outside a table of counts, a weight is not so many copies of its row"
    expected = {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}
    results = check_estimator(estimator, expected_failed_checks=expected, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
