"""SNBClassifier as a user meets it."""

import json
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import check_estimator

from tests.places import SAMPLES
from tests.schemes.snb import textbook
from wekaplugin import DataError, SNBClassifier, SNBSelector, load_model, read_dataset, save_model
from wekaplugin.errors import OptionError
from wekaplugin.schemes.snb.options import METHOD

every_method = pytest.mark.parametrize("method", METHOD.choices)


@pytest.fixture
def patients():
    X = pd.DataFrame(
        {
            "dose": np.r_[np.arange(40.0), [np.nan] * 20],
            "ward": pd.Categorical(["north", "south"] * 10 + ["east"] * 20 + [None] * 20),
            "bed": [f"bed {i}" for i in range(60)],
        }
    )
    return X, pd.Series(["well"] * 20 + ["ill"] * 20 + ["gone"] * 20, name="state")


@pytest.mark.parametrize("estimator", [SNBClassifier(), SNBClassifier(method="snb"), SNBSelector()], ids=repr)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_weights_undo_the_harm_of_repeated_attributes():
    X, y = textbook.shifted_table(0, rows=1500)
    X = np.column_stack([X, X[:, [2] * 10]])
    ours, plain, gaussian = (
        -cross_val_score(model, X, y, cv=3, scoring="neg_log_loss").mean()
        for model in (SNBClassifier(), SNBClassifier(method="nb"), GaussianNB())
    )
    assert ours < 0.7 * min(plain, gaussian)


@every_method
def test_neither_threads_nor_sparsity_change_the_model(method):
    X, y = textbook.word_table(0, rows=1000, noise=600, n_classes=3)
    expected = SNBClassifier(method=method).fit(X, y).predict_proba(X)
    for table, n_jobs in [(X, 3), (sparse.csr_matrix(X), 1), (sparse.coo_array(X), 2)]:
        model = SNBClassifier(method=method, n_jobs=n_jobs).fit(table, y)
        assert np.array_equal(model.predict_proba(table), expected)


def test_the_seed_matters_to_averaging_alone():
    X, y = textbook.shifted_table(0)
    for method, differs in [("snb", True), ("fractional", False)]:
        first, second = (SNBClassifier(method=method, random_state=seed).fit(X, y) for seed in (1, -2))
        assert (first.weights_ != second.weights_).any() == differs


def test_only_the_order_of_values_matters():
    X, y = textbook.shifted_table(0)
    expected = SNBClassifier().fit(X, y).predict_proba(X)
    for changed in (np.exp(5 * X), X * 1e140, X * 1e-200):
        assert np.array_equal(SNBClassifier().fit(changed, y).predict_proba(changed), expected)


