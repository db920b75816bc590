"""MODL costs, intervals and groups, against check values, exact searches and Khiops."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.places import ROOT
from tests.schemes.snb import textbook
from wekaplugin import SNBClassifier, read_dataset
from wekaplugin.schemes.snb.modl import preparation
from wekaplugin.schemes.snb.modl.columns import MISSING, ColumnReader
from wekaplugin.schemes.snb.modl.costs import ClassicPrior, RefinedPrior, bounded_code_lengths, log_groupings
from wekaplugin.schemes.snb.modl.preparation import prepare

seeds = st.integers(0, 2**32 - 1)


def partitions(X, y, prior="classic", nominal=False):
    return prepare(ColumnReader(X), np.full(X.shape[1], nominal), np.asarray(y), prior).partitions


def partition(x, y, prior="classic", nominal=False):
    return partitions(np.array(x, float)[:, None], y, prior, nominal).get(0)


def random_column(seed, n_values, n_classes, rows, stretch=1):
    """Each `stretch` of neighbouring values has class shares of its own."""
    random = np.random.default_rng(seed)
    x = random.integers(n_values, size=rows)
    shares = random.dirichlet(np.full(n_classes, 0.6), n_values)[x // stretch]
    y = (random.random((rows, 1)) > shares.cumsum(axis=1)).sum(axis=1)
    y[:n_classes] = range(n_classes)
    return x, y


@pytest.mark.parametrize(
    ("table", "n_attributes", "n_values", "classic", "granularity", "n_atoms", "refined"),
    [
        ("4 0; 0 4", 1, None, (7.495542, 8.525161), 1, 2, (4.448698, 7.138867)),
        ("35 0 0; 0 35 3; 0 0 32", 4, None, (41.827649, 123.801103), 4, 16, (39.538530, 119.840290)),
        ("25 1 1; 9 14 1; 1 20 33", 4, None, (92.702440, 123.801103), 2, 4, (85.598680, 119.840290)),
        ("5127 361; 1716 275; 13192 3501; 319 126; 1805 1013; 3172 2457; 720 405", 14, None,
         (17495.387401, 18778.456857), 5, 32, (17453.476170, 18768.710345)),
        ("8473 6911; 7928 901; 5274 66; 3359 224; 1017 36", 14, 6,
         (14874.917029, 18769.808957), 5, 6, (14882.578708, 18768.710345)),
        ("24525 7867; 1182 81; 344 190", 14, 42,
         (18665.636510, 18771.754868), 10, 28, (18656.812126, 18768.710345)),
    ],
)  # fmt: skip
def test_check_values_of_costs(table, n_attributes, n_values, classic, granularity, n_atoms, refined):
    counts = np.array([row.split() for row in table.split(";")], int)
    for kind, atoms, expected in [(ClassicPrior, n_values, classic), (RefinedPrior, n_atoms, refined)]:
        prior = kind(counts.sum(), n_attributes, counts.shape[1])
        if n_values:
            heads = prior.group_heads(granularity, atoms, len(counts))
        else:
            heads = prior.interval_heads(granularity)
        cost = heads[len(counts) - 1] + prior.parts_cost(counts)
        null_cost = heads[0] + prior.parts_cost(counts.sum(axis=0, keepdims=True))
        assert (cost, null_cost) == pytest.approx(expected, abs=1e-6)


def test_check_values_of_codes():
    assert np.exp([log_groupings(4, 2)[-1], log_groupings(10, 3)[-1]]) == pytest.approx([8, 9842])
    assert log_groupings(100, 3)[-1] == pytest.approx(108.069469, abs=1e-6)
    assert bounded_code_lengths(3)[0] == pytest.approx(0.536675, abs=1e-6)
    assert bounded_code_lengths(16)[4] == pytest.approx(3.396689, abs=1e-6)


@given(st.integers(1, 60))
def test_groupings_are_sums_of_stirling_numbers(n_values):
    expected = [np.log(float(textbook.groupings(n_values, most))) for most in range(1, n_values + 1)]
    assert log_groupings(n_values, n_values) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("prior", "level"), [("classic", 0.120774), ("refined", 0.376834)])
def test_eight_rows_are_cut_in_the_middle(prior, level):
    found = partition(range(1, 9), [0] * 4 + [1] * 4, prior)
    assert (found.cuts.tolist(), found.level) == ([4.5], pytest.approx(level, abs=1e-6))


@given(seeds, st.integers(2, 30), st.integers(2, 4), st.integers(8, 300))
def test_few_values_get_the_best_intervals(seed, n_values, n_classes, rows):
    x, y = random_column(seed, n_values, n_classes, rows, stretch=1 + seed % 4)
    counts, found = textbook.value_counts(x, y), partition(x, y)
    cost = found.cost if found else textbook.interval_head(rows, 1) + textbook.part_cost(counts.sum(axis=0))
    assert cost == pytest.approx(textbook.best_interval_cost(counts))
    if found:
        assert np.array_equal(found.counts, textbook.value_counts(found.locate(x), y))


def test_many_values_nearly_always_get_the_best_intervals():
    excess = []
    for seed in range(10):
        x, y = random_column(seed, 160, 2 + seed % 2, 900, stretch=16)
        excess.append(partition(x, y).cost / textbook.best_interval_cost(textbook.value_counts(x, y)) - 1)
    assert -1e-9 < min(excess) <= max(excess) < 0.002
    assert np.mean(np.array(excess) < 1e-9) >= 0.9


def test_hundreds_of_intervals_are_all_found():
    x = np.arange(12_000)
    assert partition(x, x // 40 % 2).cuts.tolist() == (np.arange(40, 12_000, 40) - 0.5).tolist()


@given(seeds, st.integers(2, 3))
def test_refined_intervals_are_the_best_over_all_granularities(seed, n_classes):
    """With 32 distinct values, the atoms at each granularity are equal runs."""
    _, y = random_column(seed, 4, n_classes, 32)
    y = y[np.argsort(y + np.random.default_rng(seed).normal(0, 0.4, 32))]
    null_cost = np.log(2) + textbook.part_cost(np.bincount(y))
    costs = [
        cost + textbook.refined_interval_head(32, parts, g, 1)
        for g in range(1, 6)
        for parts, cost in enumerate(
            textbook.cheapest_parts(textbook.value_counts(np.arange(32) >> 5 - g, y)), 1
        )
        if parts > 1
    ]
    found = partition(range(32), y, "refined")
    assert (found.cost if found else null_cost) == pytest.approx(min(null_cost, *costs))


@pytest.mark.parametrize(("n_classes", "least_exact"), [(2, 1), (3, 0.97), (5, 0.97)])
def test_groups_against_exhaustive_search(n_classes, least_exact):
    excess = []
    for seed in range(100):
        x, y = random_column(seed, 2 + seed % 6, n_classes, 20 + 2 * seed)
        counts, found = textbook.value_counts(x, y), partition(x, y, nominal=True)
        null_cost = textbook.group_head(len(counts), 1) + textbook.part_cost(counts.sum(axis=0))
        excess.append((found.cost if found else null_cost) / textbook.best_group_cost(counts) - 1)
        assert not found or np.array_equal(found.counts, textbook.value_counts(found.locate(x), y))
    assert -1e-9 < min(excess) <= max(excess) < 0.01
    assert np.mean(np.array(excess) < 1e-9) >= least_exact


@pytest.mark.parametrize("prior", ["classic", "refined"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_many_labels_are_grouped_but_an_identifier_is_dropped(prior, n_classes):
    random = np.random.default_rng(0)
    x = random.integers(500, size=10_000)
    y = np.where(random.random(len(x)) < 0.9, x % n_classes, random.integers(n_classes, size=len(x)))
    found = partition(x, y, prior, nominal=True)
    assert np.array_equal(found.groups, np.arange(500) % n_classes)
    assert partition(range(len(y)), y, prior, nominal=True) is None


def test_levels_are_at_least_those_of_khiops():
    """The file has the Levels of Khiops 11.0.1, whose search is less thorough, on seven rows in ten."""
    data = read_dataset("iris.arff")
    X, y = data.take(np.flatnonzero(~np.isin(np.arange(len(data)) % 10, (0, 3, 7)))).separate()
    reference = pd.read_csv(ROOT / "benchmarks" / "khiops-levels.csv").query("dataset == 'iris'")
    assert X.names == reference["attribute"].tolist()
    for prior, column in [("refined", "level"), ("classic", "classic_level")]:
        surplus = SNBClassifier(prior=prior).fit(X, y).levels_ - reference[column]
        assert surplus.min() > -1e-5
        assert surplus.abs().median() < 1e-5


@pytest.mark.parametrize("prior", ["guarded", "refined"])
@pytest.mark.parametrize("rows", [40, 1000])
@pytest.mark.parametrize("kind", ["normal", "rare word", "two labels", "five labels"])
def test_under_one_percent_of_noise_has_a_level(prior, rows, kind):
    random = np.random.default_rng(1)
    X = random.normal(size=(rows, 400))
    X = {"normal": X, "rare word": X > 2, "two labels": X > 0, "five labels": np.floor(X * 100) % 5}[kind]
    y = random.permutation(rows) % 2
    assert len(partitions(X.astype(float), y, prior, nominal="labels" in kind)) < 4


def test_the_guard_also_holds_in_narrow_tables():
    X, y = np.random.default_rng(0).integers(2, size=(100, 1000)).astype(float), np.arange(100) % 2
    found = {
        prior: sum(len(partitions(table, y, prior, nominal=True)) for table in np.hsplit(X, 100))
        for prior in ("guarded", "classic")
    }
    assert found["guarded"] < 10 < found["classic"]


@pytest.mark.parametrize("kind", ["shift", "spread", "island", "word"])
def test_the_screen_loses_no_clear_attribute(kind, monkeypatch):
    random = np.random.default_rng(2)
    y = (random.random((600, 1)) < 0.3).astype(int)
    X, strength = random.normal(size=(600, 120)), np.linspace(0, 1, 120)
    X = {
        "shift": X + 0.8 * strength * y,
        "spread": X * (1 + 1.2 * strength * y),
        "island": np.where(random.random(X.shape) < 0.15 * strength * y, 0.3 + X / 1000, X),
        "word": (X + strength * y > 1.8) * 1.0,
    }[kind]
    screened = partitions(X, y.ravel())
    monkeypatch.setattr(preparation, "SCREENED_WIDTH", 1000)
    searched = partitions(X, y.ravel())
    assert 20 < len(searched) < 100
    assert all(screened[column].cost == searched[column].cost for column in screened)
    assert [column for column in searched.keys() - screened.keys() if searched[column].gain > 1] == []


@given(seeds, st.booleans(), st.sampled_from(["classic", "refined"]))
def test_sparse_and_dense_tables_give_the_same_partitions(seed, nominal, prior):
    X, y = textbook.shifted_table(seed, rows=120, columns=4, n_classes=3)
    X = np.abs(X.round()) if nominal else X.round()
    X[::7, 1] = np.nan
    dense, thin = (partitions(table, y, prior, nominal) for table in (X, sparse.csr_array(X)))
    assert {k: (p.cost, p.counts.tolist()) for k, p in dense.items()} == {
        k: (p.cost, p.counts.tolist()) for k, p in thin.items()
    }


def test_missing_values_stand_alone_or_join_the_lowest_interval():
    x = [np.nan] * 20 + list(range(40))
    alone = partition(x, [0] * 20 + [1] * 40)
    assert alone.locate(np.array([MISSING, -1e150, 5])).tolist() == [0, 1, 1]
    assert partition(x, [0] * 40 + [1] * 20).cuts.tolist() == [19.5]


def test_a_cut_separates_neighbouring_doubles():
    low = np.nextafter(1, 2)
    x = np.repeat([low, np.nextafter(low, 2)], 20)
    assert partition(x, (x > low) * 1).locate(x).tolist() == [0] * 20 + [1] * 20


@given(st.floats(-1e150, 1e150), st.floats(-1e150, 1e150))
def test_a_cut_lies_between_any_two_numbers(first, second):
    low, high = sorted([first, second])
    found = partition([low] * 20 + [high] * 20, [0] * 20 + [1] * 20)
    assert low <= found.cuts[0] < high if low < high else found is None


def test_what_training_never_had_is_in_no_group():
    found = partition([0] * 30 + [1] * 10 + [2] * 25, [0] * 30 + [1] * 10 + [0] * 25, nominal=True)
    assert found.locate(np.array([0, 1, 2, 3, -1, MISSING])).tolist() == [0, 1, 0, 2, 2, 2]
