"""The subset search, its averaging and the optimised weights, against plain versions."""

import itertools
import math

import numpy as np
import pytest
from scipy import sparse

from tests.schemes.snb import textbook
from wekaplugin import SNBClassifier, read_dataset
from wekaplugin.schemes.snb.bayes import WeightedBayes
from wekaplugin.schemes.snb.modl.columns import ColumnReader
from wekaplugin.schemes.snb.modl.partition import Intervals
from wekaplugin.schemes.snb.modl.preparation import prepare
from wekaplugin.schemes.snb.training import FRACTIONAL_SMOOTHING, PRICE_SHARE, Training
from wekaplugin.schemes.snb.weighting import sweep
from wekaplugin.schemes.snb.weighting.evidence import Evidence
from wekaplugin.schemes.snb.weighting.fractional import RIDGE
from wekaplugin.schemes.snb.weighting.subsets import SubsetCost, hedged_loss, most_probable


def trained(X, y):
    """Our training state, and the plain terms of its attributes."""
    columns = ColumnReader(sparse.csr_array(X))
    training = Training(columns, y, prepare(columns, np.zeros(X.shape[1], bool), y, "classic"), 1, 1)
    return training, textbook.terms(training.partitions, X, 1 / (len(y) + 1))


def test_check_values_on_iris():
    cells = read_dataset("iris.arff").values
    train = cells[~np.isin(np.arange(150) % 10, (0, 3, 7))]
    y, sizes = train[:, 4].astype(np.intp), np.full(3, 35)
    partitions = {
        2: Intervals(np.array([[35, 0, 0], [0, 35, 4], [0, 0, 31]]), 0, 1, np.array([2.4, 4.95]), False),
        3: Intervals(np.array([[35, 0, 0], [0, 35, 3], [0, 0, 32]]), 0, 1, np.array([0.7, 1.65]), False),
    }
    evidence = Evidence.of(ColumnReader(train[:, :4]), partitions, sizes, 1 / 106)
    khiops = np.array([0.640625, 0.734375])
    losses = [
        hedged_loss(evidence, np.array(weights, float), y) for weights in ([0, 0], [0, 1], [1, 1], khiops)
    ]
    assert losses == pytest.approx([115.354290, 10.815026, 0.695473, 1.884685], abs=1e-6)

    problem = SubsetCost(evidence, y, 4)
    assert most_probable(problem, np.array([0.6, 0.7]), seed=1).all()
    assert problem.empty_cost * (1 - problem.compression(np.arange(2), 2)) == pytest.approx(
        4.607496, abs=1e-6
    )

    model = WeightedBayes(sizes, partitions, khiops, 1 / 106, hedged=True)
    probabilities = np.exp(model.model().log_probabilities(cells[[50], :4]))
    assert probabilities[0] == pytest.approx([0.001577, 0.957511, 0.040912], abs=2e-6)


@pytest.mark.parametrize("n_classes", [2, 3, 6])
@pytest.mark.parametrize("seed", range(2))
def test_the_map_subset_is_the_cheapest_of_all(seed, n_classes):
    X, y = textbook.shifted_table(seed, n_classes=n_classes)
    training, terms = trained(X, y)
    subsets = list(itertools.product([False, True], repeat=len(terms)))
    costs = [textbook.subset_cost(terms, flags, y, 8) for flags in subsets]
    assert tuple(training.map_subset) == subsets[np.argmin(costs)]
    merit = training.merit(training.candidates[training.map_subset].tolist())
    assert merit == pytest.approx(1 - min(costs) / costs[0])


@pytest.mark.parametrize(
    ("table", "tolerance"),
    [
        (textbook.shifted_table(0), 1e-4),
        (textbook.shifted_table(1, n_classes=4), 1e-4),
        (textbook.word_table(0, rows=1500, planted=3, echoes=5, noise=0), 1e-3),
    ],
)
def test_weights_average_every_subset_tried(table, tolerance):
    X, y = table
    training, terms = trained(X, y)
    starts = np.random.default_rng(1).spawn(math.ceil(math.log2(X.size)))
    tried = [trial for random in starts for trial in textbook.tried_subsets(terms, y, X.shape[1], random)]
    flags, costs = map(np.array, zip(*tried, strict=True))
    credits = np.maximum(0, 1 - costs / textbook.subset_cost(terms, np.zeros(len(terms)), y, X.shape[1]))
    expected = training.by_column(credits @ flags / credits.sum())
    expected[expected < 1 / (len(y) + 1)] = 0
    assert SNBClassifier(method="snb", prior="classic").fit(X, y).weights_ == pytest.approx(
        expected, abs=tolerance
    )