def test_a_sparse_table_stays_sparse_and_unchanged():
    words, y = textbook.word_table(0, rows=20_000, echoes=1, noise=0)
    noise = sparse.random_array((20_000, 10_000), density=5e-4, random_state=np.random.default_rng(0))
    X = sparse.hstack([words, noise], format="csc")
    X.data[0] = 0
    SNBSelector().fit(words, y)  # so that compiling is not counted
    stored = X.nnz
    tracemalloc.start()
    used = np.flatnonzero(SNBClassifier().fit(X, y).weights_)
    reduced = SNBSelector().fit_transform(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 10_000 / 4  # a quarter of a byte a cell
    assert (sparse.issparse(reduced), reduced.shape, X.nnz) == (True, (20_000, 4), stored)
    assert set(range(4)) <= set(used) <= set(range(8))


def test_the_text_shows_parts_with_their_class_shares(patients):
    lines = [" ".join(line.split()) for line in SNBClassifier().fit(*patients).describe().splitlines()]
    assert "Attributes: 3 given, 2 informative, 2 used" in lines
    assert {
        "rows gone ill well",
        "missing 20 100.0% 0.0% 0.0%",
        "<= 19.5 20 0.0% 0.0% 100.0%",
        "> 19.5 20 0.0% 100.0% 0.0%",
        "{north, south} 20 0.0% 0.0% 100.0%",
        "{missing} 20 100.0% 0.0% 0.0%",
    } <= set(lines)


def test_cuts_are_printed_with_enough_digits_to_tell_the_values_apart():
    x = 1 + np.arange(40)[:, None] * 1e-8
    text = SNBClassifier().fit(x, np.arange(40) < 20).describe()
    assert x[19, 0] <= float(text.split("<= ")[1].split()[0]) < x[20, 0]


def test_new_rows_may_have_unseen_labels_and_another_column_order(patients):
    model = SNBClassifier().fit(*patients)
    new = pd.DataFrame({"bed": "new", "ward": ["west", "east", None], "dose": [3, 1e9, None]})
    assert model.predict(new).tolist() == ["well", "ill", "gone"]
    assert model.levels_[2] == 0
    assert model.feature_importances_.sum() == pytest.approx(1)


@every_method
def test_what_training_never_had_is_no_evidence(method):
    sick = np.arange(1000) < 30
    for column in (np.where(sick, "rare", "usual"), np.arange(1000.0)):
        model = SNBClassifier(method=method).fit(pd.DataFrame({"x": column}), sick)
        new = pd.DataFrame({"x": [column[0], None, "new" if column.dtype.kind == "U" else None]})
        assert model.predict_proba(new)[:, 1] == pytest.approx([0.98, 0.03, 0.03], rel=0.03)
        assert model.explain_local(new[1:]).evidence.to_numpy() == pytest.approx(0)


def test_the_first_release_s_model_takes_a_new_label_as_no_evidence():
    model = load_model(SAMPLES / "snb-1-classifier.json")
    new = pd.DataFrame({a.name: ["new" if a.is_nominal else np.nan] for a in model.attributes_})
    evidence = model.explain_local(new).evidence
    labelled = [a.name for a in model.attributes_ if a.is_nominal and a.name in evidence]
    assert labelled
    assert evidence[labelled].to_numpy() == pytest.approx(0)


@every_method
def test_a_whole_weight_is_so_many_copies(method):
    X, y = textbook.shifted_table(0)
    weights = np.random.default_rng(0).integers(4, size=len(y))
    copied = SNBClassifier(method=method).fit(X.repeat(weights, axis=0), y.repeat(weights))
    for cells in (X, sparse.csr_array(X)):
        weighted = SNBClassifier(method=method).fit(cells, y, sample_weight=weights)
        assert np.array_equal(weighted.predict_proba(X), copied.predict_proba(X))


@pytest.mark.parametrize("scale", [1e-9, 0.1, 1.37])
def test_fractional_weights_give_the_weighted_shares(scale):
    x, y = np.arange(2000) % 2, np.random.default_rng(0).random(2000) < np.tile([0.1, 0.6], 1000)
    weights = np.where(y, 2.5, 1) * scale
    shares = [np.average(y[x == value], weights=weights[x == value]) for value in (0, 1)]
    model = SNBClassifier(method="nb").fit(x[:, None], y, weights)
    assert model.predict_proba([[0], [1]])[:, 1] == pytest.approx(shares, abs=0.02)


def test_huge_weights_get_bounded_memory(monkeypatch):
    monkeypatch.setattr("wekaplugin.schemes.snb.modl.copies._MOST_ROWS", 400)
    model = SNBClassifier().fit([[0], [1]] * 2, list("aabb"), [1e12, 1e12, 2e12, 4e12])
    assert model.bayes_.class_sizes.tolist() == [100, 300]
    with pytest.raises(DataError, match="not negative"):
        model.fit([[0], [1]], ["a", "b"], [1, -1])


@every_method
def test_without_an_informative_attribute_every_row_gets_the_class_shares(method):
    X = np.column_stack([np.ones(100), np.full(100, np.nan), np.arange(100) // 4])
    model = SNBClassifier(method=method, max_features=2).fit(X, np.arange(100) % 4 == 0)
    assert model.predict_proba(X[:2]) == pytest.approx(np.array([[0.75, 0.25]] * 2), abs=0.002)
    assert "No attribute is worth its cost" in model.describe()
    assert not model.feature_importances_.any()


@every_method
@pytest.mark.parametrize("rows", [1, 5])
def test_one_class_is_always_predicted(method, rows):
    model = SNBClassifier(method=method).fit(np.arange(rows)[:, None], ["only"] * rows)
    assert model.predict_proba([[7]]) == pytest.approx(1)
    assert "There is only one class" in model.describe()


@every_method
def test_a_class_of_one_row_and_rows_without_a_class(method):
    y = pd.Series(["low"] * 30 + ["odd"] + ["high"] * 30 + [None] * 5)
    model = SNBClassifier(method=method).fit(np.arange(66)[:, None], y)
    assert model.classes_.tolist() == ["high", "low", "odd"]
    assert model.predict([[0], [65]]).tolist() == ["low", "high"]
    assert model.predict_proba([[0], [65]]).min() > 0


def test_bad_input_is_explained():
    X, y = textbook.shifted_table(0)
    for estimator in (SNBClassifier(), SNBSelector()):
        with pytest.raises(DataError, match=r"'price' is continuous.*CSONBRegressor"):
            estimator.fit(X, pd.Series(X[:, 0], name="price"))
    with pytest.raises(OptionError, match="method must be fractional or snb"):
        SNBClassifier(method="best").fit(X, y)
    with pytest.raises(DataError, match=r"300 classes in 300 rows.*an identifier"):
        SNBClassifier().fit(X, pd.Series(range(300), dtype="category"))


@every_method
def test_a_saved_model_is_the_same_model(method, patients, tmp_path):
    X, y = patients
    model = SNBClassifier(method=method).fit(X, y)
    save_model(model, tmp_path / "model.json")
    for copy in (load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))
        assert (copy.describe(), copy.predict(X).tolist()) == (model.describe(), y.tolist())


@pytest.mark.filterwarnings("ignore:.*the names are on line 3")
def test_the_first_release_s_model_still_opens():
    X, y = read_dataset("penguins.csv").xy("Species")
    model = load_model(SAMPLES / "snb-1-classifier.json")
    expected = json.loads((SAMPLES / "snb-1-probabilities.json").read_text())
    assert model.predict_proba(X[::80]) == pytest.approx(np.array(expected))
    assert model.score(X, y) > 0.95


def test_a_surveys_weights_do_not_make_noise_informative():
    rng = np.random.default_rng(0)
    model = SNBClassifier().fit(rng.random((300, 3)), rng.integers(2, size=300), rng.integers(200, 900, 300))
    assert model.n_features_used_ == 0
