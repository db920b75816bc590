import tracemalloc
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax

from tests.schemes.nbr import textbook
from wekaplugin import DataWarning, NBRegressor
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.synthetic import peak
from wekaplugin.evaluation.catalogue import build_scheme
from wekaplugin.evaluation.protocols import first_rows_train
from wekaplugin.model.densities import kernels
from wekaplugin.model.densities.kernels import Pairs
from wekaplugin.schemes.nbr import bandwidth
from wekaplugin.schemes.nbr.fitting import COARSE, FINE, fit_nbr

X = pd.DataFrame({"x": [1, 2, 4, 5, 7, 9], "label": list("aababb")})
Y = [10, 14, 13, 20, 26, 30]
QUERIES = pd.DataFrame({"x": [3, 8, None, 20], "label": ["a", "b", "b", None]})


@pytest.mark.parametrize(
    ("prediction", "expected"),
    [("mode", [13.668, 29.170, 27.927, 30.410]), ("mean", [15.360, 25.671, 21.746, 27.154])],
)
def test_check_values(prediction, expected):
    assert NBRegressor(prediction).fit(X, Y).predict(QUERIES) == pytest.approx(expected, abs=0.01)


def test_chosen_bandwidths():
    model = NBRegressor().fit(X, Y).model_
    numeric, nominal = model.terms
    assert np.sqrt(6) * np.array(
        [model.prior.density.width, numeric.x_width, numeric.y_width]
    ) == pytest.approx([0.8, 0.6, 0.6])
    assert [np.sqrt(3) * density.width for density in nominal.densities] == pytest.approx([0.5, 0.8])


@settings(max_examples=15)
@given(
    st.integers(0, 999), st.sampled_from([2, 5, 10, 40, 90]), st.lists(st.booleans(), min_size=1, max_size=3)
)
def test_model_equals_the_textbook(seed, rows, is_nominal):
    cells, y = textbook.random_table(seed, rows + 5, is_nominal, missing=0.1)
    train, queries = slice(5, None), cells[:5]
    resolution = COARSE if rows <= 10 else FINE  # the floor must not touch the paper's ten rows
    model = fit_nbr(cells[train], y[train], is_nominal, resolution)
    expected = textbook.log_posterior(cells[train], y[train], is_nominal, queries, 32)
    assert log_softmax(model.log_joint(queries, model.prior.on_grid(32)), axis=1) == pytest.approx(
        expected, abs=1e-7
    )


@given(st.integers(0, 999), st.sampled_from([1, 3]))
def test_near_pairs_equal_all_pairs_even_for_outliers_and_duplicates(seed, decimals):
    cells = np.random.default_rng(seed).standard_cauchy((2, 150)).round(decimals)
    points = Pairs.of(*((column - column.min()) / np.ptp(column) for column in cells))
    widths = bandwidth.candidate_widths(5000)
    with mock.patch.object(bandwidth, "_DENSE_CELLS", 0):
        near = bandwidth.leave_one_out(points, widths, widths, -np.inf)
    assert near == pytest.approx(bandwidth.leave_one_out(points, widths, widths, -np.inf), rel=1e-9)


def test_snapping_a_large_table_keeps_the_error():
    is_nominal = [False, False, True]
    cells, y = textbook.random_table(0, 900, is_nominal, missing=0.05)
    cells[:2, 0] = cells[2, 0] + [-1000, 1000]  # beyond the lattice

    def predictions(**options):
        return NBRegressor("mean", is_nominal, **options).fit(cells[300:], y[300:]).predict(cells[:300])

    snapped = predictions()
    assert 0 < np.std(snapped - predictions(exact_rows=600)) < 0.01 * np.std(snapped - y[:300])


def test_the_paper_keeps_its_tables_exact():
    problem = first_rows_train(peak(20, 2, 0), 2, 10)
    assert build_scheme("NBR", problem, {}, paper=True).settings()["-exact-rows"] == 3000


def test_labels_beyond_those_that_are_kept_read_the_same(monkeypatch):
    rng = np.random.default_rng(0)
    cells, y = rng.integers(0, 30, (60, 1)).astype(float), rng.integers(0, 4, 60).astype(float)
    queries = np.r_[cells, [[np.nan], [-1], [99]]]
    monkeypatch.setattr(kernels, "_LABELS_KEPT", 7)
    model = fit_nbr(cells, y, [True])
    found = log_softmax(model.log_joint(queries, model.prior.on_grid(32)), axis=1)
    assert found == pytest.approx(textbook.log_posterior(cells, y, [True], queries, 32), abs=1e-7)


def test_many_labels_take_little_memory():
    cells, y = np.arange(20_000.0)[:, None], np.arange(20_000.0) % 50
    tracemalloc.start()
    predicted = fit_nbr(cells, y, [True]).predict(cells[:100], "mean")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (np.diff(predicted[:50]) > 0).all()
    assert predicted[50:] == pytest.approx(predicted[:50])
    assert peak_bytes < 20_000 * 481 * 8 / 2


def test_density_quantiles_and_points_describe_one_distribution():
    model = NBRegressor("mean").fit(X, Y)
    y = np.linspace(7, 33, 2601)
    row = QUERIES.iloc[[0]]
    density = model.predict_density(row.loc[[0] * len(y)], y)
    assert np.trapezoid(density, y) == pytest.approx(1, abs=1e-3)
    assert np.trapezoid(density * y, y) == pytest.approx(model.predict(row)[0], abs=0.01)
    low, high = model.predict_interval(row, 0.8)[0]
    assert [density[y < low].sum() / 100, density[y > high].sum() / 100] == pytest.approx(
        [0.1, 0.1], abs=2e-3
    )
    assert model.predict_quantiles(row, [0, 1])[0] == pytest.approx([8, 32])
    assert model.predict_density(row, 100) == [0]


def test_an_unseen_label_counts_as_missing():
    unseen = pd.DataFrame({"x": [3, 3], "label": ["new", None]})
    first, second = NBRegressor().fit(X, Y).predict(unseen)
    assert first == second


def test_says_that_it_ignores_weights():
    data = Dataset((Attribute("x"),), X[["x"]].to_numpy(float), np.arange(1.0, 7))
    with pytest.warns(DataWarning, match="ignores instance weights"):
        NBRegressor().fit(data, Y)
