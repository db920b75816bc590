"""The parsimonious procedure, and SNBSelector."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from tests.places import SAMPLES
from tests.schemes.snb import textbook
from wekaplugin import DataError, SNBClassifier, SNBSelector, load_model, read_dataset, save_model
from wekaplugin.errors import OptionError
from wekaplugin.schemes.snb import parsimony
from wekaplugin.schemes.snb.weighting.auc import weighted_auc

TOPICS = ["sport", "money", "travel"]


@pytest.fixture(scope="module")
def topics():
    frame = read_dataset("topics.arff").to_frame()
    return frame.drop(columns=TOPICS), frame[TOPICS]


@pytest.fixture(scope="module")
def selector(topics):
    return SNBSelector().fit(*topics)


def plain_auc(probabilities, y):
    scores = probabilities.round(11)  # so that rounding errors break no ties
    return sum(np.mean(y == j) * roc_auc_score(y == j, scores[:, j]) for j in range(y.max() + 1))


@given(st.integers(0, 1000), st.integers(2, 4))
def test_auc_is_scikit_learn_s_with_ties(seed, n_classes):
    random = np.random.default_rng(seed)
    y, scores = random.permutation(30) % n_classes, random.integers(5, size=(n_classes, 30)) / 4
    assert weighted_auc(scores, y) == pytest.approx(plain_auc(scores.T, y))


def test_each_step_removes_the_attribute_that_leaves_the_highest_mean_auc():
    (left, first), (right, second) = textbook.shifted_table(1, 400, 4), textbook.shifted_table(2, 400, 4, 3)
    X, labels = np.hstack([left, right, left[:, :2] + right[:, :2]]), np.column_stack([first, second])
    selector = SNBSelector(prior="classic")
    targets = selector.fit_targets(X, labels)

    def aucs(columns):
        found = []
        for target, y in zip(targets, labels.T, strict=True):
            partitions = target.training.partitions
            weights = np.isin(list(partitions), columns) * 1.0
            found.append(plain_auc(textbook.posterior(textbook.terms(partitions, X, 1 / 401), weights, y), y))
        return found

    path = selector.ranking_.argsort()[: selector.curve_.shape[1]]
    assert len(path) >= 5
    for size in range(len(path), 0, -1):
        assert selector.curve_[:, size - 1] == pytest.approx(aucs(path[:size]), abs=1e-5)
        removals = [np.mean(aucs(np.delete(path[:size], k))) for k in range(size)]
        assert removals[-1] == pytest.approx(max(removals), abs=1e-5)


def test_a_long_path_loses_little_by_retrying_only_the_best_removals(topics, selector, monkeypatch):
    monkeypatch.setattr(parsimony, "EXHAUSTIVE_SIZE", 2)
    monkeypatch.setattr(parsimony, "_RETRIED", 3)
    lazy = SNBSelector().fit(*topics)
    assert lazy.curve_.mean(axis=0) == pytest.approx(selector.curve_.mean(axis=0), abs=0.01)


def test_the_path_starts_from_the_map_subsets_and_that_of_the_concatenated_target():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=(600, 2))
    X = np.column_stack([labels, labels[:, 0] ^ labels[:, 1], np.zeros(600)]) + random.normal(
        0, 0.4, (600, 4)
    )
    selector = SNBSelector().fit(X, labels)
    assert selector.map_.tolist() == [[True, False, False, False], [False, True, False, False]]
    assert selector.get_support().tolist() == [True, True, True, False]


def test_the_rarest_tuples_of_labels_share_a_class():
    labels = np.repeat(np.column_stack(np.divmod(np.arange(40), 7)), np.arange(1, 41), axis=0)
    assert np.bincount(parsimony.joint_classes(labels)).tolist() == [*range(40, 9, -1), sum(range(1, 10))]


def test_check_values_of_the_penalty():
    assert parsimony.penalties(np.array([1, 30, 100, 737]), 30, 1000) == pytest.approx(
        [0, 0, 0.0049, 0.4998], abs=5e-5
    )


def test_the_penalty_picks_the_size(topics, selector):
    mean = selector.curve_.mean(axis=0)
    scores = {size: mean[size - 1] - ((size - 3) / 25) ** 2 for size in range(3, len(mean) + 1)}
    size = SNBSelector(free_size=3, penalty_scale=25).fit(*topics).get_support().sum()
    assert 3 < size == max(scores, key=scores.get) < len(mean)


@given(st.integers(1, 80))
def test_an_ensemble_has_ten_members_of_three_or_more_attributes(size):
    members = parsimony.deal(np.arange(size), np.random.default_rng(size))
    sizes, uses = [len(set(member)) for member in members], np.bincount(np.concatenate(members))
    assert (len(members), len(uses)) == (10, size)
    assert min(3, size) <= min(sizes) >= max(sizes) - 1
    assert uses.min() >= max(1, uses.max() - 1)
    assert size < 30 or uses.max() == 1


def test_an_ensemble_averages_its_members_probabilities():
    X, y = textbook.shifted_table(0, n_classes=3)
    training = SNBSelector().fit_targets(X, y)[0].training
    members = parsimony.deal(np.arange(8), np.random.default_rng(0))
    terms = textbook.terms(training.partitions, X, 1 / 301)
    expected = [
        textbook.posterior(terms, np.isin(training.candidates, member) * 1.0, y) for member in members
    ]
    rows = parsimony.LabelledRows(training, training.columns, y, np.arange(8))
    assert pytest.approx(np.mean(expected, axis=0)) == rows.ensemble(members).T


def test_the_planted_words_are_selected(topics, selector):
    names = set(selector.get_feature_names_out())
    assert {f"{topic}_word{i}" for topic in TOPICS for i in range(1, 6)} <= names
    assert not any(name.startswith("word") for name in names)
    assert selector.transform(topics[0].iloc[:, ::-1]).equals(topics[0].loc[:, selector.get_support()])
    assert selector.feature_importances_[selector.get_support()].sum() == pytest.approx(1)


def test_each_target_has_the_figures_of_its_own_classifier(topics, selector):
    X, labels = topics
    model = SNBClassifier().fit(X, labels["money"])
    assert np.array_equal(selector.levels_[1], model.levels_)
    assert np.array_equal(selector.weights_[1], model.weights_)
    assert np.array_equal(selector.map_[1], SNBClassifier(method="mnb").fit(X, labels["money"]).weights_)


def test_a_limit_takes_a_point_of_the_same_path_and_fill_extends_it(topics, selector):
    length = selector.curve_.shape[1]
    for options, size in [({"max_features": 4}, 4), ({"max_features": 50}, length)]:
        assert np.array_equal(SNBSelector(**options).fit(*topics).get_support(), selector.ranking_ <= size)
    filled = SNBSelector(max_features=50, fill=True).fit(*topics)
    assert np.array_equal(filled.get_support(), selector.ranking_ <= 50)
    assert filled.get_support()[selector.levels_.any(axis=0)].all()
    assert filled.curve_.shape == (3, 50)
    assert SNBSelector(max_features=999, fill=True).fit(*topics).get_support().all()


def test_threads_do_not_change_the_path():
    X, y = textbook.word_table(0, rows=10_000, planted=6, echoes=2, noise=5)
    one, three = (SNBSelector(n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 3))
    assert np.array_equal(one.ranking_, three.ranking_)
    assert np.array_equal(one.curve_, three.curve_)


def test_a_missing_label_counts_only_against_its_own_target(topics, selector):
    X, labels = topics
    holed = SNBSelector().fit(X, labels.assign(sport=labels["sport"].mask(labels.index < 300)))
    assert np.array_equal(holed.levels_[0], SNBClassifier().fit(X[300:], labels["sport"][300:]).levels_)
    assert np.array_equal(holed.levels_[1:], selector.levels_[1:])


def test_in_a_pipeline(topics):
    X, y = topics[0], topics[1]["sport"]
    pipeline = make_pipeline(SNBSelector(max_features=5), LogisticRegression()).fit(X[:700], y[:700])
    assert roc_auc_score(y[700:], pipeline.predict_proba(X[700:])[:, 1]) > 0.85
    assert all(name.startswith("sport") for name in pipeline[-1].feature_names_in_)


def test_noise_gives_an_empty_selection(tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 5))).add_prefix("x")
    save_model(SNBSelector().fit(X, np.arange(200) % 2), tmp_path / "empty.json")
    selector = load_model(tmp_path / "empty.json")
    assert selector.transform(X).shape == (200, 0)
    assert "No attribute is worth its cost" in selector.describe()


def test_bad_input_is_explained(topics):
    X, labels = topics
    with pytest.raises(DataError, match="'money' has only one class, 'none'"):
        SNBSelector().fit(X, labels.assign(money="none"))
    with pytest.raises(OptionError, match="fill needs max_features"):
        SNBSelector(fill=True).fit(X, labels)


def test_a_saved_selector_is_the_same_selector(topics, selector, tmp_path):
    save_model(selector, tmp_path / "selector.json")
    copy = load_model(tmp_path / "selector.json")
    assert copy.describe() == selector.describe()
    assert copy.transform(topics[0]).equals(selector.transform(topics[0]))
    assert copy.explain_global().effects.equals(selector.explain_global().effects)


def test_the_first_release_s_selector_still_opens():
    selector = load_model(SAMPLES / "snb-1-selector.json")
    X, _ = read_dataset("iris.arff").xy()
    assert selector.transform(X).columns.tolist() == ["petallength", "petalwidth"]
