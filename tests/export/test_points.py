"""predict -points and -reasons, against the model's own sums."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from tests.export import generated, reference
from wekaplugin import read_dataset, save_model
from wekaplugin.cli.main import main
from wekaplugin.cli.predict import job
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io.writing import write_arff
from wekaplugin.model.axes import Labels, Steps
from wekaplugin.model.tables import Table

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.errors.DataWarning")

HEADER = (Attribute("dose"), Attribute("soil", "nominal", ("clay", "sand")))
ROWS = Dataset(HEADER, np.array([[2, 0], [9, 1], [np.nan, 1], [np.nan, np.nan]]), np.ones(4))


def with_known_points(model):
    """Lines are: low, high, missing; and clay, sand, any other, missing."""
    dose, soil, both = Steps(np.array([5.0])), Labels.apart([0, 1]), np.zeros((3, 4, 1))
    both[1, 1] = -1
    terms = (
        Table((0,), (dose,), np.array([[-0.25], [3], [0]])),
        Table((1,), (soil,), np.array([[-2.0], [0.5], [0], [0]])),
        Table((0, 1), (dose, soil), both),
    )
    model.model_ = replace(model.model_, terms=terms)
    return model


def reasons(model, most):
    added = reference.predicted(model, ROWS, "-reasons", str(most)).filter(like="reason_")
    return [[text for text in row if pd.notna(text)] for row in added.to_numpy()]


def test_the_points_add_up_to_the_total_that_gives_the_prediction():
    case = reference.case("uneven noise")
    points, prior = case.added.iloc[:, 3:], case.model.model_.prior
    assert list(points)[:2] == ["base_points", "points_select"]
    assert list(points)[-1] == 'points_a"b; -- & *'
    expected = np.interp(points.sum(axis=1), prior.totals, prior.predictions)
    np.testing.assert_allclose(case.added["prediction"], expected)


@pytest.mark.parametrize("name", ["two classes", "several classes"])
def test_the_points_of_naive_bayes_add_up_to_its_log_odds(name):
    case = reference.case(name)
    count = len(case.model.classes_)
    points = case.added.iloc[:, 1 + count :].to_numpy()
    totals = points.reshape(len(points), 1 + len(case.model.model_.terms), -1).sum(axis=1)
    shares = softmax(np.c_[0 * totals, totals] if count == 2 else totals, axis=1)
    np.testing.assert_allclose(case.answers.iloc[:, 1:], 0.99 * shares + 0.01 / count)


def test_reasons_are_the_largest_moves_with_the_rows_values():
    assert reasons(with_known_points(generated.regressor(HEADER, 0, 1)), 2) == [
        ["soil is clay: 2 points down", "dose is 2: 0.25 points down"],
        ["dose is 9: 3 points up", "dose is 9 and soil is sand: 1 point down"],
        ["soil is sand: 0.5 points up"],
        [],
    ]


def test_a_classifiers_reasons_speak_of_the_predicted_class():
    model = with_known_points(generated.classifier(HEADER, ["no", "yes"], 0, odds=True))
    first, second, *_ = reasons(model, 99)
    assert first == ["soil is clay: 2 points for no", "dose is 2: 0.25 points for no"]
    assert [re.sub(".*: ", "", text) for text in second] == [
        "3 points for yes",
        "1 point against yes",
        "0.5 points for yes",
    ]


@pytest.mark.parametrize("ending", ["csv", "arff", "xlsx", "parquet"])
def test_reasons_reach_every_format_across_chunks(tmp_path, monkeypatch, ending):
    model = with_known_points(generated.regressor(HEADER, 0, 1))
    expected = [row[0] for row in reasons(model, 1)[:3]]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(job, "_DENSE_CELLS", 1)
    save_model(model, "model.json")
    write_arff(ROWS, "rows.arff")
    assert main(["predict", "model.json", "rows.arff", "-reasons", "1", "-o", f"out.{ending}"]) == 0
    *found, last = read_dataset(f"out.{ending}").to_frame()["reason_1"]
    assert (found, pd.isna(last)) == (expected, True)


def test_a_pair_and_an_attribute_of_its_name_get_a_column_each():
    header = (Attribute("a"), Attribute("b"), Attribute("a & b"))
    model = generated.regressor(header, 1, 1)
    added = reference.predicted(model, generated.rows(model, 3), "-points")
    assert list(added)[-2:] == ["points_a & b", "points_a & b (2)"]
