"""WEKA's own classifiers on our tables, and the tuning of its Gaussian process."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from tests.e2e.weka_tools import LINEAR_REGRESSION, NAIVE_BAYES, from_instances
from wekaplugin import DataError, read_dataset
from wekaplugin.bridge.client import gaussian_process
from wekaplugin.bridge.client.baselines import WekaModel, check_spec, make_classifier
from wekaplugin.bridge.client.gaussian_process import numpy_grid, tuned_gaussian_process, weka_grid
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io.bundled import bundled_sets
from wekaplugin.data.splits.folds import paper_split
from wekaplugin.errors import OptionError


def bundled(name):
    return read_dataset(bundled_sets()[f"{name}.arff"])


def with_target(data, y):
    return replace(data, values=np.c_[data.values[:, :-1], y])


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_every_kind_of_cell_reaches_weka_and_returns(layout):
    attributes = (
        Attribute("größe"),
        Attribute("colour", "nominal", ("red", "a b", "?")),
        Attribute("note", "string", ("", "x")),
        Attribute("day", "date", date_format="yyyy-MM-dd"),
    )
    cells = np.array([[1e-12, 2, 1, 86_400_000], [np.nan, 0, 0, np.nan], [0, np.nan, np.nan, 0]])
    back = from_instances(to_instances(Dataset(attributes, layout(cells), np.array([1, 0.5, 3]), "r")))
    assert (back.attributes, back.weights.tolist(), back.relation) == (attributes, [1, 0.5, 3], "r")
    np.testing.assert_array_equal(back.values, cells)


def test_linear_regression_is_weighted_least_squares():
    data = bundled("concrete")
    data = replace(data, weights=np.resize([1, 4.0], len(data)))
    design, roots = np.c_[data.values[:, :-1], np.ones(len(data))], np.sqrt(data.weights)
    expected = design @ np.linalg.lstsq(design * roots[:, None], data.values[:, -1] * roots)[0]
    model = WekaModel(f"{LINEAR_REGRESSION} -S 1 -C").fit(data, -1)
    np.testing.assert_allclose(model.predict(data), expected, rtol=1e-6)


def test_test_rows_are_matched_by_name_and_a_new_label_is_missing():
    data = bundled("auto93").select([1, -1, 2])
    model = WekaModel(NAIVE_BAYES).fit(data, 0).predict
    np.testing.assert_array_equal(model(data.select([2, 0, 1])), model(data))

    model, kind = WekaModel(LINEAR_REGRESSION).fit(data, 1).predict, data.attributes[0]
    renamed = replace(kind, labels=tuple(f"new {label}" for label in kind.labels))
    blank = replace(data, values=np.c_[np.full(len(data), np.nan), data.values[:, 1:]])
    np.testing.assert_array_equal(
        model(replace(data, attributes=(renamed, *data.attributes[1:]))), model(blank)
    )


@pytest.mark.parametrize(
    ("spec", "error", "cause"),
    [
        ("NoSuchScheme", OptionError, "no classifier named 'NoSuchScheme'"),
        ("weka.core.Utils", OptionError, "is not a WEKA classifier"),
        ("lazy.IBk -Z 3", OptionError, "Illegal options: -Z 3"),
        ("J48", DataError, "J48 cannot use this data: .*Cannot handle numeric class"),
    ],
)
def test_a_scheme_that_cannot_work_is_refused_before_the_fit(spec, error, cause):
    with pytest.raises(error, match=cause):
        check_spec(spec, bundled("peak"), -1)


@pytest.mark.parametrize("name", ["LinearRegression", ".LinearRegression", "functions.LinearRegression"])
def test_a_whole_name_beats_a_longer_one_that_ends_alike(name):
    assert make_classifier(name).getClass().getName() == LINEAR_REGRESSION


def test_the_numpy_grid_is_wekas():
    data = bundled("auto93").take(np.arange(40))  # it has labels and missing values
    data = replace(data, weights=np.resize([1, 2.0, 0.5], len(data)))
    target = data.index(-1)
    ours, wekas = numpy_grid(data, target), weka_grid(data, target)
    np.testing.assert_allclose(ours, wekas, rtol=1e-3)
    assert ours.argmin() == wekas.argmin()


def test_the_tuned_process_on_the_papers_split():
    data = bundled("auto93")
    train, test = map(data.take, paper_split(len(data)))
    errors = tuned_gaussian_process(train, -1).predict(test) - test.column(-1)
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(5.00, abs=0.06)  # Table 2 of Mayo and Frank


def test_a_constant_or_distant_target():
    data = bundled("peak").take(np.arange(60))
    constant = tuned_gaussian_process(with_target(data, np.full(len(data), 7)), -1)
    np.testing.assert_array_equal(constant.predict(data), 7)
    distant = tuned_gaussian_process(with_target(data, data.column(-1) + 1e12), -1)
    np.testing.assert_allclose(distant.predict(data) - 1e12, data.column(-1), atol=0.1)


def test_large_data_is_sampled_and_the_note_says_so(monkeypatch):
    monkeypatch.setattr(gaussian_process, "MOST_ROWS_FITTED", 80)
    monkeypatch.setattr(gaussian_process, "MOST_ROWS_TUNED", 30)
    data = bundled("peak")
    first, again, other = (tuned_gaussian_process(data, -1, seed=seed) for seed in (1, 1, 2))
    assert "tuned on a sample of 30 rows; fitted on a sample of 80 of 200 rows" in first.note
    assert first.predict(data).tolist() == again.predict(data).tolist() != other.predict(data).tolist()