@pytest.mark.parametrize("n_classes", [2, 4])
def test_estimated_trials_are_close_and_change_no_decision(n_classes):
    X, y = textbook.word_table(1, rows=5000, n_classes=n_classes)
    training, terms = trained(X, y)
    problem = training.subset_cost
    state, parts = sweep.empty_state(problem.evidence, y), sweep.parts_of(problem.evidence)
    order = np.arange(len(terms))
    costs, kept = sweep.try_each(order, 1, parts, state, problem.size_costs, problem.empty_cost, 0.01)
    flags, best, errors = np.zeros(len(terms), bool), problem.empty_cost, []
    for k in order:
        flags[k] = True
        exact = textbook.subset_cost(terms, flags, y, X.shape[1])
        errors.append(abs(costs[k] / exact - 1))
        flags[k] = exact < best - 0.01
        best = exact if flags[k] else best
    assert np.array_equal(kept, flags)
    assert np.array(errors)[kept].max() < 1e-11 < max(errors) < 1e-3


def test_hundreds_of_strong_attributes_do_not_overflow_a_pass():
    y = np.arange(200) % 3
    X = np.tile(y[:, None] == np.arange(3), 100) * 1.0
    training, terms = trained(X, y)
    problem = training.subset_cost
    state, parts = sweep.empty_state(problem.evidence, y), sweep.parts_of(problem.evidence)
    order = np.argsort(np.arange(300) % 3, kind="stable")
    costs, kept = sweep.try_each(order, 1, parts, state, problem.size_costs, problem.empty_cost, -1e9)
    assert kept.all()
    assert costs[-1] == pytest.approx(textbook.subset_cost(terms, np.ones(300), y, 300))


def test_the_map_subset_has_the_originals_and_not_their_echoes():
    X, y = textbook.word_table(0, rows=8000, planted=10, echoes=15)
    assert np.flatnonzero(SNBClassifier(method="mnb").fit(X, y).weights_).tolist() == list(range(10))


@pytest.mark.parametrize("n_classes", [2, 5])
def test_no_small_step_improves_the_optimised_weights(n_classes):
    X, y = textbook.shifted_table(3, rows=500, columns=12, n_classes=n_classes)
    training, _ = trained(X, y)
    terms = textbook.terms(training.partitions, X, FRACTIONAL_SMOOTHING)
    descriptions = [
        textbook.interval_head(500, len(partition.counts))
        + sum(math.log(math.comb(size + n_classes - 1, size)) for size in partition.counts.sum(axis=1))
        for partition in training.partitions.values()
    ]
    prices = PRICE_SHARE * (math.log(12) + np.array(descriptions))

    def cost(weights):
        own = textbook.posterior(terms, weights, y)[np.arange(500), y]
        return -np.log(own).sum() + prices @ weights + RIDGE * weights @ weights

    model = SNBClassifier(prior="classic").fit(X, y)
    weights = model.weights_[training.candidates]
    steps = 0.003 * np.vstack([np.eye(len(weights)), -np.eye(len(weights))])
    assert min(cost(np.clip(weights + step, 0, 1)) for step in steps) >= cost(weights) - 1e-9
    assert model.predict_proba(X) == pytest.approx(textbook.posterior(terms, weights, y))


def test_nb_uses_every_informative_attribute_and_1nb_the_best():
    X, y = textbook.shifted_table(0, n_classes=3)
    training, terms = trained(X, y)
    best = np.arange(len(terms)) == training.levels.argmax()
    for method, weights in [("nb", np.ones(len(terms))), ("1nb", best * 1.0)]:
        expected = (301 * textbook.posterior(terms, weights, y) + 0.5 / 3) / 301.5
        model = SNBClassifier(method=method, prior="classic").fit(X, y)
        assert model.predict_proba(X) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["fractional", "snb", "mnb"])
def test_a_limit_keeps_different_attributes_and_refits_them(method):
    X, y = textbook.word_table(0, planted=6, echoes=3)
    X = np.column_stack([X, X[:, :6]])
    model = SNBClassifier(method=method, max_features=4).fit(X, y)
    used = np.flatnonzero(model.weights_)
    originals = used % (X.shape[1] - 6)
    assert len(set(originals)) == 4
    assert originals.max() < 6
    assert model.weights_[used].min() > 0.6
